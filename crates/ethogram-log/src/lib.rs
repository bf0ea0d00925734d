#![doc = include_str!("../README.md")]

#[cfg(feature = "arrow")]
mod arrow;
mod cause;
mod chunks;
mod delimited;
mod error;
mod events;
mod grouping;
mod json;
mod nested;
mod open;
mod options;
#[cfg(feature = "parquet")]
mod parquet;
mod reader;
mod reading;
mod recall;
mod remedy;
mod source;
mod spreadsheet;
mod summary;
mod table;
mod text;
mod time;
mod warning;
#[cfg(feature = "xlsx")]
mod workbook;
mod write;
mod xes;

pub use cause::{Cause, Role};
pub use error::Error;
pub use ethogram_graph as graph;
pub use events::Survey;
pub use grouping::Grouping;
pub use open::Open;
pub use options::{
    Files, Filter, Format, Lifecycle, Options, Order, SessionGap, Steps, parse_duration,
};
pub use reader::{Log, Reader};
pub use reading::Reading;
pub use remedy::{Remedy, Setting, Value};
pub use source::read;
pub use summary::{Candidate, FileSummary, LeftOut, Reason, Summary};
#[cfg(feature = "arrow")]
pub use table::Columns;
pub use table::SAMPLE_ROWS;
pub use text::is_trimmed;
pub use warning::Warning;
pub use write::{CsvWriter, append_table, write_cases, write_lines, write_table};

/// The longest field that is read, in bytes.
pub const MAX_FIELD_BYTES: usize = 1 << 20;
/// The most events that the counts of paths may add up to, in half a megabyte of a file.
pub const MAX_COUNTED_EVENTS: usize = 100_000_000;
/// The deepest nesting of XML elements that is read.
pub const MAX_XML_DEPTH: usize = 64;
