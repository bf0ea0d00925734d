use std::collections::BTreeSet;

use anyhow::{Context, Result};
use ethogram::log::{Log, Options};
use ethogram::{Assignments, Population};

use super::ModelFile;
use crate::files::OutFile;
use crate::input::Input;
use crate::terminal::{counted, note};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    model: ModelFile,
    #[command(flatten)]
    out: OutFile,
    #[command(flatten)]
    input: Input,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let (population, destination) =
        (args.model.load()?, args.out.claim(args.input.logs.iter().chain([&args.model.path()]))?);
    let (log, assignments) =
        read_and_assign(&args.model, &population, &args.input, args.input.options())?;
    destination.write(|out| assignments.write_csv(&population, &log.observations, out))
}

/// Reads a log with whichever of the model's inputs it has, and says what does not match.
pub(crate) fn read_and_assign(
    file: &ModelFile,
    population: &Population,
    input: &Input,
    options: Options,
) -> Result<(Log, Assignments)> {
    let inputs: BTreeSet<&String> = population
        .types()
        .iter()
        .flat_map(|kind| &kind.model.details().inputs)
        .map(|input| &input.name)
        .collect();
    let wanted =
        options.context.is_empty().then(|| inputs.iter().map(|&name| name.clone()).collect());
    let log = input.read(&Options { context_if_present: wanted.unwrap_or_default(), ..options })?;
    let present = |name: &String| {
        log.observations
            .context()
            .iter()
            .any(|column| column.name().to_lowercase() == name.to_lowercase())
    };
    for name in inputs.into_iter().filter(|name| !present(name)) {
        note(format_args!(
            "note: the log has no column {name:?}, so rules that ask about it give way to the plain graph"
        ));
    }
    let unknown: Vec<&str> = log
        .observations
        .actions()
        .names()
        .filter(|name| population.actions().id(name).is_none())
        .collect();
    if let Some(first) = unknown.first() {
        note(format_args!(
            "note: the model has never seen {} of the log, such as {first:?}",
            counted(unknown.len(), "action")
        ));
    }
    let assignments =
        ethogram::assign(population, &log.observations).with_context(|| file.name())?;
    if assignments.by_models {
        note(
            "note: the models were edited or have no classifier, so each case goes to the type whose model explains it best",
        );
    }
    Ok((log, assignments))
}
