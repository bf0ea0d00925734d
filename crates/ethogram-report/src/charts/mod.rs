//! Figures that are not graphs. Each is as wide as a phone, and holds its own key, so that it can be saved alone.

mod arrivals;
mod bars;
mod durations;
mod ladder;
mod map;
mod sequences;

use maud::{Markup, html};

pub(crate) use arrivals::arrivals;
pub(crate) use bars::{Bar, bars};
pub(crate) use durations::durations;
pub(crate) use ladder::ladder;
pub(crate) use map::Map;
pub(crate) use sequences::Sequences;

use crate::words::{pixels, wrapped};

const WIDTH: f64 = 340.0;
const LINE: f64 = 16.0;
/// These can be seen on white and on black.
const BLUE: &str = "#4f83c2";
const ORANGE: &str = "#e06c1b";

/// Wrapped text from `top` down, and its height.
fn paragraph(text: &str, top: f64) -> (Markup, f64) {
    let lines = wrapped(text, 48);
    let markup = html! { @for (index, line) in lines.iter().enumerate() { text y=(top + 12.0 + LINE * index as f64) { (line) } } };
    (markup, LINE * lines.len() as f64)
}

/// Labels under a plot whose lower edge is at `y`, and below them what they measure.
fn axis(ticks: &[(f64, String)], y: f64, title: &str) -> Markup {
    html! {
        @for (x, label) in ticks {
            @let half = pixels(label) / 2.0;
            path d=(format!("M{x:.0} {y}v4")) stroke="currentColor" {}
            text x=(x.min(WIDTH - half).max(half).round()) y=(y + LINE) text-anchor="middle" { (label) }
        }
        text x=(WIDTH / 2.0) y=(y + 2.0 * LINE) text-anchor="middle" { (title) }
    }
}

/// A faint line across a plot that begins at `left`, with its label before it.
fn level(left: f64, y: f64, label: &str) -> Markup {
    html! {
        path d=(format!("M{left} {y:.0}H{WIDTH}")) stroke="currentColor" opacity="0.2" {}
        text x=(left - 4.0) y=((y + 4.0).round()) text-anchor="end" { (label) }
    }
}

/// Colors with their meanings, from `top` down, and the lower edge.
fn key(entries: impl Iterator<Item = (&'static str, String)>, top: f64) -> (Markup, f64) {
    let (mut x, mut y) = (0.0, top);
    let markup = html! {
        @for (color, name) in entries {
            @let width = (pixels(&name) + 22.0).round();
            @let () = if x > 0.0 && x + width > WIDTH { (x, y) = (0.0, y + LINE) };
            rect x=(x) y=(y + 3.0) width="10" height="10" fill=(color) {}
            @for (index, line) in wrapped(&name, 40).into_iter().enumerate() {
                @let () = y += if index > 0 { LINE } else { 0.0 };
                text x=(x + 14.0) y=(y + 12.0) { (line) }
            }
            @let () = x += width;
        }
    };
    (markup, y + LINE + 2.0)
}
