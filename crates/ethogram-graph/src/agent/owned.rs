//! An agent that lives in someone's simulation.

use std::collections::BTreeMap;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::TooManySteps;
use super::chances::normalized;
use super::walk::Walk;
use crate::sorting::sort_by;
use crate::stopwatch::SECOND;
use crate::{ActionId, Decision, Error, LocalTime, Model, Population, Target, TypeId};

/// One individual of a population, with random numbers of its own. It borrows nothing, and can be
/// [saved](Self::save). Its clones share the population, and take the same steps.
///
/// The caller may set its inputs, forbid actions, force one, and tell it what really happened. A call
/// that fails changes nothing.
///
/// ```
/// # let town = ethogram_graph::Population::from_json(include_str!("../../examples/town.json"))?;
/// let mut guard = town.agent(Some("guard"), 7)?;
/// guard.set_input("alarm", Some("on"))?;
/// guard.force("look")?;
/// let saved = guard.save();
///
/// let step = town.restore_agent(&saved)?.step()?.expect("an alarm is not the end");
/// assert_eq!(town.actions().name(step.action), "fight");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct OwnedAgent {
    population: Population,
    pub(super) kind: TypeId,
    /// What drew the type, for as long as inputs can still shift it.
    pub(super) type_draw: Option<f64>,
    pub(super) answers: Answers,
    pub(super) forbidden: Vec<Target>,
    pub(super) walk: Walk,
    /// Where it stood before its last step, if that can be taken back.
    pub(super) earlier: Walk,
    pub(super) can_undo: bool,
    pub(super) seed: u64,
    pub(super) rng: ChaCha8Rng,
}

/// What the caller has set, by name.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Answers {
    inputs: BTreeMap<String, String>,
    rounds: BTreeMap<String, u32>,
    arrival: Option<LocalTime>,
}

/// An action with its times in seconds. They are 0 where the model has none.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// One of the population's [actions](Population::actions).
    pub action: ActionId,
    /// The time before it in which nothing is done.
    pub wait: f64,
    /// The time that it takes.
    pub duration: f64,
    /// When it starts, counted from the beginning of the case. It may overlap an earlier action.
    pub start: f64,
}

/// Why an [`OwnedAgent`] took no step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StepError {
    /// It is as it was, and can go on once something is allowed.
    #[error("every way on is forbidden; allow one, or force an action")]
    Blocked,
    /// It is at the start again.
    #[error(transparent)]
    TooManySteps(#[from] TooManySteps),
}

impl Population {
    /// An agent of the named type. With `None`, the seed draws the type by the shares, as they are
    /// shifted by any inputs that are set before the first step.
    pub fn agent(&self, type_name: Option<&str>, seed: u64) -> Result<OwnedAgent, Error> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let answers = Answers::default();
        let (kind, type_draw) = match type_name {
            Some(name) => (self.find_type(name)?, None),
            None => {
                let draw = rng.random();
                (answers.type_at(self, draw), Some(draw))
            }
        };
        Ok(OwnedAgent { type_draw, ..OwnedAgent::new(self.clone(), kind, answers, seed, rng) })
    }
}

impl Answers {
    fn type_at(&self, population: &Population, draw: f64) -> TypeId {
        let weights = population.types().iter().map(|kind| {
            let shifts = self.inputs.iter().map(|(name, value)| kind.model.shift(name, value));
            kind.weight * shifts.product::<f64>()
        });
        TypeId::new(drawn(weights.enumerate(), draw).unwrap_or(0))
    }

    /// A type that does not know an answer draws its own.
    fn walk(&self, model: &Model) -> Walk {
        let mut walk = Walk::new(model);
        walk.clock.arrival = self.arrival;
        for (name, value) in &self.inputs {
            if let Ok((input, level)) = model.input_level(name, Some(value)) {
                walk.set_input(&model.program, input, level.zip(Some(value)));
            }
        }
        for (name, &rounds) in &self.rounds {
            model.cycle_named(name).into_iter().for_each(|own| walk.set_rounds(own, Some(rounds)));
        }
        walk
    }
}

/// The item within whose weight this share of all the weights lies.
fn drawn<T>(weighted: impl Iterator<Item = (T, f64)> + Clone, share: f64) -> Option<T> {
    let mut left = share * weighted.clone().map(|(_, weight)| weight).sum::<f64>();
    let reached = weighted.filter(|&(_, weight)| weight > 0.0).take_while(|&(_, weight)| {
        let before = left;
        left -= weight;
        before >= 0.0
    });
    reached.last().map(|(item, _)| item)
}

impl OwnedAgent {
    /// The most seconds in a time that an agent is told: over 200 years.
    const LONGEST: f64 = 7e9;

