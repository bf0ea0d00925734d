use std::io;

use crate::{Cancelled, Size, UsualGoal};

/// Why a board or a puzzle was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Not a size from 2x2 to 5x5.
    #[error("{0:?} is not a size from 2x2 to 5x5; write it as WIDTHxHEIGHT")]
    Size(String),
    /// A word of a board is neither a number nor the blank.
    #[error("{0:?} is not a tile; use numbers, and 0 or _ for the blank")]
    NotATile(String),
    /// A board's rows differ in length.
    #[error("row {row} has {cells} cells, and row 1 has {expected}")]
    RaggedRow {
        /// The first that differs, counted from 1.
        row: usize,
        /// Its length.
        cells: usize,
        /// The first row's.
        expected: usize,
    },
    /// A board's rows do not make the size that was given.
    #[error("the rows make a {found} board, not {given}")]
    OtherRows {
        /// What they make.
        found: Size,
        /// What was asked for.
        given: Size,
    },
    /// This many cells have no rows, make no square, and came with no size.
    #[error(
        "{0} cells make no square board from 2x2 to 5x5; add what is missing, or put / between the rows"
    )]
    NotSquare(usize),
    /// There are too few or too many tiles for the size.
    #[error("a {size} board has {} cells, and {given} were given", size.cells())]
    CellCount {
        /// The board's size.
        size: Size,
        /// The number of tiles, with the blank.
        given: usize,
    },
    /// A tile occurs twice. The blank is 0.
    #[error("{} is repeated, and {} is missing", name(*tile), name(*missing))]
    RepeatedTile {
        /// The first that does.
        tile: u8,
        /// One that does not occur.
        missing: u8,
    },
    /// A tile's number is too high for the size.
    #[error("a {size} board has no tile {tile}, and {} is missing", name(*missing))]
    NoSuchTile {
        /// The board's size.
        size: Size,
        /// The highest tile.
        tile: u8,
        /// One that does not occur. The blank is 0.
        missing: u8,
    },
    /// The board and the goal differ in size.
    #[error("the board is {board} and the goal is {goal}")]
    OtherSize {
        /// The board's size.
        board: Size,
        /// The goal's size.
        goal: Size,
    },
    /// No moves lead to the goal.
    #[error("this board cannot reach the goal{}", .other_goal.map_or("; two of its tiles may be swapped".into(), |goal| format!(", but it can reach the other usual one, {goal}")))]
    Unsolvable {
        /// The usual goal that the board can reach, if there is one.
        other_goal: Option<UsualGoal>,
    },
    /// The puzzle has too many boards for this job.
    #[error("{size} is too large to {job}; the limit is {most_cells} cells")]
    TooLarge {
        /// The puzzle's size.
        size: Size,
        /// What was asked for.
        job: &'static str,
        /// The largest board for which it is done.
        most_cells: usize,
    },
    /// A table file is not what [`Tables::write`](crate::Tables::write) wrote, in this way.
    #[error("not a whole table file ({0})")]
    DamagedTables(&'static str),
    /// A table file could not be read.
    #[error("the tables cannot be read: {0}")]
    UnreadableTables(io::ErrorKind),
    /// The system refused this many bytes for tables.
    #[error("no memory for {0} bytes of tables")]
    NoMemory(usize),
    /// The progress callback stopped the work.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

fn name(tile: u8) -> String {
    if tile == 0 { "the blank (0 or _)".into() } else { format!("tile {tile}") }
}
