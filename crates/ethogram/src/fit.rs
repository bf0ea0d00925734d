use ethogram_classify::{Evidence, Settings, View, classify};
use ethogram_graph::{Observations, Population, Progress};

use crate::{Assignments, Error, assign, names};

/// The behavior types of a log.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// The types, largest first, with their models and the classifier.
    pub population: Population,
    /// The type of each observation, exactly as [`assign`] gives it.
    pub assignments: Assignments,
    /// How the mixture compared the observations; `None` for the other methods.
    pub view: Option<View>,
    /// Why there are this many types, if the number was not given.
    pub evidence: Option<Evidence>,
    /// The bandwidth that mean shift used.
    pub bandwidth: Option<f64>,
}

/// Finds the behavior types among observations, and builds and names a model for each.
pub fn fit(
    observations: &Observations,
    settings: &Settings,
    progress: Progress,
) -> Result<Fit, Error> {
    let found = classify(observations, settings, progress)?;
    tracing::debug!(
        types = found.clusters.iter().max().map_or(0, |last| last + 1),
        "found the types"
    );
    progress.report("building models").map_err(ethogram_classify::Error::from)?;
    let population = ethogram_magic::build_population(observations, &found.clusters, progress)?;
    tracing::debug!("built the models");
    let names = names::distinguishing(&population);
    let population = found.classifier.attach(population.renamed(names)?);
    let assignments = assign(&population, observations)?;
    let view = found.classifier.view();
    Ok(Fit { population, assignments, view, evidence: found.evidence, bandwidth: found.bandwidth })
}
