//! Times of day in a column of their own, beside a column of dates.

use super::{DAY, SECOND, YEAR, date, number};

/// How a column spells its times of day.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Clock {
    /// `23:00` or `11 PM`.
    Colons,
    /// `12/30/1899 23:00:00`, from a program that has no type for a time alone.
    OnDayZero,
    /// `230000`, perhaps without its leading zeros.
    SixDigits,
    /// `2300`, likewise.
    FourDigits,
    /// `23.00` or `23.00.00`.
    Dotted,
    /// A number of this many nanoseconds since midnight.
    Units(i64),
}

impl Clock {
    /// The spelling of these values, if they are times of day. Numbers count only with `numbers`,
    /// or if their `unit` is known.
    pub(crate) fn of(values: &[&[u8]], numbers: bool, unit: Option<i64>) -> Option<Self> {
        let count = |test: &dyn Fn(&[u8]) -> bool| values.iter().filter(|v| test(v)).count();
        let most = |test: &dyn Fn(&[u8]) -> bool| 3 * count(test) >= 2 * values.len().max(1);
        let all_fit = |clock: &Self| count(&|value| clock.parse(value).is_some()) == values.len();
        let written = [Self::Colons, Self::OnDayZero];
        if let Some(clock) = written.into_iter().find(|clock| most(&|v| clock.parse(v).is_some())) {
            return Some(clock);
        }
        let guess = match unit {
            Some(unit) => Self::Units(unit),
            None if !numbers => return None,
            None if most(&|value| value.starts_with(b"0.") && value.len() > 4) => Self::Units(DAY),
            None if most(&|value| value.contains(&b'.')) => Self::Dotted,
            None if count(&|value| value.len() > 4) > 0 => Self::SixDigits,
            None if most(&|value| value.len() > 2) => Self::FourDigits,
            None => return None,
        };
        Some(guess).filter(all_fit)
    }

    /// Nanoseconds since midnight.
    pub(crate) fn parse(self, cell: &[u8]) -> Option<i64> {
        let digits = |scale: i64| {
            let packed = i64::from(str::from_utf8(cell).ok()?.parse::<u32>().ok()?) * scale;
            let (hour, minute, second) = (packed / 10_000, packed / 100 % 100, packed % 100);
            (hour <= 24 && minute < 60 && second < 60)
                .then_some(((hour * 60 + minute) * 60 + second) * SECOND)
        };
        match self {
            Self::Colons => date::parse_clock(cell),
            // Access counts from 30 December 1899, and Excel from the day after it or from 1904.
            Self::OnDayZero => {
                let parsed = date::parse(cell)?;
                let local = parsed.local()?;
                (local < -65 * YEAR || (0..DAY).contains(&local)).then(|| parsed.time_of_day())
            }
            Self::SixDigits => digits(1),
            Self::FourDigits => digits(100),
            Self::Dotted => date::parse_dotted_clock(cell),
            Self::Units(unit) => {
                number::scaled(cell, unit, true).filter(|at| (0..DAY).contains(at))
            }
        }
    }
}
