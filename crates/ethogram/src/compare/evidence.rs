//! Whether one group differs from the other cases in a figure, with the case as the unit of evidence.
//!
//! A figure is a sum over a number of trials, as the steps to B are among the steps from A. If the
//! group meant nothing, each case's excess over the common figure would fall into it by chance. The
//! tail of that sum is found by the saddlepoint approximation (Barndorff-Nielsen, 1986), which holds
//! for rare steps and small groups, where the normal curve would raise false alarms.

use ethogram_report::Interval;
use libm::lgamma;

/// Some cases that have the same sum and number of trials. `cases` is below 0 where it takes back
/// cases that another entry has counted.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub(super) group: u32,
    pub(super) sum: f64,
    pub(super) trials: f64,
    pub(super) cases: f64,
}

/// What the entries of some cases add up to.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Totals {
    pub(super) cases: f64,
    pub(super) sum: f64,
    pub(super) trials: f64,
    /// Of sum by sum, sum by trials, and trials by trials.
    products: [f64; 3],
}

impl Totals {
    pub(super) fn add(&mut self, &Entry { sum, trials, cases, .. }: &Entry) {
        self.cases += cases;
        self.sum += cases * sum;
        self.trials += cases * trials;
        for (total, product) in
            self.products.iter_mut().zip([sum * sum, sum * trials, trials * trials])
        {
            *total += cases * product;
        }
    }

    pub(super) fn without(&self, part: &Self) -> Self {
        Self {
            cases: self.cases - part.cases,
            sum: self.sum - part.sum,
            trials: self.trials - part.trials,
            products: std::array::from_fn(|place| self.products[place] - part.products[place]),
        }
    }

    pub(super) fn figure(&self) -> f64 {
        self.sum / self.trials
    }

    /// The sum of the squares of each case's excess over the figure.
    fn squares(&self) -> f64 {
        let ([sums, both, trials], figure) = (self.products, self.figure());
        let squares = sums - 2.0 * figure * both + figure * figure * trials;
        if squares > 1e-12 * sums { squares } else { 0.0 }
    }

    /// The figure's interval, which allows for the trials of one case being alike.
    pub(super) fn interval(&self, is_share: bool) -> Interval {
        let value = self.figure();
        let variance = self.squares() / self.trials.powi(2) * self.cases / (self.cases - 1.0);
        // As many independent trials would give the same variance (Kish, 1965).
        let trials = if variance > 0.0 {
            (value * (1.0 - value) / variance).min(self.trials)
        } else {
            self.cases
        };
        let of_share = is_share.then(|| Interval::of_share(value * trials, trials)).flatten();
        of_share.unwrap_or_else(|| Interval::around(value, variance.sqrt()))
    }
}

/// How many standard normal deviations the group's figure lies from the others', either way.
pub(super) fn deviation(entries: &[Entry], all: &Totals, own: &Totals) -> f64 {
    // Its share of the cases is right if the group means nothing. That of the trials is right if it only
    // comes by more often, or less.
    match deviation_at(own.cases / all.cases, entries, all, own) {
        by_cases if by_cases == 0.0 || all.trials == all.cases => by_cases,
        by_cases => by_cases.min(deviation_at(own.trials / all.trials, entries, all, own)),
    }
}

/// The same where each case falls into the group with the chance `share`.
fn deviation_at(share: f64, entries: &[Entry], all: &Totals, own: &Totals) -> f64 {
    /// Nothing nearer could survive the correction.
    const NEAR: f64 = 1.5;
    let figure = all.figure();
    let excess = own.sum - figure * own.trials;
    let spread = (share * (1.0 - share) * all.squares()).sqrt();
    if spread == 0.0 || excess.abs() < NEAR * spread {
        return 0.0;
    }
    let (goal, scale) = (excess.abs() / spread, excess.signum() / spread);
    let excesses =
        || entries.iter().map(|entry| (scale * (entry.sum - figure * entry.trials), entry.cases));
    // The cumulant generating function, and its first two derivatives.
    let cumulants = |tilt: f64| {
        excesses().fold([0.0; 3], |[value, slope, curvature], (excess, cases)| {
            let odds = (share / (1.0 - share)).ln() + tilt * excess;
            let small = (-odds.abs()).exp();
            let inside = if odds > 0.0 { 1.0 } else { small } / (1.0 + small);
            [
                value + cases * (odds.max(0.0) + small.ln_1p() + (1.0 - share).ln()),
                slope + cases * excess * inside,
                curvature + cases * excess * excess * inside * (1.0 - inside),
            ]
        })
    };
    let (mut low, mut high, mut tilt) = (0.0, f64::INFINITY, goal);
    let mut at = cumulants(tilt);
    for _ in 0..40 {
        let [_, slope, curvature] = at;
        if (slope - goal).abs() < 1e-4 {
            break;
        }
        *if slope < goal { &mut low } else { &mut high } = tilt;
        let newton = tilt + (goal - slope) / curvature;
        tilt = if newton > low && newton < high.min(4.0 * tilt) {
            newton
        } else {
            low.midpoint(high).min(4.0 * tilt)
        };
        at = cumulants(tilt);
    }
    let nats = (tilt * goal - at[0]).max(f64::MIN_POSITIVE);
    let root = (2.0 * nats).sqrt();
    let approximate = root + (tilt * at[2].max(0.0).sqrt() / root).ln() / root;
    // That fails where the group has all that it could have, and Chernoff's bound is then exact. And no
    // way of drawing the group is rarer than one in all the ways that there are.
    let ways =
        lgamma(all.cases + 1.0) - lgamma(own.cases + 1.0) - lgamma(all.cases - own.cases + 1.0);
    approximate.max(deviation_of(nats)).min(deviation_of(ways))
}

/// About the deviation whose chance is e to the minus so many nats.
fn deviation_of(nats: f64) -> f64 {
    (2.0 * nats - (2.0 * std::f64::consts::TAU * nats).max(1.0).ln()).max(0.0).sqrt()
}

/// The chance of such a deviation, either way.
pub(super) fn chance_of(deviation: f64) -> f64 {
    libm::erfc(deviation / std::f64::consts::SQRT_2)
}
