#![doc = include_str!("../README.md")]

mod classifier;
mod classify;
mod context;
mod error;
mod kmeans;
mod linear;
mod map;
mod mean_shift;
mod metrics;
mod mixture;
mod points;
mod rest;
mod stability;
mod vectors;

pub use classifier::{Classifier, Membership};
pub use classify::{Classification, Method, Origin, Settings, classify, number_by_size};
pub use error::Error;
pub use ethogram_graph as graph;
pub use kmeans::KMeans;
pub use map::magic_map;
pub use mean_shift::{MeanShift, estimate_bandwidth};
pub use metrics::{accuracy, adjusted_mutual_information};
pub use mixture::Evidence;
pub use points::{Clusters, Points};
pub use stability::stability;
pub use vectors::{DistanceVectors, distance_vector, magic_points};
