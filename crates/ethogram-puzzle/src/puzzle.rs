use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::board::MOST_CELLS;
use crate::{Board, Domain, Error, Heuristic, Size};

/// A sliding puzzle: a size and a goal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Puzzle {
    goal: Board,
    /// For each cell, those beside it.
    neighbors: Vec<Vec<u8>>,
    /// For each tile and cell, the steps from there to the tile's place in the goal.
    steps_home: Box<[[u8; 32]; 32]>,
    homes: [u8; MOST_CELLS],
}

/// One move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slide {
    /// The tile that slides into the blank.
    pub tile: u8,
    from: u8,
    to: u8,
}

impl Slide {
    #[inline]
    pub(crate) fn of(board: &Board, from: u8) -> Self {
        Self { tile: board.tile(from.into()), from, to: board.blank() as u8 }
    }
}

/// A goal that has a name. It prints as `blank-last` or `blank-first`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UsualGoal {
    /// [`Board::blank_last`].
    BlankLast,
    /// [`Board::blank_first`].
    BlankFirst,
}

impl std::fmt::Display for UsualGoal {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(match self {
            Self::BlankLast => "blank-last",
            Self::BlankFirst => "blank-first",
        })
    }
}

impl Puzzle {
    /// The puzzle of reaching `goal`.
    pub fn new(goal: Board) -> Self {
        let (size, cells) = (goal.size(), goal.size().cells());
        let (mut homes, mut steps_home) = ([0; MOST_CELLS], Box::new([[0; 32]; 32]));
        for (home, tile) in goal.tiles().enumerate() {
            homes[usize::from(tile)] = home as u8;
            for cell in (0..cells).filter(|_| tile > 0) {
                steps_home[usize::from(tile)][cell] = size.steps_between(cell, home) as u8;
            }
        }
        let beside = |cell| size.neighbors(cell).map(|other| other as u8).collect();
        Self { goal, neighbors: (0..cells).map(beside).collect(), steps_home, homes }
    }

    /// The board to reach.
    pub fn goal(&self) -> Board {
        self.goal
    }

    /// The size of its boards.
    pub fn size(&self) -> Size {
        self.goal.size()
    }

    /// The cell of a tile in the goal; `None` if the puzzle has no such tile.
    pub fn home(&self, tile: u8) -> Option<usize> {
        self.homes[..self.size().cells()].get(usize::from(tile)).map(|&cell| cell.into())
    }

    /// The same for a tile of a board that has the puzzle's size.
    pub(crate) fn home_of_valid(&self, tile: u8) -> usize {
        self.homes[usize::from(tile)].into()
    }

    /// Checks at once that a board can reach the goal. Searches expect that.
    pub fn check(&self, board: &Board) -> Result<(), Error> {
        if board.size() != self.size() {
            return Err(Error::OtherSize { board: board.size(), goal: self.size() });
        }
        if board.parity() == self.goal.parity() {
            return Ok(());
        }
        let usual = [
            (UsualGoal::BlankLast, Board::blank_last(self.size())),
            (UsualGoal::BlankFirst, Board::blank_first(self.size())),
        ];
        let other_goal = usual
            .into_iter()
            .find(|(_, goal)| goal.parity() == board.parity())
            .map(|(name, _)| name);
        Err(Error::Unsolvable { other_goal })
    }

    /// The sum of the tiles' steps from home: a lower bound on the moves needed, of the same parity.
    pub fn manhattan(&self, board: &Board) -> u32 {
        board
            .tiles()
            .enumerate()
            .map(|(cell, tile)| u32::from(self.steps_home[usize::from(tile)][cell]))
            .sum()
    }

    /// One of the solvable boards, all equally likely.
    pub fn random_board(&self, rng: &mut impl Rng) -> Board {
        let mut tiles: Vec<u8> = self.goal.tiles().collect();
        loop {
            tiles.shuffle(rng);
            let board = Board::of_valid(self.size(), tiles.iter().copied());
            if board.parity() == self.goal.parity() {
                return board;
            }
        }
    }

