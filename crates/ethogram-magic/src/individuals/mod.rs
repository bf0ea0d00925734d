//! How the cases of one type differ from each other.

mod drift;
mod habits;
mod pace;

use ethogram_graph::{Individuals, Model, Observations};

pub(crate) use drift::restrained;

use crate::members::Member;

/// `sample` is the one in which the model's rules were found.
pub(crate) fn find(
    observations: &Observations,
    cases: &[u32],
    sample: &[Member],
    model: &Model,
) -> Individuals {
    let mut individuals = pace::find(observations, cases, model);
    // Habits make a choice depend on the counts so far, so a type with no decision point has none.
    if !model.details().decisions.is_empty() {
        habits::find(observations, sample, model, &mut individuals);
    }
    individuals
}
