mod cases;
mod pool;
mod running;
mod smoothed;
mod timing;

use std::ops::Range;
use std::sync::OnceLock;

pub use cases::{CaseScorer, Score};
use pool::Pool;
pub use running::{Prospects, RunningCase};
use smoothed::{Place, Smoothed};
use timing::{CasePace, Timing};

use crate::model::Program;
use crate::{
    ActionId, Context, History, Observations, PlacedBy, Population, State, Status, Target, TypeId,
};

/// Scores cases under a population's models: the same models that its agents follow.
///
/// The probabilities are smoothed, so an unseen action or transition is very surprising but
/// never impossible. Scoring takes time in proportion to events times types.
///
/// ```
/// use ethogram_graph::{Observations, Population, Scorer};
///
/// let town = Population::from_json(include_str!("../../examples/town.json"))?;
/// let observations = Observations::from_sequences([["open", "sell", "close"]])?;
/// Scorer::new(&town).on(&observations).score(&[0], |_case, score| {
///     assert_eq!(town[score.likeliest()].name, "merchant");
/// });
/// # Ok::<(), ethogram_graph::Error>(())
/// ```
#[derive(Debug)]
pub struct Scorer {
    population: Population,
    pool: Pool,
    types: Vec<Smoothed>,
    /// Made when a log with times first needs it.
    timing: OnceLock<Timing>,
    shares: Vec<f64>,
}

/// What the beginning of a sequence says about the rest.
#[derive(Clone, Debug, PartialEq)]
pub struct Forecast {
    /// The chance of each type, given the actions so far.
    pub posterior: Vec<f64>,
    /// The chance of the end and of each action, likeliest first.
    pub next: Vec<(Target, f64)>,
    /// The rest: the chance of an action that no type has taken.
    pub unknown: f64,
}

/// Where some actions lead in one type's model.
#[derive(Clone, Copy, Debug)]
struct Walk {
    /// The type's share, as the case's inputs shift it.
    prior: f64,
    /// The chance of the actions is this times 2 to that, which saves most logarithms.
    chance: f64,
    exponent: f64,
    place: Place,
    end_factor: f64,
}

impl Scorer {
    /// Prepares the population's models for scoring.
    pub fn new(population: &Population) -> Self {
        let pool = Pool::new(population);
        let types = population.types().iter().map(|kind| Smoothed::new(&kind.model.program, &pool));
        Self {
            population: population.clone(),
            types: types.collect(),
            pool,
            timing: OnceLock::new(),
            shares: population.shares(),
        }
    }

    /// The population that it scores under.
    pub fn population(&self) -> &Population {
        &self.population
    }

    /// Prepares to score the cases of a log, with their inputs and times.
    pub fn on<'a>(&'a self, observations: &'a Observations) -> CaseScorer<'a> {
        CaseScorer::new(self, observations)
    }

    /// The likely type and next action after these actions. `None` is an unknown one.
    pub fn forecast(&self, beginning: &[Option<ActionId>]) -> Forecast {
        let count = self.population.actions().len();
        let contexts = vec![Context::default(); self.types.len()];
        let mut case = RunningCase::new(self, &contexts, None, 0..0);
        for action in beginning {
            case.record(action.filter(|action| action.index() < count));
        }
        case.forecast()
    }

    fn timing(&self) -> &Timing {
        self.timing.get_or_init(|| Timing::new(&self.population))
    }

    /// How long a wait is against those of all types on its edge, on a scale with mean 0.
    #[doc(hidden)]
    pub fn wait_rank(&self, from: ActionId, to: ActionId, seconds: f64) -> Option<f64> {
        self.timing().rank(from, to, seconds)
    }

    /// The chances that a type's case ends after a walk, and that it goes on, as far as its status
    /// allows each. With no status, nothing is known of what follows the last event.
    fn fates(&self, kind: usize, walk: &Walk, status: Option<Status>) -> (f64, f64) {
        let end = self.next(kind, walk, 0);
        let more = (1.0 - end).max(f64::EPSILON);
        match status {
            None => (end, more),
            Some(Status::Finished) => (end, 0.0),
            Some(Status::Open(_)) => (0.0, more),
            Some(Status::Silent(silence)) => {
                let program = &self.types[kind].program;
                (end, more * self.timing().outlasting(kind, program, walk.place.row, silence))
            }
        }
    }

