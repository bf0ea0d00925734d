//! The flags of every command that reads a log.

use std::path::PathBuf;

use anyhow::Result;
use ethogram::log::{
    Files, Filter, Format, Lifecycle, Log, Open, Options, Order, Reader, SessionGap, Steps,
};

use crate::advice;
use crate::terminal::{counted, note, with_progress};

// `More` holds the flags that only some commands have.
#[derive(clap::Args)]
pub(crate) struct Input<More: Flags = ForModel> {
    /// The log, or - for standard input. Several files, or a folder, are read as one log
    #[arg(value_name = "LOG", required = true)]
    pub(crate) logs: Vec<PathBuf>,
    #[command(flatten)]
    how: How<More>,
}

// For a command that can do without a log.
#[derive(clap::Args)]
pub(crate) struct Running {
    /// Runs the open cases of this log on from where they stand. It can be repeated
    #[arg(long = "continue", value_name = "LOG")]
    logs: Vec<PathBuf>,
    #[command(flatten)]
    how: How<ForModel>,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Reading the log (an ordinary one needs none of these)")]
struct How<More: Flags> {
    /// table (with a header) or lines (one sequence each), where a file could be either
    #[arg(long, value_name = "FORMAT")]
    input: Option<Format>,
    /// The column of case ids, or several joined by commas
    #[arg(long, value_name = "COLUMN", value_delimiter = ',', action = clap::ArgAction::Set)]
    case: Vec<String>,
    /// The column of actions, or several joined by commas; in XES, also a classifier
    #[arg(long, value_name = "COLUMN")]
    action: Option<String>,
    /// The column of times and any that break ties, joined by commas; "none" keeps the file's order
    #[arg(long, value_name = "COLUMN")]
    time: Option<Order>,
    /// The column of the events' ends, or "none"
    #[arg(long, value_name = "COLUMN")]
    end: Option<String>,
    /// The spelling of times, as in "%d/%m/%Y %H:%M"
    #[arg(long, value_name = "STRFTIME")]
    time_format: Option<String>,
    /// The columns of a wide table, which has one case a row
    #[arg(long, value_name = "FIRST:LAST", conflicts_with_all = ["action", "time", "time_format"])]
    steps: Option<Steps>,
    /// What parts the actions where one cell or line holds a whole case, or "none"
    #[arg(long, value_name = "TEXT", conflicts_with = "steps", allow_hyphen_values = true)]
    split: Option<String>,
    /// The column that says how many cases took such a path, or "none"
    #[arg(long, value_name = "COLUMN", conflicts_with = "steps")]
    count: Option<String>,
    /// Keeps only the rows with this value, or with != the others. It can be repeated
    #[arg(long = "where", value_name = "COLUMN=VALUE")]
    filters: Vec<Filter>,
    /// Says that the table has no header. Its columns are then named by number from 1
    #[arg(long)]
    no_header: bool,
    /// joined (an id in several files is one case), apart (each file has its own ids) or cases (each file is one)
    #[arg(long, value_name = "HOW")]
    files: Option<Files>,
    /// The sheet of a workbook, where several hold a log
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Passes over lines at the top of each file
    #[arg(long, value_name = "N")]
    skip_lines: Option<u64>,
    /// Cuts a case into sessions at every longer pause, as in 30m; "none" keeps it whole
    #[arg(long, value_name = "DURATION")]
    session_gap: Option<SessionGap>,
    /// complete (an action's start and stop are one event) or all (each row is one) [default: complete]
    #[arg(long, value_name = "STAGES")]
    lifecycle: Option<Lifecycle>,
    /// The column that says whether a row starts or stops its action
    #[arg(long, value_name = "COLUMN")]
    lifecycle_column: Option<String>,
    /// Columns of outside inputs, on which decisions may depend
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    context: Vec<String>,
    /// Joins actions that differ only in letter case
    #[arg(long)]
    ignore_case: bool,
    #[command(flatten)]
    more: More,
}

/// Further flags for reading a log.
pub(crate) trait Flags: clap::Args {
    fn apply(&self, options: Options) -> Options;
}

// For commands that only count events.
#[derive(Clone, clap::Args)]
pub(crate) struct ForCounts {}

// For commands that model or score cases.
#[derive(Clone, clap::Args)]
pub(crate) struct ForCases {
    /// Says that no case was still running when the log was exported
    #[arg(long, conflicts_with = "open")]
    finished: bool,
    /// A column that says yes or no: was the case still running at the export?
    #[arg(long, value_name = "COLUMN")]
    open: Option<String>,
    /// The time of the export [default: the log's last time]
    #[arg(long, value_name = "TIME")]
    as_of: Option<String>,
}

// For commands that read a log as a model's own was read.
#[derive(Clone, clap::Args)]
pub(crate) struct ForModel {
    #[command(flatten)]
    cases: ForCases,
    /// Keeps letter case apart, even if the model's log did not
    #[arg(long, conflicts_with = "ignore_case")]
    no_ignore_case: bool,
    /// Does without what the model remembers of how its log was read
    #[arg(long)]
    forget_reading: bool,
}

impl Flags for ForCounts {
    fn apply(&self, options: Options) -> Options {
        options
    }
}

impl Flags for ForCases {
    fn apply(&self, options: Options) -> Options {
        let open = self.open.clone().map(Open::Column).or(self.finished.then_some(Open::Finished));
        Options { open, as_of: self.as_of.clone(), ..options }
    }
}

impl Flags for ForModel {
    fn apply(&self, options: Options) -> Options {
        let ignore_case = if self.no_ignore_case { Some(false) } else { options.ignore_case };
        self.cases.apply(Options { ignore_case, forget_reading: self.forget_reading, ..options })
    }
}

impl Running {
    pub(crate) fn input(&self) -> Option<Input> {
        if self.logs.is_empty()
            && self.how.options() != (Options { order_only: true, ..Options::default() })
        {
            crate::bad_usage("flags for reading a log need one; give it with --continue");
        }
        (!self.logs.is_empty()).then(|| Input { logs: self.logs.clone(), how: self.how.clone() })
    }
}

impl<More: Flags> How<More> {
    fn options(&self) -> Options {
        self.more.apply(Options {
            format: self.input,
            case: self.case.clone(),
            action: self.action.clone(),
            time: self.time.clone(),
            time_format: self.time_format.clone(),
            steps: self.steps.clone(),
            end: self.end.clone(),
            split: self.split.clone(),
            count: self.count.clone(),
            filters: self.filters.clone(),
            lifecycle_column: self.lifecycle_column.clone(),
            sheet: self.sheet.clone(),
            no_header: self.no_header,
            files: self.files,
            skip_lines: self.skip_lines,
            session_gap: self.session_gap,
            lifecycle: self.lifecycle,
            ignore_case: self.ignore_case.then_some(true),
            context: self.context.clone(),
            order_only: true,
            ..Options::default()
        })
    }
}

impl<More: Flags> Input<More> {
    /// The options that the flags stand for. Times only order the events.
    pub(crate) fn options(&self) -> Options {
        self.how.options()
    }

