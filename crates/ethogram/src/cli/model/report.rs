use anyhow::Result;
use ethogram::log::Options;

use super::ModelFile;
use crate::files::OutFile;
use crate::input::Input;
use crate::terminal::{command_line, with_progress};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    model: ModelFile,
    /// Shows how the types differ in these columns
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    describe: Vec<String>,
    /// The cases whose ids and actions the report holds: sample, all or none
    #[arg(long, value_name = "WHICH", default_value = "sample")]
    cases: ethogram::HeldCases,
    #[command(flatten)]
    out: OutFile,
    #[command(flatten)]
    input: Input,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let (population, destination) =
        (args.model.load()?, args.out.claim(args.input.logs.iter().chain([&args.model.path()]))?);
    let options = Options { attributes: args.describe.clone(), ..args.input.options() };
    let (log, assignments) =
        super::assign::read_and_assign(&args.model, &population, &args.input, options)?;
    let page = with_progress(|progress| {
        ethogram::report(&population, &log, &assignments, args.cases, &command_line(), progress)
    })?;
    destination.write(|out| out.write_all(page.as_bytes()))
}
