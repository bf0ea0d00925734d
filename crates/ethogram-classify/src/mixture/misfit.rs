//! Tests whether the members of each type behave like one chain.

use ethogram_graph::{Observations, Source};
use foldhash::HashMap;

use super::evidence::{best_marginal, without_variation};

/// A variant, how many cases it stands for, and its type.
pub(super) struct Member {
    pub(super) variant: usize,
    pub(super) cases: f32,
    pub(super) kind: u32,
}

/// The nats a step that the types' chains leave unexplained, but that the action before the
/// current one or the individual would explain. Under true chains it is 0.
///
/// Ending is left out: how long observations last says little about how they are to be compared.
pub(super) fn misfit(observations: &Observations, members: &[Member]) -> f64 {
    const ENOUGH_STEPS: usize = 40_000;
    /// A gain of this many nats can be chance.
    const CHANCE: f64 = 8.0;
    let length =
        |member: &Member| observations.variant(member.variant).actions.len().min(ENOUGH_STEPS / 8);
    let stride = members.iter().map(length).sum::<usize>().div_ceil(ENOUGH_STEPS);
    let mut steps = Vec::new();
    for member in members.iter().step_by(stride.max(1)) {
        let [mut before, mut from] = [Source::Start; 2];
        for &to in &observations.variant(member.variant).actions[..length(member)] {
            let [before_index, from_index] = [before, from].map(Source::index);
            steps.push(Step {
                member,
                before: before_index,
                row: (member.kind, from_index),
                to: to.index(),
            });
            (before, from) = (from, to.into());
        }
    }
    let (mut rows, mut cells) = (HashMap::<_, f64>::default(), HashMap::<_, f64>::default());
    for step in &steps {
        *rows.entry(step.row).or_default() += f64::from(step.member.cases);
        *cells.entry((step.row, step.to)).or_default() += f64::from(step.member.cases);
    }
    let chance = |step: &Step| cells[&(step.row, step.to)] / rows[&step.row];
    let cases = |step: &Step| f64::from(step.member.cases);
    let total: f64 = steps.iter().map(cases).sum();
    let memory = gain(&mut steps, |step| step.before, cases, chance);
    // Copies of a variant are separate individuals who did the same, so only one copy is counted.
    let individuals = gain(&mut steps, |step| step.member.variant, |_| 1.0, chance);

    ((memory.max(individuals) - CHANCE) / total).max(0.0)
}

struct Step<'a> {
    member: &'a Member,
    before: usize,
    /// The type and the current node.
    row: (u32, usize),
    to: usize,
}

/// How much better the steps are explained if each `context` has its own variation of each row.
fn gain(
    steps: &mut [Step],
    context: impl Fn(&Step) -> usize,
    weight: impl Fn(&Step) -> f64,
    chance: impl Fn(&Step) -> f64,
) -> f64 {
    steps.sort_unstable_by_key(|step| (step.row, context(step), step.to));
    let (mut cells, mut totals) = (Vec::new(), Vec::new());
    for row in steps.chunk_by(|a, b| (a.row, context(a)) == (b.row, context(b))) {
        let total: f64 = row.iter().map(&weight).sum();
        // One step cannot show variation.
        if total > 1.0 {
            totals.push(total);
            cells.extend(
                row.chunk_by(|a, b| a.to == b.to)
                    .map(|cell| (cell.iter().map(&weight).sum(), chance(&cell[0]))),
            );
        }
    }
    best_marginal(&cells, &totals) - without_variation(&cells)
}
