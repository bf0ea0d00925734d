//! The default method. It fits a mixture of chains and tests whether the members of each type
//! really behave like one chain. If they do, that is the best classifier there is. If they do not,
//! likelihood would group them by their quirks, so they are compared by their profiles instead.

mod branches;
mod count;
mod em;
mod evidence;
mod features;
mod misfit;
mod search;

use ethogram_graph::{Cancelled, Observations, Progress};
use serde::{Deserialize, Serialize};

use count::{Ladder, READABLE};
use em::{Counts, Data, Fit};
use evidence::evidence;
use features::Features;
use misfit::{Member, misfit};

use crate::linear::{Part, Sparse, stream};

/// How the mixture compares observations. It chooses one by testing the log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum View {
    /// By the likelihood of each type's chain, where the members of a type behave like one chain.
    Chain,
    /// By damped frequencies of transitions and actions, with every observation weighted alike,
    /// where individuals differ within a type or remember what they did.
    Profile,
}

/// Why the mixture chose this number of types.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// For 1, 2, 3 and more types: the evidence over one type, in bits a case.
    pub bits_per_case: Vec<f64>,
    /// Whether the evidence favors more types than were chosen, each too slight to be worth reading.
    pub finer_splits: bool,
}

pub(crate) struct Mixture {
    pub(crate) view: View,
    pub(crate) types: usize,
    pub(crate) evidence: Option<Evidence>,
    /// The type of each variant.
    pub(crate) labels: Vec<u32>,
}

/// Chains are trusted while what they miss is under this share of what the types explain.
const TOLERATED_MISFIT: f64 = 0.2;
/// The evidence for twelve types over that for six, if it is still rising steadily.
const STEADY_RISE: f64 = 1.5;
/// The weight of every observation's profile while types are sought, in events. More would let
/// types form around details; much less would blur them into one.
const PROFILE_LENGTH: f32 = 10.0;
/// The same for the first, broad search, and how much of their weight actions keep there.
const COARSE_LENGTH: f32 = 6.0;
const COARSE_ACTION_WEIGHT: f32 = 0.4;

/// The sizes of the samples that are searched, in nonzero counts.
const QUICK_ENTRIES: usize = 400_000;
const MOST_ENTRIES: usize = 3_000_000;
const ENTRIES_A_FEATURE: usize = 30;

impl Mixture {
    /// With the `view` of an earlier fit, this is a quicker repeat of it.
    pub(crate) fn fit(
        observations: &Observations,
        types: Option<usize>,
        view: Option<View>,
        seed: u64,
        progress: Progress,
    ) -> Result<Self, Cancelled> {
        let features = Features::of(observations);
        let counts = features.counts(observations);
        let affordable = |entries: usize| entries * counts.len() / counts.entry_count().max(1);
        // The search runs on a sample, and only its result is converged on the whole log.
        let search = |rows: usize| Search {
            observations,
            features: &features,
            sample: counts
                .sample(rows.max(100 * types.unwrap_or(READABLE)), &mut stream(seed, u64::MAX)),
            seed,
            starts: if view.is_some() { 8 } else { 32 },
            progress,
        };
        // Real logs show their misfit in a small sample. Chains over many actions need a larger one.
        let quick =
            search(affordable(QUICK_ENTRIES).min(types.map_or(20_000, |types| 5000 + 500 * types)));
        let thorough = (ENTRIES_A_FEATURE * features.count()).min(MOST_ENTRIES);
        let mut found = if view == Some(View::Profile) { None } else { quick.chains(types)? };
        if found.is_some()
            && types.is_none_or(|types| types <= READABLE)
            && thorough.min(counts.entry_count()) > 2 * quick.sample.rows.entry_count()
        {
            found = search(affordable(thorough)).chains(types)?;
        }
        let found = found.map_or_else(|| quick.profiles(types), Ok)?;
        let Found { view, counts: start, evidence } = found;
        let (data, counts) = match view {
            View::Chain => {
                let data = Data::new(counts, view, features.groups(view), progress);
                let fit = data.converge(&start, 100, 2e-5)?;
                (data, fit.counts)
            }
            View::Profile => {
                let rows = features.profiles(&counts, |feature| feature);
                drop(counts);
                let data = Data::new(
                    rescaled(rows.clone(), PROFILE_LENGTH),
                    view,
                    features.groups(view),
                    progress,
                );
                let fit = data.converge(&start, 30, 1e-4)?;
                (data.with_rows(rows), fit.counts)
            }
        };
        let labels = data.winners(&counts).iter().map(|winner| winner.cluster).collect();
        Ok(Self { view, types: counts.types(), evidence, labels })
    }
}

