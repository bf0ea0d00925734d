//! The mixture that files of format version 1 kept beside their models. It only places cases, and
//! must do so exactly as it did.
//!
//! Its features are some transitions, and then one for each destination.

use ethogram_graph::{ActionId, EdgeIndex, Observations, Source, Target, transitions};
use serde::{Deserialize, Serialize};

use crate::linear::{Sparse, Table, log_shares};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Mixture {
    /// `None` if the classifier holds centers.
    #[serde(skip_serializing)]
    view: Option<View>,
    /// Pairs of node indices.
    #[serde(skip_serializing)]
    edges: Vec<(u32, u32)>,
    /// For each cluster, the one that it is part of, if some were joined.
    #[serde(skip_serializing)]
    joined: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum View {
    /// A case is its counts of transitions, scored by each cluster's chain.
    Chain,
    /// A case is its damped counts of transitions and, at half weight, of actions.
    Profile,
}

impl Mixture {
    pub(super) fn joined(&self, cluster: usize) -> u32 {
        self.joined.get(cluster).copied().unwrap_or(cluster as u32)
    }

    pub(super) fn gives_chances(&self) -> bool {
        self.view.is_some() && self.joined.is_empty()
    }

    pub(super) fn feature_count(&self, action_count: usize) -> usize {
        self.edges.len() + action_count + 1
    }

    pub(super) fn is_valid(&self, action_count: usize) -> bool {
        self.edges.is_sorted_by(|a, b| a < b)
            && self.edges.iter().all(|&(from, to)| from.max(to) as usize <= action_count)
            && (self.view.is_some() || self.edges.is_empty())
    }

    /// One row for each variant. `ids` are the classifier's for the log's actions.
    pub(super) fn rows(
        &self,
        observations: &Observations,
        ids: &[Option<ActionId>],
        action_count: usize,
    ) -> Option<Sparse> {
        let view = self.view?;
        let mut edges = EdgeIndex::new(action_count);
        for &(from, to) in &self.edges {
            edges.insert((Source::from_index(from as usize), Target::from_index(to as usize)));
        }
        let features = self.feature_count(action_count);
        let destination = |to: usize| (self.edges.len() + to) as u32;
        let weights = || observations.variants().map(|variant| variant.count as f32).collect();
        let known = |node: Option<ActionId>| node.map_or(Some(None), |a| ids[a.index()].map(Some));
        let counts = Sparse::build(features, weights(), |variant, row| {
            for (from, to) in transitions(observations.variant(variant).actions) {
                let Some(to) = known(to.action()).map(Target::from) else { continue };
                let edge = known(from.action()).and_then(|from| edges.find((from.into(), to)));
                row.add(edge.map_or(destination(to.index()), |edge| edge as u32), 1.0);
            }
        });
        if view == View::Chain {
            return Some(counts);
        }
        let mut profiles = Sparse::build(features, weights(), |variant, row| {
            for &(feature, count) in counts.row(variant) {
                row.add(feature, count);
                if let Some(&(_, to @ 1..)) = self.edges.get(feature as usize) {
                    row.add(destination(to as usize), count);
                }
            }
        });
        for variant in 0..profiles.len() {
            for (feature, value) in profiles.row_mut(variant) {
                let weight = if (*feature as usize) < self.edges.len() { 1.0 } else { 0.5 };
                *value = weight * (1.0 + value.ln());
            }
        }
        Some(profiles)
    }

    /// The table and bias that score a row, from each cluster's counts and cases.
    pub(super) fn scores(&self, counts: &Table, cases: &[f64]) -> (Table, Vec<f32>) {
        let chain = self.view == Some(View::Chain);
        let features = 0..counts.features();
        let total = |feature| (0..cases.len()).map(|cluster| counts.get(feature, cluster)).sum();
        let totals: Vec<f32> = features.clone().map(total).collect();
        // A chain's probabilities sum to 1 for each source, and a profile's over all features.
        let source =
            |feature: usize| self.edges.get(feature).filter(|_| chain).map_or(0, |edge| 1 + edge.0);
        let groups: Vec<u32> = features.map(source).collect();
        let mut sums = vec![0.0; groups.iter().max().map_or(0, |&last| last as usize + 1)];
        for (&group, &total) in groups.iter().zip(&totals) {
            sums[group as usize] += f64::from(total);
        }
        let strength =
            if chain { 4.0 } else { 0.01 * totals.iter().sum::<f32>() / cases.len() as f32 };
        let pseudo = |(&group, &total): (&u32, &f32)| {
            ((f64::from(total) / sums[group as usize]) as f32 * strength).max(1e-20)
        };
        let pseudo: Vec<f32> = groups.iter().zip(&totals).map(pseudo).collect();
        let mut logs = log_shares(counts, &pseudo, &groups, sums.len());

        // A profile counts each event in two transitions, and half as an action.
        let times_counted = if chain { 1.0 } else { 2.5 };
        for cluster in 0..cases.len() {
            for (log, &total) in logs.column_mut(cluster).zip(&totals) {
                *log = if total > 0.0 { *log / times_counted } else { 0.0 };
            }
        }
        let all_cases = cases.iter().sum::<f64>() + cases.len() as f64;
        let bias = cases.iter().map(|own| ((own + 1.0) / all_cases).ln() as f32 / times_counted);
        (logs, bias.collect())
    }
}
