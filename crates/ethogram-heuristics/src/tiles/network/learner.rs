//! The network in floating point, as it is trained: a sparse first layer under a [`Network`].

use ethogram_puzzle::{Board, Size};
use fearless_simd::{Level, Simd, dispatch, f32x16, prelude::*};
use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, ArrayViewMut2};
use rand::{Rng, RngExt};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{HIDDEN, ONE, TileNetwork, UNIT, UNITS};
use crate::network::{Layer, Memory};
use crate::{Activation, Network, Optimizer};

/// The first layer is cut into stripes of this many units, so that one stripe stays in the cache.
const LANES: usize = 16;
const STRIPES: usize = UNITS / LANES;
const SAMPLES_A_TASK: usize = 128;
/// The head's output counts this many moves, which keeps its weights near 1.
const OUTPUT_SCALE: f32 = 8.0;

/// For each of a stripe's units, the two sums that it multiplies.
type Pair = [[f32; LANES]; 2];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Learner {
    /// For each stripe, a pair for each tile and cell, in the order of [`TileNetwork::rows`].
    stripes: Vec<(Vec<Pair>, Memory)>,
    head: Network,
    memories: Vec<[Memory; 2]>,
}

/// What the samples of one task ask of the weights.
struct Slopes {
    /// For each sample, the rows of its tiles.
    rows: Vec<u16>,
    /// Stripe by stripe, for each sample.
    sums: Vec<Pair>,
    head: Vec<Layer>,
}

const OPTIMIZER: Optimizer = Optimizer::Adam { rate: 0.0015, weight_decay: 0.05 };

impl Learner {
    pub(super) fn new(size: Size, rng: &mut impl Rng) -> Self {
        let cells = size.cells();
        let mut stripe = || {
            let mut pairs = vec![Pair::default(); cells * cells];
            for weight in pairs[cells..].as_flattened_mut().as_flattened_mut() {
                *weight = 0.25 / cells as f32 + rng.random_range(-0.08..0.08);
            }
            (pairs, Memory::new(OPTIMIZER, cells * cells * 2 * LANES))
        };
        let stripes = (0..STRIPES).map(|_| stripe()).collect();
        let head = Network::untrained(Activation::Relu, &[UNITS, HIDDEN, HIDDEN, 1], rng);
        Self { stripes, memories: head.memories(OPTIMIZER), head }
    }

    /// Takes step number `step` of `steps`, on boards with what the Manhattan distance misses.
    pub(super) fn learn(&mut self, samples: &[(Board, f32)], step: usize, steps: usize) {
        let tasks = samples.par_chunks(SAMPLES_A_TASK);
        let slopes: Vec<Slopes> = tasks
            .map(|samples| dispatch!(Level::new(), simd => self.slopes(simd, samples)))
            .collect();

        self.stripes.par_iter_mut().enumerate().for_each(|(stripe, (pairs, memory))| {
            let mut gradient = vec![Pair::default(); pairs.len()];
            dispatch!(Level::new(), simd => scatter(simd, &slopes, stripe, &mut gradient));
            let weights = pairs.as_flattened_mut().as_flattened_mut();
            memory.update(OPTIMIZER, weights, gradient.as_flattened().as_flattened(), step, steps);
        });
        let total = slopes.into_iter().map(|slopes| slopes.head).reduce(|mut total, part| {
            for (total, part) in total.iter_mut().zip(&part) {
                total.weights += &part.weights;
                total.biases += &part.biases;
            }
            total
        });
        self.head.descend(OPTIMIZER, &mut self.memories, &total.unwrap_or_default(), step, steps);
    }

    #[inline(always)]
    fn slopes<S: Simd>(&self, simd: S, samples: &[(Board, f32)]) -> Slopes {
        let (count, cells) = (samples.len(), samples[0].0.size().cells());
        let mut rows = Vec::with_capacity(count * cells);
        for (board, _) in samples {
            let tiles = board.tiles().enumerate().filter(|&(_, tile)| tile > 0);
            rows.extend(tiles.map(|(cell, tile)| (usize::from(tile) * cells + cell) as u16));
        }
        let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        let mut sums = Vec::with_capacity(STRIPES * count);
        let mut units = vec![[0.0; LANES]; count * STRIPES];
        for (stripe, (pairs, _)) in self.stripes.iter().enumerate() {
            for (sample, rows) in rows.chunks_exact(cells - 1).enumerate() {
                let (mut left, mut right) = (zero, zero);
                for &row in rows {
                    let pair = &pairs[usize::from(row)];
                    left += f32x16::from_slice(simd, &pair[0]);
                    right += f32x16::from_slice(simd, &pair[1]);
                }
                let (left, right) = (left.max(zero).min(one), right.max(zero).min(one));
                // Rounded down, as the quantized network will.
                units[sample * STRIPES + stripe] =
                    ((left * right * UNIT).floor() * (1.0 / UNIT)).into();
                sums.push([left.into(), right.into()]);
            }
        }
        let inputs =
            ArrayView2::from_shape((count, UNITS), units.as_flattened()).expect("a row a sample");
        let targets =
            Array2::from_shape_fn((count, 1), |(sample, _)| samples[sample].1 / OUTPUT_SCALE);
        let (head, errors) = self.head.gradients(inputs, targets.view());
        let mut outputs = ArrayViewMut2::from_shape((count, UNITS), units.as_flattened_mut())
            .expect("a row a sample");
        general_mat_mul(1.0, &errors, &self.head.layers[0].weights.t(), 0.0, &mut outputs);
        let errors = units;
        for (stripe, sums) in sums.chunks_exact_mut(count).enumerate() {
            for (sample, pair) in sums.iter_mut().enumerate() {
                let error = f32x16::from_slice(simd, &errors[sample * STRIPES + stripe]);
                let [left, right]: &Pair = pair;
                let (left, right) =
                    (f32x16::from_slice(simd, left), f32x16::from_slice(simd, right));
                *pair = [
                    (left.simd_gt(zero) & left.simd_lt(one)).select(error * right, zero).into(),
                    (right.simd_gt(zero) & right.simd_lt(one)).select(error * left, zero).into(),
                ];
            }
        }
        Slopes { rows, sums, head }
    }

