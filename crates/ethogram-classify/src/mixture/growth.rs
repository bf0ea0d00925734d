//! Grows a mixture of chains by splitting its types, and then prunes it type by type.

use ethogram_graph::Cancelled;
use rayon::prelude::*;

use super::em::{Fit, Run};
use super::split::Split;
use super::{MOST_DISTINCT, READABLE, Search, members};

impl Search<'_> {
    /// The mixture in which every type pays its price, or with `wanted` types if as many do.
    pub(super) fn grow(&self, wanted: Option<usize>) -> Result<Fit, Cancelled> {
        let mut fit = self.single.clone();
        // Where few steps are seen twice, what a model leaves over is noise.
        if 2 * self.steps.cells.len() > self.steps.all().len() {
            return Ok(fit);
        }
        let least_gain = self.price() * self.cases.len() as f64;
        for round in 0.. {
            let mut labels = fit.labels();
            let groups = members(&labels);
            let split = |members: &Vec<usize>| match groups.len() {
                1 => Split::of(&self.steps, self.seed, self.progress),
                _ => Split::by(
                    self.detail,
                    &self.actions_of(members),
                    self.seed ^ round,
                    self.progress,
                ),
            };
            let splits: Vec<Split> = groups.par_iter().map(split).collect::<Result<_, _>>()?;
            if splits.iter().all(|split| split.gain <= least_gain) {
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
                Run::at_most(20),
                self.progress,
            )?)?;
            let gain = grown.likelihood - fit.likelihood;
            tracing::debug!(types = grown.types(), gain, "split the types");
            if gain < self.price() {
                break;
            }
            fit = grown;
            // Many distinct chains each bring much. Returns that dwindle without end mark a gradient.
            let rising = 4.0 * gain > fit.likelihood - self.single.likelihood;
            let enough = match wanted {
                Some(wanted) => {
                    fit.types() > wanted
                        || (fit.types() == wanted && fit.misfit(&self.steps) < self.price())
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
        while fit.types() > 2 {
            let smaller = self.with_one_less(&fit)?;
            if fit.likelihood - smaller.likelihood > self.price() {
                break;
            }
            fit = smaller;
        }
        Ok(fit)
    }

    pub(super) fn with_one_less(&self, fit: &Fit) -> Result<Fit, Cancelled> {
        Fit::new(&self.steps, fit.without_weakest(), Run::at_most(3), self.progress)
    }

    /// The same types as plain chains, if those account for all that the cases do.
    pub(super) fn as_plain_chains(&self, fit: &Fit) -> Result<Option<Fit>, Cancelled> {
        /// The misfit that may be left, as a share of what the types gain.
        const LEFT: f64 = 0.02;
        let returns = self.steps.all().iter().filter(|step| step.earlier[1] > 0.0).count();
        let gain = fit.likelihood - self.single.likelihood;
        // Misfit shows only where cases face the same choice again.
        if 10 * returns < self.steps.all().len() || fit.misfit(&self.steps) > gain + self.price() {
            return Ok(None);
        }
        let plain = Fit::new(&self.steps, fit.membership.clone(), Run::PLAIN, self.progress)?;
        let misfit = plain.misfit(&self.steps);
        tracing::debug!(types = fit.types(), gain, misfit, "tested the chains");
        Ok((misfit < LEFT * gain + self.price()).then_some(plain))
    }
}
