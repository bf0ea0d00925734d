use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Events, Stage};
use crate::{Error, Options, Reason, spreadsheet, text};

/// What no single part of a log can know: which actions have `complete` events, and the last time.
///
/// Survey each part, add the surveys up, and then read each part with the sum as
/// [`Options::whole`]. Parts may be cut anywhere for the survey, and between cases for the reading.
///
/// ```
/// use ethogram_log::{Options, Reader, Survey};
///
/// let parts = ["1,wash,start\n1,dry,\n", "2,wash,complete\n"].map(|rows| format!("case,action,lifecycle\n{rows}"));
/// let mut whole = Survey::default();
/// for part in &parts {
///     whole.add(Reader::new(&Options::default()).stream("part", part.as_bytes())?.survey()?);
/// }
/// let options = Options { whole: Some(whole), ..Options::default() };
/// let first = Reader::new(&options).stream("part", parts[0].as_bytes())?.finish()?;
/// assert_eq!(first.observations.event_count(), 1);
/// # Ok::<(), ethogram_log::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    actions: BTreeMap<String, [Seen; Stage::COUNT]>,
    left_out: BTreeMap<Reason, u64>,
}

/// The events of one action at one stage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Seen {
    count: u64,
    last: Option<i64>,
}

impl Seen {
    fn add(&mut self, other: Self) {
        self.count = self.count.saturating_add(other.count);
        self.last = self.last.max(other.last);
    }
}

impl Survey {
    /// Adds the survey of another part, which was read with the same options.
    pub fn add(&mut self, part: Self) {
        for (action, stages) in part.actions {
            self.add_action(action, stages);
        }
        for (reason, count) in part.left_out {
            *self.left_out.entry(reason).or_default() += count;
        }
    }

    /// How much of the whole log is left out, by reason.
    pub fn left_out(&self) -> BTreeMap<Reason, u64> {
        let mut left_out = self.left_out.clone();
        for (seen, _) in self.stages().filter(|(seen, counts)| seen.count > 0 && !counts) {
            *left_out.entry(Reason::Lifecycle).or_default() += seen.count;
        }
        left_out
    }

    /// The time of the last event that counts.
    pub(super) fn last_time(&self) -> Option<i64> {
        self.stages().filter_map(|(seen, counts)| seen.last.filter(|_| counts)).max()
    }

    pub(super) fn completes(&self, action: &str, ignore_case: bool) -> bool {
        self.actions.get(&text::same(action, ignore_case)).is_some_and(is_completed)
    }

    fn add_action(&mut self, action: String, stages: [Seen; Stage::COUNT]) {
        for (own, seen) in self.actions.entry(action).or_default().iter_mut().zip(stages) {
            own.add(seen);
        }
    }

    /// Each action's stages, and whether their events count.
    fn stages(&self) -> impl Iterator<Item = (Seen, bool)> {
        self.actions.values().flat_map(|stages| {
            Stage::ALL.map(|stage| (stages[stage as usize], stage.counts(is_completed(stages))))
        })
    }
}

fn is_completed(stages: &[Seen; Stage::COUNT]) -> bool {
    Stage::ALL.iter().zip(stages).any(|(stage, seen)| stage.is_main() && seen.count > 0)
}

impl Events {
    pub(crate) fn survey(self, options: &Options) -> Result<Survey, Error> {
        let names = text::decode(self.names.iter())?;
        let mut seen = vec![[Seen::default(); Stage::COUNT]; names.len()];
        for (event, &code) in self.actions.iter().enumerate() {
            let last = self.times.values.get(event).max(self.ends.values.get(event)).copied();
            seen.as_flattened_mut()[code as usize].add(Seen { count: 1, last });
        }
        let ignore_case = options.general().ignore_case;
        let left_out = self.summary.left_out.iter().map(|part| (part.reason, part.count)).collect();
        let mut survey = Survey { actions: BTreeMap::new(), left_out };
        for (name, stages) in names.iter().zip(seen) {
            if name.is_empty() || spreadsheet::is_error(name.as_bytes()) {
                let reason = if name.is_empty() { Reason::NoAction } else { Reason::ErrorValue };
                *survey.left_out.entry(reason).or_default() +=
                    stages.iter().map(|seen| seen.count).sum::<u64>();
            } else {
                survey.add_action(text::same(name, ignore_case), stages);
            }
        }
        Ok(survey)
    }
}
