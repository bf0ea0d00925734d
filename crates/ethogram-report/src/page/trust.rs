use maud::{Markup, html};

use super::{Page, bar};
use crate::words::{counted, number, stability_in_words};

impl Page<'_> {
    pub(super) fn evidence(&self) -> Markup {
        let report = self.report;
        html! {
            .pair {
                div {
                    h3 { "Why " (counted(report.overview.types.len(), "type")) }
                    p { (report.why) }
                    @if report.evidence.len() > 1 { (ladder(&report.evidence, report.overview.types.len())) }
                }
                @if !report.stability.is_empty() && report.overview.types.iter().filter(|kind| kind.cases > 0).count() > 1 { div {
                    h3 { "How stable they are" }
                    p { "The types were sought again in random halves of the log. A real type comes back each time and scores near 1; one under 0.6 owes much to chance, or has no sharp border." }
                    table {
                        @for (kind, &score) in report.stability.iter().enumerate().filter(|&(kind, _)| report.overview.types[kind].cases > 0) {
                            tr { td { (self.label(kind)) } td.wide { (bar(score)) } td.figure { (format!("{score:.2} ")) (stability_in_words(score)) } }
                        }
                    }
                } }
            }
            h3 { "A map of the cases" }
            p { "Each dot is a case, placed by the two main directions of its MAGIC CLASS vector. Types that overlap here differ in ways that these two do not show, such as order." }
            (self.map())
        }
    }

    /// A small copy for each type, since a dozen colors on one map could not be told apart.
    fn map(&self) -> Markup {
        let points = &self.report.map;
        // A few far-off cases would squeeze all others into a corner.
        let [across, down] = [0, 1].map(|axis| {
            let mut values: Vec<f32> = points.iter().map(|(_, at)| at[axis]).collect();
            values.sort_by(f32::total_cmp);
            let (low, high) = (
                values.get(values.len() / 200).map_or(0.0, |&v| v),
                values.get(values.len() * 199 / 200).map_or(0.0, |&v| v),
            );
            move |value: f32| {
                if high - low > 1e-6 {
                    (10.0 + 180.0 * (value - low) / (high - low)).clamp(4.0, 196.0)
                } else {
                    100.0
                }
            }
        });
        let dots = |kind: Option<usize>| -> String {
            let chosen = points.iter().filter(|(case, _)| {
                kind.is_none_or(|kind| self.report.assignments[*case].type_id.index() == kind)
            });
            chosen
                .map(|(_, [x, y])| format!("M{:.0} {:.0}h0", across(*x), 0.75 * down(*y)))
                .collect()
        };
        html! {
            .maps {
                @for kind in self.drawn_types() {
                    figure {
                        svg viewBox="0 0 200 150" role="img" aria-label={ "Type " (kind + 1) " on the map" } {
                            g.others { @if kind == 0 { path #everyone d=(dots(None)) {} } @else { use href="#everyone" {} } }
                            path.own d=(dots(Some(kind))) {}
                        }
                        figcaption { (self.label(kind)) }
                    }
                }
            }
        }
    }

    pub(super) fn simulation(&self) -> Markup {
        let comparisons = &self.report.comparisons;
        html! {
            @if comparisons.is_empty() { p { "One case is too few to compare." } } @else {
                p { "How far three sets of cases are from a random half of the log, from 0 (alike) to 1. Shorter is better. Other real cases show the noise, which no model can be expected to beat. Models that were fitted to this log are flattered by it." }
                .cards.even { @for comparison in comparisons {
                    @let rows = [("These types", comparison.model), ("One average graph", comparison.average_graph), ("Other real cases", comparison.other_half)];
                    @let largest = rows.iter().map(|row| row.1).fold(0.1, f64::max);
                    article.card.small {
                        h3 { (comparison.what) }
                        table { @for (index, (name, distance)) in rows.into_iter().enumerate() {
                            tr.muted[index > 0] { td.figure { (name) } td.wide { (bar(distance / largest)) } td.figure { (format!("{distance:.3}")) } }
                        } }
                    }
                } }
            }
        }
    }
}

/// The evidence for each number of types, with the chosen one marked.
fn ladder(evidence: &[f64], chosen: usize) -> Markup {
    let (low, high) = (
        evidence.iter().copied().fold(0.0, f64::min),
        evidence.iter().copied().fold(0.05, f64::max),
    );
    let x =
        |types: usize| (60.0 + 400.0 * (types - 1) as f64 / (evidence.len() - 1) as f64).round();
    let y = |bits: f64| (160.0 - 140.0 * (bits - low) / (high - low)).round();
    let line: Vec<String> =
        (1..).zip(evidence).map(|(types, &bits)| format!("{},{}", x(types), y(bits))).collect();
    html! {
        svg.ladder viewBox="0 0 480 204" role="img" aria-label="The evidence for each number of types" {
            @for level in [0.0, low, high].into_iter().enumerate().filter(|&(index, level)| index == 0 || (y(level) - y(0.0)).abs() > 14.0).map(|(_, level)| level) {
                line x1="52" x2="468" y1=(y(level)) y2=(y(level)) {}
                text x="46" y=(y(level) + 4.0) text-anchor="end" { (number(level)) }
            }
            polyline points=(line.join(" ")) {}
            @for (types, &bits) in (1..).zip(evidence) {
                circle.chosen[types == chosen] cx=(x(types)) cy=(y(bits)) r=(if types == chosen { 7 } else { 3 }) { title { (counted(types, "type")) ": " (number(bits)) " bits a case" } }
                @if evidence.len() <= 16 || types % 5 == 0 { text x=(x(types)) y="181" text-anchor="middle" { (types) } }
            }
            text x="260" y="200" text-anchor="middle" { "Evidence over one type in bits a case, by number of types" }
        }
    }
}
