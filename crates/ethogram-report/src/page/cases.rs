//! The sections on single cases. The script writes each case where a placeholder stands.

use maud::{Markup, PreEscaped, html};

use super::Page;
use super::held::{SURE, UNLIKELY};
use crate::words::{counted, number, percent};

impl Page<'_> {
    pub(super) fn cases(&self, cases: &[usize]) -> Markup {
        html! { @for &case in cases { div data-case=(self.held.place(case)) {} } }
    }

    pub(super) fn unusual(&self) -> Markup {
        let assignments = self.report.assignments;
        let unsure = assignments.iter().filter(|case| case.probability < SURE).count();
        html! {
            p { "Surprise says how hard a case is to predict. At 1, each step had on average a chance of one in 2; at 2, of one in 4; at 3, of one in 8. The average case has " (number(self.report.mean_surprise())) "." }
            p { "A step is marked if its chance was under " (100.0 * UNLIKELY) "%, and far under that of the usual step. A case has up to six marks." }
            h3 { "The most surprising" }
            p.quiet { "A long case ranks higher than a short one with the same surprise. One with no mark is unusual in many small ways." }
            @if self.held.unusual.is_empty() { p { "No case of more than one event is more surprising than the average." } }
            (self.cases(&self.held.unusual))
            @if self.report.overview.types.len() > 1 {
                h3 { "Hard to place" }
                @if unsure == 0 { p { "Every case is placed with a chance of " (percent(SURE)) " or more." } } @else {
                    p { "The type of " (counted(unsure, "case")) " (" (percent(unsure as f64 / assignments.len() as f64)) ") has a chance under " (percent(SURE)) ". The least sure are:" }
                    (self.cases(&self.held.unsure))
                }
            }
        }
    }

    pub(super) fn search(&self) -> Markup {
        let (held, all) = (self.held.all.len(), self.report.observations.case_count());
        html! {
            p #held {
                @if held == all { "This page holds every case of the log: " (number(all as f64)) "." }
                @else { "This page holds " (number(held as f64)) " of the log's " (counted(all, "case")) ": a random sample, and those shown above. A page that is made with " code { "--cases all" } " holds every case." }
            }
            search.controls.screen {
                label { "Id or action " input #query type="search"; }
                label { "Type " select #kind {
                    option value="" { "any" }
                    @for kind in 0..self.report.overview.types.len() { option value=(kind) { (self.name(kind)) } }
                } }
            }
            p #found .screen role="status" {}
            div #results .screen {}
            button #more .screen type="button" hidden { "Show more" }
            script #cases type="application/json" { (PreEscaped(self.held_cases())) }
        }
    }
}
