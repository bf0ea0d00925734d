//! The cases of one type, grouped where they are alike, and samples of them.

use ethogram_graph::{ActionId, MAX_TYPES, Observations, Target, Variant};

use rayon::prelude::*;

use crate::Error;

/// Cases that rules cannot tell apart.
#[derive(Clone, Copy)]
pub(crate) struct Member<'a> {
    pub(crate) actions: &'a [ActionId],
    /// What follows the last event: the end, or the action that an open case is taken to do next.
    pub(crate) sequel: Target,
    pub(crate) cases: u32,
    /// One of them.
    pub(crate) case: usize,
    pub(crate) first_event: usize,
}

impl Member<'_> {
    /// What follows this many actions.
    pub(crate) fn after(&self, steps: usize) -> Target {
        self.actions.get(steps).map_or(self.sequel, |&action| action.into())
    }
}

/// The cases of each cluster.
pub(crate) fn by_cluster(
    observations: &Observations,
    clusters: &[u32],
) -> Result<Vec<Vec<u32>>, Error> {
    if clusters.len() != observations.case_count() {
        return Err(Error::ClusterList { given: clusters.len(), cases: observations.case_count() });
    }
    let count = clusters.iter().max().map_or(0, |&last| last as usize + 1);
    if count > MAX_TYPES {
        return Err(ethogram_graph::Error::TypeCount(count).into());
    }
    let mut members = vec![Vec::new(); count];
    for (case, &cluster) in (0..).zip(clusters) {
        members[cluster as usize].push(case);
    }
    Ok(members)
}

/// The distinct sequences among some cases, with their counts there.
pub(crate) fn variants_of<'a>(observations: &'a Observations, cases: &[u32]) -> Vec<Variant<'a>> {
    let members = grouped(observations, cases, |_| Target::End);
    members.iter().map(|member| Variant { actions: member.actions, count: member.cases }).collect()
}

/// `sequel` gives that of the case at each position in `cases`.
pub(crate) fn members<'a>(
    observations: &'a Observations,
    cases: &[u32],
    sequel: impl Fn(usize) -> Target,
) -> Vec<Member<'a>> {
    if are_alike_by_actions(observations) {
        return grouped(observations, cases, sequel);
    }
    let alone = |(position, &case)| member(observations, case, sequel(position), 1);
    cases.iter().enumerate().map(alone).collect()
}

fn are_alike_by_actions(observations: &Observations) -> bool {
    observations.context().is_empty() && observations.times().is_none()
}

fn grouped<'a>(
    observations: &'a Observations,
    cases: &[u32],
    sequel: impl Fn(usize) -> Target,
) -> Vec<Member<'a>> {
    let variants = observations.case_variants();
    let keyed =
        |(position, &case): (usize, &u32)| (variants[case as usize], sequel(position), case);
    let mut keys: Vec<_> = cases.iter().enumerate().map(keyed).collect();
    keys.sort_unstable_by_key(|&(variant, sequel, _)| {
        u64::from(variant) << 32 | sequel.index() as u64
    });
    let groups = keys.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1));
    groups.map(|group| member(observations, group[0].2, group[0].1, group.len() as u32)).collect()
}

fn member(observations: &Observations, case: u32, sequel: Target, cases: u32) -> Member<'_> {
    let own = observations.case(case as usize);
    Member {
        actions: own.actions,
        sequel,
        cases,
        case: case as usize,
        first_event: own.events.start,
    }
}

/// Keeps each case with the same chance, such that about `events` events are left to look at.
/// Neither the choice nor its order depends on the order of the log.
pub(crate) fn sample_members<'a>(
    observations: &Observations,
    members: &[Member<'a>],
    events: usize,
) -> Vec<Member<'a>> {
    let all: usize = members.iter().map(|member| member.actions.len()).sum();
    let rate = (events as f64 / all as f64).min(1.0);
    let draw = |member: &Member| {
        let seed = member.sequel.index() as u64;
        if are_alike_by_actions(observations) {
            return observations.variant_draw(observations.case(member.case).variant, seed);
        }
        observations.case_draw(member.case, seed)
    };
    let mut drawn: Vec<(f64, Member)> = members.par_iter().map(|own| (draw(own), *own)).collect();
    let luckiest = drawn.iter().map(|&(draw, _)| draw).fold(1.0, f64::min);
    drawn.retain_mut(|(draw, member)| {
        member.cases = (f64::from(member.cases) * rate - *draw).ceil() as u32;
        // Even where every case is longer than the sample, one is looked at.
        member.cases = member.cases.max(u32::from(*draw == luckiest));
        member.cases > 0
    });
    drawn.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    drawn.into_iter().map(|(_, member)| member).collect()
}

/// The same for single cases, where their times matter.
pub(crate) fn sample_cases(observations: &Observations, cases: &[u32], events: usize) -> Vec<u32> {
    const SEED: u64 = u64::MAX;
    let all: usize = cases.iter().map(|&case| observations.case(case as usize).actions.len()).sum();
    let draw = |&case: &u32| (observations.case_draw(case as usize, SEED), case);
    let mut drawn: Vec<(f64, u32)> = cases.iter().map(draw).collect();
    let luckiest = drawn.iter().map(|&(draw, _)| draw).fold(1.0, f64::min);
    drawn.retain(|&(draw, _)| draw <= luckiest.max(events as f64 / all as f64));
    drawn.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    drawn.into_iter().map(|(_, case)| case).collect()
}
