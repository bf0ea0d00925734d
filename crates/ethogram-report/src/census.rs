//! What the cases of each type do in one log.

use std::collections::BTreeMap;

use ethogram_graph::{ActionId, Observations, Timed};

use crate::Assignment;

/// The counts are of all cases, and by the log's action ids.
pub(crate) struct Census<'a> {
    observations: &'a Observations,
    assignments: &'a [Assignment],
    pub(crate) types: Vec<Members>,
    /// The cases of any type that do each action.
    doers: Vec<u32>,
}

#[derive(Clone, Default)]
pub(crate) struct Members {
    pub(crate) cases: usize,
    /// The number that are likely to be still running.
    pub(crate) open: f64,
    /// The cases that do each action.
    doers: Vec<u32>,
    /// The finished cases that end with each action.
    last: Vec<f64>,
    /// Enough cases to draw their times by.
    pub(crate) sample: Vec<usize>,
}

/// How well doing an action tells a type's cases from the others.
#[derive(Clone, Copy)]
pub(crate) struct Hallmark {
    pub(crate) action: ActionId,
    /// The share of the type's cases that do it.
    pub(crate) inside: f64,
    /// That of the other cases.
    pub(crate) outside: f64,
    /// The type's share of all cases that do it.
    pub(crate) held: f64,
}

impl Hallmark {
    /// From this share on, an action is a type's own.
    pub(crate) const OWN: f64 = 0.95;
}

impl<'a> Census<'a> {
    pub(crate) fn new(
        observations: &'a Observations,
        assignments: &'a [Assignment],
        types: usize,
    ) -> Self {
        const SAMPLE: f64 = 20_000.0;
        let zeros = vec![0; observations.actions().len()];
        let empty =
            Members { doers: zeros.clone(), last: vec![0.0; zeros.len()], ..Members::default() };
        let mut census =
            Self { observations, assignments, types: vec![empty; types], doers: zeros };
        assignments.iter().for_each(|own| census.types[own.type_id.index()].cases += 1);
        let mut last_doer = vec![usize::MAX; observations.actions().len()];
        for (index, (case, assignment)) in observations.cases().zip(assignments).enumerate() {
            let members = &mut census.types[assignment.type_id.index()];
            for action in case.actions.iter().map(|action| action.index()) {
                let is_new = u32::from(std::mem::replace(&mut last_doer[action], index) != index);
                members.doers[action] += is_new;
                census.doers[action] += is_new;
            }
            members.open += assignment.open;
            if let Some(last) = case.actions.last() {
                members.last[last.index()] += 1.0 - assignment.open;
            }
            if observations.case_draw(index, 0) * (members.cases as f64) < SAMPLE {
                members.sample.push(index);
            }
        }
        census
    }

    /// The actions that a type's cases do far more or far less than the others, or have to themselves; from
    /// the most favored to the most avoided.
    pub(crate) fn hallmarks(&self, kind: usize) -> Vec<Hallmark> {
        let own = &self.types[kind];
        let (cases, others) = (own.cases as f64, (self.assignments.len() - own.cases) as f64);
        let hallmark = |(action, (&doers, &all)): (usize, (&u32, &u32))| {
            let (doers, all) = (f64::from(doers), f64::from(all));
            let (inside, outside, held) = (doers / cases, (all - doers) / others, doers / all);
            // Chance alone would give the type all of a rare action's few cases.
            let is_own =
                held >= Hallmark::OWN && inside >= 0.05 && inside >= 5.0 * (outside + 1.0 / others);
            (is_own || (inside - outside).abs() >= 0.4).then_some(Hallmark {
                action: ActionId::new(action),
                inside,
                outside,
                held,
            })
        };
        let mut found: Vec<_> =
            own.doers.iter().zip(&self.doers).enumerate().filter_map(hallmark).collect();
        found.sort_by(|a, b| (b.inside - b.outside).total_cmp(&(a.inside - a.outside)));
        found
    }

