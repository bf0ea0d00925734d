use anyhow::{Context, Result};
use ethogram::log::{Log, Options};
use ethogram::{Assignments, Population};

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
    /// Adds each case's chance of every type
    #[arg(long)]
    chances: bool,
    #[command(flatten)]
    input: Input,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let (population, destination) =
        (args.model.load()?, args.out.claim(args.input.logs.iter().chain([&args.model.path()]))?);
    let (log, assignments) =
        read_and_assign(&args.model, &population, &args.input, args.input.options())?;
    let observations = &log.observations;
    let chances =
        || with_progress(|progress| ethogram::chances(&population, observations, progress));
    let chances = args.chances.then(chances).transpose()?.unwrap_or_default();
    destination.write(|out| assignments.write_csv_with(&population, observations, &chances, out))
}

/// Reads a log and places its cases, and says what does not match.
pub(crate) fn read_and_assign(
    file: &ModelFile,
    population: &Population,
    input: &Input,
    options: Options,
) -> Result<(Log, Assignments)> {
    let log = file.read(population, input, options)?;
    let assignments =
        with_progress(|progress| ethogram::assign(population, &log.observations, progress))
            .with_context(|| file.name())?;
    warn(&assignments.warnings);
    Ok((log, assignments))
}
