//! Changes how often an action is done, by a search on simulated cases.
//!
//! The edges into the action are multiplied by one factor in all types, which leaves the other actions
//! in proportion. Where that cannot reach the count, as when the action always follows another, each
//! edge is tilted by the chance that it leads to the action. On a plain chain, that is the least change
//! of the cases' distribution that gives the count. That tilt is weak where nearly every way leads to the
//! action, so it is last tried many times over.
//!
//! A few cases in a long loop could also give the count. A model that has such loops is not taken.

use ethogram_graph::{ActionId, BehaviorType, Graph, Population, Progress, Source, Target};
use rayon::prelude::*;

use super::usage::Usage;
use super::{EditFault, Scope, tilt};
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
        let mut search =
            Search { scope, name, factor: *factor, count: 0.0, most_repeats: Vec::new(), progress };
        if let Some(usage) = search.usage_in(population)? {
            search.count = usage.counts[scope.action.index()];
            // If a plain loop gave all of the change, repeats would grow by up to twice the factor.
            let room = 2.0 * scales.iter().map(|own| own.1.max(own.1.recip())).product::<f64>();
            search.most_repeats = usage.repeats().map(|own| room * own.max(1.0)).collect();
        }
        if !search.count.is_normal() {
            return Err(EditFault::TooRare(name.into()).into());
        }
        searches.push(search);
    }
    let (mut population, mut holding) = (population.clone(), 0);
    for search in searches.iter().cycle().take(MOST_ROUNDS * searches.len()) {
        let Some(miss) = search.miss_in(&population)? else { break };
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
    /// For each action, the limit on [`Usage::repeats`].
    most_repeats: Vec<f64>,
    progress: Progress<'a>,
}

impl Search<'_> {
    /// The log of the count over the one that is wanted. `None` where cases are caught in loops.
    fn miss_in(&self, population: &Population) -> Result<Option<f64>, Error> {
        /// The repeats of a rarer action are too uncertain.
        const COMMON: f64 = 0.05;
        let is_sound = |usage: &Usage| {
            let mut actions =
                usage.repeats().zip(&self.most_repeats).zip(&usage.counts).enumerate();
            actions.all(|(action, ((own, most), &count))| {
                own <= *most || (count < COMMON && action != self.scope.action.index())
            })
        };
        let count = self
            .usage_in(population)?
            .filter(is_sound)
            .map(|own| own.counts[self.scope.action.index()]);
        Ok(count.map(|count| (count / (self.count * self.factor)).ln().clamp(-30.0, 30.0)))
    }

    /// In a case of the types that do the action. `None` where cases hardly end.
    fn usage_in(&self, population: &Population) -> Result<Option<Usage>, Error> {
        let (action, count) = (self.scope.action, population.actions().len());
        let types = population.types().iter().zip(&self.scope.types).filter(|own| *own.1);
        let types: Vec<&BehaviorType> = types.map(|own| own.0).collect();
        let total: f64 = types.iter().map(|kind| kind.weight).sum();
        let events = |kind: &&BehaviorType| {
            let graph = kind.model.graph();
            kind.weight * graph.weight_leaving(action) / graph.weight_leaving(Source::Start)
        };
        let most = types.iter().map(events).fold(0.0, f64::max);
        let part = |kind: &&BehaviorType| {
            // A type that adds little to the count need not be counted well.
            let watched = (events(kind) >= 0.1 * most).then_some(action);
            let share = if total > 0.0 { kind.weight / total } else { 1.0 / types.len() as f64 };
            Ok(Usage::of(&kind.model, count, watched.as_slice(), 0, self.progress)?
                .map(|own| (share, own)))
        };
        let parts = types.par_iter().map(part).collect::<Result<Option<Vec<_>>, Error>>()?;
        Ok(parts.map(|parts| Usage::mixed(&parts, count)))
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
            let mut has_passed = false;
            let mut trial = -miss / f64::from(times);
            for _ in 0..MOST_TRIALS {
                trial = trial.clamp(-LARGEST.ln(), LARGEST.ln());
                let edited = self.tilted(population, &reach, trial.exp(), times)?;
                let own = self.miss_in(&edited)?;
                if own.is_some_and(|own| own.abs() <= TOLERANCE) {
                    return Ok(edited);
                } else if let Some(own) = own.filter(|own| own.abs() < nearest.0.abs()) {
                    nearest = (own, edited);
                }
                has_passed |= own.is_some_and(|own| own * direction > 0.0);
                // Loops mean that it has gone too far, by as much as the last trial fell short.
                let own = own.unwrap_or(-short.1);
                if own * direction > 0.0 {
                    far = Some((trial, own));
                } else {
                    short = (trial, own);
                }
                trial = match far {
                    Some(far)
                        if !has_passed && (far.0 - short.0).abs() * f64::from(times) < 0.1 =>
                    {
                        break;
                    }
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
            if has_passed && nearest.0.abs() < 10.0 * TOLERANCE {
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
            let of_way = |_, to: Target| {
                let direct = f64::from(to == self.scope.action.into());
                let reach = reach.as_ref().map_or(direct, |reach| reach[to.index()]);
                (1.0 + reach * (factor - 1.0)).powi(times)
            };
            kind.model = tilt::tilted(&kind.model, actions, of_way)?;
        }
        Ok(population.with_types(actions, types)?)
    }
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
