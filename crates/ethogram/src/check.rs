use ethogram_graph::{Observations, Population, Progress};
use ethogram_magic::OpenCases;
use ethogram_synth::{Distances, Simulation, compare};
use serde::Serialize;

use crate::Error;

/// How far from real observations three other sets of the same size are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// The number of observations in each set.
    pub cases: usize,
    /// Simulated from the population.
    pub model: Distances,
    /// Simulated from the log's single average graph: what there is to improve on.
    pub average_graph: Distances,
    /// Other real observations: the noise, which no model can be expected to beat.
    pub other_half: Distances,
}

/// Compares simulated with real behavior. The real side is a random half of the log, up to
/// about 20,000 cases or 200,000 events. A log that the population was fitted to flatters it.
///
/// Where the export cut real cases short, simulated ones are cut alike. Without times that cannot
/// be done, and open cases are left out.
pub fn check(
    population: &Population,
    observations: &Observations,
    seed: u64,
    progress: Progress,
) -> Result<Check, Error> {
    let open = OpenCases::of(observations).open;
    let cut_at = observations.as_of().filter(|_| population.has_waits() && open.contains(&true));
    let mut drawn: Vec<usize> =
        (0..open.len()).filter(|&case| cut_at.is_some() || !open[case]).collect();
    if drawn.len() < 2 {
        return Err(Error::TooFewCases);
    }
    let affordable = (200_000 * open.len() / observations.event_count()).clamp(20, 20_000);
    let cases = affordable.min(drawn.len() / 2);
    drawn.sort_by_cached_key(|&case| observations.case_draw(case, !seed).to_bits());
    let [real, other] = [0, cases].map(|first| observations.select(&drawn[first..first + cases]));
    let distance = |population: &Population| {
        let simulated = Simulation::new(population).run(cases, seed, progress)?;
        let cut = cut_at.map(|as_of| cut_like(&simulated, &other, as_of)).transpose()?;
        Ok::<_, Error>(compare(&real, &cut.unwrap_or(simulated)))
    };
    let ((model, other_half), average) = rayon::join(
        || (distance(population), compare(&real, &other)),
        || distance(&ethogram_magic::average_population(observations)?),
    );
    Ok(Check { cases, model: model?, average_graph: average?, other_half })
}

/// Each simulated case as far as it gets in the time that a real one was watched for.
fn cut_like(
    simulated: &Observations,
    real: &Observations,
    as_of: i64,
) -> Result<Observations, Error> {
    let (Some(times), Some(real_times)) = (simulated.times(), real.times()) else {
        return Ok(simulated.clone());
    };
    let mut events = Vec::new();
    let mut kept_times = Vec::new();
    let mut lengths = Vec::new();
    for (case, real) in simulated.cases().zip(real.cases()) {
        let watched = as_of.saturating_sub(real_times[real.events.start]);
        let own = &times[case.events];
        let length = own.partition_point(|time| time - own[0] <= watched);
        events.extend(case.actions[..length].iter().map(|action| action.index() as u32));
        kept_times.extend(&own[..length]);
        lengths.push(length as u32);
    }
    let names = simulated.actions().names().collect();
    let ids = simulated.cases().map(|case| case.id).collect();
    Ok(Observations::from_events(&names, events, &lengths, ids)?.with_times(kept_times)?)
}
