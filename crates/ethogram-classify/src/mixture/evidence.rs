//! How strongly the data speak for a mixture, with its parameters integrated out.

use libm::lgamma;

use super::em::{Data, Fit};

/// A lower bound on the log marginal likelihood, in nats: the variational bound at the fit's
/// memberships. The types are taken to vary around the whole log, by a spread estimated here, so
/// a type pays for exactly as much freedom as it uses.
pub(super) fn evidence(data: &Data, fit: &Fit) -> f64 {
    let (prior, counts) = (&data.prior, &fit.counts);
    let (mut cells, mut totals) = (Vec::new(), Vec::new());
    for kind in 0..counts.types() {
        let mut groups = vec![0.0; prior.group_count];
        for (feature, count) in
            counts.features.column(kind).enumerate().filter(|&(_, count)| count > 1e-3)
        {
            cells.push((f64::from(count), f64::from(prior.shares[feature])));
            groups[prior.groups[feature] as usize] += f64::from(count);
        }
        totals.extend(groups.into_iter().filter(|&total| total > 0.0));
    }
    let types = counts.types() as f64;
    let shares = counts.cases.iter().map(|&cases| rising(1.0, cases)).sum::<f64>()
        - rising(types, data.cases);
    best_marginal(&cells, &totals) + shares + fit.entropy
}

/// The log marginal likelihood of rows of counts that vary around given probabilities as a
/// Dirichlet does, at the best concentration. `cells` are counts with their probabilities, and
/// `totals` the sums of the rows. It is never less than with no variation at all.
pub(super) fn best_marginal(cells: &[(f64, f64)], totals: &[f64]) -> f64 {
    let marginal = |concentration: f64| {
        cells.iter().map(|&(count, share)| rising(concentration * share, count)).sum::<f64>()
            - totals.iter().map(|&total| rising(concentration, total)).sum::<f64>()
    };
    let (mut concentration, mut best) = (16.0, marginal(16.0));
    for factor in [0.4, 2.5] {
        let before = best;
        while (0.1..1e5).contains(&concentration) {
            let next = marginal(concentration * factor);
            if next <= best {
                break;
            }
            (concentration, best) = (concentration * factor, next);
        }
        if best > before {
            break;
        }
    }
    best.max(without_variation(cells))
}

pub(super) fn without_variation(cells: &[(f64, f64)]) -> f64 {
    cells.iter().map(|&(count, share)| count * share.ln()).sum()
}

/// ln Γ(base + count) − ln Γ(base).
fn rising(base: f64, count: f64) -> f64 {
    if count == 1.0 { base.ln() } else { lgamma(base + count) - lgamma(base) }
}
