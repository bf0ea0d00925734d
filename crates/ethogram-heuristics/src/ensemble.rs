use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::{at_least, check_samples};
use crate::network::Units;
use crate::{Error, Network, NetworkSettings, Progress, stream};

/// Networks from different random starts, whose outputs are averaged. Trained with their inputs
/// as their targets, they are the paper's bagged auto-encoders.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ensemble {
    members: Vec<Network>,
}

/// What an ensemble made of one input.
#[derive(Clone, Debug, Default)]
pub(crate) struct Votes {
    pub(crate) mean: Vec<f32>,
    /// The standard deviation of the members' first outputs.
    pub(crate) spread: f32,
    units: Units,
}

impl Ensemble {
    /// Trains the members in parallel. With `samples_each`, they take that many rows in turn, so
    /// their samples differ if there are enough; otherwise each takes all.
    pub fn train<'a>(
        settings: &NetworkSettings,
        members: usize,
        samples_each: Option<usize>,
        (inputs, targets): (ArrayView2<f32>, ArrayView2<f32>),
        seed: u64,
        progress: impl Into<Progress<'a>>,
    ) -> Result<Self, Error> {
        let progress = progress.into();
        check_samples(inputs, targets)?;
        at_least(1, "the members of an ensemble", members)?;
        let each = samples_each.unwrap_or(usize::MAX).min(inputs.nrows());
        let train = |member: usize| {
            let rows: Vec<usize> =
                (0..each).map(|row| (member * each + row) % inputs.nrows()).collect();
            let (inputs, targets) = (inputs.select(Axis(0), &rows), targets.select(Axis(0), &rows));
            settings.train(
                inputs.view(),
                targets.view(),
                &mut stream(seed, member as u64),
                progress,
            )
        };
        Ok(Self { members: (0..members).into_par_iter().map(train).collect::<Result<_, _>>()? })
    }

    /// The mean of the members' outputs.
    pub fn predict(&self, input: &[f32]) -> Vec<f32> {
        let mut votes = Votes::default();
        self.run(input, &mut votes);
        votes.mean
    }

    pub(crate) fn run(&self, input: &[f32], votes: &mut Votes) {
        let (share, mut square) = (1.0 / self.members.len() as f32, 0.0);
        votes.mean.clear();
        for member in self.members.iter() {
            member.run(input, &mut votes.units);
            let output = &votes.units.output;
            votes.mean.resize(output.len(), 0.0);
            votes.mean.iter_mut().zip(output).for_each(|(mean, value)| *mean += share * value);
            square += share * output.first().map_or(0.0, |value| value * value);
        }
        votes.spread =
            (square - votes.mean.first().map_or(0.0, |mean| mean * mean)).max(0.0).sqrt();
    }

    pub(crate) fn has_shape(&self, inputs: usize, outputs: usize) -> bool {
        let fits = |member: &Network| {
            member.is_sound() && (member.inputs(), member.outputs()) == (inputs, outputs)
        };
        !self.members.is_empty() && self.members.iter().all(fits)
    }
}
