use ethogram_graph::{MAX_TYPES, Progress};
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use rayon::prelude::*;

use crate::linear::{LANES, Rule, Sparse, Table, stream, sweep};
use crate::points::nearness_bias;
use crate::{Clusters, Error, Points};

/// Mean shift with a Gaussian kernel: the clusters are the peaks of the points' density, and each
/// point joins the nearest peak.
///
/// The density comes from at most about 4,000 sampled points and is climbed from at most 1,024
/// seeds, so time grows only linearly with the points.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MeanShift {
    /// The kernel's standard deviation. By default it is [estimated](estimate_bandwidth) from 500
    /// points drawn by weight.
    pub bandwidth: Option<f64>,
    /// The seed of all randomness.
    pub seed: u64,
}

impl MeanShift {
    const DENSITY_SAMPLE: usize = 4000;
    const BANDWIDTH_SAMPLE: usize = 500;

    /// Finds the clusters. None is empty.
    pub fn fit(&self, points: &Points, progress: Progress) -> Result<Clusters, Error> {
        let bandwidth = self.bandwidth_for(points)?;
        let sigma = (bandwidth / points.unit).min(1e15) as f32;
        let sample = points.rows.sample(Self::DENSITY_SAMPLE, &mut stream(self.seed, 1));
        let rows = &sample.rows;
        let norms = rows.squared_norms();
        // Single precision cannot resolve a kernel much narrower than this, nor does it matter.
        let sigma = sigma.max(3e-3 * norms.iter().copied().fold(1e-12, f32::max).sqrt());

        let climb_group = |seeds: &[usize]| climb(rows, &norms, seeds, sigma, progress);
        let climbed: Vec<_> = cover(rows, &norms, sigma)
            .par_chunks(LANES)
            .map(climb_group)
            .collect::<Result<_, _>>()?;
        let peaks = distinct_peaks(climbed.into_iter().flatten().collect(), sigma)
            .ok_or(Error::TooManyClusters(bandwidth as f32))?;

        let table = |peaks: &[&Vec<f32>]| {
            let table =
                Table::from_columns(rows.features, peaks.len(), |peak| peaks[peak].iter().copied());
            points.clusters(table.spread(&sample.feature_ids, points.rows.features))
        };
        let all = table(&peaks.iter().collect::<Vec<_>>());
        let used: Vec<_> = (0..)
            .zip(&peaks)
            .filter(|(peak, _)| all.labels().contains(peak))
            .map(|(_, peak)| peak)
            .collect();
        Ok(if used.len() == peaks.len() { all } else { table(&used) })
    }

    /// The given bandwidth if it is valid, or else the estimate.
    pub fn bandwidth_for(&self, points: &Points) -> Result<f64, Error> {
        let by_weight =
            WeightedIndex::new(points.rows.weights.iter().map(|&weight| f64::from(weight)))
                .map_err(|_| Error::Empty)?;
        match self.bandwidth {
            Some(given) if given > 0.0 && given.is_finite() => Ok(given),
            Some(given) => Err(Error::Bandwidth(given)),
            None => {
                let drawn =
                    stream(self.seed, 0).sample_iter(by_weight).take(Self::BANDWIDTH_SAMPLE);
                Ok(estimate_bandwidth(points, drawn))
            }
        }
    }
}

/// A bandwidth for [`MeanShift`], from the points at these positions, which may repeat.
///
/// It is 0.45 times the mean radius that holds the nearest 30% of them. That radius suits a flat
/// kernel; the factor gives a Gaussian the spread that a flat ball has in three dimensions.
/// Takes time quadratic in the number of positions. Those past the last point are passed over.
pub fn estimate_bandwidth(points: &Points, positions: impl IntoIterator<Item = usize>) -> f64 {
    let rows = points
        .rows
        .part(positions.into_iter().filter(|&row| row < points.len()).map(|row| (row, 1.0)))
        .rows;
    let norms = rows.squared_norms();
    let radius = |row: usize| {
        let mut distances: Vec<f32> = rows.squared_distances(row, &norms).collect();
        let nearest_other = distances.iter().copied().filter(|&d| d > 0.0).min_by(f32::total_cmp);
        let reach =
            *distances.select_nth_unstable_by((rows.len() * 3 / 10).max(1) - 1, f32::total_cmp).1;
        [reach, nearest_other.unwrap_or(1.0)].map(|squared| f64::from(squared).sqrt())
    };
    let radii: Vec<[f64; 2]> = (0..rows.len()).into_par_iter().map(radius).collect();
    let mean =
        |which: usize| radii.iter().map(|radius| radius[which]).sum::<f64>() / radii.len() as f64;
    // Where copies fill every neighborhood, the radius is 0: go half way to the next point instead.
    0.45 * points.unit
        * [mean(0), 0.5 * mean(1)].into_iter().find(|&radius| radius > 0.0).unwrap_or(1.0)
}

