use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ethogram::log::Options;
use ethogram::output::{FIT_FILES, Staging};
use ethogram::{Fit, Method, Settings};
use serde_json::json;

use crate::files::{self, Destination};
use crate::input::Input;
use crate::terminal::{command_line, note, warn, with_progress};
use crate::types::print_types;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The number of types [default: chosen from the log]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    types: Option<u16>,
    /// Takes given groups for the types: a column, does:ACTION, began:month or began:DATE
    #[arg(long, value_name = "COLUMN", conflicts_with_all = ["types", "method", "bandwidth"])]
    by: Option<String>,
    /// mixture, or MAGIC CLASS with kmeans or mean-shift
    #[arg(long, default_value = "mixture")]
    method: String,
    /// The width of mean shift's kernel [default: estimated]
    #[arg(long, value_name = "H", value_parser = positive, allow_negative_numbers = true)]
    bandwidth: Option<f64>,
    /// Finds the types from the actions alone, so that fast and slow cases are one type
    #[arg(long)]
    no_pace: bool,
    /// Keeps at most N rules in all decision points, the most useful, and says what that costs
    #[arg(long, value_name = "N")]
    rules: Option<usize>,
    /// Also writes each case's MAGIC CLASS vector, as CSV
    #[arg(long, value_name = "FILE")]
    vectors: Option<PathBuf>,
    /// Shows how the types differ in these columns, or in does:ACTION or began:month. No fit reads them
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    describe: Vec<String>,
    /// The folder to write [default: a new one, named after the log]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The cases whose ids and actions the report holds: sample, all or none
    #[arg(long, value_name = "WHICH", default_value = "sample", conflicts_with = "no_report")]
    cases: ethogram::HeldCases,
    /// Writes no report
    #[arg(long)]
    no_report: bool,
    /// Replaces files that exist
    #[arg(long)]
    force: bool,
    /// The seed of all randomness
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Prints the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: Input<crate::input::ForCases>,
}

pub(crate) fn positive(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|value: &f64| *value > 0.0 && value.is_finite())
        .ok_or_else(|| "give a number above 0".into())
}

pub(crate) fn run(args: Args) -> Result<()> {
    let settings = args.settings();
    let free_folders =
        || folder_names(&args.input.logs[0]).filter(|own| own.symlink_metadata().is_err());
    let mut folder = args.out.clone().or_else(|| free_folders().next()).unwrap_or_default();
    let outputs = |folder: &Path| -> Vec<PathBuf> {
        FIT_FILES.iter().map(|name| folder.join(name)).chain(args.vectors.clone()).collect()
    };
    files::check_distinct(args.input.logs.iter().chain(&outputs(&folder)));
    let mut staging = Staging::new(&folder, &FIT_FILES, args.force)?;
    let vectors =
        args.vectors.as_ref().map(|path| Destination::claim(path, args.force)).transpose()?;

    let log = args.input.read(&Options {
        attributes: args.describe.clone(),
        by: args.by.clone(),
        order_only: false,
        ..args.input.options()
    })?;
    let observations = &log.observations;
    args.cases.check(observations)?;
    let fit = with_progress(|progress| {
        ethogram::fit_with_budget(observations, &settings, args.rules, progress)
    })
    .with_context(|| args.input.name())?;
    warn(&fit.warnings);
    if args.by.is_some() {
        note(
            "note: given groups always differ a little; `compare` says where that is more than chance",
        );
    }

    let write = || {
        staging.write(0, |out| fit.population.write_json(out))?;
        staging.write(1, |out| fit.assignments.write_csv(&fit.population, observations, out))
    };
    let describe = || {
        let page = || {
            with_progress(|progress| {
                ethogram::report(
                    &fit.population,
                    &log,
                    &fit.assignments,
                    args.cases,
                    &command_line(),
                    progress,
                )
            })
        };
        (
            ethogram::overview(&fit.population, observations, &fit.assignments),
            (!args.no_report).then(page),
        )
    };
    let (written, (overview, page)) = rayon::join(write, describe);
    written?;
    match page {
        Some(Ok(page)) => staging.write(2, |out| out.write_all(page.as_bytes()))?,
        // The models are worth more than the page.
        Some(Err(error)) => note(format_args!("note: the report could not be made: {error}")),
        None => {}
    }
    match args.out {
        Some(_) => staging.commit()?,
        None => folder = staging.commit_to_new(free_folders())?,
    }
    if let Some(vectors) = vectors {
        vectors.write(|out| ethogram::write_vectors(observations, out))?;
    }

    let files: Vec<String> = outputs(&folder)
        .iter()
        .filter(|path| path.exists())
        .map(|path| path.display().to_string())
        .collect();
    if args.vectors.as_ref().is_some_and(|path| path == Path::new("-")) {
        // Standard output is taken.
        return Ok(print_types(&mut io::stderr(), &fit, &overview, &files)?);
    }
    files::print(|out| {
        if !args.json {
            return print_types(out, &fit, &overview, &files);
        }
        let Fit { stability, evidence, bandwidth, budget, .. } = &fit;
        let mut types = json!(overview.types);
        for index in 0..overview.types.len() {
            types[index]["stability"] = json!(stability.get(index));
            let cases = fit
                .assignments
                .cases
                .iter()
                .enumerate()
                .filter(|(_, own)| own.type_id.index() == index);
            types[index]["time"] =
                json!(ethogram::synth::TimeUse::of(observations, cases.map(|(case, _)| case)));
        }
        files::json(
            out,
            &json!({"types": types, "attributes": overview.attributes, "labels": overview.labels, "evidence": evidence, "bandwidth": bandwidth, "budget": budget, "files": files}),
        )
    })
}

impl Args {
    fn settings(&self) -> Settings {
        let method = Method::named(&self.method, self.types.map(usize::from), self.bandwidth);
        let method =
            method.unwrap_or_else(|error| crate::bad_usage(&crate::advice::error(&error.into())));
        if self.out.as_ref().is_some_and(|out| out == "-") {
            crate::bad_usage(
                "fit writes a folder, so --out cannot be -; use --json for a result on standard output",
            );
        }
        if self.json && self.vectors.as_ref().is_some_and(|path| path == "-") {
            crate::bad_usage(
                "--json and --vectors - cannot share standard output; give --vectors a file",
            );
        }
        let method = if self.no_pace { method.without_timing() } else { method };
        Settings { method, seed: self.seed }
    }
}

/// `ward`, `ward-2` and so on for `logs/ward.csv.gz`.
fn folder_names(log: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let log = if log.extension().is_some_and(|extension| extension == "gz") {
        log.with_extension("")
    } else {
        log.to_owned()
    };
    let stem = log
        .file_stem()
        .filter(|stem| *stem != "-")
        .map_or("types".into(), |stem| stem.to_string_lossy().into_owned());
    let numbered = move |number: u32| {
        PathBuf::from(if number == 1 { stem.clone() } else { format!("{stem}-{number}") })
    };
    (1..).map(numbered)
}
