use ethogram_puzzle::{Board, Heuristic, Puzzle};
use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

use super::samples::check_size;
use super::{Sample, Spread, features};
use crate::{Error, Estimate, Mixture, Prediction, Predictor, Progress, Recipe};

/// One of the two configurations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// It learns what the Manhattan distance misses, from the tiles' places and relations, with samples
    /// of all depths and their [images](Puzzle::symmetric).
    #[default]
    Default,
    /// The paper's: it learns the distance from scaled tile numbers, with uniform samples.
    Paper,
}

impl Preset {
    /// The samples that suit it.
    pub fn spread(self) -> Spread {
        if self == Self::Paper { Spread::Uniform } else { Spread::ByDepth }
    }

    /// Fills `row`, and returns the part of the distance that needs no learning.
    fn describe(self, puzzle: &Puzzle, board: &Board, row: &mut Vec<f32>) -> f32 {
        if self == Self::Paper {
            features::scaled_tiles(board, row);
            return 0.0;
        }
        features::placements_and_relations(puzzle, board, row);
        puzzle.manhattan(board) as f32
    }

    /// The features and targets to learn from.
    pub(super) fn table(
        self,
        puzzle: &Puzzle,
        samples: &[Sample],
    ) -> Result<(Array2<f32>, Array1<f32>), Error> {
        check_size(puzzle, "learn a mixture for", TileMixture::MOST_CELLS)?;
        let (mut cells, mut targets, mut row) = (Vec::new(), Vec::new(), Vec::new());
        for sample in samples {
            let Sample { board, distance } = sample.checked(puzzle)?;
            for image in
                puzzle.symmetric(&board).take(if self == Self::Paper { 1 } else { usize::MAX })
            {
                targets.push(f32::from(distance) - self.describe(puzzle, &image, &mut row));
                cells.extend_from_slice(&row);
            }
        }
        let features = Array2::from_shape_vec((targets.len(), row.len()), cells)
            .expect("rows are equally wide");
        Ok((features, targets.into()))
    }
}

/// A [`Mixture`] that was trained for one puzzle.
#[derive(Clone, Debug, PartialEq)]
pub struct TileMixture {
    pub(super) puzzle: Puzzle,
    pub(super) preset: Preset,
    pub(super) samples: Vec<Sample>,
    pub(super) mixture: Mixture,
}

/// Whose estimate guides a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expert {
    /// The network alone.
    Network,
    /// The nearest neighbors alone.
    Knn,
    /// Both, weighted by confidence.
    Mixture,
}

impl TileMixture {
    /// The largest board that it learns. Larger ones take a [`TileNetwork`](super::TileNetwork).
    pub const MOST_CELLS: usize = 12;

    /// Learns from these samples and nothing else.
    pub fn train<'a>(
        puzzle: &Puzzle,
        samples: Vec<Sample>,
        preset: Preset,
        seed: u64,
        progress: impl Into<Progress<'a>>,
    ) -> Result<Self, Error> {
        let progress = progress.into();
        let (features, targets) = preset.table(puzzle, &samples)?;
        let recipe = if preset == Preset::Paper {
            Recipe::paper()
        } else {
            Recipe { knn_features: Some(features::coordinates(puzzle)), ..Recipe::default() }
        };
        let mixture = Mixture::fit(features.view(), targets.view(), &recipe, seed, progress)?;
        Ok(Self { puzzle: puzzle.clone(), preset, samples, mixture })
    }

    /// The size and goal that it was trained for. Its estimates mean nothing for another.
    pub fn puzzle(&self) -> &Puzzle {
        &self.puzzle
    }

    /// Its configuration.
    pub fn preset(&self) -> Preset {
        self.preset
    }

    /// What it learned from.
    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// A heuristic for searches. It may overestimate, so their answers are not proved optimal.
    pub fn guide(&self, expert: Expert) -> MixtureGuide<'_> {
        MixtureGuide { trained: self, expert, predictor: self.mixture.predictor(), row: Vec::new() }
    }
}

/// A [`TileMixture`] as a [`Heuristic`]. Make one for each thread.
#[derive(Clone, Debug)]
pub struct MixtureGuide<'a> {
    trained: &'a TileMixture,
    expert: Expert,
    predictor: Predictor<'a>,
    row: Vec<f32>,
}

impl MixtureGuide<'_> {
    /// The expert's estimate of a board's distance, with its confidence. Both are 0 for a board of
    /// another size.
    pub fn predict(&mut self, board: &Board) -> Estimate {
        if board.size() != self.trained.puzzle.size() {
            return Estimate { value: 0.0, confidence: 0.0 };
        }
        let known = self.trained.preset.describe(&self.trained.puzzle, board, &mut self.row);
        let Prediction { network, knn, mixture } = self.predictor.predict(&self.row);
        let estimate = [network, knn, mixture][self.expert as usize];
        Estimate { value: known + estimate.value.max(0.0), ..estimate }
    }
}

impl Heuristic<Puzzle> for MixtureGuide<'_> {
    fn estimate(&mut self, board: &Board) -> f32 {
        let TileMixture { puzzle, preset, .. } = self.trained;
        if *board == puzzle.goal() || board.size() != puzzle.size() {
            return 0.0;
        }
        let known = preset.describe(puzzle, board, &mut self.row);
        let learned = match self.expert {
            Expert::Network => self.predictor.network(&self.row),
            Expert::Knn => self.predictor.knn(&self.row),
            Expert::Mixture => self.predictor.predict(&self.row).mixture.value,
        };
        // An overestimate can cost the shortest solution, and an underestimate only a little time.
        let caution = if *preset == Preset::Paper { 1.0 } else { 0.97 };
        caution * (known + learned.max(0.0))
    }
}
