//! Waits and durations as people read and edit them, with actions by name.

use serde::{Deserialize, Serialize};

use super::calendar::floor;
use super::{Condition, Waits, Week};
use crate::Gap;

/// How long one wait or one action takes, where that depends on more than the edge.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Timing {
    /// What is timed. A model times each thing at most once.
    pub of: Timed,
    /// The mean of the edge's waits when the rules were counted. If those have been edited since,
    /// every rule follows the edit in proportion.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<f64>,
    /// Whether the times in `calendar` and `batch` run from the case's arrival, as a deadline does.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub from_arrival: bool,
    /// The seconds from which a time was counted on the calendar, if that is not an hour. It
    /// matters only when a log is counted again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub calendar_from: Option<f64>,
    /// The seconds after midnight at which a daily batch runs, for the rules that have one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch_at: Option<f64>,
    /// The first rule whose conditions all hold is followed; if none does, the edge's waits are.
    pub rules: Vec<TimeRule>,
}

/// Something that takes time. Its actions are names, or ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
pub enum Timed<A = String> {
    /// The time in which nothing is done between two actions.
    Wait {
        /// The earlier one.
        from: A,
        /// The later one.
        to: A,
    },
    /// An action itself.
    Duration(A),
}

impl<A> Timed<A> {
    /// The action that is waited for, or done. Its calendar applies.
    pub fn action(&self) -> &A {
        match self {
            Self::Wait { to: action, .. } | Self::Duration(action) => action,
        }
    }

    /// The same with its actions in another form, if each has one.
    pub fn map<'a, B>(&'a self, other: impl Fn(&'a A) -> Option<B>) -> Option<Timed<B>> {
        Some(match self {
            Self::Wait { from, to } => Timed::Wait { from: other(from)?, to: other(to)? },
            Self::Duration(action) => Timed::Duration(other(action)?),
        })
    }
}

/// The times that are drawn from under some conditions. The weights of all its lists count
/// against each other.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct TimeRule {
    /// All must hold.
    pub when: Vec<Condition>,
    /// Seconds that are kept exactly. From an hour on, they pass over closed days.
    #[serde(skip_serializing_if = "Waits::is_empty")]
    pub exact: Waits,
    /// Seconds, give or take 9%. From a minute on, they do not end in a closed hour.
    #[serde(skip_serializing_if = "Waits::is_empty")]
    pub seconds: Waits,
    /// The same on the action's calendar, whose clock runs faster in busy hours.
    #[serde(skip_serializing_if = "Waits::is_empty")]
    pub calendar: Waits,
    /// Runs of the daily batch: 1 is the next. A run in a closed hour gives way to a later one.
    #[serde(skip_serializing_if = "Waits::is_empty")]
    pub batch: Waits,
    /// No wait: the action starts once this share of the work under way is done.
    #[serde(skip_serializing_if = "Waits::is_empty")]
    pub overlap: Waits,
}

impl TimeRule {
    /// Its lists.
    pub fn lists(&self) -> [&Waits; 5] {
        [&self.exact, &self.seconds, &self.calendar, &self.batch, &self.overlap]
    }

    /// The sum of its weights.
    pub fn weight(&self) -> f64 {
        self.lists().into_iter().map(Waits::total).sum()
    }
}

impl Timing {
    /// Every name of an action in it.
    #[doc(hidden)]
    pub fn actions(&self) -> impl Iterator<Item = &str> {
        let from = match &self.of {
            Timed::Wait { from, .. } => Some(&**from),
            Timed::Duration(_) => None,
        };
        let asked = self.rules.iter().flat_map(|rule| &rule.when).flat_map(Condition::actions);
        from.into_iter().chain([&**self.of.action()]).chain(asked)
    }

    /// The exact times of all its rules, in order.
    #[doc(hidden)]
    pub fn exact_times(&self) -> Vec<f64> {
        let mut times: Vec<f64> =
            self.rules.iter().flat_map(|rule| &rule.exact.0).map(|pair| pair.0).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        times
    }
}

/// Where in a [`TimeRule`] an observed time is counted: a list, and a bin or a position there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Span {
    Overlap(i16),
    Seconds(i16),
    Exact(u16),
    Calendar(i16),
    Batch(u16),
}

/// What tells where the times of one wait or duration are counted.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scale<'a> {
    /// The exact times, in order.
    pub exact: &'a [f64],
    /// See [`Timing::batch_at`].
    pub batch_at: Option<f64>,
    /// See [`Timing::calendar_from`].
    pub calendar_from: Option<f64>,
    /// See [`Timing::from_arrival`].
    pub from_arrival: bool,
    /// The calendar.
    pub week: Option<&'a Week>,
}

impl Scale<'_> {
    /// A shorter time is part of one spell of work, whatever the hour.
    pub const LONG: f64 = Week::HOUR;
    /// What follows within these seconds is part of the step before, and waits for no opening or batch.
    pub const AUTOMATIC: f64 = 60.0;
    /// A time this close to an exact one, as a share of it, is that one: a job starts a little late.
    pub const TOLERANCE: f64 = 1e-3;
    /// The seconds by which a batch may miss its time.
    pub const BATCH_TOLERANCE: f64 = 300.0;

    /// Whether a local time is that of the batch which runs at so many seconds after midnight.
    #[inline]
    pub fn is_batch(batch_at: f64, time: f64) -> bool {
        floor((time - batch_at + Self::BATCH_TOLERANCE) / Week::DAY).1 * Week::DAY
            <= 2.0 * Self::BATCH_TOLERANCE
    }

    /// The day of the last run of that batch by a local time.
    #[inline]
    pub(super) fn last_run(batch_at: f64, time: f64) -> i64 {
        floor((time - batch_at) / Week::DAY).0
    }

    /// `when` has the local times at which the case and the gap begin, if they have dates.
    #[inline]
    pub fn span(&self, gap: Gap, when: Option<[f64; 2]>) -> Span {
        let seconds = match gap {
            Gap::Overlap(share) => return Span::Overlap(Waits::bin(share)),
            Gap::Wait(seconds) => seconds,
        };
        let place = self.exact.partition_point(|own| own * (1.0 + Self::TOLERANCE) < seconds);
        let is_exact =
            self.exact.get(place).is_some_and(|own| own * (1.0 - Self::TOLERANCE) <= seconds);
        let dated = when
            .map(|[began, from]| (if self.from_arrival { began } else { from }, from + seconds));
        let in_batch = dated
            .zip(self.batch_at)
            .filter(|&((_, end), at)| seconds >= Self::AUTOMATIC && Self::is_batch(at, end));
        let runs = in_batch.map(|((origin, end), at)| {
            // A long wait that begins in the batch does so after it has run, to whichever second.
            let early = if seconds >= Self::LONG { Self::BATCH_TOLERANCE } else { 0.0 };
            Self::last_run(at, end + Self::BATCH_TOLERANCE) - Self::last_run(at, origin + early)
        });
        let is_long = seconds >= self.calendar_from.unwrap_or(Self::LONG);
        let reading = |time| self.week.map_or(time, |week| week.reading(time));
        match (dated, runs) {
            (_, Some(runs @ 1..)) if seconds >= Self::LONG || !is_exact => {
                Span::Batch(runs.min(u16::MAX.into()) as u16)
            }
            _ if is_exact => Span::Exact(place as u16),
            (Some((origin, end)), _) if is_long && (self.week.is_some() || self.from_arrival) => {
                Span::Calendar(Waits::bin(reading(end) - reading(origin)))
            }
            _ => Span::Seconds(Waits::bin(seconds)),
        }
    }
}
