//! The 8-puzzle paper's learners, in its configuration and in ours.

use anyhow::Result;
use ethogram::heuristics::AutoEncoders;
use ethogram::heuristics::tiles::{
    Preset, TileMixture, auto_encoder_error, draw_samples, evaluate,
};
use ethogram::puzzle::{Board, Puzzle, Size};
use rayon::prelude::*;
use serde_json::json;

const SAMPLES: usize = 10_000;
/// The paper's auto-encoders: their hidden layers, and the error a unit that it reports.
const CODERS: [(&str, &[usize], f64); 2] = [("9-5-9", &[5], 0.21), ("9-7-4-7-9", &[7, 4, 7], 0.17)];

pub(super) fn run(json: bool, seed: u64) -> Result<Vec<&'static str>> {
    let puzzle = Puzzle::new(Board::blank_last(Size::new(3, 3)?));
    let train = |preset: Preset| {
        TileMixture::train(
            &puzzle,
            draw_samples(&puzzle, SAMPLES, preset.spread(), seed, None)?,
            preset,
            seed,
            None,
        )
    };
    let (ours, paper) = (train(Preset::Default)?, train(Preset::Paper)?);
    // The paper's configuration searches so slowly that it gets fewer boards.
    let (both, default) =
        (evaluate(&[&paper, &ours], 30, seed, None)?, evaluate(&[&ours], 1000, seed, None)?);
    let single = |&(_, hidden, _): &(&str, &[usize], f64)| {
        auto_encoder_error(
            &puzzle,
            paper.samples(),
            &AutoEncoders { members: 1, ..AutoEncoders::paper(hidden) },
            seed,
        )
    };
    let errors: Vec<f64> = CODERS.par_iter().map(single).collect::<Result<_, _>>()?;

    let [manhattan, network, knn, mixture] = &default.scores[..] else {
        unreachable!("one mixture has three scores")
    };
    let fewer = manhattan.expansions / mixture.expansions;
    let shortfalls = super::missed([
        (fewer >= 20.0, "the mixture does not expand 20 times fewer boards than Manhattan"),
        (mixture.optimal >= 0.95, "under 95% of the mixture's answers are optimal"),
        (
            mixture.mean_error <= network.mean_error.min(knn.mean_error),
            "the mixture's error is worse than its better expert's",
        ),
    ]);
    if json {
        let coders = CODERS.iter().zip(&errors).map(
            |((shape, _, paper), ours)| json!({"shape": shape, "error": ours, "paper": paper}),
        );
        println!(
            "{}",
            json!({"both": both, "default": default, "auto_encoders": coders.collect::<Vec<_>>(), "shortfalls": shortfalls})
        );
        return Ok(shortfalls);
    }
    println!("The 8-puzzle, learned from {SAMPLES} solved boards.\n\n{both}\n\n{default}\n");
    println!("The default mixture expands {fewer:.1} times fewer boards than Manhattan,");
    println!(
        "and takes {:.0} times as long, since each estimate costs more.\n",
        mixture.milliseconds / manhattan.milliseconds
    );
    println!("Auto-encoder error a unit    here   paper");
    for ((shape, _, paper), ours) in CODERS.iter().zip(errors) {
        println!("{shape:25}{ours:8.2}{paper:8.2}");
    }
    Ok(shortfalls)
}