    pub(super) fn quantize(&self, size: Size) -> TileNetwork {
        let mut network = TileNetwork::zeroed(size);
        for (stripe, (pairs, _)) in self.stripes.iter().enumerate() {
            for (row, pair) in network.rows.iter_mut().zip(pairs) {
                for (half, weights) in row.0.as_chunks_mut::<UNITS>().0.iter_mut().zip(pair) {
                    for (fixed, weight) in half[stripe * LANES..].iter_mut().zip(weights) {
                        *fixed = (weight * f32::from(ONE) + 0.5f32.copysign(*weight)) as i16;
                    }
                }
            }
        }
        let (head, [second, third, last]) =
            (&mut network.head, [0, 1, 2].map(|layer| &self.head.layers[layer]));
        for (output, weights) in second.weights.columns().into_iter().enumerate() {
            let step =
                weights.fold(f32::MIN_POSITIVE, |most, weight| most.max(weight.abs())) / 127.0;
            for (unit, weight) in weights.iter().enumerate() {
                head.second[unit / 4][4 * output + unit % 4] = (weight / step).round() as i8;
            }
            head.scales[output] = step / UNIT;
            head.second_biases[output] = second.biases[output];
            head.third[output] = std::array::from_fn(|next| third.weights[[output, next]]);
            head.third_biases[output] = third.biases[output];
            head.last[output] = last.weights[[output, 0]] * OUTPUT_SCALE;
        }
        head.last_bias = last.biases[0] * OUTPUT_SCALE;
        network
    }

    /// Whether it has the shape for this size and ordinary numbers, which a checkpoint cannot promise.
    pub(super) fn is_sound(&self, size: Size) -> bool {
        let shapes = self.head.layers.iter().map(|layer| layer.weights.dim());
        self.head.is_sound()
            && shapes.eq([(UNITS, HIDDEN), (HIDDEN, HIDDEN), (HIDDEN, 1)])
            && self.stripes.len() == STRIPES
            && self.stripes.iter().all(|(pairs, _)| pairs.len() == size.cells().pow(2))
    }
}

/// Adds each sample's slopes in one stripe to the rows of its tiles.
#[inline(always)]
fn scatter<S: Simd>(simd: S, tasks: &[Slopes], stripe: usize, gradient: &mut [Pair]) {
    for Slopes { rows, sums, .. } in tasks {
        let count = sums.len() / STRIPES;
        for (pair, rows) in sums[stripe * count..].iter().zip(rows.chunks_exact(rows.len() / count))
        {
            let (left, right) =
                (f32x16::from_slice(simd, &pair[0]), f32x16::from_slice(simd, &pair[1]));
            for &row in rows {
                let total = &mut gradient[usize::from(row)];
                total[0] = (f32x16::from_slice(simd, &total[0]) + left).into();
                total[1] = (f32x16::from_slice(simd, &total[1]) + right).into();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use ethogram_puzzle::{Heuristic, Puzzle};

    use super::*;

    #[test]
    fn what_is_learned_survives_quantizing() {
        let (puzzle, mut rng) =
            (Puzzle::new(Board::blank_first("3x3".parse().unwrap())), crate::stream(1, 0));
        let label = |board: Board| (board, 2.0 + board.blank() as f32);
        let samples: Vec<_> = (0..200).map(|_| label(puzzle.random_board(&mut rng))).collect();
        let mut learner = Learner::new(puzzle.size(), &mut rng);
        (0..300).for_each(|step| learner.learn(&samples, step, 300));
        let network = learner.quantize(puzzle.size());
        let mut guide = network.guide(&puzzle).unwrap();
        for (board, label) in samples {
            assert!((guide.estimate(&board) - puzzle.manhattan(&board) as f32 - label).abs() < 0.5);
        }
    }

    #[test]
    fn the_vector_path_gives_the_portable_slopes() {
        let (puzzle, mut rng) =
            (Puzzle::new(Board::blank_first("4x3".parse().unwrap())), crate::stream(2, 0));
        let samples: Vec<_> = (0..50).map(|_| (puzzle.random_board(&mut rng), 9.0)).collect();
        let learner = Learner::new(puzzle.size(), &mut rng);
        let gradient = |level: Level| {
            let mut gradient = vec![Pair::default(); 144];
            dispatch!(level, simd => scatter(simd, &[learner.slopes(simd, &samples)], 3, &mut gradient));
            gradient
        };
        assert_eq!(gradient(Level::new()), gradient(Level::baseline()));
        assert_ne!(gradient(Level::new()), vec![Pair::default(); 144]);
    }
}
