use ethogram_puzzle::{Board, Puzzle, Size};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::TileNetwork;
use super::learner::Learner;
use super::lookahead::{Lookahead, Walker};
use crate::error::{FileKind, read_versioned};
use crate::{Error, stream};

const WALKERS: usize = 1 << 15;
const WALKERS_A_TASK: usize = 256;
const SAMPLES_A_STEP: usize = 2048;
const FORMAT_VERSION: u64 = 1;

/// A training run of a [`TileNetwork`], which can be stored and resumed between rounds.
///
/// It is value iteration and uses no solver. In each round, a frozen copy of the network labels
/// boards by a short search, and the network learns those labels. On one machine, a size, a seed and
/// a number of steps give one network, on any number of threads and however often the run is resumed.
#[derive(Clone, Debug)]
pub struct Training {
    puzzle: Puzzle,
    seed: u64,
    steps: usize,
    done: usize,
    walkers: Vec<Walker>,
    learner: Learner,
}

#[derive(Serialize, Deserialize)]
struct Checkpoint<L> {
    format_version: u64,
    size: String,
    seed: u64,
    steps: usize,
    done: usize,
    walkers: Vec<(Vec<u8>, u8)>,
    learner: L,
}

impl Training {
    /// A run from random weights. A step learns from 2,048 boards.
    pub fn new(size: Size, steps: usize, seed: u64) -> Self {
        let goal = Board::blank_first(size);
        Self {
            puzzle: Puzzle::new(goal),
            seed,
            steps,
            done: 0,
            walkers: vec![Walker { board: goal, strides_left: 0 }; WALKERS],
            learner: Learner::new(size, &mut stream(seed, u64::MAX)),
        }
    }

    /// The steps taken so far.
    pub fn steps_taken(&self) -> usize {
        self.done
    }

    /// Whether all steps are taken.
    pub fn is_finished(&self) -> bool {
        self.done >= self.steps
    }

    /// Runs one round, which takes a fraction of a second on all threads.
    pub fn advance(&mut self) -> Result<(), Error> {
        let (frozen, puzzle) = (self.network(), &self.puzzle);
        let (guide, first_task) = (frozen.guide(puzzle)?, self.done as u64 * WALKERS as u64);
        let label = |(task, walkers): (usize, &mut [Walker])| {
            let (mut guide, mut lookahead) = (guide.clone(), Lookahead::default());
            let mut rng = stream(self.seed, first_task + task as u64);
            let stride = |walker| lookahead.stride(puzzle, &mut guide, walker, &mut rng);
            walkers.iter_mut().map(stride).collect::<Vec<_>>()
        };
        let tasks = self.walkers.par_chunks_mut(WALKERS_A_TASK).enumerate();
        let mut samples: Vec<(Board, f32)> = tasks.flat_map_iter(label).collect();
        let image =
            |&(board, label): &(Board, f32)| Some((puzzle.symmetric(&board).nth(1)?, label));
        samples.extend(samples.par_iter().filter_map(image).collect::<Vec<_>>());
        // Small tasks, many times a second: they are handed out faster from inside the pool.
        rayon::scope(|_| {
            for batch in samples
                .as_chunks::<SAMPLES_A_STEP>()
                .0
                .iter()
                .take(self.steps.saturating_sub(self.done))
            {
                self.learner.learn(batch, self.done, self.steps);
                self.done += 1;
            }
        });
        if self.learner.is_sound(self.puzzle.size()) { Ok(()) } else { Err(Error::Diverged) }
    }

    /// The network as it is now.
    pub fn network(&self) -> TileNetwork {
        self.learner.quantize(self.puzzle.size())
    }

    /// The text of a checkpoint.
    pub fn checkpoint(&self) -> String {
        let walker = |walker: &Walker| (walker.board.tiles().collect(), walker.strides_left);
        let checkpoint = Checkpoint {
            format_version: FORMAT_VERSION,
            size: self.puzzle.size().to_string(),
            seed: self.seed,
            steps: self.steps,
            done: self.done,
            walkers: self.walkers.iter().map(walker).collect(),
            learner: &self.learner,
        };
        serde_json::to_string(&checkpoint).expect("a checkpoint has only plain data")
    }

    /// Goes on from a [checkpoint](Self::checkpoint) of a run with the same size, steps and seed.
    pub fn resume(&mut self, checkpoint: &str) -> Result<(), Error> {
        let damaged = |cause: &dyn std::fmt::Display| FileKind::Checkpoint.damaged(cause);
        let Checkpoint::<Learner> { size, seed, steps, done, walkers, learner, .. } =
            read_versioned(checkpoint, FORMAT_VERSION, FileKind::Checkpoint)?;
        let ours = self.puzzle.size();
        let size: Size = size.parse().map_err(|error| damaged(&error))?;
        if (size, steps, seed) != (ours, self.steps, self.seed) {
            return Err(Error::OtherRun { size, steps, seed });
        }
        if !learner.is_sound(ours) || walkers.len() != WALKERS || done > steps {
            return Err(damaged(&"its parts do not fit together"));
        }
        let walker = |(tiles, strides_left): (Vec<u8>, u8)| {
            Ok(Walker {
                board: Board::new(ours, &tiles).map_err(|error| damaged(&error))?,
                strides_left,
            })
        };
        self.walkers = walkers.into_iter().map(walker).collect::<Result<_, Error>>()?;
        (self.done, self.learner) = (done, learner);
        Ok(())
    }
}
