//! The columns that together give one time.

use super::Row;
use super::names::Timely;
use super::sample::{Sample, is_missing};
use crate::error::lossy;
use crate::time::{self, Clock, Spelling, Times};
use crate::{Cause, Error};

/// A time in one column or several, with its time of day perhaps in a further one.
#[derive(Clone, PartialEq)]
pub(super) struct Moment {
    /// Their cells are joined by spaces.
    pub(super) parts: Vec<usize>,
    pub(super) clock: Option<(usize, Clock)>,
    pub(super) spelling: Spelling,
}

impl Moment {
    pub(super) fn of(sample: &Sample, parts: &[usize], format: Option<&str>) -> Self {
        let (values, name) = (texts(sample, parts), sample.name(parts[0]));
        let counts = matches!(name.timely(), Some(Timely::Step | Timely::Index))
            && format.is_none()
            && sample.mostly(parts[0], time::is_number);
        let spelling = if counts {
            Spelling::steps(&values)
        } else {
            Spelling::of(&values, format).in_units(name.unit())
        };
        Self { parts: parts.to_vec(), clock: None, spelling }
    }

    /// The `day` at the time of day in `clock`, if that column holds such times.
    pub(super) fn on_day(sample: &Sample, day: usize, clock: usize, numbers: bool) -> Option<Self> {
        let values: Vec<_> = sample.values(clock).collect();
        let spelling = Clock::of(&values, numbers, sample.name(clock).unit())?;
        let day = Self::of(sample, &[day], None);
        day.spelling.has_dates().then_some(Self { clock: Some((clock, spelling)), ..day })
    }

    pub(super) fn columns(&self) -> Vec<usize> {
        self.parts.iter().copied().chain(self.clock.map(|(column, _)| column)).collect()
    }

    /// The column that says the most of the time.
    pub(super) fn finest(&self) -> usize {
        self.clock.map_or(self.parts[self.parts.len() - 1], |(column, _)| column)
    }

    /// Adds a row's time to a column.
    #[inline]
    pub(super) fn read<'r>(
        &self,
        cell: impl Fn(usize) -> &'r [u8],
        buffer: &mut Vec<u8>,
        times: &mut Times,
        line: u64,
    ) -> Result<(), Error> {
        let clock = match self.clock {
            Some((column, clock)) => {
                Some(clock.parse(cell(column)).ok_or_else(|| no_clock(cell(column)).at(line))?)
            }
            None => None,
        };
        times.push(joined(&self.parts, cell, buffer), &self.spelling, clock, line)
    }

    /// The time of each row of some cases, where it can be read.
    pub(super) fn keys(&self, cases: &[Vec<&Row>]) -> Vec<Vec<Option<i64>>> {
        let (mut times, mut buffer) = (Times::default(), Vec::new());
        for row in cases.iter().flatten() {
            if self.read(|column| row.cell(column), &mut buffer, &mut times, row.line).is_err() {
                times.push_instant(Times::NONE);
            }
        }
        // Dates that contradict each other are reported when they are read.
        _ = times.append(Times::default());
        let mut keys =
            times.values.into_iter().map(|key| Some(key).filter(|&key| key != Times::NONE));
        cases.iter().map(|rows| keys.by_ref().take(rows.len()).collect()).collect()
    }
}

#[cold]
fn no_clock(cell: &[u8]) -> Cause {
    match cell {
        [] => Cause::MissingTime,
        _ => Cause::OtherSpelling { text: lossy(cell), others: "times of day".into() },
    }
}

/// The text of each time in the sample.
pub(super) fn texts(sample: &Sample, parts: &[usize]) -> Vec<Vec<u8>> {
    let text = |row: &&Row| joined(parts, |column| row.cell(column), &mut Vec::new()).to_vec();
    sample.rows.iter().map(text).filter(|text| !is_missing(text)).collect()
}

/// The text of a row's time. Spreadsheets and data frames store a date with a midnight of its own.
#[inline]
fn joined<'j, 'r: 'j>(
    columns: &[usize],
    cell: impl Fn(usize) -> &'r [u8],
    buffer: &'j mut Vec<u8>,
) -> &'j [u8] {
    let without_midnight = |column: usize| {
        let text = cell(column);
        let midnight = text.windows(6).position(|part| matches!(part, b"T00:00" | b" 00:00"));
        &text[..midnight.filter(|_| Some(&column) != columns.last()).unwrap_or(text.len())]
    };
    if let [only] = columns {
        return cell(*only);
    }
    buffer.clear();
    for &column in columns {
        buffer.extend_from_slice(without_midnight(column));
        buffer.push(b' ');
    }
    buffer.pop();
    buffer
}
