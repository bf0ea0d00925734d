//! How long the events last: from a column of ends, or from the rows that start and stop them.

use foldhash::HashMap;

use super::arrange::Arrangement;
use super::{Events, Stage};
use crate::Warning;
use crate::time::Times;

impl Events {
    /// Makes one event of each start and its stop. A stop closes the latest start of its action, so
    /// one that was abandoned spoils no later ones. `stages` has `Start` only for rows that are no events.
    pub(super) fn pair(&mut self, arrangement: &mut Arrangement, stages: &[Stage], timed: bool) {
        let (times, ends) = (&mut self.times.values, &mut self.ends.values);
        let mut merged: Vec<bool> = stages.iter().map(|&stage| stage == Stage::Start).collect();
        let mut open = HashMap::<u32, Vec<usize>>::default();
        for rows in arrangement.cases() {
            open.clear();
            for row in rows.iter().map(|&row| row as usize) {
                let start = match stages[row] {
                    Stage::Start | Stage::Opens => {
                        open.entry(self.actions[row]).or_default().push(row);
                        continue;
                    }
                    Stage::Complete | Stage::Closes => {
                        open.get_mut(&self.actions[row]).and_then(Vec::pop)
                    }
                    _ => None,
                };
                let Some(start) = start else { continue };
                let kept = if stages[row] == Stage::Closes { start } else { row };
                merged[row] = kept != row;
                // What is recorded with the stop, such as a result, belongs to the event.
                self.extras.iter_mut().for_each(|extra| extra.inherit(kept, start + row - kept));
                if let Some(&Some(open)) = self.open.get(row) {
                    self.open[kept] = Some(open);
                }
                if timed {
                    ends.resize(times.len(), Times::NONE);
                    (times[kept], ends[kept]) = (times[start].min(times[row]), times[row]);
                }
            }
        }
        arrangement.retain(|row| !merged[row as usize]);
    }

    /// Each event's duration in the final order, if any is known. One with no end takes no time.
    pub(super) fn durations(&mut self, arrangement: &Arrangement) -> Option<Vec<i64>> {
        let mut ends = std::mem::take(&mut self.ends.values);
        if ends.iter().all(|&end| end == Times::NONE) {
            return None;
        }
        ends.resize(self.times.values.len(), Times::NONE);
        for (end, &start) in ends.iter_mut().zip(&self.times.values) {
            *end = if *end == Times::NONE { 0 } else { end.saturating_sub(start) };
        }
        let mut durations = arrangement.gather(ends);
        let backward = durations.iter().filter(|&&duration| duration < 0).count();
        if backward > 0 {
            self.summary.warnings.push(Warning::EndsBeforeStart(backward));
            durations.iter_mut().for_each(|duration| *duration = (*duration).max(0));
        }
        Some(durations)
    }
}
