//! What all types do together, which each type falls back on where it has seen little.

use std::ops::Range;

use crate::model::{Program, Row};
use crate::{EdgeIndex, Graph, Population, Source, Target};

/// The steps that a row of stated chances is worth.
const STATED: f64 = 1000.0;

/// The number of steps behind a row.
pub(super) fn evidence(row: &Row) -> f64 {
    row.total.max(if row.counted { 0.0 } else { STATED }).min(1e12)
}

/// A type's edges, each with the steps behind it.
pub(super) fn steps_of(program: &Program) -> impl Iterator<Item = (Source, Target, f64)> {
    program.nodes.iter().zip(&program.rows).flat_map(move |(node, row)| {
        program.successors(row).map(move |(to, chance)| (node.source, to, chance * evidence(row)))
    })
}

/// Outcomes are numbered as [`Target::index`] does, and one more stands for all unknown actions.
#[derive(Debug)]
pub(super) struct Pool {
    graph: Graph,
    index: EdgeIndex,
    /// For each source, its edges and the steps that leave it.
    rows: Vec<(Range<usize>, f64)>,
    /// Each outcome's share of all steps.
    pub(super) frequency: Vec<f64>,
    /// Each outcome's share of the distinct edges. An action that follows many others is the
    /// likelier to follow a new one (Kneser and Ney).
    pub(super) continuation: Vec<f64>,
    most_continued: Target,
}

impl Pool {
    pub(super) fn new(population: &Population) -> Self {
        let action_count = population.actions().len();
        let steps = population.types().iter().flat_map(|kind| steps_of(&kind.model.program));
        let edges = steps.map(|(from, to, weight)| crate::Edge { from, to, weight });
        let graph = Graph::of_valid(edges.collect());
        let mut index = EdgeIndex::new(action_count);
        let mut rows = vec![(0..0, 0.0); action_count + 1];
        // One step is spread over all outcomes, so that none is impossible.
        let mut frequency = vec![1.0 / (action_count + 2) as f64; action_count + 2];
        let mut continuation = frequency.clone();
        for (number, edge) in graph.edges().iter().enumerate() {
            index.insert((edge.from, edge.to));
            let (edges, steps) = &mut rows[edge.from.index()];
            *edges = if *steps == 0.0 { number } else { edges.start }..number + 1;
            *steps += edge.weight;
            frequency[edge.to.index()] += edge.weight;
            continuation[edge.to.index()] += 1.0;
        }
        for shares in [&mut frequency, &mut continuation] {
            let total: f64 = shares.iter().sum();
            for share in shares {
                *share /= total;
            }
        }
        let most_continued =
            (1..=action_count).max_by(|&a, &b| continuation[a].total_cmp(&continuation[b]));
        let most_continued = Target::from_index(most_continued.unwrap_or(0));
        Self { graph, index, rows, frequency, continuation, most_continued }
    }

    /// The number of outcomes.
    pub(super) fn width(&self) -> usize {
        self.frequency.len()
    }

    /// The edges that leave a source, and their steps in all.
    pub(super) fn row(&self, source: usize) -> (&[crate::Edge], f64) {
        self.rows
            .get(source)
            .map_or((&[], 0.0), |(edges, steps)| (&self.graph.edges()[edges.clone()], *steps))
    }

    /// What any type does after a source, and the action that follows the most others.
    pub(super) fn likely_after(&self, source: usize) -> impl Iterator<Item = Target> {
        self.row(source).0.iter().map(|edge| edge.to).chain([self.most_continued])
    }

    #[inline]
    pub(super) fn steps(&self, source: usize, outcome: usize) -> f64 {
        let edge = self.index.find((Source::from_index(source), Target::from_index(outcome)));
        edge.map_or(0.0, |edge| self.graph.edges()[edge].weight)
    }
}
