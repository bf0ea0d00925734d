use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Cause, Error, Grouping, Open, Reading, Survey};

/// How to read a log. An ordinary log needs only the defaults.
///
/// A setting that is `None` or empty is [remembered](Self::remembered), or else guessed.
///
/// ```
/// use ethogram_log::{Options, Reader};
///
/// let options = Options { case: vec!["who".into()], session_gap: Some("30m".parse()?), ..Options::default() };
/// let csv = "who,action,time\nann,look,2024-01-02 09:00\nann,pay,2024-01-02 15:00\n";
/// let log = Reader::new(&options).stream("clicks", csv.as_bytes())?.finish()?;
/// assert_eq!(log.observations.case(1).id, "ann#2");
/// # Ok::<(), ethogram_log::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// [`Format::Table`] or [`Format::Lines`], where text could be either. Other formats are told
    /// from the content.
    pub format: Option<Format>,
    /// The column of case ids, or several that together are one.
    pub case: Vec<String>,
    /// The column of actions, or several joined by commas. In XES it is keys, or a classifier.
    pub action: Option<String>,
    /// What parts the actions where one cell or line holds a whole case, or `none`.
    pub split: Option<String>,
    /// The column that says how many cases took such a path, or `none`.
    pub count: Option<String>,
    /// The column of the events' ends, or a date and a clock joined by a comma, or `none`.
    pub end: Option<String>,
    /// The column that says whether a row starts or stops its action.
    pub lifecycle_column: Option<String>,
    /// Which rows are kept.
    pub filters: Vec<Filter>,
    /// Says that a table has no header. Its columns are then named by number from 1.
    pub no_header: bool,
    /// What several files have to do with the cases.
    pub files: Option<Files>,
    /// What orders the events.
    pub time: Option<Order>,
    /// The spelling of times, in `strftime` notation.
    pub time_format: Option<String>,
    /// The columns of a wide table, which has one case a row.
    pub steps: Option<Steps>,
    /// The sheet of a workbook, where several hold a log.
    pub sheet: Option<String>,
    /// Lines to pass over at the top of each file.
    pub skip_lines: Option<u64>,
    /// Where a case is cut into sessions.
    pub session_gap: Option<SessionGap>,
    /// Which lifecycle stages count as events.
    pub lifecycle: Option<Lifecycle>,
    /// Joins actions whose names differ only in letter case, under the most frequent spelling.
    pub ignore_case: Option<bool>,
    /// Which cases were still running at the export.
    pub open: Option<Open>,
    /// The time of the export, spelled like the log's times or year first. By default it is the
    /// log's last time.
    pub as_of: Option<String>,
    /// How an earlier log was read. Each choice gives way where this log does not suit it.
    pub remembered: Option<Reading>,
    /// Does without what is remembered.
    pub forget_reading: bool,
    /// The actions of the earlier log. They show whether a remembered choice suits this one, and
    /// where letter case is ignored, their spellings win.
    pub spellings: Vec<String>,
    /// The whole log, where only a part of it is read.
    pub whole: Option<Survey>,
    /// Columns to keep for each event, as outside inputs.
    pub context: Vec<String>,
    /// The same, for columns that the log may lack.
    pub context_if_present: Vec<String>,
    /// Columns to keep for each case, to describe the types by. Each may be any [`Grouping`]. Dates
    /// are put in periods.
    pub attributes: Vec<String>,
    /// The [`Grouping`] that gives each case its [group](ethogram_graph::Observations::groups). A
    /// column must have one value in each case.
    pub by: Option<String>,
    /// Uses times to order the events and then drops them, which is faster.
    pub order_only: bool,
}

/// What orders the events of a case. It parses from `none`, or from names joined by commas.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Order {
    /// The file's order holds, and no times are read.
    AsWritten,
    /// A column of times, or one of dates and one of clock times; and then any that break ties.
    By(Vec<String>),
}

