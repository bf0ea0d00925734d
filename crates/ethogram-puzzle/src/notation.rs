//! Boards as people type them.

use std::str::FromStr;

use crate::{Board, Error, Size};

impl Board {
    /// Reads tiles separated by spaces or commas, with `0` or `_` for the blank. Slashes, line
    /// breaks, semicolons or brackets may separate the rows, and so give the size. Otherwise the
    /// board is square, unless `size` is given. Up to ten tiles need no spaces: `123/456/78_`.
    pub fn parse(text: &str, size: Option<Size>) -> Result<Self, Error> {
        let rows = rows(text)?;
        Self::new(size_of(&rows, size)?, &rows.concat())
    }
}

impl FromStr for Board {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text, None)
    }
}

fn rows(text: &str) -> Result<Vec<Vec<u8>>, Error> {
    let is_gap = |letter: char| letter.is_whitespace() || ",[(\"".contains(letter);
    let rows = text
        .split(['/', '\n', '\r', ';', '|', ']', ')'])
        .map(|row| row.split(is_gap).filter(|word| !word.is_empty()).collect());
    let mut rows: Vec<Vec<&str>> = rows.filter(|row: &Vec<_>| !row.is_empty()).collect();
    if rows.len() > 5 && rows.iter().all(|row| row.len() == 1)
        || rows.iter().all(|row| row.len() == 1 && row[0].len() == 1)
    {
        // A row mark between all tiles only separates them.
        rows = vec![rows.concat()];
    } else if rows.iter().all(|row| row.len() == 1 && row[0].is_ascii())
        && rows.concat().concat().len() <= 10
    {
        rows =
            rows.iter().map(|row| (0..row[0].len()).map(|at| &row[0][at..=at]).collect()).collect();
    }
    let tile = |word: &&str| match *word {
        "_" | "__" => Ok(0),
        _ => word.parse().map_err(|_| Error::NotATile(word.chars().take(20).collect())),
    };
    rows.iter().map(|row| row.iter().map(tile).collect()).collect()
}

fn size_of(rows: &[Vec<u8>], given: Option<Size>) -> Result<Size, Error> {
    if let [first, _, ..] = rows {
        if let Some(odd) = rows.iter().position(|row| row.len() != first.len()) {
            return Err(Error::RaggedRow {
                row: odd + 1,
                cells: rows[odd].len(),
                expected: first.len(),
            });
        }
        let size = Size::new(first.len(), rows.len())?;
        return match given {
            Some(given) if given != size => Err(Error::OtherRows { found: size, given }),
            _ => Ok(size),
        };
    }
    let count = rows.first().map_or(0, Vec::len);
    let square = Size::new(count.isqrt(), count.isqrt()).ok().filter(|size| size.cells() == count);
    given.or(square).ok_or(Error::NotSquare(count))
}

/// A board in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its first line, counted from 1.
    pub line: usize,
    /// The board, or what is wrong with it.
    pub board: Result<Board, Error>,
    /// The number after the board, which in sample files is its distance from the goal.
    pub distance: Option<u8>,
}

/// Reads a file of boards: one a line, or as grids between blank lines. A fault in one does not
/// affect the others. Comments after `#` and a closing `seconds elapsed` line are passed over.
pub fn read_boards(text: &str, size: Option<Size>) -> Vec<Entry> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let has_distances = text.contains("seconds elapsed");
    let lines = text.split(['\n', '\r']).map(|line| {
        if line.contains("seconds elapsed") { "" } else { line.split('#').next().unwrap_or("") }
    });
    let lines: Vec<(usize, &str)> = (1..)
        .zip(lines)
        .zip(text.split(['\n', '\r']))
        .filter(|(_, whole)| !whole.trim_start().starts_with('#'))
        .map(|(line, _)| line)
        .collect();
    let mut entries = Vec::new();
    for block in lines.split(|(_, line)| {
        line.chars().all(|letter| letter.is_whitespace() || ",;.".contains(letter))
    }) {
        let width = |line: &str| rows(line).map_or(0, |rows| rows.concat().len());
        let whole = |line: &str| Board::parse(line, size).is_ok();
        let is_grid = (2..=5).contains(&block.len())
            && block.iter().all(|(_, line)| width(line) <= 5)
            && block.iter().filter(|(_, line)| whole(line)).count() < block.len().min(2);
        if is_grid {
            let grid: Vec<String> = block.iter().map(|(_, line)| line.replace(';', " ")).collect();
            entries.push(Entry {
                line: block[0].0,
                board: Board::parse(&grid.join("\n"), size),
                distance: None,
            });
        } else {
            entries
                .extend(block.iter().map(|&(line, text)| entry(line, text, size, has_distances)));
        }
    }
    entries
}

/// In a file of samples the last number is always the distance. Elsewhere it is only if the line
/// is no board with it.
fn entry(line: usize, text: &str, size: Option<Size>, has_distances: bool) -> Entry {
    let board = Board::parse(text, size);
    // Ten cells that make a board of their own may be one, with its size left out.
    let unsized_board = size.is_none() && Board::parse(text, Size::new(5, 2).ok()).is_ok();
    if (has_distances || (board.is_err() && !unsized_board))
        && let Ok(mut rows) = rows(text)
        && let Some(distance) = rows.last_mut().and_then(Vec::pop)
    {
        rows.retain(|row| !row.is_empty());
        match size_of(&rows, size).and_then(|size| Board::new(size, &rows.concat())) {
            Err(_) if !has_distances => {}
            shorter => return Entry { line, board: shorter, distance: Some(distance) },
        }
    }
    Entry { line, board, distance: None }
}
