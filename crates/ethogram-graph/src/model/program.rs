//! A model in the form that agents and scorers run.

use std::ops::Range;

use super::individuals::Habits;
use super::timers::Timers;
use super::{Ending, Input, Levels, RuleId};
use crate::sorting::sort_by;
use crate::{ActionId, History, Probe, Questionnaire, Source, State, Target};

/// Row `i` is the plain distribution of state `i`. The rules' rows follow.
#[derive(Clone, Debug, Default)]
pub(crate) struct Program {
    pub(crate) questionnaire: Questionnaire,
    /// One for each state.
    pub(crate) nodes: Vec<Node>,
    pub(crate) rows: Vec<Row>,
    /// The successors of all rows, other than the end.
    pub(crate) slots: Vec<Slot>,
    /// For each decision point, its cycle, if the rounds can be set.
    pub(crate) cycles: Vec<Option<Cycle>>,
    pub(crate) inputs: Vec<InputTable>,
    pub(crate) timers: Timers,
    pub(crate) habits: Habits,
    pub(super) tests: Vec<Test>,
    pub(super) ending: Vec<Ending>,
    pub(crate) rules_until: f64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Node {
    pub(crate) source: Source,
    pub(crate) decision: Option<usize>,
    pub(super) entry: Option<Branch>,
    /// The inputs that arriving here may change, with the chance that it does.
    pub(crate) redraws: Vec<(usize, f64)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cycle {
    /// The rounds done.
    pub(crate) rounds: Probe,
    /// The most rounds that any of its rules asks about.
    pub(crate) most_asked: f64,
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
    pub(crate) state: State,
    pub(crate) rule: Option<RuleId>,
    /// In a cycle: the rows of only its successors that leave, and of only those that go again.
    pub(crate) parts: [Option<u32>; 2],
}

/// One successor of a row, and a column of Walker's alias table over them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    /// Out of 2³²: below it the slot's own successor is taken, and otherwise its alias.
    pub(crate) threshold: u32,
    /// Actions with their states: its own, and the alias.
    pub(crate) outcomes: [(ActionId, State); 2],
    /// The chance of its own successor.
    pub(crate) chance: f64,
}

/// Every condition comes down to an answer within bounds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bounds {
    pub(super) probe: Probe,
    pub(super) low: f64,
    pub(super) high: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Test {
    pub(super) bounds: Bounds,
    /// Where to go if it fails, and if it holds.
    pub(super) branches: [Branch; 2],
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Branch {
    Test(u32),
    Row(u32),
}

impl Row {
    #[inline]
    pub(crate) fn slot_range(&self) -> Range<usize> {
        self.slots.start as usize..self.slots.end as usize
    }
}

impl Program {
    /// Whether nothing but the current action matters.
    #[inline]
    pub(crate) fn is_plain(&self) -> bool {
        self.cycles.is_empty() && self.ending.is_empty() && self.inputs.is_empty()
    }

    /// What follows a row, each with its chance.
    pub(crate) fn successors(&self, row: &Row) -> impl Iterator<Item = (Target, f64)> + use<'_> {
        let slots = self.slots[row.slot_range()].iter();
        let actions = slots.map(|slot| (Target::Action(slot.outcomes[0].0), slot.chance));
        actions.chain((row.end_chance > 0.0).then_some((Target::End, row.end_chance)))
    }

    /// One of a row's actions with its state, given an even draw.
    #[inline]
    pub(crate) fn choose(&self, row: &Row, draw: u32) -> (ActionId, State) {
        let spot = u64::from(draw) * u64::from(row.slots.end - row.slots.start);
        let slot = &self.slots[row.slots.start as usize + (spot >> 32) as usize];
        slot.outcomes[usize::from(spot as u32 >= slot.threshold)]
    }

    /// The row that decides what follows a state.
    #[inline]
    pub(crate) fn row_for(&self, state: State, history: &History) -> usize {
        let entry = self.nodes[state.index()].entry;
        let entry = entry.filter(|_| history.steps() < self.rules_until);
        entry.and_then(|entry| self.follow(entry, history)).unwrap_or(state.index())
    }

    /// The row that some rules lead to; `None` if they ask about something that the log does not have.
    #[inline]
    pub(super) fn follow(&self, mut branch: Branch, history: &History) -> Option<usize> {
        loop {
            let Test { bounds, branches } = match branch {
                Branch::Row(row) => return Some(row as usize),
                Branch::Test(test) => &self.tests[test as usize],
            };
            let answer = history.answer(bounds.probe);
            if answer.is_nan() {
                return None;
            }
            branch = branches[usize::from((bounds.low <= answer) & (answer <= bounds.high))];
        }
    }

    /// What the weight of the end is multiplied by.
    #[inline]
    pub(crate) fn end_factor(&self, history: &History) -> f64 {
        let steps = history.steps() as u32;
        let reached = self.ending.partition_point(|ending| ending.steps_at_least <= steps);
        reached.checked_sub(1).map_or(1.0, |last| self.ending[last].factor)
    }
}

/// An input's values as levels.
#[derive(Clone, Debug)]
pub(crate) struct InputTable {
    pub(crate) levels: Levels,
    /// Its level until it is first drawn, if that is not at the start.
    pub(crate) at_start: Option<f64>,
    /// Levels with their cumulative shares, and their positions among the values.
    draws: Vec<(f64, f64, usize)>,
    /// Levels in order, with their factors.
    shifts: Vec<(f64, f64)>,
    numeric: bool,
}

impl InputTable {
    pub(super) fn new(input: &Input) -> Self {
        let levels = Levels::new(input);
        let total: f64 = input.values.iter().map(|(_, weight)| weight).sum();
        let mut draws = Vec::new();
        let mut passed = 0.0;
        for (position, (value, weight)) in
            input.values.iter().enumerate().filter(|(_, (_, weight))| *weight > 0.0)
        {
            passed += weight;
            draws.push((levels.of(value), passed / total, position));
        }
        let mut shifts: Vec<_> =
            input.shifts.iter().map(|(value, factor)| (levels.of(value), *factor)).collect();
        sort_by(&mut shifts, |a, b| a.0.total_cmp(&b.0));
        let at_start = input.starts_missing.then(|| levels.of(""));
        Self { levels, at_start, draws, shifts, numeric: input.numeric }
    }

    /// The level that this share of the draws lies below, and the position of its value.
    pub(crate) fn level_at(&self, share: f64) -> (f64, usize) {
        let place = self.draws.partition_point(|&(_, passed, _)| passed <= share);
        let (level, _, position) = self.draws[place.min(self.draws.len() - 1)];
        (level, position)
    }

    /// The factor on the type's weight. A number below all ranges is in the lowest.
    pub(crate) fn shift(&self, level: f64) -> f64 {
        let found = if self.numeric && level.is_finite() {
            let ranges = || self.shifts.iter().filter(|(lowest, _)| lowest.is_finite());
            ranges().rfind(|&&(lowest, _)| lowest <= level).or(ranges().next())
        } else {
            self.shifts.iter().find(|&&(known, _)| known == level)
        };
        found.map_or(1.0, |&(_, factor)| factor)
    }
}
