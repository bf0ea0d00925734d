#![doc = include_str!("../README.md")]

mod actions;
mod agent;
mod arrivals;
mod column;
mod edge_index;
mod error;
mod file;
mod graph;
mod history;
mod model;
mod node;
mod observations;
mod population;
mod score;
mod sorting;
mod stopwatch;
mod texts;

pub use actions::{ActionId, Actions};
pub use agent::{Agent, OwnedAgent, Step, StepError, TooManySteps, seeded};
pub use arrivals::{Arrivals, LocalTime};
pub use column::Column;
pub use error::Error;
pub use ethogram_progress::{Cancelled, Progress};
pub use file::FORMAT_VERSION;
pub use graph::{Edge, Graph};
pub use model::{
    Calendar, Change, Condition, Decision, Details, Ending, Hours, IdleRule, Individuals, Input,
    Model, ModelFault, Next, Rounds, Rule, RuleFault, RuleId, SameHours, TimeRule, Timed, Timing,
    Waits,
};
pub use node::{Source, Target, transitions};
pub use observations::{Case, Observations, Status, Variant};
pub use population::{BehaviorType, PlacedBy, Population, Provenance, TypeId};
pub use score::{CaseScorer, Forecast, Prospects, RunningCase, Score, Scorer};
pub use texts::Texts;
// Shared with the other Ethogram crates, and not part of the interface.
#[doc(hidden)]
pub use {
    edge_index::EdgeIndex,
    history::{History, Probe, Question, Questionnaire, State},
    model::{
        Context, Habit, Lapse, Levels, Ranks, Scale, Situation, Span, Tracer, Transition, Week,
    },
    sorting::percentile,
    stopwatch::Gap,
    texts::Interner,
};

/// The most distinct actions in one log or population.
pub const MAX_ACTIONS: usize = 1_000_000;
/// The most events in one set of observations.
pub const MAX_EVENTS: usize = u32::MAX as usize;
/// The most types in one population.
pub const MAX_TYPES: usize = 256;
