#![doc = include_str!("../README.md")]

mod assign;
mod attributes;
mod budget;
mod check;
mod compare;
mod edit;
mod error;
mod fit;
mod forecast;
mod groups;
mod load;
mod names;
// For the command line and the Python package, and not part of the interface.
#[doc(hidden)]
pub mod output;
mod overview;
mod parts;
mod predict;
mod report;
#[doc(hidden)]
pub mod text;
mod vectors;
mod warning;

pub use assign::{Assignments, assign, chances, mismatches};
pub use budget::RuleBudget;
pub use check::{Check, Miss, check, check_holdout};
pub use compare::{compare, comparison_page};
pub use edit::{ActionEffect, EditFault, Edited, Edits, Effect, TypeEffect, edit};
pub use error::Error;
pub use ethogram_classify::{self as classify, Method, Settings};
pub use ethogram_graph::{self as graph, Observations, Population, Progress};
#[cfg(feature = "puzzle")]
pub use ethogram_heuristics as heuristics;
pub use ethogram_log as log;
pub use ethogram_magic as magic;
#[cfg(feature = "puzzle")]
pub use ethogram_puzzle as puzzle;
pub use ethogram_report::{
    Assignment, Attribute, AttributeRow, Difference, Group, GroupComparison, GroupDifference,
    HeldCases, InWords, Interval, LabelScore, Overview, Respect, TypeOverview, stability_in_words,
    to_dot, to_svg, wait_in_words,
};
pub use ethogram_synth as synth;
pub use ethogram_synth::{Forecaster, Outlook, Remaining};
pub use fit::{Fit, fit, fit_with_budget};
pub use forecast::{ForecastSettings, Forecasts, forecast};
pub use groups::GroupFault;
#[doc(hidden)]
pub use load::model_path;
pub use load::{idle_rules, load, log_options_for};
pub use overview::overview;
pub use parts::{recount, tally};
pub use predict::{LikelyAction, LikelyType, LiveCase, Prediction, predict, predict_case};
pub use report::report;
pub use vectors::write_vectors;
pub use warning::Warning;
