use anyhow::Result;
use ethogram::graph::{ActionId, Scorer};
use serde_json::json;

use super::ModelFile;
use crate::files;
use crate::terminal::{note, printable};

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
    let actions = population.actions();
    if population.types().iter().any(|kind| !kind.model.details().inputs.is_empty()) {
        note(
            "note: outside inputs are not known here, so rules that ask about one give way to the plain graph",
        );
    }
    let id = |name: &String| {
        actions.id(name.trim()).unwrap_or_else(|| {
            note(format_args!("note: the model has never seen {name:?}"));
            ActionId::new(actions.len())
        })
    };
    let forecast =
        Scorer::new(&population).forecast(&args.actions.iter().map(id).collect::<Vec<_>>());
    let mut types: Vec<(&str, f64)> =
        population.types().iter().map(|kind| &*kind.name).zip(forecast.posterior).collect();
    types.sort_by(|a, b| b.1.total_cmp(&a.1));
    let next = forecast.next.iter().map(|&(to, chance)| (actions.node_name(to), chance));
    files::print(|out| {
        if args.json {
            let types: Vec<_> = types
                .iter()
                .map(|(name, chance)| json!({"name": name, "probability": chance}))
                .collect();
            let next: Vec<_> =
                next.map(|(name, chance)| json!({"action": name, "probability": chance})).collect();
            return files::json(
                out,
                &json!({"types": types, "next": next, "unknown": forecast.unknown}),
            );
        }
        let next = next.map(|(name, chance)| (name.unwrap_or("(end)"), chance)).collect();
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
