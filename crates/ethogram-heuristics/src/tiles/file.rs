use ethogram_puzzle::{Board, Puzzle};
use serde::{Deserialize, Serialize};

use super::{Preset, Sample, TileMixture};
use crate::error::{FileKind, read_versioned};
use crate::mixture::Learned;
use crate::{Error, Mixture};

const FORMAT_VERSION: u64 = 1;

/// The neighbors' features follow from the samples, so only those are stored.
#[derive(Serialize, Deserialize)]
struct File<L> {
    format_version: u64,
    size: String,
    goal: Vec<u8>,
    preset: Preset,
    learned: L,
    samples: Vec<(Vec<u8>, u8)>,
}

impl TileMixture {
    /// The text of a heuristic file, which records the size and the goal.
    pub fn to_json(&self) -> String {
        let file = File {
            format_version: FORMAT_VERSION,
            size: self.puzzle.size().to_string(),
            goal: self.puzzle.goal().tiles().collect(),
            preset: self.preset,
            learned: &self.mixture.learned,
            samples: self
                .samples
                .iter()
                .map(|sample| (sample.board.tiles().collect(), sample.distance))
                .collect(),
        };
        serde_json::to_string(&file).expect("the file has only plain data") + "\n"
    }

    /// Reads and checks what [`to_json`](Self::to_json) wrote.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let File::<Learned> { size, goal, preset, learned, samples, .. } =
            read_versioned(text, FORMAT_VERSION, FileKind::Mixture)?;
        let restore = || -> Result<Self, Error> {
            let size = size.parse()?;
            let puzzle = Puzzle::new(Board::new(size, &goal)?);
            let sample = |(tiles, distance): (Vec<u8>, u8)| {
                Ok(Sample { board: Board::new(size, &tiles)?, distance })
            };
            let samples: Vec<Sample> =
                samples.into_iter().map(sample).collect::<Result<_, Error>>()?;
            let (features, targets) = preset.table(&puzzle, &samples)?;
            let mixture = Mixture::with_samples(learned, features.view(), targets.view())?;
            Ok(Self { puzzle, preset, samples, mixture })
        };
        restore().map_err(|error| FileKind::Mixture.damaged(error))
    }
}
