//! What a chain cannot tell: whether types take different routes, or the same steps in another order.

use ethogram_graph::{ActionId, Cancelled, Progress};
use foldhash::HashMap;

use super::chances::Counts;
use super::em::{Fit, Run, log_shares};
use super::members;
use super::steps::{ACTION, Detail, EDGE, Step, Steps};
use crate::linear::{Table, posteriors};
use crate::number_by_size;

/// Weighs the actions that types do, whatever their order. One chain can hold any number of routes,
/// as long as they do not cross, so its own likelihood does not favor giving each a type.
pub(super) struct Routes {
    /// Each case's different actions, once each.
    done: Steps,
    /// Both likelihoods, for one type.
    baseline: [f64; 2],
}

impl Routes {
    pub(super) fn new(cases: &[&[ActionId]], steps: &Steps) -> Self {
        let different = |case: &&[ActionId]| {
            let mut actions = case.to_vec();
            actions.sort_unstable();
            actions.dedup();
            actions
        };
        let done: Vec<Vec<ActionId>> = cases.iter().map(different).collect();
        let done = Steps::new(&Vec::from_iter(done.iter().map(Vec::as_slice)), Detail::Sourceless);
        let single = vec![0; cases.len()];
        Self { baseline: [of_ends(steps, &single), of_detours(&done, &single)], done }
    }

    /// In nats a case over one type. A route may last from end to end, or be one long detour.
    pub(super) fn gain(&self, steps: &Steps, labels: &[u32]) -> f64 {
        let lasting = of_ends(steps, labels) - self.baseline[0];
        lasting.max(of_detours(&self.done, labels) - self.baseline[1])
    }

    /// Where it is detours that part the types, moves each case to the type whose actions it does.
    pub(super) fn settled(
        &self,
        steps: &Steps,
        labels: Vec<u32>,
        progress: Progress,
    ) -> Result<Vec<u32>, Cancelled> {
        /// Detours that are this many nats behind will not catch up.
        const REACH: f64 = 1.0;
        let detours = |labels: &[u32]| of_detours(&self.done, labels) - self.baseline[1];
        let (before, lasting) = (detours(&labels), of_ends(steps, &labels) - self.baseline[0]);
        if before + REACH < lasting {
            return Ok(labels);
        }
        let fit = Fit::from_labels(&self.done, &labels, Run::plain(10), progress)?;
        let mut moved = fit.labels();
        let is_whole = number_by_size(&mut moved).len() == fit.types();
        Ok(if is_whole && detours(&moved) > before.max(lasting).max(0.0) { moved } else { labels })
    }

    /// Two stricter measures, which bursts cannot raise: what one end of a case says of the other
    /// through its type, and the likelihood of its detours.
    pub(super) fn lasting_parts(&self, steps: &Steps, labels: &[u32]) -> [f64; 2] {
        let [first, last, both] = likelihoods_of_ends(steps, labels);
        [both - first - last, of_detours(&self.done, labels)]
    }
}

/// The log-likelihood of which actions a case does, with its type paid for twice. A detour then gains
/// only from its third action on.
fn of_detours(done: &Steps, labels: &[u32]) -> f64 {
    let membership = Table::one_hot(labels);
    let counts = Counts::new(done, &membership);
    let twice: Vec<f32> = log_shares(&membership).iter().map(|share| 2.0 * share).collect();
    posteriors(&counts.scores(&[counts.strengths()[0]], |steps| steps), &twice).1
}

/// The log-likelihood of the actions at each end of a case, whose type is judged from the other end.
fn of_ends(steps: &Steps, labels: &[u32]) -> f64 {
    // ln P(last | first) + ln P(first | last).
    let [first, last, both] = likelihoods_of_ends(steps, labels);
    2.0 * both - first - last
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
