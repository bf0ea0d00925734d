//! Changes how often an action is done, by a search on simulated cases.
//!
//! The edges into the action are multiplied by one factor in all types, which leaves the other actions
//! in proportion. Where that cannot reach the count, as when the action always follows another, each
//! edge is tilted by the chance that it leads to the action. On a plain chain, that is the least change
//! of the cases' distribution that gives the count. That tilt is weak where nearly every way leads to the
//! action, so it is last tried many times over.

use ethogram_graph::{
    ActionId, BehaviorType, Edge, Graph, Model, Next, Population, Progress, Target,
};
use rayon::prelude::*;

use super::usage::Usage;
use super::{EditFault, Scope, rounded};
use crate::Error;

/// The largest factor, on a count or on an edge.
const LARGEST: f64 = 1000.0;
/// The share by which a count may miss what was asked for.
const TOLERANCE: f64 = 0.01;

pub(super) fn scaled(
    population: &Population,
    scales: &[(Scope, f64)],
    progress: Progress,
) -> Result<Population, Error> {
    /// Each search moves the other counts, so they take turns.
    const MOST_ROUNDS: usize = 8;
    let mut searches: Vec<Search> = Vec::new();
    for (scope, factor) in scales {
        let name = population.actions().name(scope.action);
        if !(LARGEST.recip()..=LARGEST).contains(factor) {
            return Err(EditFault::Factor(name.into()).into());
        } else if searches.iter().any(|own| own.name == name) {
            return Err(EditFault::Twice(name.into()).into());
        }
        let mut search = Search { scope, name, factor: *factor, count: 0.0, progress };
        search.count = search.count_in(population)?;
        if !search.count.is_normal() {
            return Err(EditFault::TooRare(name.into()).into());
        }
        searches.push(search);
    }
    let (mut population, mut holding) = (population.clone(), 0);
    for search in searches.iter().cycle().take(MOST_ROUNDS * searches.len()) {
        let miss = search.miss(search.count_in(&population)?);
        if miss.abs() > 2.0 * TOLERANCE {
            (population, holding) = (search.run(&population, miss)?, 0);
        }
        holding += 1;
        if holding == searches.len() {
            return Ok(population);
        }
    }
    searches.first().map_or(Ok(population), |own| Err(EditFault::Entangled(own.name.into()).into()))
}

struct Search<'a> {
    scope: &'a Scope,
    name: &'a str,
    factor: f64,
    /// Before any edit, in a case of the types that do it.
    count: f64,
    progress: Progress<'a>,
}

