//! The chance of a case's steps in each type, from counts that leave the case out.
//!
//! A step's chance with its detail is blended with that of its edge, and that with the frequency of
//! its action in the type. Since no case helps to predict itself, a likelihood here is a held-out
//! one, and needs no penalty for the size of the model.

use fearless_simd::{Level, Simd, dispatch, f32x8, prelude::*};
use rayon::prelude::*;

use super::steps::{Cell, LEVELS, Step, Steps};
use crate::linear::{LANES, Lanes, Table, drawn, first_max, ln};

/// What each type's members did.
pub(super) struct Counts<'a> {
    steps: &'a Steps,
    membership: &'a Table,
    table: Table,
}

/// For each level, how many steps the level behind it is worth, for each different outcome.
pub(super) type Strengths = [f32; LEVELS];

type Part = fn(&[Step]) -> &[Step];

/// The values that a strength may take.
const STRENGTHS: Lanes = [0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 1000.0];

impl<'a> Counts<'a> {
    /// `membership` has each case's share in each type.
    pub(super) fn new(steps: &'a Steps, membership: &'a Table) -> Self {
        let mut table = Table::zeros(steps.counts, membership.clusters());
        for group in 0..membership.groups() {
            let (shares, counts) = (membership.group(group), table.group_mut(group));
            dispatch!(Level::new(), simd => add_up(simd, steps, shares, counts));
        }
        Self { steps, membership, table }
    }

    /// The log-likelihood of a part of each case in each type, by as many levels as have strengths.
    pub(super) fn scores<const USED: usize>(&self, strengths: &[f32; USED], part: Part) -> Table {
        const CASES_A_TASK: usize = 256;
        let level = Level::new();
        let mut scores = Table::zeros(self.steps.len(), self.table.clusters());
        for group in 0..scores.groups() {
            let tasks = scores.group_mut(group).par_chunks_mut(CASES_A_TASK).enumerate();
            tasks.for_each(|(task, scores)| {
                let first = task * CASES_A_TASK;
                dispatch!(level, simd => self.score(simd, group, first, strengths, part, scores));
            });
        }
        scores
    }

    #[inline(always)]
    fn score<S: Simd, const USED: usize>(
        &self,
        simd: S,
        group: usize,
        first: usize,
        strengths: &[f32; USED],
        part: Part,
        scores: &mut [Lanes],
    ) {
        let counts = self.table.group(group);
        for (case, score) in (first..).zip(scores) {
            let share = f32x8::simd_from(simd, self.membership.group(group)[case]);
            let mut sum = f32x8::splat(simd, 0.0);
            for step in part(self.steps.of(case)) {
                let cell = self.steps.cell(step);
                let mut chance = Fraction::new(simd, cell);
                for (level, strength) in strengths.iter().enumerate() {
                    let [outcome, all] = [2 * level, 2 * level + 1];
                    let of_outcome = f32x8::simd_from(simd, counts[cell.counts[outcome] as usize]);
                    let of_all = f32x8::simd_from(simd, counts[cell.counts[all] as usize]);
                    chance = chance.behind(
                        (of_outcome - share * step.own[outcome]).max(0.0),
                        (of_all - share * step.own[all]).max(0.0),
                        f32x8::splat(simd, strength * cell.breadth[level]),
                    );
                }
                sum = ln(chance.value()).mul_add(step.weight, sum);
            }
            *score = sum.to_array();
        }
    }

    /// The strengths that best predict the cases in their own types.
    pub(super) fn strengths(&self) -> Strengths {
        let mut found = [1.0; LEVELS];
        let sample = self.sample(10_000);
        for level in 0..LEVELS {
            let mut tried = found.map(|strength| [strength; LANES]);
            tried[level] = STRENGTHS;
            let sums = dispatch!(Level::new(), simd => {
                let mut sums = f32x8::splat(simd, 0.0);
                for seen in &sample {
                    sums += ln(seen.chance(simd, &tried[..=level])) * seen.step.weight;
                }
                sums.to_array()
            });
            found[level] = STRENGTHS[first_max(sums)];
        }
        found
    }

