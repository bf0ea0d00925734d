//! Lets cases skip an action.
//!
//! The action's own rules, and those that ask about it, may be what ends a cycle or picks a route. So
//! the nodes that it touches are learned again, from simulated cases with the action left out. Last, any
//! edge that is now taken more or less often than in those cases is corrected.

use std::collections::{BTreeMap, BTreeSet};

use ethogram_graph::{
    ActionId, Actions, BehaviorType, Condition, Decision, Details, Edge, Graph, Model,
    Observations, Population, Progress, Source, Target, Timed, Timing,
};
use ethogram_magic::{average_graph, relearn};

use super::{EditFault, rounded, sample, tilt};
use crate::Error;

pub(super) fn without(
    population: &Population,
    kind: &BehaviorType,
    action: ActionId,
    progress: Progress,
) -> Result<Model, Error> {
    let (actions, graph, old) = (population.actions(), kind.model.graph(), kind.model.details());
    let name = actions.name(action);
    let whole =
        sample::of(population, vec![BehaviorType { weight: 1.0, ..kind.clone() }], progress)?;
    let cases =
        whole.actions().id(name).map_or_else(|| whole.clone(), |own| whole.without_action(own));
    if cases.case_count() == 0 {
        return Err(EditFault::NothingLeft { kind: kind.name.clone(), action: name.into() }.into());
    }
    let leads_there =
        |at| actions.node::<Source>(at).is_some_and(|at| graph.weight(at, action) > 0.0);
    let mentions = |own: &Decision| own.actions().any(|own| own == name);
    let mut details = old.clone();
    let (lost, kept) =
        old.decisions.iter().partition::<Vec<_>, _>(|own| mentions(own) || leads_there(&own.at));
    details.decisions = kept.into_iter().cloned().collect();
    shorten(&mut details, mean_length(&cases) / mean_length(&whole));
    move_records(&mut details, graph, action, actions);

    let before = graph.edges().iter().filter(|edge| edge.to == action.into()).map(|edge| edge.from);
    let touched: BTreeSet<Source> =
        before.chain(lost.iter().filter_map(|own| actions.node(&own.at))).collect();
    let places: Vec<Option<String>> =
        touched.iter().map(|&node| actions.owned_name(node)).collect();
    // More than one node may now have to make the choice that the action made.
    let budget = 2 * lost.iter().map(|own| own.rules.len()).sum::<usize>();
    let (counted, mut decisions) = relearn(&cases, &details.inputs, &places, budget, progress)?;
    let counted = counted.renumbered(&actions.translate(cases.actions()));

    let mut edges = Vec::new();
    for row in bypassed(graph, action)?.rows() {
        let from = row[0].from;
        // A plain chain is bypassed exactly.
        if !touched.contains(&from) || lost.is_empty() || counted.leaving(from).is_empty() {
            edges.extend(row);
            continue;
        }
        let factor = row.iter().map(|edge| edge.weight).sum::<f64>() / counted.weight_leaving(from);
        let resized = |edge: &Edge| Edge { weight: rounded(edge.weight * factor), ..*edge };
        edges.extend(counted.leaving(from).iter().map(resized));
        // An edge that the sample missed stays, as a rare one.
        let missed = row.iter().filter(|edge| counted.weight(from, edge.to) == 0.0);
        edges.extend(
            missed.map(|edge| Edge { weight: rounded(edge.weight.min(factor / 2.0)), ..*edge }),
        );
        for decision in decisions.iter_mut().filter(|own| actions.node(&own.at) == Some(from)) {
            sample::resize(decision, factor);
            if let Some(known) = lost.iter().find(|own| own.at == decision.at) {
                decision.name.clone_from(&known.name);
            }
        }
    }
    details.decisions.extend(decisions);
    let graph = Graph::new(edges)?;
    move_times(&mut details, &graph, action, actions);
    forget(&mut details, name);
    let model = Model::with_details(graph, details, actions)?;
    calibrated(population, BehaviorType { weight: 1.0, model, ..kind.clone() }, &cases, progress)
}

/// Rules and habits elsewhere see another history now. If each edge has its share of the steps from its node
/// all the same, each action keeps its count.
fn calibrated(
    population: &Population,
    mut kind: BehaviorType,
    cases: &Observations,
    progress: Progress,
) -> Result<Model, Error> {
    const ROUNDS: usize = 8;
    /// In standard errors. A row within this stays as it is.
    const NOISE: f64 = 4.0;
    let actions = population.actions();
    let graph_of =
        |cases: &Observations| average_graph(cases).renumbered(&actions.translate(cases.actions()));
    let (wanted, mut best) = (graph_of(cases), (f64::MAX, kind.model.clone()));
    for _ in 0..ROUNDS {
        let taken = graph_of(&sample::of(population, vec![kind.clone()], progress)?);
        let rate = |graph: &Graph, node: Source| {
            graph.weight_leaving(node) / graph.weight_leaving(Source::Start)
        };
        let miss = |node| (rate(&taken, node).sqrt() - rate(&wanted, node).sqrt()).powi(2);
        let miss: f64 = wanted.rows().map(|row| miss(row[0].from)).sum();
        if miss < best.0 {
            best = (miss, kind.model.clone());
        }
        // An edge's count as it should be, and as it is.
        let counts = |from, to| {
            [wanted.probability(from, to) * taken.weight_leaving(from), taken.weight(from, to)]
        };
        let is_off = |edge: &&Edge| {
            let [due, count] = counts(edge.from, edge.to);
            (due - count).abs() > NOISE * (due + count + 1.0).sqrt()
        };
        let off: BTreeSet<Source> =
            kind.model.graph().edges().iter().filter(is_off).map(|own| own.from).collect();
        if off.is_empty() {
            break;
        }
        let factor = |from, to| match counts(from, to) {
            [due, count] if off.contains(&from) => ((due + 10.0) / (count + 10.0)).clamp(0.5, 2.0),
            _ => 1.0,
        };
        kind.model = tilt::tilted(&kind.model, actions, factor)?;
    }
    Ok(best.1)
}

