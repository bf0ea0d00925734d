//! Places the cases in a few dimensions, where those that do the same things lie close together.

use ethogram_graph::{Cancelled, Progress};
use ndarray::{Array2, Axis};
use rand::RngExt;
use rayon::prelude::*;

use super::steps::{ACTION, DETAILED, EDGE, Steps};
use crate::linear::{LANES, Sparse, Table, gram_product, stream};

/// The leading singular vectors of the cases' weighted counts, with each case scaled to length 1.
pub(super) fn embed(
    steps: &Steps,
    types: usize,
    seed: u64,
    progress: Progress,
) -> Result<Sparse, Cancelled> {
    const DIMENSIONS: usize = 32;
    const ITERATIONS: usize = 8;
    let rows = weighted_counts(steps);
    let dimensions = DIMENSIONS.max(types).next_multiple_of(LANES);
    let mut rng = stream(seed, 0);
    let mut basis =
        Array2::from_shape_simple_fn((dimensions, rows.len()), || rng.random_range(-1.0..1.0));
    let mut lengths = Vec::new();
    for _ in 0..ITERATIONS {
        progress.report("finding types")?;
        let groups: Vec<_> = basis.axis_chunks_iter_mut(Axis(0), LANES).collect();
        groups.into_par_iter().for_each(|mut vectors| {
            let table = Table::from_columns(rows.len(), LANES, |lane| vectors.row(lane).to_vec());
            let product = gram_product(&rows, table.group(0));
            for ((lane, case), value) in vectors.indexed_iter_mut() {
                *value = product[case][lane];
            }
        });
        lengths = orthonormalize(&mut basis);
    }
    let mut places = Sparse::build(dimensions, rows.weights, |case, row| {
        for ((dimension, value), eigenvalue) in (0..).zip(basis.column(case)).zip(&lengths) {
            row.add(dimension, value * eigenvalue.sqrt());
        }
    });
    places.normalize_rows();
    Ok(places)
}

/// The square root of a case's count of each action, edge and pair of edges, times that of its
/// inverse document frequency.
fn weighted_counts(steps: &Steps) -> Sparse {
    /// Among fewer cases than this, what they do not share is all that there is to go by.
    const HANDFUL: usize = 20;
    let counts = |case: usize| {
        steps.of(case).iter().flat_map(|step| {
            [ACTION, EDGE, DETAILED].map(|count| steps.cell(step).counts[count] as usize)
        })
    };
    let mut cases_with = vec![(0.0f32, usize::MAX); steps.counts];
    for case in 0..steps.len() {
        for count in counts(case) {
            let (cases, last) = &mut cases_with[count];
            *cases += f32::from(std::mem::replace(last, case) != case);
        }
    }
    let fewest = if steps.len() < HANDFUL { 1.0 } else { 2.0 };
    let mut rarities = Vec::new();
    let feature = |&(cases, _): &(f32, usize)| {
        (cases >= fewest).then(|| {
            rarities.push(((1.0 + steps.len() as f32) / (1.0 + cases)).ln() + 1.0);
            rarities.len() as u32 - 1
        })
    };
    let features: Vec<Option<u32>> = cases_with.iter().map(feature).collect();
    let mut rows = Sparse::build(rarities.len(), vec![1.0; steps.len()], |case, row| {
        for feature in counts(case).filter_map(|count| features[count]) {
            row.add(feature, 1.0);
        }
    });
    for case in 0..rows.len() {
        for (feature, value) in rows.row_mut(case) {
            *value = (*value * rarities[*feature as usize]).sqrt();
        }
    }
    rows.normalize_rows();
    rows
}

/// Gram and Schmidt's process on the rows. Returns their lengths before they were scaled to 1.
fn orthonormalize(vectors: &mut Array2<f32>) -> Vec<f32> {
    let mut lengths = Vec::new();
    for index in 0..vectors.nrows() {
        let (done, mut rest) = vectors.view_mut().split_at(Axis(0), index);
        let mut vector = rest.row_mut(0);
        let before = vector.dot(&vector).sqrt();
        for earlier in done.rows() {
            let overlap = earlier.dot(&vector);
            vector.scaled_add(-overlap, &earlier);
        }
        // Less than this is rounding: the cases have no more dimensions.
        let length = Some(vector.dot(&vector).sqrt()).filter(|&length| length > 1e-5 * before);
        vector *= length.map_or(0.0, f32::recip);
        lengths.push(length.unwrap_or(0.0));
    }
    lengths
}
