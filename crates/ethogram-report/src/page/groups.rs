//! The page on how given groups differ.

use ethogram_graph::{Actions, Graph};
use maud::{Markup, html};

use super::{MOST_DRAWN, document, key_to_differences, source};
use crate::drawing::{Sketch, picture};
use crate::palette::Palette;
use crate::words::{counted, shortened};
use crate::{GroupComparison, GroupDifference, Respect};

impl GroupComparison {
    /// One self-contained page that works offline. `whole` is the log's average graph over `actions`,
    /// `reading` says how the log was read, and `command` makes the page again.
    pub fn to_html(
        &self,
        actions: &Actions,
        whole: &Graph,
        reading: &[(&'static str, String)],
        command: &str,
    ) -> String {
        let heading =
            format!("{} by {}", counted(self.groups.len(), "group"), shortened(&self.by, 80));
        let sizes: Vec<String> = self
            .groups
            .iter()
            .map(|own| format!("{}: {}", shortened(&own.name, 60), counted(own.cases, "case")))
            .collect();
        let sections = [
            ("differences", "Where they differ", self.table()),
            ("graphs", "The difference graph", self.graphs(actions, whole)),
            ("source", "What was read", source(reading, command)),
        ];
        document(&heading, &sizes.join("; "), &sections)
    }

    fn table(&self) -> Markup {
        const SHOWN: usize = 15;
        const MOST: usize = 500;
        const FIGURES: [&str; 3] = ["This group", "The others", "Difference (95% interval)"];
        let (first, rest) = self.differences.split_at(SHOWN.min(self.differences.len()));
        let rows = |differences: &[GroupDifference]| {
            html! {
                table.wide {
                    tr { th { "Group" } th { "In what" } @for heading in FIGURES { th { (heading) } } }
                    @for difference in differences { tr {
                        td { (shortened(&difference.group, 60)) }
                        td { (shortened(&difference.subject(), 200)) }
                        @for (figure, heading) in difference.figures().into_iter().zip(FIGURES) { td data-label=(heading) { (figure) } }
                    } }
                }
            }
        };
        html! {
            p { strong { (self.verdict()) } }
            @if let Some(notice) = self.notice() { p.notice { (shortened(&notice, 600)) "." } }
            @if !first.is_empty() { (rows(first)) }
            @if !rest.is_empty() { details {
                summary { (counted(rest.len(), "weaker difference")) @if rest.len() > MOST { ", of which " (MOST) " are here" } }
                (rows(&rest[..MOST.min(rest.len())]))
            } }
            p.quiet { "The strongest evidence comes first. Each case counts once, however many events it has. Groups that meant nothing would show any difference at most one time in twenty. Times are typical ones, which a few very long cases do not move." }
        }
    }

    fn graphs(&self, actions: &Actions, whole: &Graph) -> Markup {
        let palette = Palette::new(std::iter::empty(), whole);
        let is_pair = self.groups.len() == 2;
        // Of two groups, the larger is the one to compare with.
        let usual = self.groups.iter().rev().max_by_key(|group| group.cases).filter(|_| is_pair);
        html! {
            p.screen { "Point at an edge for its figures, or go there with the arrow keys." }
            @for group in self.groups.iter().filter(|&own| Some(own) != usual).take(MOST_DRAWN) {
                @let choices = self.differences.iter().filter(|own| own.respect == Respect::Choice && (is_pair || own.group == group.name));
                @let sketch = Sketch::of_differences(actions, whole, &palette, &group.name, choices);
                @let [own, others] = [&*group.name, usual.map_or("the others", |usual| &usual.name)].map(|name| shortened(name, 60));
                h3 { (own) " against " (others) }
                figure.graph.difference {
                    .key { (key_to_differences(&own, &others)) " A gray edge shows no clear difference." }
                    (picture(&sketch).svg(&format!("Where {own} differs from {others}")))
                    figcaption.quiet { (sketch.scope) }
                }
            }
        }
    }
}
