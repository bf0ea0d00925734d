//! An agent's times.

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use super::walk::Walk;
use crate::model::Program;
use crate::stopwatch::{SECOND, nanoseconds};
use crate::{ActionId, Individuals, LocalTime, Source, Timed, Week};

/// Midnight on Monday, 3 January 2000.
const A_MONDAY: f64 = 946_857_600.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Clock {
    /// When the caller wants cases to begin.
    pub(super) arrival: Option<LocalTime>,
    waiting: Pace,
    working: Pace,
    /// Those of the last action, in seconds and nanoseconds.
    pub(super) wait: f64,
    pub(super) duration: i64,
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

    #[inline]
    pub(super) fn seconds_taken(&self) -> f64 {
        self.duration as f64 / SECOND
    }

    pub(super) fn slowness(&self) -> [f64; 2] {
        [self.waiting.slowness, self.working.slowness]
    }

    pub(super) fn set_slowness(&mut self, slowness: [f64; 2]) {
        [self.waiting.slowness, self.working.slowness] = slowness;
    }

    /// `slowness` is the mean and variance of the case's own deviate for waits.
    pub(super) fn draw_pace(&mut self, slowness: (f64, f64), rng: &mut impl Rng) {
        self.waiting.begin(slowness, rng);
        self.working.begin((0.0, 1.0), rng);
    }
}

impl Walk {
    pub(super) fn begin_clock(&mut self, program: &Program, rng: &mut impl Rng) {
        let arrival = self.clock.arrival.unwrap_or_else(|| {
            let seconds = rng.random::<f64>() * Week::SECONDS;
            let week = program.timers.week_of(Source::Start);
            LocalTime::from_seconds(
                A_MONDAY + week.map_or(seconds, |week| week.real_seconds(A_MONDAY, seconds)),
            )
        });
        self.history.first_time = 0;
        self.history.start_clock(Some(arrival));
        self.clock.draw_pace((0.0, 1.0), rng);
    }

    /// A time that the caller counts from the arrival, counted as rules do: from the first action.
    pub(super) fn on_own_clock(&mut self, time: i64) -> i64 {
        let history = &mut self.history;
        if self.steps == 0 && history.is_timed() {
            history.start_clock(history.local(time - history.first_time));
            history.first_time = time;
        }
        time - history.first_time
    }

    /// The nanoseconds into the case at which the next action starts.
    #[inline]
    pub(super) fn draw_start(&self, program: &Program, to: ActionId, rng: &mut impl Rng) -> i64 {
        let from = program.nodes[self.state.index()].source.action();
        let Some(from) = from.filter(|_| !program.timers.is_empty()) else {
            return self.history.stopwatch.free;
        };
        let deviate = self.clock.waiting.deviate(rng);
        let gap = program.draw_time(Timed::Wait { from, to }, &self.history, deviate, rng);
        self.history.stopwatch.after(gap)
    }

    /// Starts an action, and draws its duration unless that is given.
    #[inline]
    pub(super) fn pass_time(
        &mut self,
        program: &Program,
        action: ActionId,
        start: i64,
        mut duration: Option<i64>,
        rng: &mut impl Rng,
    ) {
        if program.timers.is_empty() {
            return;
        }
        self.history.start_action(start);
        self.clock.wait = self.history.waited();
        if duration.is_none() && program.timers.has_durations {
            let deviate = self.clock.working.deviate(rng);
            let drawn = program.draw_time(Timed::Duration(action), &self.history, deviate, rng);
            duration = Some(nanoseconds(drawn.wait()));
        }
        self.clock.duration = duration.unwrap_or(0);
        duration.into_iter().for_each(|duration| self.history.finish_action(duration));
    }
}
