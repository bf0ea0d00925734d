use ethogram_graph::{Actions, Model};
use maud::{Markup, html};

use super::Page;
use crate::InWords;
use crate::drawing::{Scene, picture};
use crate::words::{counted, shortened};

impl Page<'_> {
    pub(super) fn graphs(&self) -> Markup {
        let types = self.report.population.types();
        let scene = Scene {
            actions: self.actions,
            whole: &self.whole,
            palette: &self.palette,
            with_difference: types.len() > 1,
        };
        html! {
            p { "Each graph reads from left to right, and a wider edge is taken more often. ◆ marks a decision point, where the next action depends on more than the current one. " span.screen { "Point at an edge for its count and wait." } }
            @for kind in self.drawn_types() {
                @let sketch = scene.sketch(&types[kind].model);
                @let (drawn, edges) = (picture(&sketch), sketch.edge_count());
                figure.graph {
                    .head {
                        h3 { (self.label(kind)) }
                        .controls.screen {
                            label { "Edges " input type="range" min="1" max=(edges) value=(edges); " " output { (edges) } }
                            @if types.len() > 1 { label { input type="checkbox"; " Difference from the average" } }
                        }
                    }
                    .scroll { svg viewBox={ "0 0 " (drawn.width) " " (drawn.height) } style={ "--width:" (drawn.width) "px" } role="img" aria-label={ "The graph of type " (kind + 1) } { (drawn.content) } }
                    figcaption.quiet {
                        (sketch.coverage())
                        span.key { " " b.more { "━━" } " more than in the average graph, " b.less { "╍╍" } " less." }
                    }
                    (decisions(&types[kind].model, self.actions))
                }
            }
            @if types.len() > self.drawn_types().len() { p { "Only the first " (self.drawn_types().len()) " types are drawn here and below. " code { "ethogram show --format svg" } " draws all." } }
        }
    }
}

/// The decision points that are taken the most, each with its rules.
fn decisions(model: &Model, actions: &Actions) -> Markup {
    const SHOWN: usize = 4;
    const RULES: usize = 12;
    let (details, decisions) = (model.details(), model.effective_decisions(actions));
    html! {
        @for decision in decisions.iter().take(SHOWN) {
            details {
                summary { "◆ " (shortened(&InWords(decision).to_string(), 400)) }
                ol { @for rule in decision.rules.iter().take(RULES) { li { (shortened(&InWords(rule).to_string(), 600)) } } }
                @if decision.rules.len() > RULES { p.quiet { "and " (counted(decision.rules.len() - RULES, "more rule")) } }
            }
        }
        @if decisions.len() > SHOWN { p.quiet { "And " (counted(decisions.len() - SHOWN, "more decision point")) "; " code { "ethogram show --all" } " lists them." } }
        @if !details.ending.is_empty() { p.quiet { "The chance of ending also depends on how far along a case is." } }
    }
}
