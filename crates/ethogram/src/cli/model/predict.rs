use anyhow::Result;

use super::ModelFile;
use crate::files;
use crate::terminal::{printable, warn};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    model: ModelFile,
    /// The actions so far, one argument each
    #[arg(value_name = "ACTION")]
    actions: Vec<String>,
    /// Prints the result as JSON, with every type and action
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let population = args.model.load()?;
    let prediction = ethogram::predict(&population, &args.actions);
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
        Ok(())
    })
}
