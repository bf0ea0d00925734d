use std::collections::BTreeMap;

use maud::{Markup, html};

use super::Page;
use crate::palette::GRAY;
use crate::words::{counted, label, number, percent, shortened};

impl Page<'_> {
    pub(super) fn examples(&self) -> Markup {
        let observations = self.report.observations;
        let mut lengths: Vec<usize> = observations
            .cases()
            .step_by(observations.case_count().div_ceil(5000).max(1))
            .map(|case| case.actions.len())
            .collect();
        lengths.sort_unstable();
        let steps = lengths.get(lengths.len() * 95 / 100).map_or(1, |&long| long.clamp(4, 90));
        html! {
            p { "For each type: the real cases that are most like it, and a sample of up to 40 cases, one a row, with their first " (steps) " events from left to right." }
            p.legend {
                @for &action in self.palette.colored() { span title=(shortened(self.actions.name(action), 300)) { i style={ "background:" (self.palette.color(action)) } {} (label(self.actions, action, 40)) } }
                @if observations.actions().names().any(|name| self.color(name) == GRAY) { span { i style={ "background:" (GRAY) } {} "other actions" } }
            }
            @for kind in self.drawn_types() {
                .example {
                    div {
                        h3 { (self.label(kind)) }
                        @for case in self.report.overview.types[kind].examples.iter().map(|&case| observations.case(case)) {
                            p.sequence { span.quiet { "Case " (shortened(case.id, 40)) ": " } (self.sequence(case.actions, 16)) }
                        }
                    }
                    (self.plot(kind, steps))
                }
            }
        }
    }

    /// One path for each color.
    fn plot(&self, kind: usize, steps: usize) -> Markup {
        const ROWS: usize = 40;
        let (observations, mut paths) =
            (self.report.observations, BTreeMap::<&str, (String, &str)>::new());
        let members = (0..observations.case_count())
            .filter(|&case| self.report.assignments[case].type_id.index() == kind);
        let count = (self.report.overview.types[kind].cases as usize).max(1);
        let evenly = members
            .enumerate()
            .filter(|(index, _)| (index + 1) * ROWS / count > index * ROWS / count);
        let mut sample: Vec<_> = evenly.map(|(_, case)| observations.case(case).actions).collect();
        sample.sort_by_key(|actions| (actions.len(), *actions));
        for (row, actions) in sample.iter().enumerate() {
            for (step, name) in actions
                .iter()
                .take(steps)
                .map(|&action| observations.actions().name(action))
                .enumerate()
            {
                let color = self.color(name);
                paths
                    .entry(color)
                    .or_insert((String::new(), if color == GRAY { "other actions" } else { name }))
                    .0 += &format!("M{step} {row}h1v.85h-1z");
            }
        }
        html! {
            svg.plot viewBox={ "0 0 " (steps) " " (sample.len().max(1)) } preserveAspectRatio="none" style={ "height:" (5 * sample.len()) "px" } role="img" aria-label={ "A sample of type " (kind + 1) } {
                @for (color, (path, name)) in paths { path d=(path) fill=(color) { title { (shortened(name, 200)) } } }
            }
        }
    }

    pub(super) fn unusual(&self) -> Markup {
        /// Under this chance, a case's type is a guess.
        const SURE: f64 = 0.7;
        let (observations, assignments) = (self.report.observations, self.report.assignments);
        let mut seen = vec![false; observations.variant_count()];
        let mut distinct: Vec<usize> = (0..assignments.len())
            .filter(|&case| !std::mem::replace(&mut seen[observations.case(case).variant], true))
            .collect();
        let mut unsure: Vec<usize> =
            distinct.iter().copied().filter(|&case| assignments[case].probability < SURE).collect();
        unsure.sort_by_key(|&case| {
            (
                observations.case(case).actions.len(),
                std::cmp::Reverse(observations.variant(observations.case(case).variant).count),
            )
        });
        distinct.sort_by(|&a, &b| assignments[b].surprise.total_cmp(&assignments[a].surprise));
        let unsure_cases = assignments.iter().filter(|case| case.probability < SURE).count();
        let mean =
            assignments.iter().map(|case| case.surprise).sum::<f64>() / assignments.len() as f64;
        html! {
            h3 { "The most surprising" }
            p { "Surprise is how badly the models predict a case, in bits a step. The average case has " (number(mean)) "." }
            (self.case_table(&distinct[..distinct.len().min(6)]))
            h3 { "Too short or too mixed to place" }
            @if unsure_cases == 0 { p { "Every case is placed with a chance of " (percent(SURE)) " or more." } } @else {
                p { "The type of " (counted(unsure_cases, "case")) " (" (percent(unsure_cases as f64 / assignments.len() as f64)) ") has a chance under " (percent(SURE)) ". The shortest are:" }
                (self.case_table(&unsure[..unsure.len().min(5)]))
            }
        }
    }

    fn case_table(&self, cases: &[usize]) -> Markup {
        html! {
            .scroll { table.cases {
                tr { th { "Case" } th { "Type" } th { "Chance" } th { "Surprise" } th { "Actions" } }
                @for (case, found) in cases.iter().map(|&case| (self.report.observations.case(case), self.report.assignments[case])) {
                    tr {
                        td { (shortened(case.id, 30)) }
                        td { span.number { (found.type_id.index() + 1) } }
                        td { (percent(found.probability)) }
                        td { (number(found.surprise)) }
                        td.sequence { (self.sequence(case.actions, 9)) }
                    }
                }
            } }
        }
    }
}
