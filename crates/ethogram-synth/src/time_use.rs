//! Where the time of some cases goes.

use ethogram_graph::{ActionId, Actions, Observations};
use foldhash::HashMap;
use serde::Serialize;

/// How long cases take, and each action's part in that. All times are in seconds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TimeUse {
    /// The mean time from a case's first start to its last end.
    pub mean: f64,
    /// The time that a tenth of the cases stay within.
    pub low: f64,
    /// The same for half of them.
    pub median: f64,
    /// The same for nine tenths.
    pub high: f64,
    /// The share of all that time in which nothing is done.
    pub waiting: f64,
    /// The actions, those that take the most time first.
    pub actions: Vec<ActionTime>,
}

/// The time spent on one action, and in waiting for it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ActionTime {
    /// Its name.
    pub action: String,
    /// The mean wait before it.
    pub mean_wait: f64,
    /// Its mean duration.
    pub mean_duration: f64,
    /// Its share of all waits.
    pub share_of_waiting: f64,
    /// Its share of all durations.
    pub share_of_work: f64,
}

impl TimeUse {
    /// That of the cases at these positions; `None` if there are none, or the log has no times.
    pub fn of(observations: &Observations, cases: impl IntoIterator<Item = usize>) -> Option<Self> {
        let mut ledger = Ledger::default();
        for case in cases.into_iter().map(|case| observations.case(case)) {
            ledger.end_case(observations.case_duration(&case)?);
            let waits = std::iter::once(0.0).chain(observations.waits(&case));
            for ((&action, event), wait) in case.actions.iter().zip(case.events).zip(waits) {
                ledger.add(
                    action,
                    wait,
                    observations.durations().map_or(0.0, |all| all[event] as f64 / 1e9),
                );
            }
        }
        ledger.close(observations.actions())
    }
}

/// The sums behind a [`TimeUse`].
#[derive(Default)]
pub(crate) struct Ledger {
    /// For each action: its events, their waits and their durations.
    sums: HashMap<ActionId, [f64; 3]>,
    cases: Vec<f64>,
}

impl Ledger {
    pub(crate) fn add(&mut self, action: ActionId, wait: f64, duration: f64) {
        let [events, waits, durations] = self.sums.entry(action).or_default();
        (*events, *waits, *durations) = (*events + 1.0, *waits + wait, *durations + duration);
    }

    pub(crate) fn end_case(&mut self, seconds: f64) {
        self.cases.push(seconds);
    }

    pub(crate) fn close(mut self, actions: &Actions) -> Option<TimeUse> {
        self.cases.sort_unstable_by(f64::total_cmp);
        let last = self.cases.len().checked_sub(1)?;
        let [low, median, high] =
            [0.1, 0.5, 0.9].map(|share| self.cases[(share * last as f64).round() as usize]);
        let mut sums: Vec<_> = self.sums.into_iter().collect();
        sums.sort_unstable_by(|(a, own), (b, other)| {
            (other[1] + other[2]).total_cmp(&(own[1] + own[2])).then(a.cmp(b))
        });
        let [waiting, work] = [1, 2].map(|kind| sums.iter().map(|(_, own)| own[kind]).sum::<f64>());
        let share = |part: f64, whole: f64| if whole > 0.0 { (part / whole).min(1.0) } else { 0.0 };
        let time = |(action, [events, waits, durations]): (ActionId, [f64; 3])| ActionTime {
            action: actions.name(action).to_owned(),
            mean_wait: waits / events,
            mean_duration: durations / events,
            share_of_waiting: share(waits, waiting),
            share_of_work: share(durations, work),
        };
        let all: f64 = self.cases.iter().sum();
        Some(TimeUse {
            mean: all / self.cases.len() as f64,
            low,
            median,
            high,
            waiting: share(waiting, all),
            actions: sums.into_iter().map(time).collect(),
        })
    }
}
