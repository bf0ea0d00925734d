//! k-means and mean shift on dense points, and the scores of a clustering.

use ethogram_classify::{
    Clusters, Error, KMeans, MeanShift, Points, accuracy, adjusted_mutual_information,
};
use ndarray::{Array2, Axis, array};
use proptest::prelude::*;
use rand::RngExt;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

/// Three well-separated groups, far from the origin. Row `i` belongs to group `i % 3`.
fn blobs(rows: usize, seed: u64) -> Array2<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let noise = Array2::<f64>::from_shape_simple_fn((rows, 2), || rng.sample(StandardNormal));
    noise + Array2::from_shape_fn((rows, 2), |(row, _)| 1e9 + 20.0 * (row % 3) as f64)
}

fn both(points: &Points) -> [Clusters; 2] {
    let shift = MeanShift { bandwidth: Some(3.0), seed: 0 };
    [
        KMeans::new(3).fit(points, Default::default()).unwrap(),
        shift.fit(points, Default::default()).unwrap(),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(32))]

    #[test]
    fn a_weight_of_three_equals_three_copies(seed: u64) {
        let matrix = blobs(30, seed);
        let weights: Vec<f64> = (0..30).map(|row| if row % 2 == 0 { 3.0 } else { 1.0 }).collect();
        let rows: Vec<usize> = (0..30).flat_map(|row| vec![row; weights[row] as usize]).collect();
        let weighted = Points::from_dense(matrix.view()).unwrap().with_weights(&weights).unwrap();
        let copied = Points::from_dense(matrix.select(Axis(0), &rows).view()).unwrap();
        for (weighted, copied) in both(&weighted).into_iter().zip(both(&copied)) {
            for (copy, &row) in rows.iter().enumerate() {
                let center = |clusters: &Clusters, row: usize| clusters.centers().row(clusters.labels()[row] as usize).to_owned();
                prop_assert!((center(&weighted, row) - center(&copied, copy)).iter().all(|gap| gap.abs() < 0.01));
            }
        }
    }
}

#[test]
fn separate_groups_are_found_among_many_points() {
    let truth: Vec<u32> = (0..30_000).map(|row| row % 3).collect();
    for clusters in both(&Points::from_dense(blobs(truth.len(), 1).view()).unwrap()) {
        assert_eq!(accuracy(&truth, clusters.labels()), 1.0);
    }
}

#[test]
fn copies_of_one_point_are_one_cluster() {
    let points = Points::from_dense(Array2::ones((5, 2)).view()).unwrap();
    assert_eq!(MeanShift::default().fit(&points, Default::default()).unwrap().count(), 1);
    assert_eq!(
        KMeans::new(2).fit(&points, Default::default()),
        Err(Error::TooFewDistinct { types: 2, distinct: 1 })
    );
}

#[test]
fn bad_settings_and_points_are_refused() {
    let points = Points::from_dense(blobs(3000, 1).view()).unwrap();
    let shift = |bandwidth| {
        MeanShift { bandwidth: Some(bandwidth), seed: 0 }.fit(&points, Default::default())
    };
    std::assert_matches!(shift(0.0), Err(Error::Bandwidth(_)));
    std::assert_matches!(shift(f64::NAN), Err(Error::Bandwidth(_)));
    std::assert_matches!(shift(1e-9), Err(Error::TooManyClusters(_)));
    assert_eq!(KMeans::new(0).fit(&points, Default::default()), Err(Error::TypeCount(0)));
    assert!(Points::from_dense(array![[f64::NAN]].view()).is_err());
    assert!(Points::from_dense(Array2::zeros((0, 2)).view()).is_err());
    assert!(points.with_weights(&[-1.0; 3000]).is_err());
}

#[test]
fn scores_agree_with_scikit_learn() {
    let (labels, clusters) = ([0, 0, 0, 1, 1, 1, 2, 2], [7, 7, 3, 3, 3, 3, 5, 9]);
    assert_eq!(accuracy(&labels, &clusters), 0.75);
    assert!((adjusted_mutual_information(&labels, &clusters) - 0.461841951764).abs() < 1e-9);
    assert_eq!(adjusted_mutual_information(&labels, &labels), 1.0);
    assert!(adjusted_mutual_information(&labels, &[0; 8]).abs() < 1e-12);
}
