//! Types for the open cases. They are not searched, since a case that is cut short would look like
//! a type of its own.

use ethogram_graph::{Observations, Population, Progress};
use ethogram_magic::{build_population, score_cases};

use crate::Error;

/// Gives each case a type, where only the finished ones have one.
///
/// Each open case draws its type by the types' models, which are then built again with it: the
/// stochastic EM of Celeux and Diebolt. The likeliest type would not do, since early in a case that
/// is always the largest.
pub(crate) fn with_open_cases(
    observations: &Observations,
    mut clusters: Vec<Option<u32>>,
    seed: u64,
    progress: Progress,
) -> Result<Vec<u32>, Error> {
    const ROUNDS: usize = 4;
    /// So few open cases could not move the models.
    const NEGLIGIBLE: f64 = 0.02;
    let open: Vec<usize> = (0..clusters.len()).filter(|&case| clusters[case].is_none()).collect();
    if !open.is_empty() && clusters.iter().any(|&cluster| cluster > Some(0)) {
        let open_cases = observations.select(&open);
        let few = (open.len() as f64) < NEGLIGIBLE * clusters.len() as f64;
        for round in 0..if few { 1 } else { ROUNDS } {
            let population = models_of_sample(observations, &clusters, round == 0, seed, progress)?;
            let drawn = score_cases(&population, &open_cases, progress, |case, score| {
                let mut left = open_cases.case_draw(case, seed.wrapping_add(1 + round as u64));
                let drawn = score.posterior.iter().position(|chance| {
                    left -= chance;
                    left < 0.0
                });
                drawn.unwrap_or(score.likeliest().index()) as u32
            })?;
            for (&case, cluster) in open.iter().zip(drawn) {
                clusters[case] = Some(cluster);
            }
        }
    }
    Ok(clusters.into_iter().map(|cluster| cluster.unwrap_or(0)).collect())
}

/// Models from some of the cases that have a type, with the shares of them all.
fn models_of_sample(
    observations: &Observations,
    clusters: &[Option<u32>],
    finished: bool,
    seed: u64,
    progress: Progress,
) -> Result<Population, Error> {
    const EVENTS: f64 = 300_000.0;
    const CASES_A_TYPE: f64 = 100.0;
    let mut sizes = vec![0.0; clusters.iter().flatten().max().map_or(0, |&last| last as usize + 1)];
    for &cluster in clusters.iter().flatten() {
        sizes[cluster as usize] += 1.0;
    }
    let rate = EVENTS / observations.event_count() as f64;
    let typed = (0..).zip(clusters).filter_map(|(case, &cluster)| Some((case, cluster?)));
    let is_drawn = |&(case, cluster): &(usize, u32)| {
        observations.case_draw(case, !seed) < rate.max(CASES_A_TYPE / sizes[cluster as usize])
    };
    let (cases, clusters): (Vec<usize>, Vec<u32>) = typed.filter(is_drawn).unzip();
    let sample = observations.select(&cases);
    let sample = if finished { sample.finished() } else { sample };
    let population = build_population(&sample, &clusters, progress)?.edited(|types| {
        for (kind, size) in types.iter_mut().zip(sizes) {
            kind.weight = size;
        }
    });
    Ok(population.map_err(ethogram_magic::Error::from)?)
}
