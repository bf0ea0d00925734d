use std::hint::black_box;
use std::time::Instant;

use anyhow::Result;
use ethogram::synth::{RandomPopulation, sample};
use ethogram::{Observations, Population, Progress, Settings};
use rand::SeedableRng;

pub(super) fn stepping_and_assigning() -> Result<()> {
    let chains = RandomPopulation { types: 5, actions: 30, ..Default::default() }.generate(0)?;
    let ward = ethogram::log::read(crate::workspace().join("fixtures/ward.csv"))?.observations;
    for (name, log) in [
        ("5 chains over 30 actions", sample(&chains, 20_000, 0)?),
        ("the ward's decision points and times", ward),
    ] {
        let population = ethogram::fit(&log, &Settings::default(), Progress::default())?.population;
        let (steps, events) = (
            steps_a_second(&population)?,
            events_a_second(&population, &sample(&population, 100_000, 1)?)?,
        );
        println!(
            "{name}: {:.0} million steps a second on one thread; assign, {:.0} million events a second",
            steps / 1e6,
            events / 1e6
        );
    }
    Ok(())
}

fn steps_a_second(population: &Population) -> Result<f64> {
    const STEPS: u32 = 20_000_000;
    let (mut rng, began) = (rand_chacha::ChaCha8Rng::seed_from_u64(0), Instant::now());
    for mut agent in population.types().iter().map(|kind| kind.model.agent()) {
        for _ in 0..STEPS {
            black_box(agent.step(&mut rng)?);
        }
    }
    Ok(f64::from(STEPS) * population.types().len() as f64 / began.elapsed().as_secs_f64())
}

fn events_a_second(population: &Population, observations: &Observations) -> Result<f64> {
    let began = Instant::now();
    black_box(ethogram::assign(population, observations, Progress::default())?);
    Ok(observations.event_count() as f64 / began.elapsed().as_secs_f64())
}
