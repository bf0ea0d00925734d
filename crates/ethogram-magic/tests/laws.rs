//! Laws of counting, on random logs.

use ethogram_graph::{Graph, Observations, Population};
use ethogram_magic::{average_graph, build_population, cluster_graphs, observation_graph};
use proptest::prelude::*;

fn logs() -> impl Strategy<Value = Observations> {
    let sequences = prop::collection::vec(prop::collection::vec("[a-e]|end|\"", 1..8), 1..40);
    sequences.prop_map(|sequences| Observations::from_sequences(sequences).unwrap())
}

fn dealt(observations: &Observations, clusters: u32) -> Vec<u32> {
    (0..observations.case_count() as u32).map(|case| case % clusters).collect()
}

proptest! {
    #[test]
    fn rows_sum_to_one(observations in logs()) {
        let graph = average_graph(&observations);
        for row in graph.rows() {
            let sum: f64 = row.iter().map(|edge| graph.probability(edge.from, edge.to)).sum();
            prop_assert!((sum - 1.0).abs() < 1e-12);
        }
    }

    #[test]
    fn merging_shards_equals_counting_the_whole(observations in logs(), shards in 1..5u32) {
        let whole = average_graph(&observations);
        let shards = cluster_graphs(&observations, &dealt(&observations, shards)).unwrap();
        prop_assert_eq!(&Graph::merge(&shards), &whole);
        let cases: Vec<_> = observations.cases().map(|c| observation_graph(c.actions)).collect();
        prop_assert_eq!(Graph::merge(&cases), whole);
    }

    #[test]
    fn save_and_load_are_exact(observations in logs(), types in 1..4u32) {
        let population = build_population(&observations, &dealt(&observations, types), Default::default()).unwrap();
        let loaded = Population::from_json(&population.to_json()).unwrap();
        prop_assert_eq!(loaded, population);
    }
}

#[test]
fn many_actions_are_counted_like_few() {
    let sequences = (0..3000).map(|n| [n.to_string(), (n / 2).to_string()]);
    let observations = Observations::from_sequences(sequences).unwrap();
    let graph = average_graph(&observations);
    let id = |name| observations.actions().id(name);
    assert_eq!(graph.weight(id("2999"), id("1499")), 1.0);
    assert_eq!(graph.weight(id("1499"), None), 2.0);
}

#[test]
fn bad_cluster_lists_are_refused() {
    let observations = Observations::from_sequences([["a"], ["b"]]).unwrap();
    for (clusters, cause) in [(&[0][..], "2 cases"), (&[0, 2], "cluster 1"), (&[0, 999], "256")] {
        let error =
            build_population(&observations, clusters, Default::default()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

proptest! {
    #[test]
    fn the_order_of_the_cases_changes_no_model(
        sequences in prop::collection::vec(prop::collection::vec("[a-d]", 1..25), 1..12)
    ) {
        let model = |sequences: Vec<&Vec<String>>| {
            let observations = Observations::from_sequences(sequences).unwrap();
            build_population(&observations, &dealt(&observations, 1), Default::default()).unwrap()
        };
        let repeated = || sequences.iter().cycle().take(9 * sequences.len()).collect::<Vec<_>>();
        prop_assert_eq!(model(repeated()), model(repeated().into_iter().rev().collect()));
    }
}
