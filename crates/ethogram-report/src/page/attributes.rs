//! How the types differ in columns that no fit has read.

use maud::{Markup, html};

use super::Page;
use super::cards::range;
use crate::words::{number, percent, shortened};
use crate::{Attribute, AttributeRow, HeldCases};

impl Page<'_> {
    pub(super) fn attribute(&self, attribute: &Attribute) -> Markup {
        // Among many figures, one in twenty would pass its interval by chance.
        const CLEARLY: f64 = 1.5;
        // A rare value, such as an address, can name a case.
        const FEWEST_CASES: f64 = 4.5;
        let is_shown = |row: &&AttributeRow| {
            let cases = row.overall * self.report.assignments.len() as f64;
            self.report.cases != HeldCases::None || row.value.is_none() || cases > FEWEST_CASES
        };
        let rows: Vec<_> = attribute.rows.iter().filter(is_shown).collect();
        let format =
            if attribute.rows.iter().all(|row| row.value.is_some()) { percent } else { number };
        let heading = |row: &AttributeRow| match row.value.as_deref() {
            None => "mean".into(),
            Some("") => "(missing)".into(),
            Some(value) => shortened(value, 40),
        };
        html! {
            h3 { "By " (shortened(&attribute.name, 80)) }
            @if rows.len() < attribute.rows.len() { p { "Values that fewer than five cases have are left out." } }
            table.wide {
                tr { th { "Type" } @for row in &rows { th { (heading(row)) } } }
                @for kind in self.drawn_types() {
                    tr {
                        td { (self.label(kind)) }
                        @for row in &rows { td data-label=(heading(row)) {
                            @match row.types[kind] {
                                Some(figure) if figure.value - row.overall > CLEARLY * (figure.value - figure.low) => { strong { (format(figure.value)) " ▲" } (range(figure, format)) }
                                Some(figure) if row.overall - figure.value > CLEARLY * (figure.high - figure.value) => { (format(figure.value)) " ▽" (range(figure, format)) }
                                Some(figure) => { (format(figure.value)) (range(figure, format)) }
                                None => "–",
                            }
                        } }
                    }
                }
                tr { td { "All cases" } @for row in &rows { td data-label=(heading(row)) { (format(row.overall)) } } }
            }
            p.quiet { "▲ and ▽ mark a figure that is clearly above or below that of all cases. The column was not used to find the types." }
        }
    }
}
