use std::collections::BTreeMap;

use ethogram_graph::{ActionId, Observations, Waits};
use foldhash::HashMap;

/// The waits of each transition in these cases; none if the log has no times.
pub(crate) fn waits(
    observations: &Observations,
    cases: impl Iterator<Item = u32>,
) -> BTreeMap<(ActionId, ActionId), Waits> {
    let Some(times) = observations.times() else { return BTreeMap::new() };
    let mut counts = HashMap::<_, u64>::default();
    for case in cases.map(|case| observations.case(case as usize)) {
        for (actions, times) in case.actions.windows(2).zip(times[case.events].windows(2)) {
            *counts
                .entry((
                    actions[0],
                    actions[1],
                    Waits::bin(times[1].saturating_sub(times[0]) as f64 / 1e9),
                ))
                .or_default() += 1;
        }
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_unstable();
    let (mut waits, mut centers) = (BTreeMap::<_, Waits>::new(), HashMap::default());
    for ((from, to, bin), count) in counts {
        waits
            .entry((from, to))
            .or_default()
            .0
            .push((*centers.entry(bin).or_insert_with(|| Waits::center(bin)), count as f64));
    }
    waits
}
