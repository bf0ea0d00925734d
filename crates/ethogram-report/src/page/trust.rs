use maud::{Markup, html};

use super::{Page, figure};
use crate::charts::{Bar, Map, bars, ladder};
use crate::words::{counted, stability_in_words};

impl Page<'_> {
    pub(super) fn evidence(&self) -> Markup {
        let (report, types) = (self.report, self.report.overview.types.len());
        let stability = |kind: usize| {
            let score = self.stability(kind)?;
            let figure = format!("{score:.2}, {}", stability_in_words(score));
            Some(Bar { label: self.name(kind), length: score, figure, muted: false })
        };
        let stability: Vec<Bar> = self.drawn_types().filter_map(stability).collect();
        let map = Map::new(&report.map, report.assignments);
        html! {
            p { (report.why) }
            .figures {
                @if report.evidence.len() > 1 {
                    (figure(&format!("Why {}", counted(types, "type")), "The gain in predicting cases, over one type. With a gain of 1, a case is on average twice as likely; with 2, four times.", &ladder(&report.evidence, types)))
                }
                @if !stability.is_empty() {
                    (figure("How stable they are", "The types were sought again in random halves of the log. A real type comes back each time and scores near 1. One under 0.6 owes much to chance, or has no sharp border.", &bars(stability.into_iter())))
                }
            }
            h3 { "A map of the cases" }
            p { "Each dot is a case, and cases that take similar steps lie close together. A flat map cannot show every difference, so types may overlap here and still be distinct." }
            .maps {
                @for kind in self.drawn_types() {
                    figure { figcaption { (self.label(kind)) } (map.of_type(kind).svg(&format!("Type {} on the map", kind + 1))) }
                }
            }
        }
    }

    /// `None` where it was not measured, or says nothing.
    pub(super) fn stability(&self, kind: usize) -> Option<f64> {
        let cases = self.census.types[kind].cases;
        self.report
            .stability
            .get(kind)
            .copied()
            .filter(|_| cases > 0 && cases < self.report.assignments.len())
    }

    pub(super) fn stability_mark(&self, kind: usize) -> Markup {
        let words = self
            .stability(kind)
            .map(stability_in_words)
            .filter(|&own| own != stability_in_words(1.0));
        html! { @if let Some(words) = words { a.doubt href="#evidence" { (words) } } }
    }

    pub(super) fn simulation(&self) -> Markup {
        let comparisons = &self.report.comparisons;
        html! {
            @if comparisons.is_empty() { p { "One case is too few to compare." } } @else {
                p { "How far three sets of cases are from a random half of the log, from 0 (alike) to 1. Shorter is better. Other real cases show the noise, which no model can be expected to beat. Models that were fitted to this log are flattered by it." }
                .figures { @for comparison in comparisons {
                    @let rows = [("Simulated from these types", comparison.model), ("Simulated from one average graph", comparison.average_graph), ("Other real cases", comparison.other_half)];
                    @let largest = rows.iter().map(|row| row.1).fold(0.1, f64::max);
                    @let bar = |(index, (name, distance)): (usize, (&str, f64))| Bar { label: name.into(), length: distance / largest, figure: format!("{distance:.3}"), muted: index > 0 };
                    (figure(comparison.what, "", &bars(rows.into_iter().enumerate().map(bar))))
                } }
            }
        }
    }
}
