//! Expectation-maximization for a mixture of multinomials, in groups of features.

use ethogram_graph::{Cancelled, Progress};
use rand::Rng;

use super::View;
use crate::kmeans::plus_plus;
use crate::linear::{Part, Rule, Sparse, Sums, Table, Winner, log_shares, sweep, winners};

/// What each type has been seen to do, in expected counts.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Counts {
    pub(crate) features: Table,
    /// The number of cases in each type.
    pub(crate) cases: Vec<f64>,
}

impl Counts {
    pub(crate) fn types(&self) -> usize {
        self.cases.len()
    }

    /// The same counts in the feature space that `ids` point into.
    pub(super) fn spread(&self, ids: &[u32], features: usize) -> Self {
        Self { features: self.features.spread(ids, features), cases: self.cases.clone() }
    }

    /// The listed types of several counts, side by side.
    pub(super) fn joined(types: &[(&Counts, usize)]) -> Self {
        let column = |index: usize| types[index].0.features.column(types[index].1);
        let features = Table::from_columns(types[0].0.features.features(), types.len(), column);
        Self { features, cases: types.iter().map(|(counts, kind)| counts.cases[*kind]).collect() }
    }
}

/// What all types are expected to look like before their own counts are seen: the whole log.
#[derive(Clone, Debug)]
pub(crate) struct Prior {
    pub(super) view: View,
    pub(super) groups: Vec<u32>,
    pub(super) group_count: usize,
    /// Each feature's share of its group in the whole log.
    pub(super) shares: Vec<f32>,
    pub(super) totals: Vec<f32>,
}

/// Scores a row for each type as `bias + row · logs`.
pub(crate) struct Scores {
    pub(crate) logs: Table,
    pub(crate) bias: Vec<f32>,
    log_prior: f64,
}

impl Prior {
    pub(crate) fn new(view: View, mut groups: Vec<u32>, totals: Vec<f32>) -> Self {
        let mut distinct = groups.clone();
        distinct.sort_unstable();
        distinct.dedup();
        groups
            .iter_mut()
            .for_each(|group| *group = distinct.partition_point(|other| other < group) as u32);
        let mut sums = vec![0.0; distinct.len()];
        groups
            .iter()
            .zip(&totals)
            .for_each(|(&group, &total)| sums[group as usize] += f64::from(total));
        let share = |(&group, &total): (&u32, &f32)| {
            if total > 0.0 { (f64::from(total) / sums[group as usize]) as f32 } else { 0.0 }
        };
        let shares = groups.iter().zip(&totals).map(share).collect();
        Self { view, groups, group_count: distinct.len(), shares, totals }
    }

    /// The most probable parameters, given the counts.
    pub(crate) fn scores(&self, counts: &Counts) -> Scores {
        // A chain's rows are each worth a few steps of the log. A profile is 1% the log's own, since
        // however many cases a type has, some individual will stray from it.
        let strength = match self.view {
            View::Chain => 4.0,
            View::Profile => 0.01 * self.totals.iter().sum::<f32>() / counts.types() as f32,
        };
        let pseudo: Vec<f32> =
            self.shares.iter().map(|share| (share * strength).max(1e-20)).collect();
        let (mut logs, log_prior) =
            log_shares(&counts.features, &pseudo, &self.groups, self.group_count);
        // What nobody did speaks for no type.
        for (feature, _) in self.totals.iter().enumerate().filter(|&(_, &total)| total == 0.0) {
            (0..counts.types()).for_each(|kind| logs.set(feature, kind, 0.0));
        }
        let cases = counts.cases.iter().sum::<f64>() + counts.types() as f64;
        let bias: Vec<f32> =
            counts.cases.iter().map(|own| ((own + 1.0) / cases).ln() as f32).collect();
        Scores { logs, log_prior: log_prior + f64::from(bias.iter().sum::<f32>()), bias }
    }
}

/// Rows to fit a mixture to.
pub(super) struct Data<'a> {
    pub(super) rows: Sparse,
    pub(super) prior: Prior,
    pub(super) cases: f64,
    progress: Progress<'a>,
}

/// A mixture after an E step.
#[derive(Clone)]
pub(super) struct Fit {
    pub(super) counts: Counts,
    /// The log posterior of the parameters that gave the counts, up to a constant.
    pub(super) objective: f64,
    /// The uncertainty left in the memberships, in nats.
    pub(super) entropy: f64,
}

impl<'a> Data<'a> {
    pub(super) fn new(rows: Sparse, view: View, groups: Vec<u32>, progress: Progress<'a>) -> Self {
        let whole = sweep(&rows, &Table::zeros(rows.features, 1), &[0.0], Rule::Hard);
        let prior = Prior::new(view, groups, whole.features.column(0).collect());
        Self { rows, prior, cases: whole.mass[0], progress }
    }

