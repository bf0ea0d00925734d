//! How often a model's agents do each action, measured on simulated cases.

use ethogram_graph::{ActionId, Model, Progress, seeded};

use crate::Error;

/// The means of a case.
#[derive(Clone, Debug)]
pub(super) struct Usage {
    /// By action id.
    pub(super) counts: Vec<f64>,
    /// The squares of those counts.
    squares: Vec<f64>,
    pub(super) seconds: f64,
}

impl Usage {
    pub(super) const MOST_EVENTS: u64 = 4_000_000;

    /// It goes on until each `watched` action is counted well, within limits. `None` if a case is too
    /// long to measure.
    pub(super) fn of(
        model: &Model,
        action_count: usize,
        watched: &[ActionId],
        seed: u64,
        progress: Progress,
    ) -> Result<Option<Self>, Error> {
        const EVENTS: std::ops::Range<u64> = 400_000..Usage::MOST_EVENTS;
        /// Of cases that do it. Their count is then right to about one percent.
        const ENOUGH: u32 = 20_000;
        let watched: Vec<ActionId> =
            watched.iter().copied().filter(|&own| !model.graph().leaving(own).is_empty()).collect();
        let (mut agent, mut rng) = (model.agent().with_step_cap(EVENTS.end), seeded(seed));
        let mut usage = Self::mixed(&[], action_count);
        // For each action, the last case that did it, and how often.
        let mut lately = vec![(0, 0.0); action_count];
        // For each watched action, the cases that did it, and its count when the last of them ended.
        let mut doers = vec![(0, 0.0); watched.len()];
        let (mut cases, mut events) = (0u32, 0);
        while events < EVENTS.start
            || (events < EVENTS.end && doers.iter().any(|own| own.0 < ENOUGH))
        {
            let mut over = 0;
            loop {
                let Ok(step) = agent.step(&mut rng) else { return Ok(None) };
                let Some(action) = step else { break };
                let (case, times) = &mut lately[action.index()];
                *times = if std::mem::replace(case, cases) == cases { *times + 1.0 } else { 1.0 };
                usage.counts[action.index()] += 1.0;
                usage.squares[action.index()] += 2.0 * *times - 1.0;
                (events, over) = (events + 1, agent.span().end.max(over));
                if events % (1 << 18) == 0 {
                    progress.report("simulating")?;
                }
            }
            for (doers, action) in doers.iter_mut().zip(&watched) {
                let count = usage.counts[action.index()];
                *doers = (doers.0 + u32::from(count > doers.1), count);
            }
            (cases, usage.seconds) = (cases + 1, usage.seconds + over as f64 / 1e9);
        }
        usage
            .counts
            .iter_mut()
            .chain(&mut usage.squares)
            .chain([&mut usage.seconds])
            .for_each(|sum| *sum /= f64::from(cases));
        Ok(Some(usage))
    }

    /// Of several models, each with its share.
    pub(super) fn mixed(parts: &[(f64, Self)], action_count: usize) -> Self {
        let mean = |of: &dyn Fn(&Self) -> f64| {
            parts.iter().fold(0.0, |sum, (share, own)| sum + share * of(own))
        };
        Self {
            counts: (0..action_count).map(|action| mean(&|own| own.counts[action])).collect(),
            squares: (0..action_count).map(|action| mean(&|own| own.squares[action])).collect(),
            seconds: mean(&|own| own.seconds),
        }
    }

    /// For each action, how often it is done in the case that one of its events belongs to.
    pub(super) fn repeats(&self) -> impl Iterator<Item = f64> {
        self.squares
            .iter()
            .zip(&self.counts)
            .map(|(square, count)| square / count.max(f64::MIN_POSITIVE))
    }
}
