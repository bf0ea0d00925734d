use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use ethogram::puzzle::{Board, Entry, Puzzle, Size, Stop, read_boards};
use rayon::prelude::*;

use super::Goal;
use super::solver::{Options, Searches, Solution, Solver, Stopped};
use crate::advice;
use crate::files;
use crate::terminal::{counted, note};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The tiles row by row, with 0 or _ for the blank, as in "1 2 3 / 4 _ 6 / 7 5 8"
    #[arg(value_name = "BOARD", required_unless_present = "file", conflicts_with = "file")]
    board: Vec<String>,
    /// A file of boards, or - for standard input
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
    #[command(flatten)]
    goal: Goal,
    /// The width and height, for a board that is not square and has no / between its rows
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
    #[command(flatten)]
    options: Options,
    /// Shows the board after each move
    #[arg(long, conflicts_with = "json")]
    show: bool,
    /// Prints one line of JSON for each board
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args) -> Result<()> {
    let (choice, size) = (args.options.choice()?, args.size.or(args.goal.size()));
    let puzzle = |size| anyhow::Ok(Puzzle::new(args.goal.board(size)?));
    let mut searches = Searches::default();
    let path = if args.board == ["-"] { Some(Path::new("-")) } else { args.file.as_deref() };
    let Some(path) = path else {
        let board = Board::parse(&args.board.join(" "), size)?;
        let puzzle = puzzle(board.size())?;
        puzzle.check(&board)?;
        let solution =
            Solver::new(puzzle, &choice, &args.options)?.solve(board, &mut searches, 1)?;
        return files::print(|out| solution.print(out, &args));
    };

    let entries = read_boards(&files::read_text(path)?, size);
    ensure!(!entries.is_empty(), "{}: there are no boards in it", path.display());
    let mut solvers = HashMap::new();
    for size in entries.iter().flat_map(|entry| &entry.board).map(Board::size) {
        solvers.entry(size).or_insert_with(|| Solver::new(puzzle(size)?, &choice, &args.options));
    }
    if !solvers.values().any(Result::is_ok) && solvers.len() == 1 {
        // Once is enough to say what stops every board.
        return solvers.into_values().try_for_each(|solver| solver.map(drop));
    }
    let solve = |entry: &Entry, searches: &mut Searches, sharers| {
        let board = entry.board.clone()?;
        solvers[&board.size()]
            .as_ref()
            .map_err(|error| anyhow!(advice::error(error)))?
            .solve(board, searches, sharers)
    };
    let shares = |entry: &Entry| {
        let solver =
            entry.board.as_ref().ok().and_then(|board| solvers[&board.size()].as_ref().ok());
        !solver.is_some_and(Solver::is_parallel)
    };
    // In rounds, so that answers appear in order without waiting for the whole file.
    let (runs, mut failed) = (entries.chunk_by(|a, b| shares(a) && shares(b)), 0);
    for round in runs.flat_map(|run| run.chunks(64 * rayon::current_num_threads())) {
        let results = solve_round(round, &mut searches, solve);
        files::print(|out| {
            for (entry, result) in round.iter().zip(results) {
                match result {
                    Ok(solution) if args.json => solution.print(out, &args)?,
                    Ok(solution) => write!(out, "line {}: ", entry.line)
                        .and_then(|()| solution.print(out, &args))?,
                    Err(error) => {
                        failed += 1;
                        let error = advice::error(&error);
                        note(format_args!("{}: line {}: {error}", path.display(), entry.line));
                        if args.json {
                            files::json(
                                out,
                                &serde_json::json!({"line": entry.line, "error": error}),
                            )?;
                        }
                    }
                }
            }
            Ok(())
        })?;
    }
    ensure!(
        failed == 0,
        "{}: {failed} of {} not solved",
        path.display(),
        counted(entries.len(), "board")
    );
    Ok(())
}

fn solve_round(
    round: &[Entry],
    alone: &mut Searches,
    solve: impl Fn(&Entry, &mut Searches, usize) -> Result<Solution> + Sync,
) -> Vec<Result<Solution>> {
    let sharers = round.len().min(rayon::current_num_threads());
    if sharers == 1 {
        return round.iter().map(|entry| solve(entry, alone, 1)).collect();
    }
    // Boards differ in cost a thousandfold, so each thread takes the next when it is free.
    let jobs = round.iter().enumerate().par_bridge();
    let share = |searches: &mut Searches, (place, entry)| (place, solve(entry, searches, sharers));
    let mut results: Vec<_> = jobs.map_init(Searches::default, share).collect();
    results.sort_by_key(|&(place, _)| place);
    // A board that needs more than its share gets all the memory, as it would on one thread.
    let retry = |(place, result): (usize, Result<Solution>)| match result {
        Err(error) if matches!(error.downcast_ref(), Some(Stopped(Stop::Memory, _))) => {
            solve(&round[place], &mut Searches::default(), 1)
        }
        result => result,
    };
    results.into_iter().map(retry).collect()
}

impl Solution {
    fn print(&self, out: &mut dyn Write, args: &Args) -> io::Result<()> {
        if args.json {
            return files::json(out, self);
        }
        let proof = if self.optimal { "optimal" } else { "not proved optimal" };
        write!(out, "{}, {proof}", counted(self.length, "move"))?;
        if let Some(width) = self.beam_width.filter(|_| !self.optimal) {
            write!(out, " (beam width {width})")?;
        }
        for (index, tile) in self.moves.iter().enumerate() {
            write!(out, "{} {tile}", if index == 0 { ": slide" } else { "" })?;
        }
        writeln!(out)?;
        if args.show {
            let mut board = self.board;
            writeln!(out, "\n{board:#}\n")?;
            for (number, &tile) in (1..).zip(&self.moves) {
                board = board.slide(tile).unwrap_or(board);
                writeln!(out, "{number}. slide {tile}\n{board:#}\n")?;
            }
        }
        Ok(())
    }
}
