use std::io::{self, Write};

use ethogram_classify::Classifier;
use ethogram_graph::{Observations, Population, Scorer};
use ethogram_log::CsvWriter;
use rayon::prelude::*;

use crate::Error;

/// The type and surprise of some observations.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Assignments {
    /// One for each variant. A case's is at [`Case::variant`](ethogram_graph::Case::variant).
    pub variants: Vec<Assignment>,
    /// Whether the types' own models decided, because they were edited or have no classifier.
    pub by_models: bool,
}

/// The type and surprise of one observation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Assignment {
    /// The type's position in the population.
    pub kind: u32,
    /// The chance that the type is right.
    pub probability: f64,
    /// Bits per step under the whole population.
    pub surprise: f64,
}

/// Gives each observation its type and surprise. It may have actions that the population lacks.
pub fn assign(population: &Population, observations: &Observations) -> Result<Assignments, Error> {
    let classifier = Classifier::of(population)?;
    let memberships =
        classifier.map(|classifier| classifier.assign(observations, population.actions()));
    let (scorer, ids) =
        (Scorer::new(population), population.actions().translate(observations.actions()));
    let variants = (0..observations.variant_count()).into_par_iter().map_init(
        Vec::new,
        |sequence, variant| {
            sequence.clear();
            sequence.extend(
                observations.variant(variant).actions.iter().map(|action| ids[action.index()]),
            );
            let score = scorer.score(sequence);
            let membership = memberships.as_ref().map(|memberships| memberships[variant]);
            let kind =
                membership.map_or_else(|| score.likeliest() as u32, |membership| membership.kind);
            let probability = membership
                .and_then(|membership| membership.probability)
                .map_or(score.posterior[kind as usize], f64::from);
            Assignment { kind, probability, surprise: score.surprise }
        },
    );
    Ok(Assignments { variants: variants.collect(), by_models: memberships.is_none() })
}

impl Assignments {
    /// The assignment of each case of the observations that were assigned, in file order. Panics
    /// if given other observations.
    pub fn cases<'a>(
        &'a self,
        observations: &'a Observations,
    ) -> impl ExactSizeIterator<Item = Assignment> + 'a {
        assert_eq!(
            observations.variant_count(),
            self.variants.len(),
            "these observations were not assigned"
        );
        observations.case_variants().iter().map(|&variant| self.variants[variant as usize])
    }

    /// Writes `case,type,probability,surprise`.
    pub fn write_csv(
        &self,
        population: &Population,
        observations: &Observations,
        out: impl Write,
    ) -> io::Result<()> {
        let mut csv = CsvWriter::new(out);
        csv.row(["case", "type", "probability", "surprise"])?;
        for (case, assignment) in observations.cases().zip(self.cases(observations)) {
            csv.text(case.id)?;
            csv.text(&population.types()[assignment.kind as usize].name)?;
            csv.number(assignment.probability)?;
            csv.number(assignment.surprise)?;
            csv.end_row()?;
        }
        csv.finish()
    }
}
