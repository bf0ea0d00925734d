use std::fmt;

use jiff::fmt::strtime;

use super::date::{self, Parsed};
use super::{DAY, SECOND, number, zone};

/// How a whole column spells its times.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Spelling {
    Dates,
    Clocks,
    /// Written like clocks, but counted from a start of their own.
    Spans,
    Epoch,
    /// Numbers with no unit.
    Steps {
        commas: bool,
    },
    /// Whole numbers with too many digits for an `f64`, counted from this one.
    LongSteps(i128),
    /// Numbers of this many nanoseconds. They are `dated` if all cases count from one start.
    Elapsed {
        unit: i64,
        commas: bool,
        dated: bool,
    },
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
        match format {
            Some("%s") => {
                return Self::Elapsed { unit: SECOND, commas: has_commas(values), dated: true };
            }
            Some(format) => return Self::Given(format.to_owned()),
            None => {}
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
                && number::parse(value, false) > Some(1e8)
        };
        if dates >= numbers.len().max(clocks) {
            Self::Dates
        } else if clocks >= numbers.len() {
            let is_span =
                |value: &[u8]| value.contains(&b'd') || date::parse_clock(value) > Some(DAY);
            if count(is_span) > 0 { Self::Spans } else { Self::Clocks }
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
            Self::steps(values)
        }
    }

    /// The spelling of numbers that only give an order.
    pub(crate) fn steps(values: &[Vec<u8>]) -> Self {
        let numbers = || values.iter().filter_map(|value| number::whole(value));
        let ends = numbers().min().zip(numbers().max());
        // With a margin, since later rows may have larger numbers.
        match ends.filter(|(low, high)| {
            low.abs_diff(0).max(high.abs_diff(0)) as f64 > number::EXACT / 10.0
        }) {
            Some((low, high)) => Self::LongSteps(low.midpoint(high)),
            None => Self::Steps { commas: has_commas(values) },
        }
    }

    /// The same numbers, taken for so many nanoseconds each.
    pub(crate) fn in_units(self, unit: Option<i64>) -> Self {
        match (self, unit) {
            (Self::Steps { commas }, Some(unit)) => Self::Elapsed { unit, commas, dated: false },
            (other, _) => other,
        }
    }

    /// Whether these are plain numbers, and so no dates or clocks.
    pub(crate) fn is_numbers(&self) -> bool {
        matches!(self, Self::Steps { .. } | Self::LongSteps(_) | Self::Elapsed { .. })
    }

    /// What a value sorts by, with the day first where that is open.
    pub(crate) fn key(&self, cell: &[u8]) -> Option<i64> {
        self.parse(cell).and_then(|time| time.day_first.or(time.month_first))
    }

    /// Whether a remembered format reads these values. A few bad ones are reported when they are read.
    pub(crate) fn suits(format: &str, values: &[Vec<u8>]) -> bool {
        let guessed = Self::of(values, None);
        let given = Self::of(values, Some(format));
        let misfits = values.iter().filter(|value| given.parse(value).is_none());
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
            Self::Clocks | Self::Spans | Self::Steps { .. } | Self::LongSteps(_) => false,
            Self::Elapsed { dated, .. } => *dated,
            Self::Given(format) => format.split('%').skip(1).any(of_day),
        }
    }

    pub(crate) fn meaning(&self) -> Meaning {
        match self {
            Self::Steps { .. } | Self::LongSteps(_) => Meaning::Steps,
            Self::Clocks => Meaning::Clocks,
            _ => Meaning::Instants,
        }
    }

    #[inline]
    pub(super) fn parse(&self, cell: &[u8]) -> Option<Parsed> {
        let time = match self {
            Self::Dates => return date::parse(cell),
            Self::Given(format) => return formatted(format, cell),
            Self::Clocks | Self::Spans => date::parse_clock(cell),
            Self::Epoch => number::epoch(cell),
            Self::Steps { commas } => number::step(cell, *commas),
            Self::LongSteps(origin) => number::whole(cell)?.checked_sub(*origin)?.try_into().ok(),
            Self::Elapsed { unit, commas, .. } => number::scaled(cell, *unit, *commas),
        };
        Some(Parsed::plain(time?, None))
    }
}

fn formatted(format: &str, cell: &[u8]) -> Option<Parsed> {
    let mut parts = strtime::parse(format, cell).ok()?;
    if let Some(instant) = parts.timestamp() {
        return Some(Parsed::plain(instant.as_nanosecond().try_into().ok()?, None));
    }
    let short_year = format.contains("%y") || format.contains("%D");
    if let Some(year) = parts.year().filter(|_| short_year) {
        parts.set_year(Some(date::full_year(i64::from(year) % 100) as i16)).ok()?;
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
    let local = date::midnight(day.ok()?)?
        .checked_add(seconds * SECOND + i64::from(parts.subsec_nanosecond().unwrap_or(0)))?;
    let offset = match (parts.offset(), parts.iana_time_zone()) {
        (Some(offset), _) => Some(offset.seconds().into()),
        (None, Some(region)) => Some(zone::offset_in(region, local)?),
        (None, None) => None,
    };
    let time = local.checked_sub(offset.unwrap_or(0) * SECOND)?;
    Some(Parsed { short_year, ..Parsed::plain(time, offset) })
}

/// Whether commas are decimal: one value shows it, or all have one, which thousands would not.
fn has_commas(values: &[Vec<u8>]) -> bool {
    values.iter().any(|value| number::has_decimal_comma(value))
        || values.iter().all(|value| value.contains(&b','))
}

impl fmt::Display for Spelling {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dates => out.write_str("dates"),
            Self::Clocks => out.write_str("clock times"),
            Self::Epoch => out.write_str("epoch numbers"),
            Self::Spans => out.write_str("elapsed hours and minutes"),
            Self::Steps { .. } | Self::LongSteps(_) => out.write_str("step numbers"),
            Self::Elapsed { unit: SECOND, .. } => out.write_str("seconds"),
            Self::Elapsed { unit, .. } => {
                write!(out, "units of {:#}", jiff::SignedDuration::from_nanos(*unit))
            }
            Self::Given(format) => write!(out, "the format {format}"),
        }
    }
}
