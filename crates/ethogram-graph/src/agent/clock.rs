//! An agent's times.

use rand::Rng;
use rand_distr::StandardNormal;

use super::Agent;
use crate::stopwatch::{SECOND, nanoseconds};
use crate::{ActionId, Individuals, LocalTime, Source, Timed, Week};

/// Midnight on Monday, 3 January 2000.
const A_MONDAY: f64 = 946_857_600.0;

#[derive(Clone, Debug)]
pub(super) struct Clock {
    /// When the caller wants cases to begin.
    arrival: Option<LocalTime>,
    waiting: Pace,
    working: Pace,
    /// Those of the last action, in seconds and nanoseconds.
    wait: f64,
    duration: i64,
}

/// A Gaussian copula, which ties a case's times together and leaves each rule's own as they are.
#[derive(Clone, Copy, Debug)]
struct Pace {
    /// The weights of the case's own deviate, and of a new one.
    weights: [f64; 2],
    slowness: f64,
}

impl Pace {
    fn new(correlation: f64) -> Self {
        Self { weights: [correlation.sqrt(), (1.0 - correlation).sqrt()], slowness: 0.0 }
    }

    /// Draws the case's own deviate, from a normal distribution with this mean and variance.
    fn begin(&mut self, (mean, variance): (f64, f64), rng: &mut impl Rng) {
        if self.weights[0] > 0.0 {
            let deviate = mean + variance.sqrt() * rng.sample::<f64, _>(StandardNormal);
            self.slowness = self.weights[0] * deviate;
        }
    }

    #[inline]
    fn deviate(&self, rng: &mut impl Rng) -> f64 {
        self.slowness + self.weights[1] * rng.sample::<f64, _>(StandardNormal)
    }
}

impl Clock {
    pub(super) fn new(individuals: &Individuals) -> Self {
        let [waiting, working] = [individuals.pace, individuals.work_pace].map(Pace::new);
        Self { arrival: None, waiting, working, wait: 0.0, duration: 0 }
    }
}

impl Agent<'_> {
    /// Sets when each case from the next on begins, which matters to calendars. With `None`, each
    /// begins in the first week of 2000, at an hour at which the type's cases arrive.
    pub fn set_arrival(&mut self, time: Option<LocalTime>) {
        self.clock.arrival = time;
    }

    /// The seconds before the last action in which nothing was done. It is 0 for the first action,
    /// for one that overlaps an earlier one, and where the model has no waits.
    #[inline]
    pub fn wait(&self) -> f64 {
        self.clock.wait
    }

    /// The seconds that the last action takes; 0 where the model has no durations.
    #[inline]
    pub fn duration(&self) -> f64 {
        self.clock.duration as f64 / SECOND
    }

    /// The nanoseconds from the beginning of the case to the start of the last action, and to its end.
    #[inline]
    pub fn span(&self) -> std::ops::Range<i64> {
        let start = self.history.stopwatch.started;
        start..start.saturating_add(self.clock.duration)
    }

    pub(super) fn begin_clock(&mut self, rng: &mut impl Rng) {
        let arrival = self.clock.arrival.unwrap_or_else(|| {
            let seconds = rng.random::<f64>() * Week::SECONDS;
            let week = self.program.timers.week_of(Source::Start);
            LocalTime::from_seconds(
                A_MONDAY + week.map_or(seconds, |week| week.real_seconds(A_MONDAY, seconds)),
            )
        });
        self.history.start_clock(Some(arrival));
        self.draw_pace((0.0, 1.0), rng);
    }

    /// `slowness` is the mean and variance of the case's own deviate for waits.
    pub(super) fn draw_pace(&mut self, slowness: (f64, f64), rng: &mut impl Rng) {
        self.clock.waiting.begin(slowness, rng);
        self.clock.working.begin((0.0, 1.0), rng);
    }

    /// The nanoseconds into the case at which the next action starts.
    #[inline]
    pub(super) fn draw_start(&self, from: ActionId, to: ActionId, rng: &mut impl Rng) -> i64 {
        let deviate = self.clock.waiting.deviate(rng);
        self.history.stopwatch.after(self.program.draw_time(
            Timed::Wait { from, to },
            &self.history,
            deviate,
            rng,
        ))
    }

    /// Starts the current action, and draws its duration.
    #[inline]
    pub(super) fn pass_time(&mut self, action: ActionId, start: i64, rng: &mut impl Rng) {
        self.history.start_action(start);
        self.clock.wait = self.history.waited();
        if self.program.timers.has_durations {
            let deviate = self.clock.working.deviate(rng);
            let drawn =
                self.program.draw_time(Timed::Duration(action), &self.history, deviate, rng);
            self.clock.duration = nanoseconds(drawn.wait());
            self.history.finish_action(self.clock.duration);
        }
    }
}
