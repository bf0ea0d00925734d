use crate::{MAX_ACTIONS, MAX_EVENTS, MAX_TYPES, ModelFault};

/// Why observations, a model or a population were refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Past [`MAX_ACTIONS`].
    #[error("more than {MAX_ACTIONS} distinct actions, which is the limit")]
    TooManyActions,
    /// Past [`MAX_EVENTS`].
    #[error("more than {MAX_EVENTS} events, which is the limit")]
    TooManyEvents,
    /// No types, or more than [`MAX_TYPES`].
    #[error("a population has 1 to {MAX_TYPES} types, not {0}")]
    TypeCount(usize),
    /// A list does not have one entry for each case or event.
    #[error("{given} {what} were given, and {needed} are needed")]
    Rows {
        /// What the list holds.
        what: &'static str,
        /// Its length.
        given: usize,
        /// The number of cases or events.
        needed: usize,
    },
    /// The case with this id has no events.
    #[error("case {0:?} has no events")]
    EmptyCase(String),
    /// An event or an edge has an action that is not among the names.
    #[error("an action has no name")]
    UnnamedAction,
    /// The event at this position ends before it starts.
    #[error("event {0} has a negative duration")]
    NegativeDuration(usize),
    /// A time of export was given for observations that have no times.
    #[error("the log has no times, so the time of its export says nothing")]
    NoTimes,
    /// The time of the export is before the last event.
    #[error("the log has events after the time of its export")]
    ExportTooEarly {
        /// The time given, in nanoseconds since 1970.
        as_of: i64,
        /// That of the last event.
        last: i64,
    },
    /// A weight that is negative, infinite or not a number.
    #[error("the weight {0:?} is not allowed; use a number from 0 to 1e100")]
    Weight(f64),
    /// A type's name is blank.
    #[error("a type's name is empty; give it one")]
    EmptyName,
    /// Two types have this name.
    #[error("two types are named {0:?}; rename one")]
    SameName(String),
    /// No type has a share.
    #[error("every type has weight 0; give one a larger weight")]
    NoWeight,
    /// A model that no agent could follow.
    #[error(transparent)]
    Model(#[from] ModelFault),
    /// A decision point that no agent could follow.
    #[error("decision point {name:?}: {fault}")]
    Decision {
        /// Its position in its model.
        index: usize,
        /// Its name.
        name: String,
        /// What is wrong.
        fault: ModelFault,
    },
    /// Timing rules that no agent could follow.
    #[error("timing of {subject}: {fault}")]
    Timing {
        /// Its position in its model.
        index: usize,
        /// The action, or the edge.
        subject: String,
        /// What is wrong.
        fault: ModelFault,
    },
    /// The arrivals are out of order or range.
    #[error(
        "\"arrivals\" needs rates of 0 or more at rising times, a variability from 0 to 100, and a \"utc_offset\" in minutes of under a day"
    )]
    Arrivals,
    /// This text is no time that can be read.
    #[error(
        "cannot read {0:?} as a time from 1678 to 2261; write it like 2024-03-01 or 2024-03-01T09:30"
    )]
    NotATime(String),
    /// This time has an offset, where a local one is needed.
    #[error("{0:?} must be a local time, with no Z or offset")]
    NotLocal(String),
    /// An agent was given a value that its input cannot have.
    #[error("{input} must be {}, not {value:?}", if known.is_empty() { "a number".into() } else { format!("one of {known:?}") })]
    InputValue {
        /// The input's name.
        input: String,
        /// The value given.
        value: String,
        /// The values that it can have; none if it takes any number.
        known: Vec<String>,
    },
    /// No action has the name that was given.
    #[error("there is no action {name:?}; {}", there_are(known))]
    UnknownAction {
        /// The name given.
        name: String,
        /// Up to 20 that there are, those with the name in them first.
        known: Vec<String>,
    },
    /// No type has the name that was given.
    #[error("there is no type {name:?}; {}", there_are(known))]
    UnknownType {
        /// The name given.
        name: String,
        /// Those that there are.
        known: Vec<String>,
    },
    /// An agent was told a time that is negative, too long or not a number.
    #[error("a time must be from 0 to 7e9 seconds, not {0:?}")]
    Seconds(f64),
    /// An agent was told of an action that starts before its last one.
    #[error(
        "the action starts at {start} s, before the last one did at {last} s; undo that step if it did not happen"
    )]
    StartsTooEarly {
        /// The seconds given.
        start: f64,
        /// Those of the last action.
        last: f64,
    },
    /// An agent was to take back a step that it does not remember.
    #[error("there is no step to take back; an agent remembers only its last one")]
    NothingToUndo,
    /// A cycle was set to no rounds.
    #[error("a cycle has at least 1 round; to keep an agent out of it, forbid its action")]
    NoRounds,
    /// A saved agent is damaged, or does not suit the population.
    #[error("cannot restore the agent: {0}")]
    SavedAgent(String),
    /// An agent was given an answer that its model does not ask for.
    #[error("the model has no input, and no decision point with rounds, named {0:?}")]
    NoSuchAnswer(String),
    /// A fault in a model file.
    #[error("line {line}: {cause}")]
    File {
        /// Counted from 1.
        line: usize,
        /// What is wrong there, and what to do.
        cause: String,
    },
    /// Several faults in a model file, each an [`Error::File`].
    #[error("{} faults:{}", .0.len(), .0.iter().map(|own| format!("\n{own}")).collect::<String>())]
    Faults(Vec<Error>),
    /// A model file from a later release.
    #[error(
        "the file has format version {0}, and this release reads up to {known}; upgrade Ethogram",
        known = crate::FORMAT_VERSION
    )]
    NewerFormat(u64),
}

fn there_are(names: &[String]) -> String {
    let quoted: Vec<String> = names.iter().map(|name| format!("{name:?}")).collect();
    format!("there {} {}", if names.len() == 1 { "is only" } else { "are" }, quoted.join(", "))
}
