use std::collections::BTreeSet;

use ethogram_graph::{Population, Scorer};
use ethogram_log::Reading;
use foldhash::HashMap;
use serde::Serialize;

use crate::Warning;
use crate::assign::unknown_actions;

/// What the beginning of an observation says about the rest.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Prediction<'a> {
    /// Every type, likeliest first.
    pub types: Vec<LikelyType<'a>>,
    /// Every action and the end, likeliest first.
    pub next: Vec<LikelyAction<'a>>,
    /// The rest: the chance of an action that no type has taken.
    pub unknown: f64,
    /// What the caller should know.
    #[serde(skip)]
    pub warnings: Vec<Warning>,
}

/// A type and its chance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct LikelyType<'a> {
    /// The type's name.
    pub name: &'a str,
    /// The chance that the observation is of this type.
    pub probability: f64,
}

/// An action and its chance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct LikelyAction<'a> {
    /// The action's name, or `None` for the end.
    pub action: Option<&'a str>,
    /// The chance that it comes next.
    pub probability: f64,
}

/// The likely type and next action after these actions. For many calls, keep a [`Scorer`].
///
/// ```
/// let population = ethogram::synth::paper_population();
/// assert_eq!(ethogram::predict(&population, &["walk", "attack"]).types[0].name, "attacker");
/// ```
pub fn predict<'a>(population: &'a Population, so_far: &[impl AsRef<str>]) -> Prediction<'a> {
    let actions = population.actions();
    let reading = population.reading().and_then(|json| Reading::from_json(json).ok());
    let spellings = actions.names().filter(|_| reading.as_ref().is_some_and(|own| own.ignore_case));
    let spellings: HashMap<String, &str> =
        spellings.map(|name| (name.to_lowercase(), name)).collect();
    let names = || {
        let names = so_far.iter().map(|name| name.as_ref().trim());
        names.map(|name| spellings.get(&name.to_lowercase()).copied().unwrap_or(name))
    };
    let mut warnings = Vec::new();
    warnings.extend((!population.input_names().is_empty()).then_some(Warning::InputsUnknown));
    warnings.extend(unknown_actions(population, names().collect::<BTreeSet<_>>().into_iter()));
    let ids: Vec<_> = names().map(|name| actions.id(name)).collect();
    let forecast = Scorer::new(population).forecast(&ids);
    let types = population.types().iter().zip(forecast.posterior);
    let mut types: Vec<_> =
        types.map(|(kind, probability)| LikelyType { name: &kind.name, probability }).collect();
    types.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    let next = |(to, probability)| LikelyAction { action: actions.node_name(to), probability };
    Prediction {
        types,
        next: forecast.next.into_iter().map(next).collect(),
        unknown: forecast.unknown,
        warnings,
    }
}
