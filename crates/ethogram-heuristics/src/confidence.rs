use serde::{Deserialize, Serialize};

/// Turns an expert's doubt, in its own units, into a confidence from 0 to 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Confidence {
    /// The paper's section 3.6: 1 − doubt / the largest doubt seen. Past that it is 0, not negative.
    Linear { largest: f32 },
    /// 1 / (1 + the squared error on held-out samples of like doubt), as steps of (doubt up to
    /// which it holds, confidence).
    Calibrated { steps: Vec<(f32, f32)> },
}

impl Confidence {
    pub(crate) fn linear(doubts: impl Iterator<Item = f32>) -> Self {
        Self::Linear { largest: doubts.fold(1e-9, f32::max) }
    }

    /// From pairs of doubt and error. More doubt never gives more confidence: steps that would
    /// are pooled.
    pub(crate) fn calibrated(mut samples: Vec<(f32, f32)>) -> Self {
        samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        // (largest doubt, sum of squared errors, samples)
        let mut pools: Vec<(f32, f32, f32)> = Vec::new();
        for step in samples.chunks((samples.len() / 10).max(30)) {
            let mut pool = (
                step[step.len() - 1].0,
                step.iter().map(|(_, error)| error * error).sum(),
                step.len() as f32,
            );
            while let Some(before) = pools.pop_if(|before| before.1 / before.2 > pool.1 / pool.2) {
                pool = (pool.0, pool.1 + before.1, pool.2 + before.2);
            }
            pools.push(pool);
        }
        Self::Calibrated {
            steps: pools
                .into_iter()
                .map(|(doubt, errors, count)| (doubt, 1.0 / (1.0 + errors / count)))
                .collect(),
        }
    }

    pub(crate) fn of(&self, doubt: f32) -> f32 {
        let confidence = match self {
            Self::Linear { largest } => 1.0 - doubt / largest,
            Self::Calibrated { steps } => steps
                .iter()
                .find(|step| doubt <= step.0)
                .or(steps.last())
                .map_or(0.0, |step| step.1),
        };
        if confidence > 0.0 { confidence.min(1.0) } else { 0.0 }
    }
}

#[test]
fn confidence_falls_with_doubt_and_stays_in_range() {
    let linear = Confidence::linear([1.0, 4.0].into_iter());
    assert_eq!([0.0, 1.0, 9.0].map(|doubt| linear.of(doubt)), [1.0, 0.75, 0.0]);
    let errors = (0..90).map(|index| (index as f32, [1.0, 0.0, 3.0][index / 30]));
    let calibrated = Confidence::calibrated(errors.collect());
    assert_eq!([0.0, 45.0, 1000.0].map(|doubt| calibrated.of(doubt)), [1.0 / 1.5, 1.0 / 1.5, 0.1]);
}
