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
    /// Fits with a type of a few stray cases are passed over.
    pub(super) fn best(&self, data: &Data, price: f64) -> usize {
        const FEWEST_CASES: f32 = 5.0;
        let worth = |(index, (fit, rating)): (usize, &(Fit, f64))| {
            let mut sure = vec![0.0; fit.counts.types()];
            for (winner, cases) in data
                .winners(&fit.counts)
                .iter()
                .zip(&data.rows.weights)
                .filter(|(winner, _)| winner.probability >= 0.8)
            {
                sure[winner.cluster as usize] += cases;
            }
            let stray = index > 0 && sure.iter().any(|&cases| cases < FEWEST_CASES);
            if stray { f64::MIN } else { rating - price.max(Self::CONVINCING) * index as f64 }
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
