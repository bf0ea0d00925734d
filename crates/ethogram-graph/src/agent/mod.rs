//! Agents: a [`Walk`] with a borrowed model, or with a population and a generator of its own.

mod chances;
mod clock;
mod owned;
mod resume;
mod rounds;
mod saved;
mod walk;

use rand::Rng;

use crate::{ActionId, Decision, Error, History, LocalTime, Model, RunningCase, TypeId};
pub use owned::{OwnedAgent, Step, StepError};
use walk::Walk;

/// Walks a [`Model`] that it borrows, with the caller's random numbers. This is the fastest way to
/// run many cases. For one that lives in a game and reacts to it, see [`OwnedAgent`].
///
/// A step allocates nothing, and its time does not grow along the walk. An agent only takes its
/// model's edges. Left to itself, it draws inputs, rounds and times as they were observed, and comes
/// to an end.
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
    walk: Walk,
}

/// An observation went on for as many actions as the agent's cap allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "an agent took {0} actions without ending; check the rounds that were set, and the weights of the edges to the end"
)]
pub struct TooManySteps(pub u64);

impl<'a> Agent<'a> {
    pub(crate) fn new(model: &'a Model) -> Self {
        Self { model, walk: Walk::new(model) }
    }

    /// Sets the most actions in one observation; 100 million by default.
    pub fn with_step_cap(mut self, step_cap: u64) -> Self {
        self.walk.step_cap = step_cap;
        self
    }

    /// Draws the next action, or `None` at the end. After the end or an error, the agent is at the
    /// start again, with the answers that it was given.
    #[inline]
    pub fn step(&mut self, rng: &mut impl Rng) -> Result<Option<ActionId>, TooManySteps> {
        let program = &*self.model.program;
        if !self.walk.plain && self.walk.steps == 0 {
            self.walk.begin(program, rng);
        }
        self.walk.step(program, rng)
    }

    /// The seconds before the last action in which nothing was done. It is 0 for the first action,
    /// for one that overlaps an earlier one, and where the model has no waits.
    #[inline]
    pub fn wait(&self) -> f64 {
        self.walk.clock.wait
    }

    /// The seconds that the last action takes; 0 where the model has no durations.
    #[inline]
    pub fn duration(&self) -> f64 {
        self.walk.clock.seconds_taken()
    }

    /// The nanoseconds from the beginning of the case to the start of the last action, and to its end.
    #[inline]
    pub fn span(&self) -> std::ops::Range<i64> {
        let start = self.walk.history.stopwatch.started;
        start..start.saturating_add(self.walk.clock.duration)
    }

    /// The value of each of the model's [inputs](crate::Details::inputs) after the last action. A
    /// missing one is empty.
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = &str> {
        self.walk.inputs(self.model).map(Option::unwrap_or_default)
    }

    /// Goes back to the start, as a new case.
    pub fn restart(&mut self) {
        self.walk.restart();
    }

    /// The decision point that the next step will take, if it takes one.
    pub fn decision(&self) -> Option<&'a Decision> {
        self.walk.decision(self.model)
    }

    /// Supplies an outside input from now on. With `None`, it is drawn again from its next change.
    /// An input that starts missing still does so in each new case, until an action records it.
    pub fn set_input(&mut self, name: &str, value: Option<&str>) -> Result<(), Error> {
        let (input, level) = self.model.input_level(name, value)?;
        self.walk.set_input(&self.model.program, input, level.zip(value));
        Ok(())
    }

    /// Makes a decision point go round its cycle until this many rounds are done, and then leave
    /// it, from now on. Its action will do for its name. With `None`, its rules decide again.
    pub fn set_rounds(&mut self, decision: &str, rounds: Option<u32>) -> Result<(), Error> {
        self.walk.set_rounds(self.model.cycle_named(decision)?, rounds);
        Ok(())
    }

    /// Sets when each case from the next on begins, which matters to calendars. With `None`, each
    /// begins in the first week of 2000, at an hour at which the type's cases arrive.
    pub fn set_arrival(&mut self, time: Option<LocalTime>) {
        self.walk.clock.arrival = time;
    }

    /// What its rules know of the case so far.
    #[doc(hidden)]
    pub fn history(&self) -> &History {
        &self.walk.history
    }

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
        self.walk.resume(&self.model.program, case, kind, tries, rng)
    }
}

/// Random numbers for [`Agent::step`], which also takes any other generator of `rand` 0.9. One seed
/// gives the same numbers on every machine and in every release.
pub fn seeded(seed: u64) -> impl rand::Rng + Clone + Send {
    <rand_chacha::ChaCha8Rng as rand::SeedableRng>::seed_from_u64(seed)
}
