//! Parts cases into fast and slow ones.

use ethogram_graph::Observations;
use foldhash::HashMap;

use super::gap::{Spread, has_gap, threshold};
use super::split::Split;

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
    let cut = threshold(&timed.iter().map(|paces| paces[0].mean()).collect::<Vec<_>>())?;
    let is_slow = |pace: Spread| usize::from(pace.mean() > cut);

    let mut sides = [Spread::default(); 2];
    let mut both = Spread::default();
    for paces in &timed {
        for (judged, shown) in [(paces[1], paces[2]), (paces[2], paces[1])] {
            sides[is_slow(judged)].add(shown.mean(), shown.weight());
            both.add(shown.mean(), shown.weight());
        }
    }
    let saved = |side: &Spread| {
        side.weight() / both.weight() * (both.variance() / (side.variance() + 1e-9)).ln()
    };
    has_gap(sides[0], sides[1]).then(|| Split {
        sides: paces.iter().map(|paces| is_slow(paces[0]) as u32).collect(),
        gain: timed.len() as f64 * sides.iter().map(saved).sum::<f64>(),
        has_gap: true,
    })
}
