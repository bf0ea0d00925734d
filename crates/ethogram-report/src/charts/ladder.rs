use maud::html;

use super::{BLUE, LINE, ORANGE, WIDTH, axis, level};
use crate::picture::Picture;
use crate::words::{counted, number};

/// The evidence for 1, 2 and more types, with the chosen number marked.
pub(crate) fn ladder(evidence: &[f64], chosen: usize) -> Picture {
    const LEFT: f64 = 46.0;
    const FLOOR: f64 = 150.0;
    let (low, high) = (
        evidence.iter().copied().fold(0.0, f64::min),
        evidence.iter().copied().fold(0.05, f64::max),
    );
    let x = |types: usize| {
        (LEFT + 8.0 + (WIDTH - LEFT - 18.0) * (types - 1) as f64 / (evidence.len() - 1) as f64)
            .round()
    };
    let y = |bits: f64| (FLOOR - 8.0 - 130.0 * (bits - low) / (high - low)).round();
    let line: Vec<String> =
        (1..).zip(evidence).map(|(types, &bits)| format!("{},{}", x(types), y(bits))).collect();
    let named = (1..=evidence.len()).step_by(evidence.len().div_ceil(12));
    let ticks: Vec<_> = named.map(|types| (x(types), types.to_string())).collect();
    let content = html! {
        (level(LEFT, y(0.0), "0"))
        @for bits in [low, high].into_iter().filter(|&bits| (y(bits) - y(0.0)).abs() > 14.0) { (level(LEFT, y(bits), &number(bits))) }
        polyline points=(line.join(" ")) fill="none" stroke=(BLUE) stroke-width="2" {}
        @for (types, &bits) in (1..).zip(evidence) {
            circle cx=(x(types)) cy=(y(bits)) r=(if types == chosen { 7 } else { 3 }) fill=(if types == chosen { ORANGE } else { BLUE }) {
                title { (counted(types, "type")) ": a gain of " (number(bits)) }
            }
        }
        (axis(&ticks, FLOOR, "Number of types"))
    };
    Picture { width: WIDTH, height: FLOOR + 2.0 * LINE + 4.0, content }
}
