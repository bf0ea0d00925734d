use ethogram_graph::Progress;
use rand::{Rng, RngExt};
use rayon::prelude::*;

use crate::error::check_types;
use crate::linear::{Rule, Sparse, Table, first_max, stream, sweep, winners};
use crate::points::nearness_bias;
use crate::{Clusters, Error, Points};

/// Weighted k-means: greedy k-means++ seeds, Lloyd's iterations, and the best of several starts.
///
/// On large inputs the starts are raced on a sample, and the best are finished on all points.
/// Each iteration takes time in proportion to the nonzero entries times the clusters.
///
/// ```
/// use ethogram_classify::{KMeans, Points};
///
/// let points = Points::from_dense(ndarray::array![[0.0], [1.0], [10.0], [11.0]].view())?;
/// let clusters = KMeans::new(2).fit(&points, Default::default())?;
/// assert_eq!(clusters.labels()[0], clusters.labels()[1]);
/// assert!((clusters.inertia() - 1.0).abs() < 1e-3);
/// # Ok::<(), ethogram_classify::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KMeans {
    /// The number of clusters.
    pub clusters: usize,
    /// The number of starts; 10 by default.
    pub starts: usize,
    /// The seed of all randomness.
    pub seed: u64,
}

impl KMeans {
    const SAMPLE: usize = 10_000;
    const FINALISTS: usize = 2;
    const TOLERANCE: f64 = 1e-5;

    /// The default settings for this many clusters.
    pub fn new(clusters: usize) -> Self {
        Self { clusters, starts: 10, seed: 0 }
    }

    /// Finds the clusters. None is empty.
    pub fn fit(&self, points: &Points, progress: Progress) -> Result<Clusters, Error> {
        check_types(self.clusters, points.len())?;
        let sample =
            points.rows.sample(Self::SAMPLE.max(100 * self.clusters), &mut stream(self.seed, 0));
        let start = |start: usize| {
            let seeds =
                plus_plus(&sample.rows, self.clusters, &mut stream(self.seed, 1 + start as u64));
            // A sample may hold too few distinct points. The full set then fills the empty clusters.
            let column = |cluster: usize| sample.rows.dense_row(seeds[cluster % seeds.len()]);
            lloyd(
                &sample.rows,
                Table::from_columns(sample.rows.features, self.clusters, column),
                Self::TOLERANCE,
                progress,
            )
        };
        let mut raced: Vec<_> =
            (0..self.starts.max(1)).into_par_iter().map(start).collect::<Result<_, _>>()?;
        raced.sort_by(|a, b| b.1.total_cmp(&a.1));
        raced.truncate(if sample.rows.len() < points.len() { Self::FINALISTS } else { 1 });
        let finish = |(centers, _): &(Table, f64)| {
            lloyd(
                &points.rows,
                centers.spread(&sample.feature_ids, points.rows.features),
                Self::TOLERANCE,
                progress,
            )
        };
        let mut finished: Vec<_> = raced.par_iter().map(finish).collect::<Result<_, _>>()?;
        let clusters =
            points.clusters(finished.swap_remove(first_max(finished.iter().map(|run| run.1))).0);

        let mut filled = vec![false; self.clusters];
        clusters.labels().iter().for_each(|&label| filled[label as usize] = true);
        check_types(self.clusters, filled.into_iter().filter(|&filled| filled).count())?;
        Ok(clusters)
    }
}

/// Up to `count` rows that lie far apart; fewer if no more are distinct. Each is the best of a few
/// draws made in proportion to weight times squared distance (Arthur and Vassilvitskii, 2007).
pub(crate) fn plus_plus(rows: &Sparse, count: usize, rng: &mut impl Rng) -> Vec<usize> {
    let norms = rows.squared_norms();
    let (mut seeds, mut nearest) = (Vec::new(), vec![1.0; rows.len()]);
    let potential = |nearest: &[f32]| -> Vec<f64> {
        let costs = nearest
            .iter()
            .zip(&rows.weights)
            .map(|(distance, weight)| f64::from(distance * weight));
        let mut sum = 0.0;
        costs
            .map(|cost| {
                sum += cost;
                sum
            })
            .collect()
    };
    while seeds.len() < count {
        let cumulative = potential(&nearest);
        let Some(&total) = cumulative.last().filter(|&&total| total > 0.0) else { break };
        let draws = if seeds.is_empty() { 1 } else { 2 + (count as f64).ln() as usize };
        let candidate = |_| {
            let target = rng.random::<f64>() * total;
            let row = cumulative.partition_point(|&sum| sum <= target).min(rows.len() - 1);
            let distances = rows.squared_distances(row, &norms).zip(&nearest);
            let distances: Vec<f32> = distances
                .map(|(new, &old)| if seeds.is_empty() { new } else { new.min(old) })
                .collect();
            (row, distances)
        };
        let mut candidates: Vec<_> = (0..draws).map(candidate).collect();
        let best = first_max(
            candidates.iter().map(|(_, distances)| -potential(distances)[rows.len() - 1]),
        );
        let (row, distances) = candidates.swap_remove(best);
        seeds.push(row);
        nearest = distances;
    }
    seeds
}

/// Returns the centers and a score that rises as the inertia falls. It stops once a step gains less
/// than the `tolerance` share of the inertia.
pub(crate) fn lloyd(
    rows: &Sparse,
    mut centers: Table,
    tolerance: f64,
    progress: Progress,
) -> Result<(Table, f64), Error> {
    const MOST_ITERATIONS: usize = 300;
    let norms = rows.squared_norms();
    let spread: f64 =
        norms.iter().zip(&rows.weights).map(|(norm, weight)| f64::from(norm * weight)).sum();
    let mut score = f64::MIN;
    for _ in 0..MOST_ITERATIONS {
        progress.report("k-means")?;
        let bias = nearness_bias(&centers);
        let sums = sweep(rows, &centers, &bias, Rule::Hard);
        if let Some(empty) = sums.mass.iter().position(|&mass| mass == 0.0) {
            // An empty cluster takes the point that is served worst.
            let distances: Vec<f32> = winners(rows, &centers, &bias)
                .iter()
                .zip(&norms)
                .map(|(won, norm)| norm - 2.0 * won.score)
                .collect();
            let worst = first_max(&distances);
            if distances[worst] > 1e-5 * norms[worst] {
                centers
                    .column_mut(empty)
                    .zip(rows.dense_row(worst))
                    .for_each(|(cell, value)| *cell = value);
                continue;
            }
        }
        for (cluster, &mass) in sums.mass.iter().enumerate().filter(|&(_, &mass)| mass > 0.0) {
            centers
                .column_mut(cluster)
                .zip(sums.features.column(cluster))
                .for_each(|(cell, sum)| *cell = sum / mass as f32);
        }
        let gain = sums.objective - std::mem::replace(&mut score, sums.objective);
        if gain <= tolerance * (spread - 2.0 * score).max(0.0) {
            break;
        }
    }
    Ok((centers, score))
}
