//! A layered layout from left to right that fits the width of a page. Edges pass a column in a
//! lane of their own, so that none runs through a box.

use super::Sketch;
use crate::words::pixels;

const PAGE_WIDTH: f64 = 1090.0;
const LEAST_GAP: f64 = 36.0;
pub(super) const LOOP_HEIGHT: f64 = 24.0;
pub(super) const LINE_HEIGHT: f64 = 14.0;

/// A box, or an edge's lane through a column. `x` and `y` are its center.
#[derive(Clone, Copy, Default)]
pub(super) struct Slot {
    pub(super) column: usize,
    pub(super) x: f64,
    pub(super) y: f64,
    pub(super) width: f64,
    pub(super) height: f64,
    /// The room that it needs above itself.
    headroom: f64,
}

pub(super) struct Layout {
    /// The sketch's boxes, and then the lanes.
    pub(super) slots: Vec<Slot>,
    /// For each arrow, the slots that it passes, from its source to its target.
    pub(super) routes: Vec<Vec<usize>>,
    pub(super) column_widths: Vec<f64>,
    pub(super) gap: f64,
    pub(super) width: f64,
    pub(super) height: f64,
}

impl Layout {
    pub(super) fn new(sketch: &Sketch) -> Self {
        let mut slots: Vec<Slot> =
            (0..sketch.boxes.len()).map(|index| sized(sketch, index)).collect();
        let column_widths = assign_columns(&mut slots, &ranks(sketch), sketch.arrows.len());
        let mut route = |arrow: &super::sketch::Arrow| {
            let (from, to) = (slots[arrow.from].column, slots[arrow.to].column);
            let columns: Vec<usize> =
                if from < to { (from + 1..to).collect() } else { (to + 1..from).rev().collect() };
            let first = slots.len();
            slots.extend(columns.into_iter().map(|column| Slot {
                column,
                height: sketch.width(arrow.usage),
                headroom: 5.0,
                ..Slot::default()
            }));
            [arrow.from].into_iter().chain(first..slots.len()).chain([arrow.to]).collect()
        };
        let routes = sketch.arrows.iter().map(&mut route).collect();
        let boxes: f64 = column_widths.iter().sum();
        let gap = ((PAGE_WIDTH - boxes) / (column_widths.len() - 1) as f64).clamp(LEAST_GAP, 110.0);
        let width = (boxes + gap * (column_widths.len() - 1) as f64 + 24.0).ceil();
        let mut layout = Self { slots, routes, column_widths, gap, width, height: 0.0 };
        layout.place(sketch);
        layout
    }

    /// Moves each slot toward its neighbors, heavy edges pulling hardest, and keeps slots apart.
    fn place(&mut self, sketch: &Sketch) {
        let mut pulls = vec![Vec::new(); self.slots.len()];
        for (route, arrow) in self.routes.iter().zip(&sketch.arrows) {
            let back = self.slots[arrow.to].column < self.slots[arrow.from].column;
            for pair in route.windows(2).filter(|pair| pair[0] != pair[1]) {
                // Lanes hold on to each other, so that long edges run straight.
                let strength = sketch.width(arrow.usage)
                    * if pair[0].min(pair[1]) >= sketch.boxes.len() {
                        3.0
                    } else if back {
                        0.2
                    } else {
                        1.0
                    };
                pulls[pair[0]].push((pair[1], strength));
                pulls[pair[1]].push((pair[0], strength));
            }
            // Ways back start below the boxes and shortcuts above, the longer the farther out.
            let lanes = &route[1..route.len() - 1];
            lanes.iter().for_each(|&lane| {
                self.slots[lane].y =
                    (60.0 + 20.0 * lanes.len() as f64) * if back { 1.0 } else { -1.0 }
            });
        }
        let columns = self.column_widths.len();
        for column in (0..40).flat_map(|_| (0..columns).chain((0..columns).rev())) {
            let wanted = |slot: usize| {
                let strength: f64 =
                    pulls[slot].iter().map(|(_, strength)| strength).sum::<f64>() + 0.05;
                (
                    slot,
                    pulls[slot]
                        .iter()
                        .map(|&(other, strength)| self.slots[other].y * strength)
                        .sum::<f64>()
                        / strength,
                    strength,
                )
            };
            let mut members: Vec<_> = (0..self.slots.len())
                .filter(|&slot| self.slots[slot].column == column)
                .map(wanted)
                .collect();
            members.sort_by(|a, b| a.1.total_cmp(&b.1));
            self.stack(&members);
        }
        let top = self
            .slots
            .iter()
            .map(|slot| slot.y - slot.height / 2.0 - slot.headroom)
            .fold(f64::MAX, f64::min);
        for slot in &mut self.slots {
            slot.y = (slot.y - top + 4.0).round();
            let before: f64 =
                self.column_widths[..slot.column].iter().map(|width| width + self.gap).sum();
            slot.x = (12.0 + before + self.column_widths[slot.column] / 2.0).round();
            self.height = self.height.max((slot.y + slot.height / 2.0 + 14.0).ceil());
        }
    }

