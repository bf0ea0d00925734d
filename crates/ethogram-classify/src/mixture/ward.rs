//! Cuts points into every number of clusters at once.
//!
//! Many small clusters are joined pair by pair, by Ward's rule, and k-means settles each result. The
//! cuts are then nearly nested, and depend less on chance than separate runs of k-means do.

use ethogram_graph::Progress;
use rayon::prelude::*;

use crate::Error;
use crate::kmeans::{lloyd, plus_plus};
use crate::linear::{Sparse, Table, first_max, stream, winners};
use crate::points::nearness_bias;

/// The centers for 1, 2 and up to `most` clusters, or as many as there are different points.
pub(super) struct Cuts<'a> {
    points: &'a Sparse,
    centers: Vec<Table>,
}

impl<'a> Cuts<'a> {
    pub(super) fn new(
        points: &'a Sparse,
        most: usize,
        seed: u64,
        progress: Progress,
    ) -> Result<Self, Error> {
        const STARTS: u64 = 4;
        const SAMPLE: usize = 5000;
        let sample = points.sample(SAMPLE.max(50 * most), &mut stream(seed, 0));
        let start = |start: u64| descend(&sample.rows, most, seed, start, progress);
        let starts: Vec<_> = (1..=STARTS).into_par_iter().map(start).collect::<Result<_, _>>()?;
        let best = |level: usize| {
            let found: Vec<_> = starts.iter().filter_map(|levels| levels.get(level)).collect();
            let (centers, _) = found.get(first_max(found.iter().map(|(_, score)| score)))?;
            Some(centers.spread(&sample.feature_ids, points.features))
        };
        Ok(Self { points, centers: (0..most).map_while(best).collect() })
    }

    /// Each point's cluster.
    pub(super) fn labels(
        &self,
        clusters: usize,
        progress: Progress,
    ) -> Result<Option<Vec<u32>>, Error> {
        let Some(rough) = self.centers.get(clusters - 1) else { return Ok(None) };
        let (centers, _) = lloyd(self.points, rough.clone(), 1e-5, progress)?;
        let nearest = winners(self.points, &centers, &nearness_bias(&centers));
        Ok(Some(nearest.into_iter().map(|winner| winner.cluster).collect()))
    }
}

/// The centers for 1, 2 and more clusters, each with its score.
fn descend(
    points: &Sparse,
    most: usize,
    seed: u64,
    start: u64,
    progress: Progress,
) -> Result<Vec<(Table, f64)>, Error> {
    const FEWEST_SEEDS: usize = 24;
    let seeds = plus_plus(points, (most + most / 2).max(FEWEST_SEEDS), &mut stream(seed, start));
    let mut centers =
        Table::from_columns(points.features, seeds.len(), |own| points.dense_row(seeds[own]));
    let mut levels = Vec::new();
    while centers.clusters() > 0 {
        let settled = lloyd(points, centers, 1e-3, progress)?;
        centers = with_one_less(points, &settled.0);
        levels.push(settled);
    }
    levels.reverse();
    Ok(levels)
}

/// Joins the two clusters that add the least to the sum of squares.
fn with_one_less(points: &Sparse, centers: &Table) -> Table {
    let mut sizes = vec![f32::EPSILON; centers.clusters()];
    for (winner, weight) in
        winners(points, centers, &nearness_bias(centers)).iter().zip(&points.weights)
    {
        sizes[winner.cluster as usize] += weight;
    }
    let mut columns: Vec<Vec<f32>> =
        (0..sizes.len()).map(|own| centers.column(own).collect()).collect();
    let cost = |&(a, b): &(usize, usize)| {
        let distance: f32 = columns[a].iter().zip(&columns[b]).map(|(a, b)| (a - b).powi(2)).sum();
        distance * sizes[a] * sizes[b] / (sizes[a] + sizes[b])
    };
    let pairs: Vec<_> = (0..sizes.len()).flat_map(|b| (0..b).map(move |a| (a, b))).collect();
    let Some(&(kept, joined)) = pairs.get(first_max(pairs.iter().map(|pair| -cost(pair)))) else {
        return Table::zeros(points.features, 0);
    };
    let share = sizes[joined] / (sizes[kept] + sizes[joined]);
    let other = columns.remove(joined);
    for (value, other) in columns[kept].iter_mut().zip(other) {
        *value += share * (other - *value);
    }
    Table::from_columns(points.features, columns.len(), |own| columns[own].clone())
}