    pub(super) fn new(
        population: Population,
        kind: TypeId,
        answers: Answers,
        seed: u64,
        mut rng: ChaCha8Rng,
    ) -> Self {
        let model = &population[kind].model;
        let mut walk = answers.walk(model);
        walk.begin(&model.program, &mut rng);
        Self {
            earlier: walk.clone(),
            can_undo: false,
            type_draw: None,
            forbidden: Vec::new(),
            population,
            kind,
            answers,
            walk,
            seed,
            rng,
        }
    }

    /// The population that it belongs to.
    pub fn population(&self) -> &Population {
        &self.population
    }

    /// Its type.
    pub fn type_id(&self) -> TypeId {
        self.kind
    }

    pub(super) fn model(&self) -> &Model {
        &self.population[self.kind].model
    }

    /// Draws the next step, or `None` at the end. The step after the end begins a new case of the
    /// same type.
    pub fn step(&mut self) -> Result<Option<Step>, StepError> {
        let is_steered = !self.forbidden.is_empty()
            && self.walk.may_take_any(&self.model().program, &self.forbidden);
        let allowed = is_steered.then(|| self.allowed());
        if allowed.as_ref().is_some_and(Vec::is_empty) {
            return Err(StepError::Blocked);
        }
        self.remember();
        let Self { walk, rng, .. } = self;
        let program = &*self.population[self.kind].model.program;
        let taken = match allowed.map(|ways| drawn(ways.into_iter(), rng.random())) {
            None => walk.step(program, rng),
            Some(Some(Target::Action(action))) => walk.check_cap().map(|()| {
                walk.impose(program, action, None, None, rng);
                Some(action)
            }),
            Some(_) => Ok(None),
        };
        let Ok(Some(action)) = taken else {
            self.begin_again();
            return taken.map(|_| None).map_err(StepError::from);
        };
        Ok(Some(self.last_step(action)))
    }

    /// Takes an action now, in place of its own choice, even a forbidden one. The times are drawn, and
    /// the wait is 0 where the model has no such edge. It then goes on from that action; from where
    /// it was, if only other types do the action.
    pub fn force(&mut self, action: &str) -> Result<Step, Error> {
        self.tell(action, None, None)
    }

    /// [Forces](Self::force) an action that really happened: it started so many seconds into the
    /// case, and took so many. A time that is not given is drawn. A model with no times ignores them.
    pub fn tell(
        &mut self,
        action: &str,
        start: Option<f64>,
        duration: Option<f64>,
    ) -> Result<Step, Error> {
        let action = self.population.actions().find(action)?;
        let nanoseconds = |seconds: f64| match (0.0..=Self::LONGEST).contains(&seconds) {
            true => Ok((seconds * SECOND).round() as i64),
            false => Err(Error::Seconds(seconds)),
        };
        let (start, duration) =
            (start.map(nanoseconds).transpose()?, duration.map(nanoseconds).transpose()?);
        let last = self.last_step(action).start;
        // A time that has been through a caller's own arithmetic may be a little off.
        if let Some(start) = start.map(|own| own as f64 / SECOND).filter(|own| own + 1e-3 < last) {
            return Err(Error::StartsTooEarly { start, last });
        }
        self.remember();
        let Self { walk, rng, .. } = self;
        let start = start.map(|start| walk.on_own_clock(start));
        walk.impose(&self.population[self.kind].model.program, action, start, duration, rng);
        Ok(self.last_step(action))
    }

    /// Takes back the last step, which did not happen after all. The next one is drawn anew. Only
    /// one step is remembered.
    pub fn undo(&mut self) -> Result<(), Error> {
        if !std::mem::take(&mut self.can_undo) {
            return Err(Error::NothingToUndo);
        }
        std::mem::swap(&mut self.walk, &mut self.earlier);
        Ok(())
    }

    /// Goes back to the start, as a new case. What was set or forbidden still holds.
    pub fn restart(&mut self) {
        self.can_undo = false;
        self.begin_again();
    }

    /// The chance of each action that can come next, the likeliest first. `None` is the end. The list
    /// is empty if every way on is forbidden.
    pub fn chances(&self) -> Vec<(Option<ActionId>, f64)> {
        let mut chances: Vec<_> =
            self.allowed().into_iter().map(|(to, chance)| (to.action(), chance)).collect();
        sort_by(&mut chances, |a, b| b.1.total_cmp(&a.1));
        chances
    }

    /// Keeps it from choosing an action until that is [allowed](Self::allow) again. The other ways on
    /// share its chance. `None` is the end.
    pub fn forbid(&mut self, action: Option<&str>) -> Result<(), Error> {
        let target = self.target(action)?;
        if !self.forbidden.contains(&target) {
            self.forbidden.push(target);
        }
        Ok(())
    }

    /// Lets it choose a forbidden action again. `None` is the end.
    pub fn allow(&mut self, action: Option<&str>) -> Result<(), Error> {
        let target = self.target(action)?;
        self.forbidden.retain(|&own| own != target);
        Ok(())
    }

