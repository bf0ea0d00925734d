//! A layered layout from top to bottom, narrow enough for a phone and for paper. Edges pass a row in a
//! lane of their own, so that none runs through a box.

use super::sketch::{Arrow, END, START, Sketch, connecting};
use crate::words::pixels;

/// The most that the boxes of one row may take.
const ROW_WIDTH: f64 = 330.0;
pub(super) const LOOP_WIDTH: f64 = 22.0;
pub(super) const LINE_HEIGHT: f64 = 14.0;

/// A box, or an edge's lane through a row. `x` and `y` are its center.
#[derive(Clone, Copy, Default)]
pub(super) struct Slot {
    pub(super) row: usize,
    pub(super) x: f64,
    pub(super) y: f64,
    pub(super) width: f64,
    pub(super) height: f64,
    /// The room that it needs on its left and on its right.
    margins: [f64; 2],
}

pub(super) struct Layout {
    /// The sketch's boxes, and then the lanes.
    pub(super) slots: Vec<Slot>,
    /// For each arrow, the slots that it passes, from its source to its target.
    pub(super) routes: Vec<Vec<usize>>,
    pub(super) row_heights: Vec<f64>,
    pub(super) width: f64,
    pub(super) height: f64,
}

/// The fullest sketch that is legible on a phone and on one sheet of paper. `sketch` takes the most actions to draw.
pub(super) fn fullest(sketch: impl Fn(usize) -> Sketch) -> Sketch {
    const WIDEST: f64 = 500.0;
    const TALLEST: f64 = 1180.0;
    let mut fuller = [22, 18, 15].into_iter().map(&sketch);
    fuller
        .find(|own| {
            let Layout { width, height, .. } = Layout::new(own);
            width <= WIDEST && height <= TALLEST
        })
        .unwrap_or_else(|| sketch(12))
}

impl Layout {
    pub(super) fn new(sketch: &Sketch) -> Self {
        const TRIALS: usize = 12;
        let mut slots: Vec<Slot> = (0..sketch.boxes.len()).map(|own| sized(sketch, own)).collect();
        assign_rows(&mut slots, &sketch.arrows);
        let mut row_heights = vec![0.0f64; slots[END].row + 1];
        slots.iter().for_each(|own| row_heights[own.row] = row_heights[own.row].max(own.height));
        let mut route = |arrow: &Arrow| {
            let (from, to, first) = (slots[arrow.from].row, slots[arrow.to].row, slots.len());
            let lane = |row| Slot {
                row,
                width: sketch.width(arrow.usage),
                margins: [3.0; 2],
                ..Slot::default()
            };
            slots.extend((from + 1..to).chain((to + 1..from).rev()).map(lane));
            [arrow.from].into_iter().chain(first..slots.len()).chain([arrow.to]).collect()
        };
        let routes = sketch.arrows.iter().map(&mut route).collect();
        let mut layout = Self { slots, routes, row_heights, width: 0.0, height: 0.0 };
        let trials = (0..TRIALS).map(|trial| {
            layout.arrange(sketch, trial);
            (layout.untidiness(sketch), layout.slots.clone())
        });
        let best = trials.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are trials");
        layout.slots = best.1;
        layout.frame();
        layout
    }

    /// The parts of the routes between two rows, each as its upper and lower slot, with its arrow.
    fn segments(&self) -> impl Iterator<Item = (usize, [usize; 2])> {
        let pairs = self.routes.iter().enumerate().flat_map(|(arrow, route)| {
            route.array_windows().filter(|[a, b]| a != b).map(move |&pair| (arrow, pair))
        });
        pairs.map(|(arrow, [a, b])| {
            (arrow, if self.slots[a].row < self.slots[b].row { [a, b] } else { [b, a] })
        })
    }