    /// Multiplies each type's chance by how well it explains a case's pace.
    fn weigh_pace(&self, pace: CasePace, posterior: &mut [f64]) {
        let placed_by = self.population.provenance().placed_by;
        if pace.mean().is_some() && posterior.len() > 1 && placed_by != PlacedBy::ModelsWithoutPace
        {
            for (kind, chance) in posterior.iter_mut().enumerate() {
                *chance = chance.log2() + self.timing().pace_log2(kind, pace);
            }
            normalize(posterior);
        }
    }

    /// The chance of an outcome after a walk.
    #[inline(always)]
    fn next(&self, kind: usize, walk: &Walk, outcome: usize) -> f64 {
        let smoothed = &self.types[kind];
        let chance = smoothed.chance(walk.place, outcome, &self.pool);
        if walk.end_factor == 1.0 {
            return chance;
        }
        let total = 1.0 + smoothed.ending(walk.place, &self.pool) * (walk.end_factor - 1.0);
        chance * if outcome == 0 { walk.end_factor } else { 1.0 } / total
    }

    /// Follows a case's actions, whose rows in the context are `events`.
    fn walk(
        &self,
        kind: usize,
        actions: &[Option<ActionId>],
        context: &Context,
        events: Range<usize>,
        history: &mut History,
    ) -> Walk {
        let program = &*self.types[kind].program;
        let plain = program.is_plain();
        let mut walk = Walk::start(self.shares[kind]);
        if !plain {
            walk.begin(program, context, events.clone(), history);
        }
        for (event, &action) in (events.start..).zip(actions) {
            let outcome = self.outcome(action);
            walk.step(outcome, self.next(kind, &walk, outcome));
            if plain {
                let state = action.and_then(|action| program.questionnaire.state_of(action));
                walk.place.row = state.map(State::index);
            } else {
                walk.take(program, action, context, event, history);
            }
        }
        walk
    }

    #[inline]
    fn outcome(&self, action: Option<ActionId>) -> usize {
        action.map_or(self.pool.width() - 1, |action| action.index() + 1)
    }
}

impl Walk {
    fn start(share: f64) -> Self {
        let place = Place { row: Some(State::START.index()), source: 0 };
        Self { prior: share, chance: 1.0, exponent: 0.0, place, end_factor: 1.0 }
    }

    #[inline(always)]
    fn step(&mut self, outcome: usize, chance: f64) {
        self.place.source = outcome;
        self.chance *= chance;
        if self.chance < 1e-100 {
            self.exponent += std::mem::replace(&mut self.chance, 1.0).log2();
        }
    }

    /// The base-2 logarithm of the joint chance of the type, the actions, and a fate with this chance.
    #[inline]
    fn log2(&self, fate: f64) -> f64 {
        self.exponent + (self.chance * self.prior * fate).log2()
    }

    /// Starts the history of the case whose rows in the context are `events`.
    #[inline]
    fn begin(
        &mut self,
        program: &Program,
        context: &Context,
        events: Range<usize>,
        history: &mut History,
    ) {
        context.begin(history, events);
        for (input, &level) in program.inputs.iter().zip(&*history.inputs_mut()) {
            self.prior *= input.shift(level);
        }
        self.place.row = Some(program.row_for(State::START, history));
    }

    /// Adds an event to the history, and finds the row that follows.
    #[inline(always)]
    fn take(
        &mut self,
        program: &Program,
        action: Option<ActionId>,
        context: &Context,
        event: usize,
        history: &mut History,
    ) {
        let state = program.questionnaire.record(history, action);
        context.observe(history, event);
        self.end_factor = program.end_factor(history);
        self.place.row = state.map(|state| program.row_for(state, history));
    }
}

fn likeliest(posterior: &[f64]) -> TypeId {
    let best = (0..posterior.len()).rev().max_by(|&a, &b| posterior[a].total_cmp(&posterior[b]));
    TypeId::new(best.unwrap_or(0))
}

/// Turns base-2 logarithms into shares, and returns the logarithm of their sum.
fn normalize(logs: &mut [f64]) -> f64 {
    let top = logs.iter().copied().fold(f64::MIN, f64::max);
    for value in logs.iter_mut() {
        *value = (*value - top).exp2();
    }
    let mass: f64 = logs.iter().sum();
    for value in logs {
        *value /= mass;
    }
    top + mass.log2()
}
