//! Follows the cases of a log through a model, to count what they do.

use super::{Context, Lapse, Program, RuleId, Timed};
use crate::{ActionId, Gap, History, State};

/// One transition of a sequence, as a model sees it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Transition<'a> {
    /// The number of actions done.
    pub steps: usize,
    /// The rule that applied, if any did.
    pub rule: Option<RuleId>,
    /// The chance of ending here, before [`Details::ending`](super::Details::ending).
    pub end_chance: f64,
    /// The duration of the action before it, if the context has durations and times are traced.
    pub duration: Option<Lapse>,
    /// The wait for the action after it, likewise.
    pub wait: Option<Lapse>,
    program: &'a Program,
    row: Option<&'a super::Row>,
}

impl Transition<'_> {
    /// The actions that may come next, each with its chance if the case goes on.
    pub fn choices(&self) -> impl ExactSizeIterator<Item = (ActionId, f64)> {
        let slots = &self.program.slots[self.row.map_or(0..0, super::Row::slot_range)];
        slots.iter().map(|slot| (slot.outcomes[0].0, slot.chance / (1.0 - self.end_chance)))
    }
}

/// See [`Model::tracer`](super::Model::tracer).
#[derive(Clone, Debug)]
pub struct Tracer<'a> {
    program: &'a Program,
    context: &'a Context<'a>,
    history: History,
    timed: bool,
}

impl<'a> Tracer<'a> {
    pub(super) fn new(program: &'a Program, context: &'a Context) -> Self {
        Self { program, context, history: program.questionnaire.history(), timed: false }
    }

    /// Tells of the waits and durations too.
    pub fn with_times(self) -> Self {
        Self { timed: true, ..self }
    }

    /// Tells of each transition of a case, the one after its last event included. `None` among the
    /// actions is an unknown one, and `first_event` is the case's first row in the context.
    pub fn trace(
        &mut self,
        mut actions: impl ExactSizeIterator<Item = Option<ActionId>>,
        first_event: usize,
        mut visit: impl FnMut(Transition<'a>),
    ) {
        let Self { program, context, ref mut history, timed } = *self;
        // An unknown action has no timer and no calendar, but its times are counted all the same.
        let known = |action: Option<ActionId>| action.unwrap_or(ActionId::new(crate::MAX_ACTIONS));
        context.begin(history, first_event..first_event + actions.len());
        let (mut state, mut last, mut duration) = (Some(State::START), None, None);
        for (steps, event) in (first_event..).enumerate() {
            let next = actions.next();
            let wait = last.zip(next).filter(|_| timed).and_then(|(from, to)| {
                let of = Timed::Wait { from, to: known(to) };
                Some(program.lapse(of, history, history.local_free(), context.gap(history, event)?))
            });
            let row = state.map(|state| &program.rows[program.row_for(state, history)]);
            let (rule, end_chance) = row.map_or((None, 0.0), |row| (row.rule, row.end_chance));
            visit(Transition { steps, rule, end_chance, duration, wait, program, row });
            let Some(action) = next else { return };
            (state, last) = (program.questionnaire.record(history, action), Some(known(action)));
            context.observe_start(history, event);
            duration = context.duration(event).filter(|_| timed).map(|seconds| {
                program.lapse(
                    Timed::Duration(known(action)),
                    history,
                    history.local_start(),
                    Gap::Wait(seconds),
                )
            });
            context.observe_end(history, event);
        }
    }
}
