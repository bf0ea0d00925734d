//! What each type does: its graph, its panels, its figures and its examples.

use ethogram_graph::{ActionId, Timed};
use maud::{Markup, html};

use super::{Page, figure, key_to_differences};
use crate::charts::{Bar, Sequences, bars};
use crate::drawing::{Choice, Sketch, picture};
use crate::wait_in_words;
use crate::words::{label, percent};

const MOST_BARS: usize = 5;

impl Page<'_> {
    /// The panels get what the rest leaves of `bytes`.
    pub(super) fn types(&self, bytes: usize) -> Markup {
        let types = self.report.population.types();
        let parts = |kind: usize| {
            let sketch = self.scene.sketch(kind, &self.telling(kind), true);
            (self.graph(kind, &sketch), self.figures(kind), sketch)
        };
        let parts: Vec<_> = self.drawn_types().map(parts).collect();
        let mut left =
            bytes.saturating_sub(parts.iter().map(|own| own.0.0.len() + own.1.0.len()).sum());
        html! {
            p { "Each graph reads from top to bottom, and a wider edge is taken more often. ◆ marks a decision point, where rules say what comes next. Read rules from the top: the first line that holds applies." }
            p.quiet { "Counts here come from the models, and can differ a little from those on the cards, which come from placing each case anew." }
            p.screen { "Choose an action for its rules, its ways in and out, and its times. Point at an edge for its figures, or go there with the arrow keys. A wait is given as its median, with the range that holds 80%." }
            @for (kind, (graph, figures, sketch)) in parts.iter().enumerate() {
                @let panels = self.panels(kind, sketch, left / (parts.len() - kind));
                @let () = left = left.saturating_sub(panels.0.len());
                article.type id={ "type-" (kind + 1) } {
                    h3 { (self.label(kind)) " " (self.stability_mark(kind)) }
                    .model { (graph) (panels) }
                    (figures)
                }
            }
            @if types.len() > parts.len() { p { "Only the first " (parts.len()) " types are drawn." } }
        }
    }

    /// The actions that the type's card names, by the population's ids.
    fn telling(&self, kind: usize) -> Vec<ActionId> {
        let names = self.report.observations.actions();
        let stated = self.hallmarks(kind).stated().into_iter();
        stated.filter_map(|action| self.scene.actions.id(names.name(action))).collect()
    }

    fn graph(&self, kind: usize, sketch: &Sketch) -> Markup {
        let (edges, compares) = (sketch.edge_count(), self.report.overview.types.len() > 1);
        html! {
            figure.graph {
                .controls.screen {
                    label { "Edges " input type="range" min="1" max=(edges) value=(edges); " " span.count { (edges) } }
                    @if compares { label { input type="checkbox"; " Compare with the other types" } }
                }
                @if compares { .key hidden { (key_to_differences("this type", "the other types")) " A gray edge differs by under " (100.0 * Choice::LEAST) " points, or by no more than chance." } }
                (picture(sketch).svg(&format!("The graph of type {}", kind + 1)))
                figcaption.quiet { (sketch.scope) " The edges shown are " span.covered { (sketch.covered(edges)) } " of all steps." }
            }
        }
    }

    fn figures(&self, kind: usize) -> Markup {
        let (observations, members) = (self.report.observations, &self.census.types[kind]);
        let (actions, assignments) = (observations.actions(), self.report.assignments);
        let colored = self.scene.palette.colored().iter().filter_map(|&own| {
            Some((actions.id(self.scene.actions.name(own))?, self.scene.palette.color(own)))
        });
        let plots = Sequences { observations, colored: colored.collect() };
        let finished = members.sample.iter().filter(|&&case| !assignments[case].is_open());
        let finished: Vec<_> = finished.map(|&case| observations.case(case)).collect();
        let held =
            self.held.sample.iter().filter(|&&case| assignments[case].type_id.index() == kind);
        let most_rows = (400 / self.drawn_types().len()).min(32);
        let mut held: Vec<_> = held.take(most_rows).map(|&case| observations.case(case)).collect();
        let (endings, spent) = (self.census.endings(kind), self.census.time_spent(kind));
        let ending = |&(action, share): &(ActionId, f64)| Bar {
            label: label(actions, action, 72),
            length: share,
            figure: percent(share),
            muted: false,
        };
        let total: f64 = spent.iter().map(|own| own.1).sum();
        let time = |&(what, seconds): &(Timed<ActionId>, f64)| Bar {
            label: match what {
                Timed::Wait { from, to } => {
                    format!("{} → {}", label(actions, from, 72), label(actions, to, 72))
                }
                Timed::Duration(action) => format!("doing {}", label(actions, action, 72)),
            },
            length: seconds / total,
            figure: format!("{}, {}", percent(seconds / total), wait_in_words(seconds)),
            muted: false,
        };
        let examples = &self.report.overview.types[kind].examples;
        html! {
            .figures {
                @if !finished.is_empty() {
                    (figure("States over time", "The latest action of the cases that look finished. Those that have ended leave a blank.", &plots.states(&finished)))
                }
                @if !spent.is_empty() {
                    (figure("Where the time goes", "The waits and the work that take the most: their share of all time, and their mean in a case.", &bars(spent.iter().take(MOST_BARS).map(time))))
                }
                @if !endings.is_empty() {
                    (figure("How it ends", "The commonest last actions of finished cases.", &bars(endings.iter().take(MOST_BARS).map(ending))))
                }
                @if !held.is_empty() { (figure("A sample of cases", "One case a row, from its first action on.", &plots.rows(&mut held))) }
                @if !examples.is_empty() && !self.held.all.is_empty() { .examples { h4 { "The most typical cases" } (self.cases(examples)) } }
            }
        }
    }
}
