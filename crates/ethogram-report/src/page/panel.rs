//! All that a type's model says of one action: its rules, the ways in and out, and its times.

use std::collections::BTreeMap;

use ethogram_graph::{Condition, Decision, Edge, Model, Source, Timed, Timing};
use maud::{Markup, html};

use super::Page;
use crate::InWords;
use crate::drawing::{Choice, Flow, Sketch, panel_key};
use crate::palette::by_use;
use crate::rule_tree::{Branch, Then, tree};
use crate::sentences::likeliest;
use crate::words::{
    LONGEST_NAME, counted, label, number, percent, shortened, spread_in_words, times,
};

/// Of a sentence, in characters.
const LONGEST: usize = 1000;

struct Panels<'a> {
    page: &'a Page<'a>,
    model: &'a Model,
    flow: &'a Flow,
    decisions: Vec<Decision>,
    arriving: BTreeMap<Source, Vec<Edge>>,
    timing: BTreeMap<&'a str, Vec<&'a Timing>>,
}

impl Page<'_> {
    /// A list to choose from, and as many panels as fit in `bytes`: of the drawn actions first, and then of
    /// decision points.
    pub(super) fn panels(&self, kind: usize, sketch: &Sketch, bytes: usize) -> Markup {
        let (actions, panels) = (self.scene.actions, Panels::new(self, kind));
        let deciding = panels.decisions.iter().filter_map(|own| actions.node::<Source>(&own.at));
        let all = by_use(&panels.flow.graph);
        let (mut made, mut spent) = (BTreeMap::new(), 0);
        for node in sketch.nodes().chain(deciding.clone()).chain(all.iter().map(|&own| own.into()))
        {
            if spent < bytes && !made.contains_key(&node) {
                let panel = panels.of(node, sketch.nodes().any(|own| own == node));
                spent += panel.0.len() + 100;
                made.insert(node, panel);
            }
        }
        let first =
            deciding.clone().chain(sketch.nodes().skip(1)).find(|own| made.contains_key(own));
        let lacking = deciding.filter(|own| !made.contains_key(own)).count();
        html! {
            .panels {
                label.screen { "Action " select {
                    @for &node in made.keys() {
                        option value=(panel_key(node)) selected[Some(node) == first] {
                            (node.action().map_or("(start)".into(), |own| label(actions, own, 60))) @if panels.decision(node).is_some() { " ◆" }
                        }
                    }
                } }
                .scroll tabindex="0" role="group" aria-label="The chosen action" { @for panel in made.values() { (panel) } }
                @if made.len() <= all.len() {
                    p.quiet { "To stay small, the page leaves out " (counted(all.len() + 1 - made.len(), "rarer action")) @if lacking > 0 { ", with " (counted(lacking, "decision point")) } ". The model file has them." }
                }
                @if !panels.model.details().ending.is_empty() { p.quiet { "The chance of ending also depends on how far along a case is." } }
            }
        }
    }
}

