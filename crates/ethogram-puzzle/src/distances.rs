use crate::{Board, Domain, Error, Puzzle, Size};

/// The exact distance of every board of a small puzzle, by breadth-first search from the goal.
/// It is the judge of searches and heuristics.
#[derive(Clone, Debug)]
pub struct Distances {
    size: Size,
    by_rank: Vec<u8>,
    boards: Vec<Board>,
}

impl Distances {
    const UNREACHED: u8 = u8::MAX;
    const MOST_CELLS: usize = 10;

    /// Visits every board. Puzzles of more than ten cells are refused.
    pub fn new(puzzle: &Puzzle) -> Result<Self, Error> {
        let size = puzzle.size();
        if size.cells() > Self::MOST_CELLS {
            return Err(Error::TooLarge { size, job: "tabulate", most_cells: Self::MOST_CELLS });
        }
        let (mut by_rank, mut boards) =
            (vec![Self::UNREACHED; (1..=size.cells()).product()], vec![puzzle.goal()]);
        by_rank[rank(&puzzle.goal())] = 0;
        let mut next = 0;
        while let Some(&board) = boards.get(next) {
            let distance = by_rank[rank(&board)] + 1;
            puzzle.successors(&board, None, |_, child| {
                let known = &mut by_rank[rank(&child)];
                if *known == Self::UNREACHED {
                    *known = distance;
                    boards.push(child);
                }
            });
            next += 1;
        }
        Ok(Self { size, by_rank, boards })
    }

    /// The fewest moves from a board to the goal; `None` if it cannot reach it.
    pub fn get(&self, board: &Board) -> Option<u8> {
        (board.size() == self.size)
            .then(|| self.by_rank[rank(board)])
            .filter(|&distance| distance != Self::UNREACHED)
    }

    /// All solvable boards, nearest first.
    pub fn boards(&self) -> &[Board] {
        &self.boards
    }
}

/// The position of a board among all orders of its tiles.
fn rank(board: &Board) -> usize {
    let (cells, mut used) = (board.size().cells(), 0u32);
    board.tiles().enumerate().fold(0, |rank, (cell, tile)| {
        let smaller_left = u32::from(tile) - (used & ((1 << tile) - 1)).count_ones();
        used |= 1 << tile;
        rank * (cells - cell) + smaller_left as usize
    })
}
