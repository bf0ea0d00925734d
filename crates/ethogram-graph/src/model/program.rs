//! A model in the form that agents and scorers run.

use std::ops::Range;

use foldhash::HashMap;

use super::memory::{Memory, STEPS};
use super::{Ending, Input};
use crate::{ActionId, Node};

/// State 0 is the start, and row `i` is the plain distribution of state `i`. Rules' rows follow.
#[derive(Clone, Debug, Default)]
pub(crate) struct Program {
    pub(crate) states: Vec<State>,
    pub(crate) rows: Vec<Row>,
    /// The successors of all rows, other than the end.
    pub(crate) slots: Vec<Slot>,
    /// For each decision point, the register that counts its rounds, if they can be set.
    pub(crate) cycles: Vec<Option<usize>>,
    pub(super) tests: Vec<Test>,
    pub(super) state_of_action: HashMap<ActionId, u32>,
    pub(super) registers: usize,
    pub(super) ending: Vec<Ending>,
    pub(super) rules_until: f64,
    /// For each input, its levels with their cumulative shares.
    pub(crate) input_draws: Vec<Vec<(f64, f64)>>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    pub(crate) node: Node,
    pub(crate) decision: Option<usize>,
    pub(super) entry: Option<Target>,
    /// The counters that arriving here changes, as `register * kept + added`.
    pub(super) updates: Vec<Update>,
    /// The inputs that arriving here may change, with the chance that it does.
    pub(crate) redraws: Vec<(usize, f64)>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Update {
    pub(super) register: usize,
    pub(super) kept: f64,
    pub(super) added: f64,
}

/// A distribution over what comes next.
#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub(crate) slots: Range<u32>,
    pub(crate) end_chance: f64,
    /// The sum of its weights.
    pub(crate) total: f64,
    /// Whether those are counts, and not someone's stated chances.
    pub(crate) counted: bool,
    pub(crate) state: u32,
    pub(super) rule: Option<(usize, usize)>,
    /// In a cycle: the rows of only its successors that leave, and of only those that go again.
    pub(crate) parts: [Option<u32>; 2],
}

/// One successor of a row, and a column of Walker's alias table over them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    /// Out of 2³²: below it the slot's own successor is taken, and otherwise its alias.
    pub(crate) threshold: u32,
    /// Actions with their states: its own, and the alias.
    pub(crate) outcomes: [(ActionId, u32); 2],
    /// The chance of its own successor.
    pub(crate) chance: f64,
}

/// Every condition comes down to a register within bounds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Test {
    pub(super) register: usize,
    pub(super) low: f64,
    pub(super) high: f64,
    /// Where to go if it fails, and if it holds.
    pub(super) targets: [Target; 2],
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Target {
    Test(u32),
    Row(u32),
}

impl Program {
    /// Whether nothing but the current action matters.
    #[inline]
    pub(crate) fn is_plain(&self) -> bool {
        self.cycles.is_empty() && self.ending.is_empty()
    }

    pub(crate) fn state_of(&self, node: Node) -> Option<u32> {
        node.map_or(Some(0), |action| self.state_of_action.get(&action).copied())
    }

    /// What follows a row, each with its chance and the state that it leads to.
    pub(crate) fn successors(
        &self,
        row: &Row,
    ) -> impl Iterator<Item = (Node, f64, Option<u32>)> + use<'_> {
        let slots = self.slots[row.slots.start as usize..row.slots.end as usize].iter();
        let actions =
            slots.map(|slot| (Some(slot.outcomes[0].0), slot.chance, Some(slot.outcomes[0].1)));
        actions.chain((row.end_chance > 0.0).then_some((None, row.end_chance, None)))
    }

    /// The row that decides what follows a state.
    #[inline]
    pub(crate) fn row_for(&self, state: u32, memory: &Memory) -> usize {
        let Some(mut target) = self.states[state as usize]
            .entry
            .filter(|_| memory.registers[STEPS] < self.rules_until)
        else {
            return state as usize;
        };
        loop {
            let test = match target {
                Target::Row(row) => return row as usize,
                Target::Test(test) => &self.tests[test as usize],
            };
            let value = memory.registers[test.register];
            // An input that the log does not have leaves the choice to the plain graph.
            if value.is_nan() {
                return state as usize;
            }
            target = test.targets[usize::from((test.low <= value) & (value <= test.high))];
        }
    }

    pub(super) fn draws_of(input: &Input) -> Vec<(f64, f64)> {
        let (total, mut passed) = (input.values.iter().map(|(_, weight)| weight).sum::<f64>(), 0.0);
        let filled = input.values.iter().filter(|(_, weight)| *weight > 0.0);
        let draw = |(value, weight): &(String, f64)| {
            passed += weight;
            (input.level(value), passed / total)
        };
        filled.map(draw).collect()
    }
}
