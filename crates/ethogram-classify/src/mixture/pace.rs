//! Parts cases into fast and slow ones.

use ethogram_graph::Observations;
use foldhash::HashMap;

use super::gap::{Spread, has_gap, threshold};
use super::split::Split;
use crate::linear::first_max;

const MOST_PACES: usize = 6;

/// A case's pace is the mean logarithm of its waits, each against the mean on its edge. The gap must
/// last: cases that are parted by one half of their waits must show it in the other half.
pub(super) fn split(observations: &Observations, cases: &[usize]) -> Option<Split> {
    observations.times()?;
    let waits = |case: usize| {
        let case = observations.case(case);
        case.actions.windows(2).zip(observations.waits(&case))
    };
    // Keeps waits of no time finite, at the scale of the shortest ones.
    let all = cases.iter().flat_map(|&case| waits(case)).map(|(_, seconds)| seconds);
    let tick = all.filter(|&seconds| seconds > 0.0).min_by(f64::total_cmp)?;
    let mut edges = HashMap::<_, Spread>::default();
    for (edge, seconds) in cases.iter().flat_map(|&case| waits(case)) {
        edges.entry(edge).or_default().add((seconds + tick).ln(), 1.0);
    }
    // Over the whole case, its first half and its second.
    let paces = |&case: &usize| {
        let half = observations.case(case).actions.len() / 2;
        let mut paces = [Spread::default(); 3];
        for (index, (edge, seconds)) in waits(case).enumerate() {
            for part in [0, 1 + usize::from(index >= half)] {
                paces[part].add((seconds + tick).ln() - edges[edge].mean(), 1.0);
            }
        }
        paces
    };
    let paces: Vec<[Spread; 3]> = cases.iter().map(paces).collect();
    let timed: Vec<_> = paces.iter().filter(|paces| paces[2].weight() > 0.0).collect();
    let overall: Vec<f64> = timed.iter().map(|paces| paces[0].mean()).collect();

    // With more than two paces, the two sides of a gap are too wide to show it until they are cut too.
    let mut cuts = vec![threshold(&overall)?];
    let first_cut = cuts[0];
    loop {
        let group = |pace: f64| cuts.partition_point(|&cut| cut < pace);
        let mut groups = vec![Spread::default(); cuts.len() + 1];
        let mut all = Spread::default();
        for paces in &timed {
            for (judged, shown) in [(paces[1], paces[2]), (paces[2], paces[1])] {
                groups[group(judged.mean())].add(shown.mean(), shown.weight());
                all.add(shown.mean(), shown.weight());
            }
        }
        if groups.windows(2).all(|pair| has_gap(pair[0], pair[1])) {
            let saved = |own: &Spread| {
                own.weight() / all.weight() * (all.variance() / (own.variance() + 1e-9)).ln()
            };
            return Some(Split {
                sides: paces.iter().map(|paces| u32::from(paces[0].mean() > first_cut)).collect(),
                gain: timed.len() as f64 * groups.iter().map(saved).sum::<f64>()
                    / cuts.len() as f64,
                has_gap: true,
            });
        } else if groups.len() == MOST_PACES {
            return None;
        }
        let widest = first_max(groups.iter().map(|own| own.weight() * own.variance()));
        let members: Vec<f64> =
            overall.iter().copied().filter(|&pace| group(pace) == widest).collect();
        cuts.insert(widest, threshold(&members)?);
    }
}
