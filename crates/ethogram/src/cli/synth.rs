use anyhow::Result;
use ethogram::synth::{RandomPopulation, Simulation};

use crate::files::OutFile;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The number of types
    #[arg(long, value_name = "K", default_value_t = RandomPopulation::default().types)]
    types: usize,
    /// The number of actions
    #[arg(long, value_name = "V", default_value_t = RandomPopulation::default().actions)]
    actions: usize,
    /// The mean number of events in an observation
    #[arg(long, value_name = "MEAN", default_value_t = RandomPopulation::default().length)]
    length: f64,
    /// How alike the types are: 2 is very different, 50 is hard to tell apart
    #[arg(long, default_value_t = RandomPopulation::default().likeness)]
    likeness: f64,
    /// The number of observations
    #[arg(short, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..))]
    n: u32,
    #[command(flatten)]
    out: OutFile,
    /// The seed of all randomness
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let Args { types, actions, length, likeness, n, seed, .. } = args;
    if f64::from(n) * length > ethogram::graph::MAX_EVENTS as f64 {
        crate::bad_usage(&format!("that would be {}", ethogram::graph::Error::TooManyEvents));
    }
    let population = RandomPopulation { types, actions, length, likeness }.generate(seed);
    let population = population.unwrap_or_else(|error| crate::bad_usage(&error.to_string()));
    crate::model::simulate::write(Simulation::new(&population), n, seed, args.out.claim([])?)
}
