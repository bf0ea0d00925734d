//! MAGIC CLASS: a graph's distance from another, as one number for each destination.

use ethogram_graph::{ActionId, Graph, Observations, Target, transitions};
use ndarray::{Array1, Array2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::linear::Sparse;
use crate::{Error, Points};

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
        if edge.to.action().is_none_or(|action| action.index() < action_count) {
            sums[destination(edge.to, action_count)] += probability;
        }
    }
    sums
}

fn destination(node: Target, action_count: usize) -> usize {
    node.action().map_or(action_count, ActionId::index)
}

/// The distance vectors from a log's average graph to the graphs of single observations, which may
/// be of another log. Edges into actions that the first log lacks are not counted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DistanceVectors {
    /// In sorted order.
    actions: Vec<String>,
    average: Vec<f64>,
}

impl DistanceVectors {
    /// Builds the log's average graph.
    pub fn new(observations: &Observations) -> Self {
        let (actions, graph) =
            (observations.actions(), ethogram_magic::average_graph(observations));
        Self {
            actions: actions.names().map(str::to_owned).collect(),
            average: inflow(&graph, actions.len()).to_vec(),
        }
    }

    /// A vector has a number for each of these, and then one for the end.
    pub fn actions(&self) -> &[String] {
        &self.actions
    }

    /// Each case's vector, one at a time.
    pub fn rows(&self, observations: &Observations) -> impl Iterator<Item = Vec<f64>> {
        let columns = self.columns(observations);
        observations.cases().map(move |case| {
            let mut row = vec![0.0; self.actions.len() + 1];
            self.fill(&mut row, case.actions, &columns);
            row
        })
    }

    /// Each case's vector, one a row: the paper's feature matrix.
    ///
    /// It is dense, so it takes cases × actions numbers, and over 2³⁰ are refused. Clustering needs
    /// only [`magic_points`].
    pub fn matrix(&self, observations: &Observations) -> Result<Array2<f64>, Error> {
        let (cases, width, columns) =
            (observations.case_count(), self.actions.len() + 1, self.columns(observations));
        if cases.saturating_mul(width) > 1 << 30 {
            return Err(Error::TooManyNumbers { cases, width });
        }
        let mut cells = vec![0.0; cases * width];
        let rows = cells.par_chunks_mut(width).enumerate();
        rows.for_each(|(case, row)| self.fill(row, observations.case(case).actions, &columns));
        Ok(Array2::from_shape_vec((cases, width), cells).expect("the shape fits the cells"))
    }

    fn columns(&self, observations: &Observations) -> Vec<Option<usize>> {
        let column =
            |name: &str| self.actions.binary_search_by(|known| known.as_str().cmp(name)).ok();
        observations.actions().names().map(column).collect()
    }

    fn fill(&self, row: &mut [f64], sequence: &[ActionId], columns: &[Option<usize>]) {
        for (edge, probability) in ethogram_magic::observation_graph(sequence).probabilities() {
            if let Some(column) =
                edge.to.action().map_or(Some(self.actions.len()), |to| columns[to.index()])
            {
                row[column] += probability;
            }
        }
        row.iter_mut().zip(&self.average).for_each(|(cell, average)| *cell = average - *cell);
    }
}

/// One point for each variant, weighted by its count, in time and memory linear in the events.
///
/// These are the MAGIC CLASS vectors before they are subtracted from the average graph. That step
/// moves all alike and changes no distance between them, but it would make them dense.
pub fn magic_points(observations: &Observations) -> Points {
    let action_count = observations.actions().len();
    Points::from_sparse(magic_rows(observations, action_count, Some))
}

/// The same over another numbering, in which some actions may be unknown.
pub(crate) fn magic_rows(
    observations: &Observations,
    action_count: usize,
    renumber: impl Fn(ActionId) -> Option<ActionId> + Sync,
) -> Sparse {
    let weights = observations.variants().map(|variant| variant.count as f32).collect();
    Sparse::build(action_count + 1, weights, |variant, row| {
        let sequence = observations.variant(variant).actions;
        row.scratch.resize(observations.actions().len() + 1, 0);
        for (from, _) in transitions(sequence) {
            row.scratch[from.index()] += 1;
        }
        for (from, to) in transitions(sequence) {
            let known =
                to.action().map_or(Some(Target::End), |to| renumber(to).map(Target::Action));
            if let Some(to) = known {
                row.add(
                    destination(to, action_count) as u32,
                    1.0 / row.scratch[from.index()] as f32,
                );
            }
        }
        for (from, _) in transitions(sequence) {
            row.scratch[from.index()] = 0;
        }
    })
}
