//! When a log was exported, and which of its cases were open then.

use super::Events;
use super::arrange::Arrangement;
use crate::{Cause, Error, Options, Survey, Warning};

impl Events {
    /// The time of the export, where it is not simply the last of these events.
    pub(super) fn as_of(
        &self,
        arrangement: &Arrangement,
        dated: bool,
        options: &Options,
    ) -> Result<Option<i64>, Error> {
        if options.as_of.is_some() && !dated {
            return Err(Cause::ExportWithoutDates.into());
        }
        let of_whole = options
            .whole
            .as_ref()
            .filter(|_| dated && !options.order_only)
            .and_then(Survey::last_time);
        if options.as_of.is_none() && of_whole.is_none() {
            return Ok(None);
        }
        // Times that only had to agree with each other must now agree with one from outside.
        if let Some(example) = self.times.unsettled() {
            return Err(Cause::DayOrMonth(example.text.clone()).at(example.line));
        }
        let end = |&row: &u32| {
            self.ends.values.get(row as usize).copied().max(Some(self.times.values[row as usize]))
        };
        let own = arrangement.cases().flatten().filter_map(end).max();
        let last = own.max(of_whole);
        let Some(text) = &options.as_of else { return Ok(last) };
        let format =
            self.summary.files.first().and_then(|file| file.reading.time_format.as_deref());
        let as_of = self
            .times
            .read_alike(text, format)
            .ok_or_else(|| Cause::UnreadableExport(text.clone()))?;
        match last {
            Some(last) if last > as_of => Err(Cause::ExportTooEarly { as_of, last }.into()),
            _ => Ok(Some(as_of)),
        }
    }

    /// Whether each observation is open, if a column says. `sources` are their cases in the file,
    /// of whose sessions only the last can be.
    pub(super) fn open_cases(
        &mut self,
        arrangement: &Arrangement,
        sources: &[u32],
    ) -> Option<Vec<bool>> {
        if self.open.is_empty() {
            return None;
        }
        let last_value =
            |rows: &[u32]| rows.iter().rev().find_map(|&row| *self.open.get(row as usize)?);
        let stated: Vec<Option<bool>> = arrangement.cases().map(last_value).collect();
        let mut open = Vec::with_capacity(sources.len());
        let mut unstated = 0;
        for sessions in sources.chunk_by(|a, b| a == b) {
            let last = stated[sessions[0] as usize];
            unstated += usize::from(last.is_none());
            open.resize(open.len() + sessions.len() - 1, false);
            open.push(last == Some(true));
        }
        if unstated > 0 {
            self.summary.warnings.push(Warning::OpenUnstated(unstated));
        }
        Some(open)
    }
}