    /// Moves each slot toward its neighbors, heavy edges pulling hardest, and keeps slots apart.
    fn arrange(&mut self, sketch: &Sketch, trial: usize) {
        const SWEEPS: usize = 16;
        let boxes = sketch.boxes.len();
        let mut pulls = vec![Vec::new(); self.slots.len()];
        for (arrow, [a, b]) in self.segments() {
            // Lanes hold on to each other, so that long edges run straight.
            let kind = [1.0, 0.3, 4.0][usize::from(a >= boxes) + usize::from(b >= boxes)];
            let strength = kind * sketch.width(sketch.arrows[arrow].usage);
            pulls[a].push((b, strength));
            pulls[b].push((a, strength));
        }
        // From −0.5 to 0.5, and another order in each trial.
        let scatter = |index: usize| {
            (((index + 1) * (index + trial + 1) * trial) as f64 * 0.618_034).fract() - 0.5
        };
        (0..boxes).for_each(|index| self.slots[index].x = 40.0 * scatter(index));
        for (arrow, route) in self.routes.iter().enumerate() {
            // At first, ways back are on the left and shortcuts on the right, the longer the farther out.
            let is_back = self.slots[route[0]].row > self.slots[route[route.len() - 1]].row;
            let side = if trial == 0 { 0.5 - f64::from(is_back) } else { scatter(arrow) }.signum();
            let lanes = &route[1..route.len() - 1];
            lanes
                .iter()
                .for_each(|&own| self.slots[own].x = side * (80.0 + 10.0 * lanes.len() as f64));
        }
        let mut rows = vec![Vec::new(); self.row_heights.len()];
        self.slots.iter().enumerate().for_each(|(index, slot)| rows[slot.row].push(index));
        for row in (0..SWEEPS).flat_map(|_| rows.iter().chain(rows.iter().rev())) {
            let wanted = |&slot: &usize| {
                // A slight pull to the middle keeps the drawing narrow.
                let strength = 1.02 * pulls[slot].iter().map(|own| own.1).sum::<f64>() + 0.05;
                let sum: f64 =
                    pulls[slot].iter().map(|&(other, pull)| self.slots[other].x * pull).sum();
                (slot, sum / strength, strength)
            };
            let mut members: Vec<_> = row.iter().map(wanted).collect();
            members.sort_by(|a, b| a.1.total_cmp(&b.1));
            self.line_up(&members);
        }
    }

    /// Puts slots in this order as near to where they want to be as they can without overlapping:
    /// those that would overlap move as one block.
    fn line_up(&mut self, members: &[(usize, f64, f64)]) {
        let (mut offsets, mut right) = (Vec::new(), 0.0);
        // (first member, strength, where the row's left end wants to be)
        let mut blocks: Vec<(usize, f64, f64)> = Vec::new();
        for (index, &(slot, wanted, strength)) in members.iter().enumerate() {
            let Slot { width, margins, .. } = self.slots[slot];
            offsets.push(right + margins[0] + width / 2.0);
            right = offsets[index] + width / 2.0 + margins[1];
            let mut block = (index, strength, wanted - offsets[index]);
            while let Some(left) = blocks.pop_if(|left| left.2 > block.2) {
                let strength = left.1 + block.1;
                block = (left.0, strength, (left.1 * left.2 + block.1 * block.2) / strength);
            }
            blocks.push(block);
        }
        for (index, &(slot, ..)) in members.iter().enumerate() {
            let block = blocks.iter().rfind(|block| block.0 <= index);
            self.slots[slot].x = offsets[index] + block.map_or(0.0, |block| block.2);
        }
    }

    /// The left and the right edge of the drawing.
    fn span(&self) -> [f64; 2] {
        self.slots.iter().fold([f64::MAX, f64::MIN], |[left, right], own| {
            let reach = own.margins.map(|margin| own.width / 2.0 + margin);
            [left.min(own.x - reach[0]), right.max(own.x + reach[1])]
        })
    }

    /// Counts crossings, of heavy edges most, and adds for slanted edges and for width.
    fn untidiness(&self, sketch: &Sketch) -> f64 {
        let segment = |(arrow, ends): (usize, [usize; 2])| {
            let weight = sketch.width(sketch.arrows[arrow].usage).sqrt();
            (self.slots[ends[0]].row, ends.map(|end| self.slots[end].x), weight)
        };
        let segments: Vec<_> = self.segments().map(segment).collect();
        let cost = |&(row, [top, bottom], weight): &(usize, [f64; 2], f64)| {
            let crossing =
                segments.iter().filter(|own| own.0 == row && own.1[0] < top && own.1[1] > bottom);
            weight * (crossing.map(|own| own.2).sum::<f64>() + (top - bottom).abs() / 100.0)
        };
        let [left, right] = self.span();
        segments.iter().map(cost).sum::<f64>() + (right - left - 1.2 * ROW_WIDTH).max(0.0) / 2.0
    }

    /// Moves all into view, with more room between two rows the more edges run there.
    fn frame(&mut self) {
        let [left, right] = self.span();
        let mut gaps = vec![24.0f64; self.row_heights.len()];
        self.segments().for_each(|(_, [upper, _])| gaps[self.slots[upper].row] += 1.3);
        let mut top = 4.0;
        for (row, height) in self.row_heights.iter().enumerate() {
            for slot in self.slots.iter_mut().filter(|slot| slot.row == row) {
                (slot.x, slot.y) = ((slot.x - left).round(), top + height / 2.0);
            }
            self.height = top + height + 4.0;
            top += height + gaps[row].min(44.0).round();
        }
        self.width = (right - left).ceil();
    }
}

