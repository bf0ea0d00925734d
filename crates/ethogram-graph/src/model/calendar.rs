//! The hours of the week at which actions happen.

use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

/// When some actions happen, in the log's local time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Calendar {
    /// The actions that keep to it. `None` stands for the arrival of the type's cases.
    #[serde(default)]
    pub actions: Vec<Option<String>>,
    /// Edges whose later action keeps to it there, whatever its own calendar.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edges: Vec<(String, String)>,
    /// The hours of the day in which they happen on the hour, as a nightly batch does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub on_the_hour: Vec<u8>,
    /// How far a case keeps to its own hours, as people and their time zones do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub same_hours: Option<SameHours>,
    /// How busy each hour is against the others. An hour with 0 is closed.
    pub hours: Hours,
}

/// Some waits of several days end at about the time of day at which their case arrived.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SameHours {
    /// The share of such waits that do.
    pub share: f64,
    /// The hours by which they may miss it, either way.
    pub within: f64,
}

impl SameHours {
    /// The seconds from which a wait is one of several days. A shorter one's length tells its hour.
    pub const FROM: f64 = 2.5 * Week::DAY;
}

/// A weight for each hour of each day. A day that a file leaves out is closed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Days", into = "Days")]
pub struct Hours(
    /// From Monday.
    pub [[f64; 24]; 7],
);

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct Days {
    mon: [f64; 24],
    tue: [f64; 24],
    wed: [f64; 24],
    thu: [f64; 24],
    fri: [f64; 24],
    sat: [f64; 24],
    sun: [f64; 24],
}

impl From<Days> for Hours {
    fn from(Days { mon, tue, wed, thu, fri, sat, sun }: Days) -> Self {
        Self([mon, tue, wed, thu, fri, sat, sun])
    }
}

impl From<Hours> for Days {
    fn from(Hours([mon, tue, wed, thu, fri, sat, sun]): Hours) -> Self {
        Self { mon, tue, wed, thu, fri, sat, sun }
    }
}

impl Calendar {
    /// Every name of an action in it.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.actions
            .iter()
            .flatten()
            .chain(self.edges.iter().flat_map(|(from, to)| [from, to]))
            .map(String::as_str)
    }

    pub(crate) fn is_valid(&self) -> bool {
        let weights = self.hours.0.as_flattened();
        weights.iter().all(|weight| *weight == 0.0 || (1e-100..=1e100).contains(weight))
            && weights.iter().any(|&weight| weight > 0.0)
            && self.same_hours.is_none_or(|own| {
                (0.0..=1.0).contains(&own.share) && (0.0..=12.0).contains(&own.within)
            })
            && self.on_the_hour.iter().all(|&hour| hour < 24)
    }
}

/// A calendar as a clock that runs fast in busy hours and stands still in closed ones. Its week is
/// as long as a real one. All times are local, in seconds since 1970.
#[derive(Clone, Debug)]
pub struct Week {
    /// The clock's reading as each hour begins, and as the week ends.
    passed: [f64; Self::HOURS + 1],
    on_the_hour: [bool; 24],
    same_hours: Option<SameHours>,
}

impl Week {
    /// The hours in a week.
    pub const HOURS: usize = 7 * 24;
    /// The seconds in an hour.
    pub const HOUR: f64 = 3600.0;
    /// The seconds in a day.
    pub const DAY: f64 = 24.0 * Self::HOUR;
    /// The seconds in a week.
    pub const SECONDS: f64 = Self::HOURS as f64 * Self::HOUR;
    /// 1970 began on a Thursday.
    const SINCE_MONDAY: i64 = 3 * 24;

    /// The clock of a calendar, which must have an open hour.
    pub fn new(calendar: &Calendar) -> Self {
        let weights = calendar.hours.0.as_flattened();
        let mut passed = [0.0; Self::HOURS + 1];
        for (hour, weight) in weights.iter().enumerate() {
            passed[hour + 1] = passed[hour] + weight;
        }
        let total = passed[Self::HOURS];
        Self {
            passed: passed.map(|own| own / total * Self::SECONDS),
            same_hours: calendar.same_hours,
            on_the_hour: std::array::from_fn(|hour| calendar.on_the_hour.contains(&(hour as u8))),
        }
    }

    /// The hour of the week at a time, from 0 on Monday.
    #[inline]
    pub fn hour_of(time: f64) -> usize {
        Self::split(time).1
    }

