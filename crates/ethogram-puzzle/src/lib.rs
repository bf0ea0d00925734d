#![doc = include_str!("../README.md")]

mod board;
mod distances;
mod error;
mod notation;
mod puzzle;
mod search;
mod tables;

pub use board::{Board, Size};
pub use distances::Distances;
pub use error::Error;
pub use ethogram_progress::{Cancelled, Progress};
pub use notation::{Entry, read_boards};
pub use puzzle::{Manhattan, Puzzle, Slide, UsualGoal};
pub use search::{AStar, Beam, Budget, Domain, Heuristic, Outcome, Stop, ida_star};
pub use tables::{TableSize, Tables};
