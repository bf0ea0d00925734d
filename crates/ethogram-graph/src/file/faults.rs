//! Collects all that is wrong with a file, so that one round of corrections is enough.

use std::collections::BTreeMap;
use std::fmt::Display;

use serde::Deserialize;

use crate::Error;
use crate::sorting::sort_by;

/// Parts are parsed from slices of the file's text, so each knows its line.
pub(super) struct Faults<'a> {
    text: &'a str,
    /// Where each line but the last ends. It is filled at the first fault.
    line_ends: Vec<usize>,
    found: Vec<(usize, String)>,
    /// For each type and action that it does not list, the lines that name the action.
    unknown: BTreeMap<(String, String), Vec<usize>>,
}

/// Serde's words, and a designer's.
const PLAIN_WORDS: [(&str, &str); 8] = [
    ("a tuple of size 2", "a pair such as [60, 1]"),
    ("expected f64", "expected a number"),
    ("expected u64", "expected a whole number"),
    ("expected u32", "expected a whole number"),
    ("expected usize", "expected a whole number"),
    ("expected u8", "expected a whole number"),
    ("expected a sequence", "expected a list"),
    ("unknown variant", "unknown word"),
];

impl<'a> Faults<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, line_ends: Vec::new(), found: Vec::new(), unknown: BTreeMap::new() }
    }

    fn line_of(&mut self, part: &str) -> usize {
        if self.line_ends.is_empty() {
            self.line_ends = self.text.match_indices('\n').map(|(offset, _)| offset).collect();
        }
        let offset = part.as_ptr() as usize - self.text.as_ptr() as usize;
        1 + self.line_ends.partition_point(|&end| end < offset)
    }

    pub(super) fn add(&mut self, part: &str, cause: impl Display) {
        let line = self.line_of(part);
        self.found.push((line, cause.to_string()));
    }

    pub(super) fn add_unknown(&mut self, part: &str, kind: &str, action: &str) {
        let line = self.line_of(part);
        let lines = self.unknown.entry((kind.into(), action.into())).or_default();
        lines.extend((lines.last() != Some(&line)).then_some(line));
    }

    pub(super) fn parse<T: Deserialize<'a>>(&mut self, part: &'a str) -> Option<T> {
        let parsed = serde_json::from_str(part).inspect_err(|error| {
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            let line = self.line_of(part) + error.line().saturating_sub(1);
            let plain = PLAIN_WORDS
                .iter()
                .fold(cause.to_owned(), |cause, (old, new)| cause.replace(old, new));
            self.found.push((line, plain));
        });
        parsed.ok()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.found.is_empty() && self.unknown.is_empty()
    }

    /// The faults in the order of their lines. An unknown action is one fault, however often it is named.
    pub(super) fn into_error(mut self) -> Error {
        const MOST_LINES: usize = 8;
        for ((kind, action), mut lines) in self.unknown {
            sort_by(&mut lines, Ord::cmp);
            let others: Vec<String> =
                lines[1..].iter().take(MOST_LINES).map(usize::to_string).collect();
            let also = match lines.len() - 1 {
                0 => String::new(),
                1 => format!(", also on line {}", others[0]),
                2..=MOST_LINES => format!(", also on lines {}", others.join(", ")),
                all => {
                    format!(", also on lines {} and {} more", others.join(", "), all - MOST_LINES)
                }
            };
            let advice =
                "correct it or add it to the type's \"actions\" (start and end are written null)";
            let removal = if lines.len() > 1 {
                "; to be rid of it, put it back and let `edit` remove it"
            } else {
                ""
            };
            self.found.push((
                lines[0],
                format!("type {kind:?}: unknown action {action:?}{also}; {advice}{removal}"),
            ));
        }
        sort_by(&mut self.found, |a, b| a.0.cmp(&b.0));
        let mut faults: Vec<Error> =
            self.found.into_iter().map(|(line, cause)| Error::File { line, cause }).collect();
        if faults.len() == 1 { faults.remove(0) } else { Error::Faults(faults) }
    }
}
