use anyhow::{Context, Result};
use ethogram::Population;
use ethogram::log::{append_table, write_table};
use ethogram::synth::Simulation;

use super::{ModelFile, answer, check_set_once};
use crate::files::{Destination, OutFile};
use crate::input::Running;
use crate::terminal::{counted, note, warn, with_progress};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    model: ModelFile,
    /// The number of new cases [default: 1000, or all that arrive before --until; with --continue alone, none]
    #[arg(short, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    n: Option<u32>,
    /// When cases begin to arrive, such as 2024-03-01T08:00 [default: the start of the fitted log]
    #[arg(long, value_name = "TIME")]
    start: Option<String>,
    /// When they stop arriving; each still runs to its end
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    /// Multiplies the rate at which they arrive
    #[arg(long, value_name = "FACTOR", allow_negative_numbers = true)]
    rate: Option<f64>,
    /// Runs only this type, by name or number. Repeat it as NAME=WEIGHT for a mix
    #[arg(long = "type", value_name = "NAME")]
    types: Vec<String>,
    /// Fixes an input's value, or the rounds of a decision point; `show` lists them
    #[arg(long, value_name = "DECISION=VALUE", value_parser = answer)]
    set: Vec<(String, String)>,
    #[command(flatten)]
    out: OutFile,
    /// The seed of all randomness
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    running: Running,
}

pub(crate) fn run(args: Args) -> Result<()> {
    check_set_once(&args.set);
    let (mut population, path) = (args.model.load()?, args.model.path());
    let running = args.running.input();
    let destination =
        args.out.claim(running.iter().flat_map(|input| &input.logs).chain([&path]))?;
    let log =
        running.map(|input| args.model.read(&population, &input, input.options())).transpose()?;
    if let Some(log) = &log {
        population = population.at_present();
        warn(&ethogram::mismatches(&population, &log.observations));
    }
    let prepare = || {
        let mut simulation = Simulation::new(&population);
        if let Some(log) = &log {
            simulation = simulation.continuing(&log.observations);
        }
        if !args.types.is_empty() {
            simulation =
                simulation.mix(args.types.iter().map(|text| weighted_type(text, &population)))?;
        }
        simulation = args.start.iter().try_fold(simulation, |own, time| own.start(time))?;
        simulation = args.until.iter().try_fold(simulation, |own, time| own.until(time))?;
        simulation = args.rate.into_iter().try_fold(simulation, Simulation::rate)?;
        args.set
            .iter()
            .try_fold(simulation, |simulation, (name, value)| simulation.set(name, value))
    };
    let simulation = prepare().with_context(|| args.model.name())?;
    let cases = args.n.unwrap_or(match (&args.until, &log) {
        (Some(_), _) => u32::MAX,
        (None, Some(_)) => 0,
        (None, None) => 1000,
    });
    write(simulation, cases, args.seed, destination)
}

/// Writes the cases as they are drawn.
pub(crate) fn write(
    mut simulation: Simulation,
    cases: u32,
    seed: u64,
    destination: Destination,
) -> Result<()> {
    let (mut events, mut written_cases) = (0, 0);
    let mut failure = None;
    let written = with_progress(|progress| {
        let batches = simulation.batches(cases as usize, seed, progress)?;
        destination.write(|out| {
            for (index, batch) in batches.enumerate() {
                let batch = batch.map_err(|error| {
                    failure = Some(error);
                    std::io::ErrorKind::Other
                })?;
                let write = if index == 0 { write_table } else { append_table };
                write(&batch, &mut *out)?;
                (events, written_cases) =
                    (events + batch.event_count(), written_cases + batch.case_count());
            }
            Ok(())
        })
    });
    failure.map_or(written, |error| Err(error.into()))?;
    note(format_args!("wrote {} in {}", counted(events, "event"), counted(written_cases, "case")));
    Ok(())
}

/// A name may hold `=` itself, so the whole text is tried first.
fn weighted_type<'a>(text: &'a str, population: &'a Population) -> (&'a str, f64) {
    let weighted =
        text.rsplit_once('=').and_then(|(name, weight)| Some((name, weight.parse().ok()?)));
    let (name, weight) =
        weighted.filter(|_| population.type_named(text).is_none()).unwrap_or((text, 1.0));
    (type_name(name, population), weight)
}

/// The type with this name, or else with this number, counted from 1.
pub(crate) fn type_name<'a>(text: &'a str, population: &'a Population) -> &'a str {
    let Ok(found) = population.find_type(text) else { return text };
    let numbered =
        text.parse::<usize>().ok().and_then(|own| population.types().get(own.checked_sub(1)?));
    if let Some(numbered) = numbered.filter(|own| own.name != population[found].name) {
        note(format_args!(
            "note: the type named {text:?} is taken; for type number {text}, give its name, {:?}",
            numbered.name
        ));
    }
    &population[found].name
}
