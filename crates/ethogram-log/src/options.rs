use std::time::Duration;

use serde::Serialize;

/// How to read a log. An ordinary log needs only the defaults.
///
/// Error messages name these settings by their command-line flags, such as `--case`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// [`Format::Table`] or [`Format::Lines`], where text could be either. Other formats are told
    /// from the content.
    pub format: Option<Format>,
    /// The column of case ids, or several joined by commas.
    pub case: Option<String>,
    /// The column of actions, or in XES their attribute key.
    pub action: Option<String>,
    /// The column of times, or `none` to keep the file's order.
    pub time: Option<String>,
    /// The spelling of times, in `strftime` notation.
    pub time_format: Option<String>,
    /// The first and last column of a wide table, which has one case a row, as `FIRST:LAST`.
    pub steps: Option<String>,
    /// The sheet of a workbook, where several hold a log.
    pub sheet: Option<String>,
    /// Lines to pass over at the top of each file.
    pub skip_lines: u64,
    /// Cuts a case into sessions wherever it pauses for longer than this.
    pub session_gap: Option<Duration>,
    /// Which lifecycle stages count as events.
    pub lifecycle: Lifecycle,
    /// Joins actions whose names differ only in letter case, under the most frequent spelling.
    pub ignore_case: bool,
    /// Columns to keep for each event, as outside inputs.
    pub context: Vec<String>,
    /// The same, for columns that the log may lack.
    pub context_if_present: Vec<String>,
    /// Columns to keep for each case, to describe the types by.
    pub attributes: Vec<String>,
    /// Uses times to order the events and then drops them, which is faster.
    pub order_only: bool,
}

/// A file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// Text with separators and a header, such as CSV or TSV.
    Table,
    /// One sequence of actions a line.
    Lines,
    /// One JSON object a line.
    JsonLines,
    /// The XML format of process mining.
    Xes,
    /// Apache Parquet, with the `parquet` feature.
    Parquet,
    /// An Excel workbook, with the `xlsx` feature.
    Xlsx,
    /// Arrow record batches, with the `arrow` feature.
    Arrow,
}

/// Which events of an action with lifecycle stages are kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lifecycle {
    /// An action that has `complete` events counts only those, and its events with no stage.
    #[default]
    Complete,
    /// Every event.
    All,
}

impl Options {
    /// The names of the extra columns: the inputs, and then the attributes.
    pub(crate) fn extras(&self) -> impl Iterator<Item = &String> {
        self.context.iter().chain(&self.context_if_present).chain(&self.attributes)
    }

    /// Whether the extra column at this position may be missing.
    pub(crate) fn is_optional(&self, extra: usize) -> bool {
        (self.context.len()..self.context.len() + self.context_if_present.len()).contains(&extra)
    }
}
