//! Chooses the columns of the actions: as given, else as remembered, else by score.

use std::ops::RangeInclusive;

use super::choice::Score;
use super::header::{Header, parted};
use super::names::Name;
use super::sample::Sample;
use super::{Top, path};
use crate::events::Stage;
use crate::recall::Known;
use crate::{Cause, Error, Options, Role, time};

pub(super) enum Actions {
    /// One event a row. The values of several columns are joined by `+`.
    Columns(Vec<usize>),
    /// One case a row, with an action in each of these columns.
    Steps(RangeInclusive<usize>),
    /// One case a row, or as many as its count, with all its actions in one cell.
    Path { column: usize, separator: String, count: Option<usize> },
}

impl Actions {
    pub(super) fn columns(&self) -> Vec<usize> {
        match self {
            Self::Columns(columns) => columns.clone(),
            Self::Steps(steps) => steps.clone().collect(),
            Self::Path { column, count, .. } => [*column].into_iter().chain(*count).collect(),
        }
    }
}

/// The column of nested data whose lists give the events.
pub(crate) fn action_column(top: &Top, options: &Options) -> Result<Option<usize>, Error> {
    let header = Header::new(&top.header)?;
    let sample = Sample::new(&header, top.rows.iter(), top.whole);
    let columns = columns(&sample, &top.in_list, options)?;
    Ok(columns.iter().copied().find(|&column| top.in_list[column]))
}

/// The columns that name each row's action; none if there is no such column.
pub(super) fn columns(
    sample: &Sample,
    in_list: &[bool],
    options: &Options,
) -> Result<Vec<usize>, Error> {
    let header = sample.header;
    if options.action.is_some() {
        return header.all_named(&parted(options.action.as_deref()));
    }
    let case = header.all_named(&options.case).unwrap_or_default();
    let scores: Vec<_> = sample
        .columns()
        .filter(|column| !case.contains(column))
        .filter_map(|column| {
            Some((column, score(sample, column, in_list.get(column) == Some(&true))?))
        })
        .collect();
    let recalled = header.present(&parted(options.recalled().action.as_deref()));
    if let Some(recalled) = recalled.filter(|recalled| !case.contains(&recalled[0])) {
        let best = scores.iter().filter_map(|&(column, score)| Some((score.ok()?, column))).min();
        if best.is_none_or(|(_, rival)| {
            recalled.len() > 1 || suits(sample, recalled[0], rival, options)
        }) {
            return Ok(recalled);
        }
    }
    Ok(sample.choices.best(header, Role::Action, &scores, |_, _| false)?.into_iter().collect())
}

/// `None` if nothing speaks for the column.
fn score(sample: &Sample, column: usize, in_list: bool) -> Option<Score<(bool, u8)>> {
    let name = sample.name(column);
    let unnamed_list = in_list && (name.key.is_empty() || name.is_path());
    let rank = name.action(in_list).or(unnamed_list.then_some(u8::MAX))?;
    if sample.mostly(column, time::is_date) {
        return Some(Err("it holds dates"));
    }
    if rank >= Name::PLAIN_ACTIONS && !unnamed_list && sample.is_mostly_empty(column) {
        return Some(Err("it is mostly empty"));
    }
    let only_stages = sample.mostly(column, |cell| Stage::of_any(cell) != Stage::Other) && rank > 1;
    Some(Ok(((sample.is_mostly_empty(column) && !in_list) || only_stages, rank)))
}

/// Whether the earlier log's actions are in the remembered column, and not plainly in its rival. A
/// model that was fitted to a column `type` must not read the types in a simulated log as actions.
fn suits(sample: &Sample, recalled: usize, rival: usize, options: &Options) -> bool {
    let known = Known::new(options);
    let hits = |column: usize| sample.rows.iter().filter(|row| known.has(row.cell(column))).count();
    // A type can be named after an action, so a tie in a simulated log goes to its `action`.
    let simulated = sample.header.names.iter().take(3).eq(["case", "action", "type"]);
    let tie_lost = simulated && hits(rival) == sample.rows.len();
    let all_known = sample.values(recalled).all(|cell| known.has(cell));
    let holds_them = hits(recalled) >= hits(rival) || (all_known && hits(recalled) > 0);
    rival == recalled || (holds_them && !tie_lost)
}

/// The column that has a whole case in each cell, if there is one. `chosen` is that of the actions.
pub(super) fn paths(
    sample: &Sample,
    chosen: &[usize],
    options: &Options,
) -> Result<Option<Actions>, Error> {
    let (header, recalled) = (sample.header, options.recalled());
    let split = options.split.clone().or(recalled.split.filter(|_| {
        header.present(&parted(recalled.action.as_deref())).as_deref() == Some(chosen)
    }));
    let separator = |column: usize| {
        let named = sample.name(column).is_path();
        match &split {
            Some(given) => {
                let parts = |cell| path::pieces(cell, given).nth(1).is_some();
                (named || chosen == [column] || sample.values(column).any(parts))
                    .then(|| given.clone())
            }
            None => path::separator(sample, column, named).map(str::to_owned),
        }
    };
    if split.as_deref() == Some("none") || chosen.len() > 1 {
        return Ok(None);
    }
    let scores: Vec<(usize, Score<bool>)> = sample
        .columns()
        .filter(|column| (chosen.is_empty() || chosen == [*column]) && separator(*column).is_some())
        .map(|column| (column, Ok(!sample.name(column).is_path())))
        .collect();
    let best = sample.choices.best(header, Role::Action, &scores, |_, _| false)?;
    let Some((column, separator)) = best.and_then(|column| Some((column, separator(column)?)))
    else {
        return Ok(None);
    };
    let counts = |&column: &usize| {
        sample.name(column).is("count counts frequency freq n cases occurrences")
            && sample.values(column).any(time::is_number)
    };
    let count = match options.count.as_deref() {
        Some("none") => None,
        Some(given) => Some(header.named(given)?),
        None => recalled
            .count
            .and_then(|name| header.named(&name).ok())
            .or_else(|| sample.columns().find(counts)),
    };
    Ok(Some(Actions::Path { column, separator, count }))
}

pub(super) fn unrecognized(header: &Header, roles: &[Role]) -> Error {
    header.fault(Cause::Unrecognized { roles: roles.to_vec(), columns: header.names.clone() })
}
