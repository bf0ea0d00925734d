use rand::Rng;
use serde::{Deserialize, Serialize};

/// How long a transition takes: pairs of seconds and weight, shortest first.
///
/// A drawn wait lies within half a bin (9%) of its pair's seconds. Fitted pairs are the centers of
/// fixed bins, four to each doubling, so those of two logs can be added up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Waits(pub Vec<(f64, f64)>);

impl Waits {
    const BINS_A_DOUBLING: f64 = 4.0;

    /// The bin of a wait. Waits of no time, or less, have one of their own.
    #[inline]
    pub fn bin(seconds: f64) -> i16 {
        if seconds > 0.0 {
            (seconds.clamp(1e-10, 1e12).log2() * Self::BINS_A_DOUBLING).round() as i16
        } else {
            i16::MIN
        }
    }

    /// The seconds that stand for a bin, to three digits.
    pub fn center(bin: i16) -> f64 {
        format!("{:.2e}", (f64::from(bin) / Self::BINS_A_DOUBLING).exp2()).parse().unwrap_or(0.0)
    }

    /// The wait that this share of all waits stays within; `None` if there are none.
    pub fn quantile(&self, share: f64) -> Option<f64> {
        let mut left = share * self.total();
        let mut filled = self.0.iter().filter(|(_, weight)| *weight > 0.0);
        let last = filled.clone().next_back();
        let reached = filled.find(|(_, weight)| {
            left -= weight;
            left <= 0.0
        });
        reached.or(last).map(|&(seconds, _)| seconds)
    }

    /// Whether it has no pairs.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The sum of the weights.
    pub fn total(&self) -> f64 {
        self.0.iter().map(|(_, weight)| weight).sum()
    }

    /// The mean of the seconds; 0 if there are none.
    pub fn mean(&self) -> f64 {
        let total = self.total().max(f64::MIN_POSITIVE);
        self.0.iter().map(|(seconds, weight)| seconds * (weight / total)).sum()
    }

    /// A time drawn evenly from the bin around `seconds`.
    #[inline]
    pub(crate) fn within_bin(seconds: f64, rng: &mut impl Rng) -> f64 {
        /// 2 to the powers −1/8 and 1/8.
        const EDGES: [f64; 2] = [0.917, 1.0905];
        seconds * (EDGES[0] + (EDGES[1] - EDGES[0]) * f64::from(rng.next_u32()) / 2f64.powi(32))
    }

    /// Whether a wait from the bin around `seconds` could be longer than a silence.
    pub(crate) fn outlasts(seconds: f64, silence: f64) -> bool {
        seconds * (0.5 / Self::BINS_A_DOUBLING).exp2() > silence
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.0.iter().all(|&pair| Self::is_valid_pair(pair))
    }

    pub(crate) fn is_valid_pair((seconds, weight): (f64, f64)) -> bool {
        (0.0..=2e10).contains(&seconds) && (0.0..=1e100).contains(&weight)
    }
}

/// Tells how long a wait is against some others, on a scale with mean 0 and variance up to 1.
/// Ranks are used since waits on different edges can be of any size and shape.
#[derive(Clone, Debug)]
pub struct Ranks {
    first_bin: i16,
    /// For waits of no time, then those below the first bin, each bin, and those past the last.
    ranks: Vec<f32>,
}

impl Ranks {
    /// Ranks against these waits, which need not be in order.
    pub fn new(waits: &Waits) -> Self {
        let bins = || waits.0.iter().map(|&(seconds, weight)| (Waits::bin(seconds), weight));
        let timed = || bins().map(|(bin, _)| bin).filter(|&bin| bin > i16::MIN);
        let first_bin = timed().min().unwrap_or(0);
        let span = (timed().max().unwrap_or(0) - first_bin) as usize;
        let mut ranks = Self { first_bin, ranks: vec![0.0; span + 4] };
        let mut weights = vec![0.0; ranks.ranks.len()];
        for (bin, weight) in bins() {
            weights[ranks.position(bin)] += weight;
        }
        let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let mut below = 0.0;
        for (rank, weight) in ranks.ranks.iter_mut().zip(weights) {
            *rank = (((below + weight / 2.0) / total - 0.5) * 12f64.sqrt()) as f32;
            below += weight;
        }
        ranks
    }

    #[inline]
    fn position(&self, bin: i16) -> usize {
        if bin == i16::MIN {
            return 0;
        }
        ((bin - self.first_bin + 2).max(1) as usize).min(self.ranks.len() - 1)
    }

    /// The rank of a wait.
    #[inline]
    pub fn of(&self, seconds: f64) -> f64 {
        self.ranks[self.position(Waits::bin(seconds))].into()
    }
}
