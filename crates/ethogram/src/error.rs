use std::path::PathBuf;

/// Why a step failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A log could not be read.
    #[error(transparent)]
    Log(#[from] ethogram_log::Error),
    /// The types could not be found.
    #[error(transparent)]
    Classify(#[from] ethogram_classify::Error),
    /// The models could not be built.
    #[error(transparent)]
    Magic(#[from] ethogram_magic::Error),
    /// A population is not valid.
    #[error(transparent)]
    Graph(#[from] ethogram_graph::Error),
    /// Behavior could not be simulated.
    #[error(transparent)]
    Synth(#[from] ethogram_synth::Error),
    /// The report cannot be made.
    #[error(transparent)]
    Report(#[from] ethogram_report::Error),
    /// An edit cannot be made.
    #[error(transparent)]
    Edit(#[from] crate::EditFault),
    /// The progress callback stopped the work.
    #[error(transparent)]
    Cancelled(#[from] ethogram_graph::Cancelled),
    /// Assignments were given with other observations or types than their own.
    #[error("the assignments are of other observations or types")]
    ForeignAssignments,
    /// A log cannot be cut into two halves.
    #[error("comparing needs at least two finished cases")]
    TooFewCases,
    /// Observations with no groups were to be compared.
    #[error("the cases have no groups; say what to group them by")]
    NoGroups,
    /// The groups that were given cannot be used.
    #[error("by {by:?}, {fault}")]
    Groups {
        /// What they were made by.
        by: String,
        /// What is wrong with them.
        fault: crate::GroupFault,
    },
    /// A method or a number of types was given with groups.
    #[error("the groups are the types, so there is no method or number of types to choose")]
    MethodWithGroups,
    /// This outcome was asked for twice.
    #[error("the outcome {0:?} is given twice")]
    SameOutcome(String),
    /// A case was given times, or the time now, and not one time for each action.
    #[error("the case has {actions} actions and {times} times; give a time for each action")]
    TimesOfCase {
        /// How many were given.
        times: usize,
        /// How many it has.
        actions: usize,
    },
    /// This time of a case is earlier than the one before it.
    #[error("the time {0:?} is earlier than the one before it; give the events in order")]
    TimesOutOfOrder(String),
    /// A file could not be read.
    #[error("{}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// A model file is not valid.
    #[error("{}: {cause}", path.display())]
    ModelFile {
        /// The file.
        path: PathBuf,
        /// What is wrong, and on which line.
        cause: ethogram_graph::Error,
    },
    /// An output exists, and replacing it was not allowed.
    #[error("{} exists", .0.display())]
    Exists(PathBuf),
    /// An output could not be written.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The output.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
}
