//! Finds the column that says whether a row starts or stops its action.

use foldhash::HashMap;

use super::Row;
use super::choice::Score;
use super::sample::Sample;
use crate::events::Stage;
use crate::{Error, Options, Role};

/// A column of lifecycle stages.
#[derive(Clone, Copy)]
pub(super) struct Stages {
    pub(super) column: usize,
    /// Whether it has the name and the words of the XES standard, and so is read like XES.
    pub(super) standard: bool,
}

const NAMES: [&str; 2] = ["lifecycletransition", "lifecycle lifecycleid"];

impl Stages {
    pub(super) fn find(
        sample: &Sample,
        cases: &[Vec<&Row>],
        actions: &[usize],
        free: &[usize],
        options: &Options,
    ) -> Result<Option<Self>, Error> {
        let header = sample.header;
        let named = |column: usize| NAMES.iter().position(|names| sample.name(column).is(names));
        let score = |&column: &usize| {
            let by_values = || pairs_up(sample, cases, actions, column).then_some(NAMES.len());
            Some((column, Score::Ok(named(column).or_else(by_values)?)))
        };
        let recalled =
            options.recalled().lifecycle_column.and_then(|name| header.named(&name).ok());
        let has_stages = |&column: &usize| {
            free.contains(&column)
                && sample.mostly(column, |cell| Stage::of_any(cell) != Stage::Other)
        };
        let column = match (&options.lifecycle_column, recalled.filter(has_stages)) {
            (Some(given), _) => Some(header.named(given)?),
            (_, Some(recalled)) => Some(recalled),
            _ => {
                let scores: Vec<_> = free.iter().filter_map(score).collect();
                sample.choices.best(header, Role::Lifecycle, &scores, |_, _| true)?
            }
        };
        let is_standard = |cell: &[u8]| {
            Stage::of_standard(cell) != Stage::Other || Stage::of_any(cell) == Stage::Other
        };
        Ok(column.map(|column| Self {
            column,
            standard: named(column).is_some() && sample.values(column).all(is_standard),
        }))
    }

    #[inline]
    pub(super) fn of(self, cell: &[u8]) -> Stage {
        if self.standard { Stage::of_standard(cell) } else { Stage::of_any(cell) }
    }
}

/// Whether a column holds stages, and most of its stops have a start of the same action in their
/// case. A case's own status, such as `completed`, has none.
fn pairs_up(sample: &Sample, cases: &[Vec<&Row>], actions: &[usize], column: usize) -> bool {
    let count = |stage| sample.values(column).filter(|cell| Stage::of_any(cell) == stage).count();
    if !sample.values(column).take(20).any(|cell| Stage::of_any(cell) != Stage::Other) {
        return false;
    }
    let mut paired = 0;
    for rows in cases {
        let mut counts = HashMap::<Vec<&[u8]>, [usize; 2]>::default();
        for row in rows {
            let [starts, stops] =
                counts.entry(actions.iter().map(|&part| row.cell(part)).collect()).or_default();
            *starts += usize::from(Stage::of_any(row.cell(column)) == Stage::Opens);
            *stops += usize::from(Stage::of_any(row.cell(column)) == Stage::Closes);
        }
        paired += counts.values().map(|&[starts, stops]| starts.min(stops)).sum::<usize>();
    }
    let stops = count(Stage::Closes);
    if stops == 0 {
        return count(Stage::Other) == 0;
    }
    2 * paired > stops && count(Stage::Other) <= 2 * paired
}
