//! MAGIC CLASS: a graph's distance from another, as one number for each destination.

use ethogram_graph::{ActionId, Graph, Node, Observations, node_index, transitions};
use ndarray::{Array1, Array2, ArrayViewMut1};
use rayon::prelude::*;

use crate::Points;
use crate::linear::Sparse;

/// The distance vector from graph `a` to graph `b`: for each action and then the end, the
/// probabilities of the edges into it in `a`, less those in `b` (the paper's Equation 4.1).
///
/// Takes time linear in the edges. Edges into actions past `action_count` are not counted.
pub fn distance_vector(a: &Graph, b: &Graph, action_count: usize) -> Array1<f64> {
    inflow(a, action_count) - inflow(b, action_count)
}

fn inflow(graph: &Graph, action_count: usize) -> Array1<f64> {
    let mut sums = Array1::zeros(action_count + 1);
    for (edge, probability) in graph.probabilities() {
        if edge.to.is_none_or(|action| action.index() < action_count) {
            sums[destination(edge.to, action_count)] += probability;
        }
    }
    sums
}

fn destination(node: Node, action_count: usize) -> usize {
    node.map_or(action_count, ActionId::index)
}

/// The distance vectors from a log's average graph to the graphs of single observations.
pub struct DistanceVectors {
    average: Array1<f64>,
}

impl DistanceVectors {
    /// Builds the log's average graph.
    pub fn new(observations: &Observations) -> Self {
        Self {
            average: inflow(
                &ethogram_magic::average_graph(observations),
                observations.actions().len(),
            ),
        }
    }

    /// The vector of one sequence of the log's actions.
    pub fn of(&self, sequence: &[ActionId]) -> Array1<f64> {
        &self.average - inflow(&ethogram_magic::observation_graph(sequence), self.average.len() - 1)
    }
}

/// Every case's distance vector from the average graph, one a row: the paper's feature matrix.
///
/// It is dense, so it takes cases × actions numbers. Clustering needs only [`magic_points`].
pub fn distance_matrix(observations: &Observations) -> Array2<f64> {
    let (vectors, width) = (DistanceVectors::new(observations), observations.actions().len() + 1);
    let mut cells = vec![0.0; observations.case_count() * width];
    cells.par_chunks_mut(width).enumerate().for_each(|(case, row)| {
        ArrayViewMut1::from(row).assign(&vectors.of(observations.case(case).actions));
    });
    Array2::from_shape_vec((observations.case_count(), width), cells)
        .expect("the shape fits the cells")
}

/// One point for each variant, weighted by its count, in time and memory linear in the events.
///
/// These are the MAGIC CLASS vectors before they are subtracted from the average graph. That step
/// moves all alike and changes no distance between them, but it would make them dense.
pub fn magic_points(observations: &Observations) -> Points {
    let action_count = observations.actions().len();
    Points::from_sparse(magic_rows(observations, action_count, |action| action))
}

/// The same over another numbering, in which an id of `action_count` or more is an unknown action.
pub(crate) fn magic_rows(
    observations: &Observations,
    action_count: usize,
    renumber: impl Fn(ActionId) -> ActionId + Sync,
) -> Sparse {
    let weights = observations.variants().map(|variant| variant.count as f32).collect();
    Sparse::build(action_count + 1, weights, |variant, row| {
        let sequence = observations.variant(variant).actions;
        row.scratch.resize(observations.actions().len() + 1, 0);
        transitions(sequence).for_each(|(from, _)| row.scratch[node_index(from)] += 1);
        for (from, to) in transitions(sequence) {
            let to = to.map(&renumber);
            if to.is_none_or(|action| action.index() < action_count) {
                row.add(
                    destination(to, action_count) as u32,
                    1.0 / row.scratch[node_index(from)] as f32,
                );
            }
        }
        transitions(sequence).for_each(|(from, _)| row.scratch[node_index(from)] = 0);
    })
}
