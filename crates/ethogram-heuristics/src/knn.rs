use fearless_simd::{Level, Simd, dispatch, f32x16, prelude::*};
use ndarray::{ArrayView1, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::{at_least, check_samples};

/// How [`Knn`] finds and weighs neighbors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KnnSettings {
    /// The number of neighbors.
    pub k: usize,
    /// The distance between two rows of features.
    pub metric: Metric,
    /// How much each neighbor counts.
    pub weighting: Weighting,
}

/// A distance between two rows of features.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Metric {
    /// The sum of the differences.
    Manhattan,
    /// The straight line.
    Euclidean,
}

/// How much a neighbor counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Weighting {
    /// By the inverse of its distance. An exact match decides alone.
    InverseDistance,
    /// By its distance, as the paper's section 3.8 prints it: the farthest counts the most.
    Distance,
}

const LANES: usize = 16;

/// Weighted k-nearest-neighbor regression. A prediction scans all samples, sixteen at a time.
#[derive(Clone, Debug, PartialEq)]
pub struct Knn {
    settings: KnnSettings,
    width: usize,
    /// For each sixteen samples, each feature's sixteen values.
    blocks: Vec<[f32; LANES]>,
    targets: Vec<f32>,
}

/// Distances with their samples, nearest first.
pub(crate) type Nearest = Vec<(f32, usize)>;

impl KnnSettings {
    /// Stores the samples.
    pub fn fit(self, features: ArrayView2<f32>, targets: ArrayView1<f32>) -> Result<Knn, Error> {
        check_samples(features, targets.insert_axis(Axis(1)))?;
        at_least(1, "k", self.k)?;
        let mut blocks = Vec::new();
        for block in features.axis_chunks_iter(Axis(0), LANES) {
            let lanes = |column: ArrayView1<f32>| {
                std::array::from_fn(|lane| *column.get(lane).unwrap_or(&0.0))
            };
            blocks.extend(block.columns().into_iter().map(lanes));
        }
        Ok(Knn { settings: self, width: features.ncols(), blocks, targets: targets.to_vec() })
    }
}

impl Knn {
    /// The weighted mean of the neighbors' targets, and of their distances. The second says how
    /// far to trust the first.
    pub fn predict(&self, features: &[f32]) -> (f32, f32) {
        self.run(features, &mut Nearest::new())
    }

    pub(crate) fn run(&self, features: &[f32], nearest: &mut Nearest) -> (f32, f32) {
        dispatch!(Level::new(), simd => self.scan(simd, features, nearest));
        if self.settings.metric == Metric::Euclidean {
            nearest.iter_mut().for_each(|(distance, _)| *distance = distance.sqrt());
        }
        let (mut total, mut value, mut reach) = (0.0, 0.0, 0.0);
        for &(distance, sample) in nearest.iter() {
            // The offset gives an exact match a weight that is finite, and not 0.
            let offset = f64::from(distance) + 1e-12;
            let weight = if self.settings.weighting == Weighting::Distance {
                offset
            } else {
                offset.recip()
            };
            total += weight;
            value += weight * f64::from(self.targets[sample]);
            reach += weight * f64::from(distance);
        }
        if total > 0.0 { ((value / total) as f32, (reach / total) as f32) } else { (0.0, f32::MAX) }
    }

    #[inline(always)]
    fn scan<S: Simd>(&self, simd: S, features: &[f32], nearest: &mut Nearest) {
        nearest.clear();
        let mut limit = f32::INFINITY;
        for (block, columns) in self.blocks.chunks_exact(self.width).enumerate() {
            let mut distances = f32x16::splat(simd, 0.0);
            for (column, &own) in columns.iter().zip(features) {
                let gap = f32x16::simd_from(simd, *column) - own;
                distances +=
                    if self.settings.metric == Metric::Manhattan { gap.abs() } else { gap * gap };
            }
            if !distances.simd_lt(limit).any_true() {
                continue;
            }
            for (sample, distance) in (block * LANES..self.targets.len()).zip(distances.to_array())
            {
                if distance < limit {
                    nearest.truncate(self.settings.k - 1);
                    nearest.insert(
                        nearest.partition_point(|&(other, _)| other <= distance),
                        (distance, sample),
                    );
                    limit =
                        nearest.get(self.settings.k - 1).map_or(limit, |&(farthest, _)| farthest);
                }
            }
        }
    }
}
