//! Chooses the cases to search, by their ids and contents and never by their positions.

use ethogram_graph::{EdgeIndex, Observations, transitions};
use rayon::prelude::*;

use super::steps::Detail;

/// Enough of the cases to see each edge many times, within a bound on the work. If most edges are
/// still seen once, only the actions can be learned from.
pub(super) fn draw(
    observations: &Observations,
    cases: &[usize],
    types: Option<usize>,
    seed: u64,
) -> (Vec<usize>, Detail) {
    const MOST_STEPS: usize = 400_000;
    /// Steps are cheaper where only their actions are used.
    const MOST_THIN_STEPS: usize = 600_000;
    const STEPS_AN_EDGE: usize = 40;
    const CASES_A_TYPE: usize = 100;
    let mut drawn: Vec<(f64, usize)> =
        cases.par_iter().map(|&case| (observations.case_draw(case, seed), case)).collect();
    drawn.par_sort_unstable_by_key(|(draw, _)| draw.to_bits());

    // To tell how many types there are, a rare one must be seen too.
    let fewest_steps = if types.is_none() { 100_000 } else { 60_000 };
    let fewest_cases = CASES_A_TYPE * types.unwrap_or(super::READABLE);
    let mut edges = EdgeIndex::new(observations.actions().len());
    let mut steps = 0;
    let mut sample = Vec::new();
    for (_, case) in drawn {
        for edge in transitions(observations.case(case).actions) {
            edges.insert(edge);
            steps += 1;
        }
        sample.push(case);
        let most = if is_thin(&edges, steps) { MOST_THIN_STEPS } else { MOST_STEPS };
        let seen_enough = steps >= (STEPS_AN_EDGE * edges.edges().len()).max(fewest_steps);
        if (seen_enough && sample.len() >= fewest_cases)
            || (steps >= most && 10 * sample.len() >= fewest_cases)
        {
            break;
        }
    }
    let thin = steps >= MOST_THIN_STEPS && is_thin(&edges, steps);
    (in_order(observations, sample, seed), if thin { Detail::Sourceless } else { Detail::Memory })
}

fn is_thin(edges: &EdgeIndex, steps: usize) -> bool {
    3 * edges.edges().len() > steps
}

/// The cases in an order that depends on their actions, and then on their ids.
pub(super) fn in_order(
    observations: &Observations,
    mut cases: Vec<usize>,
    seed: u64,
) -> Vec<usize> {
    let variant = |case: usize| observations.case_variants()[case] as usize;
    cases.sort_by_cached_key(|&case| {
        [observations.variant_draw(variant(case), seed), observations.case_draw(case, seed)]
            .map(f64::to_bits)
    });
    cases
}
