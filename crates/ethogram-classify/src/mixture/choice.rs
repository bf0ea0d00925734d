//! Chooses among the types that growth and the spectrum propose.

use std::f64::consts::LN_2;

use ethogram_graph::Cancelled;
use rayon::prelude::*;

use super::em::{Fit, Run};
use super::steps::Steps;
use super::ward::Cuts;
use super::{Evidence, MOST_DISTINCT, READABLE, Search, members, routes, spectrum};
use crate::linear::first_max;
use crate::{Error, number_by_size};

/// A cut through a gradient must bring this many nats a case, and this share of all the evidence.
pub(super) const LEAST_CUT: f64 = 0.12;
const SHARE_OF_A_CUT: f64 = 0.04;
/// Distinct types are taken if they hold this share of the evidence for the best cuts.
const MOST_OF_IT: f64 = 0.75;

pub(super) struct Choice {
    pub(super) labels: Vec<u32>,
    pub(super) evidence: Evidence,
    pub(super) drawn: bool,
    /// Whether some types differ only in rounds, phases or pace.
    pub(super) refined: bool,
}

/// One way to part the cases.
#[derive(Clone)]
struct Candidate {
    labels: Vec<u32>,
    types: usize,
    /// Over one type, in nats a case.
    evidence: f64,
    distinct: bool,
    drawn: bool,
}

/// Weighs candidates on damped counts, so that no case's repeats can make a type.
struct Judge<'a> {
    search: &'a Search<'a>,
    steps: Steps,
    /// The likelihood of one type.
    baseline: f64,
}

impl Search<'_> {
    pub(super) fn choose(&self, timed: bool) -> Result<Choice, Error> {
        let judge = Judge::new(self)?;
        let (grown, ladder) = rayon::join(|| judge.grown(), || judge.ladder());
        let (grown, ladder) = (grown?, ladder?);
        for c in ladder.iter().chain(&grown) {
            tracing::debug!(c.types, c.evidence, c.distinct, c.drawn, "candidate");
        }
        let cuts = best(ladder.iter().filter(|cut| cut.types <= READABLE), cut_price(&ladder));
        let distinct = ladder.iter().chain(&grown).filter(|candidate| candidate.distinct);
        let distinct = best(distinct, self.price().max(cut_price(&ladder) / 2.0));
        let chosen = match grown.iter().find(|candidate| candidate.drawn) {
            Some(chains) if distinct.types > chains.types => {
                best([chains, distinct].into_iter(), LEAST_CUT)
            }
            Some(chains) => chains,
            None if distinct.evidence >= MOST_OF_IT * cuts.evidence => distinct,
            None => cuts,
        };

        let mut labels = chosen.labels.clone();
        routes::join_orderings(&self.steps, &mut labels);
        let joined = number_by_size(&mut labels).len();
        let most = if chosen.distinct { MOST_DISTINCT } else { READABLE };
        let mut bits = rungs(ladder.iter().chain([chosen]));
        let finer = best(ladder.iter().chain(&grown), self.price().max(cut_price(&ladder) / 2.0));
        let gains = self.refine(&mut labels, most, timed)?;
        if joined < chosen.types || !gains.is_empty() {
            bits.truncate(joined);
            for gain in gains {
                bits.push(bits[bits.len() - 1] + gain / LN_2);
            }
        }
        let types = members(&labels).len();
        let evidence = Evidence {
            bits: Some(bits[types - 1]),
            bits_per_case: bits,
            distinct: Some(chosen.distinct || joined == 1),
            finer_splits: finer.types > types && joined == chosen.types && !chosen.drawn,
            capped: types >= most,
        };
        Ok(Choice {
            labels,
            evidence,
            drawn: chosen.drawn && types == chosen.types,
            refined: types > joined,
        })
    }

    pub(super) fn choose_exactly(&self, types: usize, timed: bool) -> Result<Choice, Error> {
        let judge = Judge::new(self)?;
        let mut chosen = judge.single();
        let mut refined = false;
        if types > 1 {
            let grown = self.grow(Some(types))?;
            chosen = judge.weigh_grown(&grown)?;
            if chosen.types < types || !chosen.drawn {
                let points = spectrum::embed(&self.steps, types, self.seed, self.progress)?;
                if !chosen.distinct {
                    chosen = judge.single();
                }
                let gains = self.refine(&mut chosen.labels, types, timed)?;
                chosen.types += gains.len();
                chosen.evidence += gains.iter().sum::<f64>();
                chosen.drawn = false;
                let cuts =
                    judge.cut(&Cuts::new(&points, types, self.seed, self.progress)?, types)?;
                chosen = match cuts {
                    Some(cuts) if chosen.types < types || cuts.evidence >= chosen.evidence => cuts,
                    _ => {
                        refined = !gains.is_empty();
                        chosen
                    }
                };
            }
        }
        let evidence = Evidence {
            bits: Some(chosen.evidence / LN_2),
            distinct: Some(chosen.distinct),
            ..Evidence::default()
        };
        Ok(Choice { labels: chosen.labels, evidence, drawn: chosen.drawn, refined })
    }

    /// Whether every type has more than a few stray cases.
    pub(super) fn is_peopled(&self, labels: &[u32]) -> bool {
        let fewest = (self.cases.len() / 10).clamp(1, 5);
        members(labels).iter().all(|members| members.len() >= fewest)
    }
}

