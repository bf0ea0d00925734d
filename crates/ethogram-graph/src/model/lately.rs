//! How a model's steps had changed by the end of its log.

use serde::{Deserialize, Serialize};

use super::{Details, Model};
use crate::{ActionId, Actions, Edge, Error, Graph, Source, Target};

/// How one edge stood at the end of the fitted log, against its average over the whole log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Change {
    /// An action, or `None` for the start.
    #[serde(deserialize_with = "Option::deserialize")]
    pub from: Option<String>,
    /// An action, or `None` for the end.
    #[serde(deserialize_with = "Option::deserialize")]
    pub to: Option<String>,
    /// What the edge's weight is multiplied by.
    #[serde(default = "unchanged", skip_serializing_if = "is_unchanged")]
    pub weight: f64,
    /// What its waits are multiplied by.
    #[serde(default = "unchanged", skip_serializing_if = "is_unchanged")]
    pub waits: f64,
}

fn unchanged() -> f64 {
    1.0
}

fn is_unchanged(factor: &f64) -> bool {
    *factor == 1.0
}

impl Change {
    /// The largest factor, and the inverse of the smallest.
    pub const LARGEST: f64 = 1000.0;

    pub(crate) fn is_valid(&self) -> bool {
        [self.weight, self.waits]
            .iter()
            .all(|factor| (Self::LARGEST.recip()..=Self::LARGEST).contains(factor))
    }

    pub(crate) fn actions(&self) -> impl Iterator<Item = &str> {
        self.from.iter().chain(&self.to).map(String::as_str)
    }
}

impl Model {
    /// The model with its [changes](Details::lately) made. Rules follow them as they follow any edit.
    pub(crate) fn at_present(&self, actions: &Actions) -> Result<Self, Error> {
        if self.details.lately.is_empty() {
            return Ok(self.clone());
        }
        let mut details = Details { lately: Vec::new(), ..self.details().clone() };
        let mut edges = self.graph.edges().to_vec();
        let node = |name| actions.node::<Option<ActionId>>(name);
        for change in &self.details.lately {
            let Some((from, to)) = node(&change.from).zip(node(&change.to)) else { continue };
            let ends = (Source::from(from), Target::from(to));
            if let Ok(place) =
                edges.binary_search_by_key(&ends, |&Edge { from, to, .. }| (from, to))
            {
                edges[place].weight = (edges[place].weight * change.weight).min(1e100);
            }
            if let Some(waits) = from.zip(to).and_then(|edge| details.waits.get_mut(&edge)) {
                waits
                    .0
                    .iter_mut()
                    .for_each(|(seconds, _)| *seconds = (*seconds * change.waits).min(2e10));
            }
        }
        Self::with_details(Graph::new(edges)?, details, actions)
    }
}
