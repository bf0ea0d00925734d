#![doc = include_str!("../README.md")]

mod compare;
mod error;
mod events;
mod forecast;
mod measures;
mod paper;
mod random;
mod schedule;
mod simulation;
mod summary;
mod time_use;

pub use compare::{Distances, compare};
pub use error::Error;
pub use ethogram_graph as graph;
pub use forecast::{Forecaster, LogForecaster, Outlook, Remaining};
pub use measures::{Difference, Measure, differences};
pub use paper::{paper_experiment, paper_population};
pub use random::RandomPopulation;
pub use simulation::{Simulation, sample};
pub use summary::{ActionSummary, ModelSummary};
pub use time_use::{ActionTime, TimeUse};
