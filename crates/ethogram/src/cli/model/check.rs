use anyhow::{Context, Result};
use ethogram::synth::Distances;

use super::ModelFile;
use crate::files;
use crate::input::Input;
use crate::terminal::{counted, with_progress};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    model: ModelFile,
    /// The seed of all randomness
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Prints the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: Input,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let population = args.model.load()?;
    let options = ethogram::log_options_for(&population, args.input.options());
    let log = args.input.read(&options.with_context(|| args.model.name())?)?;
    let check = with_progress(|progress| {
        ethogram::check(&population, &log.observations, args.seed, progress)
    })?;
    files::print(|out| {
        if args.json {
            return files::json(out, &check);
        }
        writeln!(
            out,
            "Distance from {} of the log, from 0 (alike) to 1\n",
            counted(check.cases, "real case")
        )?;
        writeln!(out, "{:22}{:>9}{:>9}{:>9}{:>9}", "", "lengths", "actions", "triples", "waits")?;
        for (name, distances) in [
            ("this model", check.model),
            ("one average graph", check.average_graph),
            ("other real cases", check.other_half),
        ] {
            let Distances { lengths, actions, triples, waits, .. } = distances;
            writeln!(
                out,
                "{name:22}{lengths:9.3}{actions:9.3}{triples:9.3}{:>9}",
                waits.map_or("-".into(), |waits| format!("{waits:.3}"))
            )?;
        }
        writeln!(out, "\nThe last row is noise: a model that close cannot be told from the log.")
    })
}
