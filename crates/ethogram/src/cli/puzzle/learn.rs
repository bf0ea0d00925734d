use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use ethogram::heuristics::tiles::{self, BeamScore, Preset, Spread, TileNetwork};
use ethogram::puzzle::{Puzzle, Size};

use super::{Goal, Learned};
use crate::files::{self, Destination};
use crate::terminal::with_progress;

#[derive(clap::Args)]
pub(crate) struct SampleArgs {
    /// The width and height, as in 3x3; at most 16 cells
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
    let samples = with_progress(|progress| {
        tiles::draw_samples(&puzzle, args.n, spread, args.seed, progress)
    })?;
    destination.write(|out| tiles::write_samples(&samples, began.elapsed(), out))
}

#[derive(clap::Args)]
pub(crate) struct EvaluateArgs {
    /// Networks from `puzzle train`, and `learned` for the shipped ones; or mixtures for one size and goal
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The number of boards to solve [default: 500; 100 for a network; 40 with the paper's slow preset]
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
    let (mut mixtures, mut networks) = (Vec::new(), Vec::new());
    for path in &args.files {
        if path == "learned" {
            let shipped = [Size::new(4, 4)?, Size::new(5, 5)?].map(TileNetwork::shipped);
            networks.extend(shipped.map(|network| (path, network.clone())));
            continue;
        }
        match Learned::load(path)? {
            Learned::Mixture(mixture) => mixtures.push(*mixture),
            Learned::Network(network) => networks.push((path, network)),
        }
    }
    ensure!(mixtures.is_empty() || networks.is_empty(), "give either networks or mixtures");
    for (path, network) in &networks {
        let boards = args.n.unwrap_or(100) as usize;
        let scores = with_progress(|progress| network.evaluate(boards, args.seed, progress))?;
        let title = format!("{}, {}", path.display(), network.size());
        files::print(|out| {
            if args.json { files::json(out, &scores) } else { print_beams(out, &title, &scores) }
        })?;
    }
    if mixtures.is_empty() {
        return Ok(());
    }
    let slow = mixtures.iter().any(|mixture| mixture.preset() == Preset::Paper);
    let (boards, mixtures) =
        (args.n.unwrap_or(if slow { 40 } else { 500 }), mixtures.iter().collect::<Vec<_>>());
    let evaluation =
        with_progress(|progress| tiles::evaluate(&mixtures, boards as usize, args.seed, progress))?;
    files::print(|out| {
        if args.json { files::json(out, &evaluation) } else { writeln!(out, "{evaluation}") }
    })
}

fn print_beams(
    out: &mut dyn std::io::Write,
    title: &str,
    scores: &[BeamScore],
) -> std::io::Result<()> {
    writeln!(out, "{title}\nbeam width  solved  mean length  optimal  ms a board")?;
    scores.iter().try_for_each(
        |BeamScore { width, solved, length, optimal, milliseconds, .. }| {
            let percent = |share: f64| format!("{:.1}%", 100.0 * share);
            let (solved, optimal) = (percent(*solved), optimal.map_or("unknown".into(), percent));
            let length = length.map_or("none".into(), |length| format!("{length:.2}"));
            writeln!(
                out,
                "{width:>10}  {solved:>6}  {length:>11}  {optimal:>7}  {milliseconds:>10.1}"
            )
        },
    )
}
