//! What a chain cannot tell: whether types take different routes, or the same steps in another order.

use ethogram_graph::ActionId;
use foldhash::HashMap;

use super::chances::Counts;
use super::em::log_shares;
use super::members;
use super::steps::{ACTION, EDGE, Step, Steps};
use crate::linear::{Table, posteriors};

/// The log-likelihood of a case's actions, whatever their order, in nats a case. The type that
/// predicts each end of a case is judged from the other end, so only what lasts can gain.
///
/// One chain can hold any number of routes, as long as they do not cross, so its own likelihood
/// does not favor giving each a type.
pub(super) fn likelihood(steps: &Steps, labels: &[u32]) -> f64 {
    // ln P(last | first) + ln P(first | last).
    let [first, last, both] = likelihoods_of_ends(steps, labels);
    2.0 * both - first - last
}

/// What one end of a case says of the other through its type, in nats a case.
pub(super) fn information(steps: &Steps, labels: &[u32]) -> f64 {
    let [first, last, both] = likelihoods_of_ends(steps, labels);
    both - first - last
}

fn likelihoods_of_ends(steps: &Steps, labels: &[u32]) -> [f64; 3] {
    let membership = Table::one_hot(labels);
    let counts = Counts::new(steps, &membership);
    let (strength, priors) = ([counts.strengths()[0]], log_shares(&membership));
    let first = counts.scores(&strength, |steps| ends(steps)[0]);
    let last = counts.scores(&strength, |steps| ends(steps)[1]);
    let both = |kind: usize| first.column(kind).zip(last.column(kind)).map(|(a, b)| a + b);
    let both = Table::from_columns(steps.len(), membership.clusters(), both);
    [first, last, both].map(|scores| posteriors(&scores, &priors).1)
}

/// The middle fifth of a long case is left out, so that one burst cannot reach into both ends.
fn ends(steps: &[Step]) -> [&[Step]; 2] {
    let (middle, margin) = (steps.len() / 2, steps.len() / 10);
    [&steps[..middle - margin], &steps[middle + margin..]]
}

/// Sorts each run of steps that a case does for the first time, and that most cases do. Their order
/// is a one-off choice, which a decision point can hold.
pub(super) fn without_one_off_order(cases: &[&[ActionId]]) -> Vec<Vec<ActionId>> {
    let mut last_case = HashMap::<ActionId, usize>::default();
    let mut cases_with = HashMap::<ActionId, usize>::default();
    let mut marked: Vec<Vec<(ActionId, bool)>> = Vec::new();
    for (number, case) in cases.iter().enumerate() {
        let mark = |&action: &ActionId| {
            let is_first = last_case.insert(action, number) != Some(number);
            *cases_with.entry(action).or_default() += usize::from(is_first);
            (action, is_first)
        };
        marked.push(case.iter().map(mark).collect());
    }
    let is_routine = |&(action, is_first): &(ActionId, bool)| {
        is_first && 3 * cases_with[&action] >= 2 * cases.len()
    };
    let sorted = |mut case: Vec<(ActionId, bool)>| {
        for run in case.chunk_by_mut(|a, b| is_routine(a) && is_routine(b)) {
            run.sort_unstable();
        }
        case.into_iter().map(|(action, _)| action).collect()
    };
    marked.into_iter().map(sorted).collect()
}

/// Joins the types whose cases do the same things, and differ only in choices that they make once.
pub(super) fn join_orderings(steps: &Steps, labels: &mut [u32]) {
    /// Types must differ by this many steps a case, beyond what chance explains.
    const LEAST_DIFFERENCE: f32 = 0.2;
    let groups = members(labels);
    let profiles: Vec<_> = groups.iter().map(|cases| profile(steps, cases)).collect();
    let difference = |a: usize, b: usize| -> f32 {
        let beyond_chance =
            |(a, b): (&[f32; 2], &[f32; 2])| ((a[0] - b[0]).abs() - (a[1] + b[1]).sqrt()).max(0.0);
        profiles[a].iter().zip(&profiles[b]).map(beyond_chance).sum()
    };
    let mut joined: Vec<u32> = Vec::new();
    for kind in 0..groups.len() {
        let same = (0..kind).find(|&earlier| difference(earlier, kind) < LEAST_DIFFERENCE);
        joined.push(same.map_or(kind as u32, |earlier| joined[earlier]));
    }
    for label in labels {
        *label = joined[*label as usize];
    }
}

/// How often a case does each action, and takes each edge from a source that it has left before:
/// the mean, and the variance of that mean.
fn profile(steps: &Steps, cases: &[usize]) -> Vec<[f32; 2]> {
    let mut sums = vec![[0.0; 2]; steps.counts];
    let mut own = vec![0f32; steps.counts];
    let counts = |step: &Step| {
        let counts = steps.cell(step).counts;
        [counts[ACTION], counts[EDGE]].into_iter().take(1 + usize::from(step.earlier[1] > 0.0))
    };
    for &case in cases {
        for count in steps.of(case).iter().flat_map(counts) {
            own[count as usize] += 1.0;
        }
        for count in steps.of(case).iter().flat_map(counts) {
            let times = std::mem::take(&mut own[count as usize]);
            sums[count as usize][0] += times;
            sums[count as usize][1] += times * times;
        }
    }
    let size = cases.len().max(1) as f32;
    let moments = |[sum, squares]: [f32; 2]| {
        [sum / size, (squares / size - (sum / size).powi(2)).max(0.0) / size]
    };
    sums.into_iter().map(moments).collect()
}
