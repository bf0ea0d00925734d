//! Expectation-maximization, and what can be read from its result.

use ethogram_graph::{Cancelled, Progress};
use rand::RngExt;

use super::chances::{Counts, Strengths};
use super::fewest_cases;
use super::gap::{Spread, has_gap, separation};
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

    /// The nats that would be lost without a type. Its `strays` best served cases count for no more than
    /// the next.
    fn worth(&self, kind: usize, priors: &[f32], strays: usize) -> f64 {
        let shares = self.membership.column(kind).enumerate();
        let losses = shares.filter(|&(_, share)| share > 0.01).map(|(case, share)| {
            if share < 0.99 {
                return -(1.0 - share).ln();
            }
            let score = |kind: usize| self.scores.get(case, kind) + priors[kind];
            let others = (0..self.types()).filter(|&other| other != kind);
            score(kind) - others.map(score).fold(f32::MIN, f32::max)
        });
        let mut losses: Vec<f32> = losses.collect();
        let most = match losses.len().checked_sub(strays + 1) {
            Some(place) => *losses.select_nth_unstable_by(place, f32::total_cmp).1,
            None => 0.0,
        };
        let left = 1.0 - f64::from(priors[kind].exp());
        let lost: f64 = losses.into_iter().map(|loss| f64::from(loss.min(most))).sum();
        lost + self.scores.features() as f64 * left.ln()
    }

    /// Whether each type is worth this many nats a case to more than a few stray cases.
    pub(super) fn pays_without_strays(&self, price: f64) -> bool {
        let (cases, priors) = (self.scores.features(), log_shares(&self.membership));
        let pays = |kind| self.worth(kind, &priors, fewest_cases(cases) - 1) > price * cases as f64;
        self.types() == 1 || (0..self.types()).all(pays)
    }

    /// The type that would be missed least.
    pub(super) fn weakest(&self) -> usize {
        let priors = log_shares(&self.membership);
        first_max((0..self.types()).map(|kind| -self.worth(kind, &priors, 0)))
    }

    /// The membership in the other types.
    pub(super) fn without(&self, dropped: usize) -> Table {
        let mut priors = log_shares(&self.membership);
        let kept = |kind: usize| self.scores.column(kind + usize::from(kind >= dropped));
        let scores = Table::from_columns(self.scores.features(), self.types() - 1, kept);
        priors.remove(dropped);
        posteriors(&scores, &priors).0
    }

    /// The nats a case that a plain chain for each type leaves unexplained.
    pub(super) fn misfit(&self, steps: &Steps) -> f64 {
        let a_step = Counts::new(steps, &self.membership).misfit(&self.strengths);
        a_step * steps.all().len() as f64 / steps.len() as f64
    }

    /// Whether some type lies between two others: what favors one side over it also favors it over
    /// the other side. A few chains in a row can stand in for a gradient, and leave no misfit.
    pub(super) fn has_a_middle_type(&self) -> bool {
        /// It is 1 for types on a line, and −½ for three that are equally far apart.
        const COSINE: f64 = 0.25;
        let types = self.types();
        let mut squares = vec![vec![0.0; types]; types];
        for case in 0..self.scores.features() {
            for (squares, a) in squares.iter_mut().zip(self.scores.row(case)) {
                for (square, b) in squares.iter_mut().zip(self.scores.row(case)) {
                    *square += f64::from(a - b).powi(2);
                }
            }
        }
        let is_between = |middle: usize, a: usize, b: usize| {
            let [one, other] = [squares[a][middle], squares[middle][b]];
            middle != a
                && middle != b
                && squares[a][b] - one - other > 2.0 * COSINE * (one * other).sqrt()
        };
        (0..types).any(|a| (0..a).any(|b| (0..types).any(|middle| is_between(middle, a, b))))
    }

    /// Whether a gap lies between every two types.
    pub(super) fn has_gaps(&self, steps: &Steps) -> bool {
        self.pairs(steps).into_iter().all(|(_, [a, b])| has_gap(a, b))
    }

    /// These labels, which are the fit's or near them, with its two least distinct types joined.
    pub(super) fn closest_joined(&self, steps: &Steps, labels: &[u32]) -> Vec<u32> {
        let pairs = self.pairs(steps);
        let closest = first_max(pairs.iter().map(|&(_, [a, b])| -separation(a, b)));
        let [joined, kept] =
            pairs.get(closest).map_or([0, 0], |&(pair, _)| pair.map(|kind| kind as u32));
        let renumbered =
            |&own: &u32| if own == joined { kept } else { own - u32::from(own > joined) };
        labels.iter().map(renumbered).collect()
    }

    /// For every two types, the later first: how much a step favors the first, among the members of each.
    fn pairs(&self, steps: &Steps) -> Vec<([usize; 2], [Spread; 2])> {
        let types = self.types();
        let mut spreads = vec![vec![Spread::default(); types]; types];
        for (case, own) in self.labels().into_iter().enumerate() {
            let length: f32 = steps.of(case).iter().map(|step| step.weight).sum();
            let best = self.scores.get(case, own as usize);
            for (spread, other) in spreads[own as usize].iter_mut().zip(self.scores.row(case)) {
                spread.add(f64::from((best - other) / length), f64::from(length));
            }
        }
        let pairs = (0..types).flat_map(|a| (0..a).map(move |b| [a, b]));
        pairs.map(|[a, b]| ([a, b], [spreads[a][b], spreads[b][a].mirrored()])).collect()
    }
}

/// The logarithm of each type's share of the cases.
pub(super) fn log_shares(membership: &Table) -> Vec<f32> {
    let size = |kind| membership.column(kind).sum::<f32>() + 1.0;
    let sizes: Vec<f32> = (0..membership.clusters()).map(size).collect();
    let all: f32 = sizes.iter().sum();
    sizes.into_iter().map(|size| (size / all).ln()).collect()
}
