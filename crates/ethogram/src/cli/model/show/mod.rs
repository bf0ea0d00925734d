mod time;

use std::io::{self, Write};

use anyhow::{Result, ensure};
use ethogram::graph::{ActionId, Actions, BehaviorType, Edge, Model, Source, Target};
use ethogram::synth::{ActionSummary, ModelSummary};
use ethogram::{InWords, Progress, wait_in_words};
use rayon::prelude::*;
use serde_json::json;

use super::ModelFile;
use crate::files;
use crate::terminal::printable;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    model: ModelFile,
    /// Words, or a drawing of the main actions and edges
    #[arg(long, default_value = "text")]
    format: Format,
    /// Shows only this type, by name or number
    #[arg(long = "type", value_name = "NAME")]
    kind: Option<String>,
    /// Shows every action, edge and rule, not only the commonest
    #[arg(long)]
    all: bool,
    /// Prints the figures as JSON
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Dot,
    Svg,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let population = args.model.load()?;
    let wanted = args.kind.as_deref().map(|text| super::simulate::type_name(text, &population));
    let types = (1..).zip(population.types()).zip(population.shares());
    let types: Vec<_> =
        types.filter(|((_, kind), _)| wanted.is_none_or(|name| kind.name == name)).collect();
    ensure!(
        !types.is_empty(),
        "{}: there is no type {:?}",
        args.model.name(),
        wanted.unwrap_or("")
    );
    let text = Text { actions: population.actions(), all: args.all };
    let is_wanted = |kind: &BehaviorType| wanted.is_none_or(|name| kind.name == name);
    files::print(|out| match args.format {
        Format::Text => {
            let measure = |kind: &BehaviorType| {
                ModelSummary::of(&kind.model, text.actions, Progress::default()).ok()
            };
            let summaries: Vec<_> = types.par_iter().map(|((_, kind), _)| measure(kind)).collect();
            if args.json {
                let types = types
                    .iter()
                    .zip(&summaries)
                    .map(|(&((_, kind), share), own)| text.json(kind, share, own.as_ref()));
                return files::json(
                    out,
                    &json!({"arrivals": population.arrivals(), "types": types.collect::<Vec<_>>()}),
                );
            }
            if let Some(arrivals) = population.arrivals() {
                writeln!(out, "Arrivals: {}\n", InWords(arrivals))?;
            }
            for (&((number, kind), share), summary) in types.iter().zip(&summaries) {
                text.print(out, number, kind, share, summary.as_ref())?;
            }
            Ok(())
        }
        Format::Dot => out.write_all(ethogram::to_dot(&population, is_wanted).as_bytes()),
        Format::Svg => out.write_all(ethogram::to_svg(&population, is_wanted).as_bytes()),
    })
}

struct Text<'a> {
    actions: &'a Actions,
    all: bool,
}

