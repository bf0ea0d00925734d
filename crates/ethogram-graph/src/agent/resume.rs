//! Lets an agent take over a real case.

use rand::Rng;

use super::{Agent, Value};
use crate::stopwatch::nanoseconds;
use crate::{ActionId, RunningCase, TypeId};

impl Agent<'_> {
    /// Takes over a running case that is taken to be of this agent's type and to go on, and makes
    /// its next step, which comes after its silence. `None` if the model has no way on from there.
    ///
    /// Where none of `tries` drawn waits outlasts the silence, the wait begins anew.
    #[doc(hidden)]
    pub fn resume(
        &mut self,
        case: &RunningCase,
        kind: TypeId,
        tries: usize,
        rng: &mut impl Rng,
    ) -> Option<ActionId> {
        self.take_over(case, kind, rng);
        let program = self.program;
        let row = &program.rows[self.current_row()];
        if row.slots.is_empty() {
            self.restart();
            return None;
        }
        let from = program.nodes[self.state.index()].source.action();
        let free = self.history.stopwatch.free;
        let now = case.silence().map(|silence| free.saturating_add(nanoseconds(silence)));
        let (mut latest, slowness) = (None, case.slowness(kind));
        for _ in 0..tries {
            let outcome = program.choose(row, rng.next_u32());
            self.draw_pace(slowness, rng);
            let start = from.map_or(free, |from| self.draw_start(from, outcome.0, rng));
            latest = latest.max(Some((start, outcome)));
            if now.is_none_or(|now| start > now) {
                break;
            }
        }
        let (mut start, (action, state)) = latest?;
        if let Some(now) = now.filter(|&now| start <= now) {
            start = now.saturating_add(
                from.map_or(0, |from| (self.draw_start(from, action, rng) - free).max(0)),
            );
        }
        (self.state, self.steps) = (state, self.steps + 1);
        self.take(action, start, rng);
        Some(action)
    }

    /// What the caller has set holds from here on, and what the log lacks is drawn.
    fn take_over(&mut self, case: &RunningCase, kind: TypeId, rng: &mut impl Rng) {
        self.restart();
        let trail = case.trail(kind);
        self.history.clone_from(&trail.history);
        self.habits.clone_from(&trail.habits);
        (self.state, self.steps) = (trail.state, self.history.steps() as u64);
        if !self.history.is_timed() && !self.program.timers.is_empty() {
            self.begin_clock(rng);
        }
        self.logged.resize(self.values.len(), String::new());
        for input in 0..self.values.len() {
            match case.input(kind, input).filter(|_| self.inputs[input].is_none()) {
                Some(value) => {
                    value.clone_into(&mut self.logged[input]);
                    self.values[input] = Some(Value::Logged);
                }
                None => self.draw_input(input, rng),
            }
        }
    }
}
