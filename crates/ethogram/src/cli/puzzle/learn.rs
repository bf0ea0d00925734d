use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::ValueEnum;
use ethogram::heuristics::tiles::{self, Preset, Spread, TileMixture};
use ethogram::puzzle::{Puzzle, Size};

use super::Goal;
use crate::files::{self, Destination, OutFile};
use crate::terminal::{counted, note, with_callback};

#[derive(clap::Args)]
pub(crate) struct SampleArgs {
    /// The width and height, as in 3x3; at most 12 cells
    #[arg(long, value_name = "WxH")]
    size: Size,
    /// The number of boards
    #[arg(short, value_name = "N", default_value_t = 1000)]
    n: usize,
    /// Draws boards of every depth, as training does, instead of all boards alike
    #[arg(long)]
    by_depth: bool,
    #[command(flatten)]
    goal: Goal,
    /// The file to write
    #[arg(long, value_name = "FILE", default_value = "-")]
    out: PathBuf,
    /// Replaces the file if it exists
    #[arg(long)]
    force: bool,
    /// The seed of all randomness
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

pub(super) fn sample(args: SampleArgs) -> Result<()> {
    let (puzzle, destination) =
        (Puzzle::new(args.goal.board(args.size)?), Destination::claim(&args.out, args.force)?);
    let (spread, began) =
        (if args.by_depth { Spread::ByDepth } else { Spread::Uniform }, Instant::now());
    let samples =
        with_callback(|show| tiles::draw_samples(&puzzle, args.n, spread, args.seed, Some(show)))?;
    destination.write(|out| tiles::write_samples(&samples, began.elapsed(), out))
}

#[derive(clap::Args)]
pub(crate) struct TrainArgs {
    /// The width and height, as in 3x3; at most 12 cells
    #[arg(long, value_name = "WxH")]
    size: Size,
    /// The most solved boards to learn from
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(10..=1_000_000))]
    samples: u32,
    /// Takes them from a file that `puzzle sample` wrote, instead of drawing them
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// The configuration
    #[arg(long, default_value = "default")]
    preset: PresetName,
    #[command(flatten)]
    goal: Goal,
    #[command(flatten)]
    out: OutFile,
    /// The seed of all randomness
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

#[derive(Clone, Copy, ValueEnum)]
enum PresetName {
    /// Ours
    Default,
    /// The paper's, however badly it does
    Paper,
}

pub(super) fn train(args: TrainArgs) -> Result<()> {
    let (puzzle, destination) =
        (Puzzle::new(args.goal.board(args.size)?), args.out.claim(&args.from)?);
    let preset = match args.preset {
        PresetName::Default => Preset::Default,
        PresetName::Paper => Preset::Paper,
    };
    let (most, began) = (args.samples as usize, Instant::now());
    let mut samples = match &args.from {
        Some(path) => tiles::read_samples(&files::read_text(path)?, &puzzle)
            .with_context(|| path.display().to_string())?,
        None => with_callback(|show| {
            tiles::draw_samples(&puzzle, most, preset.spread(), args.seed, Some(show))
        })?,
    };
    samples.truncate(most);
    let trained =
        with_callback(|show| TileMixture::train(&puzzle, samples, preset, args.seed, Some(show)))?;
    destination.write(|out| out.write_all(trained.to_json().as_bytes()))?;
    let (boards, seconds) =
        (counted(trained.samples().len(), "board"), began.elapsed().as_secs_f64());
    note(format_args!(
        "learned from {boards} in {seconds:.1} s; wrote {}",
        args.out.path.display()
    ));
    Ok(())
}

#[derive(clap::Args)]
pub(crate) struct EvaluateArgs {
    /// Heuristics from `puzzle train`, all for one size and goal
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The number of boards to solve [default: 500, or 40 with the paper's slow preset]
    #[arg(short, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    n: Option<u32>,
    /// Prints the result as JSON
    #[arg(long)]
    json: bool,
    /// The seed of all randomness
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

pub(super) fn evaluate(args: EvaluateArgs) -> Result<()> {
    let mixtures: Vec<TileMixture> =
        args.files.iter().map(|path| super::load(path)).collect::<Result<_>>()?;
    let slow = mixtures.iter().any(|mixture| mixture.preset() == Preset::Paper);
    let (boards, mixtures) =
        (args.n.unwrap_or(if slow { 40 } else { 500 }), mixtures.iter().collect::<Vec<_>>());
    let evaluation =
        with_callback(|show| tiles::evaluate(&mixtures, boards as usize, args.seed, Some(show)))?;
    files::print(|out| {
        if args.json { files::json(out, &evaluation) } else { writeln!(out, "{evaluation}") }
    })
}
