//! How the cases of one type differ from each other.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Program, Row};
use crate::{ActionId, History};

/// How the cases of one type differ from each other. By default they do not.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Individuals {
    /// The correlation between two waits of one case, from 0 to 1, beyond what the timing rules
    /// explain. At 1, a case that is slow once is slow throughout.
    #[serde(skip_serializing_if = "is_zero")]
    pub pace: f64,
    /// The same with what the rules explain, if that differs. It serves only to place cases.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overall_pace: Option<f64>,
    /// The correlation between two durations of one case.
    #[serde(skip_serializing_if = "is_zero")]
    pub work_pace: f64,
    /// For some actions, the strength of each case's [habit](Habit) of choosing them.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub habits_of: BTreeMap<String, f64>,
    /// For some actions, the strength of each case's habit in choosing what follows them.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub habits_after: BTreeMap<String, f64>,
}

fn is_zero(figure: &f64) -> bool {
    *figure == 0.0
}

impl Individuals {
    pub(crate) fn is_valid(&self) -> bool {
        let mut strengths = self.habits_of.values().chain(self.habits_after.values());
        [self.pace, self.work_pace, self.overall_pace.unwrap_or(0.0)]
            .iter()
            .all(|own| (0.0..=1.0).contains(own))
            && strengths.all(|strength| strength.abs() <= Habit::STRONGEST)
    }

    /// Every name of an action in it.
    pub(crate) fn actions(&self) -> impl Iterator<Item = &str> {
        self.habits_of.keys().chain(self.habits_after.keys()).map(String::as_str)
    }
}

/// How often one case has made a choice, and how often its type would have in its place.
///
/// Suppose that each case has a liking of its own for the choice, drawn from a gamma distribution with
/// mean 1 and the habit's strength as its variance. The factor is then the liking to expect after
/// the case so far. A strength below 0 makes a case shun what it has done.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Habit {
    /// The times that it was made.
    pub done: f32,
    /// The sum of its chances.
    pub expected: f32,
}

impl Habit {
    /// The largest strength, either way.
    pub const STRONGEST: f64 = 1000.0;
    /// Habits have no say among more choices than this, since each is weighed at every step.
    pub const MOST_CHOICES: usize = 128;

    /// What the choice's chance is multiplied by.
    #[inline]
    pub fn factor(self, strength: f32) -> f32 {
        let (liking, shunning) = (strength.max(0.0), (-strength).max(0.0));
        (1.0 + liking * self.done + shunning * self.expected)
            / (1.0 + liking * self.expected + shunning * self.done)
    }
}

/// A model's habits in the form that agents run. Habit 0 has no strength.
#[derive(Clone, Debug, Default)]
pub(crate) struct Habits {
    pub(crate) strengths: Vec<f32>,
    /// What each of the others is about: an action, and the one before it if that matters.
    pub(crate) choices: Vec<(Option<ActionId>, ActionId)>,
    /// For each slot, the habits of its action and of its edge.
    of_slot: Vec<[u32; 2]>,
    /// For each row, whether any habit has a say.
    in_row: Vec<bool>,
}

impl Habits {
    pub(super) fn new(
        program: &Program,
        individuals: &Individuals,
        actions: &crate::Actions,
    ) -> Self {
        if individuals.actions().next().is_none() {
            return Self::default();
        }
        let mut habits = Self {
            strengths: vec![0.0],
            of_slot: vec![[0; 2]; program.slots.len()],
            ..Self::default()
        };
        let mut known = foldhash::HashMap::default();
        for row in &program.rows {
            let from = program.nodes[row.state.index()].source.action();
            let after = from.and_then(|from| individuals.habits_after.get(actions.name(from)));
            let slots = Some(row.slot_range())
                .filter(|slots| (2..=Habit::MOST_CHOICES).contains(&slots.len()));
            for slot in slots.into_iter().flatten() {
                let to = program.slots[slot].outcomes[0].0;
                let kinds = [(None, individuals.habits_of.get(actions.name(to))), (from, after)];
                habits.of_slot[slot] = kinds.map(|(from, strength)| {
                    strength.map_or(0, |&strength| {
                        *known.entry((from, to)).or_insert_with(|| {
                            habits.strengths.push(strength as f32);
                            habits.choices.push((from, to));
                            habits.strengths.len() as u32 - 1
                        })
                    })
                });
            }
            habits.in_row.push(habits.of_slot[row.slot_range()].iter().any(|own| *own != [0; 2]));
        }
        habits
    }
}

impl Program {
    /// Whether a case's habits have a say at a row.
    #[inline]
    pub(crate) fn follows_habits(&self, row: usize, history: &History) -> bool {
        self.habits.in_row.get(row) == Some(&true) && history.steps() < self.rules_until
    }

    /// Adds a choice that a real case made at a row to its habits.
    pub(crate) fn note_choice(&self, row: &Row, own: &mut [Habit], chosen: ActionId) {
        let Some(taken) = row.slot_range().find(|&slot| self.slots[slot].outcomes[0].0 == chosen)
        else {
            return;
        };
        for slot in row.slot_range() {
            for habit in self.habits.of_slot[slot] {
                own[habit as usize].expected +=
                    (self.slots[slot].chance / (1.0 - row.end_chance)) as f32;
                own[habit as usize].done += f32::from(slot == taken);
            }
        }
    }

    /// Moves chance among a row's actions, in the order of its slots, as a case's habits do.
    pub(crate) fn apply_habits<T>(&self, row: &Row, own: &[Habit], actions: &mut [(T, f64)]) {
        let factor = |habit: u32| own[habit as usize].factor(self.habits.strengths[habit as usize]);
        let (mut before, mut after) = (0.0, 0.0);
        for (slot, (_, chance)) in row.slot_range().zip(&mut *actions) {
            before += *chance;
            *chance *=
                f64::from(self.habits.of_slot[slot].into_iter().map(factor).product::<f32>());
            after += *chance;
        }
        actions.iter_mut().for_each(|(_, chance)| *chance *= before / after);
    }

    /// The slot that a case with these habits takes at a row, given a number from 0 to 1.
    pub(crate) fn choose_by_habit(&self, row: &Row, own: &mut [Habit], share: f32) -> usize {
        let Habits { strengths, of_slot, .. } = &self.habits;
        let going_on = (1.0 - row.end_chance).max(f64::MIN_POSITIVE).recip();
        let (mut passed, mut total) = ([0.0; Habit::MOST_CHOICES], 0.0);
        for (passed, slot) in passed.iter_mut().zip(row.slot_range()) {
            let chance = (self.slots[slot].chance * going_on) as f32;
            let mut weight = chance;
            for habit in
                of_slot[slot].into_iter().filter(|&habit| habit > 0).map(|habit| habit as usize)
            {
                weight *= own[habit].factor(strengths[habit]);
                own[habit].expected += chance;
            }
            total += weight;
            *passed = total;
        }
        let slots = row.slot_range();
        let slot = slots.start
            + passed[..slots.len() - 1].partition_point(|&passed| passed <= share * total);
        of_slot[slot].iter().for_each(|&habit| own[habit as usize].done += 1.0);
        slot
    }
}
