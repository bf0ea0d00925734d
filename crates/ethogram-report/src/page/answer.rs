use maud::{Markup, html};

use super::{Page, bar};
use crate::words::{counted, number, percent, shortened};
use crate::{Attribute, Difference, Interval};

impl Page<'_> {
    pub(super) fn answer(&self) -> Markup {
        let report = self.report;
        html! {
            @for notice in &report.notices { p.notice { (notice) } }
            @if report.overview.types.len() == 1 && report.notices.is_empty() { p { "No split into types was supported, so the graph below is the log's average graph." } }
            .cards { @for kind in 0..report.overview.types.len() { (self.card(kind)) } }
            p.quiet { "Ranges in brackets are 95% intervals. They take the types as given." }
            @for attribute in &report.overview.attributes { (self.attribute(attribute)) }
            @if let Some(labels) = report.overview.labels {
                p { "The log has labels, which were not used. The types agree with them on " (percent(labels.accuracy)) " of cases (adjusted mutual information " (format!("{:.2}", labels.adjusted_mutual_information)) ")." }
            }
        }
    }

    fn card(&self, kind: usize) -> Markup {
        let own = &self.report.overview.types[kind];
        let share =
            Interval::of_share(own.cases as f64, self.report.observations.case_count() as f64);
        let modeled = self.report.population.shares()[kind];
        html! {
            article.card {
                h3 { (self.label(kind)) }
                p.share { strong { (percent(own.share)) } " of cases " @if let Some(share) = share { (range(share, percent)) } }
                (bar(own.share))
                p.quiet { (counted(own.cases as usize, "case")) ", " (number(own.mean_length)) " events on average" }
                @if (modeled - own.share).abs() > 0.005 { p.quiet { "Its share in the model is " (percent(modeled)) "." } }
                ul {
                    @for action in &own.actions { li { (self.action(action)) } }
                    @for step in own.differences.iter().take(3 - own.actions.len().min(2)) { li { (self.step(step)) } }
                    @if own.cases == 0 { li { "No case of this log is of this type." } }
                    @else if own.differences.is_empty() && own.share < 1.0 { li { "No one transition sets them apart." } }
                }
            }
        }
    }

    fn action(&self, action: &Difference) -> Markup {
        let (chip, Difference { inside, outside, .. }) =
            (self.chip(action.to.as_deref().unwrap_or(""), 1), action);
        if inside.value > *outside {
            return self.sentence(action, html! { "They do " (chip) });
        }
        html! { "They " (if inside.value == 0.0 { "never" } else { "hardly ever" }) " do " (chip) "; the others do it " (number(*outside)) " times a case." }
    }

    fn step(&self, step: &Difference) -> Markup {
        let chip = |name: &Option<String>| self.chip(name.as_deref().unwrap_or(""), 1);
        let (verb, action) = match (&step.from, &step.to) {
            (None, to) => (" begin with ", to),
            (from, None) => (" end with ", from),
            (from, to) if from == to => {
                return self.sentence(step, html! { "They repeat " (chip(from)) });
            }
            (from, to) => {
                return self
                    .sentence(step, html! { "They go from " (chip(from)) " to " (chip(to)) });
            }
        };
        let inside = Interval {
            low: step.inside.low.max(0.0),
            high: step.inside.high.min(1.0),
            ..step.inside
        };
        html! { strong { (percent(inside.value)) } " " (range(inside, percent)) (verb) (chip(action)) ", against " (percent(step.outside)) " of the others." }
    }

    fn sentence(&self, difference: &Difference, opening: Markup) -> Markup {
        let rate = |rate: f64| {
            if rate < 10.0 { number((rate * 100.0).round() / 100.0) } else { number(rate) }
        };
        html! {
            (opening) " " strong { (rate(difference.inside.value)) } " times a case " (range(Interval { low: difference.inside.low.max(0.0), ..difference.inside }, rate))
            @if difference.outside == 0.0 { "; the others never do." }
            @else if difference.outside < 0.005 { "; the others almost never do." }
            @else { ", against " (rate(difference.outside)) " for the others." }
        }
    }

    fn attribute(&self, attribute: &Attribute) -> Markup {
        // Among many figures, one in twenty would pass its interval by chance.
        const CLEARLY: f64 = 1.5;
        let format =
            if attribute.rows.iter().all(|row| row.value.is_some()) { percent } else { number };
        html! {
            h3 { "By " (shortened(&attribute.name, 80)) }
            .scroll { table {
                tr { th { "Type" } @for row in &attribute.rows { th { (row.value.as_deref().map_or("mean".into(), |value| if value.is_empty() { "(missing)".into() } else { shortened(value, 40) })) } } }
                @for kind in 0..self.report.overview.types.len() {
                    tr {
                        td { (self.label(kind)) }
                        @for row in &attribute.rows { td.figure {
                            @match row.types[kind] {
                                Some(figure) if figure.value - row.overall > CLEARLY * (figure.value - figure.low) => { strong { (format(figure.value)) " ▲" } " " (range(figure, format)) }
                                Some(figure) if row.overall - figure.value > CLEARLY * (figure.high - figure.value) => { (format(figure.value)) " ▽ " (range(figure, format)) }
                                Some(figure) => { (format(figure.value)) " " (range(figure, format)) }
                                None => "–",
                            }
                        } }
                    }
                }
                tr { td { "All cases" } @for row in &attribute.rows { td.figure { (format(row.overall)) } } }
            } }
            p.quiet { "▲ and ▽ mark a figure that is clearly above or below that of all cases. The column was not used to find the types." }
        }
    }
}

fn range(interval: Interval, format: impl Fn(f64) -> String) -> Markup {
    let (low, high) = (format(interval.low), format(interval.high));
    html! { @if low != high { span.range { "(" (low) "–" (high) ")" } } }
}
