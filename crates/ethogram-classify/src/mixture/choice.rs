//! Chooses among the candidates.

use std::f64::consts::LN_2;

use ethogram_graph::Cancelled;
use rayon::prelude::*;

use super::em::Fit;
use super::judge::{Candidate, Judge};
use super::ward::Cuts;
use super::{Evidence, MOST_DISTINCT, READABLE, Search, fewest_cases, members, routes, spectrum};
use crate::linear::first_max;
use crate::{Error, number_by_size};

/// A cut through a gradient must bring this many nats a case, and this share of all the evidence.
pub(super) const LEAST_CUT: f64 = 0.125;
const SHARE_OF_A_CUT: f64 = 1.0 / 30.0;
/// What a distinct type pays, and a cut that goes on from distinct types, against other cuts.
const OF_A_DISTINCT_TYPE: f64 = 0.5;
const OF_A_FURTHER_CUT: f64 = 2.5;

pub(super) struct Choice {
    pub(super) labels: Vec<u32>,
    pub(super) evidence: Evidence,
    /// Whether each type is one plain chain.
    pub(super) chains: bool,
    /// Whether some types differ only in rounds, phases or pace.
    pub(super) refined: bool,
}

impl Search<'_> {
    pub(super) fn choose(&self, timed: bool) -> Result<Choice, Error> {
        let judge = Judge::of_lasting_differences(self)?;
        let (grown, ladder) = rayon::join(|| self.descent(&judge), || self.ladder(&judge));
        let (mut grown, ladder) = (grown?, ladder?);
        let readable = || ladder.iter().filter(|cut| cut.types <= READABLE);
        let is_needed =
            |own: &Candidate| !ladder.iter().any(|cut| cut.distinct && cut.types == own.types);
        grown.extend(
            judge.joined(best(readable(), 0.0), 2..=READABLE)?.into_iter().filter(is_needed),
        );
        for Candidate { types, evidence, distinct, chains, .. } in ladder.iter().chain(&grown) {
            tracing::debug!(types, evidence, distinct, chains, "candidate");
        }
        let cut_price = cut_price(&ladder);
        let slight_price = self.price.max(OF_A_DISTINCT_TYPE * cut_price);
        let cuts = best(readable(), cut_price);
        let all_distinct = || ladder.iter().chain(&grown).filter(|own| own.distinct);
        let mut distinct = best(all_distinct(), slight_price);
        if distinct.types > READABLE {
            // Among very many groups, each brings a small share of the whole.
            distinct = best(all_distinct(), LEAST_CUT);
        }
        let distinct = &judge.without_artifacts(distinct.clone())?;
        let chosen = match grown.iter().find(|candidate| candidate.chains) {
            Some(chains) if distinct.types > chains.types => best([chains, distinct], LEAST_CUT),
            Some(chains) => chains,
            None if distinct.types == 1 => cuts,
            None if cuts.types > distinct.types => {
                best([distinct, cuts], OF_A_FURTHER_CUT * cut_price)
            }
            None => best([distinct, cuts], slight_price),
        };

        tracing::debug!(chosen.types, chosen.evidence, "chose");
        let mut labels = chosen.labels.clone();
        routes::join_orderings(&self.steps, &mut labels);
        let joined = number_by_size(&mut labels).len();
        let most = if chosen.distinct { MOST_DISTINCT } else { READABLE };
        let gains = self.refine(&mut labels, most, timed)?;
        let types = joined + gains.len();
        let mut bits = rungs(&Vec::from_iter(ladder.iter().chain([chosen])));
        if joined < chosen.types || types > joined {
            bits.truncate(joined);
            for gain in gains {
                bits.push(bits[bits.len() - 1] + gain / LN_2);
            }
        }
        let finer = best(&ladder, slight_price).types > types;
        let evidence = Evidence {
            bits: Some(bits[types - 1]),
            bits_per_case: bits,
            distinct: Some(chosen.distinct || joined == 1),
            finer_splits: finer && joined == chosen.types && !chosen.chains,
            capped: types >= most,
        };
        let refined = types > joined;
        Ok(Choice {
            labels,
            evidence,
            chains: chosen.chains && joined == chosen.types && !refined,
            refined,
        })
    }

    pub(super) fn choose_exactly(&self, types: usize, timed: bool) -> Result<Choice, Error> {
        let grown = self.grow(Some(types))?;
        let plain = self.as_plain_chains(&grown)?;
        let (chosen, refined) = match plain {
            Some(plain) if plain.types() == types => (Candidate::of_chains(&plain, self), false),
            _ => self.best_of(types, &grown, plain, timed)?,
        };
        let evidence = Evidence {
            bits: Some(chosen.evidence / LN_2),
            distinct: Some(chosen.distinct),
            ..Evidence::default()
        };
        Ok(Choice { labels: chosen.labels, evidence, chains: chosen.chains, refined })
    }

    /// The better of two ways to this many types: distinct ones that are split further, and a cut of the
    /// spectrum. Also says whether it is the first, with some further split.
    fn best_of(
        &self,
        types: usize,
        grown: &Fit,
        plain: Option<Fit>,
        timed: bool,
    ) -> Result<(Candidate, bool), Error> {
        let judge = Judge::new(self)?;
        if types == 1 {
            return Ok((judge.single(), false));
        }
        let mut distinct = Some(judge.grown(grown, plain)?)
            .filter(|own| own.distinct)
            .unwrap_or_else(|| judge.single());
        let gains = self.refine(&mut distinct.labels, types, timed)?;
        distinct.types += gains.len();
        distinct.evidence += gains.iter().sum::<f64>();
        distinct.chains = false;

        let points = spectrum::embed(&judge.steps, types, self.seed, self.progress)?;
        let cuts = Cuts::new(&points, types.max(READABLE), self.seed, self.progress)?;
        // There may be fewer different cases than types.
        let mut cut = (distinct.types.max(2)..=types).rev().map(|types| judge.cut(&cuts, types));
        let mut cut = cut.find_map(Result::transpose).transpose()?;
        if let Some(direct) = cut.as_mut().filter(|cut| !cut.distinct)
            && let Some(top) = judge.cut(&cuts, READABLE)?
            && let Some(joined) = judge.joined(&top, types..=types)?.pop()
            && joined.evidence > direct.evidence
        {
            *direct = joined;
        }
        Ok(match cut {
            Some(cut) if cut.types > distinct.types || cut.evidence >= distinct.evidence => {
                (cut, false)
            }
            _ => (distinct, !gains.is_empty()),
        })
    }

    /// Whether every type has more than a few stray cases.
    pub(super) fn is_peopled(&self, labels: &[u32]) -> bool {
        members(labels).iter().all(|members| members.len() >= fewest_cases(self.cases.len()))
    }

    /// The grown mixture if its chains explain the cases, and otherwise those on the way back to one type.
    fn descent(&self, judge: &Judge) -> Result<Vec<Candidate>, Cancelled> {
        let mut fit = self.grow(None)?;
        let mut candidates = Vec::new();
        let mut may_explain = true;
        loop {
            let plain = if may_explain { self.as_memoryless_chains(&fit)? } else { None };
            // Fewer types explain no more, unless the ones that go held only stray cases.
            may_explain &= !fit.pays_without_strays(self.price);
            let candidate = judge.grown(&fit, plain)?;
            let is_last = candidate.chains || fit.types() == 1;
            candidates.extend(self.is_peopled(&candidate.labels).then_some(candidate));
            if is_last {
                return Ok(candidates);
            }
            fit = self.with_one_less(&fit)?;
        }
    }

    /// The spectrum's cuts into 1, 2, 3 and more types, until more have stopped paying.
    fn ladder(&self, judge: &Judge) -> Result<Vec<Candidate>, Error> {
        const RUNGS_AT_ONCE: usize = 4;
        let points = spectrum::embed(&judge.steps, 0, self.seed, self.progress)?;
        let mut ladder = vec![judge.single()];
        let mut cuts = Cuts::new(&points, READABLE + 1, self.seed, self.progress)?;
        for first in (2..=MOST_DISTINCT).step_by(RUNGS_AT_ONCE) {
            if first == READABLE + 2 {
                cuts = Cuts::new(&points, MOST_DISTINCT, self.seed, self.progress)?;
            }
            let counts = (first..(first + RUNGS_AT_ONCE).min(MOST_DISTINCT + 1)).into_par_iter();
            let rungs: Vec<_> =
                counts.map(|types| judge.cut(&cuts, types)).collect::<Result<_, _>>()?;
            ladder.extend(rungs.into_iter().flatten().filter(|cut| self.is_peopled(&cut.labels)));
            let mut rising = best(ladder.iter().filter(|cut| cut.distinct), LEAST_CUT).types;
            if first + RUNGS_AT_ONCE <= READABLE {
                rising = rising.max(best(&ladder, OF_A_DISTINCT_TYPE * cut_price(&ladder)).types);
            }
            if rising <= first {
                break;
            }
        }
        Ok(ladder)
    }
}

fn cut_price(ladder: &[Candidate]) -> f64 {
    let readable = ladder.iter().filter(|cut| cut.types <= READABLE);
    readable.map(|cut| SHARE_OF_A_CUT * cut.evidence).fold(LEAST_CUT, f64::max)
}

/// The candidate with the most evidence left when each type has paid a price. There must be one.
fn best<'a>(candidates: impl IntoIterator<Item = &'a Candidate>, price: f64) -> &'a Candidate {
    let candidates = Vec::from_iter(candidates);
    candidates[first_max(candidates.iter().map(|own| own.evidence - price * own.types as f64))]
}

/// The most evidence for up to 1, 2, 3 and more types, in bits.
fn rungs(candidates: &[&Candidate]) -> Vec<f64> {
    let most = candidates.iter().map(|candidate| candidate.types).max().unwrap_or(1);
    let bits = |types: usize| {
        let within = candidates.iter().filter(|candidate| candidate.types <= types);
        within.map(|candidate| candidate.evidence / LN_2).fold(0.0, f64::max)
    };
    (1..=most).map(bits).collect()
}
