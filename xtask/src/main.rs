//! `cargo xtask`: checks the science, times the product against its peers, and makes the fixtures.

mod agent_fixtures;
mod bench;
mod fixtures;
mod validate;

use std::path::Path;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Repeats a paper's experiment, and fails if a method falls short
    Validate(validate::Args),
    /// Times every feature, beside its peers
    Bench(bench::Args),
    /// Writes the synthetic files in fixtures/ again
    Fixtures,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Validate(args) => validate::run(args),
        Task::Bench(args) => bench::run(args),
        Task::Fixtures => fixtures::write(),
    }
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}
