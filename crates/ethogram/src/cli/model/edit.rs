use std::path::PathBuf;

use anyhow::{Context, Result};
use ethogram::output::FIT_FILES;
use ethogram::{Edits, Population};

use super::{ModelFile, answer};
use crate::files::{self, Destination};
use crate::terminal::{note, with_progress};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("edits").required(true).multiple(true))]
pub(crate) struct Args {
    #[command(flatten)]
    model: ModelFile,
    /// Renames an action or a type
    #[arg(long, value_name = "OLD=NEW", group = "edits")]
    rename: Vec<String>,
    /// Makes one type of several, by name or number, with the name of the first
    #[arg(long, value_name = "A,B", group = "edits")]
    merge: Vec<String>,
    /// Lets cases skip an action, and go on as they would have after it
    #[arg(long, value_name = "ACTION", group = "edits")]
    remove: Vec<String>,
    /// Multiplies how often an action is done in a case
    #[arg(long, value_name = "ACTION=FACTOR", value_parser = weighted, group = "edits")]
    scale: Vec<(String, f64)>,
    /// Sets a type's share, as 0.3 or 30%. If all types are named, any weights do
    #[arg(long, value_name = "TYPE=WEIGHT", value_parser = weighted, group = "edits")]
    share: Vec<(String, f64)>,
    /// Renames, removes and scales actions in this type alone
    #[arg(long = "type", value_name = "NAME")]
    kind: Option<String>,
    /// The model file to write, or - for standard output
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Replaces the file if it exists, even if it is MODEL
    #[arg(long)]
    force: bool,
    /// Prints the effect as JSON
    #[arg(long)]
    json: bool,
}

fn weighted(text: &str) -> Result<(String, f64), String> {
    let (name, value) = answer(text)?;
    let (number, unit) = value.strip_suffix('%').map_or((&*value, 1.0), |own| (own.trim(), 100.0));
    let number = number.parse::<f64>().ok().filter(|own| own.is_finite());
    Ok((name, number.ok_or(format!("{value:?} is no number; write it like 2, 0.3 or 30%"))? / unit))
}

pub(crate) fn run(args: Args) -> Result<()> {
    let is_piped = args.out == *"-";
    if is_piped && args.json {
        crate::bad_usage("--json and --out - cannot share standard output; give --out a file");
    }
    let names_folder = args.out.to_string_lossy().ends_with(std::path::is_separator);
    let path =
        if names_folder { args.out.join(FIT_FILES[0]) } else { ethogram::model_path(&args.out) };
    let destination = Destination::claim(&path, args.force)?;
    let population = args.model.load()?;
    let edits = Edits {
        rename: args.rename.iter().map(|text| renaming(text, &population)).collect(),
        merge: args.merge.iter().map(|text| type_list(text, &population)).collect(),
        remove: args.remove,
        scale: args.scale,
        share: args.share,
        only_type: args.kind,
    };
    let edited = with_progress(|progress| ethogram::edit(&population, &edits, progress))
        .with_context(|| args.model.name())?;
    destination.write(|out| edited.population.write_json(out))?;
    let beside = FIT_FILES[1..].iter().map(|name| path.with_file_name(name));
    for stale in beside.filter(|own| path.ends_with(FIT_FILES[0]) && own.exists()) {
        note(format_args!(
            "note: {} is still of the earlier model; `assign` and `report` make new ones",
            stale.display()
        ));
    }
    let effect = &edited.effect;
    match (is_piped, args.json) {
        (true, _) => effect.to_string().lines().for_each(note),
        (_, true) => files::print(|out| files::json(out, effect))?,
        _ => files::print(|out| writeln!(out, "{effect}\nWrote {}", path.display()))?,
    }
    Ok(())
}

/// A name may have an `=` in it.
fn renaming(text: &str, population: &Population) -> (String, String) {
    let cuts = || text.match_indices('=').map(|(at, _)| (text[..at].trim(), text[at + 1..].trim()));
    let is_known =
        |old: &str| population.actions().id(old).is_some() || population.type_named(old).is_some();
    match cuts().rfind(|(old, _)| is_known(old)).or(cuts().next()) {
        Some((old, new)) => (old.into(), new.into()),
        None => crate::bad_usage(&format!("--rename {text:?}: write it as OLD=NEW")),
    }
}

/// A name may have a comma in it, so the longest that fits is taken.
fn type_list(text: &str, population: &Population) -> Vec<String> {
    let (mut names, mut rest) = (Vec::new(), text.trim());
    while !rest.is_empty() {
        let ends = || rest.match_indices(',').map(|(at, _)| at).chain([rest.len()]);
        let known = ends().rfind(|&end| population.find_type(rest[..end].trim()).is_ok());
        let (name, others) = rest.split_at(known.or(ends().next()).unwrap_or_default());
        names.push(name.trim().to_owned());
        rest = others.strip_prefix(',').unwrap_or(others).trim();
    }
    names
}