    /// The board after `moves` random moves from the goal, none undoing the one before.
    pub fn scramble(&self, moves: usize, rng: &mut impl Rng) -> Board {
        let (mut board, mut last, mut next) = (self.goal, None, Vec::new());
        for _ in 0..moves {
            next.clear();
            self.successors(&board, last, |slide, child| next.push((Some(slide), child)));
            (last, board) = *next.choose(rng).unwrap_or(&(last, board));
        }
        board
    }

    /// Where each cell lands when the puzzle is laid in the top left of a `frame`, turned or flipped
    /// to bring the goal's blank nearest that corner. `None` if it does not fit.
    ///
    /// What is known of one goal thus serves every goal whose blank lands in the same place.
    pub fn lay_in(&self, frame: Size) -> Option<Vec<usize>> {
        let size = self.size();
        let lay = |way: usize| {
            let cell = |cell| {
                let (row, column) = size.mirror(way, cell);
                (row < frame.height() && column < frame.width())
                    .then(|| row * frame.width() + column)
            };
            (0..size.cells()).map(cell).collect::<Option<Vec<_>>>()
        };
        (0..8).filter_map(lay).min_by_key(|cells| cells[self.goal.blank()])
    }

    /// The board and its images, which are all as far from the goal: its mirror images, and those of
    /// the reverse problem, of going from the goal to the board. An image counts if its goal has the
    /// blank where ours has; the tiles are renamed to fit. A board of another size has none.
    pub fn symmetric(&self, board: &Board) -> impl Iterator<Item = Board> {
        let size = self.size();
        let mirror = move |way: usize, cell: usize| {
            let (row, column) = size.mirror(way, cell);
            row * size.width() + column
        };
        let mirrors = if board.size() != size {
            0
        } else if size.width() == size.height() {
            8
        } else {
            4
        };
        let ways = [false, true]
            .into_iter()
            .flat_map(move |reverse| (0..mirrors).map(move |way| (reverse, way)));
        ways.filter_map(move |(reverse, way)| {
            let ends = |cell: usize, home: usize| {
                let (from, to) = if reverse { (home, cell) } else { (cell, home) };
                (mirror(way, from), mirror(way, to))
            };
            (ends(board.blank(), self.goal.blank()).1 == self.goal.blank()).then(|| {
                let mut tiles = [0; MOST_CELLS];
                for (from, to) in board
                    .tiles()
                    .enumerate()
                    .map(|(cell, tile)| ends(cell, self.home_of_valid(tile)))
                {
                    tiles[from] = self.goal.tile(to);
                }
                Board::of_valid(size, tiles.into_iter().take(size.cells()))
            })
        })
    }
}

impl Domain for Puzzle {
    type State = Board;
    type Move = Slide;

    #[inline]
    fn is_goal(&self, board: &Board) -> bool {
        *board == self.goal
    }

    #[inline]
    fn successors(&self, board: &Board, last: Option<Slide>, mut visit: impl FnMut(Slide, Board)) {
        let undo = last.map_or(u8::MAX, |last| last.to);
        for &from in
            self.neighbors.get(board.blank()).into_iter().flatten().filter(|&&from| from != undo)
        {
            visit(Slide::of(board, from), board.slide_from(from.into()));
        }
    }
}

/// The [Manhattan distance](Puzzle::manhattan), updated move by move. It never overestimates.
#[derive(Clone, Copy, Debug)]
pub struct Manhattan<'a>(pub &'a Puzzle);

impl Heuristic<Puzzle> for Manhattan<'_> {
    fn estimate(&mut self, board: &Board) -> f32 {
        self.0.manhattan(board) as f32
    }

    #[inline]
    fn estimate_after(&mut self, before: f32, slide: Slide, _: &Board) -> f32 {
        let steps = &self.0.steps_home[usize::from(slide.tile & 31)];
        before + f32::from(steps[usize::from(slide.to & 31)])
            - f32::from(steps[usize::from(slide.from & 31)])
    }

    fn is_admissible(&self) -> bool {
        true
    }
}
