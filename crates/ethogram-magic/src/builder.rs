use ethogram_graph::{
    BehaviorType, Cancelled, Details, Graph, MAX_TYPES, Model, Observations, Population, Progress,
};
use rayon::prelude::*;

use crate::{average_graph, cluster_graphs, decisions, timing};

/// Builds one model for each cluster: its graph, the decision points that the evidence pays for,
/// and its waits if the log has times. The types are named `type 1`, `type 2` and so on.
///
/// `clusters` has a number for each variant, and must use every number up to its largest.
pub fn build_population(
    observations: &Observations,
    clusters: &[u32],
    progress: Progress,
) -> Result<Population, Error> {
    let members = members_of(observations, clusters)?;
    let graphs = cluster_graphs(observations, clusters);
    let build = |(cluster, (graph, cases)): (usize, (Graph, Vec<u32>))| {
        if cases.is_empty() {
            return Err(Error::EmptyCluster(cluster));
        }
        let details = Details {
            waits: timing::waits(observations, cases.iter().copied()),
            ..decisions::find(observations, &cases, &graph, progress)?
        };
        let model = Model::with_details(graph, details, observations.actions())?;
        Ok(BehaviorType {
            name: format!("type {}", cluster + 1),
            weight: cases.len() as f64,
            model,
        })
    };
    let types = graphs.into_par_iter().zip(members).enumerate().map(build);
    let population = Population::new(observations.actions(), types.collect::<Result<_, _>>()?)?;
    Ok(population.with_reading(observations.reading().cloned()))
}

/// The cases of each cluster.
pub(crate) fn members_of(
    observations: &Observations,
    clusters: &[u32],
) -> Result<Vec<Vec<u32>>, Error> {
    if clusters.len() != observations.variant_count() {
        let (given, variants) = (clusters.len(), observations.variant_count());
        return Err(Error::ClusterList { given, variants });
    }
    let count = clusters.iter().max().map_or(0, |&last| last as usize + 1);
    if count > MAX_TYPES {
        return Err(ethogram_graph::Error::TypeCount(count).into());
    }
    let mut members = vec![Vec::new(); count];
    for (case, &variant) in (0..).zip(observations.case_variants()) {
        members[clusters[variant as usize] as usize].push(case);
    }
    Ok(members)
}

/// The baseline that types and decision points are judged against: one type with the plain
/// average graph and its waits.
pub fn average_population(observations: &Observations) -> Result<Population, Error> {
    let details = Details {
        waits: timing::waits(observations, 0..observations.case_count() as u32),
        ..Details::default()
    };
    let model = Model::with_details(average_graph(observations), details, observations.actions())?;
    let average =
        BehaviorType { name: "average".into(), weight: observations.case_count() as f64, model };
    Ok(Population::new(observations.actions(), vec![average])?)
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
    /// A [`Tally`](crate::Tally) does not belong to the population.
    #[error("the counts do not fit the population: {0}")]
    Tally(String),
    /// The progress callback stopped the work.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// The result is not a valid population.
    #[error(transparent)]
    Graph(#[from] ethogram_graph::Error),
}
