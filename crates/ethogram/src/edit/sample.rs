//! Simulated cases, from which an edit learns what it cannot work out.

use ethogram_graph::{
    Arrivals, BehaviorType, Decision, LocalTime, Next, Observations, Population, Progress,
};
use ethogram_synth::Simulation;

use super::rounded;
use crate::Error;

/// Cases of some types, which arrive evenly over a year.
pub(super) fn of(
    population: &Population,
    types: Vec<BehaviorType>,
    progress: Progress,
) -> Result<Observations, Error> {
    const TRIAL: usize = 100;
    const EVENTS: usize = 1_000_000;
    const MOST_CASES: usize = 100_000;
    let own = Population::new(population.actions(), types)?;
    let trial = Simulation::new(&own).run(TRIAL, 0, progress)?;
    let cases = (EVENTS * TRIAL / trial.event_count()).clamp(TRIAL, MOST_CASES);
    let arrivals = own.takes_time().then(|| Arrivals {
        rates: vec![(LocalTime(0), cases as f64 / 364.0)],
        variability: 1.0,
        utc_offset: population.utc_offset(),
    });
    Ok(Simulation::new(&own.with_arrivals(arrivals)?).run(cases, 0, progress)?)
}

/// Brings a sample's counts to the size of the model's own, so that scores trust them no more.
pub(super) fn resize(decision: &mut Decision, factor: f64) {
    let rules = decision.rules.iter_mut().flat_map(|rule| &mut rule.next);
    for Next { weight, .. } in rules.chain(&mut decision.baseline) {
        *weight = rounded(*weight * factor);
    }
}
