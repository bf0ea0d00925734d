//! What a case's times say: how fast it goes, and whether it may still be waiting.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::pool::evidence;
use crate::model::Program;
use crate::{ActionId, Model, Population, Ranks, Waits};

/// The waits of all types together.
#[derive(Clone, Debug)]
pub(super) struct Timing {
    by_edge: HashMap<(ActionId, ActionId), Ranks>,
    /// Whatever the edge.
    all: Survival,
    /// For each type.
    paces: Vec<Pace>,
    /// For each type.
    survivals: Vec<HashMap<(ActionId, ActionId), Survival>>,
}

/// Some waits in order, each with the share of those that are at least as long.
#[derive(Clone, Debug)]
struct Survival(Vec<(f64, f64)>);

impl Survival {
    fn of(waits: &Waits) -> Self {
        let (total, mut longer) = (waits.total().max(f64::MIN_POSITIVE), 0.0);
        let mut shares = waits.0.clone();
        for (_, weight) in shares.iter_mut().rev() {
            longer += *weight;
            *weight = longer / total;
        }
        Self(shares)
    }

    /// The share of the waits that could be longer than a silence.
    fn outlasting(&self, silence: f64) -> f64 {
        let shorter = self.0.partition_point(|&(seconds, _)| !Waits::outlasts(seconds, silence));
        self.0.get(shorter).map_or(0.0, |&(_, share)| share)
    }
}

/// Where a type's waits rank among those of all types on the same edges.
#[derive(Clone, Copy, Debug)]
struct Pace {
    mean: f64,
    variance: f64,
    correlation: f64,
}

/// The sum of the ranks of one case's waits, and their number.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct CasePace {
    sum: f64,
    waits: f64,
}

impl CasePace {
    /// `None` if no wait is on a known edge.
    pub(super) fn mean(self) -> Option<f64> {
        (self.waits > 0.0).then(|| self.sum / self.waits)
    }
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
        let survivals = |model: &Model| {
            model.details().waits.iter().map(|(&edge, waits)| (edge, Survival::of(waits))).collect()
        };
        Self {
            by_edge,
            all: Survival::of(&all),
            paces,
            survivals: models().map(survivals).collect(),
        }
    }

    pub(super) fn rank(&self, from: ActionId, to: ActionId, seconds: f64) -> Option<f64> {
        Some(self.by_edge.get(&(from, to))?.of(seconds))
    }

    #[inline]
    pub(super) fn add_wait(
        &self,
        pace: &mut CasePace,
        edge: Option<(ActionId, ActionId)>,
        seconds: f64,
    ) {
        if let Some(rank) = edge.and_then(|(from, to)| self.rank(from, to, seconds)) {
            *pace = CasePace { sum: pace.sum + rank, waits: pace.waits + 1.0 };
        }
    }

    /// The mean and variance of a case's own slowness, which is a standard normal deviate among the
    /// cases of its type.
    pub(super) fn slowness(&self, kind: usize, case: CasePace) -> (f64, f64) {
        let Pace { mean, variance, correlation } = self.paces[kind];
        let Some(own) = case.mean().filter(|_| correlation > 0.0) else { return (0.0, 1.0) };
        let reliability = correlation / (correlation + (1.0 - correlation) / case.waits);
        (reliability * (own - mean) / (variance * correlation).sqrt(), 1.0 - reliability)
    }

    /// The base-2 logarithm of the density of a case's pace in one type, up to a constant. The waits
    /// of one case are correlated, so many of them say little more than a few.
    pub(super) fn pace_log2(&self, kind: usize, case: CasePace) -> f64 {
        /// Those of Student's distribution, whose heavy tails keep pace from outweighing all else.
        const FREEDOM: f64 = 8.0;
        let Pace { mean, variance, correlation } = self.paces[kind];
        let variance = variance * (correlation + (1.0 - correlation) / case.waits);
        let distance = (case.sum / case.waits - mean).powi(2) / variance;
        -0.5 * (variance.log2() + (FREEDOM + 1.0) * (1.0 + distance / FREEDOM).log2())
    }

    /// Whether any wait of any type could last this long.
    pub(super) fn may_outlast(&self, silence: f64) -> bool {
        self.all.0.last().is_some_and(|&(seconds, _)| Waits::outlasts(seconds, silence))
    }

    /// The chance that the wait for the next action is longer than a silence. The waits of all
    /// edges count as one more, so that a rare edge's few waits are not taken for its limit.
    pub(super) fn outlasting(
        &self,
        kind: usize,
        program: &Program,
        row: Option<usize>,
        silence: f64,
    ) -> f64 {
        let anywhere = self.outlasting_anywhere(silence);
        let Some(row) = row else { return anywhere };
        // Where the model always ends, there is nothing to wait for.
        if program.rows[program.rows[row].state.index()].slots.is_empty() {
            return 0.0;
        }
        let (mut longer, mut steps) = (anywhere, 1.0);
        for (_, own_steps, share) in self.outlasting_by_action(kind, program, row, silence) {
            longer += own_steps * share;
            steps += own_steps;
        }
        longer / steps
    }

    /// The same whatever the edge.
    pub(super) fn outlasting_anywhere(&self, silence: f64) -> f64 {
        self.all.outlasting(silence)
    }

    /// The actions of a row whose waits are known, each with the steps behind it and the share of
    /// its waits that are longer than a silence.
    pub(super) fn outlasting_by_action<'a>(
        &'a self,
        kind: usize,
        program: &'a Program,
        row: usize,
        silence: f64,
    ) -> impl Iterator<Item = (ActionId, f64, f64)> + 'a {
        let row = &program.rows[row];
        let from = program.nodes[row.state.index()].source.action();
        program.successors(row).filter_map(move |(to, chance)| {
            let edge = from.zip(to.action())?;
            Some((
                edge.1,
                chance * evidence(row),
                self.survivals[kind].get(&edge)?.outlasting(silence),
            ))
        })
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
