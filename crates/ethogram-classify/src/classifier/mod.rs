//! The rules that place cases where the types' models do not: the nearest center of k-means or mean
//! shift, and the mixture of format version 1.

mod version1;

use ethogram_graph::{Actions, MAX_TYPES, Observations, Population, TypeId};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::linear::{Table, Winner, winners};
use crate::points::nearness_bias;
use crate::vectors::magic_rows;

/// What a model file holds under `classifier`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Classifier {
    /// Those of the fitted log, in order.
    actions: Vec<String>,
    #[serde(rename = "types")]
    clusters: Vec<Cluster>,
    #[serde(flatten)]
    mixture: version1::Mixture,
}

/// A center, or a cluster's expected counts, without its zeros.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Cluster {
    #[serde(default, skip_serializing)]
    cases: f64,
    features: Vec<u32>,
    values: Vec<f32>,
}

/// The type of one case.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Membership {
    /// The type.
    pub type_id: TypeId,
    /// The chance that this is right, if the rule gives one.
    pub probability: Option<f32>,
}

impl Classifier {
    /// The listed centers, in that order.
    pub(crate) fn of_centers(centers: &Table, order: &[usize], actions: &Actions) -> Self {
        let cluster = |&center: &usize| {
            let filled = (0..).zip(centers.column(center)).filter(|&(_, value)| value != 0.0);
            let (features, values) = filled.unzip();
            Cluster { cases: 0.0, features, values }
        };
        Self {
            actions: actions.names().map(str::to_owned).collect(),
            clusters: order.iter().map(cluster).collect(),
            mixture: version1::Mixture::default(),
        }
    }

    /// Places each case, unless the population's own models do that.
    pub fn place(
        population: &Population,
        observations: &Observations,
    ) -> Result<Option<Vec<Membership>>, Error> {
        let provenance = population.provenance();
        if !provenance.placed_by.is_classifier() {
            return Ok(None);
        }
        let json = provenance.classifier.as_deref().map_or("null", |json| json.get());
        let classifier: Self = serde_json::from_str(json).map_err(|_| Error::Classifier)?;
        let actions = Actions::new(classifier.actions.iter().map(String::as_str));
        let actions = actions.ok().filter(|actions| classifier.is_valid(actions.len()));
        let types = classifier.types(population);
        let (Some(actions), true) = (actions, types.iter().any(Option::is_some)) else {
            return Err(Error::Classifier);
        };
        let member = |winner: &Winner| Membership {
            type_id: types[winner.cluster as usize].unwrap_or_default(),
            probability: classifier.mixture.gives_chances().then_some(winner.probability),
        };
        let winners = classifier.winners(observations, &actions, &types);
        let variants = observations.case_variants().iter();
        Ok(Some(variants.map(|&variant| member(&winners[variant as usize])).collect()))
    }

    /// The type of each cluster, unless it was deleted.
    fn types(&self, population: &Population) -> Vec<Option<TypeId>> {
        let of_cluster = |cluster: usize| {
            let wanted = Some(self.mixture.joined(cluster));
            population.types().iter().position(|kind| kind.cluster == wanted).map(TypeId::new)
        };
        (0..self.clusters.len()).map(of_cluster).collect()
    }

    fn is_valid(&self, action_count: usize) -> bool {
        let features = self.mixture.feature_count(action_count);
        let is_count = |value: f64| (0.0..1e15).contains(&value);
        let valid = |cluster: &Cluster| {
            cluster.features.len() == cluster.values.len()
                && cluster.features.iter().all(|&feature| (feature as usize) < features)
                && cluster.values.iter().all(|&value| is_count(value.into()))
                && is_count(cluster.cases)
        };
        self.clusters.len() <= MAX_TYPES
            && self.clusters.iter().all(valid)
            && self.mixture.is_valid(action_count)
    }

    /// For each variant.
    fn winners(
        &self,
        observations: &Observations,
        actions: &Actions,
        types: &[Option<TypeId>],
    ) -> Vec<Winner> {
        let mut table =
            Table::zeros(self.mixture.feature_count(actions.len()), self.clusters.len());
        for (index, cluster) in self.clusters.iter().enumerate() {
            for (&feature, &value) in cluster.features.iter().zip(&cluster.values) {
                table.set(feature as usize, index, value);
            }
        }
        let ids = actions.translate(observations.actions());
        let (rows, table, mut bias) = match self.mixture.rows(observations, &ids, actions.len()) {
            Some(rows) => {
                let cases: Vec<f64> = self.clusters.iter().map(|cluster| cluster.cases).collect();
                let (logs, bias) = self.mixture.scores(&table, &cases);
                (rows, logs, bias)
            }
            None => {
                let bias = nearness_bias(&table);
                (magic_rows(observations, actions.len(), |action| ids[action.index()]), table, bias)
            }
        };
        for (bias, _) in bias.iter_mut().zip(types).filter(|(_, kind)| kind.is_none()) {
            *bias = f32::MIN;
        }
        winners(&rows, &table, &bias)
    }
}
