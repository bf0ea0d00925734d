use std::fmt;

use ethogram_puzzle::{AStar, Board, Budget, Distances, Heuristic, Manhattan, Puzzle};
use foldhash::HashSet;
use rayon::prelude::*;
use serde::Serialize;

use super::samples::label;
use super::{Expert, Preset, Sample, TileMixture};
use crate::error::check_boards;
use crate::{AutoEncoders, Ensemble, Error, Estimate, Progress, stream};

/// How heuristics do on random boards that none was trained on. It prints as a table.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The number of boards whose distance was estimated.
    pub estimated: usize,
    /// The number of those that were also solved with A*.
    pub solved: usize,
    /// Manhattan first, and then each mixture's network, neighbors and itself.
    pub scores: Vec<MixtureScore>,
}

/// How one heuristic does.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MixtureScore {
    /// Its configuration; `None` for Manhattan.
    pub preset: Option<Preset>,
    /// `manhattan`, `network`, `knn` or `mixture`.
    pub heuristic: &'static str,
    /// The mean absolute error, in moves.
    pub mean_error: f64,
    /// The share of boards whose distance it overestimates.
    pub overestimated: f64,
    /// The mean number of A* expansions.
    pub expansions: f64,
    /// The share of boards solved in the fewest moves.
    pub optimal: f64,
    /// The share of boards given up after 200,000 expansions.
    pub given_up: f64,
    /// The mean time of a search.
    pub milliseconds: f64,
    /// The correlation of confidence with error, which is negative if confidence means something.
    pub confidence_correlation: Option<f64>,
}

/// Compares mixtures of one puzzle with each other and with Manhattan, solving `boards` boards
/// and estimating at least 2,000. Mirror images of training boards are left out too.
pub fn evaluate<'a>(
    mixtures: &[&TileMixture],
    boards: usize,
    seed: u64,
    progress: impl Into<Progress<'a>>,
) -> Result<Evaluation, Error> {
    let progress = progress.into();
    let puzzle = mixtures
        .first()
        .map(|first| &first.puzzle)
        .filter(|&first| mixtures.iter().all(|other| other.puzzle == *first));
    let puzzle = puzzle.ok_or(Error::MixedPuzzles)?;
    check_boards(boards)?;
    let unseen = unseen(puzzle, mixtures, boards.max(2000), seed, progress)?;
    let test =
        Test { puzzle, estimated: &unseen, solved: &unseen[..boards.min(unseen.len())], progress };
    let exact = |manhattan: &mut Manhattan, board: &Board| Estimate {
        value: manhattan.estimate(board),
        confidence: 1.0,
    };
    let mut scores = vec![test.score(None, "manhattan", || Manhattan(puzzle), exact)?];
    for mixture in mixtures {
        for (name, expert) in
            [("network", Expert::Network), ("knn", Expert::Knn), ("mixture", Expert::Mixture)]
        {
            scores.push(test.score(
                Some(mixture.preset),
                name,
                || mixture.guide(expert),
                super::MixtureGuide::predict,
            )?);
        }
    }
    Ok(Evaluation { estimated: test.estimated.len(), solved: test.solved.len(), scores })
}

fn unseen(
    puzzle: &Puzzle,
    mixtures: &[&TileMixture],
    count: usize,
    seed: u64,
    progress: Progress,
) -> Result<Vec<Sample>, Error> {
    let trained = mixtures.iter().flat_map(|mixture| &mixture.samples);
    let mut seen: HashSet<Board> =
        trained.flat_map(|sample| puzzle.symmetric(&sample.board)).collect();
    let mut rng = stream(seed, u64::MAX - 1);
    let draws = (0..100 * count).map(|_| puzzle.random_board(&mut rng));
    let boards: Vec<Board> = draws.filter(|&board| seen.insert(board)).take(count).collect();
    if boards.is_empty() {
        return Err(Error::NoUnseenBoards);
    }
    let Ok(table) = Distances::new(puzzle) else { return label(puzzle, &boards, progress) };
    Ok(boards
        .into_iter()
        .filter_map(|board| Some(Sample { board, distance: table.get(&board)? }))
        .collect())
}

struct Test<'a> {
    puzzle: &'a Puzzle,
    estimated: &'a [Sample],
    solved: &'a [Sample],
    progress: Progress<'a>,
}