impl<'a> Panels<'a> {
    fn new(page: &'a Page, kind: usize) -> Self {
        let (model, flow) = (&page.report.population.types()[kind].model, &page.scene.flows[kind]);
        let (mut arriving, mut timing) =
            (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for &edge in flow.graph.edges() {
            edge.to
                .action()
                .into_iter()
                .for_each(|to| arriving.entry(to.into()).or_default().push(edge));
        }
        for own in &model.details().timing {
            match &own.of {
                Timed::Duration(action) => timing.entry(&**action).or_default().insert(0, own),
                Timed::Wait { from, .. } if own.rules.len() > 1 => {
                    timing.entry(from).or_default().push(own)
                }
                Timed::Wait { .. } => {}
            }
        }
        Self {
            page,
            model,
            flow,
            decisions: model.effective_decisions(page.scene.actions),
            arriving,
            timing,
        }
    }

    fn decision(&self, node: Source) -> Option<&Decision> {
        self.decisions
            .iter()
            .find(|own| own.at.as_deref() == self.page.scene.actions.node_name(node))
    }

    /// That of an action which is not drawn is shorter.
    fn of(&self, node: Source, is_drawn: bool) -> Markup {
        let (graph, name) = (&self.flow.graph, self.page.scene.actions.node_name(node));
        let (decision, visits, most) =
            (self.decision(node), graph.weight_leaving(node), if is_drawn { 6 } else { 3 });
        let timings = name
            .and_then(|name| self.timing.get(name))
            .map_or(&[][..], |own| &own[..own.len().min(most / 2)]);
        html! {
            .panel.decides[decision.is_some()] data-panel=(panel_key(node)) hidden {
                h4 { (shortened(name.unwrap_or("(start)"), LONGEST_NAME)) }
                @if name.is_some() { p.quiet { "Done " (times(visits / graph.weight_leaving(Source::Start))) " a case" @if self.flow.is_counted { ", and " (times(visits)) " in all." } @else { ", in simulated cases." } } }
                .screen { (self.ways("Leads to", graph.leaving(node), most, true)) }
                @if let Some(decision) = decision { (self.rules(decision)) }
                .screen {
                    @if let Some(edges) = self.arriving.get(&node) { (self.ways("Comes from", edges, most, false)) }
                    @for timing in timings { (timing_rules(timing)) }
                }
            }
        }
    }

    fn rules(&self, decision: &Decision) -> Markup {
        let conditions: Vec<_> = decision.rules.iter().map(|rule| &*rule.when).collect();
        let outcome = |rule: usize| {
            let next = &decision.rules[rule].next;
            let steps = next.iter().map(|own| own.weight).sum::<f64>().round() as usize;
            html! {
                @for (place, (name, share)) in likeliest(next).into_iter().enumerate() { @if place > 0 { ", " } (shortened(name, 72)) " " b { (share) } }
                @if self.model.details().counted { " " i { "of " (counted(steps, "step")) } }
            }
        };
        html! {
            p.screen { "◆ Rules decide among them:" }
            (branches(&tree(&conditions), &outcome))
            @if conditions.last().is_some_and(|last| !last.is_empty()) { p.quiet { "Where no line holds, the edges alone decide." } }
        }
    }

    fn ways(&self, title: &str, edges: &[Edge], most: usize, leave: bool) -> Markup {
        let (scene, total) = (&self.page.scene, edges.iter().map(|own| own.weight).sum::<f64>());
        let mut edges = edges.to_vec();
        edges.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let (shown, rest) = edges.split_at(edges.len().min(most));
        let compares = leave && self.page.report.overview.types.len() > 1;
        let waits = |edge: &Edge| spread_in_words(self.model.waits(edge.from, edge.to)?);
        let has_waits = shown.iter().any(|edge| waits(edge).is_some());
        let others = |&Edge { from, to, weight }: &Edge| {
            Choice::new(
                [weight, total],
                [scene.whole.weight(from, to), scene.whole.weight_leaving(from)],
            )?
            .others()
        };
        html! {
            table {
                tr { th { (title) } th { "Share" } @if compares { th { "Other types" } } @if has_waits { th { "Wait" } } }
                @for edge in shown { tr {
                    @let (other, boundary) = if leave { (edge.to.action(), "(end)") } else { (edge.from.action(), "(start)") };
                    td { (other.map_or(boundary.into(), |own| label(scene.actions, own, 72))) }
                    td { (percent(edge.weight / total)) }
                    @if compares { td { (others(edge).map_or("–".into(), percent)) } }
                    @if has_waits { td { (waits(edge).unwrap_or_default()) } }
                } }
                @if !rest.is_empty() { tr { td { (number(rest.len() as f64)) " more" } td { (percent(rest.iter().map(|own| own.weight).sum::<f64>() / total)) } } }
            }
        }
    }
}

fn timing_rules(timing: &Timing) -> Markup {
    let conditions: Vec<_> = timing.rules.iter().map(|rule| &*rule.when).collect();
    let outcome =
        |rule: usize| html! { (shortened(&InWords(&timing.rules[rule]).times(), LONGEST)) };
    html! {
        details open[conditions.len() == 1] {
            summary { (shortened(&InWords(timing).to_string(), LONGEST)) }
            (branches(&tree(&conditions), &outcome))
        }
    }
}

/// `outcome` says what a rule leads to.
fn branches(all: &[Branch], outcome: &dyn Fn(usize) -> Markup) -> Markup {
    html! {
        ul.rules { @for (place, Branch { when, then }) in all.iter().enumerate() { li {
            @let when: Vec<String> = when.iter().map(|&own| InWords::<Condition>(own).to_string()).collect();
            @match (place, when.is_empty()) {
                (0, true) => {}
                (0, false) => { b { "If" } " " }
                (_, true) => b { "Otherwise" },
                (_, false) => { b { "Otherwise, if" } " " }
            }
            (shortened(&when.join(" and "), LONGEST))
            @match then {
                Then::Ask(within) => { ":" (branches(within, outcome)) }
                Then::Rule(rule) => {
                    @if all.len() > 1 || !when.is_empty() { ":" }
                    p { (outcome(*rule)) }
                }
            }
        } } }
    }
}