    /// Some of the rows as data of their own, and the feature here behind each of theirs.
    pub(super) fn part(&self, part: Part) -> (Self, Vec<u32>) {
        let groups = part.feature_ids.iter().map(|&id| self.prior.groups[id as usize]).collect();
        (Self::new(part.rows, self.prior.view, groups, self.progress), part.feature_ids)
    }

    /// Other rows under the same prior.
    pub(super) fn with_rows(self, rows: Sparse) -> Self {
        Self { rows, ..self }
    }

    /// The fit with one type.
    pub(super) fn single(&self) -> Fit {
        let features =
            Table::from_columns(self.rows.features, 1, |_| self.prior.totals.iter().copied());
        self.step(&Counts { features, cases: vec![self.cases] })
    }

    /// Types that are each half one observation and half the whole, from observations far apart.
    pub(super) fn seeds(&self, types: usize, rng: &mut impl Rng) -> Counts {
        let mut directions = self.rows.sample(2000.max(10 * types), rng);
        for (row, norm) in directions.rows.squared_norms().into_iter().enumerate() {
            directions.rows.row_mut(row).iter_mut().for_each(|(_, value)| *value /= norm.sqrt());
        }
        let picked = plus_plus(&directions.rows, types, rng);
        let total: f32 = self.prior.totals.iter().sum();
        let features = Table::from_columns(self.rows.features, types, |kind| {
            let own = self.rows.dense_row(
                picked.get(kind % picked.len().max(1)).map_or(0, |&row| directions.row_ids[row]),
            );
            let scale = total / own.iter().sum::<f32>().max(1e-9);
            own.into_iter()
                .zip(&self.prior.totals)
                .map(move |(own, all)| (own * scale + all) / (2 * types) as f32)
        });
        Counts { features, cases: vec![self.cases / types as f64; types] }
    }

    /// One M step and one E step.
    pub(super) fn step(&self, counts: &Counts) -> Fit {
        let scores = self.prior.scores(counts);
        let Sums { features, mass, objective } =
            sweep(&self.rows, &scores.logs, &scores.bias, Rule::Soft);
        let shares: f64 =
            mass.iter().zip(&scores.bias).map(|(mass, &bias)| mass * f64::from(bias)).sum();
        let entropy = (objective - features.dot(&scores.logs) - shares).max(0.0);
        Fit {
            counts: Counts { features, cases: mass },
            objective: objective + scores.log_prior,
            entropy,
        }
    }

    /// Iterates until a step gains less than `tolerance` nats a case, at most `steps` times.
    pub(super) fn converge(
        &self,
        counts: &Counts,
        steps: usize,
        tolerance: f64,
    ) -> Result<Fit, Cancelled> {
        let mut fit = self.step(counts);
        for _ in 1..steps {
            self.progress.report("finding types")?;
            let next = self.step(&fit.counts);
            let gain = next.objective - fit.objective;
            fit = next;
            if gain < tolerance * self.cases {
                break;
            }
        }
        Ok(fit)
    }

    /// Whether each type is the likeliest for some row.
    pub(super) fn fills_every_type(&self, fit: &Fit) -> bool {
        let winners = self.winners(&fit.counts);
        (0..fit.counts.types() as u32)
            .all(|kind| winners.iter().any(|winner| winner.cluster == kind))
    }

    /// Each row's likeliest type.
    pub(super) fn winners(&self, counts: &Counts) -> Vec<Winner> {
        let scores = self.prior.scores(counts);
        winners(&self.rows, &scores.logs, &scores.bias)
    }
}

#[cfg(test)]
mod tests {
    use ethogram_synth::{RandomPopulation, sample};
    use proptest::prelude::*;

    use super::super::Features;
    use super::*;
    use crate::linear::stream;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(32))]

        #[test]
        fn a_step_never_lowers_the_objective(seed: u64, types in 1..11usize, chain: bool) {
            let observations = sample(&RandomPopulation::default().generate(seed).unwrap(), 200, seed).unwrap();
            let (features, view) = (Features::of(&observations), if chain { View::Chain } else { View::Profile });
            let rows = features.counts(&observations);
            let data = Data::new(rows, view, features.groups(view), Progress::default());
            let mut fit = data.step(&data.seeds(types, &mut stream(seed, 0)));
            for _ in 0..20 {
                let next = data.step(&fit.counts);
                prop_assert!(next.objective >= fit.objective - 1e-6 * fit.objective.abs());
                fit = next;
            }
        }
    }
}
