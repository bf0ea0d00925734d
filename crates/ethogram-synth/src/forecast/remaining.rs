//! The time that a case has left.

use std::borrow::Cow;
use std::sync::OnceLock;

use serde::Serialize;

use super::futures::Futures;
use super::tree::{Examples, Tree};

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
        const POINTS: usize = 100;
        seconds.sort_unstable_by(f32::total_cmp);
        let points = if seconds.is_empty() { 0 } else { POINTS };
        let percentiles =
            (0..points).map(|point| seconds[(2 * point + 1) * seconds.len() / (2 * POINTS)]);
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
        answers: &[u8],
        silence: Option<f64>,
    ) -> &Times {
        /// More visits would give the same percentiles.
        const ENOUGH: usize = 8192;
        let grow =
            || Tree::grow(futures.nodes[node].visits.clone(), futures, futures.nodes[node].alike);
        self.0[node].get_or_init(grow).summary(answers, futures.outlasts(silence), |visits| {
            let visit = |&visit: &u32| futures.visits[visit as usize];
            let sample = visits.iter().step_by(visits.len().div_ceil(ENOUGH)).map(visit);
            Times::new(
                sample.map(|own| own.remaining).collect(),
                visits.last().map_or(0.0, |last| visit(last).wait),
            )
        })
    }
}

impl Remaining {
    /// Of a case that goes on in some ways, each with its chance, and is otherwise over.
    pub(super) fn of(ways: &[(f64, Cow<Times>)], silence: f64) -> Self {
        let mut queues: Vec<(f64, f64, &[f32])> = Vec::with_capacity(ways.len());
        for (chance, times) in ways {
            let Times { percentiles, least_wait } = times.as_ref();
            // A case that is overdue has as long to go as those that waited the longest.
            let passed = silence.min(f64::from(*least_wait));
            queues.extend(
                (!percentiles.is_empty())
                    .then(|| (chance / percentiles.len() as f64, passed, &percentiles[..])),
            );
        }
        let mut below =
            1.0 - queues.iter().map(|(chance, _, all)| chance * all.len() as f64).sum::<f64>();
        let mut reached = 0.0;
        let [low, median, high] = [0.1, 0.5, 0.9].map(|share| {
            while below < share {
                let heads = queues
                    .iter_mut()
                    .filter_map(|queue| Some((f64::from(*queue.2.first()?) - queue.1, queue)));
                let Some((seconds, queue)) = heads.min_by(|a, b| a.0.total_cmp(&b.0)) else {
                    break;
                };
                (below, reached, queue.2) = (below + queue.0, seconds.max(0.0), &queue.2[1..]);
            }
            reached
        });
        Self { median, low, high }
    }
}
