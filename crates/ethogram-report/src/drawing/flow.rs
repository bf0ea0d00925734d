//! How often each type takes each edge.

use std::collections::BTreeMap;

use ethogram_graph::{Edge, Graph, Model, Population, Source, Target, seeded};

/// A graph whose weights are steps, so that as many reach an action as leave it.
pub(crate) struct Flow {
    pub(crate) graph: Graph,
    /// Whether they are the fitted log's own steps, and not simulated ones.
    pub(crate) is_counted: bool,
}

/// One for each type. Weights that were edited or written by hand only compare the ways on from one
/// action, so such a type is simulated.
pub(super) fn flows(population: &Population) -> Vec<Flow> {
    let cases = |model: &Model| model.graph().weight_leaving(Source::Start);
    let models = || population.types().iter().map(|kind| &kind.model);
    let are_counts = models().all(|own| own.details().counted);
    let all_cases = if are_counts { models().map(cases).sum() } else { 10_000.0 };
    let flow = |(model, share): (&Model, f64)| {
        let is_counted = model.details().counted && is_balanced(model.graph());
        let simulated = (!is_counted).then(|| simulated(model, (share * all_cases).max(1.0)));
        Flow { graph: simulated.flatten().unwrap_or_else(|| model.graph().clone()), is_counted }
    };
    models().zip(population.shares()).map(flow).collect()
}

/// More steps may reach an action than leave it, since open cases are counted toward where they go next.
fn is_balanced(graph: &Graph) -> bool {
    let mut surplus = BTreeMap::<_, f64>::new();
    for edge in graph.edges() {
        *surplus.entry(edge.to.action()).or_default() += edge.weight;
        *surplus.entry(edge.from.action()).or_default() -= edge.weight;
    }
    let overdrawn: f64 =
        surplus.iter().filter(|own| own.0.is_some()).map(|own| (-own.1).max(0.0)).sum();
    overdrawn <= 1e-3 * graph.total_weight()
}

/// The steps of so many cases. `None` if one case has too many.
fn simulated(model: &Model, cases: f64) -> Option<Graph> {
    const STEPS: u64 = 200_000;
    // An edge that no case happens to take stays, as a rare one.
    let rare =
        model.graph().probabilities().map(|(edge, chance)| ((edge.from, edge.to), chance / 100.0));
    let mut steps: BTreeMap<(Source, Target), f64> = rare.collect();
    let (mut agent, mut rng) = (model.agent().with_step_cap(10 * STEPS), seeded(0));
    let (mut last, mut done, mut ended) = (None, 0, 0.0);
    while done < STEPS || last.is_some() {
        let next = agent.step(&mut rng).ok()?;
        *steps.entry((last.into(), next.into())).or_default() += 1.0;
        (last, done, ended) = (next, done + 1, ended + f64::from(next.is_none()));
    }
    Graph::new(steps.into_iter().map(|((from, to), own)| Edge {
        from,
        to,
        weight: own * cases / ended,
    }))
    .ok()
}

#[test]
fn stated_weights_become_steps() {
    let population = Population::from_json(
        r#"{"format_version": 2, "types": [{"name": "guard", "weight": 1, "actions": ["patrol"], "edges": [
          {"from": null, "to": "patrol", "weight": 1},
          {"from": "patrol", "to": "patrol", "weight": 0.75}, {"from": "patrol", "to": null, "weight": 0.25}]}]}"#,
    );
    let graph = &flows(&population.unwrap())[0].graph;
    let patrols = graph.total_weight() / graph.weight_leaving(Source::Start) - 1.0;
    assert!((patrols - 4.0).abs() < 0.1, "{patrols}");
}
