use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::budget::Meter;
use super::{Budget, Domain, Heuristic, Outcome, Stop, bounded};

/// A*, with memory that is kept from one search to the next and no allocation per node.
///
/// With an admissible heuristic the answer is optimal. It need not be consistent: a state that is
/// reached again by a shorter path is expanded again. Memory grows with the states generated.
pub struct AStar<D: Domain> {
    nodes: Vec<Node<D>>,
    /// For each state, the node of the shortest known path to it.
    best: HashTable<u32>,
    /// The open nodes, by priority.
    levels: Vec<Level>,
    lowest: usize,
}

/// The open nodes of one priority, as a stack for each whole estimate, linked through
/// `Node::below`. Taking the lowest estimate first follows a promising path to its end.
#[derive(Clone, Copy, Default)]
struct Level {
    /// A bit for each stack that is not empty.
    filled: u32,
    tops: [u32; 31],
}

struct Node<D: Domain> {
    state: D::State,
    step: Option<D::Move>,
    parent: u32,
    below: u32,
    /// `NONE` once a shorter path to the state is known.
    cost: u32,
    estimate: f32,
}

const NONE: u32 = u32::MAX;
/// Priorities are rounded down to this fraction of a move, which cannot overestimate.
const STEPS_PER_MOVE: f32 = 16.0;

impl<D: Domain> Default for AStar<D> {
    fn default() -> Self {
        Self { nodes: Vec::new(), best: HashTable::new(), levels: Vec::new(), lowest: 0 }
    }
}

impl<D: Domain> AStar<D> {
    /// Searches from `start` for a goal.
    pub fn solve(
        &mut self,
        domain: &D,
        heuristic: &mut impl Heuristic<D>,
        start: D::State,
        budget: &Budget,
    ) -> Outcome<D::Move> {
        let mut meter = Meter::start(budget);
        let moves = self.run(domain, heuristic, start, &mut meter);
        meter.finish(moves, heuristic.is_admissible())
    }

    fn run(
        &mut self,
        domain: &D,
        heuristic: &mut impl Heuristic<D>,
        start: D::State,
        meter: &mut Meter,
    ) -> Result<Vec<D::Move>, Stop> {
        self.nodes.clear();
        self.best.clear();
        self.levels.iter_mut().for_each(|level| level.filled = 0);
        self.lowest = usize::MAX;
        self.reach(start, None, NONE, 0, || heuristic.estimate(&start));
        while let Some(index) = self.pop() {
            let Node { state, step, cost, estimate, .. } = self.nodes[index as usize];
            if cost == NONE {
                continue;
            }
            if domain.is_goal(&state) {
                return Ok(self.path_to(index));
            }
            // Node numbers are 32 bits wide, which is a limit on memory too.
            let held = if self.nodes.len() < 1 << 31 {
                self.nodes.len() * (size_of::<Node<D>>() + 12)
            } else {
                usize::MAX
            };
            meter.expand(held)?;
            domain.successors(&state, step, |step, child| {
                self.reach(child, Some(step), index, cost + 1, || {
                    heuristic.estimate_after(estimate, step, &child)
                });
            });
        }
        Err(Stop::Exhausted)
    }

    /// Opens a node, unless the state was already reached as cheaply.
    #[inline(always)]
    fn reach(
        &mut self,
        state: D::State,
        step: Option<D::Move>,
        parent: u32,
        cost: u32,
        estimate: impl FnOnce() -> f32,
    ) {
        let (index, nodes) = (self.nodes.len() as u32, &mut self.nodes);
        let hash = |state: &D::State| FixedState::default().hash_one(state);
        let estimate = match self.best.entry(
            hash(&state),
            |&known| nodes[known as usize].state == state,
            |&known| hash(&nodes[known as usize].state),
        ) {
            Entry::Occupied(mut known) => {
                let old = &mut nodes[*known.get() as usize];
                if old.cost <= cost {
                    return;
                }
                (old.cost, *known.get_mut()) = (NONE, index);
                old.estimate
            }
            Entry::Vacant(vacancy) => {
                vacancy.insert(index);
                estimate()
            }
        };
        let priority = cost as usize * STEPS_PER_MOVE as usize
            + (bounded(estimate) * STEPS_PER_MOVE) as u32 as usize;
        if priority >= self.levels.len() {
            self.levels.resize(priority + 1, Level::default());
        }
        self.lowest = self.lowest.min(priority);
        let (level, stack) = (&mut self.levels[priority], (estimate as u32).min(30));
        let top = std::mem::replace(&mut level.tops[stack as usize], index);
        let below = if level.filled & 1 << stack == 0 { NONE } else { top };
        level.filled |= 1 << stack;
        nodes.push(Node { state, step, parent, below, cost, estimate });
    }

    #[inline]
    fn pop(&mut self) -> Option<u32> {
        while self.levels.get(self.lowest)?.filled == 0 {
            self.lowest += 1;
        }
        let level = &mut self.levels[self.lowest];
        let stack = level.filled.trailing_zeros() as usize;
        let index = level.tops[stack];
        level.tops[stack] = self.nodes[index as usize].below;
        level.filled ^= u32::from(level.tops[stack] == NONE) << stack;
        Some(index)
    }

    fn path_to(&self, index: u32) -> Vec<D::Move> {
        let back = std::iter::successors(self.nodes.get(index as usize), |node| {
            self.nodes.get(node.parent as usize)
        });
        let mut moves: Vec<_> = back.filter_map(|node| node.step).collect();
        moves.reverse();
        moves
    }
}
