use maud::html;

use super::{BLUE, WIDTH, paragraph};
use crate::palette::GRAY;
use crate::picture::Picture;

pub(crate) struct Bar {
    pub(crate) label: String,
    /// From 0 to 1.
    pub(crate) length: f64,
    pub(crate) figure: String,
    /// Whether it is only there to compare with.
    pub(crate) muted: bool,
}

/// Each bar is under its label, so that a label can be long.
pub(crate) fn bars(bars: impl Iterator<Item = Bar>) -> Picture {
    const LONGEST: f64 = 200.0;
    let mut height = 0.0;
    let content = html! {
        @for bar in bars {
            @let (label, lines) = paragraph(&bar.label, height);
            @let (top, length) = (height + lines + 2.0, (LONGEST * bar.length.clamp(0.0, 1.0)).round().max(1.0));
            (label)
            rect y=(top) width=(length) height="9" rx="2" fill=(if bar.muted { GRAY } else { BLUE }) {}
            text x=(length + 6.0) y=(top + 9.0) font-weight="600" { (bar.figure) }
            @let () = height = top + 16.0;
        }
    };
    Picture { width: WIDTH, height, content }
}
