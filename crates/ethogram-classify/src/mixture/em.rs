//! Expectation-maximization, and what can be read from its result.

use ethogram_graph::{Cancelled, Progress};
use rand::Rng;

use super::chances::{Counts, Strengths};
use super::gap::{Spread, has_gap};
use super::steps::Steps;
use crate::linear::{Table, drawn, first_max, posteriors, stream};

/// How EM is run.
#[derive(Clone, Copy)]
pub(super) struct Run {
    most_iterations: usize,
    /// It stops once a case gains fewer nats than this.
    tolerance: f64,
    /// Whether each type is a plain chain, which ignores the detail.
    plain: bool,
}

impl Run {
    pub(super) const TO_THE_END: Self = Self { most_iterations: 100, tolerance: 2e-4, plain: true };

    pub(super) fn plain(most_iterations: usize) -> Self {
        Self { most_iterations, tolerance: 2e-3, plain: true }
    }

    pub(super) fn detailed(most_iterations: usize) -> Self {
        Self { plain: false, ..Self::plain(most_iterations) }
    }
}

/// A mixture of chains, as the shares of the cases in its types.
#[derive(Clone, Debug)]
pub(super) struct Fit {
    pub(super) membership: Table,
    /// The log-likelihood of each case in each type.
    scores: Table,
    strengths: Strengths,
    /// In nats a case.
    pub(super) likelihood: f64,
}

impl Fit {
    pub(super) fn single(steps: &Steps, run: Run, progress: Progress) -> Result<Self, Cancelled> {
        Self::from_labels(steps, &vec![0; steps.len()], Run { most_iterations: 1, ..run }, progress)
    }

    pub(super) fn from_labels(
        steps: &Steps,
        labels: &[u32],
        run: Run,
        progress: Progress,
    ) -> Result<Self, Cancelled> {
        Self::new(steps, Table::one_hot(labels), run, progress)
    }

    pub(super) fn new(
        steps: &Steps,
        mut membership: Table,
        run: Run,
        progress: Progress,
    ) -> Result<Self, Cancelled> {
        let mut before = f64::MIN;
        let mut strengths = Strengths::default();
        let mut iteration = 0usize;
        loop {
            iteration += 1;
            progress.report("finding types")?;
            let counts = Counts::new(steps, &membership);
            if iteration.is_power_of_two() && iteration != 2 {
                strengths = counts.strengths();
            }
            let scores = match strengths {
                [action, edge, _] if run.plain => counts.scores(&[action, edge], |steps| steps),
                _ => counts.scores(&strengths, |steps| steps),
            };
            let likelihood;
            (membership, likelihood) = posteriors(&scores, &log_shares(&membership));
            if iteration >= run.most_iterations || (likelihood - before).abs() < run.tolerance {
                return Ok(Self { membership, scores, strengths, likelihood });
            }
            before = likelihood;
        }
    }

    pub(super) fn types(&self) -> usize {
        self.membership.clusters()
    }

    /// Each case's likeliest type.
    pub(super) fn labels(&self) -> Vec<u32> {
        let cases = 0..self.membership.features();
        cases.map(|case| first_max(self.membership.row(case)) as u32).collect()
    }

    /// A type for each case, drawn by its chances.
    pub(super) fn drawn_labels(&self, seed: u64) -> Vec<u32> {
        let mut rng = stream(seed, 1);
        let cases = 0..self.membership.features();
        cases.map(|case| drawn(self.membership.row(case).map(f64::from), rng.random())).collect()
    }

    /// The membership without the type that would be missed least.
    pub(super) fn without_weakest(&self) -> Table {
        let mut priors = log_shares(&self.membership);
        let loss = |kind: usize| -> f64 {
            let shares = self.membership.column(kind).enumerate();
            let losses = shares.filter(|&(_, share)| share > 0.01).map(|(case, share)| {
                if share < 0.99 {
                    return -(1.0 - share).ln();
                }
                let score = |kind: usize| self.scores.get(case, kind) + priors[kind];
                let others = (0..self.types()).filter(|&other| other != kind);
                score(kind) - others.map(score).fold(f32::MIN, f32::max)
            });
            let left = 1.0 - f64::from(priors[kind].exp());
            losses.map(f64::from).sum::<f64>() + self.scores.features() as f64 * left.ln()
        };
        let weakest = first_max((0..self.types()).map(|kind| -loss(kind)));
        let kept = |kind: usize| self.scores.column(kind + usize::from(kind >= weakest));
        let scores = Table::from_columns(self.scores.features(), self.types() - 1, kept);
        priors.remove(weakest);
        posteriors(&scores, &priors).0
    }

    /// The nats a case that a plain chain for each type leaves unexplained.
    pub(super) fn misfit(&self, steps: &Steps) -> f64 {
        let a_step = Counts::new(steps, &self.membership).misfit(&self.strengths);
        a_step * steps.all().len() as f64 / steps.len() as f64
    }

    /// Whether a gap lies between every two types, in how much a step favors one over the other.
    pub(super) fn has_gaps(&self, steps: &Steps) -> bool {
        let types = self.types();
        let mut spreads = vec![vec![Spread::default(); types]; types];
        for (case, own) in self.labels().into_iter().enumerate() {
            let length: f32 = steps.of(case).iter().map(|step| step.weight).sum();
            let best = self.scores.get(case, own as usize);
            for (spread, other) in spreads[own as usize].iter_mut().zip(self.scores.row(case)) {
                spread.add(f64::from((best - other) / length), f64::from(length));
            }
        }
        (0..types).all(|a| (0..a).all(|b| has_gap(spreads[a][b], spreads[b][a].mirrored())))
    }
}

/// The logarithm of each type's share of the cases.
pub(super) fn log_shares(membership: &Table) -> Vec<f32> {
    let size = |kind| membership.column(kind).sum::<f32>() + 1.0;
    let sizes: Vec<f32> = (0..membership.clusters()).map(size).collect();
    let all: f32 = sizes.iter().sum();
    sizes.into_iter().map(|size| (size / all).ln()).collect()
}
