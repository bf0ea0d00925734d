use ndarray::{ArrayView1, ArrayView2, Axis, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::confidence::Confidence;
use crate::ensemble::Votes;
use crate::error::{at_least, check_samples};
use crate::knn::Nearest;
use crate::{Ensemble, Error, Knn, KnnSettings, Progress, Recipe};

/// A network and nearest neighbors, mixed by their confidence. It fits any rows of features.
#[derive(Clone, Debug, PartialEq)]
pub struct Mixture {
    pub(crate) learned: Learned,
    knn: Knn,
}

/// All of a mixture but its samples.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Learned {
    networks: Ensemble,
    scale: f32,
    auto_encoders: Option<Ensemble>,
    knn: KnnSettings,
    knn_features: Option<usize>,
    network_confidence: Confidence,
    knn_confidence: Confidence,
    /// What the neighbors' confidence counts for, against the network's.
    knn_trust: f32,
    /// The power that confidences are raised to, to make them weights.
    sharpness: u8,
}

/// What the experts and their mixture make of one row of features.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Prediction {
    /// The network expert.
    pub network: Estimate,
    /// The nearest-neighbor expert.
    pub knn: Estimate,
    /// Their mean, weighted by confidence.
    pub mixture: Estimate,
}

/// A value, and how far to trust it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    /// In the units of the targets.
    pub value: f32,
    /// From 0 to 1.
    pub confidence: f32,
}

impl Mixture {
    /// Trains both experts. Give the samples in random order, with any copies or mirror images of
    /// one side by side, since the last tenth is held out.
    pub fn fit<'a>(
        features: ArrayView2<f32>,
        targets: ArrayView1<f32>,
        recipe: &Recipe,
        seed: u64,
        progress: impl Into<Progress<'a>>,
    ) -> Result<Self, Error> {
        let progress = progress.into();
        check_samples(features, targets.insert_axis(Axis(1)))?;
        at_least(10, "the samples of a mixture", targets.len())?;
        let kept = targets.len() - targets.len() / 10;
        let taught = if recipe.calibrated { kept } else { targets.len() };
        let scale = recipe.scale.unwrap_or_else(|| {
            targets.fold(2.0, |largest: f32, target| largest.max(target.abs())) / 2.0
        });
        let (inputs, scaled) = (
            features.slice(s![..taught, ..]),
            targets.slice(s![..taught]).mapv(|target| target / scale - 1.0),
        );
        let (networks, auto_encoders) = rayon::join(
            || {
                Ensemble::train(
                    &recipe.network,
                    recipe.networks,
                    None,
                    (inputs, scaled.view().insert_axis(Axis(1))),
                    seed,
                    progress,
                )
            },
            || {
                let train = |coders: &crate::AutoEncoders| {
                    Ensemble::train(
                        &coders.network,
                        coders.members,
                        Some(coders.samples_each),
                        (inputs, inputs),
                        !seed,
                        progress,
                    )
                };
                recipe.auto_encoders.as_ref().map(train).transpose()
            },
        );
        let unscaled = || Confidence::Linear { largest: 1.0 };
        let learned = Learned {
            networks: networks?,
            scale,
            auto_encoders: auto_encoders?,
            knn: recipe.knn,
            knn_features: recipe.knn_features,
            network_confidence: unscaled(),
            knn_confidence: unscaled(),
            knn_trust: 1.0,
            sharpness: 1,
        };

        // A sample is its own nearest neighbor, so the neighbors are always judged on others.
        let trial =
            Self::with_samples(learned, features.slice(s![..kept, ..]), targets.slice(s![..kept]))?;
        let held_out = trial.answers(features.slice(s![kept.., ..]));
        let network_doubts = (!recipe.calibrated).then(|| trial.network_doubts(inputs));
        let mut learned = trial.learned;
        match network_doubts {
            None => learned.calibrate(&held_out, targets.slice(s![kept..])),
            Some(doubts) => {
                learned.network_confidence = Confidence::linear(doubts.into_iter());
                learned.knn_confidence = Confidence::linear(held_out.iter().map(|[_, knn]| knn.1));
            }
        }
        Self::with_samples(learned, features, targets)
    }

    /// Checks what was learned, and gives the neighbors their samples.
    pub(crate) fn with_samples(
        learned: Learned,
        features: ArrayView2<f32>,
        targets: ArrayView1<f32>,
    ) -> Result<Self, Error> {
        let width = features.ncols();
        let in_range =
            [learned.scale, learned.knn_trust].iter().all(|value| (0.0..1e15).contains(value));
        if !(in_range
            && learned.networks.has_shape(width, 1)
            && learned.auto_encoders.iter().all(|coders| coders.has_shape(width, width)))
        {
            return Err(Error::Misfit);
        }
        let points =
            features.slice(s![.., ..learned.knn_features.map_or(width, |count| count.min(width))]);
        Ok(Self { knn: learned.knn.fit(points, targets)?, learned })
    }

    /// Something to predict with. Make one for each thread.
    pub fn predictor(&self) -> Predictor<'_> {
        Predictor {
            mixture: self,
            votes: Votes::default(),
            copy: Votes::default(),
            nearest: Nearest::new(),
        }
    }

    fn answers(&self, features: ArrayView2<f32>) -> Vec<Answers> {
        each_row(features, || self.predictor(), Predictor::answers)
    }

    fn network_doubts(&self, features: ArrayView2<f32>) -> Vec<f32> {
        each_row(
            features,
            || self.predictor(),
            |predictor, row| {
                predictor.network(row);
                predictor.network_doubt(row)
            },
        )
    }
}

