//! The default method: a mixture of chains in which no case helps to predict itself.
//!
//! Two starts propose types. Growth splits types along what their model leaves over, and finds
//! groups that are each one chain. The spectrum groups cases by what they do, and is not misled when
//! individuals vary. Distinct types are preferred to cuts through a gradient.
//! Each type is then split wherever a gap shows in rounds, phases or pace.

mod chances;
mod choice;
mod em;
mod gap;
mod growth;
mod judge;
mod pace;
mod refine;
mod routes;
mod sample;
mod spectrum;
mod split;
mod steps;
mod ward;

use ethogram_graph::{ActionId, Observations, Progress};
use serde::{Deserialize, Serialize};

use choice::Choice;
use em::{Fit, Run};
use steps::{Detail, EDGE, Steps};

use crate::Error;
use crate::linear::Table;

/// The most types that are chosen as cuts through a gradient, and as distinct groups.
const READABLE: usize = 12;
const MOST_DISTINCT: usize = 48;
/// A type that gains fewer nats a case than this is not worth having, however sure it is.
const SLIGHTEST: f64 = 0.02;

/// What speaks for the types that the mixture found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The evidence for these types over one type, in bits a case.
    #[serde(default)]
    pub bits: Option<f64>,
    /// The same for 1, 2, 3 and more types, if the number was chosen.
    pub bits_per_case: Vec<f64>,
    /// Whether the types are distinct groups. If not, they are cuts through a gradient, or overlap.
    #[serde(default)]
    pub distinct: Option<bool>,
    /// Whether the evidence favors more types than were chosen, each too slight to be worth reading.
    pub finer_splits: bool,
    /// Whether the search stopped at the most types that it chooses by itself.
    #[serde(default)]
    pub capped: bool,
}

/// What the mixture is asked for.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub(crate) types: Option<usize>,
    /// Whether types may differ in pace.
    pub(crate) timed: bool,
    pub(crate) seed: u64,
}

pub(crate) struct Mixture {
    /// The type of each case that was searched, from the largest down.
    pub(crate) labels: Vec<Option<u32>>,
    pub(crate) types: usize,
    pub(crate) evidence: Evidence,
    /// Whether each type is one plain chain. A case's type is then to be drawn by its chances: where
    /// chains overlap, taking the likeliest would make their models more different than they are.
    pub(crate) chains: bool,
    /// Whether it takes decision points or waits to tell the types apart.
    pub(crate) needs_rules: bool,
}

struct Search<'a> {
    observations: &'a Observations,
    /// The cases that are searched, in an order that does not depend on the log's.
    cases: Vec<usize>,
    detail: Detail,
    steps: Steps,
    /// One plain chain.
    single: Fit,
    /// The nats a case that any type must gain.
    price: f64,
    seed: u64,
    progress: Progress<'a>,
}

impl Mixture {
    /// Searches the listed cases, or a sample of them.
    pub(crate) fn fit(
        observations: &Observations,
        cases: &[usize],
        request: Request,
        progress: Progress,
    ) -> Result<Self, Error> {
        let Request { types, seed, timed } = request;
        let (sample, detail) = sample::draw(observations, cases, types, seed);
        let steps = Steps::new(&actions(observations, sample.iter().copied()), detail);
        tracing::debug!(cases = sample.len(), steps = steps.all().len(), "drew a sample");
        let single = Fit::single(&steps, Run::plain(1), progress)?;
        let price = SLIGHTEST + steps.noise(EDGE) / sample.len() as f64;
        let search =
            Search { observations, cases: sample, detail, steps, single, price, seed, progress };
        let choice = match types {
            Some(types) => search.choose_exactly(types, timed)?,
            None => search.choose(timed)?,
        };
        let mut typed = (search.cases, choice.labels);
        if detail == Detail::Sourceless && typed.1.iter().any(|&label| label > 0) && !choice.refined
        {
            typed = by_actions(observations, cases, &typed, seed, progress)?;
        }
        let types = crate::number_by_size(&mut typed.1).len();
        let mut labels = vec![None; observations.case_count()];
        for (case, label) in typed.0.into_iter().zip(typed.1) {
            labels[case] = Some(label);
        }
        let Choice { evidence, chains, refined, .. } = choice;
        let needs_rules = refined || (evidence.distinct == Some(true) && !chains);
        Ok(Self { labels, types, evidence, chains, needs_rules })
    }
}

/// Extends a sample's types to many more cases. Over very many actions, a sample sees too few of each.
fn by_actions(
    observations: &Observations,
    cases: &[usize],
    (sample, labels): &(Vec<usize>, Vec<u32>),
    seed: u64,
    progress: Progress,
) -> Result<(Vec<usize>, Vec<u32>), Error> {
    const MOST_STEPS: f64 = 4e6;
    let rate = MOST_STEPS / observations.event_count() as f64;
    let searched: foldhash::HashSet<&usize> = sample.iter().collect();
    let is_added =
        |case: &usize| !searched.contains(case) && observations.case_draw(*case, seed) < rate;
    let added =
        sample::in_order(observations, cases.iter().copied().filter(is_added).collect(), seed);
    let cases = [sample.clone(), added].concat();
    let steps =
        Steps::new(&actions(observations, cases.iter().copied()), Detail::Sourceless).damped();
    let known = Table::one_hot(labels).spread(&Vec::from_iter(0..sample.len() as u32), cases.len());
    Ok((cases, Fit::new(&steps, known, Run::plain(4), progress)?.labels()))
}

fn actions(observations: &Observations, cases: impl Iterator<Item = usize>) -> Vec<&[ActionId]> {
    cases.map(|case| observations.case(case).actions).collect()
}

impl Search<'_> {
    fn all_steps(&self, detail: Detail) -> Steps {
        Steps::new(&actions(self.observations, self.cases.iter().copied()), detail)
    }

    fn actions_of(&self, members: &[usize]) -> Vec<&[ActionId]> {
        actions(self.observations, members.iter().map(|&member| self.cases[member]))
    }
}

/// The smallest type that is chosen among this many cases.
fn fewest_cases(cases: usize) -> usize {
    (cases / 10).clamp(2, 5)
}

/// The positions that have each label.
fn members(labels: &[u32]) -> Vec<Vec<usize>> {
    let mut members = vec![Vec::new(); labels.iter().max().map_or(0, |&last| last as usize + 1)];
    for (position, &label) in labels.iter().enumerate() {
        members[label as usize].push(position);
    }
    members
}
