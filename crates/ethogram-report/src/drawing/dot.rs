use super::Sketch;
use crate::words::{clean, percent};

/// One cluster for each sketch. Nodes are named by number, and users' text is only in labels and tooltips.
pub(super) fn file(sketches: &[(String, Sketch)]) -> String {
    let mut lines = vec!["digraph types {".to_owned(), "  fontname=sans; node [fontname=sans, shape=box, style=\"rounded,filled\"]; edge [fontname=sans, fontsize=10];".to_owned()];
    for (kind, (title, sketch)) in sketches.iter().enumerate() {
        lines.push(format!(
            "  subgraph cluster_{kind} {{\n    label={};",
            quoted([title].into_iter().chain(&sketch.coverage()).map(String::as_str))
        ));
        for (index, shape) in sketch.boxes.iter().enumerate() {
            let look =
                shape.color.map_or("fillcolor=\"#1f2933\", fontcolor=white".into(), |color| {
                    format!("color=\"{color}\", fillcolor=\"{color}33\"")
                });
            let (label, tip) = (
                quoted(shape.lines.iter().map(String::as_str).chain(shape.decides.then_some("◆"))),
                tooltip(&shape.tip),
            );
            lines.push(format!("    n{kind}_{index} [label={label}, tooltip={tip}, {look}];"));
        }
        for arrow in &sketch.arrows {
            let (label, width, tip) =
                (percent(arrow.probability), sketch.width(arrow.usage), tooltip(&arrow.tip));
            lines.push(format!("    n{kind}_{} -> n{kind}_{} [label=\"{label}\", penwidth={width}, tooltip={tip}];", arrow.from, arrow.to));
        }
        lines.push("  }".into());
    }
    lines.join("\n") + "\n}\n"
}

/// Graphviz also reads backslash sequences and HTML entities inside a quoted label.
fn quoted<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    let escaped =
        |line: &str| clean(line).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", lines.into_iter().map(escaped).collect::<Vec<_>>().join("\\n"))
}

/// Graphviz reads the backslashes of a tooltip twice.
fn tooltip(text: &str) -> String {
    quoted(text.replace('\\', "\\\\").lines())
}
