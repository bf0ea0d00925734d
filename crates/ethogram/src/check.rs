use ethogram_graph::{Observations, Population, Progress};
use ethogram_synth::{Distances, Simulation, compare};
use rand::SeedableRng;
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
pub fn check(
    population: &Population,
    observations: &Observations,
    seed: u64,
    progress: Progress,
) -> Result<Check, Error> {
    let all = observations.case_count();
    if all < 2 {
        return Err(Error::TooFewCases);
    }
    let cases = (all / 2).min(20_000).min((200_000 * all / observations.event_count()).max(20));
    let drawn = rand::seq::index::sample(
        &mut rand_chacha::ChaCha8Rng::seed_from_u64(!seed),
        all,
        2 * cases,
    )
    .into_vec();
    let (real, other) =
        (observations.select(&drawn[..cases]), observations.select(&drawn[cases..]));
    let simulated = |population: &Population| {
        Ok::<_, Error>(compare(&real, &Simulation::new(population).run(cases, seed, progress)?))
    };
    let (model, average) = rayon::join(
        || (simulated(population), compare(&real, &other)),
        || simulated(&ethogram_magic::average_population(observations)?),
    );
    Ok(Check { cases, model: model.0?, average_graph: average?, other_half: model.1 })
}
