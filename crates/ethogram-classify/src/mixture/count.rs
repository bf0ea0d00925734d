//! Chooses the number of types.

use ethogram_graph::Cancelled;

use super::View;
use super::em::{Data, Fit};
use super::search::{drop_one, split};
use crate::linear::first_max;

/// More types than this are hard to read, so the evidence is not followed further on real logs.
pub(super) const READABLE: usize = 12;

/// Fits of 1, 2, 3 and more types, each with its evidence.
pub(super) struct Ladder {
    pub(super) rungs: Vec<(Fit, f64)>,
}

/// Rates a fit, in nats.
pub(super) type Judge<'a> = &'a (dyn Fn(&Fit) -> f64 + Sync);

impl Ladder {
    /// Evidence must rise by this many nats to count: odds of about 150 to 1.
    const CONVINCING: f64 = 5.0;

    pub(super) fn new(data: &Data, judge: Judge) -> Self {
        let single = data.single();
        Self { rungs: vec![(single.clone(), judge(&single))] }
    }

    /// Adds types until there are `most`, or until two in a row bring no evidence.
    pub(super) fn climb(
        &mut self,
        data: &Data,
        most: usize,
        judge: Judge,
        seed: u64,
    ) -> Result<(), Cancelled> {
        while self.rungs.len() < most && self.rungs.len() < self.peak() + 2 {
            let next = split(data, &self.rungs[self.rungs.len() - 1].0, seed)?;
            if next.counts.types() == self.rungs.len() {
                break;
            }
            // Splitting is greedy: with one type more in hand, the rung below can often be bettered.
            // Profiles do without that, since they are fitted anew once their number is chosen.
            if self.rungs.len() > 1 && data.prior.view == View::Chain {
                let below = drop_one(data, &next)?;
                let (rating, rung) = (judge(&below), self.rungs.len() - 1);
                if rating > self.rungs[rung].1 {
                    self.rungs[rung] = (below, rating);
                }
            }
            let rating = judge(&next);
            self.rungs.push((next, rating));
        }
        Ok(())
    }

    /// The number of types with the best evidence.
    pub(super) fn peak(&self) -> usize {
        1 + first_max(
            self.rungs
                .iter()
                .zip(0..)
                .map(|((_, rating), index)| rating - Self::CONVINCING * f64::from(index)),
        )
    }

    /// The number of types with the best evidence, if each further type must bring `price` nats.
    /// A few stray cases make no type: each needs five that are surely its own, and the four cases
    /// that gain the most count for no more than the fifth.
    pub(super) fn best(&self, data: &Data, price: f64) -> usize {
        const FEWEST_CASES: usize = 5;
        let single = data.winners(&self.rungs[0].0.counts);
        let worth = |(index, (fit, rating)): (usize, &(Fit, f64))| {
            let (mut sure, mut gains) = (vec![0.0; fit.counts.types()], Vec::new());
            for ((winner, alone), &cases) in
                data.winners(&fit.counts).iter().zip(&single).zip(&data.rows.weights)
            {
                sure[winner.cluster as usize] +=
                    if winner.probability >= 0.8 { cases } else { 0.0 };
                gains.extend(std::iter::repeat_n(
                    winner.score - alone.score,
                    (cases as usize).min(FEWEST_CASES),
                ));
            }
            if index > 0 && sure.iter().any(|&cases| cases < FEWEST_CASES as f32) {
                return f64::MIN;
            }
            gains.sort_unstable_by(|a, b| b.total_cmp(a));
            gains.truncate(FEWEST_CASES);
            let excess: f32 = gains.iter().map(|gain| gain - gains[gains.len() - 1]).sum();
            rating - f64::from(excess) - price.max(Self::CONVINCING) * index as f64
        };
        1 + first_max(self.rungs.iter().enumerate().map(worth))
    }

    /// The evidence for this many types, over that for one.
    pub(super) fn gain(&self, types: usize) -> f64 {
        self.rungs[types - 1].1 - self.rungs[0].1
    }

    pub(super) fn fit(&self, types: usize) -> &Fit {
        &self.rungs[types - 1].0
    }
}
