use super::{Condition, Input, Program};
use crate::{Node, Observations, node_index};

/// The positions of the registers. The inputs follow, and then the counters.
pub(super) const STEPS: usize = 0;
pub(super) const REPEATS: usize = 1;
/// The node index of the current action; those of the actions before it follow.
pub(super) const CURRENT: usize = 2;
pub(super) const INPUTS: usize = CURRENT + 1 + Condition::FARTHEST_BACK;

/// All that a model needs to know of an observation so far.
#[derive(Clone, Debug)]
pub(crate) struct Memory {
    pub(crate) registers: Vec<f64>,
    /// What ending is multiplied by at this step.
    pub(crate) end_factor: f64,
    next_ending: usize,
}

impl Memory {
    pub(crate) fn new(program: &Program) -> Self {
        let mut memory =
            Self { registers: vec![0.0; program.registers], end_factor: 1.0, next_ending: 0 };
        memory.clear(program);
        memory
    }

    /// Back to the start, with the inputs unknown.
    pub(crate) fn clear(&mut self, program: &Program) {
        self.registers.fill(0.0);
        self.registers[INPUTS..][..program.input_draws.len()].fill(f64::NAN);
        (self.end_factor, self.next_ending) = (1.0, 0);
    }

    #[inline]
    pub(crate) fn input(&mut self, input: usize) -> &mut f64 {
        &mut self.registers[INPUTS + input]
    }

    /// Takes the inputs from a row of a log.
    #[inline]
    pub(crate) fn observe(&mut self, context: &Context, event: usize) {
        for (register, column) in self.registers[INPUTS..].iter_mut().zip(&context.0) {
            *register = column
                .as_ref()
                .and_then(|(codes, levels)| Some(levels[*codes.get(event)? as usize]))
                .unwrap_or(f64::NAN);
        }
    }

    /// Notes that an action was done. It has no state if the model never takes it.
    #[inline]
    pub(crate) fn record(&mut self, program: &Program, action: Node, state: Option<u32>) {
        let (recent, node) = (&mut self.registers[..INPUTS], node_index(action) as f64);
        recent[STEPS] += 1.0;
        recent[REPEATS] = f64::from(recent[CURRENT] == node) * recent[REPEATS] + 1.0;
        for back in (CURRENT + 1..INPUTS).rev() {
            recent[back] = recent[back - 1];
        }
        recent[CURRENT] = node;
        let steps = recent[STEPS];
        if let Some(ending) = program
            .ending
            .get(self.next_ending)
            .filter(|ending| f64::from(ending.steps_at_least) <= steps)
        {
            (self.end_factor, self.next_ending) = (ending.factor, self.next_ending + 1);
        }
        for update in state.map_or(&[][..], |state| &program.states[state as usize].updates) {
            let register = &mut self.registers[update.register];
            *register = *register * update.kept + update.added;
        }
    }
}

/// The values that one model's inputs have in a log: see [`Model::context`](super::Model::context).
/// The default has none, so rules that ask about an input give way to the plain graph.
#[derive(Clone, Debug, Default)]
pub struct Context<'a>(Vec<Option<(&'a [u32], Vec<f64>)>>);

impl<'a> Context<'a> {
    pub(super) fn new(inputs: &[Input], observations: &'a Observations) -> Self {
        let bind = |input: &Input| {
            let column = observations
                .context()
                .iter()
                .find(|column| column.name().to_lowercase() == input.name.to_lowercase())?;
            Some((column.codes(), column.values().iter().map(|value| input.level(value)).collect()))
        };
        Self(inputs.iter().map(bind).collect())
    }

    /// Whether the log has none of the model's inputs.
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Option::is_none)
    }
}
