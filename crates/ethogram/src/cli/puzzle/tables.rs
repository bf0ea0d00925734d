//! The large tables on disk.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use ethogram::output::Staging;
use ethogram::puzzle::{Puzzle, Size, TableSize, Tables};

use super::Goal;
use crate::terminal::{note, with_progress};

/// Up to here the small tables answer at once.
const MOST_CELLS_WITHOUT: usize = 12;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The width and height, as in 4x4; at most 16 cells
    #[arg(long, value_name = "WxH")]
    size: Size,
    #[command(flatten)]
    goal: Goal,
    /// Builds them again even if they are valid
    #[arg(long)]
    force: bool,
}

pub(super) fn run(args: Args) -> Result<()> {
    let puzzle = Puzzle::new(args.goal.board(args.size)?);
    if args.size.cells() <= MOST_CELLS_WITHOUT {
        note(format_args!(
            "{} needs no stored tables: `puzzle solve` builds its own at once",
            args.size
        ));
        return Ok(());
    }
    let path = path(&puzzle)?.context("there is no cache folder; set ETHOGRAM_CACHE to one")?;
    match stored(&puzzle, &path) {
        Ok(Some(_)) if !args.force => {
            note(format_args!("{} is valid; nothing to do", path.display()));
            return Ok(());
        }
        Ok(_) => {}
        Err(error) => note(format_args!("{error:#}; building it again")),
    }
    let (mut staging, began) = (Staging::for_file(&path, true)?, Instant::now());
    let tables = with_progress(|progress| Tables::build(&puzzle, TableSize::Large, progress))?;
    staging.write(0, |out| tables.write(out))?;
    staging.commit()?;
    let (megabytes, seconds) = (path.metadata()?.len() / 1_000_000, began.elapsed().as_secs_f64());
    note(format_args!(
        "built {megabytes} MB of tables in {seconds:.1} s; wrote {}",
        path.display()
    ));
    Ok(())
}

/// The large tables if they were stored, and else small ones.
pub(super) fn best(puzzle: &Puzzle) -> Result<Tables> {
    if let Some(path) = path(puzzle)?.filter(|_| puzzle.size().cells() > MOST_CELLS_WITHOUT) {
        let again = format!("puzzle tables --size {} --goal \"{}\"", puzzle.size(), puzzle.goal());
        let advice = |error| anyhow::anyhow!("{error:#}; delete it, or run `{again}`");
        if let Some(tables) = stored(puzzle, &path).map_err(advice)? {
            tracing::debug!("using {}", path.display());
            return Ok(tables);
        }
    }
    Ok(Tables::build(puzzle, TableSize::Small, None)?)
}

fn path(puzzle: &Puzzle) -> Result<Option<PathBuf>> {
    let name = Tables::file_name(puzzle, TableSize::Large)?;
    let chosen = std::env::var_os("ETHOGRAM_CACHE").filter(|folder| !folder.is_empty());
    let usual = || Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("ethogram"));
    Ok(chosen.map(PathBuf::from).or_else(usual).map(|folder| folder.join(name)))
}

fn stored(puzzle: &Puzzle, path: &Path) -> Result<Option<Tables>> {
    let read = || match File::open(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        file => anyhow::Ok(Some(Tables::read(puzzle, TableSize::Large, file?)?)),
    };
    read().with_context(|| path.display().to_string())
}
