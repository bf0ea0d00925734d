#![doc = include_str!("../README.md")]

mod builder;
mod counts;
mod decisions;
mod error;
mod graphs;
mod individuals;
mod inputs;
mod lately;
mod members;
mod open;
mod scores;
mod tally;
mod timing;

#[doc(hidden)]
pub use builder::relearn;
pub use builder::{average_population, build_population, with_fewer_rules};
pub use error::Error;
pub use ethogram_graph as graph;
pub use graphs::{average_graph, cluster_graphs, observation_graph};
pub use open::OpenCases;
pub use scores::score_cases;
pub use tally::Tally;
