use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use ethogram::heuristics::tiles::{Expert, TileMixture};
use ethogram::puzzle::{
    AStar, Board, Budget, Entry, Heuristic, Manhattan, Outcome, Puzzle, Size, Slide, Stop,
    ida_star, read_boards,
};
use rayon::prelude::*;
use serde::Serialize;

use super::Goal;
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
    /// manhattan, or a file from `puzzle train`
    #[arg(long, default_value = "manhattan")]
    heuristic: PathBuf,
    /// The algorithm [default: astar up to 12 cells, else ida]
    #[arg(long)]
    search: Option<Search>,
    /// Gives up on a board after this long
    #[arg(long, value_name = "SECONDS", default_value_t = 60.0, value_parser = crate::fit::positive)]
    time_limit: f64,
    /// Shows the board after each move
    #[arg(long, conflicts_with = "json")]
    steps: bool,
    /// Prints one line of JSON for each board
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Search {
    /// A*: the fewest expansions, but it holds every board that it meets
    Astar,
    /// IDA*: hardly any memory
    Ida,
}

#[derive(Serialize)]
struct Solution {
    #[serde(skip)]
    board: Board,
    moves: Vec<u8>,
    length: usize,
    optimal: bool,
    expanded: u64,
    seconds: f64,
}

pub(super) fn run(args: Args) -> Result<()> {
    let learned = (args.heuristic != Path::new("manhattan")).then(|| super::load(&args.heuristic));
    let learned = learned
        .transpose()
        .context("--heuristic takes manhattan, or a file from `puzzle train`")?;
    let solver = Solver { args: &args, learned: learned.as_ref() };
    let path = if args.board == ["-"] { Some(Path::new("-")) } else { args.file.as_deref() };
    let Some(path) = path else {
        let solution =
            solver.solve(Board::parse(&args.board.join(" "), args.size)?, &mut AStar::default())?;
        return files::print(|out| solution.print(out, &args));
    };

    let entries = read_boards(&files::read_text(path)?, args.size);
    ensure!(!entries.is_empty(), "{}: there are no boards in it", path.display());
    let mut failed = 0;
    // In rounds, so that answers appear in order without waiting for the whole file.
    for round in entries.chunks(32 * rayon::current_num_threads()) {
        let solve =
            |search: &mut AStar<Puzzle>, entry: &Entry| solver.solve(entry.board.clone()?, search);
        let results: Vec<Result<Solution>> =
            round.par_iter().map_init(AStar::default, solve).collect();
        files::print(|out| {
            for (entry, result) in round.iter().zip(results) {
                match result {
                    Ok(solution) if args.json => solution.print(out, &args)?,
                    Ok(solution) => write!(out, "line {}: ", entry.line)
                        .and_then(|()| solution.print(out, &args))?,
                    Err(error) => {
                        failed += 1;
                        note(format_args!("{}: line {}: {error:#}", path.display(), entry.line));
                        if args.json {
                            files::json(
                                out,
                                &serde_json::json!({"line": entry.line, "error": format!("{error:#}")}),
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

struct Solver<'a> {
    args: &'a Args,
    learned: Option<&'a TileMixture>,
}

impl Solver<'_> {
    fn solve(&self, board: Board, astar: &mut AStar<Puzzle>) -> Result<Solution> {
        let puzzle = Puzzle::new(self.args.goal.board(board.size())?);
        if let Some(trained) =
            self.learned.map(TileMixture::puzzle).filter(|&trained| *trained != puzzle)
        {
            let name = self.args.heuristic.display();
            ensure!(
                trained.size() == board.size(),
                "{name} was trained for {} boards, and this one is {}",
                trained.size(),
                board.size()
            );
            bail!(
                "{name} was trained for another goal; give --goal \"{}\", or train one for this goal",
                trained.goal()
            );
        }
        puzzle.check(&board)?;
        let Outcome { moves, optimal, expanded, elapsed, .. } = match self.learned {
            Some(learned) => {
                self.search(&puzzle, &mut learned.guide(Expert::Mixture), board, astar)
            }
            None => self.search(&puzzle, &mut Manhattan(&puzzle), board, astar),
        };
        let moves: Vec<u8> = match moves {
            Ok(moves) => moves.iter().map(|slide| slide.tile).collect(),
            Err(stop) => {
                let advice =
                    if stop == Stop::Memory { "use --search ida" } else { "raise --time-limit" };
                bail!("{stop} after {}; {advice}", counted(expanded, "expansion"))
            }
        };
        // Whatever found it, a solution as short as a lower bound is optimal.
        let optimal = optimal || moves.len() == puzzle.manhattan(&board) as usize;
        Ok(Solution {
            board,
            length: moves.len(),
            moves,
            optimal,
            expanded,
            seconds: elapsed.as_secs_f64(),
        })
    }

    fn search(
        &self,
        puzzle: &Puzzle,
        heuristic: &mut impl Heuristic<Puzzle>,
        board: Board,
        astar: &mut AStar<Puzzle>,
    ) -> Outcome<Slide> {
        let (time, whole) =
            (Duration::try_from_secs_f64(self.args.time_limit).ok(), Budget::default());
        let budget =
            Budget { time, memory: whole.memory / rayon::current_num_threads().min(8), ..whole };
        match self.args.search.unwrap_or(if board.size().cells() <= 12 {
            Search::Astar
        } else {
            Search::Ida
        }) {
            Search::Astar => astar.solve(puzzle, heuristic, board, &budget),
            Search::Ida => ida_star(puzzle, heuristic, board, &budget),
        }
    }
}

impl Solution {
    fn print(&self, out: &mut dyn Write, args: &Args) -> io::Result<()> {
        if args.json {
            return files::json(out, self);
        }
        write!(
            out,
            "{}, {}",
            counted(self.length, "move"),
            if self.optimal { "optimal" } else { "not proved shortest" }
        )?;
        for (index, tile) in self.moves.iter().enumerate() {
            write!(out, "{} {tile}", if index == 0 { ": slide" } else { "" })?;
        }
        writeln!(out)?;
        if args.steps {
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
