//! The time that a case has left.

use std::borrow::Cow;
use std::sync::OnceLock;

use serde::Serialize;

use super::futures::Futures;
use super::tree::{Examples, Tree};

const POINTS: usize = 100;

/// The seconds until a case is over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Remaining {
    /// Half of such cases take longer.
    pub median: f64,
    /// A tenth take less.
    pub low: f64,
    /// A tenth take longer.
    pub high: f64,
}

/// The times that a case which goes on may have left, all equally likely.
#[derive(Clone, Debug)]
pub(super) struct Times {
    /// In seconds since its last event, in order.
    percentiles: Box<[f32]>,
    /// No case waited for less than this before its next event.
    least_wait: f32,
}

impl Times {
    pub(super) fn new(mut seconds: Vec<f32>, least_wait: f32) -> Self {
        seconds.sort_unstable_by(f32::total_cmp);
        let points = if seconds.is_empty() { 0 } else { POINTS };
        let percentiles = (0..points).map(|point| seconds[middle(point, POINTS, seconds.len())]);
        Self { percentiles: percentiles.collect(), least_wait }
    }
}

/// For each node of one type's futures.
#[derive(Debug)]
pub(super) struct TimeTrees(Vec<OnceLock<Tree<Times>>>);

/// The square root lies between the time itself, which a few very long cases would decide, and its
/// logarithm, which would spend the tree on telling seconds from minutes.
impl Examples for Futures {
    fn width(&self) -> usize {
        self.width()
    }

    fn answers(&self, visit: u32) -> impl Iterator<Item = u8> {
        self.answers(visit).iter().copied()
    }

    fn target(&self, visit: u32) -> f32 {
        self.visits[visit as usize].remaining.sqrt()
    }
}

impl TimeTrees {
    pub(super) fn new(futures: &Futures) -> Self {
        Self(futures.nodes.iter().map(|_| OnceLock::new()).collect())
    }

    pub(super) fn times(
        &self,
        futures: &Futures,
        node: usize,
        answers: &[f32],
        silence: Option<f64>,
    ) -> &Times {
        /// More visits would give the same percentiles.
        const ENOUGH: usize = 8192;
        let grow =
            || Tree::grow(futures.nodes[node].visits.clone(), futures, futures.nodes[node].alike);
        self.0[node].get_or_init(grow).summary(
            futures.buckets(answers),
            futures.outlasts(silence),
            |visits| {
                let visit = |&visit: &u32| futures.visits[visit as usize];
                let sample = visits.iter().step_by(visits.len().div_ceil(ENOUGH)).map(visit);
                Times::new(
                    sample.map(|own| own.remaining).collect(),
                    visits.last().map_or(0.0, |last| visit(last).wait),
                )
            },
        )
    }
}

impl Remaining {
    /// Of a case that goes on in some ways, each with its chance, and is otherwise over.
    pub(super) fn of(ways: &[(f64, Cow<Times>)], silence: f64) -> Self {
        let mut points: Vec<(f32, f32)> = Vec::with_capacity(2 * POINTS);
        let mut below = 1.0;
        for (chance, times) in ways.iter().filter(|(_, times)| !times.percentiles.is_empty()) {
            // A case that is overdue has as long to go as those that waited the longest.
            let passed = times.least_wait.min(silence as f32);
            // Each way gets points by its chance, so many ways cost no more than one.
            let count = ((chance * POINTS as f64).ceil() as usize).clamp(1, POINTS);
            let seconds = |point| times.percentiles[middle(point, count, POINTS)] - passed;
            points.extend(
                (0..count).map(|point| (seconds(point).max(0.0), (chance / count as f64) as f32)),
            );
            below -= *chance as f32;
        }
        points.sort_unstable_by_key(|(seconds, _)| seconds.to_bits());
        let (mut points, mut reached) = (points.into_iter(), 0.0);
        let [low, median, high] = [0.1, 0.5, 0.9].map(|share| {
            while below < share
                && let Some((seconds, chance)) = points.next()
            {
                (below, reached) = (below + chance, seconds.into());
            }
            reached
        });
        Self { median, low, high }
    }
}

/// The position in the middle of one of some equal parts of a list.
fn middle(part: usize, parts: usize, length: usize) -> usize {
    (2 * part + 1) * length / (2 * parts)
}
