//! The changes to a population that are hard to make by hand.

mod effect;
mod fault;
mod merge;
mod remove;
mod rename;
mod sample;
mod scale;
mod share;
mod tables;
mod tilt;
mod usage;

use ethogram_classify::Origin;
use ethogram_graph::{ActionId, BehaviorType, PlacedBy, Population, Progress, Provenance};
use rayon::prelude::*;

pub use effect::{ActionEffect, Effect, TypeEffect};
pub use fault::EditFault;

use crate::Error;

/// Changes to a population. They are made in the order of these fields, and a later one may call a
/// renamed action or type by either name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edits {
    /// Actions or types, each with its new name. Where one of each has the name, write it as
    /// `action:NAME` or `type:NAME`.
    pub rename: Vec<(String, String)>,
    /// Actions that cases are to skip. They go on as they would have after it.
    pub remove: Vec<String>,
    /// Lists of types that become one, with the name of the first.
    pub merge: Vec<Vec<String>>,
    /// Types with their shares. The others keep their proportions. If all are named, any weights do.
    pub share: Vec<(String, f64)>,
    /// Actions, each with the factor on its expected count.
    pub scale: Vec<(String, f64)>,
    /// The one type in which actions are renamed, removed and scaled. By default, all.
    pub only_type: Option<String>,
}

/// A population after some [`Edits`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Edited {
    /// Each of its models can end.
    pub population: Population,
    /// What its agents do, before and after.
    pub effect: Effect,
}

/// Edits a population, and measures the effect on simulated cases. It gives the same result each time.
///
/// ```
/// let population = ethogram::synth::paper_population();
/// let edits = ethogram::Edits { scale: vec![("attack".into(), 2.0)], ..Default::default() };
/// let effect = ethogram::edit(&population, &edits, Default::default())?.effect;
/// let [before, after] = effect.actions.iter().find(|own| own.name == "attack").unwrap().count;
/// assert!((after / before - 2.0).abs() < 0.05);
/// # Ok::<(), ethogram::Error>(())
/// ```
pub fn edit(original: &Population, edits: &Edits, progress: Progress) -> Result<Edited, Error> {
    let (renamed, names) = rename::apply(original, edits)?;
    let mut population = renamed.clone();
    let mut only = edits.only_type.as_deref().map(|name| names.of_type(name)).transpose()?;
    let scope = |population: &Population, name: &str, only: &Option<String>| {
        Scope::of(population, &names.of_action(name), only.as_deref())
    };
    for name in &edits.remove {
        let Scope { action, types } = scope(&population, name, &only)?;
        let without = |(kind, &is_meant): (&BehaviorType, &bool)| {
            let model = is_meant.then(|| remove::without(&population, kind, action, progress));
            Ok(BehaviorType {
                model: model.unwrap_or_else(|| Ok(kind.model.clone()))?,
                ..kind.clone()
            })
        };
        let types = population.types().par_iter().zip(&types).map(without);
        population =
            population.with_types(population.actions(), types.collect::<Result<_, Error>>()?)?;
    }
    for group in &edits.merge {
        let group: Vec<String> =
            group.iter().map(|name| names.of_type(name)).collect::<Result<_, _>>()?;
        population = merge::merged(&population, &group, progress)?;
        only = only.map(|name| if group.contains(&name) { group[0].clone() } else { name });
    }
    let remaining = |name: String| match population.type_named(&name) {
        Some(_) => Ok(name),
        None => Err(EditFault::Merged(name)),
    };
    let shares =
        edits.share.iter().map(|(name, share)| Ok((remaining(names.of_type(name)?)?, *share)));
    let shares = shares.collect::<Result<Vec<_>, Error>>()?;
    population = share::with_shares(population, &shares)?;
    let scales =
        edits.scale.iter().map(|(name, factor)| Ok((scope(&population, name, &only)?, *factor)));
    let scales = scales.collect::<Result<Vec<_>, Error>>()?;
    population = scale::scaled(&population, &scales, progress)?;

    let stays_as_fitted = population.actions() == original.actions()
        && edits.merge.is_empty()
        && edits.remove.is_empty();
    let drops_classifier = original.provenance().placed_by.is_classifier() && !stays_as_fitted;
    if drops_classifier {
        let provenance = Provenance {
            placed_by: PlacedBy::Models,
            classifier: None,
            ..population.provenance().clone()
        };
        let no_clusters =
            |types: &mut [BehaviorType]| types.iter_mut().for_each(|own| own.cluster = None);
        population = population.with_provenance(provenance).edited(no_clusters)?;
    }
    if let Some(mut origin) = Origin::of(&population).filter(|_| *original != population) {
        let is_merged = |name: &String| {
            edits.merge.iter().flatten().any(|own| names.of_type(own).is_ok_and(|own| own == *name))
        };
        let stability = std::mem::take(&mut origin.stability).into_iter();
        let renamed =
            stability.filter_map(|(name, score)| Some((names.of_type(&name).ok()?, score)));
        origin.stability = renamed.filter(|(name, _)| !is_merged(name)).collect();
        population = origin.record_in(population);
    }
    let scaled: Vec<&str> =
        scales.iter().map(|(scope, _)| population.actions().name(scope.action)).collect();
    let mut effect = Effect::of([&renamed, &population], &scaled, progress)?;
    (effect.renamed, effect.placed_by_models) = (names.pairs(), drops_classifier);
    Ok(Edited { population, effect })
}

/// An action, and for each type whether it does the action and is to be edited.
struct Scope {
    action: ActionId,
    types: Vec<bool>,
}

impl Scope {
    fn of(population: &Population, name: &str, only: Option<&str>) -> Result<Self, Error> {
        let action = population.actions().find(name)?;
        let is_meant = |kind: &BehaviorType| {
            only.is_none_or(|only| kind.name == only)
                && !kind.model.graph().leaving(action).is_empty()
        };
        let types: Vec<bool> = population.types().iter().map(is_meant).collect();
        match only.filter(|_| !types.contains(&true)) {
            Some(only) => Err(EditFault::NotDone { kind: only.into(), action: name.into() }.into()),
            None => Ok(Self { action, types }),
        }
    }
}

/// A weight as people would write it.
fn rounded(weight: f64) -> f64 {
    format!("{weight:.4e}").parse().unwrap_or(weight)
}