fn each_row<S, T: Send>(
    features: ArrayView2<f32>,
    state: impl Fn() -> S + Sync + Send,
    work: impl Fn(&mut S, &[f32]) -> T + Sync + Send,
) -> Vec<T> {
    (0..features.nrows())
        .into_par_iter()
        .map_init(state, |state, row| work(state, &features.row(row).to_vec()))
        .collect()
}

/// The value and doubt of the network, and then of the neighbors.
type Answers = [(f32, f32); 2];

impl Learned {
    fn calibrate(&mut self, held_out: &[Answers], targets: ArrayView1<f32>) {
        let errors = |expert: usize| {
            held_out
                .iter()
                .zip(targets)
                .map(|(answers, target)| (answers[expert].1, answers[expert].0 - target))
                .collect()
        };
        (self.network_confidence, self.knn_confidence) =
            (Confidence::calibrated(errors(0)), Confidence::calibrated(errors(1)));
        // The experts' errors are correlated, so confidence alone does not give the best weights.
        let mut best = (f32::INFINITY, (1.0, 1));
        for choice in
            (-6..=6).flat_map(|power| [1, 2, 4].map(|sharpness| (2f32.powi(power), sharpness)))
        {
            (self.knn_trust, self.sharpness) = choice;
            let error = held_out
                .iter()
                .zip(targets)
                .map(|(&answers, target)| (self.mix(answers).mixture.value - target).abs())
                .sum();
            best = if error < best.0 { (error, choice) } else { best };
        }
        (self.knn_trust, self.sharpness) = best.1;
    }

    fn mix(&self, [(network, network_doubt), (knn, knn_doubt)]: Answers) -> Prediction {
        // Under inverse distance, only an exact match leaves no doubt, and its label is known.
        let exact = knn_doubt < 1e-6 && self.knn.weighting == crate::Weighting::InverseDistance;
        let network =
            Estimate { value: network, confidence: self.network_confidence.of(network_doubt) };
        let knn = Estimate {
            value: knn,
            confidence: if exact { 1.0 } else { self.knn_confidence.of(knn_doubt) },
        };
        // With no confidence on either side, the offsets make it a plain mean.
        let weight = self.knn_trust * knn.confidence.powi(self.sharpness.into()) + 1e-12;
        let share = if exact {
            1.0
        } else {
            weight / (weight + network.confidence.powi(self.sharpness.into()) + 1e-12)
        };
        let blend = |network: f32, knn: f32| network + share * (knn - network);
        let mixture = Estimate {
            value: blend(network.value, knn.value),
            confidence: blend(network.confidence, knn.confidence),
        };
        Prediction { network, knn, mixture }
    }
}

/// Predicts with a [`Mixture`], without allocating.
#[derive(Clone, Debug)]
pub struct Predictor<'a> {
    mixture: &'a Mixture,
    votes: Votes,
    copy: Votes,
    nearest: Nearest,
}

impl Predictor<'_> {
    /// Both experts and their mixture.
    pub fn predict(&mut self, features: &[f32]) -> Prediction {
        let answers = self.answers(features);
        self.mixture.learned.mix(answers)
    }

    /// The network's value alone, which is much faster.
    pub fn network(&mut self, features: &[f32]) -> f32 {
        let learned = &self.mixture.learned;
        learned.networks.run(features, &mut self.votes);
        (self.votes.mean[0] + 1.0) * learned.scale
    }

    /// The neighbors' value alone.
    pub fn knn(&mut self, features: &[f32]) -> f32 {
        self.neighbors(features).0
    }

    fn answers(&mut self, features: &[f32]) -> Answers {
        [(self.network(features), self.network_doubt(features)), self.neighbors(features)]
    }

    fn neighbors(&mut self, features: &[f32]) -> (f32, f32) {
        self.mixture.knn.run(features, &mut self.nearest)
    }

    /// After `network`.
    fn network_doubt(&mut self, features: &[f32]) -> f32 {
        let Some(auto_encoders) = &self.mixture.learned.auto_encoders else {
            return self.votes.spread;
        };
        auto_encoders.run(features, &mut self.copy);
        self.copy.mean.iter().zip(features).map(|(copy, original)| (copy - original).abs()).sum()
    }
}
