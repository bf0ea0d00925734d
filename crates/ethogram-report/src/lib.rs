#![doc = include_str!("../README.md")]

mod census;
mod charts;
mod contrast;
mod data;
mod drawing;
mod groups;
mod page;
mod palette;
mod picture;
mod rule_tree;
mod sentences;
mod times;
mod words;

pub use contrast::{Contrast, Contrasts};
pub use data::{
    Assignment, Attribute, AttributeRow, Comparison, Difference, Error, HeldCases, Interval,
    LabelScore, Overview, Report, TypeOverview,
};
pub use drawing::{to_dot, to_svg};
pub use ethogram_graph as graph;
pub use groups::{Group, GroupComparison, GroupDifference, Respect};
pub use sentences::{InWords, wait_in_words};
#[doc(hidden)]
pub use times::DAYS;
pub use words::stability_in_words;
