use super::Spelling;
use crate::error::quoted;
use crate::{Cause, Error};

/// A column of times, read while the order of day and month may still be open.
#[derive(Default)]
pub(crate) struct Times {
    /// Day first, wherever both orders are possible.
    pub(crate) values: Vec<i64>,
    /// The rows that month first would change, until one order is ruled out.
    pub(crate) if_month_first: Vec<(usize, i64)>,
    pub(crate) ambiguous: Option<Example>,
    day_first: Option<Example>,
    month_first: Option<Example>,
    with_offset: Option<Example>,
    without_offset: Option<Example>,
}

/// The first value that showed something.
pub(crate) struct Example {
    pub(crate) line: u64,
    pub(crate) text: String,
}

impl Times {
    #[inline]
    pub(crate) fn push(
        &mut self,
        cell: &[u8],
        spelling: &Spelling,
        line: u64,
    ) -> Result<(), Error> {
        let Some(time) = spelling.parse(cell) else {
            return Err(unreadable(cell, spelling).at(line));
        };
        let note = |first: &mut Option<Example>| {
            first.get_or_insert_with(|| Example { line, text: quoted(cell) });
        };
        match (time.day_first, time.month_first) {
            (Some(day), Some(month)) if day != month => {
                note(&mut self.ambiguous);
                self.if_month_first.push((self.values.len(), month));
            }
            (Some(_), None) => note(&mut self.day_first),
            (None, _) => note(&mut self.month_first),
            _ => {}
        }
        match time.offset {
            None => note(&mut self.without_offset),
            Some(0) => {}
            Some(_) => note(&mut self.with_offset),
        }
        self.values.extend(time.day_first.or(time.month_first));
        Ok(())
    }

    pub(crate) fn push_instant(&mut self, nanoseconds: i64) {
        self.values.push(nanoseconds);
    }

    /// Adds later rows, and settles the order of day and month if they decide it.
    pub(crate) fn append(&mut self, later: Times) -> Result<(), Error> {
        let before = self.values.len();
        self.if_month_first
            .extend(later.if_month_first.into_iter().map(|(row, time)| (before + row, time)));
        self.values.extend(later.values);
        for (own, theirs) in [
            (&mut self.ambiguous, later.ambiguous),
            (&mut self.day_first, later.day_first),
            (&mut self.month_first, later.month_first),
            (&mut self.with_offset, later.with_offset),
            (&mut self.without_offset, later.without_offset),
        ] {
            *own = own.take().or(theirs);
        }
        conflict([
            (&self.day_first, "has the day first"),
            (&self.month_first, "has the month first"),
        ])?;
        conflict([
            (&self.with_offset, "has an offset from UTC"),
            (&self.without_offset, "has no offset"),
        ])?;
        if self.month_first.is_some() {
            self.if_month_first.drain(..).for_each(|(row, time)| self.values[row] = time);
        } else if self.day_first.is_some() {
            self.if_month_first.clear();
        }
        Ok(())
    }

    /// Which order of day and month was found, if there was a choice.
    pub(crate) fn finding(&self) -> Option<String> {
        let found = |(example, part): (&Option<Example>, &str)| {
            example.as_ref().map(|Example { line, text }| {
                format!("dates have the {part} first, as {text} on line {line} shows")
            })
        };
        self.ambiguous.as_ref().and(
            [(&self.day_first, "day"), (&self.month_first, "month")].into_iter().find_map(found),
        )
    }
}

fn conflict(mut sides: [(&Option<Example>, &str); 2]) -> Result<(), Error> {
    sides.sort_by_key(|(example, _)| example.as_ref().map(|example| example.line));
    let [(Some(earlier), this), (Some(later), that)] = sides else { return Ok(()) };
    let cause = format!(
        "{} {that}, but {} on line {} {this}; write all times one way",
        later.text, earlier.text, earlier.line
    );
    Err(Cause::Time(cause).at(later.line))
}

#[cold]
fn unreadable(cell: &[u8], spelling: &Spelling) -> Cause {
    let value = quoted(cell);
    Cause::Time(match spelling {
        _ if cell.trim_ascii().is_empty() => {
            "the time is missing; fill it in, or keep the file's order with --time none".into()
        }
        Spelling::Given(format) => {
            format!("the time {value} does not fit --time-format {format:?}")
        }
        Spelling::Dates if cell.contains(&b'E') && super::is_number(cell) => format!(
            "the time {value} has lost its last digits, as happens in a spreadsheet; export it again"
        ),
        Spelling::Dates => format!(
            "cannot read {value} as a date from 1678 to 2261; correct it, or give --time-format"
        ),
        _ => format!(
            "cannot read {value} like the other times, which are {spelling}; correct it, or give --time-format"
        ),
    })
}
