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

    fn futures(&self, kind: TypeId) -> Result<&(Futures, TimeTrees), Error> {
        let simulate = || {
            let futures = Futures::of(&self.scorer, kind)?;
            let trees = TimeTrees::new(&futures);
            Ok((futures, trees))
        };
        self.futures[kind.index()]
            .get_or_init(simulate)
            .as_ref()
            .map_err(|error| Error::TooLongToForecast(error.0))
    }
}

impl LogForecaster<'_> {
    /// Does now what forecasts for a type would do when they first need it, so that threads can share
    /// that work by types.
    pub fn prepare(&self, kind: TypeId) -> Result<(), Error> {
        if self.needs_futures(kind) {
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
    /// chance of every type and action, which needs no simulation and cannot fail. Panics past the last case.
    pub fn in_full(
        &self,
        case: usize,
        events: usize,
        status: Option<Status>,
    ) -> (Result<Outlook, Error>, Forecast) {
        let running = self.cases.after(case, events, status);
        (self.outlook(&running, &running.prospects(), &self.done(case, events)), running.forecast())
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
        let (mut later, mut ways) = (vec![0.0; self.outcomes.len()], Vec::new());
        let going_on: f64 = prospects.going_on().map(|(_, chance)| chance).sum();
        let mut covered = 0.0;
        for (kind, chance) in
            prospects.going_on().filter(|&(_, chance)| chance >= Beyond::NEGLIGIBLE)
        {
            let model = &self.forecaster.population()[kind].model;
            let mut beyond =
                self.needs_futures(kind).then(|| Beyond::of(self, case, kind)).transpose()?;
            if let Some(unfound @ None) = &mut beyond {
                let likeliest = prospects.going_on().map(|(_, chance)| chance).fold(0.0, f64::max);
                if chance < Beyond::WORTH_ROLLOUTS * likeliest {
                    continue;
                }
                let actions: Vec<_> = self.outcomes.iter().map(|own| own.action).collect();
                *unfound = Some(Beyond::Rollouts(Rollouts::of(case, kind, model, &actions)?));
            }
            let beyond = beyond.flatten();
            covered += chance;
            ways.extend(
                beyond.iter().filter(|_| self.has_times).map(|own| (chance, own.times(case))),
            );
            for (position, (outcome, later)) in self.outcomes.iter().zip(&mut later).enumerate() {
                let action = outcome.action;
                if let Some(after) = outcome.exact(kind, model) {
                    *later += prospects.expected(kind, |next| {
                        after.get(&next).filter(|_| next != action).map_or(0.0, |&own| own)
                    });
                } else if let Some(beyond) = &beyond {
                    let elsewhere = chance - prospects.joint(kind, Some(action.into()));
                    *later +=
                        elsewhere * beyond.reach(case, kind, (position, outcome), done[position]);
                }
            }
        }
        // The types that were passed over are taken to go on as the others do.
        let scale = if covered > 0.0 { going_on / covered } else { 0.0 };
        ways.iter_mut().for_each(|(chance, _)| *chance *= scale);
        let reach = |(outcome, later): (&Arc<Outcome>, f64)| {
            (prospects.chance(Some(outcome.action.into())) + later * scale).clamp(0.0, 1.0)
        };
        let (type_id, (next, next_probability)) =
            (prospects.likeliest_type(), prospects.likeliest_next());
        Ok(Outlook {
            step: case.len(),
            type_id,
            probability: prospects.posterior()[type_id.index()],
            next,
            next_probability,
            remaining: self.has_times.then(|| Remaining::of(&ways, case.silence().unwrap_or(0.0))),
            reaches: self.outcomes.iter().zip(later).map(reach).collect(),
            surprise: None,
        })
    }

    fn needs_futures(&self, kind: TypeId) -> bool {
        let model = &self.forecaster.population()[kind].model;
        self.has_times || self.outcomes.iter().any(|own| own.exact(kind, model).is_none())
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
enum Beyond<'a> {
    Visits { futures: &'a Futures, trees: &'a TimeTrees, node: usize, answers: Vec<f32> },
    Rollouts(Rollouts),
}

impl<'a> Beyond<'a> {
    /// A less likely way to go on would not move a figure.
    const NEGLIGIBLE: f64 = 1e-3;
    /// Rollouts are slow, so a type needs this share of the likeliest one's chance for them.
    const WORTH_ROLLOUTS: f64 = 0.25;

    /// `None` if too few simulated cases came by the case's node.
    fn of(log: &'a LogForecaster, case: &RunningCase, kind: TypeId) -> Result<Option<Self>, Error> {
        let (futures, trees) = log.forecaster.futures(kind)?;
        Ok(futures.locate(case, kind).map(|(node, answers)| Self::Visits {
            futures,
            trees,
            node,
            answers,
        }))
    }

    fn times(&self, case: &RunningCase) -> Cow<'a, Times> {
        match *self {
            Self::Visits { futures, trees, node, ref answers } => {
                Cow::Borrowed(trees.times(futures, node, answers, case.silence()))
            }
            Self::Rollouts(ref rollouts) => Cow::Owned(rollouts.times.clone()),
        }
    }

    fn reach(
        &self,
        case: &RunningCase,
        kind: TypeId,
        (position, outcome): (usize, &Outcome),
        done: bool,
    ) -> f64 {
        match self {
            Self::Visits { futures, node, answers, .. } => {
                let trees = outcome.trees[kind.index()]
                    .get_or_init(|| ReachTrees::new(futures, outcome.action));
                trees.chance(futures, *node, answers, done, case.silence())
            }
            Self::Rollouts(rollouts) => rollouts.reached[position],
        }
    }
}
