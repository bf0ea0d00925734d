//! MAGIC's graphs: the transitions of some cases, counted as the log has them.

use ethogram_graph::{ActionId, EdgeIndex, Graph, Observations, Variant, transitions};
use rayon::prelude::*;

use crate::Error;
use crate::members::{by_cluster, variants_of};

/// The graph of one observation.
pub fn observation_graph(actions: &[ActionId]) -> Graph {
    Graph::from_counts(transitions(actions).map(|edge| (edge, 1)))
}

/// The graph of all observations together, in time linear in the events of the variants. Each
/// case's last event leads to the end, even if the case is open.
pub fn average_graph(observations: &Observations) -> Graph {
    graph_of(observations, &observations.variants().collect::<Vec<_>>())
}

/// The same for each cluster. `clusters` has a number for each case; a number below the largest
/// that no case has gives an empty graph.
pub fn cluster_graphs(observations: &Observations, clusters: &[u32]) -> Result<Vec<Graph>, Error> {
    let graph = |cases: &Vec<u32>| graph_of(observations, &variants_of(observations, cases));
    Ok(by_cluster(observations, clusters)?.par_iter().map(graph).collect())
}

/// Counts are whole numbers, so the number of shards cannot change their sum.
pub(crate) fn graph_of(observations: &Observations, variants: &[Variant]) -> Graph {
    let shard_size = variants.len().div_ceil(rayon::current_num_threads()).max(1024);
    let shard = |variants| count(observations.actions().len(), variants);
    Graph::merge(&variants.par_chunks(shard_size).map(shard).collect::<Vec<_>>())
}

fn count(action_count: usize, variants: &[Variant]) -> Graph {
    let mut index = EdgeIndex::new(action_count);
    let mut counts = Vec::new();
    for variant in variants {
        for edge in transitions(variant.actions) {
            let number = index.insert(edge);
            if number == counts.len() {
                counts.push(0);
            }
            counts[number] += u64::from(variant.count);
        }
    }
    Graph::from_counts(index.edges().iter().copied().zip(counts))
}
