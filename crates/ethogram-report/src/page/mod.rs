//! The page. Its markup escapes all text, and its script reads none of it as markup.

mod answer;
mod cases;
mod graphs;
mod groups;
mod trust;

use ethogram_graph::{ActionId, Actions, Graph};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::Report;
use crate::palette::{GRAY, Palette};
use crate::words::{clean, counted, shortened};

/// Only so many types get a drawing each; the rest would not be read.
const MOST_DRAWN: usize = 24;
/// Nothing may be fetched, whatever a name holds.
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

/// The parts of a [`Report`] are of different logs or populations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the parts of the report are of different logs or populations")]
pub struct MismatchedParts;

struct Page<'a> {
    report: &'a Report<'a>,
    /// The population's actions, which the palette and the graphs use.
    actions: &'a Actions,
    whole: Graph,
    palette: Palette,
}

impl Report<'_> {
    /// One self-contained page that works offline.
    pub fn to_html(&self) -> Result<String, MismatchedParts> {
        self.check()?;
        let whole = self.population.pooled_graph();
        let palette =
            Palette::new(self.population.types().iter().map(|kind| kind.model.graph()), &whole);
        let page = Page { report: self, actions: self.population.actions(), whole, palette };
        let sections = [
            ("types", "The types", page.answer()),
            ("graphs", "What each does", page.graphs()),
            ("examples", "Real examples", page.examples()),
            ("evidence", "How sure is this?", page.evidence()),
            ("simulation", "Simulated against real", page.simulation()),
            ("unusual", "Unusual cases", page.unusual()),
            ("source", "What was read", source(&self.reading, self.command)),
        ];
        let heading = format!(
            "{} in {}",
            counted(self.population.types().len(), "behavior type"),
            shortened(self.title, 80)
        );
        let (cases, events) = (self.observations.case_count(), self.observations.event_count());
        let counts =
            [(cases, "case"), (events, "event"), (self.observations.actions().len(), "action")];
        Ok(document(
            &heading,
            &counts.map(|(count, noun)| counted(count, noun)).join(", "),
            &sections,
        ))
    }

    fn check(&self) -> Result<(), MismatchedParts> {
        let types = self.population.types().len();
        let cases = self.observations.case_count();
        let examples = self.overview.types.iter().flat_map(|kind| &kind.examples);
        let mut rows = self.overview.attributes.iter().flat_map(|attribute| &attribute.rows);
        let fits = self.assignments.len() == cases
            && self.assignments.iter().all(|case| case.type_id.index() < types)
            && self.overview.types.len() == types
            && self.stability.len() <= types
            && rows.all(|row| row.types.len() == types)
            && examples.chain(self.map.iter().map(|(case, _)| case)).all(|&case| case < cases);
        if fits { Ok(()) } else { Err(MismatchedParts) }
    }
}

impl Page<'_> {
    fn drawn_types(&self) -> std::ops::Range<usize> {
        0..self.report.population.types().len().min(MOST_DRAWN)
    }

    /// A type's number and name.
    fn label(&self, kind: usize) -> Markup {
        html! { span.number { (kind + 1) } " " span.name { (shortened(&self.report.population.types()[kind].name, 90)) } }
    }

    fn color(&self, name: &str) -> &'static str {
        self.actions.id(name).map_or(GRAY, |action| self.palette.color(action))
    }

    fn chip(&self, name: &str, times: usize) -> Markup {
        html! { span.chip style={ "--color:" (self.color(name)) } { (shortened(name, 60)) @if times > 1 { " ×" (times) } } }
    }

    /// The beginning of a sequence of the log's actions.
    fn sequence(&self, actions: &[ActionId], most: usize) -> Markup {
        let mut runs = actions.chunk_by(|a, b| a == b);
        html! {
            @for run in runs.by_ref().take(most) { (self.chip(self.report.observations.actions().name(run[0]), run.len())) " " }
            @if runs.next().is_some() { span.quiet { "… " (counted(actions.len(), "event")) " in all" } }
        }
    }
}

/// A whole page. Each section has an id, a title and its content.
fn document(heading: &str, summary: &str, sections: &[(&str, &str, Markup)]) -> String {
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { (heading) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                header {
                    h1 { (heading) }
                    p.quiet { (summary) }
                    nav { @for (id, title, _) in sections { a href={ "#" (id) } { (title) } } }
                }
                @for (id, title, content) in sections { section id=(id) { h2 { (title) } (content) } }
                div #tip role="tooltip" hidden {}
                script { (PreEscaped(include_str!("page.js"))) }
            }
        }
    };
    document.into_string() + "\n"
}

fn source(reading: &[(&str, String)], command: &str) -> Markup {
    html! {
        dl { @for (label, text) in reading { dt { (label) } dd { (clean(text)) } } }
        p { "This command makes the page again:" }
        pre { code { (clean(command)) } }
    }
}

/// A horizontal bar, filled to this share.
fn bar(share: f64) -> Markup {
    html! { span.bar { span style=(format!("width:{:.1}%", 100.0 * share.clamp(0.0, 1.0))) {} } }
}
