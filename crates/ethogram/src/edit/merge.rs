//! Two sets of rules cannot be added up, so one model is fitted to the cases that both give.

use ethogram_graph::{
    BehaviorType, Details, Edge, Graph, Input, Model, Population, Progress, TypeId,
};
use ethogram_magic::{build_population, with_fewer_rules};

use super::{EditFault, rounded, sample};
use crate::Error;

pub(super) fn merged(
    population: &Population,
    names: &[String],
    progress: Progress,
) -> Result<Population, Error> {
    let ids: Vec<TypeId> =
        names.iter().map(|name| population.find_type(name)).collect::<Result<_, _>>()?;
    if let Some(twice) = (1..ids.len()).find(|&place| ids[..place].contains(&ids[place])) {
        return Err(EditFault::Twice(names[twice].clone()).into());
    } else if ids.len() < 2 {
        return Err(EditFault::TooFewTypes.into());
    }
    let mut parts: Vec<BehaviorType> = ids.iter().map(|&id| population[id].clone()).collect();
    let weight: f64 = parts.iter().map(|kind| kind.weight).sum();
    parts
        .iter_mut()
        .for_each(|kind| kind.weight = if weight > 0.0 { kind.weight / weight } else { 1.0 });
    let cases = sample::of(population, parts.clone(), progress)?;
    let clusters = vec![0; cases.case_count()];
    let budget = parts.iter().map(|kind| kind.model.details().rule_count()).sum();
    let fitted = build_population(&cases, &clusters, progress)?;
    let fitted = with_fewer_rules(&fitted, &cases, &clusters, budget, progress)?;

    let seen: f64 = parts.iter().map(|kind| kind.model.graph().weight_leaving(None)).sum();
    let factor = seen / cases.case_count() as f64;
    let ids_there = population.actions().translate(fitted.actions());
    let model = fitted.types()[0].model.renumbered(&ids_there, population.actions(), |_| ())?;
    let edges = model
        .graph()
        .edges()
        .iter()
        .map(|edge| Edge { weight: rounded(edge.weight * factor), ..*edge });
    let counted = parts.iter().all(|kind| kind.model.details().counted);
    let mut details = Details { counted, lately: Vec::new(), ..model.details().clone() };
    details.decisions.iter_mut().for_each(|decision| sample::resize(decision, factor));
    keep_inputs(&mut details.inputs, &parts);
    let model = Model::with_details(Graph::new(edges)?, details, population.actions())?;

    let mut types = population.types().to_vec();
    types[ids[0].index()] = BehaviorType::new(&parts[0].name, weight, model);
    types.retain(|kind| parts[1..].iter().all(|other| other.name != kind.name));
    Ok(population.with_types(population.actions(), types)?)
}

/// The inputs that shifted the parts' shares shift that of the whole, by their mean factor.
fn keep_inputs(inputs: &mut Vec<Input>, parts: &[BehaviorType]) {
    let all = || {
        parts
            .iter()
            .flat_map(|kind| kind.model.details().inputs.iter().map(move |own| (own, kind.weight)))
    };
    let total: f64 = parts.iter().map(|kind| kind.weight).sum();
    for (input, _) in all().filter(|(own, _)| !own.shifts.is_empty()) {
        let alike = || all().filter(|(own, _)| own.name == input.name);
        let share = |value: &str| -> f64 {
            let of_part = |(own, weight): (&Input, f64)| {
                let sum: f64 = own.values.iter().map(|(_, weight)| weight).sum();
                own.values.iter().find(|own| own.0 == value).map_or(0.0, |own| weight * own.1 / sum)
            };
            alike().map(of_part).sum()
        };
        let shift = |value: &str| {
            parts.iter().map(|kind| kind.weight * kind.model.shift(&input.name, value)).sum::<f64>()
                / total
        };
        let each = |pairs: &[(String, f64)], figure: &dyn Fn(&str) -> f64| {
            pairs.iter().map(|(value, _)| (value.clone(), rounded(figure(value)))).collect()
        };
        let place = inputs.iter().position(|own| own.name == input.name).unwrap_or_else(|| {
            inputs.push(Input { values: each(&input.values, &share), ..input.clone() });
            inputs.len() - 1
        });
        inputs[place].shifts = each(&input.shifts, &shift);
    }
}
