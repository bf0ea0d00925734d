//! `model.json`. The format is described in `docs/model-file.md`.

mod faults;
mod layout;
mod load;
mod save;
mod version1;

/// The version of `model.json` that this release writes, and the newest that it reads.
pub const FORMAT_VERSION: u64 = 2;
