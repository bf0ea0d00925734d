//! Makes some ways on more likely and others less, in the edges and in the rules alike.

use ethogram_graph::{Actions, Edge, Graph, Model, Next, Source, Target};

use super::rounded;
use crate::Error;

/// What a rule excludes stays excluded.
pub(super) fn tilted(
    model: &Model,
    actions: &Actions,
    factor: impl Fn(Source, Target) -> f64,
) -> Result<Model, Error> {
    let mut edges = Vec::new();
    for row in model.graph().rows() {
        let weights = tilted_row(row.iter().map(|edge| (edge.weight, factor(edge.from, edge.to))));
        edges.extend(row.iter().zip(weights).map(|(&edge, weight)| Edge { weight, ..edge }));
    }
    let mut details = model.details().clone();
    // Rules that have a baseline follow the edges by themselves.
    for decision in details.decisions.iter_mut().filter(|own| own.baseline.is_empty()) {
        let way = |next: &Next| {
            let ends = actions.node(&decision.at).zip(actions.node(&next.to));
            (next.weight, ends.map_or(1.0, |(from, to)| factor(from, to)))
        };
        for rule in &mut decision.rules {
            let weights = tilted_row(rule.next.iter().map(way));
            rule.next.iter_mut().zip(weights).for_each(|(next, weight)| next.weight = weight);
        }
    }
    Ok(Model::with_details(Graph::new(edges)?, details, actions)?)
}

/// Weights times their factors, with the sum that they had, since that says how far they are trusted.
fn tilted_row(ways: impl Iterator<Item = (f64, f64)> + Clone) -> Vec<f64> {
    let total: f64 = ways.clone().map(|(weight, _)| weight).sum();
    let mean = ways.clone().map(|(weight, factor)| weight / total * factor).sum::<f64>();
    let tilted = |(weight, factor): (f64, f64)| match factor / mean {
        change if (change - 1.0).abs() > 1e-9 => rounded(weight * change),
        _ => weight,
    };
    ways.map(tilted).collect()
}
