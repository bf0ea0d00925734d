use ethogram_graph::{Cancelled, MAX_TYPES};

/// Why clusters could not be found.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is nothing to cluster.
    #[error("there are no observations")]
    Empty,
    /// The number of types is out of range.
    #[error("the number of types must be from 1 to {MAX_TYPES}, not {0}")]
    TypeCount(usize),
    /// More types were asked for than there are different things to cluster.
    #[error("{types} types need as many different observations, and there {}; ask for fewer", there_are(*.distinct))]
    TooFewDistinct {
        /// The number asked for.
        types: usize,
        /// How many the method can tell apart.
        distinct: usize,
    },
    /// Observations that differ have the same MAGIC CLASS vectors.
    #[error(
        "MAGIC CLASS vectors cannot tell {types} groups apart here, since they drop much of the order; ask for fewer, or use the default method"
    )]
    SameVectors {
        /// The number of types asked for.
        types: usize,
    },
    /// There is no method of this name.
    #[error("there is no method {0:?}; use mixture, kmeans or mean-shift")]
    UnknownMethod(String),
    /// Mean shift was given a number of types.
    #[error("mean shift finds the number of types itself")]
    TypesForMeanShift,
    /// Another method than mean shift was given a bandwidth.
    #[error("only mean shift has a bandwidth")]
    BandwidthWithoutMeanShift,
    /// The bandwidth is not a positive number.
    #[error("the bandwidth must be a number above 0, not {0}")]
    Bandwidth(f64),
    /// The bandwidth is too small for the data.
    #[error("a bandwidth of {0} gives over {MAX_TYPES} clusters; use a larger one")]
    TooManyClusters(f32),
    /// A cell of a matrix is not a usable number.
    #[error("row {row}, column {column} is {value}, which cannot be clustered")]
    Cell {
        /// Counted from 0.
        row: usize,
        /// Counted from 0.
        column: usize,
        /// What it holds.
        value: f64,
    },
    /// A point's weight is out of range.
    #[error("a weight must be from 1e-15 to 1e15, not {0}")]
    Weight(f64),
    /// A list does not have one entry for each point or case.
    #[error("{given} entries were given, and {needed} are needed")]
    Length {
        /// The length of the list.
        given: usize,
        /// The number of points or cases.
        needed: usize,
    },
    /// The matrix of vectors would be too large.
    #[error(
        "{cases} vectors of {width} numbers are over the limit of 2^30 numbers; take fewer cases at a time"
    )]
    TooManyNumbers {
        /// Its rows.
        cases: usize,
        /// Its columns.
        width: usize,
    },
    /// The `classifier` part of a model file is missing or damaged, or stands for none of the types.
    #[error(
        "the \"classifier\" is damaged, or no type names its \"cluster\"; set \"placed_by\" to \"models\" to do without it"
    )]
    Classifier,
    /// Models could not be built.
    #[error(transparent)]
    Magic(ethogram_magic::Error),
    /// The progress callback stopped the work.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl From<ethogram_magic::Error> for Error {
    fn from(error: ethogram_magic::Error) -> Self {
        match error {
            ethogram_magic::Error::Cancelled(cancelled) => Self::Cancelled(cancelled),
            other => Self::Magic(other),
        }
    }
}

fn there_are(count: usize) -> String {
    if count == 1 { "is only 1".into() } else { format!("are only {count}") }
}

pub(crate) fn check_types(types: usize, distinct: usize) -> Result<(), Error> {
    match types {
        _ if distinct == 0 => Err(Error::Empty),
        _ if !(1..=MAX_TYPES).contains(&types) => Err(Error::TypeCount(types)),
        _ if types > distinct => Err(Error::TooFewDistinct { types, distinct }),
        _ => Ok(()),
    }
}
