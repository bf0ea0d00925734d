//! Additive pattern tables that know the blank's region, and take one bit an entry.
//!
//! A slide changes one group's distance by exactly 1. So an entry holds only the second bit of the
//! distance: beside the distance before the slide, that tells up from down.

mod build;
mod detours;
mod file;
mod pattern;
mod search;

use detours::Detours;
use memmap2::MmapMut;
use pattern::{Index, Pattern};

use crate::{Board, Error, Heuristic, Progress, Puzzle, Size};

const MOST_CELLS: usize = 16;
const GROUPS: usize = 3;

/// How much memory is spent on [`Tables`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableSize {
    /// Groups of up to six tiles: a few megabytes, built in a fraction of a second.
    Small,
    /// Groups of up to eight tiles: up to 400 MB, built in seconds and worth storing.
    Large,
}

/// Lower bounds on the moves that a puzzle's boards need, and an optimal solver that uses them.
///
/// ```
/// use ethogram_puzzle::{Board, Budget, Puzzle, TableSize, Tables};
///
/// let board: Board = "6 4 2 / 7 _ 8 / 3 1 5".parse()?;
/// let puzzle = Puzzle::new(Board::blank_last(board.size()));
/// let tables = Tables::build(&puzzle, TableSize::Small, None)?;
/// assert_eq!(tables.solve(&board, &Budget::default()).moves?.len(), 18);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Tables {
    puzzle: Puzzle,
    plan: Plan,
    tables: Vec<Table>,
    detours: Detours,
    bits: MmapMut,
}

/// The distances of one group of tiles.
#[derive(Debug)]
struct Table {
    homes: u16,
    index: Index,
    /// Its first byte among all tables'.
    offset: usize,
}

/// How a puzzle is split. Goals that are mirror images, or name the tiles differently, share tables.
#[derive(Clone, Debug)]
struct Plan {
    size: TableSize,
    frame: Size,
    blank: u8,
    /// Each table's cells in the frame.
    homes: Vec<u16>,
    /// Each gives a bound, and the higher one counts.
    views: [View; 2],
}

#[derive(Clone, Debug)]
struct View {
    /// Where each of the puzzle's cells lies in the frame.
    cells: [u8; MOST_CELLS],
    /// The table of each group.
    tables: Vec<usize>,
}

impl Plan {
    fn new(puzzle: &Puzzle, size: TableSize) -> Result<Self, Error> {
        let board = puzzle.size();
        if board.cells() > MOST_CELLS {
            return Err(Error::TooLarge {
                size: board,
                job: "solve with tables",
                most_cells: MOST_CELLS,
            });
        }
        let frame =
            Size::new(board.width().min(board.height()), board.width().max(board.height()))?;
        let laid = puzzle.lay_in(frame).expect("the frame is the board, or the board turned");
        let blank = laid[puzzle.goal().blank()];
        let by_rows: Vec<usize> = (0..frame.cells()).filter(|&cell| cell != blank).collect();
        let mut by_columns = by_rows.clone();
        by_columns.sort_by_key(|&cell| frame.place(cell).1);
        let mut homes = Vec::new();
        let mut view = |cells: &[usize], groups: Vec<u16>| {
            let table = |group| {
                homes.iter().position(|&known| known == group).unwrap_or_else(|| {
                    homes.push(group);
                    homes.len() - 1
                })
            };
            View {
                cells: std::array::from_fn(|cell| cells.get(cell).map_or(0, |&cell| cell as u8)),
                tables: groups.into_iter().map(table).collect(),
            }
        };
        let (row, column) = frame.place(blank);
        let first = view(&laid, split(&by_rows, &by_columns, frame.width(), size));
        let second = if frame.width() == frame.height() && row == column {
            let turn = |&cell: &usize| cell % frame.width() * frame.width() + cell / frame.width();
            view(
                &laid.iter().map(turn).collect::<Vec<_>>(),
                split(&by_rows, &by_columns, frame.width(), size),
            )
        } else {
            view(&laid, split(&by_columns, &by_rows, frame.height(), size))
        };
        Ok(Self { size, frame, blank: blank as u8, homes, views: [first, second] })
    }
}

/// Two halves of the cells `along` the board. Where those would be too large, the first line is a
/// group of its own, and the rest is halved `across`.
fn split(along: &[usize], across: &[usize], line: usize, size: TableSize) -> Vec<u16> {
    let set = |cells: &[usize]| cells.iter().map(|cell| 1 << cell).sum::<u16>();
    let halves =
        |cells: &[usize]| <[_; 2]>::from(cells.split_at(cells.len() / 2)).map(set).to_vec();
    if size == TableSize::Large || along.len() <= 12 {
        return halves(along);
    }
    let first = &along[..line - 1];
    let rest: Vec<usize> = across.iter().copied().filter(|cell| !first.contains(cell)).collect();
    [vec![set(first)], halves(&rest)].concat()
}

