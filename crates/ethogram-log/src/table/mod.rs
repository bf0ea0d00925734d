//! What the columns of a table mean, whatever format holds it.
//!
//! For each role, every column is scored by its [name](names) and its [values](sample), and
//! [`choice`] takes the best or refuses a tie. The user's options come before any score.

mod action;
mod case;
mod choice;
#[cfg(feature = "arrow")]
mod columns;
mod filter;
mod header;
mod layout;
mod moment;
mod names;
mod order;
mod path;
mod pieced;
mod roles;
mod rows;
mod sample;
mod settled;
mod shape;
mod stages;
mod timing;

pub(crate) use action::action_column;
#[cfg(feature = "arrow")]
pub use columns::Columns;
pub(crate) use filter::Filters;
pub(crate) use header::{find_header, has_header, names_paths};
pub(crate) use layout::Layout;
pub(crate) use path::{arrow_in, pieces};
pub(crate) use rows::{Rows, joined_action};
pub(crate) use settled::Settled;

/// How many rows are looked at to find the header and judge the columns.
pub const SAMPLE_ROWS: usize = 1000;

/// The first rows of a table.
#[derive(Default)]
pub(crate) struct Top {
    /// Those above the header.
    pub(crate) preamble: Vec<Row>,
    pub(crate) header: Row,
    pub(crate) rows: Vec<Row>,
    /// Whether the table has no more rows.
    pub(crate) whole: bool,
    /// For each column of nested data, whether it lies in a list.
    pub(crate) in_list: Vec<bool>,
    /// Where the rows are the items of a list in each record: whether those are bare actions.
    pub(crate) bare_items: Option<bool>,
}

impl Top {
    /// Parts the first rows of a file at its header. With none, the columns are numbered from 1.
    pub(crate) fn new(mut rows: Vec<Row>, header: Option<usize>) -> Self {
        let whole = rows.len() < SAMPLE_ROWS;
        let Some(header) = header.filter(|&header| header < rows.len()) else {
            let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
            let cells = (1..=width).map(|number| number.to_string().into_bytes()).collect();
            let header = Row { line: rows.first().map_or(1, |row| row.line), cells };
            return Self { header, rows, whole, ..Self::default() };
        };
        let below = rows.split_off(header + 1);
        let header = rows.pop().unwrap_or_default();
        Self { preamble: rows, header, rows: below, whole, ..Self::default() }
    }
}

/// A row at the top of a table, with trimmed cells.
#[derive(Clone, Default)]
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

/// The first row that is about as wide as the last ones, which passes over titles and preambles.
pub(crate) fn first_full_row(rows: &[Row]) -> usize {
    let mut widths: Vec<usize> = rows[rows.len() / 2..].iter().map(Row::width).collect();
    widths.sort_unstable();
    let usual = widths.get(widths.len() / 2).copied().unwrap_or(0);
    rows.iter().position(|row| row.width() >= usual).unwrap_or(0)
}