impl Search<'_> {
    /// The log of a count over the one that is wanted.
    fn miss(&self, count: f64) -> f64 {
        (count / (self.count * self.factor)).ln().clamp(-30.0, 30.0)
    }

    /// It is infinite where cases hardly end.
    fn count_in(&self, population: &Population) -> Result<f64, Error> {
        let (action, count) = (self.scope.action, population.actions().len());
        let types = population.types().iter().zip(&self.scope.types).filter(|own| *own.1);
        let types: Vec<&BehaviorType> = types.map(|own| own.0).collect();
        let total: f64 = types.iter().map(|kind| kind.weight).sum();
        let part = |kind: &&BehaviorType| {
            let share = if total > 0.0 { kind.weight / total } else { 1.0 / types.len() as f64 };
            let usage = Usage::of(&kind.model, count, &[action], 0, self.progress)?;
            Ok(usage.map_or(f64::INFINITY, |usage| share * usage.counts[action.index()]))
        };
        Ok(types.par_iter().map(part).collect::<Result<Vec<f64>, Error>>()?.iter().sum())
    }

    /// `miss` is that of the population as it is.
    fn run(&self, population: &Population, miss: f64) -> Result<Population, Error> {
        const MOST_TRIALS: usize = 24;
        let direction = -miss.signum();
        let mut nearest = (miss, population.clone());
        for (looks_ahead, times) in [(false, 1), (true, 1), (true, 4), (true, 16)] {
            let reach = |kind: &BehaviorType| {
                looks_ahead.then(|| {
                    reach(kind.model.graph(), self.scope.action, population.actions().len())
                })
            };
            let reach: Vec<Option<Vec<f64>>> = population.types().iter().map(reach).collect();
            // The log of the edges' factor with its miss: the furthest that falls short, and one that goes too far.
            let (mut short, mut far) = ((0.0, miss), None);
            let mut trial = -miss / f64::from(times);
            for _ in 0..MOST_TRIALS {
                trial = trial.clamp(-LARGEST.ln(), LARGEST.ln());
                let edited = self.tilted(population, &reach, trial.exp(), times)?;
                let own = self.miss(self.count_in(&edited)?);
                if own.abs() <= TOLERANCE {
                    return Ok(edited);
                } else if own.abs() < nearest.0.abs() {
                    nearest = (own, edited);
                }
                if own * direction > 0.0 {
                    far = Some((trial, own));
                } else {
                    short = (trial, own);
                }
                trial = match far {
                    // The line through both, kept off their ends so that a sharp bend cannot stall it.
                    Some(far) => {
                        short.0
                            + (far.0 - short.0) * (short.1 / (short.1 - far.1)).clamp(0.15, 0.85)
                    }
                    None if trial.abs() >= LARGEST.ln() => break,
                    None => 2.0 * trial + direction * own.abs().max(0.1),
                };
            }
            // A rare action is counted with noise, which the search cannot get under.
            if far.is_some() && nearest.0.abs() < 10.0 * TOLERANCE {
                return Ok(nearest.1);
            }
        }
        let &Self { factor, count, .. } = self;
        let limit = nearest.0.exp() * count * factor;
        Err(EditFault::OutOfReach { action: self.name.into(), factor, count, limit }.into())
    }

    fn tilted(
        &self,
        population: &Population,
        reach: &[Option<Vec<f64>>],
        factor: f64,
        times: i32,
    ) -> Result<Population, Error> {
        let (actions, mut types) = (population.actions(), population.types().to_vec());
        for ((kind, reach), _) in
            types.iter_mut().zip(reach).zip(&self.scope.types).filter(|own| *own.1)
        {
            let tilt = |to: Target| {
                let direct = f64::from(to == self.scope.action.into());
                (1.0 + reach.as_ref().map_or(direct, |reach| reach[to.index()]) * (factor - 1.0))
                    .powi(times)
            };
            let mut edges = Vec::new();
            for row in kind.model.graph().rows() {
                let weights = tilted_row(row.iter().map(|edge| (edge.weight, tilt(edge.to))));
                edges
                    .extend(row.iter().zip(weights).map(|(&edge, weight)| Edge { weight, ..edge }));
            }
            let (graph, mut details) = (Graph::new(edges)?, kind.model.details().clone());
            // Rules that have a baseline follow the edges by themselves.
            let stated = details.decisions.iter_mut().filter(|own| own.baseline.is_empty());
            for rule in stated.flat_map(|own| &mut own.rules) {
                let way = |next: &Next| (next.weight, actions.node(&next.to).map_or(1.0, tilt));
                let weights = tilted_row(rule.next.iter().map(way));
                rule.next.iter_mut().zip(weights).for_each(|(next, weight)| next.weight = weight);
            }
            kind.model = Model::with_details(graph, details, actions)?;
        }
        Ok(population.with_types(actions, types)?)
    }
}

/// Weights times their factors, with the sum that they had, since that says how far they are trusted.
fn tilted_row(ways: impl Iterator<Item = (f64, f64)> + Clone) -> Vec<f64> {
    let total: f64 = ways.clone().map(|(weight, _)| weight).sum();
    let mean = ways.clone().map(|(weight, factor)| weight / total * factor).sum::<f64>();
    let tilted = |(weight, factor): (f64, f64)| match factor / mean {
        change if (change - 1.0).abs() > 1e-9 => rounded(weight * change),
        _ => weight,
    };
    ways.map(tilted).collect()
}

/// By [`Target::index`], the chance that a plain chain which goes there does an action, then or later.
fn reach(graph: &Graph, action: ActionId, action_count: usize) -> Vec<f64> {
    const MOST_SWEEPS: usize = 10_000;
    let mut reach = vec![0.0; action_count + 1];
    reach[Target::from(action).index()] = 1.0;
    for _ in 0..MOST_SWEEPS {
        let mut moved: f64 = 0.0;
        for row in graph.rows().filter(|row| row[0].from.action().is_some_and(|own| own != action))
        {
            let total: f64 = row.iter().map(|edge| edge.weight).sum();
            let own =
                row.iter().map(|edge| edge.weight / total * reach[edge.to.index()]).sum::<f64>();
            moved =
                moved.max(own - std::mem::replace(&mut reach[row[0].from.index()], own.min(1.0)));
        }
        if moved < 1e-7 {
            break;
        }
    }
    reach
}