impl Test<'_> {
    fn score<H: Heuristic<Puzzle>>(
        &self,
        preset: Option<Preset>,
        heuristic: &'static str,
        make: impl Fn() -> H + Sync + Send,
        predict: impl Fn(&mut H, &Board) -> Estimate + Sync + Send,
    ) -> Result<MixtureScore, Error> {
        let judge = |guide: &mut H, sample: &Sample| {
            let Estimate { value, confidence } = predict(guide, &sample.board);
            (f64::from(value) - f64::from(sample.distance), f64::from(confidence))
        };
        let errors: Vec<(f64, f64)> = self.estimated.par_iter().map_init(&make, judge).collect();
        let budget = Budget { expansions: Some(200_000), ..Budget::default() };
        let solve = |(search, guide): &mut (AStar<Puzzle>, H), sample: &Sample| {
            self.progress.report("solving boards")?;
            Ok((
                search.solve(self.puzzle, guide, sample.board, &budget),
                usize::from(sample.distance),
            ))
        };
        let outcomes: Vec<_> = self
            .solved
            .par_iter()
            .map_init(|| (AStar::default(), make()), solve)
            .collect::<Result<_, Error>>()?;
        Ok(MixtureScore {
            preset,
            heuristic,
            mean_error: mean(&errors, |(error, _)| error.abs()),
            overestimated: mean(&errors, |&(error, _)| f64::from(error > 1e-4)),
            expansions: mean(&outcomes, |(outcome, _)| outcome.expanded as f64),
            optimal: mean(&outcomes, |(outcome, best)| {
                f64::from(outcome.moves.as_ref().is_ok_and(|moves| moves.len() == *best))
            }),
            given_up: mean(&outcomes, |(outcome, _)| f64::from(outcome.moves.is_err())),
            milliseconds: mean(&outcomes, |(outcome, _)| 1000.0 * outcome.elapsed.as_secs_f64()),
            confidence_correlation: correlation(&errors),
        })
    }
}

fn mean<T>(items: &[T], value: impl Fn(&T) -> f64) -> f64 {
    items.iter().map(value).sum::<f64>() / items.len() as f64
}

/// Pearson's, of the size of the errors with the confidences. `None` if either is constant.
fn correlation(pairs: &[(f64, f64)]) -> Option<f64> {
    let (error, confidence) = (mean(pairs, |pair| pair.0.abs()), mean(pairs, |pair| pair.1));
    let moment = |a: i32, b: i32| {
        mean(pairs, |pair| (pair.0.abs() - error).powi(a) * (pair.1 - confidence).powi(b))
    };
    let spread = (moment(2, 0) * moment(0, 2)).sqrt();
    (spread > 1e-9).then(|| moment(1, 1) / spread)
}

/// Trains auto-encoders on the paper's inputs, and returns their mean absolute error a unit on
/// the samples that they learned from, which is the figure that the paper reports.
pub fn auto_encoder_error(
    puzzle: &Puzzle,
    samples: &[Sample],
    coders: &AutoEncoders,
    seed: u64,
) -> Result<f64, Error> {
    let samples = &samples[..samples.len().min(coders.members.saturating_mul(coders.samples_each))];
    let (features, _) = Preset::Paper.table(puzzle, samples)?;
    let trained = Ensemble::train(
        &coders.network,
        coders.members,
        Some(coders.samples_each),
        (features.view(), features.view()),
        seed,
        None,
    )?;
    let copies = features.rows().into_iter().flat_map(|row| trained.predict(&row.to_vec()));
    Ok(copies
        .zip(&features)
        .map(|(copy, original)| f64::from((copy - original).abs()))
        .sum::<f64>()
        / features.len() as f64)
}

impl fmt::Display for Evaluation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            out,
            "On random boards not trained on: {} estimated, and {} solved with A*.\n",
            self.estimated, self.solved
        )?;
        writeln!(
            out,
            "{:18}{:>7}{:>8}{:>12}{:>9}{:>12}{:>12}",
            "", "error", "over", "expansions", "optimal", "ms a board", "confidence"
        )?;
        for score in &self.scores {
            let preset = score
                .preset
                .map_or("", |preset| if preset == Preset::Paper { "paper " } else { "default " });
            let (name, over, optimal) = (
                format!("{preset}{}", score.heuristic),
                100.0 * score.overestimated,
                100.0 * score.optimal,
            );
            let confidence = score
                .confidence_correlation
                .map_or("-".into(), |correlation| format!("{correlation:+.2}"));
            write!(
                out,
                "{name:18}{:7.2}{over:7.1}%{:12.1}{optimal:8.1}%{:12.3}{confidence:>12}",
                score.mean_error, score.expansions, score.milliseconds
            )?;
            match score.given_up {
                0.0 => writeln!(out)?,
                share => writeln!(out, "  gave up on {:.0}%", 100.0 * share)?,
            }
        }
        writeln!(out, "\nerror: mean, in moves. over: share overestimated.")?;
        write!(
            out,
            "confidence: its correlation with the error, which is negative if it predicts it."
        )
    }
}
