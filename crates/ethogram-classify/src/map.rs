use ethogram_graph::Observations;
use ndarray::Array1;
use rand::RngExt;
use rand::seq::index;

use crate::linear::stream;
use crate::magic_points;

/// Up to 1,500 random cases, each with its place along the two directions in which their MAGIC
/// CLASS vectors vary the most. The principal components are found by power iteration.
pub fn magic_map(observations: &Observations, seed: u64) -> Vec<(usize, [f32; 2])> {
    const CASES: usize = 1500;
    let mut rng = stream(seed, 0);
    let cases =
        index::sample(&mut rng, observations.case_count(), observations.case_count().min(CASES))
            .into_vec();
    let sample = observations.select(&cases);
    let rows = magic_points(&sample).rows;
    let places = |direction: &Array1<f32>| {
        let along = |row: usize| {
            rows.row(row)
                .iter()
                .map(|&(feature, value)| value * direction[feature as usize])
                .sum::<f32>()
        };
        let places: Array1<f32> = sample.cases().map(|case| along(case.variant)).collect();
        &places - places.mean().unwrap_or(0.0)
    };
    let mut directions: Vec<Array1<f32>> = Vec::new();
    for _ in 0..2 {
        let mut direction = Array1::from_shape_fn(rows.features, |_| rng.random_range(-1.0..1.0));
        for _ in 0..40 {
            let weights = places(&direction);
            direction.fill(0.0);
            for (case, weight) in sample.cases().zip(weights) {
                rows.row(case.variant)
                    .iter()
                    .for_each(|&(feature, value)| direction[feature as usize] += weight * value);
            }
            directions
                .iter()
                .for_each(|earlier| direction = &direction - earlier * earlier.dot(&direction));
            direction /= direction.dot(&direction).sqrt().max(1e-6);
        }
        directions.push(direction);
    }
    let (across, down) = (places(&directions[0]), places(&directions[1]));
    cases
        .into_iter()
        .enumerate()
        .map(|(index, case)| (case, [across[index], down[index]]))
        .collect()
}

#[test]
fn the_first_direction_parts_two_groups() {
    let observations =
        Observations::from_sequences([["a", "b"], ["a", "a"], ["x", "y"], ["x", "x"]]).unwrap();
    let mut map = magic_map(&observations, 0);
    map.sort_by_key(|&(case, _)| case);
    let side: Vec<bool> = map.iter().map(|(_, [across, _])| *across > 0.0).collect();
    assert!(side[0] == side[1] && side[2] == side[3] && side[0] != side[2], "{map:?}");
}
