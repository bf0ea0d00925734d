use std::hash::Hasher;

use serde_json::value::RawValue;
use twox_hash::XxHash64;

use crate::graph::check_weight;
use crate::{Actions, Details, Error, Graph, MAX_TYPES, Model, node_index};

/// The types, with their shares and models. This is what `model.json` holds.
#[derive(Clone, Debug)]
pub struct Population {
    actions: Actions,
    types: Vec<BehaviorType>,
    classifier: Option<Box<RawValue>>,
    reading: Option<serde_json::Value>,
}

/// A cluster of observations that share a model.
#[derive(Clone, Debug, PartialEq)]
pub struct BehaviorType {
    /// Unique in its population.
    pub name: String,
    /// Its size against the other types: the number of cases, when fitted.
    pub weight: f64,
    /// How it behaves.
    pub model: Model,
}

impl Population {
    /// A population of types whose models use the ids of `actions`.
    ///
    /// Actions that no type takes are dropped, so read ids from [`actions`](Self::actions).
    pub fn new(actions: &Actions, mut types: Vec<BehaviorType>) -> Result<Self, Error> {
        if !(1..=MAX_TYPES).contains(&types.len()) {
            return Err(Error::TypeCount(types.len()));
        }
        for (index, kind) in types.iter().enumerate() {
            kind.check(&types[..index])?;
        }
        if types.iter().all(|kind| kind.weight == 0.0) {
            return Err(Error::Model("every type has weight 0; give one a larger weight".into()));
        }
        let taken = || types.iter().flat_map(|kind| kind.model.graph().actions());
        if taken().any(|action| action.index() >= actions.len()) {
            return Err(Error::Model("a model has an action with no name".into()));
        }
        let used = Actions::new(taken().map(|action| actions.name(action)))?;
        if used.len() < actions.len() {
            let ids = used.translate(actions);
            for kind in &mut types {
                kind.model = kind.model.renumbered(&ids, &used)?;
            }
        }
        Ok(Self { actions: used, types, classifier: None, reading: None })
    }

    /// The actions that any type takes.
    pub fn actions(&self) -> &Actions {
        &self.actions
    }

    /// The types.
    pub fn types(&self) -> &[BehaviorType] {
        &self.types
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

    /// The outside inputs that any type asks about, in sorted order.
    pub fn input_names(&self) -> Vec<&str> {
        let inputs = self.types.iter().flat_map(|kind| &kind.model.details().inputs);
        inputs
            .map(|input| &*input.name)
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    /// All types' graphs added up. For a fitted population, this is the log's average graph.
    pub fn pooled_graph(&self) -> Graph {
        Graph::merge(self.types.iter().map(|kind| kind.model.graph()))
    }

    /// The same population with other names, one for each type.
    pub fn renamed(mut self, names: impl IntoIterator<Item = String>) -> Result<Self, Error> {
        for (index, name) in (0..self.types.len()).zip(names) {
            self.types[index].name = name;
        }
        for (index, kind) in self.types.iter().enumerate() {
            kind.check(&self.types[..index])?;
        }
        Ok(self)
    }

    /// How the fitted log was read. This crate keeps it and never looks into it.
    pub fn reading(&self) -> Option<&serde_json::Value> {
        self.reading.as_ref()
    }

    /// Records how the fitted log was read.
    pub fn with_reading(self, reading: Option<serde_json::Value>) -> Self {
        Self { reading, ..self }
    }

    /// The JSON that a classifier stored here. This crate keeps it and never reads it.
    pub fn classifier(&self) -> Option<&RawValue> {
        self.classifier.as_deref()
    }

    /// Stores a classifier's JSON.
    pub fn with_classifier(self, classifier: Option<Box<RawValue>>) -> Self {
        Self { classifier, ..self }
    }

    /// A hash of the types' weights, graphs and rules that ignores their names and waits.
    /// It is the same on
    /// every machine and in every release, so a stored copy shows whether the models were edited.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = XxHash64::with_seed(0);
        for name in self.actions.names() {
            hasher.write(name.as_bytes());
            hasher.write(&[0xff]);
        }
        for kind in &self.types {
            let edges = kind.model.graph().edges();
            let cells = edges.iter().flat_map(|edge| {
                [node_index(edge.from) as u64, node_index(edge.to) as u64, edge.weight.to_bits()]
            });
            for word in [kind.weight.to_bits(), edges.len() as u64].into_iter().chain(cells) {
                hasher.write(&word.to_le_bytes());
            }
            let Details { decisions, inputs, ending, rules_until, .. } = kind.model.details();
            let rules: Vec<_> = decisions
                .iter()
                .map(|decision| (&decision.at, &decision.baseline, &decision.rules))
                .collect();
            hasher.write(
                &serde_json::to_vec(&(rules, inputs, ending, rules_until)).unwrap_or_default(),
            );
        }
        hasher.finish()
    }
}

impl PartialEq for Population {
    fn eq(&self, other: &Self) -> bool {
        (&self.actions, &self.types) == (&other.actions, &other.types)
            && self.classifier().map(RawValue::get) == other.classifier().map(RawValue::get)
    }
}

impl BehaviorType {
    pub(crate) fn check(&self, earlier: &[BehaviorType]) -> Result<(), Error> {
        if self.name.trim().is_empty() {
            return Err(Error::Model("a type's name is empty; give it one".into()));
        }
        if earlier.iter().any(|kind| kind.name == self.name) {
            return Err(Error::Model(format!("two types are named {:?}; rename one", self.name)));
        }
        check_weight(self.weight)
    }
}
