use std::fmt;

/// Something about a result that may not be what was wanted.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// The log lacks the column of this input.
    MissingInput(String),
    /// These inputs of the model were not given.
    InputsUnknown(Vec<String>),
    /// An input has a value that no type knows.
    UnknownValue {
        /// The input's name.
        input: String,
        /// The first such value.
        value: String,
    },
    /// There are actions that no type takes.
    UnknownActions {
        /// How many.
        count: usize,
        /// The first of them.
        first: String,
    },
    /// A classifier places the cases, and has no cluster for the type of this name.
    TypeWithoutCluster(String),
    /// A type has a rule that no case can reach.
    IdleRule {
        /// The type's name.
        of_type: String,
        /// The rule, and why.
        rule: ethogram_graph::IdleRule,
    },
    /// Some cases are more likely than not to be still running, judged by their times.
    OpenCases {
        /// How many.
        open: usize,
        /// The number of all cases.
        cases: usize,
    },
    /// So few cases were seen to end that the log cannot tell how long one runs.
    EndsUnseen {
        /// The one type that it is true of, or `None` for the whole log.
        of_type: Option<String>,
    },
    /// The log's last time stands far after nearly all others, so no case can look open.
    LoneLastTime {
        /// The case that has it.
        case: String,
    },
    /// These cases are silent for longer than any fitted wait, after an action with which no fitted case ends.
    StalledCases {
        /// How many.
        count: usize,
        /// The id of the first.
        first: String,
    },
    /// The fitted log said in this column which cases were open, and this log does not.
    MissingOpenColumn(String),
    /// The model has no times, so the time that a case has left cannot be forecast.
    NoTimeLeft,
    /// The model has times, and the cases to forecast have none.
    MissingTimes,
    /// Not as many types could be told apart as were asked for.
    FewerTypes {
        /// The number asked for.
        asked: usize,
        /// The number found.
        found: usize,
    },
    /// Mean shift put nearly all cases under one peak.
    OnePeak {
        /// The bandwidth that it used.
        bandwidth: f64,
    },
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MissingInput(name) => write!(
                out,
                "the log has no column {name:?}, so rules that ask about it give way to the plain graph"
            ),
            Self::InputsUnknown(names) => write!(
                out,
                "outside inputs are not known ({}), so rules that ask about one give way to the plain graph",
                names.join(", ")
            ),
            Self::UnknownValue { input, value } => {
                write!(out, "the model has never seen the value {value:?} of {input:?}")
            }
            Self::UnknownActions { count: 1, first } => {
                write!(out, "the model has never seen {first:?}")
            }
            Self::UnknownActions { count, first } => {
                write!(out, "the model has never seen {count} of the actions, such as {first:?}")
            }
            Self::TypeWithoutCluster(name) => write!(
                out,
                "the type {name:?} has no \"cluster\", so no case is placed in it; set \"placed_by\" to \"models\" to change that"
            ),
            Self::IdleRule { of_type, rule } => write!(out, "type {of_type:?}: {rule}"),
            Self::OpenCases { open, cases } => write!(
                out,
                "{open} of the {cases} cases {} open: still running when the log was exported",
                if *open == 1 { "looks" } else { "look" }
            ),
            Self::EndsUnseen { of_type } => write!(
                out,
                "nearly all cases{} are still running when the log stops, so it cannot tell how long they would go on; the models end them there",
                of_type.as_ref().map_or(String::new(), |name| format!(" of the type {name:?}"))
            ),
            Self::LoneLastTime { case } => write!(
                out,
                "the log's last time, in case {case:?}, is far later than the rest, so all other cases count as long over; correct it if it is a slip"
            ),
            Self::StalledCases { count, first } => write!(
                out,
                "{count} of the cases (first: {first:?}) stopped where no fitted case ends, for longer than any fitted wait; they may be stuck, and are forecast as dropped unless the log says that they are open"
            ),
            Self::MissingOpenColumn(column) => write!(
                out,
                "the fitted log's column {column:?} said which cases were open, but here it is missing or has other values"
            ),
            Self::NoTimeLeft => out.write_str(
                "the model has no times, so the time left is not forecast; for that, fit it to a log with times",
            ),
            Self::MissingTimes => out.write_str(
                "the log has no times, so the time left counts from each case's last event, whenever that was",
            ),
            Self::FewerTypes { asked, found } => {
                write!(out, "of the {asked} types asked for, only {found} could be told apart")
            }
            Self::OnePeak { bandwidth } => {
                write!(out, "nearly all cases are under one peak at a bandwidth of {bandwidth:.3}")
            }
        }
    }
}
