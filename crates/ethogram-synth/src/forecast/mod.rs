//! What running cases will do: their next action, the time that they have left, and what they reach.

mod futures;
mod reach;
mod remaining;
mod rollouts;
mod tree;

use std::borrow::Cow;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use ethogram_graph::{
    ActionId, CaseScorer, Forecast, Model, Observations, Population, Prospects, RunningCase,
    Scorer, Status, Target, TooManySteps, TypeId,
};
use foldhash::HashMap;

use crate::Error;
use futures::Futures;
use reach::ReachTrees;
pub use remaining::Remaining;
use remaining::{TimeTrees, Times};
use rollouts::Rollouts;

/// Forecasts running cases from a population's models. Keep it for many calls: the first simulates
/// what later ones look up. A forecast depends on its own case alone, and is the same each time.
///
/// ```
/// use ethogram_synth::{Forecaster, graph::Observations, paper_population};
///
/// let forecaster = Forecaster::new(&paper_population());
/// let running = Observations::from_sequences([["walk", "attack"]])?;
/// let outlook = forecaster.on(&running, &["run"])?.at_export(0)?;
/// assert_eq!(forecaster.population()[outlook.type_id].name, "attacker");
/// assert!(outlook.reaches[0] < 1.0);
/// # Ok::<(), ethogram_synth::Error>(())
/// ```
#[derive(Debug)]
pub struct Forecaster {
    scorer: Scorer,
    /// For each type.
    futures: Vec<OnceLock<Result<(Futures, TimeTrees), TooManySteps>>>,
    outcomes: Mutex<HashMap<ActionId, Arc<Outcome>>>,
}

/// What is known of reaching one action, for each type.
#[derive(Debug)]
struct Outcome {
    action: ActionId,
    exact: Vec<OnceLock<Option<HashMap<ActionId, f64>>>>,
    trees: Vec<OnceLock<ReachTrees>>,
}

/// A [`Forecaster`] that is ready for the cases of one log.
#[derive(Debug)]
pub struct LogForecaster<'a> {
    forecaster: &'a Forecaster,
    cases: CaseScorer<'a>,
    outcomes: Vec<Arc<Outcome>>,
    has_times: bool,
}

/// The forecast for one case at one moment.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outlook {
    /// The number of events seen.
    pub step: usize,
    /// The likeliest type.
    pub type_id: TypeId,
    /// Its chance.
    pub probability: f64,
    /// The likeliest next action, or the end.
    pub next: Target,
    /// Its chance.
    pub next_probability: f64,
    /// The time until the case is over, if the population has times.
    pub remaining: Option<Remaining>,
    /// For each outcome, the chance that it is still to come.
    pub reaches: Vec<f64>,
    /// In a [replay](LogForecaster::each_step), the bits of what really came next.
    pub surprise: Option<f64>,
}

impl Forecaster {
    /// Takes little time. It keeps its own copy of the population [at present](Population::at_present).
    pub fn new(population: &Population) -> Self {
        let futures = population.types().iter().map(|_| OnceLock::new()).collect();
        Self { scorer: Scorer::new(&population.at_present()), futures, outcomes: Mutex::default() }
    }

    /// The population that it forecasts from.
    pub fn population(&self) -> &Population {
        self.scorer.population()
    }

