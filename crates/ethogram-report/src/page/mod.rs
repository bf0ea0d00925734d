//! The page. Its markup escapes all text, and its script reads none of it as markup.

mod attributes;
mod cards;
mod cases;
mod groups;
mod held;
mod panel;
mod time;
mod trust;
mod types;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::census::Census;
use crate::drawing::Scene;
use crate::palette::GRAY;
use crate::picture::Picture;
use crate::words::{clean, counted, shortened};
use crate::{Error, Report};
use held::Held;

/// Only so many types get a drawing each; the rest would not be read.
const MOST_DRAWN: usize = 24;
/// What a page stays under, unless it holds all cases.
const MOST_BYTES: usize = 1_850_000;
/// Nothing may be fetched, whatever a name holds.
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";
const SCRIPT: &str = concat!(
    include_str!("script/tips.js"),
    include_str!("script/graphs.js"),
    include_str!("script/saving.js"),
    include_str!("script/cases.js")
);

struct Page<'a> {
    report: &'a Report<'a>,
    scene: Scene<'a>,
    census: Census<'a>,
    held: Held,
}

/// A section's id, title and content.
type Section<'a> = (&'a str, &'a str, Markup);

impl Report<'_> {
    /// One self-contained page that works offline.
    pub fn to_html(&self) -> Result<String, Error> {
        self.check()?;
        let types = self.population.types().len();
        let page = Page {
            report: self,
            scene: Scene::new(self.population),
            census: Census::new(self.observations, self.assignments, types),
            held: Held::of(self, types.min(MOST_DRAWN)),
        };
        let holds_cases = !page.held.all.is_empty();
        let sections = [
            ("types", "The types", Some(page.cards())),
            ("time", "Time", page.time()),
            ("unusual", "Unusual cases", holds_cases.then(|| page.unusual())),
            ("search", "Find a case", holds_cases.then(|| page.search())),
            ("evidence", "How sure is this?", Some(page.evidence())),
            ("simulation", "Simulated against real", Some(page.simulation())),
            ("source", "What was read", Some(source(&self.reading, self.command))),
        ];
        let present = sections.into_iter().filter_map(|(id, title, own)| Some((id, title, own?)));
        let mut sections: Vec<Section> = present.collect();
        let counts = |own: &&Section| own.0 != "search" || self.cases != crate::HeldCases::All;
        let bytes: usize = sections.iter().filter(counts).map(|own| own.2.0.len()).sum();
        sections
            .insert(1, ("graphs", "What each does", page.types(MOST_BYTES.saturating_sub(bytes))));
        let heading =
            format!("{} in {}", counted(types, "behavior type"), shortened(self.title, 80));
        let (cases, events) = (self.observations.case_count(), self.observations.event_count());
        let counts =
            [(cases, "case"), (events, "event"), (self.observations.actions().len(), "action")];
        Ok(document(
            &heading,
            &counts.map(|(count, noun)| counted(count, noun)).join(", "),
            &sections,
        ))
    }

    fn check(&self) -> Result<(), Error> {
        self.cases.check(self.observations)?;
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
        if fits { Ok(()) } else { Err(Error::MismatchedParts) }
    }

    fn mean_surprise(&self) -> f64 {
        self.assignments.iter().map(|case| case.surprise).sum::<f64>()
            / self.assignments.len() as f64
    }
}

impl Page<'_> {
    fn drawn_types(&self) -> std::ops::Range<usize> {
        0..self.report.population.types().len().min(MOST_DRAWN)
    }

    /// A type's number and name, as plain text.
    fn name(&self, kind: usize) -> String {
        format!("{}. {}", kind + 1, shortened(&self.report.population.types()[kind].name, 120))
    }

    fn label(&self, kind: usize) -> Markup {
        html! { span.number { (kind + 1) } " " (shortened(&self.report.population.types()[kind].name, 120)) }
    }

    fn color(&self, name: &str) -> &'static str {
        self.scene.actions.id(name).map_or(GRAY, |action| self.scene.palette.color(action))
    }
}

fn document(heading: &str, summary: &str, sections: &[Section]) -> String {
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
                main {
                    @for (id, title, content) in sections { section id=(id) { h2 { (title) } (content) } }
                    div #tip aria-hidden="true" hidden {}
                }
                script type="module" { (PreEscaped(SCRIPT)) }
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

fn figure(title: &str, explanation: &str, picture: &Picture) -> Markup {
    html! {
        figure {
            figcaption { b { (title) } @if !explanation.is_empty() { p.quiet { (explanation) } } }
            (picture.svg(title))
        }
    }
}

fn key_to_differences(own: &str, others: &str) -> Markup {
    html! {
        "After the same action, " (own) " takes an edge " span.more { "━━ more often (orange)" } " or " span.less { "╍╍ less often (blue)" }
        " than " (others) ". The wider it is, the larger the difference."
    }
}
