use ethogram_classify::{Evidence, Method, Origin, Settings, classify, number_by_size, stability};
use ethogram_graph::{Observations, PlacedBy, Population, Progress, Provenance, TypeId};
use ethogram_magic::{OpenCases, build_population};

use crate::assign::assign_as;
use crate::groups::Groups;
use crate::{Assignments, Error, Warning, assign, names};

/// The behavior types of a log.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// The types, largest first, with their models.
    pub population: Population,
    /// The type of each case, exactly as [`assign`] gives it, or else its given group.
    pub assignments: Assignments,
    /// For each type, how well it comes back in other samples of the log, from 0 to 1. It
    /// is empty for given groups.
    pub stability: Vec<f64>,
    /// What speaks for the types, if the mixture found them or chose their number.
    pub evidence: Option<Evidence>,
    /// The bandwidth that mean shift used.
    pub bandwidth: Option<f64>,
    /// Where the result may not be what was wanted.
    pub warnings: Vec<Warning>,
}

/// Finds the behavior types among observations, and builds and names a model for each. If
/// the observations have [groups](Observations::groups), those are the types.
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
    if observations.groups().is_some() {
        return fit_groups(observations, settings, progress);
    }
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
        warnings.extend(ends_unseen(&population, observations, &assignments));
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

fn fit_groups(
    observations: &Observations,
    settings: &Settings,
    progress: Progress,
) -> Result<Fit, Error> {
    let placed_by = match settings.method {
        Method::Mixture { types: None } => PlacedBy::Models,
        Method::UntimedMixture { types: None } => PlacedBy::ModelsWithoutPace,
        _ => return Err(Error::MethodWithGroups),
    };
    let groups = Groups::by_size(observations)?;
    progress.report("building models")?;
    let population = build_population(observations, &groups.of_case, progress)?;
    let provenance = Provenance { placed_by, ..population.provenance().clone() };
    let population = population.with_provenance(provenance).edited(|types| {
        types.iter_mut().zip(&groups.names).for_each(|(kind, name)| kind.name.clone_from(name));
    })?;
    let population =
        Origin::of_groups(groups.by, groups.names.len(), settings).record_in(population);
    let place = |case: usize| (TypeId::new(groups.of_case[case] as usize), None);
    let assignments = assign_as(&population, observations, Some(place), progress)?;
    let mut warnings = assignments.warnings.clone();
    warnings.extend(ends_unseen(&population, observations, &assignments));
    Ok(Fit {
        population,
        assignments,
        stability: Vec::new(),
        evidence: None,
        bandwidth: None,
        warnings,
    })
}

fn ends_unseen(
    population: &Population,
    observations: &Observations,
    assignments: &Assignments,
) -> Vec<Warning> {
    let unseen = OpenCases::ends_unseen_in(observations, &assignments.clusters());
    let types = population.types().iter().zip(unseen).filter(|&(_, unseen)| unseen);
    types.map(|(kind, _)| Warning::EndsUnseen { of_type: Some(kind.name.clone()) }).collect()
}
