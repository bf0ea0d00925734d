use ethogram_classify::{Evidence, Settings, View, classify, number_by_size};
use ethogram_graph::{Observations, Population, Progress};
use ethogram_magic::build_population;

use crate::{Assignments, Error, Warning, assign, names};

/// The behavior types of a log.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// The types, largest first, with their models.
    pub population: Population,
    /// The type of each case, exactly as [`assign`] gives it.
    pub assignments: Assignments,
    /// How the mixture compared the observations; `None` for the other methods.
    pub view: Option<View>,
    /// Why there are this many types, if the number was not given.
    pub evidence: Option<Evidence>,
    /// The bandwidth that mean shift used.
    pub bandwidth: Option<f64>,
    /// Where the result may not be what was wanted.
    pub warnings: Vec<Warning>,
}

/// Finds the behavior types among observations, and builds and names a model for each.
///
/// ```
/// let observations = ethogram::synth::paper_experiment(200, 0)?;
/// let fit = ethogram::fit(&observations, &Default::default(), Default::default())?;
/// assert_eq!(fit.population.types().len(), 2);
/// # Ok::<(), ethogram::Error>(())
/// ```
pub fn fit(
    observations: &Observations,
    settings: &Settings,
    progress: Progress,
) -> Result<Fit, Error> {
    let mut found = classify(observations, settings, progress)?;
    tracing::debug!(types = found.origin.types, "found the types");
    // A type that its own model gives no case is dropped. Each round has fewer, so this ends.
    let (population, mut assignments, order) = loop {
        progress.report("building models")?;
        let population =
            found.attach(build_population(observations, &found.clusters, progress)?)?;
        tracing::debug!("built the models");
        let assignments = assign(&population, observations, progress)?;
        let mut placed = assignments.clusters();
        let order = number_by_size(&mut placed);
        if order.len() == population.types().len() {
            break (population, assignments, order);
        }
        found.clusters = placed;
    };
    tracing::debug!("placed the cases");
    let mut population = population;
    if !order.is_sorted() {
        population = population.edited(|types| {
            let sorted: Vec<_> = order.iter().map(|&kind| types[kind].clone()).collect();
            types.clone_from_slice(&sorted);
        })?;
        assignments = assign(&population, observations, progress)?;
    }
    let names = names::distinguishing(&population);
    let population = population.edited(|types| {
        for (kind, name) in types.iter_mut().zip(names) {
            kind.name = name;
        }
    })?;

    let count = population.types().len();
    let mut warnings = assignments.warnings.clone();
    if found.ends_unseen {
        warnings = vec![Warning::EndsUnseen];
    }
    if let Some(asked) = settings.method.types().filter(|&asked| asked > count) {
        warnings.push(Warning::FewerTypes { asked, found: count });
    }
    if let Some(bandwidth) = found.bandwidth
        && population.shares()[0] > 0.99
        && observations.variant_count() > 1
    {
        warnings.push(Warning::OnePeak { bandwidth });
    }
    let (view, evidence) = (found.origin.view, found.origin.evidence);
    Ok(Fit { population, assignments, view, evidence, bandwidth: found.bandwidth, warnings })
}
