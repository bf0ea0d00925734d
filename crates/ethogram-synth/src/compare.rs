use std::collections::BTreeMap;

use ethogram_graph::{ActionId, Node, Observations, Waits, node_index, transitions};
use serde::Serialize;

/// How far apart two sets of observations are, each from 0 (alike) to 1 (nothing in common).
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Distances {
    /// The largest gap between the shares of observations up to any length.
    pub lengths: f64,
    /// The total variation between the frequencies of actions.
    pub actions: f64,
    /// The total variation between the frequencies of three steps in a row, start and end included.
    pub triples: f64,
    /// The largest gap between the shares of waits up to any bin, if both have times.
    pub waits: Option<f64>,
}

/// Compares two sets of observations, matching their actions by name.
pub fn compare(a: &Observations, b: &Observations) -> Distances {
    let (own, theirs) = (a.actions().translate(a.actions()), a.actions().translate(b.actions()));
    let [a, b] = [Profile::of(a, &own), Profile::of(b, &theirs)];
    let total_variation = |gaps: Vec<f64>| gaps.iter().map(|gap| gap.abs()).sum::<f64>() / 2.0;
    let largest_gap = |gaps: Vec<f64>| {
        gaps.iter()
            .fold((0.0, 0.0f64), |(sum, largest), gap| {
                (sum + gap, largest.max(f64::abs(sum + gap)))
            })
            .1
    };
    Distances {
        lengths: largest_gap(gaps(&a.lengths, &b.lengths)),
        actions: total_variation(gaps(&a.actions, &b.actions)),
        triples: total_variation(gaps(&a.triples, &b.triples)),
        waits: (!a.waits.is_empty() && !b.waits.is_empty())
            .then(|| largest_gap(gaps(&a.waits, &b.waits))),
    }
}

#[derive(Default)]
struct Profile {
    lengths: BTreeMap<usize, f64>,
    actions: BTreeMap<ActionId, f64>,
    triples: BTreeMap<[u32; 3], f64>,
    waits: BTreeMap<i16, f64>,
}

impl Profile {
    fn of(observations: &Observations, ids: &[ActionId]) -> Self {
        let (mut profile, mut triples) = (Self::default(), foldhash::HashMap::default());
        let mut actions = vec![0.0; ids.len()];
        for variant in observations.variants() {
            let (cases, mut before) = (f64::from(variant.count), None);
            *profile.lengths.entry(variant.actions.len()).or_default() += cases;
            variant.actions.iter().for_each(|action| actions[action.index()] += cases);
            for (from, to) in transitions(variant.actions) {
                let index = |node: Node| node_index(node.map(|action| ids[action.index()])) as u32;
                *triples
                    .entry([std::mem::replace(&mut before, from), from, to].map(index))
                    .or_default() += cases;
            }
        }
        ids.iter()
            .zip(actions)
            .for_each(|(&id, count)| *profile.actions.entry(id).or_default() += count);
        profile.triples = triples.into_iter().collect();
        if let Some(times) = observations.times() {
            for pair in observations.cases().flat_map(|case| times[case.events].windows(2)) {
                *profile
                    .waits
                    .entry(Waits::bin(pair[1].saturating_sub(pair[0]) as f64 / 1e9))
                    .or_default() += 1.0;
            }
        }
        profile
    }
}

/// For each key in order, its share in `a` less that in `b`.
fn gaps<K: Ord>(a: &BTreeMap<K, f64>, b: &BTreeMap<K, f64>) -> Vec<f64> {
    let mut gaps = BTreeMap::<&K, f64>::new();
    for (counts, sign) in [(a, 1.0), (b, -1.0)] {
        let total: f64 = counts.values().sum();
        counts
            .iter()
            .for_each(|(key, count)| *gaps.entry(key).or_default() += sign * count / total);
    }
    gaps.into_values().collect()
}