    pub(crate) fn read_quietly(&self, options: &Options) -> Result<Log> {
        crate::files::check_distinct(&self.logs);
        with_progress(|progress| {
            let mut reader = Reader::new(options).with_progress(progress);
            for path in &self.logs {
                reader = if path == "-" {
                    reader.stream("standard input", std::io::stdin())?
                } else {
                    reader.file(path)?
                };
            }
            Ok(reader.finish()?)
        })
    }

    /// Reads the log, and says in a line or two how it was taken.
    pub(crate) fn read(&self, options: &Options) -> Result<Log> {
        let log = self.read_quietly(options)?;
        let Log { observations, summary } = &log;
        let mut ways: Vec<String> = summary.files.iter().map(ToString::to_string).collect();
        ways.dedup();
        let (events, cases) = (
            counted(observations.event_count(), "event"),
            counted(observations.case_count(), "case"),
        );
        note(format_args!("read {events} in {cases} ({})", ways.join(" | ")));
        if !summary.left_out.is_empty() {
            let reasons: Vec<String> = summary.left_out.iter().map(ToString::to_string).collect();
            note(format_args!("left out: {}", reasons.join(", ")));
        }
        for warning in &summary.warnings {
            note(format_args!("note: {}", advice::warning(warning)));
        }
        Ok(log)
    }

    /// The files, for a message.
    pub(crate) fn name(&self) -> String {
        let name = |path: &PathBuf| {
            if path == "-" { "standard input".into() } else { path.display().to_string() }
        };
        self.logs.iter().map(name).collect::<Vec<_>>().join(", ")
    }
}
