//! One type's chances, smoothed so that nothing is impossible.
//!
//! A rule's row is blended with its node's. That is blended with what the other types do there,
//! tilted toward the actions that this type favors. So a type pays for every action that is foreign
//! to it, even at a node that it has never reached.

use std::sync::Arc;

use foldhash::HashMap;

use super::pool::{Pool, evidence, steps_of};
use crate::model::Program;

/// Each edge gives up this part of a step, but at most this share of its own.
const DISCOUNT: f64 = 0.4;
/// A row passes on as if it had this many more steps for each of its edges.
const STEPS_AN_EDGE: f64 = 1.5;
/// The same for what stands behind the rows: the other types' edges, and the type's own actions.
const STEPS_BEHIND: f64 = 3.0;

/// Where a case stands in one type's model.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    /// `None` after an action that the type never takes.
    pub(super) row: Option<usize>,
    /// The index of the current node, or the last outcome after an unknown action.
    pub(super) source: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Smoothed {
    pub(super) program: Arc<Program>,
    /// For each row, the share that it passes on to what is behind it, and its chance of ending.
    passed: Vec<f64>,
    endings: Vec<f64>,
    /// The chances of the rows' own successors.
    seen: HashMap<(u32, u32), f64>,
    /// For each outcome, its frequency in this type over that in all types.
    lift: Vec<f32>,
    /// For each source, what a step of the other types and the continuation shares weigh there.
    behind: Vec<[f64; 2]>,
    /// The chance for every row and outcome, if those are few.
    table: Vec<f64>,
}

impl Smoothed {
    pub(super) fn new(program: &Arc<Program>, pool: &Pool) -> Self {
        const LARGEST_TABLE: usize = 1 << 16;
        let lift = lift(program, pool);
        let mut smoothed = Self {
            program: program.clone(),
            passed: Vec::new(),
            endings: Vec::new(),
            seen: HashMap::default(),
            behind: behind(program, pool, &lift),
            lift,
            table: Vec::new(),
        };
        smoothed.seen.reserve(program.slots.len() + program.rows.len());
        for row in 0..program.rows.len() {
            smoothed.add_row(row, pool);
        }
        let width = pool.width();
        if program.rows.len() * width <= LARGEST_TABLE {
            let cells = 0..program.rows.len() * width;
            smoothed.table =
                cells.map(|cell| smoothed.look_up(cell / width, cell % width, pool)).collect();
        }
        smoothed
    }

    fn add_row(&mut self, index: usize, pool: &Pool) {
        let row = &self.program.rows[index];
        let successors = || self.program.successors(row);
        let steps = evidence(row);
        let total = steps + STEPS_AN_EDGE * successors().count() as f64;
        let kept = |chance: f64| (chance * steps - DISCOUNT * (chance * steps).min(1.0)) / total;
        let passed = (1.0 - successors().map(|(_, chance)| kept(chance)).sum::<f64>()).max(1e-15);
        self.passed.push(passed);
        for (to, chance) in successors() {
            let smoothed =
                kept(chance) + passed * self.behind_row(index, to.index(), chance * steps, pool);
            self.seen.insert((index as u32, to.index() as u32), smoothed);
        }
        self.endings.push(self.look_up(index, 0, pool));
    }

    /// The chance in the distribution that a row is blended with. The row took `own_steps` there.
    fn behind_row(&self, row: usize, outcome: usize, own_steps: f64, pool: &Pool) -> f64 {
        let state = self.program.rows[row].state.index();
        if state == row {
            self.shared(self.program.nodes[state].source.index(), outcome, own_steps, pool)
        } else {
            self.look_up(state, outcome, pool)
        }
    }

    fn shared(&self, source: usize, outcome: usize, own_steps: f64, pool: &Pool) -> f64 {
        let [per_step, per_share] = self.behind[source];
        let others =
            if per_step > 0.0 { (pool.steps(source, outcome) - own_steps).max(0.0) } else { 0.0 };
        (per_step * others + per_share * pool.continuation[outcome]) * f64::from(self.lift[outcome])
    }

    #[inline(never)]
    fn look_up(&self, row: usize, outcome: usize, pool: &Pool) -> f64 {
        match self.seen.get(&(row as u32, outcome as u32)) {
            Some(&chance) => chance,
            None => self.passed[row] * self.behind_row(row, outcome, 0.0, pool),
        }
    }

    /// The chance of an outcome, before the factor on ending.
    #[inline(always)]
    pub(super) fn chance(&self, place: Place, outcome: usize, pool: &Pool) -> f64 {
        let Some(row) = place.row else { return self.shared(place.source, outcome, 0.0, pool) };
        match self.table.get(row * self.lift.len() + outcome) {
            Some(&chance) => chance,
            None => self.look_up(row, outcome, pool),
        }
    }

    /// The same for the end.
    #[inline(always)]
    pub(super) fn ending(&self, place: Place, pool: &Pool) -> f64 {
        place.row.map_or_else(|| self.shared(place.source, 0, 0.0, pool), |row| self.endings[row])
    }
}

/// The type's own frequencies are blended with those of all types, by a few steps for each action
/// that it takes (Witten and Bell).
fn lift(program: &Program, pool: &Pool) -> Vec<f32> {
    let mut own = vec![0.0; pool.width()];
    for (_, to, steps) in steps_of(program) {
        own[to.index()] += steps;
    }
    let distinct = STEPS_BEHIND * program.nodes.len() as f64;
    let total = own.iter().sum::<f64>() + distinct;
    let lift = |(own, all): (&f64, &f64)| ((own / all + distinct) / total) as f32;
    own.iter().zip(&pool.frequency).map(lift).collect()
}

/// The weights that make [`Smoothed::shared`] sum to 1 at each source.
fn behind(program: &Program, pool: &Pool, lift: &[f32]) -> Vec<[f64; 2]> {
    let lifted = |outcome: usize, amount: f64| amount * f64::from(lift[outcome]);
    let shares = pool.continuation.iter().enumerate();
    let continuation: f64 = shares.map(|(outcome, &share)| lifted(outcome, share)).sum();
    let mut own = vec![(0.0, 0.0); pool.width()];
    for (from, to, steps) in steps_of(program) {
        own[from.index()].0 += steps;
        own[from.index()].1 += lifted(to.index(), steps);
    }
    let weights = |(source, (own_steps, own_lifted)): (usize, (f64, f64))| {
        let (edges, all_steps) = pool.row(source);
        if all_steps - own_steps < 0.5 {
            return [0.0, continuation.recip()];
        }
        let all_lifted: f64 = edges.iter().map(|edge| lifted(edge.to.index(), edge.weight)).sum();
        let novelty = STEPS_BEHIND * edges.len() as f64;
        let total = (all_lifted - own_lifted).max(0.0) + novelty * continuation;
        [total.recip(), novelty / total]
    };
    own.into_iter().enumerate().map(weights).collect()
}
