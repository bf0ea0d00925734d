use ethogram_graph::Cancelled;

/// Why models could not be built.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The list of clusters does not have one entry for each case.
    #[error("{given} cluster numbers were given for {cases} cases")]
    ClusterList {
        /// The length of the list.
        given: usize,
        /// The number of cases.
        cases: usize,
    },
    /// No case has this cluster number, though one has a larger number.
    #[error("cluster {0} has no observations")]
    EmptyCluster(usize),
    /// A [`Tally`](crate::Tally) has a type, rule or action that does not belong to the population.
    #[error("the counts do not fit the population")]
    ForeignTally,
    /// The progress callback stopped the work.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// The result is not a valid population.
    #[error(transparent)]
    Graph(#[from] ethogram_graph::Error),
}
