use std::io::{self, Write};
use std::time::Duration;

use ethogram_puzzle::{Board, Budget, Puzzle, TableSize, Tables, read_boards};
use foldhash::HashSet;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use rayon::prelude::*;

use crate::error::at_most;
use crate::{Error, Progress, stream};

/// A board with its exact distance from the goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    /// The board.
    pub board: Board,
    /// The fewest moves that solve it.
    pub distance: u8,
}

/// Which boards are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spread {
    /// All solvable boards alike, as in the paper. Nearly all are far from the goal, so a learner
    /// overestimates near it, and A* stalls there.
    Uniform,
    /// Scrambles of all lengths, with no board or mirror image twice, so that every depth is met.
    /// A small puzzle may have fewer such boards than were asked for.
    ByDepth,
}

const MOST_SAMPLES: usize = 10_000_000;

pub(super) fn check_size(
    puzzle: &Puzzle,
    job: &'static str,
    most_cells: usize,
) -> Result<(), Error> {
    let size = puzzle.size();
    if size.cells() > most_cells {
        return Err(ethogram_puzzle::Error::TooLarge { size, job, most_cells }.into());
    }
    Ok(())
}

/// Draws boards and labels them exactly, on all threads. Puzzles of over 16 cells are refused.
pub fn draw_samples<'a>(
    puzzle: &Puzzle,
    count: usize,
    spread: Spread,
    seed: u64,
    progress: impl Into<Progress<'a>>,
) -> Result<Vec<Sample>, Error> {
    let progress = progress.into();
    check_size(puzzle, "label exactly", 16)?;
    at_most(MOST_SAMPLES, "samples", count)?;
    let mut rng = stream(seed, u64::MAX);
    let boards = match spread {
        Spread::Uniform => (0..count).map(|_| puzzle.random_board(&mut rng)).collect(),
        Spread::ByDepth => by_depth(puzzle, count, &mut rng),
    };
    label(puzzle, &boards, progress)
}

fn by_depth(puzzle: &Puzzle, count: usize, rng: &mut impl Rng) -> Vec<Board> {
    // Scrambles wander, so they must be much longer than the deepest board to reach it.
    let longest = puzzle.size().cells().pow(2) * 3 / 4;
    let (mut boards, mut seen, mut misses) = (Vec::new(), HashSet::default(), 0);
    while boards.len() < count && misses < 10_000 {
        let board = puzzle.scramble(rng.random_range(0..=longest), rng);
        misses += 1;
        if !seen.contains(&board) {
            seen.extend(puzzle.symmetric(&board));
            boards.push(board);
            misses = 0;
        }
    }
    // The shallow boards are few, and are all drawn early.
    boards.shuffle(rng);
    boards
}

pub(super) fn label(
    puzzle: &Puzzle,
    boards: &[Board],
    progress: Progress,
) -> Result<Vec<Sample>, Error> {
    let tables = Tables::build(puzzle, TableSize::Small, progress)?;
    let solve = |&board: &Board| {
        progress.report("labelling boards")?;
        let moves = tables.solve(&board, &Budget::default()).moves;
        let moves = moves.map_err(|stop| Error::Unlabelled(board, stop))?;
        Ok(Sample { board, distance: moves.len() as u8 })
    };
    boards.par_iter().map(solve).collect()
}

/// Writes the format of the paper's section 3.1: a board and its distance on each line, and then
/// the time that labelling took.
pub fn write_samples(samples: &[Sample], elapsed: Duration, mut out: impl Write) -> io::Result<()> {
    samples
        .iter()
        .try_for_each(|Sample { board, distance }| writeln!(out, "{board} {distance}"))?;
    writeln!(out, "{:.2} seconds elapsed.", elapsed.as_secs_f64())
}

/// Reads what [`write_samples`] writes, with or without its closing line. A distance that cannot
/// be right for this puzzle's goal is refused.
pub fn read_samples(text: &str, puzzle: &Puzzle) -> Result<Vec<Sample>, Error> {
    let read = |entry: ethogram_puzzle::Entry| {
        let sample = || {
            let board = entry.board?;
            let distance = entry.distance.ok_or(Error::NoDistance)?;
            Sample { board, distance }.checked(puzzle)
        };
        sample().map_err(|cause| Error::Line { line: entry.line, cause: Box::new(cause) })
    };
    read_boards(text, Some(puzzle.size())).into_iter().map(read).collect()
}

impl Sample {
    pub(super) fn checked(self, puzzle: &Puzzle) -> Result<Self, Error> {
        puzzle.check(&self.board)?;
        let (distance, least) = (u32::from(self.distance), puzzle.manhattan(&self.board));
        if distance >= least && (distance - least) % 2 == 0 {
            return Ok(self);
        }
        Err(Error::WrongDistance { distance, least })
    }
}
