use std::ops::Range;

use rand::{Rng, RngExt};
use rand_distr::Binomial;
use rayon::prelude::*;

/// Weighted sparse rows.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sparse {
    pub(crate) features: usize,
    /// How many observations each row stands for.
    pub(crate) weights: Vec<f32>,
    offsets: Vec<usize>,
    entries: Vec<(u32, f32)>,
}

/// Some of the rows, over only the features that they use.
pub(crate) struct Part {
    pub(crate) rows: Sparse,
    /// For each feature here, its number in the whole.
    pub(crate) feature_ids: Vec<u32>,
}

/// Adds up one row's values by feature, in time that does not depend on the number of features.
pub(crate) struct RowBuilder {
    sums: Vec<f32>,
    touched: Vec<u32>,
    used: usize,
    /// For the caller's own counts; it must leave them 0.
    pub(crate) scratch: Vec<u32>,
}

impl RowBuilder {
    #[inline]
    pub(crate) fn add(&mut self, feature: u32, value: f32) {
        // No branch on whether the feature is new, which would be unpredictable.
        let sum = &mut self.sums[feature as usize];
        self.touched[self.used] = feature;
        self.used += usize::from(*sum == 0.0 && value != 0.0);
        *sum += value;
    }
}

impl Sparse {
    /// Builds the rows in parallel. `fill` adds the values of a row, of one sign for each feature.
    pub(crate) fn build(
        features: usize,
        weights: Vec<f32>,
        fill: impl Fn(usize, &mut RowBuilder) + Sync,
    ) -> Self {
        let block_rows = weights.len().div_ceil(2 * rayon::current_num_threads()).max(512);
        let block = |first: usize| {
            let (sums, touched) = (vec![0.0; features], vec![0; features + 1]);
            let mut row = RowBuilder { sums, touched, used: 0, scratch: Vec::new() };
            let (mut ends, mut entries) = (Vec::new(), Vec::new());
            for index in first..weights.len().min(first + block_rows) {
                fill(index, &mut row);
                let touched = &row.touched[..std::mem::take(&mut row.used)];
                entries.extend(
                    touched.iter().map(|&id| (id, std::mem::take(&mut row.sums[id as usize]))),
                );
                ends.push(entries.len());
            }
            (ends, entries)
        };
        let blocks: Vec<_> =
            (0..weights.len()).into_par_iter().step_by(block_rows).map(block).collect();
        let mut entries = Vec::with_capacity(blocks.iter().map(|(_, entries)| entries.len()).sum());
        let mut offsets = vec![0];
        for (ends, more) in blocks {
            offsets.extend(ends.into_iter().map(|end| entries.len() + end));
            entries.extend(more);
        }
        Self { features, weights, offsets, entries }
    }

    pub(crate) fn len(&self) -> usize {
        self.weights.len()
    }

    #[inline]
    pub(crate) fn row(&self, index: usize) -> &[(u32, f32)] {
        &self.entries[self.offsets[index]..self.offsets[index + 1]]
    }

    pub(crate) fn row_mut(&mut self, index: usize) -> &mut [(u32, f32)] {
        &mut self.entries[self.offsets[index]..self.offsets[index + 1]]
    }

    pub(crate) fn squared_norms(&self) -> Vec<f32> {
        (0..self.len())
            .map(|row| self.row(row).iter().map(|(_, value)| value * value).sum())
            .collect()
    }

    /// Scales each row to length 1.
    pub(crate) fn normalize_rows(&mut self) {
        for (index, squared) in self.squared_norms().into_iter().enumerate() {
            let scale = squared.max(f32::MIN_POSITIVE).sqrt().recip();
            for (_, value) in self.row_mut(index) {
                *value *= scale;
            }
        }
    }

    /// A row with its zeros.
    pub(crate) fn dense_row(&self, index: usize) -> Vec<f32> {
        let mut dense = vec![0.0; self.features];
        self.row(index).iter().for_each(|&(feature, value)| dense[feature as usize] = value);
        dense
    }

    /// The squared distance from row `index` to every row.
    pub(crate) fn squared_distances(
        &self,
        index: usize,
        norms: &[f32],
    ) -> impl Iterator<Item = f32> {
        let dense = self.dense_row(index);
        (0..self.len()).map(move |other| {
            let dot: f32 = self
                .row(other)
                .iter()
                .map(|&(feature, value)| value * dense[feature as usize])
                .sum();
            let (both, distance) =
                (norms[index] + norms[other], norms[index] + norms[other] - 2.0 * dot);
            // Less than this is rounding.
            if distance > 1e-6 * both { distance } else { 0.0 }
        })
    }

    /// Ranges of rows with about the same work. They depend on the data alone, so that sums over
    /// them do not depend on the number of threads.
    pub(super) fn shards(&self) -> Vec<Range<usize>> {
        let count = (self.entries.len() / (16 * self.features).max(1 << 15))
            .clamp(1, 64)
            .next_power_of_two();
        let boundary = |shard: usize| match shard {
            _ if shard == count => self.len(),
            _ => {
                self.offsets.partition_point(|&offset| offset < self.entries.len() * shard / count)
            }
        };
        (0..count).map(|shard| boundary(shard)..boundary(shard + 1)).collect()
    }

    /// The listed rows, with new weights and in another order.
    pub(crate) fn part(&self, chosen: impl IntoIterator<Item = (usize, f32)>) -> Part {
        let mut rows =
            Self { features: 0, weights: Vec::new(), offsets: vec![0], entries: Vec::new() };
        let mut feature_ids = Vec::new();
        let mut local = vec![u32::MAX; self.features];
        let mut chosen: Vec<_> = chosen.into_iter().filter(|&(_, weight)| weight > 0.0).collect();
        // With rows in order of length, the processor can predict where each loop over one ends.
        chosen.sort_by_cached_key(|&(row, _)| self.row(row).len());
        for (row, weight) in chosen {
            for &(feature, value) in self.row(row) {
                let id = &mut local[feature as usize];
                if *id == u32::MAX {
                    *id = feature_ids.len() as u32;
                    feature_ids.push(feature);
                }
                rows.entries.push((*id, value));
            }
            rows.offsets.push(rows.entries.len());
            rows.weights.push(weight);
        }
        rows.features = feature_ids.len();
        Part { rows, feature_ids }
    }

    /// All rows if there are at most `most`. Otherwise about that many of the observations that
    /// they stand for, drawn alike; fractional weights are sampled by row instead.
    pub(crate) fn sample(&self, most: usize, rng: &mut impl Rng) -> Part {
        if self.len() <= most {
            return self.part(self.weights.iter().copied().enumerate());
        }
        self.part(thinned(&self.weights, most, rng).into_iter().enumerate())
    }
}

/// Keeps each observation with the same chance, chosen so that about `rows` rows remain.
fn thinned(weights: &[f32], rows: usize, rng: &mut impl Rng) -> Vec<f32> {
    let chance = (rows as f64 / weights.len() as f64).min(1.0);
    let keep = |&weight: &f32| match Binomial::new(weight as u64, chance) {
        Ok(binomial) if weight > 1.0 && weight.fract() == 0.0 => rng.sample(binomial) as f32,
        _ => {
            if rng.random_bool(chance) {
                weight
            } else {
                0.0
            }
        }
    };
    weights.iter().map(keep).collect()
}
