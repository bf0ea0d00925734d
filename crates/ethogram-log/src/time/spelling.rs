use std::fmt;

use jiff::fmt::strtime;

use super::date::{self, Parsed};
use super::{SECOND, number};

/// How a whole column spells its times.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Spelling {
    Dates,
    Clocks,
    Epoch,
    Steps,
    /// A `strftime` format.
    Given(String),
}

/// What a column's times can be used for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Meaning {
    /// Order and waits.
    Instants,
    /// Order and waits, unless a case runs past midnight.
    Clocks,
    /// Order only: the unit is unknown.
    Steps,
    /// Waits only: the file's order holds.
    Waits,
}

impl Spelling {
    /// The spelling of most of `values`, unless a format is given.
    pub(crate) fn of(values: &[Vec<u8>], format: Option<&str>) -> Self {
        if let Some(format) = format {
            return Self::Given(format.to_owned());
        }
        let numbers: Vec<_> = values.iter().filter(|value| super::is_number(value)).collect();
        let count = |test: fn(&[u8]) -> bool| values.iter().filter(|value| test(value)).count();
        let (dates, clocks) = (count(super::is_date), count(super::is_clock));
        let compact = |value: &&Vec<u8>| {
            (value.starts_with(b"19") || value.starts_with(b"20")) && date::parse(value).is_some()
        };
        // These are no step numbers: `31012024`, or an epoch number that a spreadsheet has rounded.
        let year_last = |value: &&Vec<u8>| {
            matches!(
                value[..],
                [b'0'..=b'3', _, b'0'..=b'3', _, b'1', b'9', _, _]
                    | [b'0'..=b'3', _, b'0'..=b'3', _, b'2', b'0', _, _]
            )
        };
        let rounded = |value: &&Vec<u8>| {
            value.contains(&b'E')
                && number::epoch(value).is_none()
                && number::parse(value) > Some(1e8)
        };
        if dates >= numbers.len().max(clocks) {
            Self::Dates
        } else if clocks >= numbers.len() {
            Self::Clocks
        } else if numbers.iter().all(compact)
            || numbers.iter().all(year_last)
            || numbers.iter().all(rounded)
        {
            Self::Dates
        } else if 2 * numbers.iter().filter(|value| number::epoch(value).is_some()).count()
            > numbers.len()
        {
            Self::Epoch
        } else {
            Self::Steps
        }
    }

    /// Whether a remembered format reads these values. A few bad ones are reported when they are read.
    pub(crate) fn suits(format: &str, values: &[Vec<u8>]) -> bool {
        let guessed = Self::of(values, None);
        let misfits = values.iter().filter(|value| formatted(format, value).is_none());
        let (readable, bad): (Vec<_>, Vec<_>) =
            misfits.partition(|value| guessed.parse(value).is_some());
        readable.is_empty()
            && 2 * bad.len() < values.len()
            && (format != "%s" || guessed != Self::Dates)
    }

    /// Whether the times say on which day they are.
    pub(crate) fn has_dates(&self) -> bool {
        let of_day = |directive: &str| {
            let letter = directive.chars().find(char::is_ascii_alphabetic);
            letter.is_some_and(|letter| "cDdeFjsUVWx".contains(letter))
        };
        match self {
            Self::Dates | Self::Epoch => true,
            Self::Clocks | Self::Steps => false,
            Self::Given(format) => format.split('%').skip(1).any(of_day),
        }
    }

    pub(crate) fn meaning(&self) -> Meaning {
        match self {
            Self::Steps => Meaning::Steps,
            Self::Clocks => Meaning::Clocks,
            _ => Meaning::Instants,
        }
    }

    #[inline]
    pub(super) fn parse(&self, cell: &[u8]) -> Option<Parsed> {
        let time = match self {
            Self::Dates => return date::parse(cell),
            Self::Clocks => date::parse_clock(cell),
            Self::Epoch => number::epoch(cell),
            Self::Steps => number::step(cell),
            Self::Given(format) => formatted(format, cell),
        };
        time.map(|_| Parsed { day_first: time, month_first: time, offset: None })
    }
}

fn formatted(format: &str, cell: &[u8]) -> Option<i64> {
    if format == "%s" {
        let nanoseconds = (number::parse(cell)? * SECOND as f64).round();
        return (nanoseconds.abs() < i64::MAX as f64).then_some(nanoseconds as i64);
    }
    let parts = strtime::parse(format, cell).ok()?;
    if let Ok(instant) = parts.to_timestamp() {
        return instant.as_nanosecond().try_into().ok();
    }
    // A zone's name needs a database that this crate does not carry.
    if parts.iana_time_zone().is_some() {
        return None;
    }
    // A format may leave parts out. 1972 is a leap year, so every day of the year exists.
    let day = match parts.to_date() {
        Err(_) if parts.day_of_year().is_none() && parts.iso_week().is_none() => {
            jiff::civil::Date::new(
                parts.year().unwrap_or(1972),
                parts.month().unwrap_or(1),
                parts.day().unwrap_or(1),
            )
        }
        complete => complete,
    };
    let units = [(parts.hour(), 3600), (parts.minute(), 60), (parts.second(), 1)];
    let mut seconds: i64 =
        units.iter().map(|(count, unit)| i64::from(count.unwrap_or(0)) * unit).sum();
    if let Ok(clock) = parts.to_time() {
        seconds = clock.duration_since(jiff::civil::Time::midnight()).as_secs();
    }
    seconds -= parts.offset().map_or(0, |offset| i64::from(offset.seconds()));
    date::midnight(day.ok()?)?
        .checked_add(seconds * SECOND + i64::from(parts.subsec_nanosecond().unwrap_or(0)))
}

impl fmt::Display for Spelling {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dates => out.write_str("dates"),
            Self::Clocks => out.write_str("clock times"),
            Self::Epoch => out.write_str("epoch numbers"),
            Self::Steps => out.write_str("step numbers"),
            Self::Given(format) => write!(out, "the format {format}"),
        }
    }
}
