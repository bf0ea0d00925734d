#![doc = include_str!("../README.md")]

mod compare;
mod error;
mod paper;
mod random;
mod simulation;
mod summary;

pub use compare::{Distances, compare};
pub use error::Error;
pub use ethogram_graph as graph;
pub use paper::{paper_experiment, paper_population};
pub use random::RandomPopulation;
pub use simulation::{Simulation, sample};
pub use summary::{ActionSummary, ModelSummary};
