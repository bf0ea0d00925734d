use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::graph::check_weight;
use crate::{Actions, Arrivals, Calendar, Error, Graph, Hours, MAX_TYPES, Model, Week};

/// The types, with their shares and models. This is what `model.json` holds. Its clones share their
/// memory.
#[derive(Clone, Debug, PartialEq)]
pub struct Population {
    actions: Arc<Actions>,
    types: Arc<[BehaviorType]>,
    arrivals: Option<Arc<Arrivals>>,
    provenance: Arc<Provenance>,
}

/// Cases that share a model.
#[derive(Clone, Debug, PartialEq)]
pub struct BehaviorType {
    /// Unique in its population.
    pub name: String,
    /// Its size against the other types: the number of cases, when fitted.
    pub weight: f64,
    /// How it behaves.
    pub model: Model,
    /// The cluster that it stands for, where a classifier places the cases.
    pub cluster: Option<u32>,
}

/// A type, by its position in its population.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId(u32);

impl TypeId {
    /// The type at this position.
    pub const fn new(index: usize) -> Self {
        Self(index as u32)
    }

    /// The position of this type.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// Where a population comes from, and how it places cases. The default is one written by hand.
///
/// The JSON in it belongs to other crates. This one keeps it and never looks into it.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    /// The rule that gives a case its type.
    pub placed_by: PlacedBy,
    /// How the fitted log was read.
    pub reading: Option<serde_json::Value>,
    /// How the types were found.
    pub origin: Option<Box<RawValue>>,
    /// What a rule other than the models needs.
    pub classifier: Option<Box<RawValue>>,
}

/// The rule that gives a case its type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PlacedBy {
    /// The type whose model explains the case best.
    #[default]
    Models,
    /// The same, with the case's pace left out.
    ModelsWithoutPace,
    /// The nearest center among MAGIC CLASS vectors.
    NearestCenter,
    /// The mixture that files of format version 1 kept beside their models.
    #[serde(rename = "version_1_mixture")]
    Version1Mixture,
}

impl PlacedBy {
    /// Whether the rule needs a stored classifier.
    pub fn is_classifier(self) -> bool {
        matches!(self, Self::NearestCenter | Self::Version1Mixture)
    }
}

impl Population {
    /// A population of types whose models use the ids of `actions`.
    ///
    /// Actions that no type takes are dropped, so read ids from [`actions`](Self::actions).
    pub fn new(actions: &Actions, mut types: Vec<BehaviorType>) -> Result<Self, Error> {
        check_types(&types)?;
        let mut taken = vec![false; actions.len()];
        for action in types.iter().flat_map(|kind| kind.model.graph().actions()) {
            *taken.get_mut(action.index()).ok_or(Error::UnnamedAction)? = true;
        }
        let used = Actions::new(actions.names().zip(taken).filter_map(|(n, t)| t.then_some(n)))?;
        if used.len() < actions.len() {
            let ids = used.translate(actions);
            for kind in &mut types {
                kind.model = kind.model.renumbered(&ids, &used, |_| ())?;
            }
        }
        Ok(Self {
            actions: used.into(),
            types: types.into(),
            arrivals: None,
            provenance: Arc::default(),
        })
    }

    /// The actions that any type takes.
    pub fn actions(&self) -> &Actions {
        &self.actions
    }

    /// The types.
    pub fn types(&self) -> &[BehaviorType] {
        &self.types
    }

    /// The type with this name.
    pub fn type_named(&self, name: &str) -> Option<TypeId> {
        self.types.iter().position(|kind| kind.name == name).map(TypeId::new)
    }

    /// The type that a user means by a name: also in another letter case, or by its number from 1.
    pub fn find_type(&self, name: &str) -> Result<TypeId, Error> {
        let names = || self.types.iter().map(|kind| &kind.name);
        let loosely = || {
            let lowered = name.trim().to_lowercase();
            let number = lowered.parse().ok().filter(|own| (1..=self.types.len()).contains(own));
            names().position(|own| own.to_lowercase() == lowered).or(number.map(|own| own - 1))
        };
        let unknown =
            || Error::UnknownType { name: name.into(), known: names().cloned().collect() };
        self.type_named(name).or_else(|| loosely().map(TypeId::new)).ok_or_else(unknown)
    }

    /// Each type's share of the population. They sum to 1.
    pub fn shares(&self) -> Vec<f64> {
        let total: f64 = self.types.iter().map(|kind| kind.weight).sum();
        self.types.iter().map(|kind| kind.weight / total).collect()
    }

    /// Whether any type knows how long its transitions take.
    pub fn has_waits(&self) -> bool {
        self.types.iter().any(|kind| !kind.model.details().waits.is_empty())
    }

    /// Whether its cases have times: by their arrivals, waits or durations.
    pub fn has_times(&self) -> bool {
        self.arrivals.is_some() || self.takes_time()
    }

    /// Whether any type has waits or durations.
    pub fn takes_time(&self) -> bool {
        self.types.iter().any(|kind| kind.model.has_times())
    }

