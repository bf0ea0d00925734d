#![doc = include_str!("../README.md")]

mod confidence;
mod ensemble;
mod error;
mod knn;
mod mixture;
mod network;
mod recipe;
pub mod tiles;

pub use ensemble::Ensemble;
pub use error::{Error, FileKind};
pub use ethogram_puzzle::{self as puzzle, Cancelled, Progress};
pub use knn::{Knn, KnnSettings, Metric, Weighting};
pub use mixture::{Estimate, Mixture, Prediction, Predictor};
pub use network::{Activation, Network, NetworkSettings, Optimizer};
pub use recipe::{AutoEncoders, Recipe};

/// One of many independent generators from one seed, so that parallel tasks never share one.
fn stream(seed: u64, task: u64) -> rand_chacha::ChaCha8Rng {
    let mut rng = <rand_chacha::ChaCha8Rng as rand::SeedableRng>::seed_from_u64(seed);
    rng.set_stream(task);
    rng
}
