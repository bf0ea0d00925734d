//! What each case adds to each figure that groups are compared by.

use std::collections::BTreeMap;

use ethogram_graph::{ActionId, Case, Observations, Source, Target, transitions};
use foldhash::HashMap;
use rayon::prelude::*;

use super::evidence::Entry;
use super::settled::Settled;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Figure {
    /// The steps from a node, which are the trials of its choices.
    Leaving(Source),
    Choice(Source, Target),
    /// The whole cases, which are the trials of the next three.
    Length,
    Count(ActionId),
    Reach(ActionId),
    Ending(ActionId),
    CaseDuration,
    Wait(ActionId, ActionId),
    Duration(ActionId),
}

/// Sums are kept in steps of one over this, so that cases with about the same times share an entry.
const STEPS_A_UNIT: f64 = 256.0;

type Counts = HashMap<(Figure, u32, i64, u32), u32>;

/// The entries of each figure, for the cases in which its sum is not 0, or else for all that have trials.
pub(super) struct Figures {
    pub(super) entries: BTreeMap<Figure, Vec<Entry>>,
    /// For each time, what is added to it before its logarithm is taken: a tenth of its mean. So
    /// neither a few very long times decide, nor the difference between a second and none.
    pub(super) floors: HashMap<Figure, f64>,
}

impl Figures {
    /// Steps to `ignored` are left out.
    pub(super) fn of(
        observations: &Observations,
        groups: &[u32],
        settled: &Settled,
        ignored: Option<ActionId>,
    ) -> Self {
        let mut sums = HashMap::<Figure, (f64, f64)>::default();
        for (position, case) in observations.cases().enumerate() {
            times(observations, position, &case, settled, |figure, seconds| {
                let (sum, count) = sums.entry(figure).or_default();
                (*sum, *count) = (*sum + seconds, *count + 1.0);
            });
        }
        let floors: HashMap<Figure, f64> = sums
            .into_iter()
            .filter(|own| own.1.0 > 0.0)
            .map(|(figure, (sum, count))| (figure, 0.1 * sum / count))
            .collect();
        let add = |(mut counts, mut own): (Counts, HashMap<Figure, (f64, u32)>),
                   position: usize| {
            let case = observations.case(position);
            let mut note = |figure: Figure, value: f64| {
                let (sum, trials) = own.entry(figure).or_default();
                (*sum, *trials) = (*sum + value, *trials + 1);
            };
            steps(position, &case, settled, ignored, &mut note);
            times(observations, position, &case, settled, |figure, seconds| {
                floors
                    .get(&figure)
                    .into_iter()
                    .for_each(|floor| note(figure, (seconds / floor).ln_1p()));
            });
            for (&figure, &(sum, trials)) in &own {
                let trials = match figure {
                    Figure::Choice(from, _) => own[&Figure::Leaving(from)].1,
                    Figure::Count(_) => 1,
                    _ => trials,
                };
                *counts
                    .entry((figure, groups[position], (sum * STEPS_A_UNIT).round() as i64, trials))
                    .or_default() += 1;
            }
            // One long case must not make clearing slow for all after it.
            own.clear();
            own.shrink_to(256);
            (counts, own)
        };
        let part = observations.case_count().div_ceil(rayon::current_num_threads());
        let parts = (0..observations.case_count())
            .into_par_iter()
            .with_min_len(part)
            .fold(Default::default, add);
        let mut counts: Vec<_> = parts.flat_map_iter(|(counts, _)| counts).collect();
        counts.par_sort_unstable();
        let mut entries = BTreeMap::<Figure, Vec<Entry>>::new();
        for same in counts.chunk_by(|a, b| a.0 == b.0) {
            let ((figure, group, sum, trials), cases) =
                (same[0].0, same.iter().map(|own| f64::from(own.1)).sum());
            let entry =
                Entry { group, sum: sum as f64 / STEPS_A_UNIT, trials: trials.into(), cases };
            entries.entry(figure).or_default().push(entry);
            if let Figure::Count(action) = figure {
                entries.entry(Figure::Reach(action)).or_default().push(Entry { sum: 1.0, ..entry });
            }
        }
        Self { entries, floors }
    }

    /// The entries of all cases that have trials of a figure.
    pub(super) fn with_zeros(&self, figure: Figure) -> Vec<Entry> {
        let own = &self.entries[&figure];
        let trials = match figure {
            Figure::Choice(from, _) => Figure::Leaving(from),
            Figure::Count(_) | Figure::Reach(_) | Figure::Ending(_) => Figure::Length,
            _ => return own.clone(),
        };
        let all = self.entries[&trials].iter().map(|&entry| Entry { sum: 0.0, ..entry });
        let taken_back = own.iter().map(|&entry| Entry { sum: 0.0, cases: -entry.cases, ..entry });
        all.chain(taken_back).chain(own.iter().copied()).collect()
    }
}

fn steps(
    position: usize,
    case: &Case,
    settled: &Settled,
    ignored: Option<ActionId>,
    mut note: impl FnMut(Figure, f64),
) {
    for (steps, (from, to)) in transitions(case.actions).enumerate() {
        if settled.has_step(position, case, steps) && (ignored.is_none() || to.action() != ignored)
        {
            note(Figure::Leaving(from), 0.0);
            note(Figure::Choice(from, to), 1.0);
        }
    }
    if settled.has_case(position, case) {
        note(Figure::Length, case.actions.len() as f64);
        let counted = |action: &&ActionId| Some(**action) != ignored;
        case.actions.iter().filter(counted).for_each(|&action| note(Figure::Count(action), 1.0));
        case.actions
            .iter()
            .rfind(counted)
            .into_iter()
            .for_each(|&action| note(Figure::Ending(action), 1.0));
    }
}

fn times(
    observations: &Observations,
    position: usize,
    case: &Case,
    settled: &Settled,
    mut note: impl FnMut(Figure, f64),
) {
    if let Some(seconds) =
        observations.case_duration(case).filter(|_| settled.has_case(position, case))
    {
        note(Figure::CaseDuration, seconds);
    }
    for ((steps, pair), seconds) in (1..).zip(case.actions.windows(2)).zip(observations.waits(case))
    {
        if settled.has_step(position, case, steps) {
            note(Figure::Wait(pair[0], pair[1]), seconds);
        }
    }
    for (&action, seconds) in case.actions.iter().zip(observations.work(case)) {
        note(Figure::Duration(action), seconds);
    }
}
