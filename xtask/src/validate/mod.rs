mod magic;
mod puzzle;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Which paper
    #[arg(default_value = "magic")]
    paper: Paper,
    /// Prints the results as JSON
    #[arg(long)]
    json: bool,
    /// The seed of all randomness
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Paper {
    /// MAGIC CLASS
    Magic,
    /// The mixture of a network and KNN on the 8-puzzle
    Puzzle,
}

pub(crate) fn run(Args { paper, json, seed }: Args) -> anyhow::Result<()> {
    let shortfalls = match paper {
        Paper::Magic => magic::run(json, seed)?,
        Paper::Puzzle => puzzle::run(json, seed)?,
    };
    anyhow::ensure!(shortfalls.is_empty(), shortfalls.join("; "));
    Ok(())
}

/// The descriptions of the targets that do not hold.
fn missed(targets: impl IntoIterator<Item = (bool, &'static str)>) -> Vec<&'static str> {
    targets.into_iter().filter(|(holds, _)| !holds).map(|(_, shortfall)| shortfall).collect()
}