/// A box is wide enough for its name, and for the edges that meet it.
fn sized(sketch: &Sketch, index: usize) -> Slot {
    let shape = &sketch.boxes[index];
    let touching = sketch.arrows.iter().filter(|own| (own.from == index) != (own.to == index));
    let edges: f64 = touching.map(|arrow| sketch.width(arrow.usage) + 6.0).sum();
    let looped = sketch.arrows.iter().any(|arrow| arrow.from == index && arrow.to == index);
    let name = shape.lines.iter().map(|line| pixels(line)).fold(24.0, f64::max);
    Slot {
        width: 2.0 * ((name + 18.0).max(0.8 * edges) / 2.0).ceil(),
        height: shape.lines.len() as f64 * LINE_HEIGHT + 12.0,
        margins: [9.0, if looped { LOOP_WIDTH } else { 6.0 }],
        ..Slot::default()
    }
}

/// Each box lies below those that mostly lead to it, and beside none that it has an edge with.
fn assign_rows(boxes: &mut [Slot], arrows: &[Arrow]) {
    // The main way into each box points down. So do other edges, unless heavier ones lead the other way round.
    let mut above = vec![vec![false; boxes.len()]; boxes.len()];
    let main = connecting(arrows, START).into_iter().map(|rank| &arrows[rank]);
    for arrow in main.chain(arrows).filter(|own| own.usage > 0.0 && own.from != own.to) {
        if !above[arrow.from][arrow.to] {
            let mut raised = above[arrow.from].clone();
            raised[arrow.from] = true;
            for (_, own) in above
                .iter_mut()
                .enumerate()
                .filter(|(index, own)| *index == arrow.to || own[arrow.to])
            {
                own.iter_mut().zip(&raised).for_each(|(own, raised)| *own |= raised);
            }
        }
    }
    let mut order: Vec<usize> = (END + 1..boxes.len()).collect();
    order.sort_by_key(|&index| above[index].iter().filter(|&&is| is).count());
    let room = |slot: &Slot| slot.width + slot.margins[0] + slot.margins[1];
    for (done, &index) in order.iter().enumerate() {
        let placed = order[..done].iter().copied();
        let is_linked = |other: usize| {
            arrows.iter().any(|own| {
                [own.from, own.to] == [index, other] || [own.to, own.from] == [index, other]
            })
        };
        let fits = |row: usize| {
            let mut beside = placed.clone().filter(|&other| boxes[other].row == row);
            let taken: f64 = beside.clone().map(|other| room(&boxes[other])).sum();
            !beside.any(is_linked) && (taken == 0.0 || taken + room(&boxes[index]) <= ROW_WIDTH)
        };
        let lowest =
            placed.clone().filter(|&own| above[index][own]).map(|own| boxes[own].row).max();
        boxes[index].row = (lowest.unwrap_or(0) + 1..).find(|&row| fits(row)).unwrap_or(1);
    }
    boxes[START].row = 0;
    boxes[END].row = boxes.iter().map(|own| own.row + 1).max().unwrap_or(1);
}

#[cfg(test)]
mod tests {
    use ethogram_graph::Observations;

    use super::super::sketches;
    use super::*;

    #[test]
    fn a_drawing_is_narrow_and_in_one_piece_and_nothing_overlaps() {
        for (actions, stem) in
            [(1, "a"), (3, "走る"), (9, "a long name of an action, "), (300, "b")]
        {
            let sequences = (0..200usize).map(|case| {
                (0..2 + case % 9)
                    .map(move |step| format!("{stem}{}", (case * step * 7 + step) % 331 % actions))
            });
            let observations = Observations::from_sequences(sequences).unwrap();
            let population = ethogram_magic::average_population(&observations).unwrap();
            let sketch = &sketches(&population, |_| true)[0].1;
            let layout = Layout::new(sketch);
            assert!(layout.width < 1.6 * ROW_WIDTH, "{}", layout.width);
            for (index, a) in layout.slots.iter().enumerate() {
                let is_apart =
                    |b: &Slot| a.row != b.row || (a.x - b.x).abs() > (a.width + b.width) / 2.0;
                assert!(layout.slots[..index].iter().all(is_apart));
            }
            let mut reached = vec![START];
            while let Some(way) = sketch
                .arrows
                .iter()
                .find(|own| reached.contains(&own.from) && !reached.contains(&own.to))
            {
                reached.push(way.to);
            }
            assert_eq!(reached.len(), sketch.boxes.len());
        }
    }
}
