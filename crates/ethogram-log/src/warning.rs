use crate::error::quoted;
use crate::{Remedy, Setting, Value};

/// Something that was assumed in reading a log.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Warning {
    /// The workbook has other sheets than this.
    #[error("only the sheet {0:?} was read")]
    OneSheet(String),
    /// Some cases have events in several files.
    #[error("a case id that is in several files is one case")]
    CasesSpanFiles,
    /// This many ids were given to several traces or wide rows.
    #[error("ids given to several cases ({0}) got a suffix, as in \"7 (2)\"")]
    RepeatedIds(usize),
    /// These pairs of names are one action each.
    #[error("names that differ only in letter case were joined: {}", pairs(.0))]
    NamesJoined(Vec<[String; 2]>),
    /// These pairs of names are two actions each.
    #[error("names that differ only in letter case are kept apart: {}", pairs(.0))]
    NamesApart(Vec<[String; 2]>),
    /// This line has no markers, though most have.
    #[error("\"start\" and \"end\" are read as actions, since line {0} lacks them")]
    MarkersAsActions(u64),
    /// This line has an end marker before its end.
    #[error("\"end\" inside a sequence is read as an action (first at line {0})")]
    InnerEnd(u64),
    /// The order of day and month was settled by one date.
    #[error("dates have the {} first, as {} on line {line} shows", if *day_first { "day" } else { "month" }, quoted(text))]
    DateOrder {
        /// Whether the day comes first.
        day_first: bool,
        /// That date.
        text: String,
        /// Its line.
        line: u64,
    },
    /// A file may run backward in time, and has this many ties.
    #[error(
        "too few times differ to tell whether the newest events come first, so those with the same time ({0}) keep the file's order"
    )]
    NewestFirst(usize),
    /// This many events end before they start.
    #[error("events that end before they start ({0}) are taken to last no time")]
    EndsBeforeStart(usize),
    /// This many files have no events.
    #[error("files with no events ({0}) were passed over")]
    EmptyFiles(usize),
    /// Only some events have a time.
    #[error("some events have no time, so no times are used")]
    PartlyTimed,
    /// An attribute has several values in some cases.
    #[error("{name:?} changes within some cases ({cases}); each case's last value is used")]
    AttributeChanges {
        /// Its column.
        name: String,
        /// How many.
        cases: usize,
    },
    /// This many cases are blank in the column of open cases.
    #[error("cases that do not say whether they are open ({0}) count as finished")]
    OpenUnstated(usize),
    /// The remembered session gap could not be used.
    #[error(
        "the model was fitted to sessions, but this log has no times to cut by, so its cases stay whole"
    )]
    GapUnused,
}

impl Warning {
    /// What to do if the assumption is wrong. See [`Remedy::advise`].
    pub fn remedies(&self) -> Vec<Remedy> {
        match self {
            Self::NamesApart(_) => {
                vec![Remedy::by("join them").with(Setting::IgnoreCase, Value::On)]
            }
            Self::GapUnused => {
                vec![
                    Remedy::by("if they are sessions, say so")
                        .with(Setting::SessionGap, Value::Text("none".into())),
                ]
            }
            _ => Vec::new(),
        }
    }
}

fn pairs(pairs: &[[String; 2]]) -> String {
    const SHOWN: usize = 5;
    let pair = |[a, b]: &[String; 2]| format!("{} and {}", quoted(a), quoted(b));
    let list = pairs.iter().take(SHOWN).map(pair).collect::<Vec<_>>().join(", ");
    match pairs.len().saturating_sub(SHOWN) {
        0 => list,
        more => format!("{list}, and {more} more"),
    }
}
