use foldhash::HashMap;

use crate::{ActionId, Error, Node, node_index};

/// Start, end and actions as nodes, joined by weighted edges. It stores only the edges that occur.
///
/// A weight is a count when the graph was fitted. Probabilities are the weights that leave a
/// node, divided by their sum.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    edges: Vec<Edge>,
}

/// A transition and its weight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    /// The action before, or `None` for the start.
    pub from: Node,
    /// The action after, or `None` for the end.
    pub to: Node,
    /// How often it is taken, against the other edges that leave `from`.
    pub weight: f64,
}

impl Graph {
    /// A graph of these edges. Repeats are added up, and edges of weight 0 are dropped.
    pub fn new(edges: impl IntoIterator<Item = Edge>) -> Result<Self, Error> {
        let edges: Vec<Edge> = edges.into_iter().collect();
        edges.iter().try_for_each(|edge| check_weight(edge.weight))?;
        Ok(Self::of_valid(edges))
    }

    /// A graph of transition counts. Repeats are added up.
    pub fn from_counts(counts: impl IntoIterator<Item = ((Node, Node), u64)>) -> Self {
        let edge = |((from, to), count)| Edge { from, to, weight: count as f64 };
        Self::of_valid(counts.into_iter().map(edge).collect())
    }

    /// The sum of graphs over the same actions, such as the shards of a log.
    pub fn merge<'a>(graphs: impl IntoIterator<Item = &'a Graph>) -> Self {
        Self::of_valid(graphs.into_iter().flat_map(Graph::edges).copied().collect())
    }

    fn of_valid(mut edges: Vec<Edge>) -> Self {
        edges.retain(|edge| edge.weight > 0.0);
        edges.sort_by_key(|edge| (edge.from, edge.to));
        edges.dedup_by(|next, kept| {
            let same = (next.from, next.to) == (kept.from, kept.to);
            kept.weight += if same { next.weight } else { 0.0 };
            same
        });
        Self { edges }
    }

    /// All edges, sorted by source and then destination.
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// The edges grouped by their source. No group is empty.
    pub fn rows(&self) -> impl Iterator<Item = &[Edge]> {
        self.edges.chunk_by(|a, b| a.from == b.from)
    }

    /// The edges that leave a node, in logarithmic time.
    pub fn leaving(&self, from: Node) -> &[Edge] {
        let first = self.edges.partition_point(|edge| edge.from < from);
        let rest = &self.edges[first..];
        &rest[..rest.partition_point(|edge| edge.from == from)]
    }

    /// The actions that an edge leaves, in order.
    pub fn actions(&self) -> impl Iterator<Item = ActionId> {
        self.rows().filter_map(|row| row[0].from)
    }

    /// The weight of an edge, or 0.
    pub fn weight(&self, from: Node, to: Node) -> f64 {
        let found = self.edges.binary_search_by_key(&(from, to), |edge| (edge.from, edge.to));
        found.map_or(0.0, |index| self.edges[index].weight)
    }

    /// The chance that `to` follows `from`, or 0.
    pub fn probability(&self, from: Node, to: Node) -> f64 {
        let weight = self.weight(from, to);
        if weight > 0.0 { weight / total_weight(self.leaving(from)) } else { 0.0 }
    }

    /// Every edge with its probability.
    pub fn probabilities(&self) -> impl Iterator<Item = (Edge, f64)> {
        self.rows().flat_map(|row| {
            let total = total_weight(row);
            row.iter().map(move |edge| (*edge, edge.weight / total))
        })
    }

    /// The same graph over other ids.
    pub(crate) fn renumbered(&self, ids: &[ActionId]) -> Self {
        let node = |node: Node| node.map(|action| ids[action.index()]);
        let edge = |edge: &Edge| Edge { from: node(edge.from), to: node(edge.to), ..*edge };
        Self::of_valid(self.edges.iter().map(edge).collect())
    }
}

pub(crate) fn total_weight(edges: &[Edge]) -> f64 {
    edges.iter().map(|edge| edge.weight).sum()
}

/// The upper bound keeps every sum of weights finite.
pub(crate) fn check_weight(weight: f64) -> Result<(), Error> {
    if (0.0..=1e100).contains(&weight) { Ok(()) } else { Err(Error::Weight(weight)) }
}

/// Numbers the distinct edges from 0, in order of first appearance.
#[derive(Clone, Debug)]
pub struct EdgeIndex {
    edges: Vec<(Node, Node)>,
    width: usize,
    /// With few actions, a table of all pairs is several times faster than hashing.
    table: Vec<u32>,
    map: HashMap<(Node, Node), u32>,
}

impl EdgeIndex {
    const ABSENT: u32 = u32::MAX;
    const WIDEST_TABLE: usize = 512;

    /// An empty index for edges among `action_count` actions.
    pub fn new(action_count: usize) -> Self {
        let width = if action_count < Self::WIDEST_TABLE { action_count + 1 } else { 0 };
        let table = vec![Self::ABSENT; width * width];
        Self { edges: Vec::new(), width, table, map: HashMap::default() }
    }

    #[inline]
    fn cell(&self, (from, to): (Node, Node)) -> Option<usize> {
        let (row, column) = (node_index(from), node_index(to));
        (row.max(column) < self.width).then(|| row * self.width + column)
    }

    /// The number of an edge, which is new if it was not seen before.
    #[inline]
    pub fn insert(&mut self, edge: (Node, Node)) -> usize {
        let number = match self.cell(edge) {
            Some(cell) => &mut self.table[cell],
            None => self.map.entry(edge).or_insert(Self::ABSENT),
        };
        if *number == Self::ABSENT {
            *number = self.edges.len() as u32;
            self.edges.push(edge);
        }
        *number as usize
    }

    /// The number of an edge, if it was seen.
    #[inline]
    pub fn find(&self, edge: (Node, Node)) -> Option<usize> {
        let number = match self.cell(edge) {
            Some(cell) => self.table[cell],
            None => *self.map.get(&edge)?,
        };
        (number != Self::ABSENT).then_some(number as usize)
    }

    /// The edges in the order of their numbers.
    pub fn edges(&self) -> &[(Node, Node)] {
        &self.edges
    }
}
