//! The spellings of time. Every time becomes an `i64` that sorts like it: for dates, nanoseconds
//! since 1970 UTC.

mod clock;
mod column;
mod date;
pub(crate) mod number;
mod spelling;
mod zone;

pub(crate) use clock::Clock;
pub(crate) use column::Times;
pub(crate) use spelling::{Meaning, Spelling};

pub(crate) const SECOND: i64 = 1_000_000_000;
pub(crate) const DAY: i64 = 86_400 * SECOND;
pub(crate) const YEAR: i64 = 31_556_952 * SECOND;

/// Whether a cell is a date, with or without a time of day.
pub(crate) fn is_date(cell: &[u8]) -> bool {
    !is_number(cell) && date::parse(cell).is_some()
}

/// A date that can be read in only one way, as an instant with its seconds east of UTC.
pub(crate) fn instant(cell: &[u8], spelling: &Spelling) -> Option<(i64, i64)> {
    let time = spelling.parse(cell).filter(|time| time.day_first == time.month_first)?;
    Some((time.day_first?, time.offset.unwrap_or(0)))
}

/// The local time of a date if its day comes first, and if its month does, as far as it can be so read.
pub(crate) fn local_readings(cell: &[u8]) -> Option<[Option<i64>; 2]> {
    let time = Spelling::Dates.parse(cell)?;
    let local = |instant: i64| instant.saturating_add(time.offset.unwrap_or(0) * SECOND);
    Some([time.day_first, time.month_first].map(|instant| instant.map(local)))
}

/// Whether a cell is a date at midnight.
pub(crate) fn is_day(cell: &[u8]) -> bool {
    date::parse(cell).is_some_and(|date| date.time_of_day() == 0)
}

/// Whether a cell is a time of day alone, or a span of time that is written like one.
pub(crate) fn is_clock(cell: &[u8]) -> bool {
    date::parse_clock(cell).is_some()
}

pub(crate) fn is_half_of_day(cell: &[u8]) -> bool {
    cell.eq_ignore_ascii_case(b"am") || cell.eq_ignore_ascii_case(b"pm")
}

pub(crate) fn is_number(cell: &[u8]) -> bool {
    number::parse(cell, true).is_some()
}
