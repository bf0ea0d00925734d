use std::fmt;

use serde::Serialize;

use crate::Format;

/// What was read, assumed and left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// How each file was taken.
    pub files: Vec<FileSummary>,
    /// Everything that did not become an event, by reason.
    pub left_out: Vec<LeftOut>,
    /// Whatever else the reader should know, in sentences.
    pub notes: Vec<String>,
}

/// How one file was taken.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FileSummary {
    /// The file's name.
    pub name: String,
    /// Its format.
    pub format: Format,
    /// What separates the fields of a text file.
    pub separator: Option<char>,
    /// All columns of a table.
    pub columns: Vec<String>,
    /// What was taken for a case.
    pub case: String,
    /// What was taken for an action.
    pub action: String,
    /// What orders the events.
    pub order: String,
}

/// Rows, events or cases that were left out for one reason.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LeftOut {
    /// Why.
    pub reason: Reason,
    /// How many, in all files.
    pub count: u64,
    /// The position in [`Summary::files`] of the file that has the first.
    pub file: usize,
    /// The line of the first.
    pub first_line: u64,
}

/// Why something was left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// Passed over on request.
    Skipped,
    /// Above the header.
    Title,
    /// A row with nothing in it.
    Blank,
    /// A copy of the header.
    RepeatedHeader,
    /// An event with no case.
    NoCase,
    /// An event with no action.
    NoAction,
    /// A case with no events.
    EmptyCase,
    /// Another lifecycle stage of an action that has `complete` events.
    Lifecycle,
}

impl fmt::Display for LeftOut {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (noun, rest) = match self.reason {
            Reason::Skipped => ("skipped line", ""),
            Reason::Title => ("row", " above the header"),
            Reason::Blank => ("blank row", ""),
            Reason::RepeatedHeader => ("repeated header", ""),
            Reason::NoCase => ("event", " with no case"),
            Reason::NoAction => ("event", " with no action"),
            Reason::EmptyCase => ("case", " with no events"),
            Reason::Lifecycle => ("event", " at another lifecycle stage than complete"),
        };
        let (plural, first) = if self.count == 1 { ("", "") } else { ("s", "first at ") };
        write!(out, "{} {noun}{plural}{rest} ({first}line {})", self.count, self.first_line)
    }
}

impl fmt::Display for FileSummary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "case: {}; action: {}; order: {}", self.case, self.action, self.order)
    }
}
