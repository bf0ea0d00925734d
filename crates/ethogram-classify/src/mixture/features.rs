//! What the mixture sees of an observation.

use ethogram_graph::{EdgeIndex, Observations, Source, Target, transitions};

use super::View;
use crate::linear::Sparse;

/// The features are the transitions that more than one case made, and then one for each
/// destination. A transition seen in one case says nothing about which cases are alike, and would
/// only tie that case to whichever type it began in, so it counts for its destination alone.
#[derive(Clone, Debug)]
pub(crate) struct Features {
    edges: EdgeIndex,
    action_count: usize,
}

impl Features {
    /// How much an action counts in a profile, beside the transition into it.
    const ACTION_WEIGHT: f32 = 0.5;

    pub(crate) fn of(observations: &Observations) -> Self {
        let action_count = observations.actions().len();
        let (mut all, mut shared) = (EdgeIndex::new(action_count), Vec::new());
        // For each edge, the only case that has made it so far.
        let mut owners: Vec<Option<u32>> = Vec::new();
        for (index, variant) in (0..).zip(observations.variants()) {
            for edge in transitions(variant.actions) {
                let number = all.insert(edge);
                if number == owners.len() {
                    owners.push(Some(index));
                }
                if owners[number].is_some_and(|owner| owner != index || variant.count > 1) {
                    owners[number] = None;
                    shared.push(edge);
                }
            }
        }
        // Among a handful of cases, what they do not share is all that there is to go by.
        if observations.case_count() < 20 {
            shared = all.edges().to_vec();
        }
        shared.sort_unstable();
        Self::new(shared, action_count)
    }

    pub(crate) fn new(
        edges: impl IntoIterator<Item = (Source, Target)>,
        action_count: usize,
    ) -> Self {
        let mut index = EdgeIndex::new(action_count);
        edges.into_iter().for_each(|edge| _ = index.insert(edge));
        Self { edges: index, action_count }
    }

    pub(crate) fn edges(&self) -> &[(Source, Target)] {
        self.edges.edges()
    }

    pub(crate) fn count(&self) -> usize {
        self.edges().len() + self.action_count + 1
    }

    pub(super) fn is_transition(&self, feature: u32) -> bool {
        (feature as usize) < self.edges().len()
    }

    fn of_destination(&self, to: Target) -> u32 {
        (self.edges().len() + to.index()) as u32
    }

    /// For each feature, the group within which a type's probabilities sum to 1.
    pub(crate) fn groups(&self, view: View) -> Vec<u32> {
        let source = |feature: usize| {
            self.edges().get(feature).map_or(0, |&(from, _)| 1 + from.index() as u32)
        };
        (0..self.count())
            .map(|feature| if view == View::Chain { source(feature) } else { 0 })
            .collect()
    }

    /// Each variant's transition counts.
    pub(crate) fn counts(&self, observations: &Observations) -> Sparse {
        let weights = observations.variants().map(|variant| variant.count as f32).collect();
        Sparse::build(self.count(), weights, |variant, row| {
            for (from, to) in transitions(observations.variant(variant).actions) {
                let edge = self.edges.find((from, to));
                row.add(edge.map_or(self.of_destination(to), |edge| edge as u32), 1.0);
            }
        })
    }

    /// Damped counts of transitions and actions. People repeat themselves, so the tenth time that
    /// someone does a thing says much less about their type than the first.
    ///
    /// `ids` gives the feature behind each column of `counts`.
    pub(crate) fn profiles(&self, counts: &Sparse, ids: impl Fn(u32) -> u32 + Sync) -> Sparse {
        let mut profiles = Sparse::build(self.count(), counts.weights.clone(), |index, row| {
            for &(feature, count) in counts.row(index) {
                row.add(ids(feature), count);
                if let Some(&(_, to @ Target::Action(_))) = self.edges().get(ids(feature) as usize)
                {
                    row.add(self.of_destination(to), count);
                }
            }
        });
        for index in 0..profiles.len() {
            for (feature, value) in profiles.row_mut(index) {
                let weight = if self.is_transition(*feature) { 1.0 } else { Self::ACTION_WEIGHT };
                *value = weight * if *value > 1.0 { 1.0 + value.ln() } else { 1.0 };
            }
        }
        profiles
    }
}
