//! Looks for the best mixture of a given size, which EM from one start rarely finds.

use ethogram_graph::Cancelled;
use rayon::prelude::*;

use super::View;
use super::em::{Counts, Data, Fit};
use super::evidence::evidence;
use crate::linear::{LANES, first_max, stream};

/// Nats a case. Candidates are compared roughly, and only the winner is converged closely.
const ROUGHLY: f64 = 1e-3;
const CLOSELY: f64 = 1e-4;

/// The best of `starts` fits from far-apart seeds. Every few steps the worse half is dropped.
pub(super) fn race(data: &Data, types: usize, starts: usize, seed: u64) -> Result<Fit, Cancelled> {
    let start = |start: usize| {
        data.converge(&data.seeds(types, &mut stream(seed, start as u64)), 8, ROUGHLY)
    };
    let mut field: Vec<Fit> = (0..starts).into_par_iter().map(start).collect::<Result<_, _>>()?;
    while field.len() > 1 {
        field.sort_by(|a, b| b.objective.total_cmp(&a.objective));
        field.truncate(field.len().div_ceil(2));
        field = field
            .par_iter()
            .map(|fit| data.converge(&fit.counts, 8, CLOSELY))
            .collect::<Result<_, _>>()?;
    }
    Ok(field.remove(0))
}

/// The fit with the type split in two that gains the most by it.
pub(super) fn split(data: &Data, fit: &Fit, seed: u64) -> Result<Fit, Cancelled> {
    const STARTS: usize = 4;
    let winners = data.winners(&fit.counts);
    let halve = |kind: usize| {
        let members = (0..winners.len()).filter(|&row| winners[row].cluster as usize == kind);
        let members = data.part(data.rows.part(members.map(|row| (row, data.rows.weights[row]))));
        if members.0.rows.len() < 2 {
            return Ok(None);
        }
        let seed = seed.wrapping_mul(1009).wrapping_add((fit.counts.types() * 257 + kind) as u64);
        let (sample, ids) = members.0.part(
            members.0.rows.sample(members.0.rows.features.max(2500), &mut stream(seed, u64::MAX)),
        );
        let halves = race(&sample, 2, STARTS, seed)?;
        let gain = (evidence(&sample, &halves) - evidence(&sample, &sample.single()))
            * members.0.cases
            / sample.cases;
        let halves = members.0.step(&halves.counts.spread(&ids, members.0.rows.features));
        Ok(Some((gain, kind, halves.counts.spread(&members.1, data.rows.features))))
    };
    let splits: Vec<_> =
        (0..fit.counts.types()).into_par_iter().map(halve).collect::<Result<_, Cancelled>>()?;
    let best = splits.into_iter().flatten().min_by(|a, b| b.0.total_cmp(&a.0));
    let whole =
        (0..fit.counts.types()).filter(|&kind| best.as_ref().is_none_or(|best| best.1 != kind));
    let halves = best.iter().flat_map(|(_, _, halves)| [(halves, 0), (halves, 1)]);
    let types: Vec<_> = whole.map(|kind| (&fit.counts, kind)).chain(halves).collect();
    data.converge(
        &Counts::joined(&types),
        40,
        if data.prior.view == View::Chain { CLOSELY } else { ROUGHLY },
    )
}

/// The fit without the type that is missed the least.
pub(super) fn drop_one(data: &Data, fit: &Fit) -> Result<Fit, Cancelled> {
    const MOST_TRIED: usize = 16;
    let mut by_size: Vec<usize> = (0..fit.counts.types()).collect();
    by_size.sort_by(|&a, &b| fit.counts.cases[a].total_cmp(&fit.counts.cases[b]));
    let without = |&dropped: &usize| {
        let kept = (0..fit.counts.types()).filter(|&kind| kind != dropped);
        data.converge(
            &Counts::joined(&kept.map(|kind| (&fit.counts, kind)).collect::<Vec<_>>()),
            2,
            ROUGHLY,
        )
    };
    let tried: Vec<Fit> =
        by_size.par_iter().take(MOST_TRIED).map(without).collect::<Result<_, _>>()?;
    data.converge(&tried[first_max(tried.iter().map(|fit| fit.objective))].counts, 40, CLOSELY)
}

/// The best fit found with exactly `types` types: a race, and then repairs.
pub(super) fn fit_exactly(
    data: &Data,
    types: usize,
    starts: usize,
    seed: u64,
) -> Result<Fit, Cancelled> {
    if types == 1 {
        return Ok(data.single());
    }
    // The work of a step, in vector operations. Many types over many features get fewer tries.
    const AFFORDABLE: usize = 12_000_000;
    let tries =
        AFFORDABLE / ((data.rows.entry_count() + 8 * data.rows.features) * types.div_ceil(LANES));
    let mut fit =
        data.converge(&race(data, types, starts.min(tries.max(1)), seed)?.counts, 40, CLOSELY)?;
    for round in 0..types.min(tries) as u64 {
        let Some(repaired) = repair(data, &fit, seed.wrapping_add(round))? else { break };
        fit = repaired;
    }
    Ok(fit)
}

/// A better fit of the same size, if a split and a drop give one. EM cannot move a type from
/// where two share a group to where one covers two.
fn repair(data: &Data, fit: &Fit, seed: u64) -> Result<Option<Fit>, Cancelled> {
    let grown = split(data, fit, seed)?;
    let repaired =
        (grown.counts.types() > fit.counts.types()).then(|| drop_one(data, &grown)).transpose()?;
    Ok(repaired.filter(|repaired| repaired.objective >= fit.objective + ROUGHLY * data.cases))
}

/// A fit made by splitting one type at a time, if that takes few steps and reaches `types`.
pub(super) fn grow(data: &Data, types: usize, seed: u64) -> Result<Option<Fit>, Cancelled> {
    if types > super::count::READABLE {
        return Ok(None);
    }
    let mut fit = (1..types).try_fold(data.single(), |fit, _| split(data, &fit, seed))?;
    for round in 1..=2 {
        fit = repair(data, &fit, seed.wrapping_add(round))?.unwrap_or(fit);
    }
    Ok((fit.counts.types() == types).then_some(fit))
}
