use foldhash::{HashMap, HashSet};

use crate::agent::Steps;
use crate::{ActionId, Actions, Agent, Error, Graph, Node};

/// How one type behaves: a graph that an [`Agent`] can follow from the start to the end.
#[derive(Clone, Debug)]
pub struct Model {
    graph: Graph,
    pub(crate) steps: Steps,
}

impl Model {
    /// Checks that the graph starts, and that the end can be reached from each of its nodes.
    pub fn new(graph: Graph, actions: &Actions) -> Result<Self, Error> {
        let nodes = graph.edges().iter().flat_map(|edge| [edge.from, edge.to]);
        if nodes.flatten().any(|action| action.index() >= actions.len()) {
            return Err(Error::Model("the graph has an action with no name".into()));
        }
        if graph.leaving(None).is_empty() {
            let cause = "no edge leaves the start; add one whose \"from\" is null";
            return Err(Error::Model(cause.into()));
        }
        if graph.weight(None, None) > 0.0 {
            let cause = "an edge leads from the start straight to the end; remove it";
            return Err(Error::Model(cause.into()));
        }
        if let Some(trap) = first_trap(&graph) {
            return Err(Error::Model(format!(
                "the end cannot be reached from {:?}; add an edge that leads on from it, \
                 or one whose \"to\" is null",
                actions.name(trap)
            )));
        }
        Ok(Self { steps: Steps::new(&graph), graph })
    }

    /// The model's graph.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// An agent at the start of this model.
    pub fn agent(&self) -> Agent<'_> {
        Agent::new(self)
    }

    pub(crate) fn renumbered(&self, ids: &[ActionId], actions: &Actions) -> Result<Self, Error> {
        Self::new(self.graph.renumbered(ids), actions)
    }
}

impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        self.graph == other.graph
    }
}

/// An action from which no path leads to the end. One with no way out at all is the likeliest
/// cause, so it comes before those that only lead to it.
fn first_trap(graph: &Graph) -> Option<ActionId> {
    let mut sources = HashMap::<Node, Vec<ActionId>>::default();
    for edge in graph.edges() {
        sources.entry(edge.to).or_default().extend(edge.from);
    }
    let (mut ending, mut open) = (HashSet::default(), vec![None]);
    while let Some(node) = open.pop() {
        let before = sources.get(&node).into_iter().flatten();
        open.extend(before.filter(|&&action| ending.insert(action)).map(|&action| Some(action)));
    }
    let nodes = graph.edges().iter().flat_map(|edge| [edge.from, edge.to]).flatten();
    nodes
        .filter(|action| !ending.contains(action))
        .min_by_key(|&action| !graph.leaving(Some(action)).iter().all(|edge| edge.to == edge.from))
}
