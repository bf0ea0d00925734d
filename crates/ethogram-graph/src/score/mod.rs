mod cases;
mod pool;
mod smoothed;
mod timing;

use std::ops::Range;

pub use cases::{CaseScorer, Score};
use pool::Pool;
use smoothed::{Place, Smoothed};
use timing::Timing;

use crate::{ActionId, Context, History, Observations, Population, State, Target};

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
pub struct Scorer<'a> {
    population: &'a Population,
    pool: Pool,
    types: Vec<Smoothed<'a>>,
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
    /// The base-2 logarithm of the chance of the actions.
    log2: f64,
    place: Place,
    end_factor: f64,
}

impl<'a> Scorer<'a> {
    /// Prepares the population's models for scoring.
    pub fn new(population: &'a Population) -> Self {
        let pool = Pool::new(population);
        let types = population.types().iter().map(|kind| Smoothed::new(&kind.model.program, &pool));
        Self { population, types: types.collect(), pool, shares: population.shares() }
    }

    /// Prepares to score the cases of a log, with their inputs and times.
    pub fn on(&'a self, observations: &'a Observations) -> CaseScorer<'a> {
        CaseScorer::new(self, observations)
    }

    /// The likely type and next action after these actions. `None` is an unknown one.
    pub fn forecast(&self, beginning: &[Option<ActionId>]) -> Forecast {
        let count = self.population.actions().len();
        let known = |action: &Option<ActionId>| action.filter(|action| action.index() < count);
        let beginning: Vec<_> = beginning.iter().map(known).collect();
        let walk = |kind: usize| {
            let mut history = self.types[kind].program.questionnaire.history();
            self.walk(kind, &beginning, &Context::default(), 0..0, &mut history)
        };
        let walks: Vec<Walk> = (0..self.types.len()).map(walk).collect();
        let mut posterior: Vec<f64> = walks.iter().map(|w| w.prior.log2() + w.log2).collect();
        normalize(&mut posterior);
        let chance = |outcome: usize| -> f64 {
            let own = |kind: usize| posterior[kind] * self.next(kind, &walks[kind], outcome);
            (0..walks.len()).map(own).sum()
        };
        let outcomes = (1..=count).chain([0]);
        let mut next: Vec<_> = outcomes.map(|to| (Target::from_index(to), chance(to))).collect();
        next.sort_by(|a, b| b.1.total_cmp(&a.1));
        Forecast { unknown: chance(count + 1), posterior, next }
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
        let program = self.types[kind].program;
        let plain = program.is_plain();
        let start = Place { row: Some(State::START.index()), source: 0 };
        let mut walk = Walk { prior: self.shares[kind], log2: 0.0, place: start, end_factor: 1.0 };
        if !plain {
            context.begin(history, events.clone());
            for (input, &level) in program.inputs.iter().zip(&*history.inputs_mut()) {
                walk.prior *= input.shift(level);
            }
            walk.place.row = Some(program.row_for(State::START, history));
        }
        let unknown = self.pool.width() - 1;
        let mut chance = 1.0;
        for (event, &action) in (events.start..).zip(actions) {
            let outcome = action.map_or(unknown, |action| action.index() + 1);
            chance *= self.next(kind, &walk, outcome);
            if chance < 1e-150 {
                walk.log2 += std::mem::replace(&mut chance, 1.0).log2();
            }
            let row = if plain {
                action.and_then(|action| program.questionnaire.state_of(action)).map(State::index)
            } else {
                let state = program.questionnaire.record(history, action);
                context.observe(history, event);
                walk.end_factor = program.end_factor(history);
                state.map(|state| program.row_for(state, history))
            };
            walk.place = Place { row, source: outcome };
        }
        walk.log2 += chance.log2();
        walk
    }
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
