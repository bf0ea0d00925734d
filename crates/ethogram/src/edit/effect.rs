//! What an edit has changed.

use std::collections::BTreeMap;

use ethogram_graph::{BehaviorType, Population, Progress, TooManySteps};
use rayon::prelude::*;
use serde::Serialize;

use super::usage::Usage;
use crate::Error;

/// What a population's agents do. Each pair has the figure before an edit and after it, measured on
/// simulated cases. Actions and types have their new names.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Effect {
    /// Old names with their new ones.
    pub renamed: Vec<(String, String)>,
    /// Each type that there was.
    pub types: Vec<TypeEffect>,
    /// Each action, those that changed by the largest factor first.
    pub actions: Vec<ActionEffect>,
    /// Whether a stored classifier no longer suits the types, so that their models now place cases.
    pub placed_by_models: bool,
}

/// One type. A figure is `None` after it was merged into another.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TypeEffect {
    /// Its name.
    pub name: String,
    /// Its share of the cases.
    pub share: [Option<f64>; 2],
    /// The mean number of events in a case.
    pub events: [Option<f64>; 2],
    /// The mean seconds of a case, if the model has times.
    pub seconds: [Option<f64>; 2],
    /// The rules of its decision points.
    pub rules: [Option<usize>; 2],
}

/// One action.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ActionEffect {
    /// Its name.
    pub name: String,
    /// Its mean number of events in a case of any type.
    pub count: [f64; 2],
}

impl ActionEffect {
    /// How far it has moved, from 0 to 1. A rare action's noise counts for little.
    pub fn change(&self) -> f64 {
        let [before, after] = self.count;
        (after - before).abs() / (before.max(after) + 0.02)
    }
}

impl Effect {
    pub(super) fn of(
        both: [&Population; 2],
        watched: &[&str],
        progress: Progress,
    ) -> Result<Self, Error> {
        /// Not the one that the edit was tuned on.
        const SEED: u64 = 1;
        let measure = |population: &Population| {
            let actions = population.actions();
            let watched: Vec<_> = watched.iter().filter_map(|name| actions.id(name)).collect();
            let usage = |kind: &BehaviorType| {
                let usage = Usage::of(&kind.model, actions.len(), &watched, SEED, progress)?;
                usage.ok_or_else(|| Error::Synth(TooManySteps(Usage::MOST_EVENTS).into()))
            };
            population.types().par_iter().map(usage).collect::<Result<Vec<Usage>, Error>>()
        };
        let (before, after) = rayon::join(|| measure(both[0]), || measure(both[1]));
        let usage = [before?, after?];
        let shares = both.map(Population::shares);
        let mut counts = BTreeMap::<&str, [f64; 2]>::new();
        for (side, population) in both.into_iter().enumerate() {
            for (usage, share) in usage[side].iter().zip(&shares[side]) {
                for (name, count) in population.actions().names().zip(&usage.counts) {
                    counts.entry(name).or_default()[side] += share * count;
                }
            }
        }
        let mut actions: Vec<_> = counts
            .into_iter()
            .map(|(name, count)| ActionEffect { name: name.into(), count })
            .collect();
        actions.sort_by(|a, b| b.change().total_cmp(&a.change()));
        let types = both[0].types().iter().map(|kind| {
            let sides = [0, 1].map(|side| {
                let id = both[side].type_named(&kind.name)?;
                Some((&both[side][id].model, shares[side][id.index()], &usage[side][id.index()]))
            });
            TypeEffect {
                name: kind.name.clone(),
                share: sides.map(|own| own.map(|own| own.1)),
                events: sides.map(|own| own.map(|own| own.2.counts.iter().sum())),
                seconds: sides
                    .map(|own| own.filter(|own| own.0.has_times()).map(|own| own.2.seconds)),
                rules: sides.map(|own| own.map(|own| own.0.details().rule_count())),
            }
        });
        Ok(Self { types: types.collect(), actions, ..Self::default() })
    }
}
