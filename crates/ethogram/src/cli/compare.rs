use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use ethogram::GroupComparison;
use ethogram::log::Options;

use crate::files::{self, Destination};
use crate::input::{ForCases, Input};
use crate::terminal::{command_line, counted, note, printable, with_progress};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The groups: a column, does:ACTION, began:month (or day, week, quarter, year) or began:DATE
    #[arg(long, value_name = "COLUMN")]
    by: String,
    /// Also writes a page with the difference graph
    #[arg(long, value_name = "FILE.html")]
    out: Option<PathBuf>,
    /// Replaces the page if it exists
    #[arg(long)]
    force: bool,
    /// Lists every difference, and not only the strongest
    #[arg(long)]
    all: bool,
    /// Prints the result as JSON, with every difference
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: Input<ForCases>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let page_is_printed = args.out.as_ref().is_some_and(|path| path == "-");
    if args.json && page_is_printed {
        crate::bad_usage("--json and --out - cannot share standard output; give --out a file");
    }
    files::check_distinct(args.input.logs.iter().chain(&args.out));
    let page = args.out.as_ref().map(|path| Destination::claim(path, args.force)).transpose()?;
    let log = args.input.read(&Options {
        by: Some(args.by),
        order_only: false,
        ..args.input.options()
    })?;
    let comparison = with_progress(|progress| ethogram::compare(&log.observations, progress))
        .with_context(|| args.input.name())?;
    if let Some(notice) = comparison.notice() {
        note(format_args!("note: {notice}; if no case is open, say so with --finished"));
    }
    if let Some(page) = page {
        page.write(|out| {
            out.write_all(ethogram::comparison_page(&comparison, &log, &command_line()).as_bytes())
        })?;
    }
    files::print(|out| match (page_is_printed, args.json) {
        (true, _) => Ok(()),
        (_, true) => files::json(out, &comparison),
        _ => print(out, &comparison, args.all),
    })
}

fn print(out: &mut dyn Write, comparison: &GroupComparison, all: bool) -> io::Result<()> {
    const SHOWN: usize = 15;
    for group in &comparison.groups {
        writeln!(out, "{}: {}", printable(&group.name), counted(group.cases, "case"))?;
    }
    writeln!(out, "\n{}", comparison.verdict())?;
    let differences = &comparison.differences;
    let shown = if all { differences.len() } else { differences.len().min(SHOWN) };
    let mut table = comfy_table::Table::new();
    table.load_style(comfy_table::presets::NOTHING).add_row([
        "group",
        "in what",
        "this group",
        "the others",
        "difference (95% interval)",
    ]);
    for difference in &differences[..shown] {
        table.add_row(
            [printable(&difference.group), printable(&difference.subject())]
                .into_iter()
                .chain(difference.figures()),
        );
    }
    if shown > 0 {
        writeln!(out, "\n{}", table.trim_fmt())?;
    }
    if shown < differences.len() {
        writeln!(
            out,
            "\nThese are the {shown} with the strongest evidence; --all lists the rest."
        )?;
    }
    Ok(())
}
