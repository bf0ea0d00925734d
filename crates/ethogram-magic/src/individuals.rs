//! How the cases of one type differ from each other.

use ethogram_graph::{Individuals, Model, Observations, Ranks};
use foldhash::HashMap;

use crate::members::sample_cases;

pub(crate) fn find(observations: &Observations, cases: &[u32], model: &Model) -> Individuals {
    Individuals { pace: pace(observations, cases, model) }
}

/// The correlation between the ranks of two waits of one case, or 0 if it could be chance.
fn pace(observations: &Observations, cases: &[u32], model: &Model) -> f64 {
    const EVENTS: usize = 100_000;
    const STANDARD_ERRORS: f64 = 3.0;
    if model.details().waits.is_empty() {
        return 0.0;
    }
    let mut ranks = HashMap::default();
    let mut covariance = 0.0;
    let mut its_variance = 0.0;
    let mut variance = 0.0;
    for case in sample_cases(observations, cases, EVENTS) {
        let case = observations.case(case as usize);
        let mut sum = 0.0;
        let mut squares = 0.0;
        for (pair, seconds) in case.actions.windows(2).zip(observations.waits(&case)) {
            let edge =
                ranks.entry(pair).or_insert_with(|| model.waits(pair[0], pair[1]).map(Ranks::new));
            let rank = edge.as_ref().map_or(0.0, |edge| edge.of(seconds));
            sum += rank;
            squares += rank * rank;
        }
        if case.actions.len() > 2 {
            // Each wait times the mean of the others, added up.
            let products = (sum * sum - squares) / (case.actions.len() - 2) as f64;
            covariance += products;
            its_variance += products * products;
            variance += squares;
        }
    }
    if covariance <= STANDARD_ERRORS * f64::sqrt(its_variance) {
        return 0.0;
    }
    ((covariance / variance).min(1.0) * 100.0).round() / 100.0
}
