//! The answer at a glance: a card for each type, with what sets it apart.

use ethogram_graph::ActionId;
use maud::{Markup, html};

use super::Page;
use crate::census::Hallmark;
use crate::words::{counted, number, percent, shortened, times};
use crate::{Difference, Interval, wait_in_words};

/// The actions that a card names for the cases that do them.
pub(super) struct Hallmarks {
    /// Those that hardly any other type's cases do.
    own: Vec<Hallmark>,
    /// The one that it favors the most, and the one that it avoids the most.
    best: Vec<Hallmark>,
}

impl Hallmarks {
    const NAMED: usize = 6;

    pub(super) fn stated(&self) -> Vec<ActionId> {
        self.best.iter().chain(self.own.iter().take(Self::NAMED)).map(|own| own.action).collect()
    }
}

impl Page<'_> {
    pub(super) fn cards(&self) -> Markup {
        let report = self.report;
        html! {
            @for notice in &report.notices { p.notice { (notice) } }
            @if report.overview.types.len() == 1 { p { (report.why) } }
            .cards { @for kind in 0..report.overview.types.len() { (self.card(kind)) } }
            p.quiet { "Ranges in brackets are 95% intervals. They take the types as given." }
            @for attribute in &report.overview.attributes { (self.attribute(attribute)) }
            @if let Some(labels) = report.overview.labels {
                p { "The log has labels, which were not used. The types agree with them on " (percent(labels.accuracy)) " of cases. On a scale from 0 for chance to 1 for the same grouping, that is " (format!("{:.2}", labels.adjusted_mutual_information)) " (adjusted mutual information)." }
            }
        }
    }

    pub(super) fn hallmarks(&self, kind: usize) -> Hallmarks {
        let mut own = self.census.hallmarks(kind);
        let favored = own.first().filter(|own| own.inside > own.outside);
        let best = favored
            .into_iter()
            .chain(own.last().filter(|own| own.inside < own.outside))
            .copied()
            .collect();
        own.retain(|own| own.held >= Hallmark::OWN && own.inside >= 5.0 * own.outside);
        // Stable, so that among those which no other case does, the commonest come first.
        own.sort_by_key(|own| own.held < 1.0);
        Hallmarks { own, best }
    }

    fn card(&self, kind: usize) -> Markup {
        const MOST_POINTS: usize = 4;
        let (own, members) = (&self.report.overview.types[kind], &self.census.types[kind]);
        let share =
            Interval::of_share(own.cases as f64, self.report.observations.case_count() as f64);
        let (modeled, is_drawn) =
            (self.report.population.shares()[kind], self.drawn_types().contains(&kind));
        let hallmarks = self.hallmarks(kind);
        let name = |action: ActionId| self.report.observations.actions().name(action);
        let is_new = |difference: &&Difference| {
            !hallmarks.stated().into_iter().any(|own| difference.to.as_deref() == Some(name(own)))
        };
        let actions =
            own.actions.iter().filter(is_new).filter(is_clear).map(|own| self.action(own));
        let steps = own.differences.iter().filter(is_clear).filter_map(|own| self.step(own));
        let points = self.doers(&hallmarks).into_iter().chain(actions).chain(steps);
        let points: Vec<Markup> = points.take(if is_drawn { MOST_POINTS } else { 1 }).collect();
        html! {
            article.card {
                h3 { @if is_drawn { a href={ "#type-" (kind + 1) } { (self.label(kind)) } } @else { (self.label(kind)) } " " (self.stability_mark(kind)) }
                p.share { strong { (percent(own.share)) } " of cases" @if let Some(share) = share { (range(share, percent)) } }
                span.bar { span style=(format!("width:{:.1}%", 100.0 * own.share)) {} }
                p.quiet {
                    (counted(own.cases as usize, "case")) @if members.open >= 0.5 { ", about " (number(members.open.round())) " of them still open" } ". "
                    @if own.cases > 0 { "The mean number of events is " (number(own.mean_length)) "." }
                    @if let Some([_, _, Some(median), ..]) = self.census.durations(kind) { " The median case takes " (wait_in_words(median)) "." }
                    @if (modeled - own.share).abs() > 0.005 { " Its share in the model is " (percent(modeled)) "." }
                }
                @if own.cases > 0 { ul {
                    @for point in &points { li { (point) } }
                    @if points.is_empty() && own.share < 1.0 { li { "No single action or step clearly sets them apart." } }
                    @if let Some(&(last, share)) = self.census.endings(kind).first() { li { strong { (percent(share)) } " of those finished end with " (self.chip(name(last))) "." } }
                } }
            }
        }
    }

    fn doers(&self, Hallmarks { own, best }: &Hallmarks) -> Vec<Markup> {
        let chip = |own: &Hallmark| self.chip(self.report.observations.actions().name(own.action));
        let (named, rest) = own.split_at(own.len().min(Hallmarks::NAMED));
        let owned = named.chunk_by(|a, b| (a.held < 1.0) == (b.held < 1.0)).map(|alike| html! {
            strong { @if alike[0].held < 1.0 { "Nearly every" } @else { "Every" } } " case that does "
            @for (place, own) in alike.iter().enumerate() { @if place > 0 { (if place + 1 < alike.len() { ", " } else { " or " }) } (chip(own)) }
            " is of this type."
            @if !rest.is_empty() && alike.as_ptr_range().end == rest.as_ptr() { " Much the same holds for " (counted(rest.len(), "more action")) "." }
        });
        let best = best.iter().map(|own| html! { strong { (percent(own.inside)) } " do " (chip(own)) ", against " (percent(own.outside)) " of the others." });
        best.chain(owned).collect()
    }

    fn chip(&self, name: &str) -> Markup {
        html! { span.chip style={ "--color:" (self.color(name)) } { (shortened(name, 72)) } }
    }

    fn action(&self, action: &Difference) -> Markup {
        let (chip, Difference { inside, outside, .. }) =
            (self.chip(action.to.as_deref().unwrap_or("")), action);
        if inside.value > *outside {
            return self.sentence(action, html! { "They do " (chip) });
        }
        html! { "They " (if inside.value == 0.0 { "never" } else { "hardly ever" }) " do " (chip) "; the others do it " (times(rounded(*outside))) " a case." }
    }

    /// The card has a line of its own for how cases end.
    fn step(&self, step: &Difference) -> Option<Markup> {
        let to = self.chip(step.to.as_ref()?);
        let inside = Interval {
            low: step.inside.low.max(0.0),
            high: step.inside.high.min(1.0),
            ..step.inside
        };
        Some(match &step.from {
            None => {
                html! { strong { (percent(inside.value)) } (range(inside, percent)) " begin with " (to) ", against " (percent(step.outside)) " of the others." }
            }
            from if *from == step.to => self.sentence(step, html! { "They repeat " (to) }),
            Some(from) => {
                self.sentence(step, html! { "They go from " (self.chip(from)) " to " (to) })
            }
        })
    }

    fn sentence(&self, difference: &Difference, opening: Markup) -> Markup {
        let rate = |rate: f64| number(rounded(rate));
        html! {
            (opening) " " strong { (times(rounded(difference.inside.value))) } " a case" (range(Interval { low: difference.inside.low.max(0.0), ..difference.inside }, rate))
            @if difference.outside == 0.0 { "; the others never do." }
            @else if difference.outside < 0.005 { "; the others almost never do." }
            @else { ", against " (rate(difference.outside)) " for the others." }
        }
    }
}

/// The others' figure has an error too, and each difference is the best of many. So it must lie twice as far
/// off as the interval reaches.
fn is_clear(Difference { inside, outside, .. }: &&Difference) -> bool {
    (inside.value - outside).abs() > inside.high - inside.low
}

fn rounded(rate: f64) -> f64 {
    (rate * 100.0).round() / 100.0
}

/// With a space before it, unless it is too narrow to show.
pub(super) fn range(interval: Interval, format: impl Fn(f64) -> String) -> Markup {
    let (low, high) = (format(interval.low), format(interval.high));
    html! { @if low != high { " " span.range { "(" (low) "–" (high) ")" } } }
}
