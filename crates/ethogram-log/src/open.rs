//! What a log says of the cases that were still running at its export.

use crate::Cause;
use crate::error::lossy;

/// Which cases are open. Where this is not said, the times tell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Open {
    /// None is.
    Finished,
    /// Those whose last value in this column is yes, true, 1, open or the like.
    Column(String),
}

const YES: [&str; 11] =
    ["true", "1", "yes", "open", "t", "y", "1.0", "running", "active", "ongoing", "in progress"];
const NO: [&str; 12] = [
    "false",
    "0",
    "no",
    "closed",
    "f",
    "n",
    "0.0",
    "finished",
    "done",
    "ended",
    "complete",
    "completed",
];

/// Whether a trimmed cell says that its case is open. A blank one says nothing.
pub(crate) fn parse(cell: &[u8]) -> Result<Option<bool>, Cause> {
    let among =
        |words: &[&str]| words.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()));
    match cell {
        [] => Ok(None),
        _ if among(&NO) => Ok(Some(false)),
        _ if among(&YES) => Ok(Some(true)),
        _ => Err(Cause::NotYesOrNo(lossy(cell))),
    }
}
