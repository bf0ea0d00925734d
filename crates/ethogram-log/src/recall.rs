//! Judges by a log's first rows whether a remembered choice suits it.

use foldhash::HashSet;

use crate::events::start_label;
use crate::table::{Row, find_header};
use crate::{Options, text};

/// The actions of the earlier log, in any letter case.
pub(crate) struct Known(HashSet<String>);

impl Known {
    pub(crate) fn new(options: &Options) -> Self {
        Self(options.spellings.iter().map(|name| text::folded(name)).collect())
    }

    pub(crate) fn has(&self, cell: &[u8]) -> bool {
        self.0.contains(&text::folded(&String::from_utf8_lossy(cell)))
    }

    /// Whether at least half of a row is actions and markers.
    pub(crate) fn is_sequence(&self, row: &Row) -> bool {
        let is_marker = |cell: &[u8]| {
            cell.eq_ignore_ascii_case(b"end")
                || str::from_utf8(cell).ok().and_then(start_label).is_some()
        };
        let filled = || row.cells.iter().filter(|cell| !cell.is_empty());
        2 * filled().filter(|cell| self.has(cell) || is_marker(cell)).count() >= filled().count()
    }

    /// Whether the first `lines` lines hold a header, an event or a sequence, and so are no preamble.
    pub(crate) fn begins_within(&self, lines: u64, rows: &[Row], options: &Options) -> bool {
        let (top, rest) = rows.split_at(rows.partition_point(|row| row.line <= lines));
        let Some(header) = find_header(top, options) else {
            return find_header(rest, options).is_none()
                && top.iter().any(|row| self.is_sequence(row));
        };
        // A legend in a preamble can look like a header, but has no events under it.
        let mut below = top[header + 1..].iter().flat_map(|row| &row.cells);
        find_header(rest, options).is_none() || below.any(|cell| self.has(cell))
    }
}
