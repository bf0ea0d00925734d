//! Grows a mixture of plain chains by splitting its types, and then prunes it type by type.

use ethogram_graph::Cancelled;
use rayon::prelude::*;

use super::em::{Fit, Run};
use super::split::{Split, Start};
use super::steps::Detail;
use super::{MOST_DISTINCT, READABLE, Search, members};

impl Search<'_> {
    /// The mixture in which every type pays its price, or with `wanted` types if as many do.
    pub(super) fn grow(&self, wanted: Option<usize>) -> Result<Fit, Cancelled> {
        const RETRIES: usize = 3;
        let mut fit = self.single.clone();
        // Where few steps are seen twice, what a model leaves over is noise.
        if wanted == Some(1) || 2 * self.steps.cells.len() > self.steps.all().len() {
            return Ok(fit);
        }
        let plain = if self.detail == Detail::Memory { Detail::Nothing } else { self.detail };
        let least_gain = self.price * self.cases.len() as f64;
        let mut retries = 0;
        for round in 0.. {
            let start = if retries == 0 { Start::Leading } else { Start::Random };
            let mut labels = fit.labels();
            let groups = members(&labels);
            let split = |members: &Vec<usize>| {
                Split::of(&self.actions_of(members), plain, start, self.seed ^ round, self.progress)
            };
            let splits: Vec<Split> = groups.par_iter().map(split).collect::<Result<_, _>>()?;
            if splits.iter().all(|split| split.gain <= least_gain) {
                // A little misfit can be two chains that the leading direction does not part.
                retries += 1;
                if retries <= RETRIES && (self.price / 4.0..1.0).contains(&fit.misfit(&self.steps))
                {
                    continue;
                }
                break;
            }
            for (members, split) in groups.iter().zip(splits) {
                if split.gain > least_gain {
                    split.apply(members, &mut labels);
                }
            }
            let grown = self.pruned(Fit::from_labels(
                &self.steps,
                &labels,
                Run::plain(20),
                self.progress,
            )?)?;
            let gain = grown.likelihood - fit.likelihood;
            tracing::debug!(types = grown.types(), gain, "split the types");
            if gain < self.price {
                break;
            }
            fit = grown;
            // Many distinct chains each bring much. Returns that dwindle without end mark a gradient.
            let rising = 4.0 * gain > fit.likelihood - self.single.likelihood;
            let enough = match wanted {
                Some(wanted) => {
                    fit.types() > wanted
                        || (fit.types() == wanted && fit.misfit(&self.steps) < self.price)
                }
                None => fit.types() >= if rising { MOST_DISTINCT } else { READABLE },
            };
            if enough {
                break;
            }
        }
        while fit.types() > wanted.unwrap_or(MOST_DISTINCT) {
            fit = self.with_one_less(&fit)?;
        }
        Ok(fit)
    }

    fn pruned(&self, mut fit: Fit) -> Result<Fit, Cancelled> {
        /// A type must bring this share of what the average type does.
        const LEAST_SHARE: f64 = 0.1;
        while fit.types() > 2 {
            let smaller = self.with_one_less(&fit)?;
            let average = (fit.likelihood - self.single.likelihood) / fit.types() as f64;
            if fit.likelihood - smaller.likelihood > self.price.max(LEAST_SHARE * average) {
                break;
            }
            fit = smaller;
        }
        Ok(fit)
    }

    pub(super) fn with_one_less(&self, fit: &Fit) -> Result<Fit, Cancelled> {
        Fit::new(&self.steps, fit.without(fit.weakest()), Run::plain(3), self.progress)
    }

    /// As [`Self::as_plain_chains`], and only if the rounds done say nothing of the next choice either.
    pub(super) fn as_memoryless_chains(&self, fit: &Fit) -> Result<Option<Fit>, Cancelled> {
        let Some(plain) = self.as_plain_chains(fit)? else { return Ok(None) };
        if self.detail == Detail::Sourceless {
            return Ok(Some(plain));
        }
        let steps = self.all_steps(Detail::Rounds);
        let counting = Fit::new(&steps, plain.membership.clone(), Run::detailed(1), self.progress)?;
        Ok((counting.likelihood - plain.likelihood < self.price).then_some(plain))
    }

    /// The same types fitted to the end, if their chains account for all that the cases do.
    pub(super) fn as_plain_chains(&self, fit: &Fit) -> Result<Option<Fit>, Cancelled> {
        let returns = self.steps.all().iter().filter(|step| step.earlier[1] > 0.0).count();
        let gain = fit.likelihood - self.single.likelihood;
        // Misfit shows only where cases face the same choice again.
        if 10 * returns < self.steps.all().len() || fit.misfit(&self.steps) > gain + self.price {
            return Ok(None);
        }
        let plain = Fit::new(&self.steps, fit.membership.clone(), Run::TO_THE_END, self.progress)?;
        let misfit = plain.misfit(&self.steps);
        tracing::debug!(types = fit.types(), gain, misfit, "tested the chains");
        let explains = misfit < self.price && !plain.has_a_middle_type();
        Ok((explains && plain.pays_without_strays(self.price)).then_some(plain))
    }
}
