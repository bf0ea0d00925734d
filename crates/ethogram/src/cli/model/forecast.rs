use anyhow::{Context, Result};
use ethogram::{ForecastSettings, Forecaster};

use super::ModelFile;
use crate::files::OutFile;
use crate::input::Input;
use crate::terminal::{warn, with_progress};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    model: ModelFile,
    #[command(flatten)]
    out: OutFile,
    /// Adds the chance that this action is still to come. It can be repeated
    #[arg(long = "outcome", value_name = "ACTION", allow_hyphen_values = true)]
    outcomes: Vec<String>,
    /// Replays the log, with a row after each event and the surprise of what came next
    #[arg(long)]
    each_step: bool,
    #[command(flatten)]
    input: Input,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let population = args.model.load()?;
    let destination = args.out.claim(args.input.logs.iter().chain([&args.model.path()]))?;
    let log = args.model.read(&population, &args.input, args.input.options())?;
    let forecaster = Forecaster::new(&population);
    let settings = ForecastSettings { outcomes: args.outcomes, each_step: args.each_step };
    let forecasts = with_progress(|progress| {
        ethogram::forecast(&forecaster, &log.observations, &settings, progress)
    })
    .with_context(|| args.model.name())?;
    warn(&forecasts.warnings);
    destination.write(|out| forecasts.write_csv(out))
}
