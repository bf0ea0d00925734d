use anyhow::{Context, Result};
use ethogram::{Forecaster, LiveCase, wait_in_words};

use super::{ModelFile, answer, check_set_once};
use crate::files;
use crate::terminal::{printable, warn};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    model: ModelFile,
    /// The actions so far, one argument each
    #[arg(value_name = "ACTION")]
    actions: Vec<String>,
    /// Gives an input's value; `show` lists the inputs. It can be repeated
    #[arg(long, value_name = "INPUT=VALUE", value_parser = answer)]
    set: Vec<(String, String)>,
    /// Adds the chance that this action is still to come. It can be repeated
    #[arg(long = "outcome", value_name = "ACTION", allow_hyphen_values = true)]
    outcomes: Vec<String>,
    /// Prints the result as JSON, with every type and action
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    check_set_once(&args.set);
    let forecaster = Forecaster::new(&args.model.load()?);
    let case = LiveCase {
        actions: args.actions,
        inputs: args.set,
        outcomes: args.outcomes,
        ..LiveCase::default()
    };
    let prediction =
        ethogram::predict_case(&forecaster, &case).with_context(|| args.model.name())?;
    warn(&prediction.warnings);
    files::print(|out| {
        if args.json {
            return files::json(out, &prediction);
        }
        let types: Vec<_> =
            prediction.types.iter().map(|kind| (kind.name, kind.probability)).collect();
        let next = prediction
            .next
            .iter()
            .map(|next| (next.action.unwrap_or("(end)"), next.probability))
            .collect();
        for (heading, chances) in [("type", types), ("next", next)] {
            for (rank, (name, chance)) in chances
                .into_iter()
                .take(6)
                .enumerate()
                .filter(|&(rank, (_, chance))| rank == 0 || chance >= 0.005)
            {
                writeln!(
                    out,
                    "{:4}{:7.1}%  {}",
                    if rank == 0 { heading } else { "" },
                    100.0 * chance,
                    printable(name)
                )?;
            }
        }
        for outcome in &prediction.reaches {
            let name = printable(outcome.action.unwrap_or_default());
            writeln!(out, "still to come: {name}, {:.1}%", 100.0 * outcome.probability)?;
        }
        if let Some(left) = prediction.remaining {
            let [median, low, high] = [left.median, left.low, left.high].map(wait_in_words);
            writeln!(out, "time left: {median}, and in 80% of such cases {low} to {high}")?;
        }
        Ok(())
    })
}
