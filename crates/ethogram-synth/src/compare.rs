use std::collections::BTreeMap;

use ethogram_graph::{ActionId, Observations, Source, Waits, transitions};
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
    let [a, b] = [a, b].map(|own| Frequencies::of(own, &a.actions().translate(own.actions())));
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
struct Frequencies {
    lengths: BTreeMap<usize, f64>,
    actions: BTreeMap<Option<ActionId>, f64>,
    triples: BTreeMap<[u32; 3], f64>,
    waits: BTreeMap<i16, f64>,
}

impl Frequencies {
    /// `ids` are those that both sides share. The actions that have none count as one.
    fn of(observations: &Observations, ids: &[Option<ActionId>]) -> Self {
        let mut counts = Self::default();
        let mut triples = foldhash::HashMap::default();
        let mut actions = vec![0.0; ids.len()];
        let index = |node: Option<ActionId>| match node.map(|action| ids[action.index()]) {
            Some(None) => u32::MAX,
            known => Source::from(known.flatten()).index() as u32,
        };
        for variant in observations.variants() {
            let cases = f64::from(variant.count);
            *counts.lengths.entry(variant.actions.len()).or_default() += cases;
            for action in variant.actions {
                actions[action.index()] += cases;
            }
            let mut before = Source::Start;
            for (from, to) in transitions(variant.actions) {
                let triple = [before.action(), from.action(), to.action()];
                *triples.entry(triple.map(index)).or_default() += cases;
                before = from;
            }
        }
        for (&id, count) in ids.iter().zip(actions) {
            *counts.actions.entry(id).or_default() += count;
        }
        counts.triples = triples.into_iter().collect();
        for wait in observations.cases().flat_map(|case| observations.waits(&case)) {
            *counts.waits.entry(Waits::bin(wait)).or_default() += 1.0;
        }
        counts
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
