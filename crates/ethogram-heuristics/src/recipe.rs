use crate::{Activation, KnnSettings, Metric, NetworkSettings, Optimizer, Weighting};

/// How a [`Mixture`](crate::Mixture) is made. [`paper`](Self::paper) and the default are two
/// configurations of the same code.
#[derive(Clone, Debug, PartialEq)]
pub struct Recipe {
    /// The network expert.
    pub network: NetworkSettings,
    /// How many such networks are averaged.
    pub networks: usize,
    /// The networks learn `target / scale - 1`. By default the scale is half the largest target.
    pub scale: Option<f32>,
    /// With these, the network's doubt is their error in reproducing the input. Without, it is
    /// how much the networks disagree.
    pub auto_encoders: Option<AutoEncoders>,
    /// The nearest-neighbor expert.
    pub knn: KnnSettings,
    /// Measures the distance to neighbors on this many of the first features only.
    pub knn_features: Option<usize>,
    /// Calibrates confidences and their mixing on the last tenth of the samples, which the
    /// networks then do not learn from. Otherwise they are the paper's 1 − doubt / largest doubt.
    pub calibrated: bool,
}

/// A bagged ensemble of auto-encoders.
#[derive(Clone, Debug, PartialEq)]
pub struct AutoEncoders {
    /// Each member.
    pub network: NetworkSettings,
    /// The number of members.
    pub members: usize,
    /// The samples that each learns from.
    pub samples_each: usize,
}

impl AutoEncoders {
    /// The paper's ensemble of 10, on 1,000 samples each, with these hidden layers: it tries
    /// `[5]` and settles on `[7, 4, 7]`.
    pub fn paper(hidden: &[usize]) -> Self {
        Self { network: paper_network(hidden, 1500), members: 10, samples_each: 1000 }
    }
}

fn paper_network(hidden: &[usize], epochs: usize) -> NetworkSettings {
    NetworkSettings {
        hidden: hidden.to_vec(),
        activation: Activation::LogSigmoid,
        optimizer: Optimizer::PAPER,
        epochs,
        batch: None,
    }
}

impl Recipe {
    /// Hou, Zhang and Zhou's configuration, however badly it does. The surviving text gives neither
    /// the network's width, nor k, nor the optimizer's constants.
    pub fn paper() -> Self {
        Self {
            network: paper_network(&[20], 1000),
            networks: 1,
            scale: Some(14.0),
            auto_encoders: Some(AutoEncoders::paper(&[7, 4, 7])),
            knn: KnnSettings { k: 10, metric: Metric::Manhattan, weighting: Weighting::Distance },
            knn_features: None,
            calibrated: false,
        }
    }
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            network: NetworkSettings {
                hidden: vec![128, 32],
                activation: Activation::Relu,
                optimizer: Optimizer::Adam { rate: 0.005, weight_decay: 0.3 },
                epochs: 45,
                batch: Some(128),
            },
            networks: 4,
            scale: None,
            auto_encoders: None,
            knn: KnnSettings {
                k: 4,
                metric: Metric::Manhattan,
                weighting: Weighting::InverseDistance,
            },
            knn_features: None,
            calibrated: true,
        }
    }
}
