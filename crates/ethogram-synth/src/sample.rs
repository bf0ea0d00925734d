use ethogram_graph::{Column, MAX_EVENTS, Observations, Population, Texts};
use rand::distr::weighted::WeightedIndex;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::Error;

/// Draws `count` observations from a population, each labelled with the name of its type.
pub fn sample(population: &Population, count: usize, seed: u64) -> Result<Observations, Error> {
    if count > MAX_EVENTS {
        return Err(ethogram_graph::Error::TooManyEvents.into());
    }
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let shares = WeightedIndex::new(population.shares()).expect("a population has valid shares");
    let types: Vec<usize> = (&mut rng).sample_iter(shares).take(count).collect();
    sample_types(population, &types, &mut rng)
}

/// One observation of each listed type.
pub(crate) fn sample_types(
    population: &Population,
    types: &[usize],
    rng: &mut ChaCha8Rng,
) -> Result<Observations, Error> {
    let mut agents: Vec<_> = population.types().iter().map(|kind| kind.model.agent()).collect();
    let (mut events, mut lengths) = (Vec::new(), Vec::with_capacity(types.len()));
    for &kind in types {
        let before = events.len();
        while let Some(action) = agents[kind].step(rng) {
            if events.len() == MAX_EVENTS {
                return Err(ethogram_graph::Error::TooManyEvents.into());
            }
            events.push(action.index() as u32);
        }
        lengths.push((events.len() - before) as u32);
    }
    let names: Texts = population.actions().names().collect();
    let labels = Column::new("type", types.iter().map(|&kind| &population.types()[kind].name));
    let observations =
        Observations::from_events(&names, events, &lengths, Texts::numbered(types.len()))?;
    Ok(observations.with_labels(labels)?)
}
