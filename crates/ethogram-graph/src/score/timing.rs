//! What a case's times say: how fast it goes, and whether it may still be waiting.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::model::Row;
use crate::{ActionId, Model, Population, Ranks, Waits};

/// The waits of all types together.
#[derive(Clone, Debug)]
pub(super) struct Timing {
    by_edge: HashMap<(ActionId, ActionId), Ranks>,
    /// Whatever the edge.
    all: Waits,
    /// For each type.
    paces: Vec<Pace>,
}

/// Where a type's waits rank among those of all types on the same edges.
#[derive(Clone, Copy, Debug)]
struct Pace {
    mean: f64,
    variance: f64,
    correlation: f64,
}

/// The mean rank of one case's waits, and their number.
#[derive(Clone, Copy, Debug)]
pub(super) struct CasePace {
    mean: f64,
    waits: f64,
}

impl Timing {
    pub(super) fn new(population: &Population) -> Self {
        let models = || population.types().iter().map(|kind| &kind.model);
        let mut pooled = HashMap::<_, Waits>::default();
        let mut all = BTreeMap::<i16, f64>::new();
        for (&edge, waits) in models().flat_map(|model| &model.details().waits) {
            pooled.entry(edge).or_default().0.extend(&waits.0);
            for &(seconds, weight) in &waits.0 {
                *all.entry(Waits::bin(seconds)).or_default() += weight;
            }
        }
        let by_edge = pooled.into_iter().map(|(edge, waits)| (edge, Ranks::new(&waits))).collect();
        let all =
            Waits(all.into_iter().map(|(bin, weight)| (Waits::center(bin), weight)).collect());
        let paces = models().map(|model| Pace::of(model, &by_edge)).collect();
        Self { by_edge, all, paces }
    }

    /// `None` if no wait is on a known edge.
    pub(super) fn case_pace(
        &self,
        actions: &[Option<ActionId>],
        waits: impl Iterator<Item = f64>,
    ) -> Option<CasePace> {
        let rank = |(pair, seconds): (&[Option<ActionId>], f64)| {
            Some(self.by_edge.get(&(pair[0]?, pair[1]?))?.of(seconds))
        };
        let ranks = actions.windows(2).zip(waits).filter_map(rank);
        let (sum, waits) = ranks.fold((0.0, 0.0), |(sum, count), rank| (sum + rank, count + 1.0));
        (waits > 0.0).then(|| CasePace { mean: sum / waits, waits })
    }

    /// The base-2 logarithm of the density of a case's pace in one type, up to a constant. The waits
    /// of one case are correlated, so many of them say little more than a few.
    pub(super) fn pace_log2(&self, kind: usize, case: CasePace) -> f64 {
        /// Those of Student's distribution, whose heavy tails keep pace from outweighing all else.
        const FREEDOM: f64 = 8.0;
        let Pace { mean, variance, correlation } = self.paces[kind];
        let variance = variance * (correlation + (1.0 - correlation) / case.waits);
        let distance = (case.mean - mean).powi(2) / variance;
        -0.5 * (variance.log2() + (FREEDOM + 1.0) * (1.0 + distance / FREEDOM).log2())
    }

    /// Whether any wait of any type could last this long.
    pub(super) fn may_outlast(&self, silence: f64) -> bool {
        self.all.0.last().is_some_and(|&(seconds, _)| Waits::outlasts(seconds, silence))
    }

    /// The chance that the wait for the next action is longer than a silence. The waits of all
    /// edges count as one more, so that a rare edge's few waits are not taken for its limit.
    pub(super) fn outlasting(&self, model: &Model, row: Option<&Row>, silence: f64) -> f64 {
        let anywhere = self.all.share_outlasting(silence);
        let Some(row) = row else { return anywhere };
        // Where the model always ends, there is nothing to wait for.
        let plain = &model.program.rows[row.state.index()];
        if model.program.successors(plain).all(|(to, _)| to.action().is_none()) {
            return 0.0;
        }
        let from = model.program.nodes[row.state.index()].source;
        let mut longer = anywhere;
        let mut steps = 1.0;
        for (to, chance) in model.program.successors(row) {
            if let Some(waits) = model.waits(from, to) {
                let own_steps = chance * super::pool::evidence(row);
                longer += own_steps * waits.share_outlasting(silence);
                steps += own_steps;
            }
        }
        longer / steps
    }
}

impl Pace {
    fn of(model: &Model, by_edge: &HashMap<(ActionId, ActionId), Ranks>) -> Self {
        // One wait of the whole population keeps the variance above 0.
        let mut total = 1.0;
        let mut sum = 0.0;
        let mut squares = 1.0;
        for (edge, waits) in &model.details().waits {
            for &(seconds, weight) in &waits.0 {
                let rank = by_edge[edge].of(seconds);
                total += weight;
                sum += weight * rank;
                squares += weight * rank * rank;
            }
        }
        let (mean, individuals) = (sum / total, &model.details().individuals);
        let variance = (squares / total - mean * mean).max(1e-4);
        Self { mean, variance, correlation: individuals.overall_pace.unwrap_or(individuals.pace) }
    }
}
