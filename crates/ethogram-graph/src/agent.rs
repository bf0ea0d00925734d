use rand::RngCore;

use crate::graph::total_weight;
use crate::{ActionId, Edge, Graph, Model, Node};

/// Walks a [`Model`]: each step takes constant time and allocates nothing.
#[derive(Clone, Debug)]
pub struct Agent<'a> {
    steps: &'a Steps,
    row: Row,
}

impl<'a> Agent<'a> {
    pub(crate) fn new(model: &'a Model) -> Self {
        Self { steps: &model.steps, row: model.steps.start }
    }

    /// Draws the next action, or `None` at the end, after which the agent is at the start again.
    #[inline]
    pub fn step(&mut self, rng: &mut impl RngCore) -> Node {
        let draw = rng.next_u64();
        let column = ((draw >> 32) * u64::from(self.row.len)) >> 32;
        let slot = &self.steps.slots[self.row.first as usize + column as usize];
        let outcome = slot.outcomes[usize::from(draw as u32 >= slot.threshold)];
        self.row = outcome.row;
        outcome.action
    }
}

/// Walker's alias tables for every node of a graph.
#[derive(Clone, Debug)]
pub(crate) struct Steps {
    slots: Vec<Slot>,
    start: Row,
}

#[derive(Clone, Copy, Debug)]
struct Row {
    first: u32,
    len: u32,
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    /// Out of 2³²: below it the first outcome is taken.
    threshold: u32,
    outcomes: [Outcome; 2],
}

#[derive(Clone, Copy, Debug)]
struct Outcome {
    action: Option<ActionId>,
    row: Row,
}

impl Steps {
    pub(crate) fn new(graph: &Graph) -> Self {
        let row = |node: Node| Row {
            first: graph.edges().partition_point(|edge| edge.from < node) as u32,
            len: graph.leaving(node).len() as u32,
        };
        let outcome = |edge: &Edge| Outcome { action: edge.to, row: row(edge.to) };
        let slots = graph.rows().flat_map(|edges| alias_slots(edges, outcome)).collect();
        Self { slots, start: row(None) }
    }
}

fn alias_slots(edges: &[Edge], outcome: impl Fn(&Edge) -> Outcome) -> Vec<Slot> {
    let total = total_weight(edges);
    let mut mass: Vec<f64> = edges.iter().map(|e| e.weight / total * edges.len() as f64).collect();
    let mut slots: Vec<Slot> =
        edges.iter().map(|edge| Slot { threshold: 0, outcomes: [outcome(edge); 2] }).collect();
    let (mut light, mut heavy): (Vec<_>, Vec<_>) = (0..edges.len()).partition(|&i| mass[i] < 1.0);
    while let (Some(small), Some(&large)) = (light.pop(), heavy.last()) {
        // At least 1, so that an edge of any weight can be taken.
        slots[small].threshold = ((mass[small] * 2f64.powi(32)) as u32).max(1);
        slots[small].outcomes[1] = slots[large].outcomes[0];
        mass[large] -= 1.0 - mass[small];
        if mass[large] < 1.0 {
            light.extend(heavy.pop());
        }
    }
    slots
}
