//! Fitting a log that is held in parts, as on a cluster.

use ethogram_graph::{Observations, Population, Progress};
use ethogram_magic::Tally;

use crate::{Error, assign};

/// Assigns one part of a log to a population that was fitted to a sample of the log, and counts it.
/// Each case must lie whole in one part.
pub fn tally(
    population: &Population,
    part: &Observations,
    progress: Progress,
) -> Result<Tally, Error> {
    Ok(Tally::of(population, part, &assign(population, part, progress)?.clusters())?)
}

/// The population with its shares and weights from the sum of all parts' tallies.
pub fn recount(population: &Population, total: &Tally) -> Result<Population, Error> {
    Ok(total.apply(population)?)
}
