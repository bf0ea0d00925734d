#![doc = include_str!("../README.md")]

mod chunks;
mod delimited;
mod error;
mod events;
mod formula;
mod options;
mod source;
mod summary;
mod table;
mod text;
mod time;
mod write;

pub use error::{Cause, Error};
pub use options::{Format, Lifecycle, Options};
pub use source::{Log, Reader, read};
pub use summary::{FileSummary, LeftOut, Reason, Summary};
pub use write::{CsvWriter, write_lines, write_table};

/// The longest field that is read, in bytes.
pub const MAX_FIELD_BYTES: usize = 1 << 20;
