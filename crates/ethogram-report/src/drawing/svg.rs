use std::fmt::Write;

use ethogram_graph::Source;
use maud::{Markup, html};

use super::layout::{LINE_HEIGHT, LOOP_WIDTH, Layout, Slot};
use super::sketch::Sketch;
use crate::picture::Picture;

/// A page's script colors an edge by its `data-difference`.
pub(crate) fn picture(sketch: &Sketch) -> Picture {
    let layout = Layout::new(sketch);
    let ports = ports(sketch, &layout);
    let content = html! {
        // The lightest first, so that the heavy ones lie on top.
        @for (rank, arrow) in sketch.arrows.iter().enumerate().rev() {
            @let width = sketch.width(arrow.usage);
            @let (line, head) = curve(&layout, rank, ports[rank], width);
            g.edge data-rank=(rank) data-from=(arrow.from) data-covered=[(arrow.usage > 0.0).then(|| sketch.covered(rank + 1))]
                data-difference=[(arrow.difference != 0.0).then(|| format!("{:.3}", arrow.difference))]
                opacity=(format!("{:.2}", 0.38 + 0.07 * width)) {
                title { (arrow.tip) }
                path d=(line) fill="none" stroke="currentColor" stroke-width=(width) {}
                path d=(head) fill="currentColor" {}
            }
        }
        @for (index, slot) in layout.slots[..sketch.boxes.len()].iter().enumerate() { (node(sketch, index, slot)) }
    };
    Picture { width: layout.width, height: layout.height, content }
}

/// What links a node's box to its panel on a page.
pub(crate) fn panel_key(node: Source) -> String {
    node.action().map_or("start".into(), |action| action.index().to_string())
}

fn node(sketch: &Sketch, index: usize, slot: &Slot) -> Markup {
    let shape = &sketch.boxes[index];
    let (left, top) = (slot.x - slot.width / 2.0, slot.y - slot.height / 2.0);
    let is_shared = shape.color.is_some() && shape.node.is_none();
    html! {
        g.node data-box=(index) data-panel=[shape.node.map(panel_key)] {
            title { (shape.tip) }
            rect x=(left) y=(top) width=(slot.width) height=(slot.height) rx=(if shape.color.is_some() { 6 } else { 13 })
                fill=(shape.color.unwrap_or("currentColor")) fill-opacity=(if shape.color.is_some() { 0.2 } else { 0.06 })
                stroke=(shape.color.unwrap_or("currentColor")) stroke-width="2" stroke-dasharray=[is_shared.then_some("5 3")] {}
            @for (line, text) in shape.lines.iter().enumerate() {
                text x=(slot.x) y=(top + 17.0 + LINE_HEIGHT * line as f64) text-anchor="middle" { (text) }
            }
            @if shape.decides { path d={ "M" (left) " " (slot.y - 6.0) "l6 6l-6 6l-6 -6z" } {} }
        }
    }
}

/// 1 for a route that runs down, −1 for one that runs up, and 0 for a loop.
fn direction(layout: &Layout, route: &[usize]) -> f64 {
    f64::from(layout.slots[route[1]].row.cmp(&layout.slots[route[0]].row) as i8)
}

/// For each arrow, how far across it leaves and arrives. The edges at the top or the bottom of a box are
/// spread over it in the order of where they come from, so that they do not cross there.
fn ports(sketch: &Sketch, layout: &Layout) -> Vec<[f64; 2]> {
    let mut ports = vec![[0.0; 2]; sketch.arrows.len()];
    for (index, slot) in layout.slots[..sketch.boxes.len()].iter().enumerate() {
        for facing in [slot.row.wrapping_sub(1), slot.row + 1] {
            let mut ends = Vec::new();
            for (rank, route) in layout.routes.iter().enumerate() {
                let last = route.len() - 1;
                for (end, own, next) in [(0, route[0], route[1]), (1, route[last], route[last - 1])]
                {
                    let other = layout.slots[next];
                    ends.extend(
                        (own == index && other.row == facing).then_some((other.x, rank, end)),
                    );
                }
            }
            ends.sort_by(|a, b| a.0.total_cmp(&b.0));
            let room = |rank: usize| sketch.width(sketch.arrows[rank].usage) + 16.0;
            let needed: f64 = ends.iter().map(|&(_, rank, _)| room(rank)).sum();
            let (scale, mut passed) = (((slot.width - 8.0) / needed).min(1.0), -needed / 2.0);
            // Together they lean toward where they go, as far as the box allows.
            let slack = (slot.width - 8.0 - scale * needed) / 2.0;
            let wanted =
                ends.iter().map(|own| own.0 - slot.x).sum::<f64>() / ends.len().max(1) as f64;
            let center = slot.x + (wanted / 2.0).min(slack).max(-slack);
            for (_, rank, end) in ends {
                ports[rank][end] = (center + scale * (passed + room(rank) / 2.0)).round();
                passed += room(rank);
            }
        }
    }
    ports
}

/// The path of an arrow's line, and of its head.
fn curve(
    layout: &Layout,
    rank: usize,
    [leaves, arrives]: [f64; 2],
    width: f64,
) -> (String, String) {
    let route = &layout.routes[rank];
    let (from, to) = (layout.slots[route[0]], layout.slots[route[route.len() - 1]]);
    let (head, wing) = ((5.0 + 0.7 * width).round(), (2.6 + 0.6 * width).round());
    let down = direction(layout, route);
    if down == 0.0 {
        let (right, top, bottom) = (from.x + from.width / 2.0 + 1.0, from.y - 8.0, from.y + 7.0);
        let crest = right + LOOP_WIDTH;
        return (
            format!("M{right} {top}C{crest} {top} {crest} {bottom} {} {bottom}", right + head),
            format!("M{right} {bottom}l{head} -{wing}v{}z", 2.0 * wing),
        );
    }
    let rim = |slot: Slot, side: f64| slot.y + side * layout.row_heights[slot.row] / 2.0;
    let (tip, mut at) = (to.y - down * (to.height / 2.0 + 1.0), (leaves, rim(from, down)));
    let mut line = format!("M{leaves} {}V{}", from.y + down * from.height / 2.0, at.1);
    for (step, slot) in route.iter().map(|&slot| layout.slots[slot]).enumerate().skip(1) {
        let (x, entry, exit) = if step + 1 == route.len() {
            let neck = tip - down * head;
            (arrives, down * f64::min(down * rim(slot, -down), down * neck), neck)
        } else {
            (slot.x, rim(slot, -down), rim(slot, down))
        };
        let bend = at.1.midpoint(entry).round();
        let _ = write!(line, "C{} {bend} {x} {bend} {x} {entry}V{exit}", at.0);
        at = (x, exit);
    }
    (line, format!("M{arrives} {tip}l-{wing} {}h{}z", -down * head, 2.0 * wing))
}
