use std::collections::BTreeMap;

use crate::graph::total_weight;
use crate::{ActionId, Graph, Node, Population};

/// Something that one type does at least a fifth more often than the others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contrast<T> {
    /// The transition or action.
    pub what: T,
    /// Times per observation in this type.
    pub inside: f64,
    /// Times per observation in all other types.
    pub outside: f64,
    /// How well it tells the type from the others; only the order means anything.
    pub strength: f64,
}

impl Population {
    /// The transitions that set a fitted type apart, strongest first. With one type there are
    /// none. Panics past the last type.
    pub fn transition_contrasts(&self, kind: usize) -> Vec<Contrast<(Node, Node)>> {
        self.contrasts(kind, |from, to| Some((from, to)))
    }

    /// The actions that set a fitted type apart, strongest first. Panics past the last type.
    pub fn action_contrasts(&self, kind: usize) -> Vec<Contrast<ActionId>> {
        self.contrasts(kind, |_, to| to)
    }

    fn contrasts<T: Ord + Copy>(
        &self,
        kind: usize,
        key: impl Fn(Node, Node) -> Option<T>,
    ) -> Vec<Contrast<T>> {
        let graph = |index: usize| self.types()[index].model.graph();
        let others = || (0..self.types().len()).filter(|&other| other != kind).map(graph);
        let mut weights = BTreeMap::<T, f64>::new();
        for edge in graph(kind).edges() {
            if let Some(what) = key(edge.from, edge.to) {
                *weights.entry(what).or_default() += edge.weight;
            }
        }
        let (keys, inside): (Vec<T>, Vec<f64>) = weights.into_iter().unzip();
        let mut outside = vec![0.0; keys.len()];
        for edge in others().flat_map(Graph::edges) {
            if let Some(Ok(index)) = key(edge.from, edge.to).map(|what| keys.binary_search(&what)) {
                outside[index] += edge.weight;
            }
        }
        let cases = |graph: &Graph| total_weight(graph.leaving(None));
        let steps = |graph: &Graph| total_weight(graph.edges());
        let (own_cases, own_steps) = (cases(graph(kind)), steps(graph(kind)));
        let other_cases: f64 = others().map(cases).sum();
        let other_steps: f64 = others().map(steps).sum();
        let contrast = |index: usize| {
            // Shares of all steps, so that a type is not set apart by merely being long.
            let own = inside[index] / own_steps;
            let other = (outside[index] + 1.0) / (other_steps + 1.0);
            Contrast {
                what: keys[index],
                inside: inside[index] / own_cases,
                outside: outside[index] / other_cases,
                strength: own.sqrt() - other.sqrt(),
            }
        };
        let telling =
            |found: &Contrast<T>| found.strength > 0.0 && found.inside > 1.2 * found.outside;
        let mut found: Vec<_> = (0..keys.len()).map(contrast).filter(telling).collect();
        found.sort_by(|a, b| b.strength.total_cmp(&a.strength));
        found
    }
}