impl Tables {
    /// Builds them on all threads, for a puzzle of up to 16 cells.
    pub fn build<'a>(
        puzzle: &Puzzle,
        size: TableSize,
        progress: impl Into<Progress<'a>>,
    ) -> Result<Self, Error> {
        let progress = progress.into();
        let mut built = Self::blank(puzzle, size)?;
        let entries = |table: &Table| table.index.shapes.len() * table.index.orders.len();
        let (total, mut done) = (built.tables.iter().map(entries).sum::<usize>(), 0);
        for table in &built.tables {
            let bits = &mut built.bits[table.offset..][..table.index.bytes()];
            build::fill(table, built.plan.blank, bits, |added| {
                done += added;
                let percent = (100 * done as u64) / total as u64;
                Ok(progress.report(&format!("building tables: {percent}%"))?)
            })?;
        }
        Ok(built)
    }

    /// All but the distances.
    fn blank(puzzle: &Puzzle, size: TableSize) -> Result<Self, Error> {
        let (plan, mut bytes) = (Plan::new(puzzle, size)?, 0);
        let table = |&homes: &u16| {
            let (index, offset) = (Index::new(plan.frame, homes.count_ones() as usize), bytes);
            bytes += index.bytes();
            Table { homes, index, offset }
        };
        let tables = plan.homes.iter().map(table).collect();
        let bits = MmapMut::map_anon(bytes).map_err(|_| Error::NoMemory(bytes))?;
        // Lookups land all over the tables, and small pages would make each a page walk as well.
        #[cfg(target_os = "linux")]
        let _ = bits.advise(memmap2::Advice::HugePage);
        let longest = if puzzle.size().cells() > 12 { 10 } else { 6 };
        Ok(Self {
            puzzle: puzzle.clone(),
            detours: Detours::new(puzzle.size(), longest),
            plan,
            tables,
            bits,
        })
    }

    /// The puzzle that they serve.
    pub fn puzzle(&self) -> &Puzzle {
        &self.puzzle
    }

    /// No solution of this board is shorter. It is at least the Manhattan distance, and of the same
    /// parity. A board that cannot reach the goal gets 0.
    pub fn lower_bound(&self, board: &Board) -> u32 {
        let sum = |view| self.groups(view, board).map(|(_, distance)| u32::from(distance)).sum();
        self.puzzle.check(board).map_or(0, |()| self.plan.views.iter().map(sum).max().unwrap_or(0))
    }

    /// Each group's pattern and distance.
    fn groups(&self, view: &View, board: &Board) -> impl Iterator<Item = (Pattern, u8)> {
        let mut homes = [0; MOST_CELLS];
        for (tile, &cell) in board.tiles().zip(&view.cells) {
            homes[usize::from(cell)] = usize::from(view.cells[self.puzzle.home_of_valid(tile)]);
        }
        let (blank, cells) = (view.cells[board.blank()], self.plan.frame.cells());
        view.tables.iter().map(move |&table| {
            let table = &self.tables[table];
            let pattern = Pattern::of(table.homes, homes[..cells].iter().copied());
            (pattern, self.distance(table, pattern, blank))
        })
    }

    /// An entry holds too little to give its distance, so count the steps downhill to the goal.
    fn distance(&self, table: &Table, mut pattern: Pattern, mut blank: u8) -> u8 {
        let index = &table.index;
        let bit = |pattern, blank| self.bit(8 * table.offset + index.entry(pattern, blank));
        let colors = |cells: u16| {
            pattern::ones(cells.into())
                .map(|cell| self.plan.frame.steps_between(0, cell))
                .sum::<usize>()
        };
        let mut low_bits =
            2 * bit(pattern, blank) + (colors(pattern.cells ^ table.homes) % 2) as u8;
        for distance in 0..u8::MAX / 4 {
            low_bits = low_bits.wrapping_sub(1) & 3;
            let slides = index.slides(index.shape(pattern.cells, blank));
            let next = slides.map(|(from, to)| (pattern.slide(from, to), from));
            // All are looked at, so that their loads overlap. Only the goal has no way down.
            match next.filter(|&(pattern, blank)| bit(pattern, blank) == low_bits / 2).last() {
                Some(lower) => (pattern, blank) = lower,
                None => return distance,
            }
        }
        0
    }

    #[inline(always)]
    fn bit(&self, entry: usize) -> u8 {
        self.bits[entry / 8] >> (entry % 8) & 1
    }
}

/// For searches other than [`Tables::solve`], which is far faster.
impl Heuristic<Puzzle> for &Tables {
    fn estimate(&mut self, board: &Board) -> f32 {
        self.lower_bound(board) as f32
    }

    fn is_admissible(&self) -> bool {
        true
    }
}
