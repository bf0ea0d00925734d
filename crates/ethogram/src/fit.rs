use ethogram_classify::{Evidence, Settings, classify, number_by_size, stability};
use ethogram_graph::{Observations, Population, Progress};
use ethogram_magic::{OpenCases, build_population};

use crate::{Assignments, Error, Warning, assign, names};

/// The behavior types of a log.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// The types, largest first, with their models.
    pub population: Population,
    /// The type of each case, exactly as [`assign`] gives it.
    pub assignments: Assignments,
    /// For each type, how well it comes back in other samples of the log, from 0 to 1.
    pub stability: Vec<f64>,
    /// What speaks for the types, if the mixture found them or chose their number.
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
    let (names, stability) = rayon::join(
        || names::of(&population, observations, &assignments),
        || stability(observations, &assignments.clusters(), settings, progress),
    );
    let stability = stability?;
    tracing::debug!("named the types and measured their stability");
    let population = population.edited(|types| {
        for (kind, name) in types.iter_mut().zip(&names) {
            kind.name.clone_from(&name.text);
        }
    })?;
    found.origin.types = names.len();
    found.origin.stability =
        names.into_iter().map(|name| name.text).zip(stability.clone()).collect();
    let population = found.origin.record_in(population);

    let count = population.types().len();
    let mut warnings = assignments.warnings.clone();
    if found.ends_unseen {
        warnings.retain(|warning| !matches!(warning, Warning::OpenCases { .. }));
        warnings.push(Warning::EndsUnseen { of_type: None });
    } else {
        let unseen = OpenCases::ends_unseen_in(observations, &assignments.clusters());
        let types = population.types().iter().zip(unseen).filter(|&(_, unseen)| unseen);
        warnings.extend(
            types.map(|(kind, _)| Warning::EndsUnseen { of_type: Some(kind.name.clone()) }),
        );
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
    let evidence = found.origin.evidence;
    Ok(Fit { population, assignments, stability, evidence, bandwidth: found.bandwidth, warnings })
}
