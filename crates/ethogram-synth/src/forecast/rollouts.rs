//! Runs one case on many times, where too few simulated cases have been in its place.

use ethogram_graph::{ActionId, Model, RunningCase, TypeId, seeded};

use super::futures::MOST_EVENTS;
use super::remaining::Times;
use super::tree::FEWEST_VISITS;
use crate::Error;

/// What came of a case that goes on as one type.
pub(super) struct Rollouts {
    pub(super) times: Times,
    /// For each outcome, the share that reached it among the runs that first did something else.
    pub(super) reached: Vec<f64>,
}

impl Rollouts {
    pub(super) fn of(
        case: &RunningCase,
        kind: TypeId,
        model: &Model,
        outcomes: &[ActionId],
    ) -> Result<Self, Error> {
        /// Only a single call asks about a case with no events, so it can have more runs.
        const EVENTS_FROM_THE_START: usize = 100_000;
        /// So rare a place has too few waits for their tail to mean much.
        const TRIES: usize = 8;
        let enough = if case.is_empty() { EVENTS_FROM_THE_START } else { 0 };
        let (mut agent, mut rng) = (model.agent().with_step_cap(MOST_EVENTS as u64), seeded(0));
        let (mut times, mut least_wait, mut events) = (Vec::new(), f32::MAX, 0);
        let mut counts = vec![(0.0, 0.0); outcomes.len()];
        let mut reached = vec![false; outcomes.len()];
        while times.len() < FEWEST_VISITS || events < enough {
            let Some(first) = agent.resume(case, kind, TRIES, &mut rng) else { break };
            let began = case.history(kind).elapsed();
            let mut over = agent.span().end.max(began);
            least_wait = least_wait.min(agent.wait() as f32);
            reached.fill(false);
            while let Some(action) =
                agent.step(&mut rng).map_err(|error| Error::TooLongToForecast(error.0))?
            {
                over = over.max(agent.span().end);
                reached
                    .iter_mut()
                    .zip(outcomes)
                    .for_each(|(own, &outcome)| *own |= outcome == action);
                events += 1;
            }
            events += 1;
            times.push(((over - began) as f64 / 1e9) as f32);
            for ((count, &reached), _) in
                counts.iter_mut().zip(&reached).zip(outcomes).filter(|own| *own.1 != first)
            {
                *count = (count.0 + f64::from(reached), count.1 + 1.0);
            }
        }
        let reached =
            counts.into_iter().map(|(reached, runs)| reached / f64::max(runs, 1.0)).collect();
        Ok(Self { times: Times::new(times, least_wait), reached })
    }
}
