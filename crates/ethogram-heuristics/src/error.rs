use std::fmt;

use ethogram_puzzle::{Board, Cancelled, Size, Stop};
use ndarray::ArrayView2;

/// Why a learner could not be trained, loaded or used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is nothing to learn from.
    #[error("there are no samples, or they have no features")]
    NoSamples,
    /// The features and the targets differ in their number of rows.
    #[error("there are {features} rows of features and {targets} targets")]
    RowCounts {
        /// The rows of features.
        features: usize,
        /// The rows of targets.
        targets: usize,
    },
    /// A feature or a target is NaN, or too large.
    #[error("row {row} holds {value}, which cannot be learned from")]
    Value {
        /// Its row, counted from 0.
        row: usize,
        /// The number.
        value: f32,
    },
    /// A count is below its least value.
    #[error("{what} must be at least {least}, not {given}")]
    TooFew {
        /// What is counted.
        what: &'static str,
        /// The count.
        given: usize,
        /// The least that will do.
        least: usize,
    },
    /// A count is past its limit.
    #[error("{given} {what} are too many; the limit is {most}")]
    TooMany {
        /// What is counted.
        what: &'static str,
        /// The count.
        given: usize,
        /// The limit.
        most: usize,
    },
    /// A line in a file of samples is at fault.
    #[error("line {line}: {cause}")]
    Line {
        /// The line, counted from 1.
        line: usize,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// A sample is only a board.
    #[error("the board has no distance after it")]
    NoDistance,
    /// A sample's distance is below its Manhattan distance, or of the other parity.
    #[error("{distance} moves cannot be right for this goal: the board takes an {} number, at least {least}", if least % 2 == 0 { "even" } else { "odd" })]
    WrongDistance {
        /// The sample's distance.
        distance: u32,
        /// Its Manhattan distance.
        least: u32,
    },
    /// The exact solver gave up on a board.
    #[error("{0} could not be labelled: {1}")]
    Unlabelled(Board, Stop),
    /// An evaluation has no board that is new to the mixtures.
    #[error("it was trained on every board, so none is left to judge it by")]
    NoUnseenBoards,
    /// An evaluation has no mixture, or mixtures of different puzzles.
    #[error("give mixtures of one size and goal")]
    MixedPuzzles,
    /// A board does not fit inside a network's size.
    #[error("it was trained for {trained} boards, and this one is {board}")]
    OtherSize {
        /// The network's size.
        trained: Size,
        /// The puzzle's size.
        board: Size,
    },
    /// A mixture's scale is out of range, or its networks have another width than its samples.
    #[error("the mixture's scale or networks do not fit its samples")]
    Misfit,
    /// Training ran off to infinity.
    #[error("training diverged; lower the learning rate, or scale the features")]
    Diverged,
    /// A stored file is damaged.
    #[error("not a whole {kind} ({detail})")]
    Damaged {
        /// What it should be.
        kind: FileKind,
        /// What the parser found.
        detail: String,
    },
    /// A stored file is from a later release.
    #[error(
        "the file has format version {found}, and this release reads up to {newest}; upgrade Ethogram"
    )]
    Version {
        /// The file's version.
        found: u64,
        /// The newest that is read.
        newest: u64,
    },
    /// A checkpoint is from a run with other settings.
    #[error("it belongs to a run with size {size}, {steps} steps and seed {seed}")]
    OtherRun {
        /// That run's size.
        size: Size,
        /// Its steps.
        steps: usize,
        /// Its seed.
        seed: u64,
    },
    /// A fault in a board or a puzzle.
    #[error(transparent)]
    Puzzle(#[from] ethogram_puzzle::Error),
    /// The progress callback stopped the work.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// A kind of file that this crate stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// A [`TileMixture`](crate::tiles::TileMixture).
    Mixture,
    /// A [`TileNetwork`](crate::tiles::TileNetwork).
    Weights,
    /// A [`Training`](crate::tiles::Training) under way.
    Checkpoint,
}

impl FileKind {
    pub(crate) fn damaged(self, detail: impl fmt::Display) -> Error {
        Error::Damaged { kind: self, detail: detail.to_string() }
    }
}

impl fmt::Display for FileKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Mixture => "heuristic file",
            Self::Weights => "weight file",
            Self::Checkpoint => "checkpoint",
        })
    }
}

pub(crate) fn at_least(least: usize, what: &'static str, given: usize) -> Result<(), Error> {
    if given < least { Err(Error::TooFew { what, given, least }) } else { Ok(()) }
}

pub(crate) fn at_most(most: usize, what: &'static str, given: usize) -> Result<(), Error> {
    if given > most { Err(Error::TooMany { what, given, most }) } else { Ok(()) }
}

/// Checks the number of boards in an evaluation.
pub(crate) fn check_boards(boards: usize) -> Result<(), Error> {
    at_least(1, "the number of boards", boards)?;
    at_most(1_000_000, "boards", boards)
}

pub(crate) fn check_samples(
    inputs: ArrayView2<f32>,
    targets: ArrayView2<f32>,
) -> Result<(), Error> {
    if inputs.is_empty() || targets.is_empty() {
        return Err(Error::NoSamples);
    }
    if inputs.nrows() != targets.nrows() {
        return Err(Error::RowCounts { features: inputs.nrows(), targets: targets.nrows() });
    }
    for ((row, _), &value) in inputs.indexed_iter().chain(targets.indexed_iter()) {
        if !(-1e15..1e15).contains(&value) {
            return Err(Error::Value { row, value });
        }
    }
    Ok(())
}

pub(crate) fn check_version(found: u64, newest: u64) -> Result<(), Error> {
    if found <= newest {
        return Ok(());
    }
    Err(Error::Version { found, newest })
}

/// Reads JSON with a `format_version`. A later version is refused as such, whatever else it holds.
pub(crate) fn read_versioned<T: serde::de::DeserializeOwned>(
    text: &str,
    newest: u64,
    kind: FileKind,
) -> Result<T, Error> {
    #[derive(serde::Deserialize)]
    struct Version {
        format_version: u64,
    }
    let text = text.trim_start_matches('\u{feff}');
    let Version { format_version } =
        serde_json::from_str(text).map_err(|error| kind.damaged(error))?;
    check_version(format_version, newest)?;
    serde_json::from_str(text).map_err(|error| kind.damaged(error))
}
