//! What can be wrong with a log, and the remedies for each.

use std::fmt;

use ethogram_graph::Cancelled;

use crate::error::{listed, quoted};
use crate::{LeftOut, MAX_COUNTED_EVENTS, MAX_FIELD_BYTES, Remedy, Setting, Value};

/// What is wrong with a log.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The file could not be opened, read or unpacked.
    #[error("{0}")]
    Io(#[from] std::io::Error),
    /// No event was found. These were left out.
    #[error("no events were found; {}", why_empty(.0))]
    Empty(Vec<LeftOut>),
    /// The file breaks the rules of its format in this way, which no option mends.
    #[error("{0}")]
    Malformed(String),
    /// Past [`MAX_FIELD_BYTES`].
    #[error("a field is longer than {MAX_FIELD_BYTES} bytes, which is the limit")]
    LongField,
    /// Past a limit on actions or events.
    #[error(transparent)]
    Limit(#[from] ethogram_graph::Error),
    /// The progress callback stopped the reading.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// A text is no value of its setting.
    #[error("{text:?} is not {wanted}")]
    BadValue {
        /// The text.
        text: String,
        /// What it should be.
        wanted: &'static str,
    },
    /// What a model stores of its reading is not valid, in this way.
    #[error("the model's \"reading\" is damaged: {0}")]
    DamagedReading(String),
    /// No column has a usual name for these roles.
    #[error("no {} column was recognized among {}", either(roles), listed(columns))]
    Unrecognized {
        /// The case, the action, or both.
        roles: Vec<Role>,
        /// All columns.
        columns: Vec<String>,
    },
    /// Several columns could have one role.
    #[error("any of {} could be the {role}", listed(columns))]
    SeveralColumns {
        /// The role.
        role: Role,
        /// Those columns.
        columns: Vec<String>,
    },
    /// A column that was asked for is missing.
    #[error("there is no column {name:?}; the columns are {}", listed(columns))]
    NoColumn {
        /// What was asked for.
        name: String,
        /// All columns.
        columns: Vec<String>,
    },
    /// This column was asked for in a file of sequences.
    #[error("there is no column {0:?}: the file has one sequence a line")]
    NoColumnInLines(String),
    /// An XES key that is needed never occurs.
    #[error("no {} has the key {key:?}; the first keys are {}", if *role == Some(Role::Case) { "trace" } else { "event" }, listed(keys))]
    NoKey {
        /// The key.
        key: String,
        /// Its role, unless it is an extra column.
        role: Option<Role>,
        /// The first keys of the file.
        keys: Vec<String>,
    },
    /// Several columns have this name.
    #[error("several columns are named {0:?}")]
    RepeatedColumn(String),
    /// This column was taken for two roles.
    #[error("{0:?} cannot be both the case and the action")]
    CaseIsAction(String),
    /// A column holds values that have no text.
    #[error("the column {name:?} holds {data_type}, which cannot be read as text")]
    NestedColumn {
        /// The column.
        name: String,
        /// Its Arrow type.
        data_type: String,
    },
    /// The steps of a wide table were given in the wrong order.
    #[error("the first step, {:?}, comes after the last, {:?}", .0.first, .0.last)]
    StepsBackward(crate::Steps),
    /// A sheet that was asked for is missing.
    #[error("there is no sheet {name:?}; the sheets are {}", listed(sheets))]
    NoSheet {
        /// What was asked for.
        name: String,
        /// All sheets.
        sheets: Vec<String>,
    },
    /// Each of these sheets holds a log.
    #[error("any of the sheets {} could be the log", listed(.0))]
    SeveralSheets(Vec<String>),
    /// This many lines above the sequences are probably none.
    #[error("this looks like a title above the sequences")]
    Title(u64),
    /// Sequences are written with more than separators.
    #[error("arrows, brackets and apostrophes would be read as part of the actions")]
    Decorated,
    /// Sequences probably begin with their ids.
    #[error("each line begins with a field of its own, like a case id")]
    LinesWithIds,
    /// A file has times and this earlier one has none, or the like.
    #[error(
        "its events are ordered in another way than those of {0}, so the two cannot be one log"
    )]
    OtherOrder(String),
    /// A file lacks the columns that an earlier one gave this role, and would take one that it passed over.
    #[error("the first file's {role} is {}, which this one lacks", listed(first))]
    OtherColumns {
        /// The role.
        role: Role,
        /// The earlier file's columns.
        first: Vec<String>,
    },
    /// This id is in several files, and no dates say whether it is one case.
    #[error("case {} is in several files, and no dates tell whether it is the same one", quoted(.0))]
    IdInSeveralFiles(String),
    /// This column was guessed to be the case, and has no value twice.
    #[error("{0:?} never repeats, so it cannot be the case")]
    NeverRepeats(String),
    /// A spreadsheet has rounded this case id.
    #[error("the id {} has lost its last digits, as happens in a spreadsheet, so cases would merge", quoted(.0))]
    RoundedId(String),
    /// The count of a path is this.
    #[error("{} is not a number of cases", quoted(.0))]
    NotACount(String),
    /// Past [`MAX_COUNTED_EVENTS`].
    #[error("the counts add up to over {MAX_COUNTED_EVENTS} events, which is the limit")]
    TooManyCopies,
    /// Ends were asked for in a table with no times.
    #[error("an end needs a start with a date, a clock or a unit")]
    EndWithoutTimes,
    /// An event's end is this.
    #[error("cannot read the end {} like the other times", quoted(.0))]
    UnreadableEnd(String),
    /// Two-digit years, of which this is the first, span too long a time.
    #[error("the years have two digits, as in {}, and lie too far apart to tell their century", quoted(.0))]
    Century(String),
    /// A spelling of times was given for a table with no times.
    #[error("a time format needs a time column")]
    FormatWithoutTime,
    /// A session gap was given, and some events have no time.
    #[error("a session gap needs a time for every event")]
    GapWithoutTimes,
    /// Clock times stand beside days that are not dates.
    #[error("{days:?} holds no dates, so {clock:?} cannot order the events")]
    DaysWithoutDates {
        /// The column of days.
        days: String,
        /// That of clock times.
        clock: String,
    },
    /// A column that is not plainly a time disagrees with the file's order.
    #[error(
        "{column:?} may be a time or a step, and would order the events otherwise than the file does"
    )]
    MayOrder {
        /// The column.
        column: String,
        /// The column of whole days that orders the events so far.
        day: Option<String>,
    },
    /// A time starts again in each part of a case.
    #[error("{time:?} starts again wherever {part:?} changes within a case")]
    TimeRestarts {
        /// The column of times.
        time: String,
        /// The column that tells the parts apart.
        part: String,
    },
    /// A column is only in the names of folders, as Spark and Hive partition a table.
    #[error(
        "the column {0:?} is only in the names of the folders; export the log without partitioning by it"
    )]
    InFolderNames(String),
    /// The column that is to give each case its group has two values in one.
    #[error(
        "{column:?} changes within a case, so it cannot give the groups: case {case:?} has {} and {}; {}",
        quoted(&values[0]), quoted(&values[1]),
        if crate::time::is_date(values[0].as_bytes()) { "to group by when cases began, give began:month or began:DATE" } else { "choose a column with one value for each case, or make this one part of the case's id" }
    )]
    GroupChanges {
        /// Its name.
        column: String,
        /// The first such case.
        case: String,
        /// Two of its values there.
        values: Box<[String; 2]>,
    },
    /// Cases were to be grouped by when they began, in this way, and have no dates.
    #[error("the log has no dates, which {0} needs")]
    PeriodsWithoutDates(String),
    /// This follows `began:`, and is neither a period nor a date.
    #[error("began: takes day, week, month, quarter, year or a date such as 2024-03-01, not {}", quoted(.0))]
    NotAPeriod(String),
    /// An event has no time.
    #[error("the time is missing")]
    MissingTime,
    /// A time is no date that can be read.
    #[error("cannot read {} as a date from 1678 to 2261", quoted(.0))]
    NotADate(String),
    /// A time is not spelled like the others.
    #[error("cannot read {} like the other times, which are {others}", quoted(text))]
    OtherSpelling {
        /// The time.
        text: String,
        /// Their spelling, in words.
        others: String,
    },
    /// A time is not in the format that was given.
    #[error("the time {} does not fit the format {format:?}", quoted(text))]
    OtherFormat {
        /// The time.
        text: String,
        /// The format.
        format: String,
    },
    /// An epoch number was rounded.
    #[error("the time {} has lost its last digits, as happens in a spreadsheet", quoted(.0))]
    RoundedTime(String),
    /// A stored time is too early or too late.
    #[error("the time is not in the years 1678 to 2261")]
    TimeOutOfRange,
    /// Two times differ in the order of day and month, or in having an offset.
    #[error("{} {}, but {} on line {first_line} {}", quoted(text), ways[0], quoted(first), ways[1])]
    MixedTimes {
        /// The later one.
        text: String,
        /// The earlier one.
        first: String,
        /// Its line.
        first_line: u64,
        /// How the later and the earlier one are written.
        ways: [&'static str; 2],
    },
    /// This date can be read in two ways, and it matters.
    #[error("{} could have the day or the month first, and the results differ", quoted(.0))]
    DayOrMonth(String),
    /// Clock times cannot order this case.
    #[error("the times have no date, and case {} may run past midnight", quoted(.0))]
    PastMidnight(String),
    /// The column of open cases holds this value.
    #[error("{} does not say whether a case is open", quoted(.0))]
    NotYesOrNo(String),
    /// The time of the export was given for a log with no dates.
    #[error("the log has no times with dates, so the time of its export says nothing")]
    ExportWithoutDates,
    /// The time of the export cannot be read in exactly one way.
    #[error("cannot tell what time {} is, for the export", quoted(.0))]
    UnreadableExport(String),
    /// The log has events after the time of its export.
    #[error("the export at {} is before the last event, at {}", shown(*as_of), shown(*last))]
    ExportTooEarly {
        /// The time of the export, in nanoseconds since 1970.
        as_of: i64,
        /// That of the last event.
        last: i64,
    },
}

