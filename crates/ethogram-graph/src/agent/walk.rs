//! One case on its way through a model.

use rand::{Rng, RngExt};

use super::TooManySteps;
use super::clock::Clock;
use super::rounds::SetRounds;
use crate::model::Program;
use crate::{ActionId, Decision, Habit, History, Model, State};

/// All that an agent knows, as plain data. Its methods must be given the model that it was made for.
#[derive(Clone, Debug)]
pub(super) struct Walk {
    pub(super) state: State,
    pub(super) steps: u64,
    pub(super) step_cap: u64,
    pub(super) history: History,
    /// Whether nothing but the current action matters, and no time passes.
    pub(super) plain: bool,
    pub(super) clock: Clock,
    pub(super) habits: Vec<Habit>,
    /// For each input, its value in this case; `None` while it is missing.
    pub(super) values: Vec<Option<Value>>,
    /// For each input, its last value that was not drawn.
    told: Vec<String>,
    /// The levels of the inputs that the caller supplies.
    pub(super) given: Vec<Option<f64>>,
    /// For each decision point, up to the last whose rounds were ever set.
    pub(super) rounds: Vec<Option<SetRounds>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Value {
    /// The one at this position among the input's values.
    Drawn(usize),
    Told,
}

impl Walk {
    pub(super) fn new(model: &Model) -> Self {
        let program = &model.program;
        Self {
            state: State::START,
            steps: 0,
            step_cap: 100_000_000,
            history: program.questionnaire.history(),
            plain: program.is_plain()
                && program.timers.is_empty()
                && program.habits.strengths.is_empty(),
            clock: Clock::new(&model.details().individuals),
            habits: vec![Habit::default(); program.habits.strengths.len()],
            values: vec![None; program.inputs.len()],
            told: vec![String::new(); program.inputs.len()],
            given: vec![None; program.inputs.len()],
            rounds: Vec::new(),
        }
    }

    /// Stands where another walk of the same model does, in the memory that it has.
    pub(super) fn catch_up_with(&mut self, other: &Self) {
        (self.state, self.steps) = (other.state, other.steps);
        if !self.plain {
            self.clock = other.clock;
            self.history.copy_from(&other.history);
            self.habits.clone_from(&other.habits);
            self.values.clone_from(&other.values);
            self.told.clone_from(&other.told);
            self.rounds.clone_from(&other.rounds);
        }
    }

    /// Draws what a case has before its first action: its arrival, its pace and its inputs.
    #[inline]
    pub(super) fn begin(&mut self, program: &Program, rng: &mut impl Rng) {
        if !program.timers.is_empty() {
            self.begin_clock(program, rng);
        }
        for (input, table) in program.inputs.iter().enumerate() {
            match table.at_start {
                Some(missing) => {
                    (self.history.inputs_mut()[input], self.values[input]) = (missing, None)
                }
                None => self.draw_input(program, input, rng),
            }
        }
    }

    /// Draws the next action of a case that has begun. At the end, it goes back to the start.
    #[inline]
    pub(super) fn step(
        &mut self,
        program: &Program,
        rng: &mut impl Rng,
    ) -> Result<Option<ActionId>, TooManySteps> {
        let plain = self.plain;
        let row_index = if plain { self.state.index() } else { self.enter_row(program) };
        let row = &program.rows[row_index];
        // The low half of one draw decides whether to end, and the high half what to do otherwise.
        let draw = rng.next_u64();
        let mut ending = row.end_chance;
        if !plain && ending > 0.0 {
            ending *= program.end_factor(&self.history);
        }
        if f64::from(draw as u32) * (1.0 - row.end_chance + ending) < ending * 2f64.powi(32) {
            self.restart();
            return Ok(None);
        }
        self.check_cap()?;
        let (action, state) = if !plain && program.follows_habits(row_index, &self.history) {
            let share = (draw >> 40) as f32 / 2f32.powi(24);
            program.slots[program.choose_by_habit(row, &mut self.habits, share)].outcomes[0]
        } else {
            program.choose(row, (draw >> 32) as u32)
        };
        if plain {
            (self.state, self.steps) = (state, self.steps + 1);
        } else {
            let start = self.draw_start(program, action, rng);
            self.take(program, (action, state), start, None, rng);
        }
        Ok(Some(action))
    }