/// Keeps the rows that have a value in a column, in any letter case. It parses from
/// `COLUMN=VALUE`, or from `COLUMN!=VALUE` to keep the others.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Filter {
    /// The column.
    pub column: String,
    /// The value.
    pub value: String,
    /// Whether the rows with the value are the ones to leave out.
    pub unwanted: bool,
}

/// What several files have to do with the cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Files {
    /// An id that is in several files is one case.
    Joined,
    /// Each file has ids of its own, which get its name in front.
    Apart,
    /// Each file is one case, named after it.
    Cases,
}

/// The columns that hold the actions of a wide table. It parses from `FIRST:LAST`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Steps {
    /// The name of the first.
    pub first: String,
    /// The name of the last.
    pub last: String,
}

/// Where a case is cut into sessions. It parses from `none`, or as in [`parse_duration`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SessionGap {
    /// Nowhere.
    Never,
    /// Wherever it pauses for longer than this.
    Over(Duration),
}

/// A file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// Text with separators and a header, such as CSV or TSV.
    Table,
    /// One sequence of actions a line.
    Lines,
    /// JSON records, one a line or in an array.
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lifecycle {
    /// The start and the stop of an action are one event, and its other stages are left out.
    #[default]
    Complete,
    /// Every event.
    All,
}

impl FromStr for Order {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Ok(match text {
            "none" => Self::AsWritten,
            _ => Self::By(text.split(',').map(str::to_owned).collect()),
        })
    }
}

impl FromStr for Filter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (left, value) = text
            .split_once('=')
            .ok_or_else(|| refusal(text, "a condition such as COLUMN=VALUE"))?;
        let column = left.strip_suffix('!').unwrap_or(left);
        Ok(Self { column: column.into(), value: value.into(), unwanted: column != left })
    }
}

impl TryFrom<String> for Filter {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Filter> for String {
    fn from(Filter { column, value, unwanted }: Filter) -> Self {
        format!("{column}{}={value}", if unwanted { "!" } else { "" })
    }
}

impl FromStr for Files {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match &*text.to_lowercase() {
            "joined" => Ok(Self::Joined),
            "apart" => Ok(Self::Apart),
            "cases" => Ok(Self::Cases),
            _ => Err(refusal(text, "a way to take several files; give joined, apart or cases")),
        }
    }
}

impl FromStr for Steps {
    type Err = Error;

    /// Names that hold colons mostly hold as many each, so the middle one parts them.
    fn from_str(text: &str) -> Result<Self, Error> {
        let middle = text.match_indices(':').nth(text.matches(':').count() / 2);
        let (colon, _) = middle.ok_or_else(|| refusal(text, "two columns as FIRST:LAST"))?;
        Ok(Self { first: text[..colon].into(), last: text[colon + 1..].into() })
    }
}

impl FromStr for SessionGap {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if text.eq_ignore_ascii_case("none") {
            Ok(Self::Never)
        } else {
            parse_duration(text).map(Self::Over)
        }
    }
}

impl FromStr for Format {
    type Err = Error;

    /// `table` (or `csv` or `tsv`) or `lines`: the formats that can be asked for.
    fn from_str(text: &str) -> Result<Self, Error> {
        match &*text.to_lowercase() {
            "table" | "csv" | "tsv" => Ok(Self::Table),
            "lines" => Ok(Self::Lines),
            _ => Err(refusal(text, "a format that can be asked for; give table or lines")),
        }
    }
}

impl FromStr for Lifecycle {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match &*text.to_lowercase() {
            "complete" => Ok(Self::Complete),
            "all" => Ok(Self::All),
            _ => Err(refusal(text, "a choice of lifecycle stages; give complete or all")),
        }
    }
}

