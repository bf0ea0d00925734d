//! How the chance of ending changes along an observation. All nodes share it, so it shows even
//! where no single node is left often enough to tell.

use ethogram_graph::{Ending, Model, Observations, Target};

use crate::members::Member;

/// The steps at which an observation might have ended or not, pooled by its chance of doing so.
#[derive(Clone, Default)]
struct Stretch {
    first_step: u32,
    ends: f64,
    /// The cases at risk, by the logarithm of their odds of ending.
    at_risk: std::collections::BTreeMap<i32, f64>,
}

/// Odds are pooled in this many levels to each factor of e.
const LEVELS: f64 = 16.0;

/// The factors under which the model would end as often as the sample does, in each stretch of
/// steps. Neighboring stretches are joined unless the evidence parts them.
pub(crate) fn ending(model: &Model, observations: &Observations, sample: &[Member]) -> Vec<Ending> {
    const PRICE: f64 = 3.0;
    const PRICE_OF_ANY: f64 = 8.0;
    let ended = sample.iter().filter(|member| member.sequel == Target::End);
    let mut lengths: Vec<(usize, u32)> =
        ended.map(|member| (member.actions.len(), member.cases)).collect();
    lengths.sort_unstable();
    let mut stretches = stretches(&lengths);
    let mut at_risk = foldhash::HashMap::<(usize, u64), f64>::default();
    let context = model.context(observations);
    let mut tracer = model.tracer(&context);
    for member in sample {
        let mut stretch = 0;
        tracer.trace(member.actions.iter().copied().map(Some), member.first_event, |visit| {
            stretch += usize::from(
                stretches
                    .get(stretch + 1)
                    .is_some_and(|next| next.first_step as usize <= visit.steps),
            );
            if visit.end_chance > 0.0 && visit.end_chance < 1.0 {
                *at_risk.entry((stretch, visit.end_chance.to_bits())).or_default() +=
                    f64::from(member.cases);
                if member.after(visit.steps) == Target::End {
                    stretches[stretch].ends += f64::from(member.cases);
                }
            }
        });
    }
    for ((stretch, chance), cases) in at_risk {
        let chance = f64::from_bits(chance);
        *stretches[stretch]
            .at_risk
            .entry(((chance / (1.0 - chance)).ln() * LEVELS).round() as i32)
            .or_default() += cases;
    }

    let mut gains: Vec<f64> = stretches.iter().map(|stretch| stretch.best().1).collect();
    let joined =
        |stretches: &[Stretch], index: usize| stretches[index].with(&stretches[index + 1]).best().1;
    let mut joint: Vec<f64> =
        (0..stretches.len() - 1).map(|index| joined(&stretches, index)).collect();
    let loss =
        |gains: &[f64], joint: &[f64], index: usize| gains[index] + gains[index + 1] - joint[index];
    while let Some(index) = (0..joint.len())
        .min_by(|&a, &b| loss(&gains, &joint, a).total_cmp(&loss(&gains, &joint, b)))
        .filter(|&index| loss(&gains, &joint, index) < PRICE)
    {
        let later = stretches.remove(index + 1);
        stretches[index] = stretches[index].with(&later);
        gains.splice(index..=index + 1, [joint.remove(index)]);
        let neighbors = joint.iter_mut().enumerate().take(index + 1).skip(index.saturating_sub(1));
        for (index, gain) in neighbors {
            *gain = joined(&stretches, index);
        }
    }
    if gains.iter().map(|gain| gain - PRICE).sum::<f64>() < PRICE_OF_ANY {
        return Vec::new();
    }
    stretches
        .iter()
        .map(|stretch| Ending {
            steps_at_least: stretch.first_step,
            factor: super::three_digits(stretch.best().0),
        })
        .collect()
}

/// One stretch before the shortest observation, and then about 40 with equally many ends.
fn stretches(sorted_lengths: &[(usize, u32)]) -> Vec<Stretch> {
    let enough =
        (sorted_lengths.iter().map(|&(_, cases)| f64::from(cases)).sum::<f64>() / 40.0).max(3.0);
    let mut firsts = vec![1];
    let mut ends = f64::MAX;
    for same in sorted_lengths.chunk_by(|a, b| a.0 == b.0) {
        if ends >= enough {
            firsts.push(same[0].0 as u32);
            ends = 0.0;
        }
        ends += same.iter().map(|&(_, cases)| f64::from(cases)).sum::<f64>();
    }
    firsts.dedup();
    firsts.into_iter().map(|first_step| Stretch { first_step, ..Stretch::default() }).collect()
}

impl Stretch {
    fn with(&self, later: &Self) -> Self {
        let mut joined = Self { ends: self.ends + later.ends, ..self.clone() };
        for (&level, cases) in &later.at_risk {
            *joined.at_risk.entry(level).or_default() += cases;
        }
        joined
    }

    /// The likeliest factor, and its gain in log-likelihood over a factor of 1.
    fn best(&self) -> (f64, f64) {
        let odds: Vec<(f64, f64)> = self
            .at_risk
            .iter()
            .map(|(&level, &cases)| ((f64::from(level) / LEVELS).exp(), cases))
            .collect();
        // Half a case at even odds, half of which ends, keeps the factor finite.
        let expected = |factor: f64| {
            odds.iter()
                .chain(&[(1.0, 0.5)])
                .map(|(odds, cases)| cases * odds * factor / (1.0 + odds * factor))
                .sum::<f64>()
        };
        let (mut low, mut high) = (1e-4f64, 1e4f64);
        for _ in 0..16 {
            let middle = (low * high).sqrt();
            *if expected(middle) < self.ends + 0.25 { &mut low } else { &mut high } = middle;
        }
        let gain = self.ends * low.ln()
            - odds
                .iter()
                .map(|(odds, cases)| cases * ((1.0 + odds * low) / (1.0 + odds)).ln())
                .sum::<f64>();
        (low, gain)
    }
}