    #[inline]
    pub(super) fn check_cap(&mut self) -> Result<(), TooManySteps> {
        if self.steps < self.step_cap {
            return Ok(());
        }
        self.restart();
        Err(TooManySteps(self.step_cap))
    }

    /// Takes an action that it did not choose. Times are nanoseconds, and are drawn where not given.
    /// An action that the model lacks only takes its time.
    pub(super) fn impose(
        &mut self,
        program: &Program,
        action: ActionId,
        start: Option<i64>,
        duration: Option<i64>,
        rng: &mut impl Rng,
    ) {
        let start = start.unwrap_or_else(|| self.draw_start(program, action, rng));
        let Some(state) = program.questionnaire.state_of(action) else {
            return self.pass_time(program, action, start, duration, rng);
        };
        let row = self.enter_row(program);
        if program.follows_habits(row, &self.history) {
            program.note_choice(&program.rows[row], &mut self.habits, action);
        }
        self.take(program, (action, state), start, duration, rng);
    }

    /// Goes to an action, with its times and the inputs that it changes.
    #[inline]
    pub(super) fn take(
        &mut self,
        program: &Program,
        (action, state): (ActionId, State),
        start: i64,
        duration: Option<i64>,
        rng: &mut impl Rng,
    ) {
        (self.state, self.steps) = (state, self.steps.saturating_add(1));
        if self.plain {
            return;
        }
        program.questionnaire.record_at(&mut self.history, Some(action), Some(state));
        self.pass_time(program, action, start, duration, rng);
        for &(input, chance) in &program.nodes[state.index()].redraws {
            if rng.random_bool(chance) {
                self.draw_input(program, input, rng);
            }
        }
    }

    pub(super) fn restart(&mut self) {
        self.state = State::START;
        self.steps = 0;
        if !self.plain {
            self.habits.fill(Habit::default());
            self.history.restart();
            for set in self.rounds.iter_mut().flatten() {
                set.unrecorded = None;
            }
        }
    }

    pub(super) fn decision<'a>(&self, model: &'a Model) -> Option<&'a Decision> {
        Some(&model.details().decisions[model.program.nodes[self.state.index()].decision?])
    }

    pub(super) fn draw_input(&mut self, program: &Program, input: usize, rng: &mut impl Rng) {
        (self.history.inputs_mut()[input], self.values[input]) = match self.given[input] {
            Some(level) => (level, Some(Value::Told)),
            None => {
                let (level, position) = program.inputs[input].level_at(rng.random());
                (level, Some(Value::Drawn(position)))
            }
        };
    }

    /// Gives an input a value until it is next drawn. The caller sets its level.
    pub(super) fn tell_input(&mut self, input: usize, value: &str) {
        value.clone_into(&mut self.told[input]);
        self.values[input] = Some(Value::Told);
    }

    /// `value` has the level too.
    pub(super) fn set_input(
        &mut self,
        program: &Program,
        input: usize,
        value: Option<(f64, &str)>,
    ) {
        self.given[input] = value.map(|(level, _)| level);
        let Some((level, value)) = value else { return };
        self.tell_input(input, value);
        if self.steps == 0 && program.inputs[input].at_start.is_some() {
            self.values[input] = None;
        } else {
            self.history.inputs_mut()[input] = level;
        }
    }

    pub(super) fn inputs<'a>(
        &'a self,
        model: &'a Model,
    ) -> impl ExactSizeIterator<Item = Option<&'a str>> {
        self.values.iter().enumerate().map(|(input, value)| match (*value)? {
            Value::Drawn(position) => Some(&*model.details().inputs[input].values[position].0),
            Value::Told => Some(&*self.told[input]),
        })
    }
}
