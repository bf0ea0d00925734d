use std::fmt;

use serde::{Deserialize, Serialize};

use crate::options::spell_duration;
use crate::{Format, Lifecycle, Options, Reading, Role, Warning};

/// What was read, assumed and left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// How each file was taken.
    pub files: Vec<FileSummary>,
    /// Everything that did not become an event, by reason.
    pub left_out: Vec<LeftOut>,
    /// What was assumed. It is not serialized, since each front end words it.
    #[serde(skip)]
    pub warnings: Vec<Warning>,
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
    /// What says how long the events last, if anything does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration: Option<String>,
    /// Which rows were kept, if not all.
    #[serde(skip_serializing_if = "Option::is_none", rename = "where")]
    pub filter: Option<String>,
    /// The columns that were weighed for the roles that were not given.
    pub candidates: Vec<Candidate>,
    /// What says which cases are open, if a column does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub open: Option<String>,
    #[serde(skip)]
    pub(crate) reading: Reading,
}

/// A column that was weighed for a role.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// The role.
    pub role: Role,
    /// The column's name.
    pub column: String,
    /// Whether it got the role.
    pub taken: bool,
    /// Why, or why not.
    pub reason: &'static str,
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
    /// A row that does not meet the filters.
    Filtered,
    /// An event whose action is a spreadsheet's error value, such as `#N/A`.
    ErrorValue,
}

impl Reason {
    /// So many of what is left out, as in "2 blank rows".
    pub fn counted(self, count: u64) -> String {
        let (noun, rest) = match self {
            Reason::Skipped => ("skipped line", ""),
            Reason::Title => ("row", " above the header"),
            Reason::Blank => ("blank row", ""),
            Reason::RepeatedHeader => ("repeated header", ""),
            Reason::NoCase => ("event", " with no case"),
            Reason::NoAction => ("event", " with no action"),
            Reason::EmptyCase => ("case", " with no events"),
            Reason::Filtered => ("row", " that the conditions rule out"),
            Reason::ErrorValue => ("event", " with a spreadsheet's error for an action"),
            Reason::Lifecycle => ("event", " at another lifecycle stage than complete"),
        };
        format!("{count} {noun}{}{rest}", if count == 1 { "" } else { "s" })
    }
}

impl fmt::Display for LeftOut {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let first = if self.count == 1 { "" } else { "first at " };
        write!(out, "{} ({first}line {})", self.reason.counted(self.count), self.first_line)
    }
}

impl FileSummary {
    pub(crate) fn new(format: Format, reading: Reading) -> Self {
        Self {
            name: String::new(),
            format,
            separator: None,
            columns: Vec::new(),
            case: "each line".into(),
            action: "each field".into(),
            order: "as written".into(),
            duration: None,
            filter: None,
            candidates: Vec::new(),
            open: None,
            reading,
        }
    }

    /// Adds the choices that change what a case or an event is, and which of them are remembered.
    pub(crate) fn mention(&mut self, reading: &Reading, options: &Options) {
        let source = |given: bool| if given { "" } else { " as in the model" };
        if let Some(gap) = reading.session_gap {
            let source = source(options.session_gap.is_some());
            self.case += &format!(", cut at pauses over {}{source}", spell_duration(gap));
        } else if options.recalled().session_gap.is_some() {
            self.case += ", not cut into sessions";
        }
        if reading.ignore_case {
            self.action +=
                &format!(", in any letter case{}", source(options.ignore_case.is_some()));
        }
        if reading.lifecycle == Lifecycle::All {
            self.action +=
                &format!(", at every lifecycle stage{}", source(options.lifecycle.is_some()));
        }
        if !self.reading.filters.is_empty() {
            let filters: Vec<String> =
                self.reading.filters.iter().cloned().map(String::from).collect();
            self.filter = Some(filters.join(", ") + source(!options.filters.is_empty()));
        }
        if self.reading.file_order {
            self.order += if options.time.is_some() { "" } else { ", as in the model" };
        }
    }
}

impl fmt::Display for FileSummary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "case: {}; action: {}; order: {}", self.case, self.action, self.order)?;
        for (label, text) in
            [("duration", &self.duration), ("where", &self.filter), ("open", &self.open)]
        {
            if let Some(text) = text {
                write!(out, "; {label}: {text}")?;
            }
        }
        Ok(())
    }
}