    /// The last actions of a type's finished cases with their shares, commonest first.
    pub(crate) fn endings(&self, kind: usize) -> Vec<(ActionId, f64)> {
        let last = &self.types[kind].last;
        let counts = last.iter().enumerate().map(|(action, &count)| (ActionId::new(action), count));
        shares(counts, last.iter().sum())
    }

    /// The waits and the actions that take a type's time, each with its seconds a case, longest first.
    pub(crate) fn time_spent(&self, kind: usize) -> Vec<(Timed<ActionId>, f64)> {
        let (observations, sample) = (self.observations, &self.types[kind].sample);
        let mut seconds = BTreeMap::<_, f64>::new();
        for case in sample.iter().map(|&case| observations.case(case)) {
            let waits = case.actions.array_windows().map(|&[from, to]| Timed::Wait { from, to });
            let work = case.actions.iter().map(|&action| Timed::Duration(action));
            for (what, own) in
                waits.zip(observations.waits(&case)).chain(work.zip(observations.work(&case)))
            {
                *seconds.entry(what).or_default() += own;
            }
        }
        shares(seconds.into_iter(), sample.len() as f64)
    }

    /// The seconds within which 10%, 25%, 50%, 75% and 90% of a type's cases end, if the log has times.
    /// By Kaplan and Meier's estimate, an open case counts as running for at least its age. A share that no
    /// case reaches is `None`.
    pub(crate) fn durations(&self, kind: usize) -> Option<[Option<f64>; 5]> {
        let (observations, times) = (self.observations, self.observations.times()?);
        // A case that may be open is in part finished, and in part still running.
        let parts = |&index: &usize| {
            let (case, open) = (observations.case(index), self.assignments[index].open);
            let seconds = observations.case_duration(&case).unwrap_or(0.0);
            let age = observations
                .as_of()
                .map(|now| now.saturating_sub(times[case.events.start]) as f64 / 1e9);
            [
                Lifetime { seconds, goes_on: false, cases: 1.0 - open },
                Lifetime { seconds: age.unwrap_or(seconds), goes_on: true, cases: open },
            ]
        };
        Some(quantiles(self.types[kind].sample.iter().flat_map(parts).collect()))
    }
}

/// Each amount above 0 over a total, largest first.
fn shares<T>(amounts: impl Iterator<Item = (T, f64)>, total: f64) -> Vec<(T, f64)> {
    let mut shares: Vec<_> =
        amounts.filter(|own| own.1 > 0.0).map(|own| (own.0, own.1 / total)).collect();
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    shares
}

#[derive(Clone, Copy)]
struct Lifetime {
    seconds: f64,
    goes_on: bool,
    cases: f64,
}

fn quantiles(mut lifetimes: Vec<Lifetime>) -> [Option<f64>; 5] {
    lifetimes.sort_by(|a, b| a.seconds.total_cmp(&b.seconds).then(a.goes_on.cmp(&b.goes_on)));
    [0.1, 0.25, 0.5, 0.75, 0.9].map(|share| {
        let (mut running, mut left) = (1.0, lifetimes.iter().map(|own| own.cases).sum::<f64>());
        let reached = lifetimes.iter().filter(|own| own.cases > 0.0).find(|own| {
            running *= if own.goes_on { 1.0 } else { 1.0 - own.cases / left };
            left -= own.cases;
            1.0 - running >= share - 1e-9
        });
        reached.map(|own| own.seconds)
    })
}

#[test]
fn open_cases_make_the_durations_longer() {
    let finished =
        [1.0, 2.0, 3.0, 4.0].map(|seconds| Lifetime { seconds, goes_on: false, cases: 1.0 });
    assert_eq!(quantiles(finished.to_vec()), [1.0, 1.0, 2.0, 3.0, 4.0].map(Some));
    let with_open =
        [&finished[..], &[Lifetime { seconds: 5.0, goes_on: true, cases: 4.0 }]].concat();
    assert_eq!(quantiles(with_open), [Some(1.0), Some(2.0), Some(4.0), None, None]);
}