fn mean_length(cases: &Observations) -> f64 {
    cases.event_count() as f64 / cases.case_count() as f64
}

/// The graph in which what led to an action leads to what followed it.
fn bypassed(graph: &Graph, action: ActionId) -> Result<Graph, Error> {
    let onward = || graph.leaving(action).iter().filter(|edge| edge.to != action.into());
    let total: f64 = onward().map(|edge| edge.weight).sum();
    let mut edges = Vec::new();
    for &edge in graph.edges().iter().filter(|edge| edge.from != action.into()) {
        if edge.to != action.into() {
            edges.push(edge);
            continue;
        }
        let joined = |next: &Edge| Edge {
            to: next.to,
            weight: rounded(edge.weight * next.weight / total),
            ..edge
        };
        edges.extend(
            onward().map(joined).filter(|own| (own.from, own.to) != (Source::Start, Target::End)),
        );
    }
    Ok(Graph::new(edges)?)
}

/// Cases have fewer steps now, so what happens at some step must do so earlier.
fn shorten(details: &mut Details, factor: f64) {
    let shortened = |steps: u32| ((f64::from(steps) * factor).round() as u32).max(1);
    let of_decisions =
        details.decisions.iter_mut().flat_map(|own| &mut own.rules).flat_map(|own| &mut own.when);
    let of_timing =
        details.timing.iter_mut().flat_map(|own| &mut own.rules).flat_map(|own| &mut own.when);
    for condition in of_decisions.chain(of_timing) {
        if let Condition::StepsAtLeast(steps) = condition {
            *steps = shortened(*steps);
        }
    }
    details.ending.iter_mut().for_each(|own| own.steps_at_least = shortened(own.steps_at_least));
    details.ending.dedup_by_key(|own| own.steps_at_least);
}

/// A value that the action recorded is recorded by those that followed it.
fn move_records(details: &mut Details, graph: &Graph, action: ActionId, actions: &Actions) {
    for input in &mut details.inputs {
        let Some(place) = input.changes_at.iter().position(|own| own.0 == actions.name(action))
        else {
            continue;
        };
        let (_, chance) = input.changes_at.remove(place);
        let mut chances: BTreeMap<String, f64> = input.changes_at.drain(..).collect();
        for edge in graph.leaving(action).iter().filter(|edge| edge.to != action.into()) {
            let Some(next) = edge.to.action() else { continue };
            let arriving: f64 =
                graph.edges().iter().filter(|own| own.to == edge.to).map(|own| own.weight).sum();
            let own = chances.entry(actions.name(next).into()).or_default();
            *own = rounded(*own + chance * edge.weight / arriving).min(1.0);
        }
        input.changes_at = chances.into_iter().collect();
    }
}

/// A new edge takes the wait that followed the action. The wait before it, and its duration, are gone.
fn move_times(details: &mut Details, graph: &Graph, action: ActionId, actions: &Actions) {
    let wait =
        |from, to| Timed::Wait { from: actions.name(from).into(), to: actions.name(to).into() };
    for (from, to) in
        graph.edges().iter().filter_map(|edge| edge.from.action().zip(edge.to.action()))
    {
        if let (None, Some(waits)) =
            (details.waits.get(&(from, to)), details.waits.get(&(action, to)))
        {
            details.waits.insert((from, to), waits.clone());
            let timing = |of: Timed| details.timing.iter().find(|own| own.of == of);
            let moved = timing(wait(action, to)).filter(|_| timing(wait(from, to)).is_none());
            details.timing.extend(moved.map(|own| Timing { of: wait(from, to), ..own.clone() }));
        }
    }
    details.waits.retain(|&(from, to), _| from != action && to != action);
}

fn forget(details: &mut Details, name: &str) {
    let Details { timing, calendars, individuals, lately, .. } = details;
    for timing in &mut *timing {
        timing
            .rules
            .retain(|rule| rule.when.iter().flat_map(Condition::actions).all(|own| own != name));
    }
    timing.retain(|timing| !timing.rules.is_empty() && timing.actions().all(|own| own != name));
    for calendar in &mut *calendars {
        calendar.actions.retain(|own| own.as_deref() != Some(name));
        calendar.edges.retain(|(from, to)| from != name && to != name);
    }
    calendars.retain(|own| !own.actions.is_empty() || !own.edges.is_empty());
    individuals.habits_of.remove(name);
    individuals.habits_after.remove(name);
    lately.retain(|change| change.from.iter().chain(&change.to).all(|own| own != name));
}
