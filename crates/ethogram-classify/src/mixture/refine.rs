//! Splits types by what a chain does not show: their rounds, the order of their phases, and pace.

use ethogram_graph::Cancelled;
use rayon::prelude::*;

use super::em::{Fit, Run};
use super::split::{Split, Start};
use super::steps::{DETAILED, Detail, Steps};
use super::{Search, members, pace};

/// For each case on the smaller side of a split. A fact that shows only twice brings up to 2 ln 2.
const NATS_A_MEMBER: f64 = 2.5;

impl Search<'_> {
    /// Makes the strongest split that has a gap, again and again, up to `most` types. Returns what
    /// each gained, in nats a case.
    pub(super) fn refine(
        &self,
        labels: &mut [u32],
        most: usize,
        timed: bool,
    ) -> Result<Vec<f64>, Cancelled> {
        let propose = |labels: &[u32], groups: Vec<Vec<usize>>| -> Result<Vec<_>, Cancelled> {
            let best =
                |members: Vec<usize>| Ok((self.best_split(labels, &members, timed)?, members));
            let splits: Vec<_> = groups.into_par_iter().map(best).collect::<Result<_, _>>()?;
            Ok(splits.into_iter().filter_map(|(split, members)| Some((split?, members))).collect())
        };
        let mut unsplit = members(labels);
        let mut types = unsplit.len();
        let mut proposals = Vec::new();
        let mut gains = Vec::new();
        while types < most {
            proposals.extend(propose(labels, unsplit)?);
            proposals.sort_by(|a, b| a.0.gain.total_cmp(&b.0.gain));
            let Some((split, parted)) = proposals.pop() else { break };
            tracing::debug!(cases = parted.len(), split.gain, "split a type across a gap");
            split.apply(&parted, labels);
            let (moved, kept) =
                parted.into_iter().partition(|&member| labels[member] == types as u32);
            unsplit = vec![kept, moved];
            types += 1;
            gains.push(split.gain / labels.len() as f64);
        }
        Ok(gains)
    }

    fn best_split(
        &self,
        labels: &[u32],
        members: &[usize],
        timed: bool,
    ) -> Result<Option<Split>, Cancelled> {
        let cases: Vec<usize> = members.iter().map(|&member| self.cases[member]).collect();
        let mut splits =
            Vec::from_iter(timed.then(|| pace::split(self.observations, &cases)).flatten());
        if self.detail != Detail::Sourceless && self.has_returns(members) {
            for detail in [Detail::Rounds, Detail::Phase] {
                let split = Split::of(
                    &self.actions_of(members),
                    detail,
                    Start::Leading,
                    self.seed,
                    self.progress,
                )?;
                if split.has_gap {
                    let gain = self.gain_among_all(detail, labels, members, &split)?;
                    let second: usize = split.sides.iter().map(|&side| side as usize).sum();
                    let lasts = gain > NATS_A_MEMBER * second.min(members.len() - second) as f64;
                    splits.extend(lasts.then_some(Split { gain, ..split }));
                }
            }
        }
        let pays = |split: &Split| split.gain > super::choice::LEAST_CUT * self.cases.len() as f64;
        splits.retain(|split| pays(split) && self.is_peopled(&split.sides));
        Ok(splits.into_iter().max_by(|a, b| a.gain.total_cmp(&b.gain)))
    }

    /// A side that would do as well in another type gains nothing, and nor does one that memory explains.
    fn gain_among_all(
        &self,
        detail: Detail,
        labels: &[u32],
        members: &[usize],
        split: &Split,
    ) -> Result<f64, Cancelled> {
        let steps = self.all_steps(detail);
        let mut parted = labels.to_vec();
        split.apply(members, &mut parted);
        let likelihood = |steps: &Steps, labels: &[u32]| {
            Fit::from_labels(steps, labels, Run::detailed(2), self.progress)
                .map(|fit| fit.likelihood)
        };
        // In very long cases, a slight change in the strengths outweighs any fixed price.
        const SLIGHTEST_A_STEP: f64 = 0.005;
        let length: usize = members.iter().map(|&member| steps.of(member).len()).sum();
        let noise = steps.noise(DETAILED) + SLIGHTEST_A_STEP * length as f64;
        let unsplit = likelihood(&steps, labels)?.max(likelihood(&self.steps, labels)?);
        Ok((likelihood(&steps, &parted)? - unsplit) * labels.len() as f64 - noise)
    }

    /// Whether most steps are choices that their case has faced before. Only then can a habit in
    /// rounds or phases show again and again.
    fn has_returns(&self, members: &[usize]) -> bool {
        let steps = || members.iter().flat_map(|&member| self.steps.of(member));
        2 * steps().filter(|step| step.earlier[1] > 0.0).count() > steps().count()
    }
}
