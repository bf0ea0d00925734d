mod clock;
mod resume;

use rand::Rng;

use crate::model::{Cycle, Program};
use crate::{ActionId, Decision, Error, Habit, History, Model, State};
use clock::Clock;

/// Walks a [`Model`]. A step allocates nothing, and its time does not grow along the walk.
///
/// An agent only takes its model's edges. Left to itself, it draws inputs, rounds and times as they were
/// observed, and comes to an end.
///
/// ```
/// # let town = ethogram_graph::Population::from_json(include_str!("../../examples/town.json"))?;
/// let mut rng = ethogram_graph::seeded(1);
/// let mut guard = town.types()[0].model.agent();
/// guard.set_input("alarm", Some("on"))?;
/// while let Some(action) = guard.step(&mut rng)? {
///     println!("{} after {:.0} s", town.actions().name(action), guard.wait());
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Agent<'a> {
    model: &'a Model,
    program: &'a Program,
    state: State,
    steps: u64,
    step_cap: u64,
    history: History,
    /// Whether nothing but the current action matters, and no time passes.
    plain: bool,
    clock: Clock,
    habits: Vec<Habit>,
    /// For each input, its value in this case; `None` while it is missing.
    values: Vec<Option<Value>>,
    /// The caller's answers.
    inputs: Vec<Option<(f64, String)>>,
    rounds: Vec<Option<SetRounds>>,
    /// For each input, its value in the real case that the agent took over.
    logged: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
enum Value {
    /// The one at this position among the input's values.
    Drawn(usize),
    Given,
    /// That of the real case which the agent took over.
    Logged,
}

/// The rounds that the caller has set for a cycle.
///
/// Rounds past the most that the rules ask about are kept out of the history. They would otherwise
/// run up counts and steps that no observed case had, and so upset the other decision points.
#[derive(Clone, Debug)]
struct SetRounds {
    wanted: f64,
    /// The history at the last round that is kept in it.
    kept: History,
    /// The rounds since then, while the cycle is in such rounds.
    unrecorded: Option<f64>,
    /// Whether the last round was told to go again.
    going: bool,
}

/// An observation went on for as many actions as the agent's cap allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "an agent took {0} actions without ending; check the rounds that were set, and the weights of the edges to the end"
)]
pub struct TooManySteps(pub u64);

impl<'a> Agent<'a> {
    pub(crate) fn new(model: &'a Model) -> Self {
        let program = &model.program;
        Self {
            model,
            program,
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
            inputs: vec![None; program.inputs.len()],
            rounds: vec![None; program.cycles.len()],
            logged: Vec::new(),
        }
    }

    /// Sets the most actions in one observation; 100 million by default.
    pub fn with_step_cap(self, step_cap: u64) -> Self {
        Self { step_cap, ..self }
    }

