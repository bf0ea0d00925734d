//! How strongly the outcomes of some steps differ from those of the rest.

use libm::lgamma;

/// The gain in log-likelihood, less about what chance alone would give.
pub(super) fn rough_gain(yes: &[f32], all: &[f32]) -> f32 {
    let total: f32 = all.iter().sum();
    let share = yes.iter().sum::<f32>() / total;
    if share * total < 0.5 || (1.0 - share) * total < 0.5 {
        return f32::MIN;
    }
    let term =
        |count: f32, expected: f32| if count > 0.0 { count * (count / expected).ln() } else { 0.0 };
    let outcome = |(&yes, &all): (&f32, &f32)| {
        term(yes, all * share) + term(all - yes, all * (1.0 - share))
            - 0.7 * (all * share.min(1.0 - share)).min(1.0)
    };
    yes.iter().zip(all).filter(|&(_, &all)| all > 0.0).map(outcome).sum()
}

/// The log Bayes factor of two distributions against one. The two are taken to vary around their
/// pooled distribution as a Dirichlet does, by whichever of a few spreads suits them best.
pub(crate) fn evidence(yes: &[f32], all: &[f32]) -> f64 {
    let total = f64::from(all.iter().sum::<f32>());
    let no: Vec<f32> = all.iter().zip(yes).map(|(all, yes)| all - yes).collect();
    let side = |counts: &[f32]| {
        let cells = || {
            counts
                .iter()
                .zip(all)
                .filter(|&(&count, _)| count > 0.0)
                .map(|(&count, &all)| (f64::from(count), f64::from(all) / total))
        };
        let marginal = |strength: f64| {
            cells().map(|(count, share)| rising(strength * share, count)).sum::<f64>()
                - rising(strength, cells().map(|(count, _)| count).sum())
        };
        let pooled: f64 = cells().map(|(count, share)| count * share.ln()).sum();
        [0.5, 4.0, 32.0, 256.0, 2048.0].map(marginal).into_iter().fold(pooled, f64::max) - pooled
    };
    side(yes) + side(&no)
}

/// ln Γ(base + count) − ln Γ(base). Most counts are small, and then a product is much faster.
fn rising(base: f64, count: f64) -> f64 {
    if count <= 12.0 {
        (0..count as u32).map(|step| base + f64::from(step)).product::<f64>().ln()
    } else {
        lgamma(base + count) - lgamma(base)
    }
}
