use std::time::Instant;

use anyhow::Result;
use ethogram::log::{Options, Reader, write_table};
use ethogram::synth::{RandomPopulation, sample};
use ethogram::{Method, Population, Progress, Settings};

/// Each step from text in memory to a simulation, on logs of several shapes.
pub(super) fn every_step(seed: u64) -> Result<()> {
    println!(
        "\n| Seconds | read | fit | assign | overview | check | report | save | load | simulate |\n{}|",
        "|---".repeat(10)
    );
    for (name, types, actions, length, cases) in [
        ("200 cases", 3, 10, 20.0, 200),
        ("5 million events", 5, 30, 20.0, 250_000),
        ("2 million cases of 3 events", 4, 20, 3.0, 2_000_000),
        ("8 cases of a million events", 2, 30, 1e6, 8),
        ("50,000 actions", 4, 50_000, 30.0, 100_000),
        ("100 types", 100, 60, 40.0, 100_000),
    ] {
        let truth =
            RandomPopulation { types, actions, length, ..Default::default() }.generate(seed)?;
        let (mut text, progress) = (Vec::new(), Progress::default());
        write_table(&sample(&truth, cases, seed)?, &mut text)?;
        let settings =
            Settings { method: Method::Mixture { types: (types > 10).then_some(types) }, seed };
        print!("| {name} |");
        let log = timed(|| Reader::new(&Options::default()).stream(name, &text[..])?.finish())?;
        let population =
            timed(|| ethogram::fit(&log.observations, &settings, progress))?.population;
        let assignments = timed(|| ethogram::assign(&population, &log.observations, progress))?;
        timed(|| ethogram::overview(&population, &log.observations, &assignments));
        timed(|| ethogram::check(&population, &log.observations, seed, progress))?;
        timed(|| {
            ethogram::report(&population, &log, &assignments, Default::default(), "", progress)
        })?;
        let json = timed(|| population.to_json());
        timed(|| Population::from_json(&json))?;
        timed(|| sample(&population, cases, seed))?;
        println!();
    }
    Ok(())
}

fn timed<T>(work: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let result = std::hint::black_box(work());
    print!(" {:.3} |", began.elapsed().as_secs_f64());
    result
}
