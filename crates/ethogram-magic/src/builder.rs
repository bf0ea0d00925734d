use ethogram_graph::{BehaviorType, Graph, MAX_TYPES, Model, Observations, Population};

use crate::cluster_graphs;

/// Builds one model for each cluster. The types are named `type 1`, `type 2` and so on.
///
/// `clusters` has a number for each variant, and must use every number up to its largest.
pub fn build_population(
    observations: &Observations,
    clusters: &[u32],
) -> Result<Population, Error> {
    if clusters.len() != observations.variant_count() {
        let (given, variants) = (clusters.len(), observations.variant_count());
        return Err(Error::ClusterList { given, variants });
    }
    if let Some(&last) = clusters.iter().find(|&&cluster| cluster as usize >= MAX_TYPES) {
        return Err(ethogram_graph::Error::TypeCount(last as usize + 1).into());
    }
    let build = |(cluster, graph): (usize, Graph)| {
        let weight: f64 = graph.leaving(None).iter().map(|edge| edge.weight).sum();
        if weight == 0.0 {
            return Err(Error::EmptyCluster(cluster));
        }
        let model = Model::new(graph, observations.actions())?;
        Ok(BehaviorType { name: format!("type {}", cluster + 1), weight, model })
    };
    let types = cluster_graphs(observations, clusters).into_iter().enumerate().map(build);
    Ok(Population::new(observations.actions(), types.collect::<Result<_, _>>()?)?)
}

/// Why models could not be built.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The list of clusters does not have one entry for each variant.
    #[error("{given} cluster numbers were given for {variants} variants")]
    ClusterList {
        /// The length of the list.
        given: usize,
        /// The number of variants.
        variants: usize,
    },
    /// No variant has this cluster number, though one has a larger number.
    #[error("cluster {0} has no observations")]
    EmptyCluster(usize),
    /// The result is not a valid population.
    #[error(transparent)]
    Graph(#[from] ethogram_graph::Error),
}
