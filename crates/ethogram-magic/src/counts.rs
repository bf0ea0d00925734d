use ethogram_graph::{ActionId, EdgeIndex, Graph, Observations, Variant, transitions};
use rayon::prelude::*;

/// The graph of one observation.
pub fn observation_graph(actions: &[ActionId]) -> Graph {
    Graph::from_counts(transitions(actions).map(|edge| (edge, 1)))
}

/// The graph of all observations together, in time linear in the events of the variants.
pub fn average_graph(observations: &Observations) -> Graph {
    let variants: Vec<usize> = (0..observations.variant_count()).collect();
    graph_of(observations, &variants)
}

/// The graph of each cluster. `clusters` has a number for each variant; a number below the
/// largest that no variant has gives an empty graph.
pub fn cluster_graphs(observations: &Observations, clusters: &[u32]) -> Vec<Graph> {
    let mut members = vec![Vec::new(); clusters.iter().max().map_or(0, |&last| last as usize + 1)];
    for (variant, &cluster) in (0..observations.variant_count()).zip(clusters) {
        members[cluster as usize].push(variant);
    }
    members.par_iter().map(|variants| graph_of(observations, variants)).collect()
}

/// Counts are whole numbers, so the number of shards cannot change their sum.
fn graph_of(observations: &Observations, variants: &[usize]) -> Graph {
    let shard_size = variants.len().div_ceil(rayon::current_num_threads()).max(1024);
    let shard = |variants: &[usize]| {
        count(observations.actions().len(), variants.iter().map(|&v| observations.variant(v)))
    };
    Graph::merge(&variants.par_chunks(shard_size).map(shard).collect::<Vec<_>>())
}

fn count<'a>(action_count: usize, variants: impl Iterator<Item = Variant<'a>>) -> Graph {
    let (mut index, mut counts) = (EdgeIndex::new(action_count), Vec::new());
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
