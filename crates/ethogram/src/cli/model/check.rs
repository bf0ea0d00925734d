use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use ethogram::log::Options;
use ethogram::synth::Distances;
use ethogram::{Check, Settings};

use super::ModelFile;
use crate::files;
use crate::input::Input;
use crate::terminal::{counted, printable, with_progress};

#[derive(clap::Args)]
#[command(
    override_usage = "ethogram check [OPTIONS] <MODEL> <LOG>...\n       ethogram check [OPTIONS] --holdout <LOG>...",
    mut_arg("logs", |logs| logs.value_name("FILE").help("A model.json or its folder, and then the log; with --holdout, only the log"))
)]
pub(crate) struct Args {
    /// Fits a model to one half of the log, and checks it on the other
    #[arg(long)]
    holdout: bool,
    /// With --holdout, the number of types [default: chosen from the log]
    #[arg(long, value_name = "N", requires = "holdout", value_parser = clap::value_parser!(u16).range(1..=256))]
    types: Option<u16>,
    /// The seed of all randomness
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Prints the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: Input,
}

pub(crate) fn run(mut args: Args) -> Result<()> {
    let logs = &mut args.input.logs;
    let is_model = |path: &PathBuf| ethogram::load(path).is_ok();
    if logs.len() < 2 && !args.holdout {
        crate::bad_usage("give a model and then a log, or --holdout and a log");
    }
    // With --holdout, a model in front says how to read the log and how many types to find.
    let has_model = !args.holdout || (logs.len() > 1 && is_model(&logs[0]));
    let model = has_model.then(|| ModelFile { model: logs.remove(0) });
    let population = model.as_ref().map(ModelFile::load).transpose()?;
    let mut options = Options { order_only: false, ..args.input.options() };
    if let Some((model, population)) = model.as_ref().zip(population.as_ref()) {
        options = ethogram::log_options_for(population, options).with_context(|| model.name())?;
    }
    let observations = args.input.read(&options)?.observations;
    let check = with_progress(|progress| match &population {
        Some(population) if !args.holdout => {
            ethogram::check(population, &observations, args.seed, progress)
        }
        _ => {
            let types =
                args.types.map(usize::from).or(population.as_ref().map(|own| own.types().len()));
            let settings =
                Settings { method: ethogram::Method::Mixture { types }, seed: args.seed };
            ethogram::check_holdout(&observations, &settings, progress)
        }
    })?;
    files::print(|out| {
        if args.json { files::json(out, &check) } else { print(out, &check, args.holdout) }
    })
}

fn print(out: &mut dyn Write, check: &Check, holdout: bool) -> io::Result<()> {
    const SHOWN: usize = 8;
    let which = if holdout { "that the model was not fitted to" } else { "of the log" };
    writeln!(
        out,
        "Distance from {} {which}, from 0 (alike) to 1\n",
        counted(check.cases, "real case")
    )?;
    writeln!(out, "{:20}{:>12}{:>15}{:>12}", "", "this model", "average graph", "real cases")?;
    let [model, average, real] = [check.model, check.average_graph, check.other_half].map(rows);
    for (place, (name, own)) in
        model.into_iter().enumerate().filter(|&(place, _)| real[place].1.is_some())
    {
        let [own, average, real] = [own, average[place].1, real[place].1]
            .map(|own| own.map_or("-".into(), |own| format!("{own:.3}")));
        writeln!(out, "{name:20}{own:>12}{average:>15}{real:>12}")?;
    }
    writeln!(out, "\nThe last column is noise, which no model can be expected to beat.\n")?;
    if let Some((first, _)) = check.unseen.first() {
        let events: u64 = check.unseen.iter().map(|(_, count)| count).sum();
        let (actions, events) = (counted(check.unseen.len(), "action"), counted(events, "event"));
        let such = if check.unseen.len() > 1 { "such as " } else { "" };
        writeln!(
            out,
            "The log has {actions} that the model never takes, in {events}: {such}{}.",
            printable(&format!("{first:?}"))
        )?;
    }
    if check.misses.is_empty() && check.noise > 0.5 {
        writeln!(out, "The log has too few cases to tell whether the model is good.")?;
    } else if check.misses.is_empty() {
        let (measures, gap) = (counted(check.measures, "measure"), 100.0 * check.noise);
        writeln!(
            out,
            "No miss was found in {measures}. With this many cases, one of under {gap:.0} points could hide."
        )?;
    } else {
        writeln!(
            out,
            "The model misses in {} of {}. The largest:",
            check.misses.len(),
            counted(check.measures, "measure")
        )?;
        check
            .misses
            .iter()
            .take(SHOWN)
            .try_for_each(|miss| writeln!(out, "  {}", printable(&miss.text)))?;
    }
    if !holdout {
        writeln!(
            out,
            "\nA log that the model was fitted to flatters it; --holdout tests on cases that it has not seen."
        )?;
    }
    Ok(())
}

fn rows(own: Distances) -> [(&'static str, Option<f64>); 8] {
    [
        ("lengths", Some(own.lengths)),
        ("actions", Some(own.actions)),
        ("triples", Some(own.triples)),
        ("waits", own.waits),
        ("durations", own.durations),
        ("case duration", own.case_duration),
        ("time of day", own.time_of_day),
        ("time until actions", own.time_until),
    ]
}
