//! Lets an agent take over a real case.

use rand::Rng;

use super::walk::Walk;
use crate::model::Program;
use crate::stopwatch::nanoseconds;
use crate::{ActionId, RunningCase, TypeId};

impl Walk {
    /// See [`Agent::resume`](super::Agent::resume).
    pub(super) fn resume(
        &mut self,
        program: &Program,
        case: &RunningCase,
        kind: TypeId,
        tries: usize,
        rng: &mut impl Rng,
    ) -> Option<ActionId> {
        self.take_over(program, case, kind, rng);
        let row = &program.rows[self.enter_row(program)];
        if row.slots.is_empty() {
            self.restart();
            return None;
        }
        let free = self.history.stopwatch.free;
        let now = case.silence().map(|silence| free.saturating_add(nanoseconds(silence)));
        let (mut latest, slowness) = (None, case.slowness(kind));
        for _ in 0..tries {
            let outcome = program.choose(row, rng.next_u32());
            self.clock.draw_pace(slowness, rng);
            let start = self.draw_start(program, outcome.0, rng);
            latest = latest.max(Some((start, outcome)));
            if now.is_none_or(|now| start > now) {
                break;
            }
        }
        let (mut start, outcome) = latest?;
        if let Some(now) = now.filter(|&now| start <= now) {
            start = now.saturating_add((self.draw_start(program, outcome.0, rng) - free).max(0));
        }
        self.take(program, outcome, start, None, rng);
        Some(outcome.0)
    }

    /// What the caller has set holds from here on, and what the log lacks is drawn.
    fn take_over(
        &mut self,
        program: &Program,
        case: &RunningCase,
        kind: TypeId,
        rng: &mut impl Rng,
    ) {
        self.restart();
        let trail = case.trail(kind);
        self.history.clone_from(&trail.history);
        self.habits.clone_from(&trail.habits);
        (self.state, self.steps) = (trail.state, self.history.steps() as u64);
        if !self.history.is_timed() && !program.timers.is_empty() {
            self.begin_clock(program, rng);
        }
        for input in 0..self.values.len() {
            match case.input(kind, input).filter(|_| self.given[input].is_none()) {
                Some(value) => self.tell_input(input, value),
                None => self.draw_input(program, input, rng),
            }
        }
    }
}
