use ethogram_graph::LocalTime;

use crate::RandomPopulation;

/// Why observations or a population could not be generated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range.
    #[error("the {setting} must be {allowed}, not {given}")]
    OutOfRange {
        /// Which.
        setting: &'static str,
        /// Its range, in words.
        allowed: String,
        /// Its value.
        given: f64,
    },
    /// A [`RandomPopulation`] would be too large.
    #[error("that is over {} edges; ask for fewer types or actions", RandomPopulation::MOST_EDGES)]
    TooManyEdges,
    /// The population has no type of this name.
    #[error("there is no type {name:?}; the types are {}", listed(known))]
    UnknownType {
        /// The name given.
        name: String,
        /// The population's.
        known: Vec<String>,
    },
    /// The weights of a mix are not usable.
    #[error("the weights of the types must be from 0 to 1e100, and not all 0")]
    Weights,
    /// No type in the mix has an input or a cycle of this name.
    #[error("{name:?} cannot be set; {}", if known.is_empty() { "the model has no input or cycle that can".into() } else { format!("these can: {}", listed(known)) })]
    CannotBeSet {
        /// The name given.
        name: String,
        /// Those that can be set.
        known: Vec<String>,
    },
    /// A cycle was given something other than a number of rounds.
    #[error("{name} takes a number of rounds, 1 or more, not {value:?}")]
    Rounds {
        /// The decision point's name.
        name: String,
        /// The value given.
        value: String,
    },
    /// A case runs past the last time that a log can hold.
    #[error(
        "a case runs past the year 2262, which is the limit; ask for fewer cases, or shorten its waits or its rounds"
    )]
    TooLate,
    /// A start was given for cases that have no times.
    #[error("the model has no times, so its cases cannot start at one; fit it to a log with times")]
    NoTimes,
    /// A rate or an end was given for a population that does not know when cases arrive.
    #[error(
        "the model has no arrivals; fit it to a log with dates, or add \"arrivals\" to its file"
    )]
    NoArrivals,
    /// The arrivals would end before they begin.
    #[error(
        "cases arrive from {start}, so none can by {until}; give a later end or an earlier start"
    )]
    EmptyPeriod {
        /// The first time.
        start: LocalTime,
        /// The last.
        until: LocalTime,
    },
    /// The last rate is 0, and more cases are wanted.
    #[error("the model's last rate of arrivals is 0, so that many cases never come; ask for fewer")]
    NoMoreArrivals,
    /// A simulated case had more than this many events.
    #[error("the model's cases can have over {0} events, and none that long can be forecast")]
    TooLongToForecast(u64),
    /// An agent did not end.
    #[error(transparent)]
    TooManySteps(#[from] ethogram_graph::TooManySteps),
    /// The progress callback stopped the work.
    #[error(transparent)]
    Cancelled(#[from] ethogram_graph::Cancelled),
    /// An input was given a value that it cannot have, or the result would pass a limit.
    #[error(transparent)]
    Graph(#[from] ethogram_graph::Error),
}

fn listed(names: &[String]) -> String {
    let names: Vec<String> = names.iter().take(20).map(|name| format!("{name:?}")).collect();
    if names.is_empty() { "nothing".into() } else { names.join(", ") }
}
