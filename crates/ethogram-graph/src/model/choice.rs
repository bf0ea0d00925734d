//! Turns one entry of a timing rule into a time.

use rand::{Rng, RngExt};

use super::{Scale, Waits, Week};
use crate::Gap;

#[derive(Clone, Copy, Debug)]
pub(super) struct Choice {
    pub(super) list: List,
    pub(super) value: f64,
}

/// In the order of [`TimeRule::lists`](super::TimeRule::lists).
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum List {
    Exact,
    Seconds,
    Calendar,
    Batch,
    Overlap,
}

/// What a time is drawn in. All times are local, in seconds.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub(super) week: Option<&'a Week>,
    pub(super) batch_at: Option<f64>,
    /// Whether the rule has times on the calendar, which stand for all that last past a closing.
    pub(super) has_calendar_times: bool,
    /// When the case arrived.
    pub(super) began: f64,
    /// When the latest action started.
    pub(super) started: f64,
    /// What calendar times and batches run from.
    pub(super) origin: f64,
    pub(super) now: f64,
}

impl Choice {
    /// About how long it is, to put choices in order.
    pub(super) fn length(self) -> f64 {
        match self.list {
            List::Overlap => self.value - 2.0,
            List::Batch => (self.value - 0.5) * Week::DAY,
            _ => self.value,
        }
    }

    /// The shortest of its list that runs from the arrival.
    pub(super) fn soonest(self) -> Self {
        Self { value: if self.list == List::Batch { 1.0 } else { Scale::LONG }, ..self }
    }

    /// Its seconds, if no calendar has a say, as is mostly so.
    #[inline]
    pub(super) fn draw_plain(self, has_calendar: bool, rng: &mut impl Rng) -> Option<f64> {
        match self.list {
            List::Exact if !has_calendar || self.value < Scale::LONG => Some(self.value),
            List::Seconds if !has_calendar || self.value < Scale::AUTOMATIC / 2.0 => {
                Some(Waits::within_bin(self.value, rng))
            }
            _ => None,
        }
    }

    /// `None` if it runs from the arrival, and is over by now.
    #[inline]
    pub(super) fn draw(self, setting: &Setting, rng: &mut impl Rng) -> Option<Gap> {
        let &Setting { week, batch_at, began, origin, now, .. } = setting;
        let on_an_open_day = |time| week.map_or(time, |week| week.on_an_open_day(time));
        let seconds = match (self.list, batch_at) {
            (List::Exact, _) => {
                self.value + (on_an_open_day(now + self.value) - (now + self.value))
            }
            (List::Overlap, _) => return Some(setting.overlap(Waits::within_bin(self.value, rng))),
            (List::Seconds, _) => setting.within_hours(Waits::within_bin(self.value, rng), rng),
            (List::Batch, Some(at)) => {
                let day = Scale::last_run(at, origin + 1.0)
                    .saturating_add(((self.value + 0.5) as i64).max(1));
                on_an_open_day(day as f64 * Week::DAY + at) - now
            }
            (List::Calendar | List::Batch, _) => {
                let seconds = Waits::within_bin(self.value, rng);
                let real = |week: &Week| {
                    week.at_own_hours(
                        began,
                        now,
                        origin - now + week.real_seconds(origin, seconds),
                        rng,
                    )
                };
                week.map_or(origin - now + seconds, real)
            }
        };
        (seconds >= 0.0).then_some(Gap::Wait(seconds))
    }
}

impl Setting<'_> {
    /// The calendar, if it is closed after so many seconds from a time.
    #[inline]
    fn closed(&self, from: f64, seconds: f64) -> Option<&Week> {
        self.week.filter(|week| seconds >= Scale::AUTOMATIC && !week.is_open(from + seconds))
    }

    /// Real seconds, changed so that they end in an open hour.
    #[inline]
    fn within_hours(&self, seconds: f64, rng: &mut impl Rng) -> f64 {
        let Some(week) = self.closed(self.now, seconds) else { return seconds };
        let before_closing = week.reading(self.now + seconds) - week.reading(self.now);
        if self.has_calendar_times && before_closing > 1.0 {
            return week.real_seconds(self.now, before_closing * rng.random::<f64>());
        }
        // The time begins anew at the opening, so that what was left over does not all happen at once.
        seconds + week.real_seconds(self.now + seconds, seconds)
    }

    #[inline]
    fn overlap(&self, share: f64) -> Gap {
        let running = self.now - self.started;
        let Some(week) = self.closed(self.started, share * running) else {
            return Gap::Overlap(share);
        };
        match share * running + week.real_seconds(self.started + share * running, 0.0) {
            seconds if seconds < running => Gap::Overlap(seconds / running),
            seconds => Gap::Wait(seconds - running),
        }
    }
}
