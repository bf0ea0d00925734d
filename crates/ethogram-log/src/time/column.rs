use super::{Spelling, YEAR};
use crate::error::lossy;
use crate::{Cause, Error, Warning};

/// A column of times, read while the order of day and month may still be open.
#[derive(Default)]
pub(crate) struct Times {
    /// Day first, wherever both orders are possible.
    pub(crate) values: Vec<i64>,
    /// The minutes east of UTC, up to the last row that is not in UTC.
    pub(crate) offsets: Vec<i16>,
    /// The rows that month first would change, until one order is ruled out.
    pub(crate) if_month_first: Vec<(usize, i64)>,
    pub(crate) ambiguous: Option<Example>,
    day_first: Option<Example>,
    month_first: Option<Example>,
    with_offset: Option<Example>,
    without_offset: Option<Example>,
    short_year: Option<Example>,
}

/// The first value that showed something.
#[derive(Clone)]
pub(crate) struct Example {
    pub(crate) line: u64,
    pub(crate) text: String,
}

impl Times {
    /// Stands for the end of an event that has none.
    pub(crate) const NONE: i64 = i64::MIN;

    /// Adds a time. `clock` is its time of day, if another column gives that.
    #[inline]
    pub(crate) fn push(
        &mut self,
        cell: &[u8],
        spelling: &Spelling,
        clock: Option<i64>,
        line: u64,
    ) -> Result<(), Error> {
        let Some(mut time) = spelling.parse(cell) else {
            return Err(unreadable(cell, spelling).at(line));
        };
        if let Some(clock) = clock {
            time = time.at(clock);
        }
        let note = |first: &mut Option<Example>| {
            first.get_or_insert_with(|| Example { line, text: lossy(cell) });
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
        if time.short_year {
            note(&mut self.short_year);
        }
        let instant =
            time.day_first.or(time.month_first).ok_or_else(|| Cause::TimeOutOfRange.at(line))?;
        self.push_zoned(instant, time.offset.unwrap_or(0));
        Ok(())
    }

    /// `offset` is the seconds by which local time is ahead of UTC.
    #[inline]
    pub(crate) fn push_zoned(&mut self, nanoseconds: i64, offset: i64) {
        if offset != 0 {
            self.offsets.resize(self.values.len(), 0);
            self.offsets.push((offset / 60).clamp(-1439, 1439) as i16);
        }
        self.values.push(nanoseconds);
    }

    pub(crate) fn push_instant(&mut self, nanoseconds: i64) {
        self.values.push(nanoseconds);
    }

    /// Adds later rows, and settles the order of day and month if they decide it.
    pub(crate) fn append(&mut self, later: Times) -> Result<(), Error> {
        let before = self.values.len();
        self.if_month_first
            .extend(later.if_month_first.into_iter().map(|(row, time)| (before + row, time)));
        if !later.offsets.is_empty() {
            self.offsets.resize(before, 0);
            self.offsets.extend(later.offsets);
        }
        self.values.extend(later.values);
        for (own, theirs) in [
            (&mut self.ambiguous, later.ambiguous),
            (&mut self.day_first, later.day_first),
            (&mut self.month_first, later.month_first),
            (&mut self.with_offset, later.with_offset),
            (&mut self.without_offset, later.without_offset),
            (&mut self.short_year, later.short_year),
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

    /// Settles the order of day and month as another column of the same table shows it.
    pub(crate) fn settle_like(&mut self, other: &Times) -> Result<(), Error> {
        let (day_first, month_first) = (other.day_first.clone(), other.month_first.clone());
        self.append(Times { day_first, month_first, ..Times::default() })
    }

    /// Refuses two-digit years that would lie closer together in other centuries.
    pub(crate) fn check_centuries(&self) -> Result<(), Error> {
        let Some(example) = &self.short_year else { return Ok(()) };
        let mut seen = [false; 2 * (i64::MAX / YEAR + 1) as usize];
        for time in &self.values {
            seen[(time.div_euclid(YEAR) + i64::MAX / YEAR + 1) as usize] = true;
        }
        let years: Vec<usize> = (0..seen.len()).filter(|&year| seen[year]).collect();
        let span = years[years.len() - 1] - years[0];
        if years.windows(2).any(|pair| pair[1] - pair[0] + span > 100) {
            return Err(Cause::Century(example.text.clone()).at(example.line));
        }
        Ok(())
    }

    /// Which order of day and month was found, if there was a choice.
    pub(crate) fn finding(&self) -> Option<Warning> {
        self.ambiguous.as_ref()?;
        let Example { line, text } = self.day_first.as_ref().or(self.month_first.as_ref())?;
        Some(Warning::DateOrder {
            day_first: self.day_first.is_some(),
            text: text.clone(),
            line: *line,
        })
    }

    /// A date whose day and month could still be swapped.
    pub(crate) fn unsettled(&self) -> Option<&Example> {
        self.ambiguous.as_ref().filter(|_| !self.if_month_first.is_empty())
    }

    /// One more time, from outside the column: in the column's `format`, or as any date or epoch
    /// number. Day and month are in the column's order; `None` if that does not settle them.
    pub(crate) fn read_alike(&self, text: &str, format: Option<&str>) -> Option<i64> {
        let given = format.map(|_| Spelling::of(&[], format));
        let mut spellings = given.into_iter().chain([Spelling::Dates, Spelling::Epoch]);
        let time = spellings.find_map(|spelling| spelling.parse(text.trim().as_bytes()))?;
        match (time.day_first, time.month_first) {
            (day, month) if day == month || month.is_none() => day,
            (None, month) => month,
            (day, _) if self.day_first.is_some() => day,
            (_, month) => month.filter(|_| self.month_first.is_some()),
        }
    }
}

fn conflict(mut sides: [(&Option<Example>, &'static str); 2]) -> Result<(), Error> {
    sides.sort_by_key(|(example, _)| example.as_ref().map(|example| example.line));
    let [(Some(earlier), this), (Some(later), that)] = sides else { return Ok(()) };
    let cause = Cause::MixedTimes {
        text: later.text.clone(),
        first: earlier.text.clone(),
        first_line: earlier.line,
        ways: [that, this],
    };
    Err(cause.at(later.line))
}

#[cold]
fn unreadable(cell: &[u8], spelling: &Spelling) -> Cause {
    let text = lossy(cell);
    match spelling {
        _ if cell.trim_ascii().is_empty() => Cause::MissingTime,
        Spelling::Given(format) => Cause::OtherFormat { text, format: format.clone() },
        Spelling::Dates if cell.contains(&b'E') && super::is_number(cell) => {
            Cause::RoundedTime(text)
        }
        Spelling::Dates => Cause::NotADate(text),
        _ => Cause::OtherSpelling { text, others: spelling.to_string() },
    }
}
