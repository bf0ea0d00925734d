#![doc = include_str!("../README.md")]

mod builder;
mod counts;

pub use builder::{Error, build_population};
pub use counts::{average_graph, cluster_graphs, observation_graph};
