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
    pub fn bin(seconds: f64) -> i16 {
        if seconds > 0.0 {
            (seconds.log2() * Self::BINS_A_DOUBLING).round() as i16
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
        let mut left = share * self.0.iter().map(|(_, weight)| weight).sum::<f64>();
        let mut filled = self.0.iter().filter(|(_, weight)| *weight > 0.0);
        let last = filled.clone().next_back();
        let reached = filled.find(|(_, weight)| {
            left -= weight;
            left <= 0.0
        });
        reached.or(last).map(|&(seconds, _)| seconds)
    }

    /// A random wait in seconds; 0 if there are none.
    pub fn draw(&self, rng: &mut impl Rng) -> f64 {
        self.quantile(rng.random()).unwrap_or(0.0)
            * ((rng.random::<f64>() - 0.5) / Self::BINS_A_DOUBLING).exp2()
    }

    /// A wait as people say it: `45 s`, `12 min`, `3.5 days`.
    pub fn words(seconds: f64) -> String {
        let (count, unit) = match seconds {
            172_800.0.. => (seconds / 86_400.0, "days"),
            7200.0.. => (seconds / 3600.0, "h"),
            120.0.. => (seconds / 60.0, "min"),
            1.0.. | 0.0 => (seconds, "s"),
            _ => (seconds * 1000.0, "ms"),
        };
        format!(
            "{} {unit}",
            if count < 10.0 { (count * 10.0).round() / 10.0 } else { count.round() }
        )
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.0.iter().all(|(seconds, weight)| {
            (0.0..=2e10).contains(seconds) && (0.0..=1e100).contains(weight)
        })
    }
}
