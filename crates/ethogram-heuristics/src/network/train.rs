use ndarray::{Array1, Array2, ArrayView2, Axis};
use rand::distr::Uniform;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};

use super::optimizer::Memory;
use super::{Activation, Layer, Network, Optimizer};
use crate::error::{at_least, check_samples};
use crate::{Error, Progress};

/// The shape of a [`Network`], and how it is trained on squared error.
#[derive(Clone, Debug, PartialEq)]
pub struct NetworkSettings {
    /// The width of each hidden layer.
    pub hidden: Vec<usize>,
    /// The function of the hidden units.
    pub activation: Activation,
    /// How gradients change the weights.
    pub optimizer: Optimizer,
    /// The number of passes over the samples.
    pub epochs: usize,
    /// The samples in one step; `None` for all, as in the paper.
    pub batch: Option<usize>,
}

impl NetworkSettings {
    /// Trains a network from random weights. Each row of `inputs` has a row in `targets`.
    pub fn train<'a>(
        &self,
        inputs: ArrayView2<f32>,
        targets: ArrayView2<f32>,
        rng: &mut impl Rng,
        progress: impl Into<Progress<'a>>,
    ) -> Result<Network, Error> {
        let progress = progress.into();
        check_samples(inputs, targets)?;
        for &units in &self.hidden {
            at_least(1, "the units of a layer", units)?;
        }
        at_least(1, "the rows of a batch", self.batch.unwrap_or(1))?;
        let mut network = Network::untrained(
            self.activation,
            &[&[inputs.ncols()], &self.hidden[..], &[targets.ncols()]].concat(),
            rng,
        );
        let mut memories = network.memories(self.optimizer);
        let (mut order, batch): (Vec<usize>, _) =
            ((0..inputs.nrows()).collect(), self.batch.unwrap_or(inputs.nrows()));
        let batches = order.len().div_ceil(batch);
        for epoch in 0..self.epochs {
            progress.report("training networks")?;
            if batches > 1 {
                order.shuffle(rng);
            }
            for (step, rows) in (epoch * batches..).zip(order.chunks(batch)) {
                let (gradients, _) = match batches {
                    1 => network.gradients(inputs, targets),
                    _ => network.gradients(
                        inputs.select(Axis(0), rows).view(),
                        targets.select(Axis(0), rows).view(),
                    ),
                };
                network.descend(
                    self.optimizer,
                    &mut memories,
                    &gradients,
                    step,
                    self.epochs * batches,
                );
            }
        }
        if network.is_sound() { Ok(network) } else { Err(Error::Diverged) }
    }
}

impl Network {
    /// Random weights. `widths` runs from the inputs to the outputs.
    pub(crate) fn untrained(activation: Activation, widths: &[usize], rng: &mut impl Rng) -> Self {
        let layer = |pair: &[usize]| {
            let reach = (6.0 / (pair[0] + pair[1]) as f32).sqrt();
            let uniform = Uniform::new(-reach, reach).expect("the range is not empty");
            Layer {
                weights: Array2::from_shape_simple_fn((pair[0], pair[1]), || rng.sample(uniform)),
                biases: Array1::zeros(pair[1]),
            }
        };
        Self { activation, layers: widths.windows(2).map(layer).collect() }
    }

    /// For each layer, one for its weights and one for its biases.
    pub(crate) fn memories(&self, optimizer: Optimizer) -> Vec<[Memory; 2]> {
        let remember = |layer: &Layer| {
            [layer.weights.len(), layer.biases.len()].map(|count| Memory::new(optimizer, count))
        };
        self.layers.iter().map(remember).collect()
    }

