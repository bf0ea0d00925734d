//! Single things that can be measured of cases, and how far two sets of cases are apart in each.

use std::collections::BTreeMap;

use ethogram_graph::{Observations, Waits, Week};
use serde::Serialize;

/// Something that each case, or each event of an action, has a value of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Measure {
    /// The number of a case's events, or of those of one action.
    Count,
    /// The seconds that a case takes.
    CaseDuration,
    /// The seconds from a case's start until it first does an action.
    TimeUntil,
    /// The seconds of the wait before an event.
    Wait,
    /// The seconds that an event takes.
    Duration,
    /// The hour of the day at which an event starts.
    Hour,
    /// Its day of the week, from 0 for Monday.
    Weekday,
}

/// Where two sets of cases differ most in one measure: the shares of their values within a range.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// What is measured.
    pub measure: Measure,
    /// The action, or `None` for all together.
    pub action: Option<String>,
    /// The least value in the range.
    pub from: f64,
    /// The first value past it, for hours and days, whose ranges may wrap round.
    pub to: Option<f64>,
    /// The share in the real cases.
    pub real: f64,
    /// The share in the simulated ones.
    pub simulated: f64,
    /// The largest gap that chance would give in any of the measures, 19 times in 20.
    pub noise: f64,
}

impl Difference {
    /// The gap between the two shares, from 0 to 1.
    pub fn size(&self) -> f64 {
        (self.real - self.simulated).abs()
    }
}

/// The counts of a measure's values, with times in their bins.
#[derive(Default)]
struct Histogram {
    counts: BTreeMap<i64, f64>,
    /// The cases that have a value, and the last of them. The values of one case are not independent.
    cases: (f64, Option<usize>),
}

/// By measure, and by the position of a common action.
type Histograms = BTreeMap<(Measure, Option<usize>), Histogram>;

/// Compares two sets in every measure that both have, for all actions and each of the commonest real ones.
pub fn differences(real: &Observations, simulated: &Observations) -> Vec<Difference> {
    const COMMONEST: usize = 20;
    let mut counts = vec![0u64; real.actions().len()];
    for variant in real.variants() {
        variant
            .actions
            .iter()
            .for_each(|action| counts[action.index()] += u64::from(variant.count));
    }
    let mut common: Vec<(&str, u64)> = real.actions().names().zip(counts).collect();
    common.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let common: Vec<&str> = common.into_iter().take(COMMONEST).map(|(name, _)| name).collect();
    let [real, simulated] = [real, simulated].map(|own| histograms(own, &common));
    let tests = real.len() as f64;
    let difference = |(key, real): (&(Measure, Option<usize>), &Histogram)| {
        let (&(measure, action), simulated) = (key, simulated.get(key)?);
        let (from, to) = widest_gap(measure, real, simulated);
        // The bound of Dvoretzky, Kiefer and Wolfowitz. A range with two free ends has Kuiper's wider one.
        let spread = (real.cases.0.recip() + simulated.cases.0.recip()) / 2.0;
        let noise =
            (spread * (2.0 * tests / 0.05).ln()).sqrt() * if to.is_some() { 1.2 } else { 1.0 };
        Some(Difference {
            measure,
            action: action.map(|action| common[action].to_owned()),
            from: measure.least_of(from),
            to: to.map(|to| to as f64),
            real: real.share(from, to),
            simulated: simulated.share(from, to),
            noise,
        })
    };
    real.iter().filter_map(difference).collect()
}

fn histograms(observations: &Observations, common: &[&str]) -> Histograms {
    let place = |name| common.iter().position(|own| *own == name);
    let places: Vec<Option<usize>> = observations.actions().names().map(place).collect();
    let mut all =
        foldhash::HashMap::<_, (foldhash::HashMap<i64, f64>, (f64, Option<usize>))>::default();
    let bin = |seconds: f64| i64::from(Waits::bin(seconds));
    let mut done = vec![0; common.len()];
    for (index, case) in observations.cases().enumerate() {
        let mut add = |measure, action: Option<usize>, value: i64| {
            let (counts, (cases, last)) = all.entry((measure, action)).or_default();
            *counts.entry(value).or_default() += 1.0;
            *cases += f64::from(last.replace(index) != Some(index));
        };
        add(Measure::Count, None, case.actions.len() as i64);
        observations
            .case_duration(&case)
            .into_iter()
            .for_each(|seconds| add(Measure::CaseDuration, None, bin(seconds)));
        let mut waits = observations.waits(&case);
        for (action, event) in case.actions.iter().zip(case.events.clone()) {
            let place = places[action.index()];
            let hour =
                observations.local_time(event).map(|time| Week::hour_of(time.seconds()) as i64);
            let values = [
                (
                    Measure::Wait,
                    (event > case.events.start).then(|| waits.next()).flatten().map(bin),
                ),
                (
                    Measure::Duration,
                    observations.durations().map(|all| bin(all[event] as f64 / 1e9)),
                ),
                (Measure::Hour, hour.map(|hour| hour % 24)),
                (Measure::Weekday, hour.map(|hour| hour / 24)),
            ];
            for (measure, value) in
                values.into_iter().filter_map(|(measure, value)| Some((measure, value?)))
            {
                add(measure, None, value);
                place.into_iter().for_each(|place| add(measure, Some(place), value));
            }
            let Some(place) = place else { continue };
            done[place] += 1;
            if let Some(times) = observations.times().filter(|_| done[place] == 1) {
                add(
                    Measure::TimeUntil,
                    Some(place),
                    bin(times[event].saturating_sub(times[case.events.start]) as f64 / 1e9),
                );
            }
        }
        done.iter_mut()
            .enumerate()
            .for_each(|(place, count)| add(Measure::Count, Some(place), std::mem::take(count)));
    }
    all.into_iter()
        .map(|(key, (counts, cases))| {
            (key, Histogram { counts: counts.into_iter().collect(), cases })
        })
        .collect()
}

/// The range in which the shares differ most. One of hours or days is that of too many simulated events.
fn widest_gap(measure: Measure, real: &Histogram, simulated: &Histogram) -> (i64, Option<i64>) {
    let below = crate::compare::gaps(&real.counts, &simulated.counts)
        .into_iter()
        .scan(0.0, |sum, (&value, gap)| Some((value, std::mem::replace(sum, *sum + gap))));
    let below: Vec<(i64, f64)> = below.collect();
    let most = |size: fn(f64) -> f64| {
        below.iter().rev().max_by(|a, b| size(a.1).total_cmp(&size(b.1))).map_or(0, |own| own.0)
    };
    match measure {
        Measure::Hour | Measure::Weekday => (most(|gap| gap), Some(most(|gap| -gap))),
        _ => (most(f64::abs), None),
    }
}

impl Histogram {
    fn share(&self, from: i64, to: Option<i64>) -> f64 {
        let is_within = |value: i64| match to {
            Some(to) if to < from => value >= from || value < to,
            _ => value >= from && to.is_none_or(|to| value < to),
        };
        let within: f64 = self
            .counts
            .iter()
            .filter(|&(&value, _)| is_within(value))
            .map(|(_, count)| count)
            .sum();
        within / self.counts.values().sum::<f64>() + 0.0
    }
}

impl Measure {
    /// The least value that is counted under a key.
    fn least_of(self, key: i64) -> f64 {
        match self {
            Self::Count | Self::Hour | Self::Weekday => key as f64,
            _ => Waits::center(key as i16) * (-1.0 / 8.0f64).exp2(),
        }
    }
}