/// What a column is read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Role {
    /// The id of the case.
    Case,
    /// The name of the action.
    Action,
    /// What orders the events.
    Time,
    /// When an event ends.
    End,
    /// Whether a row starts or stops its action.
    Lifecycle,
}

impl Role {
    fn setting(self) -> Setting {
        match self {
            Self::Case => Setting::Case,
            Self::Action => Setting::Action,
            Self::Time => Setting::Time,
            Self::End => Setting::End,
            Self::Lifecycle => Setting::LifecycleColumn,
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.setting().name().trim_end_matches("_column"))
    }
}

impl Cause {
    pub(crate) fn remedies(&self) -> Vec<Remedy> {
        let by = Remedy::by;
        let text = |text: &str| Value::Text(text.into());
        let name = || Value::Any("NAME");
        let steps = || Value::Any("FIRST:LAST");
        let file_order = || by("keep the file's order").with(Setting::Time, text("none"));
        let as_lines = |purpose| by(purpose).with(Setting::Input, text("lines"));
        let format = || by("give its spelling").with(Setting::TimeFormat, Value::Any("STRFTIME"));
        let numbered = || {
            by("number the columns of a table that has no header")
                .with(Setting::NoHeader, Value::On)
        };
        match self {
            Self::NoColumn { name, .. } if name.parse::<usize>().is_ok() => vec![numbered()],
            Self::OtherColumns { .. } => vec![by("give all files the same columns")],
            Self::IdInSeveralFiles(_) => vec![
                by("keep each file's cases apart").with(Setting::Files, text("apart")),
                by("join them").with(Setting::Files, text("joined")),
            ],
            Self::NeverRepeats(column) => vec![
                by("name another").with(Setting::Case, name()),
                by("read each row as one case").with(Setting::Case, text(column)),
            ],
            Self::RoundedId(_) => vec![
                by("export it again with the ids as text"),
                by("name another column").with(Setting::Case, name()),
            ],
            Self::NotACount(_) | Self::TooManyCopies => {
                vec![by("correct it"), by("count each row once").with(Setting::Count, text("none"))]
            }
            Self::EndWithoutTimes => vec![
                by("name the start").with(Setting::Time, name()),
                by("take its numbers for seconds").with(Setting::TimeFormat, text("%s")),
            ],
            Self::UnreadableEnd(_) => {
                vec![by("correct it"), by("do without ends").with(Setting::End, text("none"))]
            }
            Self::Century(_) => vec![by("write them with four digits"), file_order()],
            Self::DamagedReading(_) => vec![
                by("correct or remove it"),
                by("do without it").with(Setting::ForgetReading, Value::On),
            ],
            Self::Unrecognized { roles, columns } => {
                let mut naming = by(if roles.len() == 1 { "name it" } else { "name them" });
                for role in roles {
                    naming = naming.with(role.setting(), name());
                }
                let mut remedies = vec![naming];
                if roles.contains(&Role::Action) && columns.len() > 2 {
                    remedies.push(by("read each row as one case").with(Setting::Steps, steps()));
                }
                if roles.len() > 1 {
                    remedies.push(as_lines("read each line as a sequence"));
                    remedies.push(numbered());
                } else if roles.contains(&Role::Case) {
                    remedies.push(
                        by("take each file for one case").with(Setting::Files, text("cases")),
                    );
                }
                remedies
            }
            Self::SeveralColumns { role, .. } => vec![by("choose").with(role.setting(), name())],
            Self::NoKey { role: Some(role), .. } => {
                vec![by("name another").with(role.setting(), Value::Any("KEY"))]
            }
            Self::RepeatedColumn(_) => vec![by("rename one")],
            Self::CaseIsAction(_) => {
                vec![by("name both").with(Setting::Case, name()).with(Setting::Action, name())]
            }
            Self::NestedColumn { .. } => vec![by("store it as text, numbers or times")],
            Self::SeveralSheets(_) => vec![by("choose").with(Setting::Sheet, name())],
            Self::Title(lines) => vec![
                by("pass over it").with(Setting::SkipLines, Value::Number(*lines)),
                as_lines("read it as a sequence"),
            ],
            Self::Decorated => {
                vec![
                    by("say what parts the actions").with(Setting::Split, Value::Any("TEXT")),
                    as_lines("keep them"),
                ]
            }
            Self::LinesWithIds => vec![
                by("add a header and name the columns")
                    .with(Setting::Case, name())
                    .with(Setting::Steps, steps()),
                as_lines("take it for an action"),
            ],
            Self::FormatWithoutTime => vec![by("name it").with(Setting::Time, name())],
            Self::GapWithoutTimes => vec![
                by("name the column").with(Setting::Time, name()),
                by("take its numbers for seconds").with(Setting::TimeFormat, text("%s")),
            ],
            Self::DaysWithoutDates { days, clock } => {
                vec![
                    by("order by both").with(Setting::Time, text(&format!("{days},{clock}"))),
                    file_order(),
                ]
            }
            Self::PastMidnight(_) => {
                vec![by("add dates"), file_order()]
            }
            Self::MayOrder { column, day: None } => {
                vec![by("use it").with(Setting::Time, text(column)), file_order()]
            }
            Self::MayOrder { column, day: Some(day) } => vec![
                by("use it within each day").with(Setting::Time, text(&format!("{day},{column}"))),
                by("do without it").with(Setting::Time, text(day)),
            ],
            Self::TimeRestarts { time, part } => vec![
                by("put the parts in order").with(Setting::Time, text(&format!("{part},{time}"))),
                by("make each a case").with(Setting::Case, text(&format!("CASE,{part}"))),
                by("mix them").with(Setting::Time, text(time)),
            ],
            Self::MissingTime => vec![by("fill it in"), file_order()],
            Self::NotADate(_) => vec![by("correct it"), format(), file_order()],
            Self::OtherSpelling { .. } | Self::OtherFormat { .. } => {
                vec![by("correct it"), format()]
            }
            Self::RoundedTime(_) => vec![by("export it again")],
            Self::MixedTimes { .. } => vec![by("write all times one way")],
            Self::DayOrMonth(_) => vec![
                by("put the day first, as").with(Setting::TimeFormat, text("%d/%m/%Y %H:%M")),
                by("the month, as").with(Setting::TimeFormat, text("%m/%d/%Y %H:%M")),
            ],
            Self::NotYesOrNo(_) => vec![
                by("write yes or no, true or false, 1 or 0, or open or closed"),
                by("name another column").with(Setting::Open, name()),
            ],
            Self::ExportWithoutDates => {
                vec![by("name a column of open cases instead").with(Setting::Open, name())]
            }
            Self::UnreadableExport(_) => {
                vec![by("write it year first, as").with(Setting::AsOf, text("2024-03-31T18:00"))]
            }
            Self::ExportTooEarly { .. } => vec![
                by("give a later time").with(Setting::AsOf, Value::Any("TIME")),
                by("remove the later events"),
            ],
            _ => Vec::new(),
        }
    }
}

fn why_empty(left_out: &[LeftOut]) -> String {
    if left_out.is_empty() {
        return "the log is empty, or has no rows".into();
    }
    let reasons: Vec<_> = left_out.iter().map(ToString::to_string).collect();
    format!("left out: {}", reasons.join(", "))
}

fn either(roles: &[Role]) -> String {
    roles.iter().map(ToString::to_string).collect::<Vec<_>>().join(" or ")
}

fn shown(time: i64) -> String {
    jiff::Timestamp::from_nanosecond(time.into()).map_or(time.to_string(), |time| time.to_string())
}
