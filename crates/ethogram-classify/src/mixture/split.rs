//! Parts cases in two by what their shared model leaves over.

use ethogram_graph::{ActionId, Cancelled, Progress};
use rand::RngExt;

use super::em::{Fit, Run};
use super::steps::{DETAILED, Detail, EDGE, Steps};
use crate::linear::stream;

pub(super) struct Split {
    /// For each case, 0 or 1.
    pub(super) sides: Vec<u32>,
    /// Over all the cases, in nats.
    pub(super) gain: f64,
    pub(super) has_gap: bool,
}

/// The direction along which the cases are first parted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    Leading,
    /// A random blend of the strong ones.
    Random,
}

impl Split {
    pub(super) fn of(
        cases: &[&[ActionId]],
        detail: Detail,
        start: Start,
        seed: u64,
        progress: Progress,
    ) -> Result<Self, Cancelled> {
        let steps = Steps::new(cases, detail);
        let plain = matches!(detail, Detail::Nothing | Detail::Sourceless);
        // Chains that overlap part slowly. Where there is a gap, a few steps find it.
        let run = match start {
            Start::Random => Run::TO_THE_END,
            Start::Leading if plain => Run::plain(20),
            Start::Leading => Run::detailed(6),
        };
        let direction = leading_direction(&steps, start, seed);
        let sides: Vec<u32> = direction.iter().map(|&value| u32::from(value > 0.0)).collect();
        let fit = Fit::from_labels(&steps, &sides, run, progress)?;
        let gain = fit.likelihood - Fit::single(&steps, run, progress)?.likelihood;
        let has_gap = !plain
            && fit.types() == 2
            && fit.has_gaps(&steps)
            && fit.pays_without_strays(super::choice::LEAST_CUT);
        Ok(Self { sides: fit.labels(), gain: gain * cases.len() as f64, has_gap })
    }

    /// Gives the second side a new label. `members` are the positions of the cases that were split.
    pub(super) fn apply(&self, members: &[usize], labels: &mut [u32]) {
        let new = labels.iter().max().map_or(0, |last| last + 1);
        for (&member, _) in members.iter().zip(&self.sides).filter(|&(_, &side)| side == 1) {
            labels[member] = new;
        }
    }
}

/// The leading left singular vector of the cases' counts, less what is expected of them and divided
/// by their deviation. It is found by power iteration, without forming that matrix.
fn leading_direction(steps: &Steps, start: Start, seed: u64) -> Vec<f32> {
    let iterations = if start == Start::Leading { 12 } else { 1 };
    let totals = steps.totals();
    let scale = |case: usize| (steps.of(case).len() as f32).sqrt().recip();
    let mut rng = stream(seed, 0);
    let mut of_cases: Vec<f32> = (0..steps.len()).map(|_| rng.random_range(-1.0..1.0)).collect();
    for _ in 0..iterations {
        let mut of_cells = vec![0.0; steps.cells.len()];
        for (case, value) in of_cases.iter().enumerate() {
            let value = value * scale(case);
            for step in steps.of(case) {
                of_cells[step.cell as usize] += value;
            }
        }
        let mut sums = vec![0.0; steps.counts];
        for (cell, value) in steps.cells.iter().zip(&of_cells) {
            for &count in &cell.counts[EDGE..] {
                sums[count as usize] += value;
            }
        }
        for (cell, value) in steps.cells.iter().zip(&mut of_cells) {
            let mean = |count: usize| {
                sums[cell.counts[count] as usize] / totals[cell.counts[count] as usize]
            };
            *value = mean(EDGE) - mean(EDGE + 1) + mean(DETAILED) - mean(DETAILED + 1);
        }
        for (case, value) in of_cases.iter_mut().enumerate() {
            let cells = steps.of(case).iter().map(|step| of_cells[step.cell as usize]);
            *value = cells.sum::<f32>() * scale(case);
        }
        let largest = of_cases.iter().fold(f32::MIN_POSITIVE, |most, value| value.abs().max(most));
        for value in &mut of_cases {
            *value /= largest;
        }
    }
    of_cases
}