    /// Prepares to forecast the cases of a log, with the chances of the actions named in `outcomes`.
    pub fn on<'a>(
        &'a self,
        observations: &'a Observations,
        outcomes: &[impl AsRef<str>],
    ) -> Result<LogForecaster<'a>, Error> {
        let outcomes =
            outcomes.iter().map(|name| self.outcome(name.as_ref())).collect::<Result<_, _>>()?;
        let has_times = self.population().takes_time();
        Ok(LogForecaster {
            forecaster: self,
            cases: self.scorer.on(observations),
            outcomes,
            has_times,
        })
    }

    fn outcome(&self, name: &str) -> Result<Arc<Outcome>, Error> {
        let action = self.population().actions().find(name)?;
        let new = || {
            let types = || self.futures.iter();
            let (exact, trees) =
                types().map(|_| Default::default()).unzip::<_, _, Vec<_>, Vec<_>>();
            Arc::new(Outcome { action, exact, trees })
        };
        let mut outcomes = self.outcomes.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(outcomes.entry(action).or_insert_with(new).clone())
    }

    fn futures(&self, kind: TypeId) -> Result<&(Futures, TimeTrees), TooManySteps> {
        let simulate = || {
            let futures = Futures::of(&self.scorer, kind)?;
            let trees = TimeTrees::new(&futures);
            Ok((futures, trees))
        };
        self.futures[kind.index()].get_or_init(simulate).as_ref().map_err(|&error| error)
    }
}

impl LogForecaster<'_> {
    /// Does now what forecasts for a type would do when they first need it, so that threads can share
    /// that work by types.
    pub fn prepare(&self, kind: TypeId) -> Result<(), Error> {
        let model = &self.forecaster.population()[kind].model;
        if self.has_times || self.outcomes.iter().any(|own| own.exact(kind, model).is_none()) {
            self.forecaster.futures(kind)?;
        }
        Ok(())
    }

    /// The forecast for a case at the time of the log's export. Panics past the last case.
    pub fn at_export(&self, case: usize) -> Result<Outlook, Error> {
        let running = self.cases.at_export(case);
        self.outlook(&running, &running.prospects(), &self.done(case, running.len()))
    }

    /// The forecast after so many of a case's events, with what is known of the time since, and also the
    /// chance of every type and action. Panics past the last case.
    pub fn in_full(
        &self,
        case: usize,
        events: usize,
        status: Option<Status>,
    ) -> Result<(Outlook, Forecast), Error> {
        let running = self.cases.after(case, events, status);
        Ok((
            self.outlook(&running, &running.prospects(), &self.done(case, events))?,
            running.forecast(),
        ))
    }

    fn done(&self, case: usize, events: usize) -> Vec<bool> {
        let is_done = |own: &Arc<Outcome>| {
            self.cases.actions(case).take(events).any(|action| action == Some(own.action))
        };
        self.outcomes.iter().map(is_done).collect()
    }

    /// Replays a case, with a forecast after each event from it and those before it. Panics past the
    /// last case.
    pub fn each_step(&self, case: usize) -> impl Iterator<Item = Result<Outlook, Error>> {
        let mut running = self.cases.follow(case);
        let mut done = vec![false; self.outcomes.len()];
        let mut actions = self.cases.actions(case).peekable();
        std::iter::from_fn(move || {
            let action = actions.next()?;
            running.record(action);
            done.iter_mut()
                .zip(&self.outcomes)
                .for_each(|(done, own)| *done |= action == Some(own.action));
            let prospects = running.prospects();
            let chance = match actions.peek() {
                Some(next) => prospects.chance(next.map(Target::Action)),
                None => prospects
                    .chance_of_status(self.cases.known_status(case).unwrap_or(Status::Finished)),
            };
            let surprise = Some(0.0 - chance.clamp(f64::MIN_POSITIVE, 1.0).log2());
            Some(
                self.outlook(&running, &prospects, &done)
                    .map(|outlook| Outlook { surprise, ..outlook }),
            )
        })
    }

    /// The next step is exact, and what lies beyond it is looked up. `done` says of each outcome
    /// whether the case has had it.
    fn outlook(
        &self,
        case: &RunningCase,
        prospects: &Prospects,
        done: &[bool],
    ) -> Result<Outlook, Error> {
        /// A less likely way to go on would not move a figure.
        const NEGLIGIBLE: f64 = 1e-3;
        let next_chance = |own: &Arc<Outcome>| prospects.chance(Some(own.action.into()));
        let mut reaches: Vec<f64> = self.outcomes.iter().map(next_chance).collect();
        let mut ways = Vec::new();
        for (kind, chance) in prospects.going_on().filter(|&(_, chance)| chance >= NEGLIGIBLE) {
            let mut beyond = Beyond { log: self, case, kind, found: None };
            if self.has_times {
                ways.push((chance, beyond.times()?));
            }
            for (position, (outcome, reach)) in self.outcomes.iter().zip(&mut reaches).enumerate() {
                *reach += match outcome.exact(kind, &self.forecaster.population()[kind].model) {
                    Some(after) => prospects.expected(kind, |next| {
                        if next == outcome.action {
                            0.0
                        } else {
                            after.get(&next).copied().unwrap_or(0.0)
                        }
                    }),
                    None => {
                        (chance - prospects.joint(kind, Some(outcome.action.into())))
                            * beyond.reach(position, done[position])?
                    }
                };
            }
        }
        reaches.iter_mut().for_each(|reach| *reach = reach.clamp(0.0, 1.0));
        let (type_id, (next, next_probability)) =
            (prospects.likeliest_type(), prospects.likeliest_next());
        Ok(Outlook {
            step: case.len(),
            type_id,
            probability: prospects.posterior()[type_id.index()],
            next,
            next_probability,
            remaining: self.has_times.then(|| Remaining::of(&ways, case.silence().unwrap_or(0.0))),
            reaches,
            surprise: None,
        })
    }
}