    /// Puts slots in this order as near to where they want to be as they can without overlapping:
    /// those that would overlap move as one block.
    fn stack(&mut self, members: &[(usize, f64, f64)]) {
        let (mut offsets, mut bottom) = (Vec::new(), 0.0);
        // (first member, strength, where the stack's top wants to be)
        let mut blocks: Vec<(usize, f64, f64)> = Vec::new();
        let mut after_box = false;
        for (index, &(slot, wanted, strength)) in members.iter().enumerate() {
            let Slot { height, headroom, width, .. } = self.slots[slot];
            offsets.push(
                bottom
                    + headroom
                    + height / 2.0
                    + if std::mem::replace(&mut after_box, width > 0.0) { 6.0 } else { 0.0 },
            );
            bottom = offsets[index] + height / 2.0;
            let mut block = (index, strength, wanted - offsets[index]);
            while let Some(above) = blocks.pop_if(|above| above.2 > block.2) {
                block = (
                    above.0,
                    above.1 + block.1,
                    (above.1 * above.2 + block.1 * block.2) / (above.1 + block.1),
                );
            }
            blocks.push(block);
        }
        for (index, &(slot, ..)) in members.iter().enumerate() {
            self.slots[slot].y = offsets[index]
                + blocks.iter().rfind(|block| block.0 <= index).map_or(0.0, |block| block.2);
        }
    }
}

/// A box is tall enough for its name, and for the edges at its sides.
fn sized(sketch: &Sketch, index: usize) -> Slot {
    let shape = &sketch.boxes[index];
    let touching =
        sketch.arrows.iter().filter(|arrow| (arrow.from == index) != (arrow.to == index));
    let edges: f64 = touching.map(|arrow| sketch.width(arrow.usage) + 5.0).sum();
    let looped = sketch.arrows.iter().any(|arrow| arrow.from == index && arrow.to == index);
    Slot {
        width: (shape.lines.iter().map(|line| pixels(line)).fold(16.0, f64::max) + 16.0).ceil(),
        height: (shape.lines.len() as f64 * LINE_HEIGHT + 16.0).max(0.85 * edges).ceil(),
        headroom: if looped { LOOP_HEIGHT + 8.0 } else { 14.0 },
        ..Slot::default()
    }
}

/// Each box's place in the flow. A walk along the heaviest edges decides which edges lead back.
fn ranks(sketch: &Sketch) -> Vec<usize> {
    fn visit(from: usize, sketch: &Sketch, seen: &mut [bool], finished: &mut Vec<usize>) {
        if !std::mem::replace(&mut seen[from], true) {
            sketch
                .arrows
                .iter()
                .filter(|arrow| arrow.from == from)
                .for_each(|arrow| visit(arrow.to, sketch, seen, finished));
            finished.push(from);
        }
    }
    let (mut seen, mut order) = (vec![false; sketch.boxes.len()], Vec::new());
    (0..sketch.boxes.len()).for_each(|from| visit(from, sketch, &mut seen, &mut order));
    let mut ranks = vec![1; sketch.boxes.len()];
    for (done, &from) in order.iter().enumerate().rev().filter(|&(_, &from)| from > 1) {
        for arrow in sketch
            .arrows
            .iter()
            .filter(|arrow| arrow.from == from && arrow.to > 1 && order[..done].contains(&arrow.to))
        {
            ranks[arrow.to] = ranks[arrow.to].max(ranks[from] + 1);
        }
    }
    (ranks[0], ranks[1]) = (0, ranks.iter().max().map_or(2, |last| last + 1));
    ranks
}

/// Gives each rank a column if they fit the page, and otherwise has neighbors share one. Returns
/// the columns' widths.
fn assign_columns(slots: &mut [Slot], ranks: &[usize], edges: usize) -> Vec<f64> {
    let gap = LEAST_GAP.max(2.2 * edges as f64).min(76.0);
    let inner = ranks[1] - 1;
    let mut columns = inner;
    loop {
        let mut widths = vec![0.0f64; columns + 2];
        for (slot, &rank) in slots.iter_mut().zip(ranks) {
            slot.column = if rank == 0 { 0 } else { 1 + (rank - 1) * columns / inner };
            widths[slot.column] = widths[slot.column].max(slot.width);
        }
        if columns == 1
            || widths.iter().sum::<f64>() + gap * (columns + 1) as f64 <= PAGE_WIDTH + 90.0
        {
            return widths;
        }
        columns -= 1;
    }
}

#[cfg(test)]
mod tests {
    use ethogram_graph::Observations;

    use super::super::sketches;
    use super::*;

    #[test]
    fn nothing_in_a_column_overlaps_and_the_page_is_not_much_exceeded() {
        for (actions, stem) in
            [(1, "a"), (3, "走る"), (9, "a long name of an action, "), (300, "b")]
        {
            let sequences = (0..200usize).map(|case| {
                (0..2 + case % 9)
                    .map(move |step| format!("{stem}{}", (case * step * 7 + step) % 331 % actions))
            });
            let population = ethogram_magic::average_population(
                &Observations::from_sequences(sequences).unwrap(),
            )
            .unwrap();
            let layout = Layout::new(&sketches(&population, |_| true)[0].1);
            assert!(layout.width < 1.15 * PAGE_WIDTH);
            for (index, a) in layout.slots.iter().enumerate() {
                assert!(layout.slots[..index].iter().all(
                    |b| a.column != b.column || (a.y - b.y).abs() > (a.height + b.height) / 2.0
                ));
            }
        }
    }
}
