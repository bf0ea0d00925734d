//! Turns what growth and the spectrum propose into candidates, each with its evidence.

use std::ops::RangeInclusive;

use ethogram_graph::Cancelled;
use rayon::prelude::*;

use super::em::{Fit, Run};
use super::routes::Routes;
use super::steps::Steps;
use super::ward::Cuts;
use super::{Search, actions, routes};
use crate::linear::first_max;
use crate::{Error, number_by_size};

/// One way to part the cases.
#[derive(Clone)]
pub(super) struct Candidate {
    pub(super) labels: Vec<u32>,
    pub(super) types: usize,
    /// Over one type, in nats a case.
    pub(super) evidence: f64,
    /// Whether each type is one chain, or gaps lie between them.
    pub(super) distinct: bool,
    /// Whether each type is one chain. The labels are then drawn by their chances.
    pub(super) chains: bool,
}

impl Candidate {
    /// From plain chains that explain the cases, where every repeat is evidence.
    pub(super) fn of_chains(fit: &Fit, search: &Search) -> Self {
        let mut labels = fit.drawn_labels(search.seed);
        let types = number_by_size(&mut labels).len();
        let evidence = if types > 1 { fit.likelihood - search.single.likelihood } else { 0.0 };
        Self { labels, types, evidence, distinct: true, chains: true }
    }
}

/// Weighs candidates on damped counts, so that no case's repeats can make a type.
pub(super) struct Judge<'a> {
    search: &'a Search<'a>,
    pub(super) steps: Steps,
    routes: Routes,
    /// The likelihood of one type's chain.
    baseline: f64,
}

impl<'a> Judge<'a> {
    pub(super) fn new(search: &'a Search<'a>) -> Result<Self, Cancelled> {
        Self::on(search, search.steps.clone())
    }

    /// A judge that is blind to the order of routine steps, if the cases take them in any order.
    /// That shows in their being easier to predict once they are sorted.
    pub(super) fn of_lasting_differences(search: &'a Search<'a>) -> Result<Self, Cancelled> {
        let sorted = routes::without_one_off_order(&actions(
            search.observations,
            search.cases.iter().copied(),
        ));
        let sorted: Vec<_> = sorted.iter().map(Vec::as_slice).collect();
        let blind = Self::on(search, Steps::new(&sorted, search.detail))?;
        let seeing = Self::new(search)?;
        Ok(if blind.baseline > seeing.baseline + std::f64::consts::LN_2 { blind } else { seeing })
    }

    fn on(search: &'a Search<'a>, steps: Steps) -> Result<Self, Cancelled> {
        let steps = steps.damped();
        let single = Fit::single(&steps, Run::detailed(1), search.progress)?;
        let cases = actions(search.observations, search.cases.iter().copied());
        let routes = Routes::new(&cases, &steps);
        Ok(Self { search, steps, routes, baseline: single.likelihood })
    }

    fn evidence(&self, fit: &Fit, of_routes: f64) -> f64 {
        fit.likelihood - self.baseline + of_routes
    }

    pub(super) fn single(&self) -> Candidate {
        let labels = vec![0; self.steps.len()];
        Candidate { labels, types: 1, evidence: 0.0, distinct: true, chains: false }
    }

    /// `plain` is the same fit run to the end, if its chains explain the cases.
    pub(super) fn grown(&self, fit: &Fit, plain: Option<Fit>) -> Result<Candidate, Cancelled> {
        if fit.types() == 1 {
            return Ok(Candidate { chains: plain.is_some(), ..self.single() });
        }
        let membership = plain.as_ref().unwrap_or(fit).membership.clone();
        let damped = Fit::new(&self.steps, membership, Run::detailed(1), self.search.progress)?;
        let mut labels = damped.labels();
        let evidence = self.evidence(&damped, self.routes.gain(&self.steps, &labels));
        if let Some(plain) = plain {
            let chains = Candidate::of_chains(&plain, self.search);
            return Ok(Candidate { evidence: evidence.max(chains.evidence), ..chains });
        }
        let types = number_by_size(&mut labels).len();
        let distinct = evidence > self.search.price && damped.has_gaps(&self.steps);
        Ok(Candidate { labels, types, evidence, distinct, chains: false })
    }

