//! When cases begin.

use jiff::SignedDuration;
use jiff::civil::Date;
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

use crate::Error;

/// How many cases arrive, and how evenly. The hours at which they do are in each type's
/// [calendars](crate::Calendar).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arrivals {
    /// Cases a day, from each time on until the next. The first also holds before its time.
    pub rates: Vec<(LocalTime, f64)>,
    /// The standard deviation of the gaps between arrivals over their mean: 0 for clockwork, 1 for
    /// cases that come at random, and more for bursts.
    #[serde(default = "at_random")]
    pub variability: f64,
    /// The minutes by which local time is ahead of UTC.
    #[serde(default)]
    pub utc_offset: i16,
}

fn at_random() -> f64 {
    1.0
}

/// A time on the clocks where a log was written, in nanoseconds since they showed 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct LocalTime(pub i64);

impl Arrivals {
    /// The rate at which all cases arrive at once.
    pub const AT_ONCE: f64 = 1e100;
    /// The largest variability.
    pub const MOST_VARIABLE: f64 = 100.0;

    pub(crate) fn check(&self) -> Result<(), Error> {
        let valid = self.rates.is_sorted_by(|a, b| a.0 < b.0)
            && !self.rates.is_empty()
            && self.rates.iter().all(|(_, rate)| (0.0..=Self::AT_ONCE).contains(rate))
            && (0.0..=Self::MOST_VARIABLE).contains(&self.variability)
            && self.utc_offset.unsigned_abs() < 24 * 60;
        if valid { Ok(()) } else { Err(Error::Arrivals) }
    }
}

impl LocalTime {
    /// Reads a date such as `2024-03-01` or `2024-03-01 09:30`. One that has an offset of its own
    /// is converted to clocks that are `utc_offset` minutes ahead of UTC.
    pub fn parse(text: &str, utc_offset: i16) -> Result<Self, Error> {
        let (time, own_offset) = Self::with_offset(text)?;
        Ok(own_offset.map_or(time, |own| Self::of_utc(Self::of_utc(time.0, -own).0, utc_offset)))
    }

    /// The time as it is written, and any offset in minutes. Jiff's parser would add 25 kB to the gzipped
    /// WebAssembly module.
    fn with_offset(text: &str) -> Result<(Self, Option<i16>), Error> {
        let text = text.trim();
        let read = || {
            let toml_datetime::Datetime { date, time, offset } = text.parse().ok()?;
            let date = date?;
            let mut local = Date::new(date.year as i16, date.month as i8, date.day as i8)
                .ok()?
                .duration_since(Date::constant(1970, 1, 1));
            if let Some(time) = time {
                let minutes = i64::from(time.hour) * 60 + i64::from(time.minute);
                let seconds = minutes * 60 + i64::from(time.second.unwrap_or(0));
                local += SignedDuration::new(seconds, time.nanosecond.unwrap_or(0) as i32);
            }
            let minutes = offset.map(|offset| match offset {
                toml_datetime::Offset::Z => 0,
                toml_datetime::Offset::Custom { minutes } => minutes,
            });
            Some((Self(local.as_nanos().try_into().ok()?), minutes))
        };
        read().ok_or_else(|| Error::NotATime(text.into()))
    }

    /// The time on clocks that are this many minutes ahead of UTC.
    #[inline]
    pub fn of_utc(nanoseconds: i64, utc_offset: i16) -> Self {
        Self(nanoseconds.saturating_add(i64::from(utc_offset) * 60_000_000_000))
    }

    /// In seconds.
    #[inline]
    pub fn seconds(self) -> f64 {
        self.0 as f64 / crate::stopwatch::SECOND
    }

    /// To the nearest millisecond.
    pub fn from_seconds(seconds: f64) -> Self {
        Self(((seconds * 1e3).round() as i64).saturating_mul(1_000_000))
    }

    /// The hour of the day, from 0 to 23.
    #[inline]
    pub fn hour(self) -> u8 {
        self.0.div_euclid(3_600_000_000_000).rem_euclid(24) as u8
    }
}

impl std::fmt::Display for LocalTime {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let instant =
            jiff::Timestamp::from_nanosecond(self.0.into()).map_err(|_| std::fmt::Error)?;
        Offset::UTC.to_datetime(instant).fmt(out)
    }
}

impl TryFrom<String> for LocalTime {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        match Self::with_offset(&text)? {
            (time, None) => Ok(time),
            _ => Err(Error::NotLocal(text)),
        }
    }
}

impl From<LocalTime> for String {
    fn from(time: LocalTime) -> Self {
        time.to_string()
    }
}
