//! What a budget of rules has cost.

use ethogram_graph::Population;

use crate::Assignments;

/// The rules of a fit's decision points, and the log's mean surprise in bits a step.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct RuleBudget {
    /// The rules that were kept.
    pub rules: usize,
    /// The surprise with those.
    pub surprise: f64,
    /// The rules that were found.
    pub all_rules: usize,
    /// The surprise with them all.
    pub surprise_with_all: f64,
    /// The surprise with no rule.
    pub surprise_with_none: f64,
}

impl std::fmt::Display for RuleBudget {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { rules, surprise, all_rules, surprise_with_all, surprise_with_none } = *self;
        if rules >= all_rules {
            return write!(out, "All {all_rules} rules are within the budget.");
        }
        write!(
            out,
            "Kept {rules} of {all_rules} rules, which costs {:.3} bits a step: {surprise:.3}, against {surprise_with_all:.3} with all and {surprise_with_none:.3} with none.",
            surprise - surprise_with_all
        )
    }
}

pub(crate) fn rule_count(population: &Population) -> usize {
    population.types().iter().map(|kind| kind.model.details().rule_count()).sum()
}

/// Over all steps, so that a long case counts for more.
pub(crate) fn mean_surprise(observations: &crate::Observations, assignments: &Assignments) -> f64 {
    let cases = observations.cases().zip(&assignments.cases);
    let bits: f64 = cases.map(|(case, own)| own.surprise * (case.actions.len() + 1) as f64).sum();
    bits / (observations.event_count() + observations.case_count()) as f64
}