impl Outcome {
    /// The chance of the action after each other one, where the model is a plain chain.
    fn exact(&self, kind: TypeId, model: &Model) -> Option<&HashMap<ActionId, f64>> {
        let solve =
            || model.is_plain_chain().then(|| reach::in_plain_chain(model.graph(), self.action))?;
        self.exact[kind.index()].get_or_init(solve).as_ref()
    }
}

/// What lies beyond the next step of a case that goes on as one type.
struct Beyond<'a> {
    log: &'a LogForecaster<'a>,
    case: &'a RunningCase<'a>,
    kind: TypeId,
    found: Option<Found<'a>>,
}

enum Found<'a> {
    Visits { futures: &'a Futures, trees: &'a TimeTrees, node: usize, answers: Vec<u8> },
    Rollouts(Rollouts),
}

impl<'a> Beyond<'a> {
    fn found(&mut self) -> Result<&mut Found<'a>, Error> {
        let Self { log, case, kind, ref mut found } = *self;
        if let Some(found) = found {
            return Ok(found);
        }
        let (futures, trees) = log.forecaster.futures(kind)?;
        Ok(found.insert(match futures.locate(case, kind) {
            Some((node, answers)) => Found::Visits { futures, trees, node, answers },
            None => {
                let outcomes: Vec<_> = log.outcomes.iter().map(|own| own.action).collect();
                Found::Rollouts(Rollouts::of(
                    case,
                    kind,
                    &log.forecaster.population()[kind].model,
                    &outcomes,
                )?)
            }
        }))
    }

    fn times(&mut self) -> Result<Cow<'a, Times>, Error> {
        let silence = self.case.silence();
        Ok(match self.found()? {
            Found::Visits { futures, trees, node, answers } => {
                Cow::Borrowed(trees.times(futures, *node, answers, silence))
            }
            Found::Rollouts(rollouts) => Cow::Owned(rollouts.times.clone()),
        })
    }

    fn reach(&mut self, position: usize, done: bool) -> Result<f64, Error> {
        let (outcome, kind, silence) =
            (&self.log.outcomes[position], self.kind, self.case.silence());
        Ok(match self.found()? {
            Found::Visits { futures, node, answers, .. } => {
                let trees = outcome.trees[kind.index()]
                    .get_or_init(|| ReachTrees::new(futures, outcome.action));
                trees.chance(futures, *node, &[&answers[..], &[done.into()]].concat(), silence)
            }
            Found::Rollouts(rollouts) => rollouts.reached[position],
        })
    }
}