    /// `None` if the cases are not so many different ones.
    pub(super) fn cut(&self, cuts: &Cuts, types: usize) -> Result<Option<Candidate>, Error> {
        let Some(mut start) = cuts.labels(types, self.search.progress)? else { return Ok(None) };
        if number_by_size(&mut start).len() < types {
            return Ok(None);
        }
        Ok(Some(self.settled(start, types)?))
    }

    /// The distinct candidates with these numbers of types, made by joining the closest of `top`.
    pub(super) fn joined(
        &self,
        top: &Candidate,
        wanted: RangeInclusive<usize>,
    ) -> Result<Vec<Candidate>, Cancelled> {
        let mut labels = top.labels.clone();
        let mut found = Vec::new();
        for types in (*wanted.start()..top.types).rev() {
            let fit =
                Fit::from_labels(&self.steps, &labels, Run::detailed(1), self.search.progress)?;
            labels = fit.closest_joined(&self.steps, &labels);
            if wanted.contains(&types) {
                found.push((labels.clone(), types));
            }
        }
        let settled = found.into_par_iter().map(|(labels, types)| self.settled(labels, types));
        let is_kept = |own: &Candidate| own.distinct && self.search.is_peopled(&own.labels);
        settled.filter(|own| own.as_ref().map_or(true, is_kept)).collect()
    }

    /// Drops the types whose difference does not last. The cases that once did a rare thing can look
    /// like a group, both when counts are damped and when actions come in bursts.
    pub(super) fn without_artifacts(&self, mut chosen: Candidate) -> Result<Candidate, Cancelled> {
        /// For each case of a type. Two types that are never confused bring at least 2 ln 2.
        const NATS_A_MEMBER: f64 = 1.0;
        if chosen.chains || chosen.types == 1 {
            return Ok(chosen);
        }
        let (steps, progress) = (&self.steps.clone().undamped(), &self.search.progress);
        let undamped = |labels: &[u32]| {
            let fit = Fit::from_labels(steps, labels, Run::detailed(1), *progress)?;
            Ok((self.routes.lasting_parts(steps, labels).map(|part| fit.likelihood + part), fit))
        };
        let (mut likelihood, mut fit) = undamped(&chosen.labels)?;
        while chosen.types > 1 {
            let weakest = fit.weakest();
            let others = fit.without(weakest);
            let moved = |(case, &own): (usize, &u32)| match own as usize {
                own if own == weakest => first_max(others.row(case)) as u32,
                own => (own - usize::from(own > weakest)) as u32,
            };
            let labels: Vec<u32> = chosen.labels.iter().enumerate().map(moved).collect();
            let (left, smaller) = undamped(&labels)?;
            let loss = (likelihood[0] - left[0]).max(likelihood[1] - left[1]);
            tracing::debug!(chosen.types, loss, "weighed the weakest type");
            let size = chosen.labels.iter().filter(|&&own| own as usize == weakest).count();
            if loss * labels.len() as f64 > NATS_A_MEMBER * size as f64 {
                break;
            }
            let evidence = self.settled(labels.clone(), chosen.types - 1)?.evidence;
            chosen = Candidate { labels, types: chosen.types - 1, evidence, ..chosen };
            (likelihood, fit) = (left, smaller);
        }
        Ok(chosen)
    }

    fn settled(&self, start: Vec<u32>, types: usize) -> Result<Candidate, Cancelled> {
        let Search { progress, price, .. } = self.search;
        let start = self.routes.settled(&self.steps, start, *progress)?;
        // More steps would let the quirks of individuals take the types over.
        let fit = Fit::from_labels(&self.steps, &start, Run::detailed(2), *progress)?;
        let mut moved = fit.labels();
        let is_whole = number_by_size(&mut moved).len() == types;
        // Chains are blind to routes, and may blur those that the spectrum had found.
        let [before, after] = [&start, &moved].map(|labels| self.routes.gain(&self.steps, labels));
        let (labels, of_routes) =
            if is_whole && before - after < *price { (moved, after) } else { (start, before) };
        let evidence = self.evidence(&fit, of_routes);
        let distinct = evidence > *price && fit.has_gaps(&self.steps);
        Ok(Candidate { labels, types, evidence, distinct, chains: false })
    }
}
