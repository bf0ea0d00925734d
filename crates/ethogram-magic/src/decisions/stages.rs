//! Finds the actions that begin a new stage of a case, as an admission does.
//!
//! A stage shows in the waits on many edges at once. Every tree asks about it first, so that a rare
//! edge, which has too few steps to show it, does not carry one stage's ways into another.

use rayon::prelude::*;

use super::answers::Answers;
use super::questions::Questions;
use super::split::Splitter;
use super::tree::FURTHER_PRICE;

/// The questions that tell the stages apart: those that are asked already, and then the most telling.
pub(crate) fn stages(sites: &[&Answers], questions: &Questions) -> Vec<usize> {
    const MOST: usize = 4;
    /// The waits or durations in which a stage must show.
    const FEWEST_SITES: usize = 3;
    let mut stages = questions.stages.clone();
    let candidates = questions.milestones();
    while stages.len() < MOST {
        let gains = |table: &mut Vec<f32>, answers: &&Answers| {
            let mut splitter = Splitter::new(answers, questions, table);
            let mut gains = vec![0.0; candidates.len()];
            for (_, steps) in splitter.parted(&stages) {
                gains
                    .iter_mut()
                    .zip(splitter.gains(&candidates, &steps))
                    .for_each(|(sum, gain)| *sum += gain);
            }
            gains
        };
        let gains: Vec<Vec<f64>> = sites.par_iter().map_init(Vec::new, gains).collect();
        let shown = |place: usize| {
            gains.iter().map(move |own| own[place] - FURTHER_PRICE).filter(|&gain| gain > 0.0)
        };
        let shared =
            (0..candidates.len()).rev().filter(|&place| shown(place).count() >= FEWEST_SITES);
        let rated = shared.map(|place| (candidates[place], shown(place).sum::<f64>()));
        match rated.max_by(|a, b| a.1.total_cmp(&b.1)) {
            // Odds that chance does not reach, however many sites there are.
            Some((question, gain))
                if gain > FURTHER_PRICE * (sites.len() as f64).ln().max(FURTHER_PRICE) =>
            {
                stages.push(question)
            }
            _ => break,
        }
    }
    stages
}
