//! The `ethogram` command.

mod advice;
mod compare;
mod files;
mod fit;
mod graph;
mod input;
mod inspect;
mod model;
#[cfg(feature = "puzzle")]
mod puzzle;
mod synth;
mod terminal;
mod types;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Turns a log of what people or agents did into behavior types, each with a model that can drive
/// a simulation.
#[derive(Parser)]
#[command(name = "ethogram", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The number of threads; only a time limit lets it change a result [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Says what is being decided along the way
    #[arg(long, short, global = true)]
    verbose: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Finds the behavior types in a log, and writes a model of each
    Fit(fit::Args),
    /// Shows what was read from a log, what was assumed and what was left out
    Inspect(inspect::Args),
    /// Says whether given groups of cases differ, and where
    Compare(compare::Args),
    /// Prints a log's average graph
    Graph(graph::Args),
    /// Gives each case of a log its type and surprise
    Assign(model::assign::Args),
    /// Says which type and next action are likely after some actions
    Predict(model::predict::Args),
    /// Says of running cases what they will do next, how long they have left, and what they will reach
    Forecast(model::forecast::Args),
    /// Writes observations of simulated agents
    Simulate(model::simulate::Args),
    /// Compares simulated with real behavior
    Check(model::check::Args),
    /// Shows a model's graphs and decision points
    Show(model::show::Args),
    /// Renames, merges, removes or scales parts of a model, and prints the effect
    Edit(model::edit::Args),
    /// Makes the report again, as after a model was edited
    Report(model::report::Args),
    /// Writes a labelled test log from random chains
    Synth(synth::Args),
    /// Solves sliding puzzles, and learns heuristics for them
    #[cfg(feature = "puzzle")]
    #[command(subcommand)]
    Puzzle(puzzle::Command),
    /// Prints a script that completes commands and flags in a shell
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    match run(cli) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if files::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::note(format_args!("error: {}", advice::error(&error)));
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli) -> anyhow::Result<()> {
    terminal::set_up(cli.verbose)?;
    if let Some(threads) = cli.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    }
    match cli.command {
        Command::Fit(args) => fit::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Graph(args) => graph::run(args),
        Command::Assign(args) => model::assign::run(args),
        Command::Predict(args) => model::predict::run(args),
        Command::Forecast(args) => model::forecast::run(args),
        Command::Simulate(args) => model::simulate::run(args),
        Command::Check(args) => model::check::run(args),
        Command::Show(args) => model::show::run(args),
        Command::Edit(args) => model::edit::run(args),
        Command::Report(args) => model::report::run(args),
        Command::Synth(args) => synth::run(args),
        #[cfg(feature = "puzzle")]
        Command::Puzzle(command) => puzzle::run(command),
        Command::Completions { shell } => {
            // The generator panics on a failed write, so it gets one that cannot fail.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "ethogram", &mut script);
            files::print(|out| out.write_all(&script))
        }
    }
}

/// Ends the program with exit code 2, as for any other bad usage.
fn bad_usage(message: &str) -> ! {
    let error = clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{message}\n"));
    error.with_cmd(&Cli::command()).exit()
}
