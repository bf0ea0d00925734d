use std::ops::Range;

use ethogram_graph::{Observations, Progress};
use rayon::prelude::*;

use crate::{Error, Method, Settings, classify};

/// How well each type comes back when the types are found again from other samples of the log:
/// near 1 for a real type, and under about 0.6 for one that owes much to chance.
///
/// The same method finds the same number of types in random halves of the cases: six of them, or two
/// if those leave no doubt of any type. A type's score is the mean correlation of its membership there with
/// that of the new type most like it. Halves hold at most 4,000 cases, so on a large log the
/// scores are cautious. `clusters` has the type of each case.
pub fn stability(
    observations: &Observations,
    clusters: &[u32],
    settings: &Settings,
    progress: Progress,
) -> Result<Vec<f64>, Error> {
    const ROUNDS: u64 = 6;
    const FIRST_ROUNDS: u64 = 2;
    const NO_DOUBT: f64 = 0.8;
    const MOST_EVENTS: usize = 40_000;
    let types = clusters.iter().max().map_or(0, |&last| last as usize + 1);
    if clusters.len() != observations.case_count() {
        return Err(Error::Length { given: clusters.len(), needed: observations.case_count() });
    } else if types > ethogram_graph::MAX_TYPES {
        return Err(Error::TypeCount(types));
    } else if types <= 1 {
        return Ok(vec![1.0; types]);
    }
    let cases = observations.case_count();
    let half = (cases / 2)
        .min(4000)
        .min((MOST_EVENTS * cases / observations.event_count()).max(20 * types));
    let round = |round: u64| {
        let seed = settings.seed.wrapping_add(round + 1);
        let is_drawn =
            |&case: &usize| observations.case_draw(case, !seed) * (cases as f64) < half as f64;
        let drawn: Vec<usize> = (0..cases).filter(is_drawn).collect();
        if drawn.len() < types {
            return Ok(vec![0.0; types]);
        }
        let fitted = observations.select(&drawn);
        let count = Some(types);
        let method = match settings.method {
            Method::Mixture { .. } => Method::Mixture { types: count },
            Method::UntimedMixture { .. } => Method::UntimedMixture { types: count },
            Method::KMeans { .. } => Method::KMeans { types: count },
            mean_shift => mean_shift,
        };
        let again = match classify(&fitted, &Settings { method, seed }, progress) {
            Err(Error::Cancelled(cancelled)) => return Err(cancelled.into()),
            // A half that cannot be split so is no support for any type.
            Err(_) => return Ok(vec![0.0; types]),
            Ok(found) => found.clusters,
        };
        let pairs = drawn.iter().map(|&case| clusters[case]).zip(again);
        Ok(best_correlations(pairs, types))
    };
    let run = |rounds: Range<u64>| rounds.into_par_iter().map(round).collect::<Result<_, Error>>();
    let mut rounds: Vec<Vec<f64>> = run(0..FIRST_ROUNDS)?;
    if rounds.iter().flatten().any(|&score| score < NO_DOUBT) {
        rounds.extend(run(FIRST_ROUNDS..ROUNDS)?);
    }
    Ok((0..types)
        .map(|kind| rounds.iter().map(|scores| scores[kind]).sum::<f64>() / rounds.len() as f64)
        .collect())
}

/// For each old type, the phi coefficient with its best match. Unlike an overlap, it is near 0
/// for two large types that share members by chance.
fn best_correlations(pairs: impl Iterator<Item = (u32, u32)>, types: usize) -> Vec<f64> {
    let mut both = vec![[0.0; ethogram_graph::MAX_TYPES]; types];
    pairs.for_each(|(old, new)| both[old as usize][new as usize] += 1.0);
    let new_sizes: Vec<f64> =
        (0..ethogram_graph::MAX_TYPES).map(|new| both.iter().map(|row| row[new]).sum()).collect();
    let total: f64 = new_sizes.iter().sum();
    let best = |row: &[f64; ethogram_graph::MAX_TYPES]| {
        let old: f64 = row.iter().sum();
        let phi = |(both, new): (&f64, &f64)| {
            (total * both - old * new) / (old * new * (total - old) * (total - new)).sqrt().max(1.0)
        };
        row.iter().zip(&new_sizes).map(phi).fold(0.0, f64::max)
    };
    both.iter().map(best).collect()
}
