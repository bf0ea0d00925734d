use ethogram_graph::{Cancelled, Observations, Population, Progress, Score, Scorer};
use rayon::prelude::*;

/// Scores every case under a population's models, on all threads, and returns what `keep` makes of
/// each case's position and score. Cases with the same actions share their work.
pub fn score_cases<T: Clone + Default + Send>(
    population: &Population,
    observations: &Observations,
    progress: Progress,
    keep: impl Fn(usize, &Score) -> T + Sync,
) -> Result<Vec<T>, Cancelled> {
    let scorer = Scorer::new(population);
    let scorer = scorer.on(observations);
    let order = by_variant(observations);
    let score = |cases: &[u32]| {
        progress.report("placing cases")?;
        let mut kept = Vec::with_capacity(cases.len());
        scorer.score(cases, |case, score| kept.push(keep(case, score)));
        Ok(kept)
    };
    let part = (order.len() / (4 * rayon::current_num_threads())).clamp(1, 512);
    let mut all = vec![T::default(); order.len()];
    // Round by round, so that the results are not held twice.
    for round in order.chunks(256 * part) {
        let parts: Vec<Vec<T>> = round.par_chunks(part).map(score).collect::<Result<_, _>>()?;
        for (&case, kept) in round.iter().zip(parts.into_iter().flatten()) {
            all[case as usize] = kept;
        }
    }
    Ok(all)
}

/// The cases, with those of one variant together.
fn by_variant(observations: &Observations) -> Vec<u32> {
    let mut next = Vec::with_capacity(observations.variant_count());
    let mut passed = 0;
    for variant in observations.variants() {
        next.push(passed);
        passed += variant.count;
    }
    let mut order = vec![0; observations.case_count()];
    for (case, &variant) in (0..).zip(observations.case_variants()) {
        order[next[variant as usize] as usize] = case;
        next[variant as usize] += 1;
    }
    order
}
