//! `ethogram puzzle`.

mod learn;
mod solve;

use std::path::Path;

use anyhow::{Context, Result};
use ethogram::heuristics::tiles::TileMixture;
use ethogram::puzzle::{Board, Size};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Solves a board, or a file of boards
    Solve(solve::Args),
    /// Prints random boards, each with the fewest moves that solve it
    Sample(learn::SampleArgs),
    /// Learns a heuristic from solved boards
    Train(learn::TrainArgs),
    /// Compares learned heuristics with the Manhattan distance
    Evaluate(learn::EvaluateArgs),
}

pub(crate) fn run(command: Command) -> Result<()> {
    match command {
        Command::Solve(args) => solve::run(args),
        Command::Sample(args) => learn::sample(args),
        Command::Train(args) => learn::train(args),
        Command::Evaluate(args) => learn::evaluate(args),
    }
}

#[derive(clap::Args)]
struct Goal {
    /// The board to reach: blank-last, blank-first, or its tiles
    #[arg(long, default_value = "blank-last", value_name = "GOAL")]
    goal: String,
}

impl Goal {
    fn board(&self, size: Size) -> Result<Board> {
        Ok(match &*self.goal.to_lowercase() {
            "blank-last" => Board::blank_last(size),
            "blank-first" => Board::blank_first(size),
            tiles => Board::parse(tiles, Some(size)).context(
                "--goal takes blank-last, blank-first or the tiles of a board of the same size",
            )?,
        })
    }
}

fn load(path: &Path) -> Result<TileMixture> {
    TileMixture::from_json(&crate::files::read_text(path)?)
        .with_context(|| path.display().to_string())
}
