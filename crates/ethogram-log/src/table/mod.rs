//! What the columns of a table mean, whatever format holds it.

#[cfg(feature = "arrow")]
mod columns;
mod header;
mod layout;
mod order;
mod roles;
mod rows;

#[cfg(feature = "arrow")]
pub use columns::Columns;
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

    pub(crate) fn cell(&self, column: usize) -> &[u8] {
        self.cells.get(column).map_or(&[], Vec::as_slice)
    }
}

/// The first row that is as wide as most, which passes over titles.
pub(crate) fn first_full_row(rows: &[Row]) -> usize {
    let mut widths: Vec<usize> = rows.iter().map(Row::width).collect();
    widths.sort_unstable();
    let usual = widths.get(widths.len() / 2).copied().unwrap_or(0);
    rows.iter().position(|row| row.width() >= usual).unwrap_or(0)
}
