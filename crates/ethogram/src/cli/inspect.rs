use std::io::{self, Write};

use anyhow::Result;
use ethogram::Observations;
use ethogram::log::{Candidate, Log, Summary};
use serde::Serialize;

use crate::input::{ForCounts, Input};
use crate::terminal::{counted, printable};
use crate::{advice, files};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Prints it as JSON, with every action
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: Input<ForCounts>,
}

#[derive(Serialize)]
struct Inspection<'a> {
    cases: usize,
    events: usize,
    variants: usize,
    length: Lengths,
    /// Most frequent first.
    actions: Vec<ActionCount<'a>>,
    labels: Vec<&'a str>,
    #[serde(flatten)]
    summary: &'a Summary,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Lengths {
    shortest: usize,
    median: usize,
    longest: usize,
}

#[derive(Serialize)]
struct ActionCount<'a> {
    name: &'a str,
    events: u64,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let log = args.input.read_quietly(&args.input.options())?;
    let inspection = Inspection::of(&log);
    files::print(|out| {
        if args.json {
            files::json(out, &inspection)
        } else {
            inspection.print(out, &log.observations)
        }
    })
}

impl<'a> Inspection<'a> {
    fn of(Log { observations, summary }: &'a Log) -> Self {
        let mut actions: Vec<_> =
            observations.actions().names().map(|name| ActionCount { name, events: 0 }).collect();
        for variant in observations.variants() {
            variant
                .actions
                .iter()
                .for_each(|action| actions[action.index()].events += u64::from(variant.count));
        }
        actions.sort_by_key(|action| std::cmp::Reverse(action.events));
        let mut lengths: Vec<usize> = observations.cases().map(|case| case.actions.len()).collect();
        lengths.sort_unstable();
        Self {
            cases: observations.case_count(),
            events: observations.event_count(),
            variants: observations.variant_count(),
            length: Lengths {
                shortest: lengths[0],
                median: lengths[lengths.len() / 2],
                longest: lengths[lengths.len() - 1],
            },
            actions,
            labels: observations
                .labels()
                .into_iter()
                .flat_map(|labels| labels.values().iter())
                .collect(),
            summary,
            notes: summary.warnings.iter().map(advice::warning).collect(),
        }
    }

    fn print(&self, out: &mut dyn Write, observations: &Observations) -> io::Result<()> {
        const SHOWN: usize = 15;
        let mut line = |label: &str, text: &str| writeln!(out, "{label:11}{}", printable(text));
        for file in self.summary.files.iter().take(SHOWN) {
            let separator =
                file.separator.map_or(String::new(), |mark| format!(", separated by {mark:?}"));
            line(
                "file",
                &format!(
                    "{} ({}{separator})",
                    file.name,
                    format!("{:?}", file.format).to_lowercase()
                ),
            )?;
            if !file.columns.is_empty() {
                line("  columns", &file.columns.join(", "))?;
            }
            line("  case", &file.case)?;
            line("  action", &file.action)?;
            line("  order", &file.order)?;
            for (label, text) in [("  duration", &file.duration), ("  where", &file.filter)] {
                text.as_ref().map_or(Ok(()), |text| line(label, text))?;
            }
            // A column that had no rival needs no defense.
            let contested =
                |role| file.candidates.iter().filter(|other| other.role == role).count() > 1;
            let weighed =
                file.candidates.iter().filter(|column| !column.taken || contested(column.role));
            for (place, Candidate { role, column, taken, reason, .. }) in weighed.enumerate() {
                let verdict = if *taken { "is used for" } else { "is not" };
                line(
                    if place == 0 { "  why" } else { "" },
                    &format!("{column:?} {verdict} the {role}: {reason}"),
                )?;
            }
        }
        if self.summary.files.len() > SHOWN {
            line("", &format!("and {}", counted(self.summary.files.len() - SHOWN, "more file")))?;
        }
        let counts = [
            (self.events, "event"),
            (self.cases, "case"),
            (self.variants, "variant"),
            (self.actions.len(), "action"),
        ];
        line("read", &counts.map(|(count, noun)| counted(count, noun)).join(", "))?;
        let Lengths { shortest, median, longest } = self.length;
        line("length", &format!("{shortest} to {longest} events, median {median}"))?;
        if !self.labels.is_empty() {
            line("labels", &self.labels.join(", "))?;
        }
        for left_out in &self.summary.left_out {
            let place = if self.summary.files.len() > 1 {
                format!(" in {}", self.summary.files[left_out.file].name)
            } else {
                String::new()
            };
            line("left out", &format!("{left_out}{place}"))?;
        }
        if self.summary.left_out.is_empty() {
            line("left out", "nothing")?;
        }
        for note in &self.notes {
            line("note", note)?;
        }
        let first = observations.case(0);
        let names: Vec<_> = first
            .actions
            .iter()
            .take(SHOWN)
            .map(|&action| observations.actions().name(action))
            .collect();
        line(
            "first case",
            &format!(
                "{}: {}{}",
                first.id,
                names.join(", "),
                if first.actions.len() > SHOWN { ", …" } else { "" }
            ),
        )?;
        let width = self.actions[0].events.to_string().len();
        for (index, ActionCount { name, events }) in self.actions.iter().take(SHOWN).enumerate() {
            line(if index == 0 { "actions" } else { "" }, &format!("{events:width$}  {name}"))?;
        }
        if self.actions.len() > SHOWN {
            line("", &format!("and {} more", self.actions.len() - SHOWN))?;
        }
        Ok(())
    }
}
