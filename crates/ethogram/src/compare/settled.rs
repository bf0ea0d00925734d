//! What a log has had the time to show in full.
//!
//! Near the export, only quick steps and short cases have come to their end. Taken as they are, they
//! would make whatever began late look faster than it is.

use ethogram_graph::{Case, Observations, Status};
use ethogram_magic::OpenCases;

pub(super) struct Settled<'a> {
    observations: &'a Observations,
    open: Vec<bool>,
    /// The latest start of a case, and of each action, whose sequel is counted.
    horizons: Option<(i64, Vec<i64>)>,
}

impl<'a> Settled<'a> {
    /// `by_period` says that the groups differ in when their cases began.
    pub(super) fn of(observations: &'a Observations, by_period: bool) -> Self {
        let open = OpenCases::of(observations).open;
        let may_be_cut =
            open.contains(&true) || (by_period && observations.status(0) != Status::Finished);
        let horizons = observations.as_of().filter(|_| may_be_cut).map(|as_of| {
            let mut durations = Vec::new();
            let mut waits = vec![Vec::new(); observations.actions().len()];
            for (case, &open) in observations.cases().zip(&open) {
                durations.extend(
                    observations
                        .case_duration(&case)
                        .filter(|_| !open)
                        .map(|seconds| seconds as f32),
                );
                for (action, seconds) in case.actions.iter().zip(observations.waits(&case)) {
                    waits[action.index()].push(seconds as f32);
                }
            }
            let horizon = |seconds: Vec<f32>| as_of.saturating_sub(long(seconds));
            (horizon(durations), waits.into_iter().map(horizon).collect())
        });
        Self { observations, open, horizons }
    }

    /// Whether a case counts as a whole: for its length, its time and what it did at all.
    pub(super) fn has_case(&self, position: usize, case: &Case) -> bool {
        let timed = self.horizons.as_ref().zip(self.observations.times());
        !self.open[position]
            && timed.is_none_or(|((horizon, _), times)| times[case.events.start] <= *horizon)
    }

    /// Whether what follows so many of a case's events counts.
    pub(super) fn has_step(&self, position: usize, case: &Case, steps: usize) -> bool {
        let Some(last) = steps.checked_sub(1) else { return true };
        let timed = self.horizons.as_ref().zip(self.observations.times());
        (steps < case.actions.len() || !self.open[position])
            && timed.is_none_or(|((_, horizons), times)| {
                times[case.events.start + last] <= horizons[case.actions[last].index()]
            })
    }
}

/// The nanoseconds that nineteen in twenty of some times stay within.
fn long(seconds: Vec<f32>) -> i64 {
    ethogram_graph::percentile(seconds.into_iter().map(f64::from), 95)
        .map_or(0, |own| (own * 1e9) as i64)
}
