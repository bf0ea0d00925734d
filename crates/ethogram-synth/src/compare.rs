use std::collections::BTreeMap;

use ethogram_graph::{ActionId, Observations, Source, transitions};
use serde::Serialize;

use crate::{Difference, Measure, differences};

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
    /// The same for the durations of events, if both have those.
    pub durations: Option<f64>,
    /// The same for the durations of cases.
    pub case_duration: Option<f64>,
    /// The largest gap between the shares of events in any span of hours, if both have dates.
    pub time_of_day: Option<f64>,
    /// The mean over the common actions of the largest gap in the time until each is first done.
    /// Each counts by the cases that reach it.
    pub time_until: Option<f64>,
}

/// Compares two sets of observations, matching their actions by name.
pub fn compare(a: &Observations, b: &Observations) -> Distances {
    Distances::with(a, b, &differences(a, b))
}

impl Distances {
    /// The same as [`compare`] gives, where the [`differences`] of the two are at hand.
    pub fn with(a: &Observations, b: &Observations, differences: &[Difference]) -> Self {
        fn total_variation<K: Ord>(a: &BTreeMap<K, f64>, b: &BTreeMap<K, f64>) -> f64 {
            gaps(a, b).values().map(|gap| gap.abs()).sum::<f64>() / 2.0
        }
        let [a, b] = [a, b].map(|own| Frequencies::of(own, &a.actions().translate(own.actions())));
        let of = |measure| differences.iter().filter(move |own| own.measure == measure);
        let overall = |measure| of(measure).find(|own| own.action.is_none()).map(Difference::size);
        let until = || of(Measure::TimeUntil).map(|own| (own.size(), own.noise.powi(-2)));
        let weights: f64 = until().map(|(_, weight)| weight).sum();
        Self {
            lengths: overall(Measure::Count).unwrap_or(0.0),
            actions: total_variation(&a.actions, &b.actions),
            triples: total_variation(&a.triples, &b.triples),
            waits: overall(Measure::Wait),
            durations: overall(Measure::Duration),
            case_duration: overall(Measure::CaseDuration),
            time_of_day: overall(Measure::Hour),
            time_until: (weights > 0.0)
                .then(|| until().map(|(size, weight)| size * weight / weights).sum()),
        }
    }
}

#[derive(Default)]
struct Frequencies {
    actions: BTreeMap<Option<ActionId>, f64>,
    triples: BTreeMap<[u32; 3], f64>,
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
        counts
    }
}

/// For each key, its share in `a` less that in `b`.
pub(crate) fn gaps<'a, K: Ord>(
    a: &'a BTreeMap<K, f64>,
    b: &'a BTreeMap<K, f64>,
) -> BTreeMap<&'a K, f64> {
    let mut gaps = BTreeMap::<&K, f64>::new();
    for (counts, sign) in [(a, 1.0), (b, -1.0)] {
        let total: f64 = counts.values().sum();
        counts
            .iter()
            .for_each(|(key, count)| *gaps.entry(key).or_default() += sign * count / total);
    }
    gaps
}