    /// The nats a step that a plain chain for each type leaves unexplained: what is gained by the
    /// detail, and when each case also follows its own earlier choices, as in a Pólya urn.
    pub(super) fn misfit(&self, strengths: &Strengths) -> f64 {
        /// How many of its own choices a case's type is worth.
        const CONCENTRATIONS: Lanes = [0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0];
        let strengths = strengths.map(|strength| [strength; LANES]);
        let sample = self.sample(100_000);
        let gains = dispatch!(Level::new(), simd => {
            let concentrations = f32x8::simd_from(simd, CONCENTRATIONS);
            let mut by_urn = f32x8::splat(simd, 0.0);
            let mut by_detail = by_urn;
            for seen in &sample {
                let [taken, visits] = seen.step.earlier;
                let plain = seen.chance(simd, &strengths[..LEVELS - 1]);
                by_urn += ln((concentrations * plain + taken) / ((concentrations + visits) * plain));
                by_detail += ln(seen.chance(simd, &strengths) / plain);
            }
            [by_urn.reduce_max(), by_detail.reduce_max()]
        });
        f64::from(gains[0].max(0.0) + gains[1].max(0.0)) / sample.len() as f64
    }

    /// About this many steps, each with the others' counts in a type drawn for its case.
    fn sample(&self, steps: usize) -> Vec<Seen<'_>> {
        let cases = (0..self.steps.len()).step_by(self.steps.all().len().div_ceil(steps));
        let of_case = |case: usize| {
            // The golden ratio's multiples are spread as evenly as draws can be.
            let draw = (0.5 + case as f64 * 0.618_033_988_749_895).fract();
            let kind = drawn(self.membership.row(case).map(f64::from), draw) as usize;
            let share = self.membership.get(case, kind);
            self.steps.of(case).iter().map(move |step| {
                let cell = self.steps.cell(step);
                let others = std::array::from_fn(|count| {
                    let all = self.table.get(cell.counts[count] as usize, kind);
                    (all - share * step.own[count]).max(0.0)
                });
                Seen { step, cell, others }
            })
        };
        cases.flat_map(of_case).collect()
    }
}

#[inline(always)]
fn add_up<S: Simd>(simd: S, steps: &Steps, shares: &[Lanes], counts: &mut [Lanes]) {
    let mut by_cell = vec![f32x8::splat(simd, 0.0); steps.cells.len()];
    for (case, &share) in shares.iter().enumerate() {
        let share = f32x8::simd_from(simd, share);
        for step in steps.of(case) {
            by_cell[step.cell as usize] += share * step.weight;
        }
    }
    for (cell, sum) in steps.cells.iter().zip(by_cell) {
        for count in cell.counts {
            let count = &mut counts[count as usize];
            *count = (sum + f32x8::simd_from(simd, *count)).to_array();
        }
    }
}

struct Seen<'a> {
    step: &'a Step,
    cell: &'a Cell,
    others: [f32; 2 * LEVELS],
}

impl Seen<'_> {
    /// With other strengths in each lane, for as many levels as they are given for.
    #[inline(always)]
    fn chance<S: Simd>(&self, simd: S, strengths: &[Lanes]) -> f32x8<S> {
        let mut chance = Fraction::new(simd, self.cell);
        for (level, &strengths) in strengths.iter().enumerate() {
            chance = chance.behind(
                f32x8::splat(simd, self.others[2 * level]),
                f32x8::splat(simd, self.others[2 * level + 1]),
                f32x8::simd_from(simd, strengths) * self.cell.breadth[level],
            );
        }
        chance.value()
    }
}

/// A chance whose division is put off, since one is slower than all the rest of a step.
#[derive(Clone, Copy)]
struct Fraction<S: Simd>(f32x8<S>, f32x8<S>);

impl<S: Simd> Fraction<S> {
    #[inline(always)]
    fn new(simd: S, cell: &Cell) -> Self {
        Self(f32x8::splat(simd, cell.base), f32x8::splat(simd, 1.0))
    }

    /// The chance from these counts, to which this one adds `worth` steps.
    #[inline(always)]
    fn behind(self, outcome: f32x8<S>, all: f32x8<S>, worth: f32x8<S>) -> Self {
        Self(outcome.mul_add(self.1, worth * self.0), (all + worth) * self.1)
    }

    #[inline(always)]
    fn value(self) -> f32x8<S> {
        self.0 / self.1
    }
}