struct Search<'a> {
    observations: &'a Observations,
    features: &'a Features,
    sample: Part,
    seed: u64,
    /// For profiles, which have more local optima than chains.
    starts: usize,
    progress: Progress<'a>,
}

struct Found {
    view: View,
    counts: Counts,
    evidence: Option<Evidence>,
}

impl Search<'_> {
    fn data(&self, rows: Sparse, ids: &[u32], view: View) -> Data<'_> {
        let groups = self.features.groups(view);
        Data::new(rows, view, ids.iter().map(|&id| groups[id as usize]).collect(), self.progress)
    }

    /// The mixture of chains, if it describes the log.
    fn chains(&self, types: Option<usize>) -> Result<Option<Found>, Cancelled> {
        let data = self.data(self.sample.rows.clone(), &self.sample.feature_ids, View::Chain);
        let judge = |fit: &Fit| evidence(&data, fit);
        let found = |fit: &Fit, evidence| {
            let counts = fit.counts.spread(&self.sample.feature_ids, self.features.count());
            Some(Found { view: View::Chain, counts, evidence })
        };
        if let Some(types) = types {
            // Where counts are thin, EM stays near its start, and only splitting finds the way.
            let thin = data.rows.entry_count() < ENTRIES_A_FEATURE * data.rows.features;
            let fit = if thin { search::grow(&data, types, self.seed)? } else { None };
            let fit = fit.map_or_else(|| search::fit_exactly(&data, types, 8, self.seed), Ok)?;
            let gain = judge(&fit) - judge(&data.single());
            // Types with no evidence are noise, and are left to look like it. But a few cases cannot
            // show evidence for anything, and are parted more sensibly by their profiles.
            let trusted = types == 1
                || (data.fills_every_type(&fit)
                    && (gain > 0.0 || data.cases >= 100.0)
                    && self.chains_hold(&data, &fit, gain));
            return Ok(found(&fit, None).filter(|_| trusted));
        }
        let mut ladder = Ladder::new(&data, &judge);
        ladder.climb(&data, READABLE, &judge, self.seed)?;
        if ladder.peak() == READABLE {
            // Many distinct chains each bring much. Returns that dwindle without end mark a real log.
            if ladder.gain(READABLE) < STEADY_RISE * ladder.gain(READABLE / 2) {
                return Ok(None);
            }
            ladder.climb(&data, 4 * READABLE, &judge, self.seed)?;
        }
        let peak = ladder.peak();
        if !self.chains_hold(&data, ladder.fit(peak), ladder.gain(peak)) {
            return Ok(None);
        }
        // A type must bring a hundredth of the evidence, or less among very many.
        let types = ladder.best(&data, 0.1 * ladder.gain(peak) / peak.max(10) as f64);
        Ok(found(
            ladder.fit(types),
            Some(explain(&ladder, data.cases, types < peak || peak == 4 * READABLE)),
        ))
    }

    fn chains_hold(&self, data: &Data, fit: &Fit, gain: f64) -> bool {
        let members =
            self.sample.row_ids.iter().zip(&data.rows.weights).zip(data.winners(&fit.counts));
        let members: Vec<_> = members
            .map(|((&variant, &cases), winner)| Member { variant, cases, kind: winner.cluster })
            .collect();
        let explained = gain / data.prior.totals.iter().map(|&total| f64::from(total)).sum::<f64>();
        let misfit = misfit(self.observations, &members);
        tracing::debug!(types = fit.counts.types(), explained, misfit, "tested the chains");
        let branching = |kind: u32| {
            branches::has_branches(
                self.observations,
                &members.iter().filter(|member| member.kind == kind).collect::<Vec<_>>(),
            )
        };
        misfit <= TOLERATED_MISFIT * explained.max(0.0)
            && !(0..fit.counts.types() as u32).any(branching)
    }

    /// The mixture of profiles.
    fn profiles(&self, types: Option<usize>) -> Result<Found, Cancelled> {
        /// A type must bring this share of all the evidence on the ladder, and this many nats a case.
        const SHARE_OF_GAIN: f64 = 1.0 / 16.0;
        const LEAST_GAIN: f64 = 0.05;
        let profiles = self
            .features
            .profiles(&self.sample.rows, |feature| self.sample.feature_ids[feature as usize]);
        let Part { rows, feature_ids, .. } =
            profiles.part(profiles.weights.iter().copied().enumerate());
        let data = self.data(rescaled(rows.clone(), PROFILE_LENGTH), &feature_ids, View::Profile);
        let (types, evidence) = match types {
            Some(types) => (types, None),
            None => {
                // The evidence is weighed at each observation's own length: stretching would invent some.
                let honest = self.data(rows, &feature_ids, View::Profile);
                let judge = |fit: &Fit| evidence(&honest, &honest.step(&fit.counts));
                let mut ladder = Ladder::new(&data, &judge);
                ladder.climb(&data, READABLE, &judge, self.seed)?;
                let peak = ladder.peak();
                let types = ladder.best(
                    &honest,
                    (SHARE_OF_GAIN * ladder.gain(peak)).max(LEAST_GAIN * data.cases),
                );
                (types, Some(explain(&ladder, data.cases, types < peak)))
            }
        };
        tracing::debug!(types, "comparing profiles");
        // Broad groups are sought first, in shorter profiles that lean on the order of actions.
        let mut rows = data.rows;
        for index in 0..rows.len() {
            let actions = rows.row_mut(index).iter_mut().filter(|(feature, _)| {
                !self.features.is_transition(feature_ids[*feature as usize])
            });
            actions.for_each(|(_, value)| *value *= COARSE_ACTION_WEIGHT);
        }
        let coarse = self.data(rescaled(rows, COARSE_LENGTH), &feature_ids, View::Profile);
        let mut fit = search::fit_exactly(&coarse, types, self.starts, self.seed)?;
        // If the groups are too fine to be seen so, they have blurred into each other.
        if !coarse.fills_every_type(&fit) {
            let fine =
                self.data(rescaled(coarse.rows, 4.0 * PROFILE_LENGTH), &feature_ids, View::Profile);
            fit = search::fit_exactly(&fine, types, self.starts, self.seed)?;
        }
        Ok(Found {
            view: View::Profile,
            counts: fit.counts.spread(&feature_ids, self.features.count()),
            evidence,
        })
    }
}

fn explain(ladder: &Ladder, cases: f64, finer_splits: bool) -> Evidence {
    let bits = |types: usize| ladder.gain(types) / cases / std::f64::consts::LN_2;
    Evidence { bits_per_case: (1..=ladder.rungs.len()).map(bits).collect(), finer_splits }
}

/// Scales each row so that its sum becomes `length`.
fn rescaled(mut rows: Sparse, length: f32) -> Sparse {
    for index in 0..rows.len() {
        let sum: f32 = rows.row(index).iter().map(|(_, value)| value).sum();
        rows.row_mut(index).iter_mut().for_each(|(_, value)| *value *= length / sum);
    }
    rows
}
