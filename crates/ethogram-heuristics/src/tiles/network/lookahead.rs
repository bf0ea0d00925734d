//! Labels that need no solver: a short search, ended by the network's own estimates.

use ethogram_puzzle::{Board, Domain, Heuristic, Puzzle, Slide};
use rand::{Rng, RngExt};

use super::NetworkGuide;

const DEPTH: usize = 8;
const WIDTH: usize = 4;
/// The most random moves after a stride, which take a walker off the best path as a beam strays.
const STRAY: usize = 4;
/// A short search guided by a small network overrates what is left, and the excess builds up over a
/// solution's many strides. Each label keeps this share of what Manhattan misses, which offsets it.
const DISCOUNT: f32 = 0.94;

/// A board on its way to the goal. It gives a sample at each stride, so the samples lie where
/// searches go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Walker {
    pub(super) board: Board,
    pub(super) strides_left: u8,
}

/// The buffers of a search.
#[derive(Default)]
pub(super) struct Lookahead {
    beam: Vec<(Board, Option<Slide>)>,
    boards: Vec<Board>,
    slides: Vec<Slide>,
    estimates: Vec<f32>,
    order: Vec<u64>,
}

impl Lookahead {
    /// The walker's board with its label. The walker moves on to where the search ended.
    pub(super) fn stride(
        &mut self,
        puzzle: &Puzzle,
        guide: &mut NetworkGuide,
        walker: &mut Walker,
        rng: &mut impl Rng,
    ) -> (Board, f32) {
        let cells = puzzle.size().cells();
        if walker.strides_left == 0 {
            // Short scrambles anchor the estimates before any walker can come from afar.
            let board = match rng.random_ratio(1, 2) {
                true => puzzle.scramble(rng.random_range(1..=cells * 3), rng),
                false => puzzle.random_board(rng),
            };
            *walker = Walker { board, strides_left: cells as u8 };
        }
        let board = walker.board;
        let (moves, ended) = self.search(puzzle, guide, board);
        walker.strides_left = if ended { 0 } else { walker.strides_left - 1 };
        if !ended {
            walker.board = self.beam[rng.random_range(0..self.beam.len())].0;
            for _ in 0..rng.random_range(0..=STRAY) {
                self.boards.clear();
                puzzle.successors(&walker.board, None, |_, next| self.boards.push(next));
                walker.board = self.boards[rng.random_range(0..self.boards.len())];
            }
        }
        let missed = moves - puzzle.manhattan(&board) as f32;
        (board, if ended { missed } else { DISCOUNT * missed })
    }

    /// The estimated moves to the goal, and whether the search reached it.
    fn search(&mut self, puzzle: &Puzzle, guide: &mut NetworkGuide, start: Board) -> (f32, bool) {
        self.beam.clear();
        self.beam.push((start, None));
        for depth in 0..DEPTH {
            if self.beam.iter().any(|(board, _)| puzzle.is_goal(board)) {
                return (depth as f32, true);
            }
            self.boards.clear();
            self.slides.clear();
            for (board, last) in &self.beam {
                puzzle.successors(board, *last, |slide, child| {
                    self.boards.push(child);
                    self.slides.push(slide);
                });
            }
            self.order.clear();
            self.order.extend(0..self.boards.len() as u64);
            if self.boards.len() > WIDTH || depth + 1 == DEPTH {
                self.estimates.resize(self.boards.len(), 0.0);
                guide.estimate_all(&self.boards, &mut self.estimates);
                // Estimates are never negative, so their bits sort as they do.
                for (key, estimate) in self.order.iter_mut().zip(&self.estimates) {
                    *key |= u64::from(estimate.to_bits()) << 32;
                }
                self.order.sort_unstable();
                self.order.dedup_by_key(|key| *key >> 32);
                self.order.truncate(WIDTH);
                self.order.sort_unstable_by_key(|&key| key as u32);
            }
            let kept = self.order.iter().map(|&key| key as u32 as usize);
            self.beam.clear();
            self.beam.extend(kept.map(|child| (self.boards[child], Some(self.slides[child]))));
        }
        (DEPTH as f32 + self.estimates.iter().copied().fold(f32::MAX, f32::min), false)
    }
}