    /// Draws the next action, or `None` at the end. After the end or an error, the agent is at the
    /// start again, with the answers that it was given.
    #[inline]
    pub fn step(&mut self, rng: &mut impl Rng) -> Result<Option<ActionId>, TooManySteps> {
        let program = self.program;
        let plain = self.plain;
        let row_index = if plain { self.state.index() } else { self.decide(rng) };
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
        } else if self.steps == self.step_cap {
            self.restart();
            return Err(TooManySteps(self.step_cap));
        }
        let by_habit = !plain
            && program.habits.have_a_say(row_index)
            && self.history.steps() < program.rules_until;
        let (action, state) = if by_habit {
            let share = (draw >> 40) as f32 / 2f32.powi(24);
            program.slots[program.choose_by_habit(row, &mut self.habits, share)].outcomes[0]
        } else {
            program.choose(row, (draw >> 32) as u32)
        };
        let before = std::mem::replace(&mut self.state, state);
        self.steps += 1;
        if !plain {
            let from = program.nodes[before.index()]
                .source
                .action()
                .filter(|_| !program.timers.is_empty());
            let start = from.map_or(0, |from| self.draw_start(from, action, rng));
            self.take(action, start, rng);
        }
        Ok(Some(action))
    }

    /// Notes the action that was drawn, with its times and the inputs that it changes.
    #[inline]
    fn take(&mut self, action: ActionId, start: i64, rng: &mut impl Rng) {
        let program = self.program;
        program.questionnaire.record_at(&mut self.history, Some(action), Some(self.state));
        if !program.timers.is_empty() {
            self.pass_time(action, start, rng);
        }
        for &(input, chance) in &program.nodes[self.state.index()].redraws {
            if rng.random_bool(chance) {
                self.draw_input(input, rng);
            }
        }
    }

    #[inline]
    fn decide(&mut self, rng: &mut impl Rng) -> usize {
        if self.steps == 0 {
            if !self.program.timers.is_empty() {
                self.begin_clock(rng);
            }
            for (input, table) in self.program.inputs.iter().enumerate() {
                match table.at_start {
                    Some(missing) => {
                        (self.history.inputs_mut()[input], self.values[input]) = (missing, None)
                    }
                    None => self.draw_input(input, rng),
                }
            }
        }
        self.current_row()
    }

    #[inline]
    fn current_row(&mut self) -> usize {
        if let Some(decision) = self.program.nodes[self.state.index()].decision
            && let Some(set) = &mut self.rounds[decision]
            && let Some(cycle) = self.program.cycles[decision]
        {
            let again = set.goes_again(cycle, &mut self.history);
            return self.row_within_rounds(cycle, again);
        }
        self.program.row_for(self.state, &self.history)
    }

    /// The caller's rounds decide whether to go again, and the rules still decide how. Where the
    /// rule that holds has no such way, it is taken from the first round's rule, or the last's.
    fn row_within_rounds(&mut self, cycle: Cycle, again: bool) -> usize {
        let row_for = |history: &History| self.program.row_for(self.state, history);
        let row = row_for(&self.history);
        let rounds = if again { 1.0 } else { u32::MAX.into() };
        let extreme = self.history.supposing(cycle.rounds, rounds, row_for);
        let part = [row, extreme, self.state.index()]
            .into_iter()
            .find_map(|row| self.program.rows[row].parts[usize::from(again)]);
        part.map_or(row, |part| part as usize)
    }

    fn draw_input(&mut self, input: usize, rng: &mut impl Rng) {
        (self.history.inputs_mut()[input], self.values[input]) = match self.inputs[input] {
            Some((level, _)) => (level, Some(Value::Given)),
            None => {
                let (level, position) = self.program.inputs[input].level_at(rng.random());
                (level, Some(Value::Drawn(position)))
            }
        };
    }

    /// The value of each of the model's [inputs](crate::Details::inputs) after the last action. A
    /// missing one is empty.
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = &str> {
        self.values.iter().enumerate().map(|(input, value)| match (value, &self.inputs[input]) {
            (Some(Value::Drawn(position)), _) => {
                &*self.model.details().inputs[input].values[*position].0
            }
            (Some(Value::Given), Some((_, given))) => given,
            (Some(Value::Logged), _) => &self.logged[input],
            _ => "",
        })
    }

    /// Goes back to the start, as a new case.
    pub fn restart(&mut self) {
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

    /// What its rules know of the case so far.
    #[doc(hidden)]
    pub fn history(&self) -> &History {
        &self.history
    }

    /// The decision point that the next step will take, if it takes one.
    pub fn decision(&self) -> Option<&'a Decision> {
        let decision = self.program.nodes[self.state.index()].decision?;
        Some(&self.model.details().decisions[decision])
    }

    /// Supplies an outside input from now on. With `None`, it is drawn again from its next change.
    /// An input that starts missing still does so in each new case, until an action records it.
    pub fn set_input(&mut self, name: &str, value: Option<&str>) -> Result<(), Error> {
        let inputs = &self.model.details().inputs;
        let index = inputs.iter().position(|input| input.name == name);
        let index = index.ok_or_else(|| Error::NoSuchAnswer(name.to_owned()))?;
        let Some(value) = value else {
            self.inputs[index] = None;
            return Ok(());
        };
        let level = self.program.inputs[index].levels.of(value);
        let values = || inputs[index].values.iter().map(|(known, _)| known);
        if !level.is_finite() && !values().any(|known| known == value) {
            let known =
                if inputs[index].numeric { Vec::new() } else { values().cloned().collect() };
            return Err(Error::InputValue { input: name.into(), value: value.into(), known });
        }
        (self.inputs[index], self.values[index]) =
            (Some((level, value.to_owned())), Some(Value::Given));
        self.history.inputs_mut()[index] = level;
        Ok(())
    }

    /// Makes a decision point go round its cycle until this many rounds are done, and then leave
    /// it, from now on. With `None`, its rules decide again.
    pub fn set_rounds(&mut self, decision: &str, rounds: Option<u32>) -> Result<(), Error> {
        let mut cycles = self.model.details().decisions.iter().zip(&self.program.cycles);
        let index = cycles.position(|(known, cycle)| known.name == decision && cycle.is_some());
        let set =
            &mut self.rounds[index.ok_or_else(|| Error::NoSuchAnswer(decision.to_owned()))?];
        match (rounds.map(f64::from), set) {
            (Some(wanted), Some(set)) => set.wanted = wanted,
            (wanted, set) => {
                let kept = || self.history.clone();
                *set = wanted.map(|wanted| SetRounds {
                    wanted,
                    kept: kept(),
                    unrecorded: None,
                    going: false,
                });
            }
        }
        Ok(())
    }
}

impl SetRounds {
    /// Counts the round that has just ended.
    fn goes_again(&mut self, cycle: Cycle, history: &mut History) -> bool {
        let recorded = history.answer(cycle.rounds);
        match &mut self.unrecorded {
            Some(unrecorded) if recorded > self.kept.answer(cycle.rounds) => {
                // Once the cycle is left, the counts must run on, or no later rule could end the case.
                if self.going {
                    *unrecorded += recorded - self.kept.answer(cycle.rounds);
                    history.rewind_counts(&self.kept);
                }
            }
            _ if recorded >= cycle.most_asked => {
                self.kept.copy_from(history);
                self.unrecorded = Some(0.0);
            }
            _ => self.unrecorded = None,
        }
        self.going = history.answer(cycle.rounds) + self.unrecorded.unwrap_or(0.0) < self.wanted;
        self.going
    }
}

/// Random numbers for [`Agent::step`], which also takes any other generator of `rand` 0.9. One seed
/// gives the same numbers on every machine and in every release.
pub fn seeded(seed: u64) -> impl rand::Rng + Clone + Send {
    <rand_chacha::ChaCha8Rng as rand::SeedableRng>::seed_from_u64(seed)
}
