use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::ValueEnum;
use ethogram::heuristics::tiles::{self, Preset, TileMixture, Training};
use ethogram::output::write_file;
use ethogram::puzzle::{Puzzle, Size};

use super::Goal;
use crate::files::{self, Destination, OutFile};
use crate::terminal::{counted, note, with_progress};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The width and height, as in 3x3
    #[arg(long, value_name = "WxH")]
    size: Size,
    /// The most solved boards for a mixture to learn from [default up to 12 cells: 10000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(10..=1_000_000))]
    samples: Option<u32>,
    /// Takes them from a file that `puzzle sample` wrote, instead of drawing them
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// The mixture's configuration
    #[arg(long)]
    preset: Option<PresetName>,
    /// Trains a network for beam search, for this many steps [default above 12 cells: 50000]
    #[arg(long, value_name = "N", conflicts_with_all = ["samples", "from", "preset"], value_parser = clap::value_parser!(u32).range(1..))]
    steps: Option<u32>,
    #[command(flatten)]
    goal: Goal,
    #[command(flatten)]
    out: OutFile,
    /// The seed of all randomness
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum PresetName {
    /// Ours
    Default,
    /// The paper's, however badly it does
    Paper,
}

pub(super) fn run(args: Args) -> Result<()> {
    let (puzzle, destination) =
        (Puzzle::new(args.goal.board(args.size)?), args.out.claim(&args.from)?);
    let (too_large, began) = (args.size.cells() > TileMixture::MOST_CELLS, Instant::now());
    if too_large && (args.samples.is_some() || args.from.is_some() || args.preset.is_some()) {
        crate::bad_usage(&format!(
            "--samples, --from and --preset are for boards of up to {} cells; {} trains by --steps",
            TileMixture::MOST_CELLS,
            args.size
        ));
    }
    let learned = match args.steps.or(too_large.then_some(50_000)) {
        Some(steps) => network(&args, steps as usize, destination)?,
        None => mixture(&args, &puzzle, destination)?,
    };
    let seconds = began.elapsed().as_secs_f64();
    note(format_args!(
        "learned from {learned} in {seconds:.1} s; wrote {}",
        args.out.path.display()
    ));
    Ok(())
}

fn mixture(args: &Args, puzzle: &Puzzle, destination: Destination) -> Result<String> {
    let preset =
        if args.preset == Some(PresetName::Paper) { Preset::Paper } else { Preset::Default };
    let most = args.samples.unwrap_or(10_000) as usize;
    let mut samples = match &args.from {
        Some(path) => tiles::read_samples(&files::read_text(path)?, puzzle)
            .with_context(|| path.display().to_string())?,
        None => with_progress(|progress| {
            tiles::draw_samples(puzzle, most, preset.spread(), args.seed, progress)
        })?,
    };
    samples.truncate(most);
    let trained =
        with_progress(|progress| TileMixture::train(puzzle, samples, preset, args.seed, progress))?;
    destination.write(|out| out.write_all(trained.to_json().as_bytes()))?;
    Ok(counted(trained.samples().len(), "board"))
}

fn network(args: &Args, steps: usize, destination: Destination) -> Result<String> {
    const BETWEEN_CHECKPOINTS: Duration = Duration::from_secs(30);
    let mut training = Training::new(args.size, steps, args.seed);
    let checkpoint = matches!(destination, Destination::File(_))
        .then(|| args.out.path.with_added_extension("checkpoint"));
    if let Some(path) = checkpoint.as_ref().filter(|path| path.exists()) {
        let advice =
            |error| anyhow::anyhow!("{}: {error}; delete it to start again", path.display());
        training.resume(&files::read_text(path)?).map_err(advice)?;
        note(format_args!("resuming {} at step {}", path.display(), training.steps_taken()));
    }
    with_progress(|progress| {
        let mut saved = Instant::now();
        while !training.is_finished() {
            let tenths = 10 * training.steps_taken() / steps;
            training.advance()?;
            let stage = format!("training: step {} of {steps}", training.steps_taken());
            if 10 * training.steps_taken() / steps > tenths {
                crate::terminal::note_unless_terminal(&stage);
            }
            progress.report(&stage)?;
            if let Some(path) =
                checkpoint.as_ref().filter(|_| saved.elapsed() > BETWEEN_CHECKPOINTS)
            {
                write_file(path, true, |out| out.write_all(training.checkpoint().as_bytes()))?;
                saved = Instant::now();
            }
        }
        anyhow::Ok(())
    })?;
    destination.write(|out| out.write_all(&training.network().to_bytes()))?;
    match checkpoint.map(|path| (std::fs::remove_file(&path), path)) {
        Some((Err(error), path)) if error.kind() != ErrorKind::NotFound => {
            Err(error).with_context(|| path.display().to_string())
        }
        _ => Ok(counted(steps, "step")),
    }
}
