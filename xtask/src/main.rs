//! `cargo xtask`: checks the science, and makes the fixtures.

mod fixtures;
mod validate;

use std::path::Path;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Repeats the MAGIC CLASS paper's experiment, and fails if a method falls short
    Validate {
        /// Prints the results as JSON
        #[arg(long)]
        json: bool,
        /// The seed of all randomness
        #[arg(long, default_value_t = 0)]
        seed: u64,
    },
    /// Writes the synthetic files in fixtures/ again
    Fixtures,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Validate { json, seed } => validate::run(json, seed),
        Task::Fixtures => fixtures::write(),
    }
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}
