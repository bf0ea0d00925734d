//! Graphs as pictures.

mod difference;
mod dot;
mod layout;
mod sketch;
mod svg;

use ethogram_graph::{BehaviorType, Population};
use maud::html;

pub(crate) use sketch::{Scene, Sketch};
pub(crate) use svg::picture;

use crate::palette::Palette;
use crate::words::{percent, shortened};

/// The main actions and transitions of each type for which `wanted` holds, as an SVG file.
pub fn to_svg(population: &Population, wanted: impl Fn(&BehaviorType) -> bool) -> String {
    const CAPTION: f64 = 52.0;
    let pictures: Vec<_> = sketches(population, wanted)
        .into_iter()
        .map(|(title, sketch)| (title, sketch.coverage(), picture(&sketch)))
        .collect();
    let width = pictures.iter().map(|(.., picture)| picture.width).fold(760.0, f64::max);
    let mut height = 0.0;
    let parts = html! {
        @for (title, coverage, picture) in &pictures {
            g transform={ "translate(0 " (height) ")" } {
                text x="12" y="24" font-size="16" font-weight="bold" { (title) }
                text x="12" y="42" font-size="12" fill="#5b6470" { (coverage) }
                g transform={ "translate(0 " (CAPTION) ")" } { (picture.content) }
            }
            @let () = height += CAPTION + picture.height;
        }
    };
    let file = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) } font-family="system-ui, sans-serif" {
            rect width="100%" height="100%" fill="white" {}
            (parts)
        }
    };
    file.into_string() + "\n"
}

/// The same drawings in Graphviz's DOT language.
pub fn to_dot(population: &Population, wanted: impl Fn(&BehaviorType) -> bool) -> String {
    dot::file(&sketches(population, wanted))
}

fn sketches(
    population: &Population,
    wanted: impl Fn(&BehaviorType) -> bool,
) -> Vec<(String, Sketch)> {
    let whole = population.pooled_graph();
    let palette = Palette::new(population.types().iter().map(|kind| kind.model.graph()), &whole);
    let scene = Scene {
        actions: population.actions(),
        whole: &whole,
        palette: &palette,
        with_difference: false,
    };
    let sketch = |(kind, share): (&BehaviorType, f64)| {
        (format!("{} ({})", shortened(&kind.name, 70), percent(share)), scene.sketch(&kind.model))
    };
    population
        .types()
        .iter()
        .zip(population.shares())
        .filter(|(kind, _)| wanted(kind))
        .map(sketch)
        .collect()
}
