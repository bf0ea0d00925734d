//! MAGIC CLASS vectors against the paper.

use ethogram_classify::{DistanceVectors, KMeans, Points, distance_vector, magic_points};
use ethogram_graph::{ActionId, Edge, Graph, Observations};
use ethogram_magic::{average_graph, observation_graph};
use proptest::prelude::*;

#[test]
fn table_4_1() {
    let [one, two] = [0, 1].map(|index| Some(ActionId::new(index)));
    let graph = |weights: [f64; 6]| {
        let ends = [(None, one), (None, two), (one, two), (one, None), (two, one), (two, None)];
        Graph::new(ends.into_iter().zip(weights).map(|((from, to), weight)| Edge {
            from: from.into(),
            to: to.into(),
            weight,
        }))
        .unwrap()
    };
    let (g, g_prime) =
        (graph([1.0, 0.0, 0.25, 0.75, 0.25, 0.75]), graph([0.5, 0.5, 0.7, 0.3, 0.7, 0.3]));
    // The paper prints 0.95 for the end, but its own cells sum to 0.90.
    for (found, expected) in distance_vector(&g, &g_prime, 2).into_iter().zip([0.05, -0.95, 0.90]) {
        assert!((found - expected).abs() < 1e-12);
    }
}

fn logs() -> impl Strategy<Value = Observations> {
    let sequences = prop::collection::vec(prop::collection::vec("[a-e]", 1..10), 2..20);
    sequences.prop_map(|sequences| Observations::from_sequences(sequences).unwrap())
}

proptest! {
    #[test]
    fn distance_is_antisymmetric_and_zero_to_itself(observations in logs()) {
        let count = observations.actions().len();
        let (a, b) = (average_graph(&observations), observation_graph(observations.case(0).actions));
        prop_assert!(distance_vector(&a, &a, count).iter().all(|&value| value == 0.0));
        prop_assert_eq!(distance_vector(&a, &b, count), -distance_vector(&b, &a, count));
    }

    #[test]
    fn the_matrix_equals_the_papers_table_summed_naively(observations in logs()) {
        let (average, matrix) = (average_graph(&observations), DistanceVectors::new(&observations).matrix(&observations).unwrap());
        let nodes: Vec<_> = (0..observations.actions().len()).map(|index| Some(ActionId::new(index))).chain([None]).collect();
        for (case, row) in observations.cases().zip(matrix.rows()) {
            let own = observation_graph(case.actions);
            for (&to, found) in nodes.iter().zip(row) {
                let total: f64 = nodes.iter().map(|&from| average.probability(from, to) - own.probability(from, to)).sum();
                prop_assert!((total - found).abs() < 1e-12);
            }
        }
    }

    #[test]
    fn sparse_points_are_the_matrix_unshifted(observations in logs()) {
        let whole = |points: &Points| KMeans::new(1).fit(points, Default::default()).unwrap();
        let matrix = DistanceVectors::new(&observations).matrix(&observations).unwrap();
        let (sparse, dense) = (whole(&magic_points(&observations)), whole(&Points::from_dense(matrix.view()).unwrap()));
        prop_assert!((sparse.inertia() - dense.inertia()).abs() < 1e-3);
        let shift = distance_vector(&average_graph(&observations), &Graph::default(), observations.actions().len());
        prop_assert!((sparse.centers() + dense.centers() - shift).iter().all(|gap| gap.abs() < 1e-5));
    }
}