    /// As [`Agent::set_input`](crate::Agent::set_input). What only other types ask has no effect.
    pub fn set_input(&mut self, name: &str, value: Option<&str>) -> Result<(), Error> {
        let own = self.in_any_type(|model| model.input_level(name, value))?;
        let inputs = &mut self.answers.inputs;
        _ = match value {
            Some(value) => inputs.insert(name.into(), value.into()),
            None => inputs.remove(name),
        };
        let shifted = self.type_draw.map(|draw| self.answers.type_at(&self.population, draw));
        if let Some(kind) = shifted.filter(|&kind| kind != self.kind) {
            self.kind = kind;
            self.walk = self.answers.walk(self.model());
            self.restart();
            self.earlier = self.walk.clone();
            return Ok(());
        }
        let model = &self.population[self.kind].model;
        if let Some((input, level)) = own.or_else(|| model.input_level(name, None).ok()) {
            for walk in [&mut self.walk, &mut self.earlier] {
                walk.set_input(&model.program, input, level.zip(value));
            }
            // Before its first action, a case has not shown the value that it was given.
            if level.is_none() && self.walk.steps == 0 && self.walk.values[input].is_some() {
                self.walk.draw_input(&model.program, input, &mut self.rng);
            }
        }
        Ok(())
    }

    /// The value that an input has now, drawn or given. `None` if it is missing, or only other types
    /// have it.
    pub fn input(&self, name: &str) -> Result<Option<&str>, Error> {
        let own = self.in_any_type(|model| model.input_level(name, None))?;
        let value = own.and_then(|(input, _)| self.walk.inputs(self.model()).nth(input)?);
        Ok(value.filter(|value| !value.is_empty()))
    }

    /// As [`Agent::set_rounds`](crate::Agent::set_rounds). What only other types ask has no effect.
    pub fn set_rounds(&mut self, decision: &str, rounds: Option<u32>) -> Result<(), Error> {
        if rounds == Some(0) {
            return Err(Error::NoRounds);
        }
        let own = self.in_any_type(|model| model.cycle_named(decision))?;
        let model = &self.population[self.kind].model;
        let is_same = |name: &str| own.is_some() && model.cycle_named(name).ok() == own;
        self.answers.rounds.retain(|name, _| name != decision && !is_same(name));
        self.answers.rounds.extend(rounds.map(|rounds| (decision.into(), rounds)));
        if let Some(own) = own {
            self.walk.set_rounds(own, rounds);
            self.earlier.set_rounds(own, rounds);
        }
        Ok(())
    }

    /// Sets when its cases begin, which matters to calendars: `2024-03-01 08:00`, in the fitted log's
    /// local time unless it has an offset. A case that has taken a step keeps its own.
    pub fn set_arrival(&mut self, time: &str) -> Result<(), Error> {
        let arrival = Some(LocalTime::parse(time, self.population.utc_offset())?);
        self.answers.arrival = arrival;
        for walk in [&mut self.walk, &mut self.earlier] {
            walk.clock.arrival = arrival;
            if walk.steps == 0 && walk.history.is_timed() {
                walk.history.start_clock(arrival);
            }
        }
        Ok(())
    }

    /// The decision point that the next step will take, if it takes one.
    pub fn decision(&self) -> Option<&Decision> {
        self.walk.decision(self.model())
    }

    /// What its own type gives. It fails only if every type does, with the most telling of their errors.
    fn in_any_type<T>(&self, ask: impl Fn(&Model) -> Result<T, Error>) -> Result<Option<T>, Error> {
        let mut refusal = match ask(self.model()) {
            Ok(own) => return Ok(Some(own)),
            Err(error) => error,
        };
        for kind in self.population.types() {
            match ask(&kind.model) {
                Ok(_) => return Ok(None),
                Err(Error::NoSuchAnswer(_)) => {}
                Err(error) => refusal = error,
            }
        }
        Err(refusal)
    }

    fn target(&self, action: Option<&str>) -> Result<Target, Error> {
        Ok(action.map(|name| self.population.actions().find(name)).transpose()?.into())
    }

    fn allowed(&self) -> Vec<(Target, f64)> {
        let mut chances = self.walk.chances(&self.model().program);
        chances.retain(|(to, _)| !self.forbidden.contains(to));
        normalized(chances)
    }

    fn remember(&mut self) {
        self.earlier.catch_up_with(&self.walk);
        (self.can_undo, self.type_draw) = (true, None);
    }

    fn begin_again(&mut self) {
        self.walk.restart();
        self.walk.begin(&self.population[self.kind].model.program, &mut self.rng);
    }

    fn last_step(&self, action: ActionId) -> Step {
        let Walk { clock, history, .. } = &self.walk;
        let start = history.first_time.saturating_add(history.stopwatch.started) as f64 / SECOND;
        Step { action, wait: clock.wait, duration: clock.seconds_taken(), start }
    }
}
