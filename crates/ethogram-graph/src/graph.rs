use foldhash::{HashMap, HashSet};

use crate::sorting::sort_by;
use crate::{ActionId, Error, Source, Target};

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
    /// The action before, or the start.
    pub from: Source,
    /// The action after, or the end.
    pub to: Target,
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
    pub fn from_counts(counts: impl IntoIterator<Item = ((Source, Target), u64)>) -> Self {
        let edge = |((from, to), count)| Edge { from, to, weight: count as f64 };
        Self::of_valid(counts.into_iter().map(edge).collect())
    }

    /// The sum of graphs over the same actions, such as the shards of a log.
    pub fn merge<'a>(graphs: impl IntoIterator<Item = &'a Graph>) -> Self {
        Self::of_valid(graphs.into_iter().flat_map(Graph::edges).copied().collect())
    }

    pub(crate) fn of_valid(mut edges: Vec<Edge>) -> Self {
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
    pub fn leaving(&self, from: impl Into<Source>) -> &[Edge] {
        let from = from.into();
        let first = self.edges.partition_point(|edge| edge.from < from);
        let rest = &self.edges[first..];
        &rest[..rest.partition_point(|edge| edge.from == from)]
    }

    /// The weight of all edges that leave a node.
    pub fn weight_leaving(&self, from: impl Into<Source>) -> f64 {
        total_weight(self.leaving(from))
    }

    /// The weight of all edges.
    pub fn total_weight(&self) -> f64 {
        total_weight(&self.edges)
    }

    /// The actions that an edge leaves, in order.
    pub fn actions(&self) -> impl Iterator<Item = ActionId> {
        self.rows().filter_map(|row| row[0].from.action())
    }

    /// The weight of an edge, or 0.
    pub fn weight(&self, from: impl Into<Source>, to: impl Into<Target>) -> f64 {
        let wanted = (from.into(), to.into());
        let found = self.edges.binary_search_by_key(&wanted, |edge| (edge.from, edge.to));
        found.map_or(0.0, |index| self.edges[index].weight)
    }

    /// The chance that `to` follows `from`, or 0.
    pub fn probability(&self, from: impl Into<Source>, to: impl Into<Target>) -> f64 {
        let from = from.into();
        let weight = self.weight(from, to);
        if weight > 0.0 { weight / self.weight_leaving(from) } else { 0.0 }
    }

    /// Every edge with its probability.
    pub fn probabilities(&self) -> impl Iterator<Item = (Edge, f64)> {
        self.rows().flat_map(|row| {
            let total = total_weight(row);
            row.iter().map(move |edge| (*edge, edge.weight / total))
        })
    }

    /// The actions from which no path leads to the end. One with no way out at all is the likeliest
    /// cause, so it comes before those that only lead to it.
    pub fn traps(&self) -> Vec<ActionId> {
        let mut sources = HashMap::<Target, Vec<ActionId>>::default();
        for edge in &self.edges {
            sources.entry(edge.to).or_default().extend(edge.from.action());
        }
        let mut ending = HashSet::default();
        let mut unvisited = vec![Target::End];
        while let Some(node) = unvisited.pop() {
            let before = sources.get(&node).into_iter().flatten().copied();
            unvisited.extend(before.filter(|&action| ending.insert(action)).map(Target::Action));
        }
        let actions = self.actions().chain(sources.keys().filter_map(|node| node.action()));
        let mut traps: Vec<ActionId> = actions.filter(|action| !ending.contains(action)).collect();
        sort_by(&mut traps, |&a, &b| (self.leads_on(a), a).cmp(&(self.leads_on(b), b)));
        traps.dedup();
        traps
    }

    /// Whether an edge leads from an action to anything but itself.
    pub(crate) fn leads_on(&self, action: ActionId) -> bool {
        self.leaving(action).iter().any(|edge| edge.to != action.into())
    }

    /// The same graph over other ids, which each of its actions has.
    #[doc(hidden)]
    pub fn renumbered(&self, ids: &[Option<ActionId>]) -> Self {
        let id = |action: Option<ActionId>| ids[action?.index()];
        let edge = |edge: &Edge| Edge {
            from: id(edge.from.action()).into(),
            to: id(edge.to.action()).into(),
            weight: edge.weight,
        };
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
