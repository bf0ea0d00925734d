//! The arithmetic that k-means, mean shift and the mixture share. Each scores sparse rows against
//! a few dense columns, one for each cluster, and then sums the rows by their membership.

mod logs;
mod sparse;
mod sweep;
mod table;

pub(crate) use logs::{ln, log_shares};
pub(crate) use sparse::Sparse;
pub(crate) use sweep::{Rule, Winner, gram_product, posteriors, sweep, winners};
pub(crate) use table::{LANES, Lanes, Table};

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

/// One of many independent generators from one seed, so that parallel tasks never share one.
pub(crate) fn stream(seed: u64, task: u64) -> ChaCha8Rng {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream(task);
    rng
}

/// The position of the first largest value.
pub(crate) fn first_max<T: PartialOrd + Copy>(values: impl IntoIterator<Item = T>) -> usize {
    let better = |best: (usize, T), next: (usize, T)| if next.1 > best.1 { next } else { best };
    values.into_iter().enumerate().reduce(better).map_or(0, |(index, _)| index)
}

/// The position at which the running total of the chances passes a number from 0 to 1.
pub(crate) fn drawn(chances: impl IntoIterator<Item = f64>, mut left: f64) -> u32 {
    let mut last = 0;
    for (position, chance) in (0..).zip(chances).filter(|&(_, chance)| chance > 0.0) {
        last = position;
        left -= chance;
        if left < 0.0 {
            break;
        }
    }
    last
}