/// Seeds, heaviest first, such that every row is within `sigma` of one, up to a limit.
fn cover(rows: &Sparse, norms: &[f32], sigma: f32) -> Vec<usize> {
    const MOST_SEEDS: usize = 4 * MAX_TYPES;
    let mut by_weight: Vec<usize> = (0..rows.len()).collect();
    // Multiplying by an odd number scrambles ties, so that a sorted input is still covered evenly.
    by_weight.sort_by_key(|&row| {
        (std::cmp::Reverse(rows.weights[row].to_bits()), (row as u32).wrapping_mul(0x9e37_79b9))
    });
    let (mut seeds, mut covered) = (Vec::new(), vec![false; rows.len()]);
    for row in by_weight {
        if !covered[row] && seeds.len() < MOST_SEEDS {
            seeds.push(row);
            let near = rows.squared_distances(row, norms).map(|distance| distance <= sigma * sigma);
            covered.iter_mut().zip(near).for_each(|(covered, near)| *covered |= near);
        }
    }
    seeds
}

struct Peak {
    position: Vec<f32>,
    density: f64,
}

/// Moves each seed to the kernel-weighted mean of the rows until none moves.
fn climb(
    rows: &Sparse,
    norms: &[f32],
    seeds: &[usize],
    sigma: f32,
    progress: Progress,
) -> Result<Vec<Peak>, Error> {
    const MOST_ITERATIONS: usize = 300;
    let precision = sigma.powi(-2);
    let offsets: Vec<f32> = norms.iter().map(|norm| -0.5 * norm * precision).collect();
    let mut at =
        Table::from_columns(rows.features, seeds.len(), |seed| rows.dense_row(seeds[seed]));
    let mut densities = Vec::new();
    for _ in 0..MOST_ITERATIONS {
        progress.report("mean shift")?;
        let bias: Vec<f32> = nearness_bias(&at).into_iter().map(|bias| bias * precision).collect();
        let scaled = Table::from_columns(rows.features, seeds.len(), |seed| {
            at.column(seed).map(|value| value * precision)
        });
        let sums = sweep(rows, &scaled, &bias, Rule::Kernel(&offsets));
        let mut longest_move = 0.0f32;
        for (seed, &mass) in sums.mass.iter().enumerate().filter(|&(_, &mass)| mass > 0.0) {
            let step = |(cell, sum): (&mut f32, f32)| {
                (std::mem::replace(cell, sum / mass as f32) - *cell).powi(2)
            };
            longest_move = longest_move
                .max(at.column_mut(seed).zip(sums.features.column(seed)).map(step).sum());
        }
        densities = sums.mass;
        if longest_move.sqrt() < 1e-3 * sigma {
            break;
        }
    }
    Ok(densities
        .into_iter()
        .enumerate()
        .map(|(seed, density)| Peak { position: at.column(seed).collect(), density })
        .collect())
}

/// Of peaks within `sigma` of each other, the highest stands for all. `None` if too many remain.
fn distinct_peaks(mut peaks: Vec<Peak>, sigma: f32) -> Option<Vec<Vec<f32>>> {
    peaks.sort_by(|a, b| b.density.total_cmp(&a.density));
    let mut kept: Vec<Vec<f32>> = Vec::new();
    for Peak { position, .. } in peaks {
        let near = |other: &Vec<f32>| {
            other.iter().zip(&position).map(|(a, b)| (a - b).powi(2)).sum::<f32>() <= sigma * sigma
        };
        if !kept.iter().any(near) {
            if kept.len() == MAX_TYPES {
                return None;
            }
            kept.push(position);
        }
    }
    Some(kept)
}