/// A length of time above 0 with its unit, such as `90s`, `30m` or `1d`, for a [`SessionGap`].
pub fn parse_duration(text: &str) -> Result<Duration, Error> {
    let in_days = jiff::SpanRelativeTo::days_are_24_hours();
    let parsed = text.parse::<jiff::Span>().and_then(|span| span.to_duration(in_days));
    let positive = parsed
        .ok()
        .filter(jiff::SignedDuration::is_positive)
        .map(|duration| duration.unsigned_abs());
    positive
        .ok_or_else(|| refusal(text, "a length of time with its unit, such as 90s, 30m, 2h or 1d"))
}

/// What [`parse_duration`] reads.
pub(crate) fn spell_duration(duration: Duration) -> String {
    format!("{:#}", jiff::SignedDuration::try_from(duration).unwrap_or(jiff::SignedDuration::MAX))
}

fn refusal(text: &str, wanted: &'static str) -> Error {
    Cause::BadValue { text: text.to_owned(), wanted }.into()
}

impl Options {
    /// What is remembered of the choices that these options leave open.
    pub(crate) fn recalled(&self) -> Reading {
        let mut reading =
            self.remembered.clone().filter(|_| !self.forget_reading).unwrap_or_default();
        let names_events = self.action.is_some() || self.time.is_some();
        let names_columns = names_events || self.steps.is_some() || !self.case.is_empty();
        reading.input.take_if(|_| self.format.is_some() || names_columns);
        reading.steps.take_if(|_| self.steps.is_some() || names_events);
        reading.action.take_if(|_| self.action.is_some());
        reading.split.take_if(|_| self.action.is_some() || self.split.is_some());
        reading.end.take_if(|_| self.time.is_some());
        reading.time_format.take_if(|_| self.time_format.is_some());
        reading.sheet.take_if(|_| self.sheet.is_some());
        reading.session_gap.take_if(|_| self.session_gap.is_some());
        reading.open.take_if(|_| self.open.is_some());
        reading.file_order &= self.time.is_none() && self.time_format.is_none();
        if !self.case.is_empty() {
            reading.case.clear();
        }
        if self.time.is_some() {
            reading.time.clear();
        }
        reading
    }

    /// The choices that hold for any log, whatever its columns.
    pub(crate) fn general(&self) -> Reading {
        let recalled = self.recalled();
        Reading {
            session_gap: match self.session_gap {
                Some(SessionGap::Over(gap)) => Some(gap),
                _ => recalled.session_gap,
            },
            lifecycle: self.lifecycle.unwrap_or(recalled.lifecycle),
            ignore_case: self.ignore_case.unwrap_or(recalled.ignore_case),
            files: self.files,
            ..Reading::default()
        }
    }

    /// The filters as given, or else the remembered ones whose columns the log `has`.
    pub(crate) fn filters_for(&self, has: impl Fn(&str) -> bool) -> Vec<Filter> {
        match &self.filters[..] {
            [] => {
                self.recalled().filters.into_iter().filter(|filter| has(&filter.column)).collect()
            }
            given => given.to_vec(),
        }
    }

    /// The column of open cases, if one is given.
    pub(crate) fn open_column(&self) -> Option<&str> {
        match &self.open {
            Some(Open::Column(name)) => Some(name),
            _ => None,
        }
    }

    /// The names of the extra columns: the inputs, and then the attributes and the groups.
    pub(crate) fn extras(&self) -> impl Iterator<Item = &String> {
        self.context.iter().chain(&self.context_if_present).chain(self.case_columns())
    }

    pub(crate) fn case_columns(&self) -> impl Iterator<Item = &String> {
        self.attributes.iter().chain(&self.by).filter(|name| Grouping::is_column(name))
    }

    /// Whether anything is asked for that needs each case's date.
    pub fn needs_dates(&self) -> bool {
        self.attributes
            .iter()
            .chain(&self.by)
            .any(|name| matches!(Grouping::of(name), Grouping::Began(_)))
    }

    /// Whether the extra column at this position may be missing.
    pub(crate) fn is_optional(&self, extra: usize) -> bool {
        (self.context.len()..self.context.len() + self.context_if_present.len()).contains(&extra)
    }
}