    /// Takes step number `step` of `steps`.
    pub(crate) fn descend(
        &mut self,
        optimizer: Optimizer,
        memories: &mut [[Memory; 2]],
        gradients: &[Layer],
        step: usize,
        steps: usize,
    ) {
        for ((layer, gradient), memories) in self.layers.iter_mut().zip(gradients).zip(memories) {
            let weights = [layer.weights.as_slice_mut(), layer.biases.as_slice_mut()];
            let slopes = [gradient.weights.as_slice(), gradient.biases.as_slice()];
            for ((weights, slopes), memory) in weights.into_iter().zip(slopes).zip(memories) {
                let (weights, slopes) = weights.zip(slopes).expect("layers are stored row by row");
                memory.update(optimizer, weights, slopes, step, steps);
            }
        }
    }

    /// The slope of each weight on half the squared error, averaged over the rows, and for each row
    /// the slopes of the first layer's sums.
    pub(crate) fn gradients(
        &self,
        inputs: ArrayView2<f32>,
        targets: ArrayView2<f32>,
    ) -> (Vec<Layer>, Array2<f32>) {
        let mut values: Vec<Array2<f32>> = Vec::with_capacity(self.layers.len());
        for layer in &self.layers {
            let mut sums =
                values.last().map_or(inputs.view(), |values| values.view()).dot(&layer.weights)
                    + &layer.biases;
            if values.len() + 1 < self.layers.len() {
                sums.mapv_inplace(|sum| self.activation.apply(sum));
            }
            values.push(sums);
        }
        let mut errors = (values.pop().unwrap_or_default() - targets) / inputs.nrows() as f32;
        let mut gradients = Vec::with_capacity(self.layers.len());
        for layer in self.layers.iter().rev() {
            let below = values.pop();
            let mut weights = Array2::zeros(layer.weights.dim());
            let input = below.as_ref().map_or(inputs.view(), |values| values.view());
            ndarray::linalg::general_mat_mul(1.0, &input.t(), &errors, 0.0, &mut weights);
            gradients.push(Layer { weights, biases: errors.sum_axis(Axis(0)) });
            if let Some(below) = below {
                errors = errors.dot(&layer.weights.t());
                errors.zip_mut_with(&below, |error, &value| *error *= self.activation.slope(value));
            }
        }
        gradients.reverse();
        (gradients, errors)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        /// The error comes from `predict`, so this also ties the one-row path to the batch path.
        #[test]
        fn gradients_agree_with_finite_differences(seed: u64, sigmoid: bool) {
            let activation = if sigmoid { Activation::LogSigmoid } else { Activation::Relu };
            let mut rng = crate::stream(seed, 0);
            let mut network = Network::untrained(activation, &[3, 4, 3, 2], &mut rng);
            let [inputs, targets] = [3, 2].map(|width| Array2::from_shape_simple_fn((5, width), || rng.random_range(-1.0..1.0)));
            network.layers.iter_mut().for_each(|layer| layer.biases.fill(0.1));
            let error_with = |layer: usize, cell: usize, change: f32| {
                let mut nudged = network.clone();
                let Layer { weights, biases } = &mut nudged.layers[layer];
                *weights.iter_mut().chain(biases).nth(cell).unwrap() += change;
                let outputs = inputs.rows().into_iter().flat_map(|row| nudged.predict(&row.to_vec()));
                outputs.zip(&targets).map(|(output, target)| (output - target).powi(2) / 10.0).sum::<f32>()
            };
            for (layer, gradient) in network.gradients(inputs.view(), targets.view()).0.iter().enumerate() {
                for (cell, &slope) in gradient.weights.iter().chain(&gradient.biases).enumerate() {
                    let [down, here, up] = [-1e-3, 0.0, 1e-3].map(|change| error_with(layer, cell, change));
                    // At a kink the two sides differ, and the slope must be near one or between them.
                    let (left, right) = ((here - down) / 1e-3, (up - here) / 1e-3);
                    prop_assert!(slope > left.min(right) - 2e-3 - (left - right).abs() && slope < left.max(right) + 2e-3 + (left - right).abs());
                }
            }
        }
    }
}
