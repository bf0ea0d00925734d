use ethogram_classify::{Evidence, Method, Origin, Settings, classify, number_by_size, stability};
use ethogram_graph::{Observations, PlacedBy, Population, Progress, Provenance, TypeId};
use ethogram_magic::{OpenCases, build_population, with_fewer_rules};

use crate::assign::assign_as;
use crate::budget::{mean_surprise, rule_count};
use crate::groups::Groups;
use crate::{Assignments, Error, RuleBudget, Warning, assign, names};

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
    /// What a budget of rules has cost, if there was one.
    pub budget: Option<RuleBudget>,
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
    fit_with_budget(observations, settings, None, progress)
}

/// The same with at most so many rules in the decision points of all types together. Those that
/// explain the log best are kept. The types are found as they would be with no budget.
pub fn fit_with_budget(
    observations: &Observations,
    settings: &Settings,
    most_rules: Option<usize>,
    progress: Progress,
) -> Result<Fit, Error> {
    if observations.groups().is_some() {
        return fit_groups(observations, settings, most_rules, progress);
    }
    let mut found = classify(observations, settings, progress)?;
    tracing::debug!(types = found.origin.types, "found the types");
    // A type that its own model gives no case is dropped. Each round has fewer, so this ends.
    let (population, budget, mut assignments, order) = loop {
        let (population, budget) = build(observations, &found.clusters, most_rules, progress)?;
        let population = found.attach(population)?;
        tracing::debug!("built the models");
        let assignments = assign(&population, observations, progress)?;
        let mut placed = assignments.clusters();
        let order = number_by_size(&mut placed);
        if order.len() == population.types().len() {
            break (population, budget, assignments, order);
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
    Ok(Fit {
        population,
        assignments,
        stability,
        evidence,
        bandwidth: found.bandwidth,
        budget,
        warnings,
    })
}

fn build(
    observations: &Observations,
    clusters: &[u32],
    most_rules: Option<usize>,
    progress: Progress,
) -> Result<(Population, Option<RuleBudget>), Error> {
    progress.report("building models")?;
    let whole = build_population(observations, clusters, progress)?;
    let Some(most_rules) = most_rules else { return Ok((whole, None)) };
    let within = |budget| with_fewer_rules(&whole, observations, clusters, budget, progress);
    let surprise = |population: &Population| {
        assign(population, observations, progress).map(|own| mean_surprise(observations, &own))
    };
    let kept = within(most_rules)?;
    let budget = RuleBudget {
        rules: rule_count(&kept),
        surprise: surprise(&kept)?,
        all_rules: rule_count(&whole),
        surprise_with_all: surprise(&whole)?,
        surprise_with_none: surprise(&within(0)?)?,
    };
    Ok((kept, Some(budget)))
}

fn fit_groups(
    observations: &Observations,
    settings: &Settings,
    most_rules: Option<usize>,
    progress: Progress,
) -> Result<Fit, Error> {
    let placed_by = match settings.method {
        Method::Mixture { types: None } => PlacedBy::Models,
        Method::UntimedMixture { types: None } => PlacedBy::ModelsWithoutPace,
        _ => return Err(Error::MethodWithGroups),
    };
    let groups = Groups::by_size(observations)?;
    let (population, budget) = build(observations, &groups.of_case, most_rules, progress)?;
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
        budget,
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
