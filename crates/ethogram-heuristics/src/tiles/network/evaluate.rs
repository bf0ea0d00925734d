use ethogram_puzzle::{Beam, Board, Budget, Puzzle};
use serde::Serialize;

use super::TileNetwork;
use crate::error::check_boards;
use crate::tiles::samples::label;
use crate::{Error, Progress, stream};

/// How a [`TileNetwork`] does in a beam of one width.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BeamScore {
    /// The beam's width.
    pub width: usize,
    /// The share of boards that it solved.
    pub solved: f64,
    /// The mean length of its solutions, if there are any.
    pub length: Option<f64>,
    /// The share of boards solved in the fewest moves; `None` above 16 cells, where that is unknown.
    pub optimal: Option<f64>,
    /// The mean time of a search.
    pub milliseconds: f64,
}

impl TileNetwork {
    /// Solves 1 to 1,000,000 random boards of its size, with beams of 100, 1,000 and 10,000.
    pub fn evaluate<'a>(
        &self,
        boards: usize,
        seed: u64,
        progress: impl Into<Progress<'a>>,
    ) -> Result<Vec<BeamScore>, Error> {
        let progress = progress.into();
        check_boards(boards)?;
        let (puzzle, mut rng) =
            (Puzzle::new(Board::blank_first(self.size)), stream(seed, u64::MAX - 1));
        let boards: Vec<Board> = (0..boards).map(|_| puzzle.random_board(&mut rng)).collect();
        let exact =
            (self.size.cells() <= 16).then(|| label(&puzzle, &boards, progress)).transpose()?;
        let (guide, mut beam, count) = (self.guide(&puzzle)?, Beam::default(), boards.len() as f64);
        // A network that has learned little can wander for long.
        let budget =
            |width: usize| Budget { expansions: Some(1000 * width as u64), ..Budget::default() };
        let score = |width| {
            let (mut solved, mut moves, mut optimal, mut seconds) = (0.0, 0.0, 0.0, 0.0);
            for (number, &board) in boards.iter().enumerate() {
                progress.report(&format!("solving boards with a beam of {width}"))?;
                let outcome = beam.solve(&puzzle, &guide, board, width, &budget(width));
                seconds += outcome.elapsed.as_secs_f64();
                if let Ok(found) = outcome.moves {
                    (solved, moves) = (solved + 1.0, moves + found.len() as f64);
                    optimal +=
                        f64::from(exact.as_ref().is_some_and(|exact| {
                            found.len() == usize::from(exact[number].distance)
                        }));
                }
            }
            Ok(BeamScore {
                width,
                solved: solved / count,
                length: (solved > 0.0).then_some(moves / solved),
                optimal: exact.is_some().then_some(optimal / count),
                milliseconds: 1000.0 * seconds / count,
            })
        };
        [100, 1000, 10_000].into_iter().map(score).collect()
    }
}