    /// The number of the week, its hour, and the share of that hour that is gone.
    #[inline]
    fn split(time: f64) -> (f64, usize, f64) {
        let (whole, part) = floor(time / Self::HOUR);
        let hours = whole.saturating_add(Self::SINCE_MONDAY);
        (
            hours.div_euclid(Self::HOURS as i64) as f64,
            hours.rem_euclid(Self::HOURS as i64) as usize,
            part,
        )
    }

    /// How fast the clock runs in an hour of the week. The mean is 1.
    #[inline]
    pub fn speed(&self, hour: usize) -> f64 {
        (self.passed[hour + 1] - self.passed[hour]) / Self::HOUR
    }

    /// Whether all that happens in this hour of the week happens as it begins.
    #[inline]
    pub fn is_on_the_hour(&self, hour: usize) -> bool {
        self.on_the_hour[hour % 24]
    }

    /// What the clock reads at a time. What happens on the hour stands for the middle of that hour's share.
    #[inline]
    pub fn reading(&self, time: f64) -> f64 {
        let (week, hour, part) = Self::split(time);
        let part = if self.is_on_the_hour(hour) { 0.5 } else { part };
        week * Self::SECONDS + self.passed[hour] + part * Self::HOUR * self.speed(hour)
    }

    /// The open time at which the clock has this reading.
    #[inline]
    pub fn time_at(&self, reading: f64) -> f64 {
        let (week, part) = floor(reading / Self::SECONDS);
        let within = (part * Self::SECONDS).min(Self::SECONDS.next_down());
        let hour = self.passed[1..Self::HOURS].partition_point(|&passed| passed <= within);
        let gone = if self.is_on_the_hour(hour) {
            0.0
        } else {
            (within - self.passed[hour]) / self.speed(hour)
        };
        week as f64 * Self::SECONDS + (hour as i64 - Self::SINCE_MONDAY) as f64 * Self::HOUR + gone
    }

    /// The real seconds from a time until the clock has run for so many.
    #[inline]
    pub(crate) fn real_seconds(&self, from: f64, seconds: f64) -> f64 {
        // Rounding must not put a reading from a closed hour back before the closing.
        const NUDGE: f64 = 1e-4;
        (self.time_at(self.reading(from) + seconds.max(NUDGE)) - from).max(0.0)
    }

    /// A wait of real seconds, perhaps moved so that it ends at about the hour at which its case `began`.
    #[inline]
    pub(crate) fn at_own_hours(
        &self,
        began: f64,
        from: f64,
        seconds: f64,
        rng: &mut impl Rng,
    ) -> f64 {
        let Some(SameHours { share, within }) =
            self.same_hours.filter(|_| seconds >= SameHours::FROM)
        else {
            return seconds;
        };
        let (draw, same) = (
            rng.random::<f64>(),
            began + floor((from + seconds - began) / Self::DAY + 0.5).0 as f64 * Self::DAY,
        );
        if draw >= share {
            return seconds;
        }
        let [early, late] = [-within, within].map(|hours| self.reading(same + hours * Self::HOUR));
        if late > early {
            self.time_at(early + (late - early) * draw / share) - from
        } else {
            seconds
        }
    }

    #[inline]
    pub(crate) fn is_open(&self, time: f64) -> bool {
        self.speed(Self::hour_of(time)) > 0.0
    }

    /// The first open one of a time and the same on the next days; the time itself if none is.
    #[inline]
    pub(crate) fn on_an_open_day(&self, time: f64) -> f64 {
        (0..7)
            .map(|days| time + f64::from(days) * Self::DAY)
            .find(|&time| self.is_open(time))
            .unwrap_or(time)
    }
}

/// The whole part and the rest. `f64::floor` is a library call on the oldest processors.
#[inline]
pub(super) fn floor(number: f64) -> (i64, f64) {
    let whole = (number as i64).saturating_sub(i64::from((number as i64) as f64 > number));
    (whole, number - whole as f64)
}

#[cfg(test)]
proptest::proptest! {
    #[test]
    fn a_wait_on_a_calendar_ends_in_an_open_hour_when_its_time_has_run(
        weights in proptest::collection::vec(0..3u8, Week::HOURS), from in -2e9..4e9f64, seconds in 1.0..3e6f64,
    ) {
        let hours = Hours(std::array::from_fn(|day| std::array::from_fn(|hour| weights[24 * day + hour].into())));
        let week = Week::new(&Calendar { hours, ..Calendar::default() });
        let end = from + week.real_seconds(from, seconds);
        proptest::prop_assert!(weights[Week::hour_of(end)] > 0);
        proptest::prop_assert!((week.reading(end) - week.reading(from) - seconds).abs() < 1e-3);
    }
}