impl Text<'_> {
    fn most(&self, usually: usize) -> usize {
        if self.all { usize::MAX } else { usually }
    }

    fn json(
        &self,
        kind: &BehaviorType,
        share: f64,
        summary: Option<&ModelSummary>,
    ) -> serde_json::Value {
        let action = |own: &ActionSummary| json!({"action": self.actions.name(own.action), "visits": own.visits, "reached": own.reached});
        json!({
            "name": kind.name,
            "share": share,
            "mean_length": summary.map(|own| own.mean_length),
            "actions": summary.map(|own| own.actions.iter().map(action).collect::<Vec<_>>()),
            "time": summary.and_then(|own| own.time.as_ref()),
        })
    }

    fn print(
        &self,
        out: &mut dyn Write,
        number: usize,
        kind: &BehaviorType,
        share: f64,
        summary: Option<&ModelSummary>,
    ) -> io::Result<()> {
        let model = &kind.model;
        write!(out, "{number}. {}: {:.1}%", printable(&kind.name), 100.0 * share)?;
        match summary {
            Some(summary) => write!(out, ", {:.1} events on average", summary.mean_length)?,
            None => write!(out, ", with cases too long to measure")?,
        }
        writeln!(out, "\n\n   visits  reached  action: what follows")?;
        writeln!(out, "{:20}(start): {}", "", self.successors(model, summary, Source::Start))?;
        let figures = |own: &ActionSummary| {
            (own.action, format!("{:9.2}{:>9}", own.visits, percent(own.reached)))
        };
        let lines: Vec<(ActionId, String)> = match summary {
            Some(summary) => summary.actions.iter().map(figures).collect(),
            None => model
                .graph()
                .actions()
                .map(|action| (action, format!("{0:>9}{0:>9}", "-")))
                .collect(),
        };
        for (action, figures) in lines.iter().take(self.most(20)) {
            let name = printable(self.actions.name(*action));
            writeln!(
                out,
                "{figures}  {name}: {}",
                self.successors(model, summary, (*action).into())
            )?;
        }
        more(out, lines.len().saturating_sub(self.most(20)), "actions")?;
        if let Some(time) = summary.and_then(|summary| summary.time.as_ref()) {
            self.print_time_use(out, time)?;
        }
        self.print_details(out, &kind.model)?;
        writeln!(out)
    }

    /// Where rules or the odds of ending have a say, the shares are those that agents take.
    fn successors(&self, model: &Model, summary: Option<&ModelSummary>, from: Source) -> String {
        let (details, graph) = (model.details(), model.graph());
        let name = self.actions.node_name(from);
        let has_say = details.decisions.iter().any(|decision| decision.at.as_deref() == name)
            || (!details.ending.is_empty() && graph.weight(from, Target::End) > 0.0);
        let taken = summary.map(|summary| &summary.graph);
        let shares =
            taken.filter(|taken| has_say && !taken.leaving(from).is_empty()).unwrap_or(graph);
        let total = shares.weight_leaving(from);
        let share = |edge: &Edge| (edge.to, shares.weight(from, edge.to) / total);
        let mut next: Vec<_> = graph.leaving(from).iter().map(share).collect();
        next.sort_by(|a, b| b.1.total_cmp(&a.1));
        let shown = next.iter().take(self.most(4)).map(|&(to, share)| {
            let median = model.waits(from, to).and_then(|waits| waits.quantile(0.5));
            let wait = median.map_or(String::new(), |own| format!(" in {}", wait_in_words(own)));
            format!("{} {}{wait}", self.actions.node_name(to).unwrap_or("(end)"), percent(share))
        });
        let shown: Vec<_> = shown.chain((next.len() > self.most(4)).then(|| "…".into())).collect();
        printable(&shown.join(", "))
    }

    fn print_details(&self, out: &mut dyn Write, model: &Model) -> io::Result<()> {
        let (details, decisions) = (model.details(), model.effective_decisions(self.actions));
        for decision in decisions.iter().take(self.most(8)) {
            writeln!(out, "\n   {}", printable(&InWords(decision).to_string()))?;
            decision.rules.iter().take(self.most(6)).enumerate().try_for_each(
                |(place, rule)| {
                    writeln!(out, "     {}", in_turn(place, &InWords(rule).to_string()))
                },
            )?;
            more(out, decision.rules.len().saturating_sub(self.most(6)), "rules")?;
            if decision.rounds.is_some() {
                writeln!(
                    out,
                    "     fix the rounds with --set {}",
                    printable(&format!("{:?}", format!("{}=N", decision.name)))
                )?;
            }
        }
        more(out, decisions.len().saturating_sub(self.most(8)), "decision points")?;
        if let Some(steps) = details.rules_until.filter(|_| !decisions.is_empty()) {
            writeln!(
                out,
                "\n   rules hold for the first {steps} actions (\"rules_until\"), and then the edges alone decide"
            )?;
        }
        for input in &details.inputs {
            let values = input
                .values
                .iter()
                .take(self.most(8))
                .map(|(value, _)| if value.is_empty() { "(missing)" } else { value });
            let values: Vec<&str> =
                values.chain((input.values.len() > self.most(8)).then_some("…")).collect();
            writeln!(
                out,
                "\n   {}",
                printable(&format!(
                    "input {}: {}; fix it with --set {:?}",
                    input.name,
                    values.join(", "),
                    format!("{}=VALUE", input.name)
                ))
            )?;
        }
        for input in details.inputs.iter().filter(|input| !input.shifts.is_empty()) {
            let shift = |(value, factor): &(String, f64)| match &**value {
                "" => format!("×{factor} if missing"),
                _ => format!("×{factor} {} {value}", if input.numeric { "from" } else { "if" }),
            };
            let shifts: Vec<String> = input.shifts.iter().take(self.most(8)).map(shift).collect();
            let line = format!("its share by {}: {}", input.name, shifts.join(", "));
            writeln!(out, "\n   {}", printable(&line))?;
            more(out, input.shifts.len() - shifts.len(), "values")?;
        }
        self.print_timing(out, details)?;
        self.print_individuals(out, &details.individuals)?;
        if !details.ending.is_empty() {
            let stretches: Vec<_> = details
                .ending
                .iter()
                .map(|ending| format!("×{} from action {}", ending.factor, ending.steps_at_least))
                .collect();
            writeln!(out, "\n   the odds of ending: {}", stretches.join(", "))?;
        }
        for (index, change) in details.lately.iter().take(self.most(8)).enumerate() {
            let gap = if index == 0 { "\n" } else { "" };
            writeln!(out, "{gap}   {}", printable(&InWords(change).to_string()))?;
        }
        more(out, details.lately.len().saturating_sub(self.most(8)), "changes")
    }
}

/// Only what always or never happens is 100% or 0%.
fn percent(share: f64) -> String {
    match format!("{:.0}%", 100.0 * share).as_str() {
        "100%" if share < 1.0 => ">99%".into(),
        "0%" if share > 0.0 => "<1%".into(),
        rounded => rounded.into(),
    }
}

fn more(out: &mut dyn Write, count: usize, what: &str) -> io::Result<()> {
    if count > 0 {
        writeln!(out, "     … and {count} more {what}; --all shows them")
    } else {
        Ok(())
    }
}

/// A rule holds only where those before it do not.
fn in_turn(place: usize, rule: &str) -> String {
    format!(
        "{}{}",
        if place > 0 && rule.starts_with("if ") { "else " } else { "" },
        printable(rule)
    )
}
