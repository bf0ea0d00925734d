#![doc = include_str!("../README.md")]

mod paper;
mod random;
mod sample;

pub use paper::{paper_experiment, paper_population};
pub use random::RandomPopulation;
pub use sample::sample;

/// Why observations or a population could not be generated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range.
    #[error("{0}")]
    Setting(String),
    /// The result would pass a limit.
    #[error(transparent)]
    Graph(#[from] ethogram_graph::Error),
}