    /// When its cases begin, if that is known.
    pub fn arrivals(&self) -> Option<&Arrivals> {
        self.arrivals.as_deref()
    }

    /// The minutes by which the fitted log's local time is ahead of UTC.
    pub fn utc_offset(&self) -> i16 {
        self.arrivals().map_or(0, |arrivals| arrivals.utc_offset)
    }

    /// The calendars by which the types arrive as one, where the types have these weights.
    #[doc(hidden)]
    pub fn arrival_week(&self, weights: &[f64]) -> Week {
        let speed = |hour: usize| -> f64 {
            self.types
                .iter()
                .zip(weights)
                .map(|(kind, weight)| weight * kind.model.arrival_speed(hour))
                .sum()
        };
        let hours =
            Hours(std::array::from_fn(|day| std::array::from_fn(|hour| speed(24 * day + hour))));
        Week::new(&Calendar { hours, ..Calendar::default() })
    }

    /// The same types with other arrivals.
    pub fn with_arrivals(self, arrivals: Option<Arrivals>) -> Result<Self, Error> {
        arrivals.iter().try_for_each(Arrivals::check)?;
        Ok(Self { arrivals: arrivals.map(Arc::new), ..self })
    }

    /// The outside inputs that any type has, in sorted order.
    pub fn input_names(&self) -> Vec<&str> {
        let inputs = self.types.iter().flat_map(|kind| &kind.model.details().inputs);
        inputs.map(|input| &*input.name).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// All types' graphs added up. For a fitted population, this is the log's average graph.
    pub fn pooled_graph(&self) -> Graph {
        Graph::merge(self.types.iter().map(|kind| kind.model.graph()))
    }

    /// The same population after `edit` has changed its types' names, weights, clusters or order.
    pub fn edited(self, edit: impl FnOnce(&mut [BehaviorType])) -> Result<Self, Error> {
        let mut types = self.types.to_vec();
        edit(&mut types);
        self.with_types(&self.actions, types)
    }

    /// Other types, over any actions, with the same arrivals and provenance.
    pub fn with_types(&self, actions: &Actions, types: Vec<BehaviorType>) -> Result<Self, Error> {
        let Self { arrivals, provenance, .. } = self.clone();
        Ok(Self { arrivals, provenance, ..Self::new(actions, types)? })
    }

    /// The population as it stood at the end of its log: with the changes that each model has
    /// [lately](crate::Details::lately) had. Forecasts come from this.
    pub fn at_present(&self) -> Self {
        let mut present = self.clone();
        for kind in Arc::make_mut(&mut present.types) {
            // Only a weight so small that a factor turns it into 0 could break a model.
            if let Ok(model) = kind.model.at_present(&self.actions) {
                kind.model = model;
            }
        }
        present
    }

    /// Where it comes from, and how it places cases.
    pub fn provenance(&self) -> &Provenance {
        &self.provenance
    }

    /// The same types with another provenance.
    pub fn with_provenance(self, provenance: Provenance) -> Self {
        Self { provenance: provenance.into(), ..self }
    }

    /// How the fitted log was read.
    pub fn reading(&self) -> Option<&serde_json::Value> {
        self.provenance.reading.as_ref()
    }
}

/// Panics if the id is from a larger population.
impl std::ops::Index<TypeId> for Population {
    type Output = BehaviorType;

    fn index(&self, id: TypeId) -> &BehaviorType {
        &self.types[id.index()]
    }
}

impl PartialEq for Provenance {
    fn eq(&self, other: &Self) -> bool {
        fn texts(own: &Provenance) -> [Option<&str>; 2] {
            [&own.origin, &own.classifier].map(|json| json.as_deref().map(RawValue::get))
        }
        (self.placed_by, &self.reading, texts(self))
            == (other.placed_by, &other.reading, texts(other))
    }
}

fn check_types(types: &[BehaviorType]) -> Result<(), Error> {
    if !(1..=MAX_TYPES).contains(&types.len()) {
        return Err(Error::TypeCount(types.len()));
    }
    for (index, kind) in types.iter().enumerate() {
        BehaviorType::check(&kind.name, kind.weight, types[..index].iter().map(|own| &*own.name))?;
    }
    if types.iter().all(|kind| kind.weight == 0.0) { Err(Error::NoWeight) } else { Ok(()) }
}

impl BehaviorType {
    /// A type that stands for no cluster.
    pub fn new(name: impl Into<String>, weight: f64, model: Model) -> Self {
        Self { name: name.into(), weight, model, cluster: None }
    }

    pub(crate) fn check<'a>(
        name: &str,
        weight: f64,
        mut earlier: impl Iterator<Item = &'a str>,
    ) -> Result<(), Error> {
        if name.trim().is_empty() {
            return Err(Error::EmptyName);
        }
        if earlier.any(|own| own == name) {
            return Err(Error::SameName(name.into()));
        }
        check_weight(weight)
    }
}
