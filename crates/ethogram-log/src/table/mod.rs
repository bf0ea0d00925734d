//! What the columns of a table mean, whatever format holds it.

mod header;
mod layout;
mod order;
mod rows;

pub(crate) use header::find_header;
pub(crate) use layout::Layout;

/// How many rows are looked at to find the header and the spelling of times.
pub(crate) const SAMPLE_ROWS: usize = 500;

/// A row at the top of a table, with trimmed cells.
pub(crate) struct Row {
    pub(crate) line: u64,
    pub(crate) cells: Vec<Vec<u8>>,
}

impl Row {
    /// The number of cells up to the last that is filled.
    pub(crate) fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    fn cell(&self, column: usize) -> &[u8] {
        self.cells.get(column).map_or(&[], Vec::as_slice)
    }
}
