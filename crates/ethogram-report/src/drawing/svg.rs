use std::fmt::Write;

use maud::{Markup, html};

use super::Sketch;
use super::layout::{LINE_HEIGHT, LOOP_HEIGHT, Layout};

pub(crate) struct Picture {
    pub(crate) width: f64,
    pub(crate) height: f64,
    /// What goes inside an `svg` element. It needs no style sheet.
    pub(crate) content: Markup,
}

pub(crate) fn picture(sketch: &Sketch) -> Picture {
    let layout = Layout::new(sketch);
    let ports = ports(sketch, &layout);
    let largest = sketch.arrows.iter().map(|arrow| arrow.difference.abs()).fold(1e-9, f64::max);
    let heaviest = sketch.arrows.first().map_or(1.0, |arrow| arrow.usage);
    let content = html! {
        // The lightest first, so that the heavy ones lie on top.
        @for (rank, arrow) in sketch.arrows.iter().enumerate().rev() {
            @let (width, strength) = (sketch.width(arrow.usage), arrow.difference.abs() / largest);
            @let (line, head) = curve(&layout, rank, ports[rank], width);
            @let color = if arrow.usage > 0.25 * heaviest { "#4a5563" } else if arrow.usage > 0.05 * heaviest { "#7d8794" } else { "#aab1bb" };
            g.edge.lacking[arrow.usage == 0.0].more[arrow.difference > 0.0 && strength > 0.1].less[arrow.difference < 0.0 && strength > 0.1]
                data-rank=(rank) color=(color) style=(format!("--difference:{:.1}px", 0.8 + 5.2 * strength)) {
                title { (arrow.tip) }
                path.line d=(line) fill="none" stroke="currentColor" stroke-width=(width) {}
                path d=(head) fill="currentColor" {}
                path d=(line) fill="none" stroke="white" stroke-opacity="0" stroke-width="9" {}
            }
        }
        @for (shape, slot) in sketch.boxes.iter().zip(&layout.slots) {
            @let (left, top) = (slot.x - slot.width / 2.0, slot.y - slot.height / 2.0);
            g.node {
                title { (shape.tip) }
                @if let Some(color) = shape.color {
                    rect x=(left) y=(top) width=(slot.width) height=(slot.height) rx="6" fill="white" {}
                    rect x=(left) y=(top) width=(slot.width) height=(slot.height) rx="6" fill=(color) fill-opacity="0.2" stroke=(color) stroke-width="2" {}
                } @else {
                    rect x=(left) y=(top) width=(slot.width) height=(slot.height) rx="15" fill="#1f2933" {}
                }
                @for (index, line) in shape.lines.iter().enumerate() {
                    text x=(slot.x) y=(slot.y + 4.0 + LINE_HEIGHT * (index as f64 - (shape.lines.len() - 1) as f64 / 2.0))
                        text-anchor="middle" font-size="12" fill=(if shape.color.is_some() { "#1f2933" } else { "white" }) { (line) }
                }
                @if shape.decides {
                    path d=(format!("M{} {} l7 7 l-7 7 l-7 -7 z", slot.x, top + slot.height - 7.0)) fill="#1f2933" stroke="white" stroke-width="1.5" {}
                }
            }
        }
    };
    Picture { width: layout.width, height: layout.height, content }
}

/// The side of a box that an end of a route meets: 1 for right and −1 for left. An edge within a
/// column goes down on the right, and up on the left.
fn side(layout: &Layout, route: &[usize], at_target: bool) -> f64 {
    let (from, to) = (layout.slots[route[0]], layout.slots[route[route.len() - 1]]);
    let right = if from.column == to.column {
        from.y < to.y
    } else {
        (from.column < to.column) != at_target
    };
    if right { 1.0 } else { -1.0 }
}

/// For each arrow, the heights at which it leaves and arrives. The edges at one side of a box are
/// spread over it in the order of where they come from, so that they do not cross there.
fn ports(sketch: &Sketch, layout: &Layout) -> Vec<[f64; 2]> {
    let mut ports = vec![[0.0; 2]; sketch.arrows.len()];
    for (index, slot) in layout.slots[..sketch.boxes.len()].iter().enumerate() {
        for facing in [-1.0, 1.0] {
            let mut ends = Vec::new();
            for (rank, route) in layout
                .routes
                .iter()
                .enumerate()
                .filter(|(_, route)| route[0] != route[route.len() - 1])
            {
                for (end, own, next) in
                    [(0, route[0], route[1]), (1, route[route.len() - 1], route[route.len() - 2])]
                {
                    let other = layout.slots[next];
                    let order = if other.column == slot.column {
                        1e6 / (other.y - slot.y)
                    } else {
                        other.y - slot.y
                    };
                    ends.extend(
                        (own == index && side(layout, route, end == 1) == facing)
                            .then_some((order, rank, end)),
                    );
                }
            }
            ends.sort_by(|a, b| a.0.total_cmp(&b.0));
            let room = |rank: usize| sketch.width(sketch.arrows[rank].usage) + 7.0;
            let needed: f64 = ends.iter().map(|&(_, rank, _)| room(rank)).sum();
            let (scale, mut passed) = (((slot.height - 6.0) / needed).min(1.0), -needed / 2.0);
            for (_, rank, end) in ends {
                ports[rank][end] = slot.y + scale * (passed + room(rank) / 2.0);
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
    let (route, head) = (&layout.routes[rank], 5.0 + 0.8 * width);
    let (from, to) = (layout.slots[route[0]], layout.slots[route[route.len() - 1]]);
    let wing = 2.6 + 0.65 * width;
    if route[0] == route[route.len() - 1] {
        let (top, left, right) = (from.y - from.height / 2.0, from.x - 10.0, from.x + 10.0);
        let crest = top - LOOP_HEIGHT - 3.0;
        let line =
            format!("M{left} {top}C{left} {crest} {right} {crest} {right} {:.1}", top - head);
        return (
            line,
            format!("M{right} {top}l{:.1} {:.1}h{:.1}z", -wing, -head - 0.5, 2.0 * wing),
        );
    }
    let (out, into) = (side(layout, route, false), side(layout, route, true));
    let rim = |slot: usize, side: f64| {
        layout.slots[slot].x + side * layout.column_widths[layout.slots[slot].column] / 2.0
    };
    let (tip, mut at) = (to.x + into * (to.width / 2.0 + 1.0), (rim(route[0], out), leaves));
    let mut line = format!("M{:.1} {leaves:.1}H{:.1}", from.x + out * from.width / 2.0, at.0);
    for (step, &slot) in route.iter().enumerate().skip(1) {
        let last = step + 1 == route.len();
        let entry = if last {
            (into * f64::max(into * rim(slot, into), into * tip + head), arrives)
        } else {
            (rim(slot, -out), layout.slots[slot].y)
        };
        let bend = if from.column == to.column {
            at.0 + out * (16.0 + (arrives - leaves).abs() / 7.0).min(0.6 * layout.gap)
        } else {
            at.0.midpoint(entry.0)
        };
        let exit = if last { tip + into * head } else { rim(slot, out) };
        let _ = write!(
            line,
            "C{bend:.1} {:.1} {bend:.1} {y:.1} {:.1} {y:.1}H{exit:.1}",
            at.1,
            entry.0,
            y = entry.1
        );
        at = (exit, entry.1);
    }
    (
        line,
        format!(
            "M{tip:.1} {arrives:.1}l{:.1} {:.1}v{:.1}z",
            into * (head + 0.5),
            -wing,
            2.0 * wing
        ),
    )
}
