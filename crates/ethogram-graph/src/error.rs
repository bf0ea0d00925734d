use crate::{MAX_ACTIONS, MAX_EVENTS, MAX_TYPES};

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
    /// The parts given for observations do not fit together.
    #[error("{0}")]
    Observations(String),
    /// A weight that is negative, infinite or not a number.
    #[error("the weight {0:?} is not allowed; use a number from 0 to 1e100")]
    Weight(f64),
    /// A model or type that no agent could follow.
    #[error("{0}")]
    Model(String),
    /// A decision point that no agent could follow.
    #[error("decision point {name:?}: {cause}")]
    Decision {
        /// Its position in its model.
        index: usize,
        /// Its name.
        name: String,
        /// What is wrong, and what to do.
        cause: String,
    },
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
    /// A model file from a later release.
    #[error(
        "the file has format version {0}, and this release reads up to {known}; upgrade Ethogram",
        known = crate::FORMAT_VERSION
    )]
    NewerFormat(u64),
}
