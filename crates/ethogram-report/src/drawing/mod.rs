//! Graphs as pictures.

mod difference;
mod dot;
mod flow;
mod layout;
mod scene;
mod sketch;
mod svg;

use ethogram_graph::{BehaviorType, Population};
use maud::html;

pub(crate) use flow::Flow;
pub(crate) use scene::{Choice, Scene};
pub(crate) use sketch::Sketch;
pub(crate) use svg::{panel_key, picture};

use crate::picture::Picture;
use crate::words::{percent, shortened, wrapped};

/// The main actions and transitions of each type for which `wanted` holds, as an SVG file.
pub fn to_svg(population: &Population, wanted: impl Fn(&BehaviorType) -> bool) -> String {
    const IN_A_ROW: usize = 3;
    const CAPTION_WIDTH: f64 = 430.0;
    let captioned = |(title, sketch): &(String, Sketch)| {
        let (drawn, title) = (picture(sketch), wrapped(title, 48));
        let lines = || title.iter().cloned().chain(sketch.coverage());
        let top = 18.0 * lines().count() as f64 + 16.0;
        let content = html! {
            @for (index, line) in lines().enumerate() {
                text x="12" y=(22 + 18 * index) font-weight=[(index < title.len()).then_some("bold")] { (line) }
            }
            g transform={ "translate(12 " (top) ")" } { (drawn.content) }
        };
        Picture {
            width: drawn.width.max(CAPTION_WIDTH) + 24.0,
            height: top + drawn.height + 12.0,
            content,
        }
    };
    let pictures: Vec<Picture> = sketches(population, wanted).iter().map(captioned).collect();
    let cell = pictures.iter().map(|own| own.width).fold(CAPTION_WIDTH, f64::max);
    let mut height = 0.0;
    let content = html! {
        rect width="100%" height="100%" fill="white" {}
        @for row in pictures.chunks(IN_A_ROW) {
            @for (column, picture) in row.iter().enumerate() {
                g transform={ "translate(" (cell * column as f64) " " (height) ")" } { (picture.content) }
            }
            @let () = height += row.iter().map(|own| own.height).fold(0.0, f64::max);
        }
    };
    let width = cell * pictures.len().clamp(1, IN_A_ROW) as f64;
    Picture { width, height, content }.svg("The graph of each type").into_string() + "\n"
}

/// The same drawings in Graphviz's DOT language.
pub fn to_dot(population: &Population, wanted: impl Fn(&BehaviorType) -> bool) -> String {
    dot::file(&sketches(population, wanted))
}

fn sketches(
    population: &Population,
    wanted: impl Fn(&BehaviorType) -> bool,
) -> Vec<(String, Sketch)> {
    let scene = Scene::new(population);
    let sketch = |(index, (kind, share)): (usize, (&BehaviorType, f64))| {
        let title = format!("{} ({})", shortened(&kind.name, 90), percent(share));
        (title, scene.sketch(index, &[], false))
    };
    let types = population.types().iter().zip(population.shares()).enumerate();
    types.filter(|(_, (kind, _))| wanted(kind)).map(sketch).collect()
}
