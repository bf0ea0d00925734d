#![doc = include_str!("../README.md")]

#[cfg(feature = "arrow")]
mod arrow;
mod chunks;
mod delimited;
mod error;
mod events;
mod formula;
mod json_lines;
mod options;
#[cfg(feature = "parquet")]
mod parquet;
mod pipeline;
mod source;
mod summary;
mod table;
mod text;
mod time;
#[cfg(feature = "xlsx")]
mod workbook;
mod write;
mod xes;

pub use error::{Cause, Error};
pub use ethogram_graph as graph;
pub use options::{Format, Lifecycle, Options, parse_duration};
pub use source::{Log, Reader, read};
pub use summary::{FileSummary, LeftOut, Reason, Summary};
#[cfg(feature = "arrow")]
pub use table::Columns;
pub use write::{CsvWriter, append_table, write_cases, write_lines, write_table};

/// The longest field that is read, in bytes.
pub const MAX_FIELD_BYTES: usize = 1 << 20;
/// The deepest nesting of XML elements that is read.
pub const MAX_XML_DEPTH: usize = 64;
