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
    /// The progress callback stopped the work.
    #[error(transparent)]
    Cancelled(#[from] ethogram_graph::Cancelled),
    /// Assignments were given with other observations or types than their own.
    #[error("the assignments are of other observations or types")]
    ForeignAssignments,
    /// A log cannot be cut into two halves.
    #[error("comparing needs at least two finished cases")]
    TooFewCases,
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
