//! The chance that an action is still to come.

use std::sync::OnceLock;

use ethogram_graph::{ActionId, Graph, Target};
use foldhash::HashMap;

use super::futures::Futures;
use super::tree::{Examples, Tree};

/// For one action and one type: the chance that it comes later, in a case that first does another.
#[derive(Debug)]
pub(super) struct ReachTrees {
    action: ActionId,
    /// For each visit, whether the action was done before, and whether it is done after.
    marks: Vec<[bool; 2]>,
    trees: Vec<OnceLock<Tree<f64>>>,
}

/// Whether the action was done before is one more answer, since habits may depend on that.
impl Examples for (&Futures, &ReachTrees) {
    fn width(&self) -> usize {
        self.0.width() + 1
    }

    fn answers(&self, visit: u32) -> impl Iterator<Item = u8> {
        self.0.answers(visit).iter().copied().chain([self.1.marks[visit as usize][0].into()])
    }

    fn target(&self, visit: u32) -> f32 {
        self.1.marks[visit as usize][1].into()
    }
}

impl ReachTrees {
    pub(super) fn new(futures: &Futures, action: ActionId) -> Self {
        let mut marks = Vec::with_capacity(futures.visits.len());
        for visits in futures.cases.iter().map(|case| &futures.visits[case.clone()]) {
            let first = visits.iter().position(|visit| visit.at == action).unwrap_or(usize::MAX);
            let last = visits.iter().rposition(|visit| visit.next == action);
            marks.extend((0..visits.len()).map(|step| [step >= first, Some(step) <= last]));
        }
        Self { action, marks, trees: futures.nodes.iter().map(|_| OnceLock::new()).collect() }
    }

    /// `done` says whether the case has done the action.
    pub(super) fn chance(
        &self,
        futures: &Futures,
        node: usize,
        answers: &[f32],
        done: bool,
        silence: Option<f64>,
    ) -> f64 {
        let examples = (futures, self);
        let bucket = |answer| {
            if answer < answers.len() { futures.buckets(answers)(answer) } else { done.into() }
        };
        let grow = || {
            let mut visits = futures.nodes[node].visits.clone();
            visits.retain(|&visit| futures.visits[visit as usize].next != self.action);
            Tree::grow(visits, &examples, futures.nodes[node].alike)
        };
        *self.trees[node].get_or_init(grow).summary(bucket, futures.outlasts(silence), |visits| {
            visits.iter().map(|&visit| f64::from(examples.target(visit))).sum::<f64>()
                / visits.len().max(1) as f64
        })
    }
}

/// In a plain chain, the chance that an action comes after each other one. They solve a linear system,
/// here by the iteration of Gauss and Seidel. `None` if that settles too slowly.
pub(super) fn in_plain_chain(graph: &Graph, action: ActionId) -> Option<HashMap<ActionId, f64>> {
    const MOST_WORK: usize = 20_000_000;
    let mut chances: HashMap<ActionId, f64> =
        graph.actions().map(|own| (own, f64::from(own == action))).collect();
    for _ in 0..MOST_WORK / graph.edges().len() {
        let mut change = 0.0f64;
        for row in graph.rows() {
            let Some(from) = row[0].from.action().filter(|&from| from != action) else { continue };
            let (mut reaching, mut leaving) = (0.0, 0.0);
            for edge in row.iter().filter(|edge| edge.to != Target::Action(from)) {
                reaching += edge.weight * edge.to.action().map_or(0.0, |to| chances[&to]);
                leaving += edge.weight;
            }
            let before = chances.insert(from, reaching / leaving).unwrap_or(0.0);
            change = change.max(reaching / leaving - before);
        }
        if change < 1e-12 {
            return Some(chances);
        }
    }
    None
}
