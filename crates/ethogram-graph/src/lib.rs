#![doc = include_str!("../README.md")]

mod actions;
mod agent;
mod column;
mod contrast;
mod error;
mod expectations;
mod file;
mod graph;
mod model;
mod observations;
mod population;
mod score;
mod texts;

pub use actions::{ActionId, Actions, Node, transitions};
pub use agent::{Agent, TooManySteps, seeded};
pub use column::Column;
pub use contrast::{Contrast, Contrasts};
pub use error::Error;
pub use ethogram_progress::{Cancelled, Progress};
pub use file::FORMAT_VERSION;
pub use graph::{Edge, Graph};
pub use model::{
    Condition, Context, Decision, Details, Ending, Input, Model, Next, Rounds, Rule, Transition,
    Waits,
};
pub use observations::{Case, Observations, Status, Variant};
pub use population::{BehaviorType, Population};
pub use score::{Forecast, Score, Scorer};
pub use texts::Texts;
// Shared with the other Ethogram crates, and not part of the interface.
#[doc(hidden)]
pub use {actions::node_index, graph::EdgeIndex, texts::Interner};

/// The most distinct actions in one log or population.
pub const MAX_ACTIONS: usize = 1_000_000;
/// The most events in one set of observations.
pub const MAX_EVENTS: usize = u32::MAX as usize;
/// The most types in one population.
pub const MAX_TYPES: usize = 256;