impl<'a> Judge<'a> {
    fn new(search: &'a Search<'a>) -> Result<Self, Cancelled> {
        let mut judge = Self { search, steps: search.steps.clone().damped(), baseline: 0.0 };
        judge.baseline = judge.evidence(&Fit::single(&judge.steps, search.progress)?);
        Ok(judge)
    }

    fn evidence(&self, fit: &Fit) -> f64 {
        fit.likelihood + routes::likelihood(&self.steps, &fit.membership) - self.baseline
    }

    fn single(&self) -> Candidate {
        let labels = vec![0; self.steps.len()];
        Candidate { labels, types: 1, evidence: 0.0, distinct: true, drawn: false }
    }

    /// The grown mixture if it explains the cases, and otherwise those on the way back to one type.
    fn grown(&self) -> Result<Vec<Candidate>, Cancelled> {
        let mut fit = self.search.grow(None)?;
        let mut candidates = Vec::new();
        loop {
            let candidate = self.weigh_grown(&fit)?;
            let explained = candidate.drawn;
            candidates.push(candidate);
            if explained || fit.types() == 1 {
                break;
            }
            fit = self.search.with_one_less(&fit)?;
        }
        candidates.retain(|candidate| self.search.is_peopled(&candidate.labels));
        Ok(candidates)
    }

    fn weigh_grown(&self, fit: &Fit) -> Result<Candidate, Cancelled> {
        let Search { single, progress, seed, .. } = self.search;
        let plain = self.search.as_plain_chains(fit)?;
        let drawn = plain.is_some();
        if fit.types() == 1 {
            return Ok(Candidate { drawn, ..self.single() });
        }
        let fit = plain.as_ref().unwrap_or(fit);
        let damped = Fit::new(&self.steps, fit.membership.clone(), Run::at_most(1), *progress)?;
        let mut labels = if drawn { fit.drawn_labels(*seed) } else { damped.labels() };
        Ok(Candidate {
            types: number_by_size(&mut labels).len(),
            labels,
            evidence: self.evidence(&damped).max(if drawn {
                fit.likelihood - single.likelihood
            } else {
                f64::MIN
            }),
            distinct: drawn || damped.has_gaps(&self.steps),
            drawn,
        })
    }

    /// The spectrum's cuts into 1, 2, 3 and more types, until more have stopped paying.
    fn ladder(&self) -> Result<Vec<Candidate>, Error> {
        const RUNGS_AT_ONCE: usize = 4;
        let Search { steps, progress, seed, .. } = self.search;
        let points = spectrum::embed(steps, 0, *seed, *progress)?;
        let mut ladder = vec![self.single()];
        let mut cuts = Cuts::new(&points, READABLE + 1, *seed, *progress)?;
        for first in (2..=MOST_DISTINCT).step_by(RUNGS_AT_ONCE) {
            if first == READABLE + 2 {
                cuts = Cuts::new(&points, MOST_DISTINCT, *seed, *progress)?;
            }
            let counts = (first..(first + RUNGS_AT_ONCE).min(MOST_DISTINCT + 1)).into_par_iter();
            let rungs = counts.map(|types| self.cut(&cuts, types));
            let rungs = rungs.collect::<Result<Vec<_>, _>>()?.into_iter().flatten();
            ladder.extend(rungs.filter(|cut| self.search.is_peopled(&cut.labels)));
            let distinct = best(ladder.iter().filter(|cut| cut.distinct), LEAST_CUT);
            let rising = if first + RUNGS_AT_ONCE > READABLE {
                distinct
            } else {
                best(ladder.iter(), cut_price(&ladder) / 2.0)
            };
            if rising.types.max(distinct.types) <= first {
                break;
            }
        }
        Ok(ladder)
    }

    /// `None` if the cases are not so many different ones.
    fn cut(&self, cuts: &Cuts, types: usize) -> Result<Option<Candidate>, Cancelled> {
        let Some(mut start) = cuts.labels(types) else { return Ok(None) };
        if number_by_size(&mut start).len() < types {
            return Ok(None);
        }
        // More steps would let the quirks of individuals take the types over.
        let fit = Fit::from_labels(&self.steps, &start, Run::at_most(2), self.search.progress)?;
        let mut labels = fit.labels();
        if number_by_size(&mut labels).len() < types {
            labels = start;
        }
        let (evidence, distinct) = (self.evidence(&fit), fit.has_gaps(&self.steps));
        Ok(Some(Candidate { labels, types, evidence, distinct, drawn: false }))
    }
}

fn cut_price(ladder: &[Candidate]) -> f64 {
    let readable = ladder.iter().filter(|cut| cut.types <= READABLE);
    readable.map(|cut| SHARE_OF_A_CUT * cut.evidence).fold(LEAST_CUT, f64::max)
}

/// The candidate with the most evidence left when each type has paid a price. There must be one.
fn best<'a>(candidates: impl Iterator<Item = &'a Candidate>, price: f64) -> &'a Candidate {
    let candidates: Vec<_> = candidates.collect();
    candidates[first_max(candidates.iter().map(|own| own.evidence - price * own.types as f64))]
}

/// The most evidence for up to 1, 2, 3 and more types, in bits.
fn rungs<'a>(candidates: impl Iterator<Item = &'a Candidate> + Clone) -> Vec<f64> {
    let most = candidates.clone().map(|candidate| candidate.types).max().unwrap_or(1);
    let bits = |types: usize| {
        let within = candidates.clone().filter(|candidate| candidate.types <= types);
        within.map(|candidate| candidate.evidence / LN_2).fold(0.0, f64::max)
    };
    (1..=most).map(bits).collect()
}
