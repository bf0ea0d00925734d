//! The `start` and `end` around each line of a file of sequences.

use ethogram_graph::Texts;

use super::arrange::DROPPED;
use super::{Events, Stage};
use crate::{Cause, Error, Reason, Warning};

/// The label of a start marker: `2` in `start2`, or empty. Only digits make a label, since
/// `startup` is a name.
pub(crate) fn start_label(name: &str) -> Option<&str> {
    let (word, label) = name.split_at_checked("start".len())?;
    (word.eq_ignore_ascii_case("start") && label.bytes().all(|byte| byte.is_ascii_digit()))
        .then_some(label)
}

impl Events {
    /// If every line begins and ends with markers, drops them and keeps their labels.
    pub(super) fn strip_markers(&mut self, names: &Texts) -> Result<(), Error> {
        let name = |event: usize| &names[self.actions[event] as usize / Stage::COUNT];
        let is_end = |event: usize| name(event).eq_ignore_ascii_case("end");
        let lines: Vec<_> =
            super::arrange::spans(self.cases.chunk_by(|a, b| a == b).map(|line| line.len() as u32))
                .collect();
        let label = |line: &std::ops::Range<usize>| {
            start_label(name(line.start)).filter(|_| is_end(line.end - 1))
        };

        if let Some(bare) = lines.iter().position(|line| label(line).is_none()) {
            let marked = lines.iter().filter_map(label).count();
            if 2 * marked <= lines.len() {
                return Ok(());
            }
            let (file, line) = self.case_places[bare];
            // Read as actions, the labels would hand a fit its answer.
            if lines.iter().filter_map(label).any(|label| !label.is_empty()) {
                let cause = "this line lacks the start or end marker that the others have; complete or remove it";
                return Err(Cause::Malformed(cause.into())
                    .at(line)
                    .in_file(&self.file_names[file]));
            }
            self.summary.warnings.push(Warning::MarkersAsActions(line));
            return Ok(());
        }

        let inner_end = lines.iter().position(|line| (line.start + 1..line.end - 1).any(is_end));
        if let Some((_, line)) = inner_end.map(|case| self.case_places[case]) {
            self.summary.warnings.push(Warning::InnerEnd(line));
        }
        self.labels = Default::default();
        for (case, line) in lines.iter().enumerate() {
            self.labels.note(case as u32, label(line).unwrap_or("").as_bytes());
        }
        for (case, line) in lines.into_iter().enumerate() {
            (self.cases[line.start], self.cases[line.end - 1]) = (DROPPED, DROPPED);
            if line.len() == 2 {
                self.leave_out_at(Reason::EmptyCase, 1, self.case_places[case]);
            }
        }
        Ok(())
    }
}
