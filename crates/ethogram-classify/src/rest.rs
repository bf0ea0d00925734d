//! Types for the cases that were not searched: those outside the sample, and the open ones, since a
//! case that is cut short would look like a type of its own.

use ethogram_graph::{
    BehaviorType, Details, Model, Observations, PlacedBy, Population, Progress, Provenance, Score,
};
use ethogram_magic::{build_population, cluster_graphs, score_cases};

use crate::Error;
use crate::linear::drawn;
use crate::mixture::{Mixture, Request};

/// Gives each case a type, by the models of those that have one.
///
/// Each open case draws its type, and the models are then built again with it: the stochastic EM of
/// Celeux and Diebolt. The likeliest type would not do, since early in a case that is always the largest.
pub(crate) fn type_the_rest(
    observations: &Observations,
    found: &Mixture,
    open: &[bool],
    request: Request,
    progress: Progress,
) -> Result<Vec<u32>, Error> {
    const ROUNDS: u64 = 4;
    /// So few open cases could not move the models.
    const NEGLIGIBLE: f64 = 0.02;
    let mut clusters = found.labels.clone();
    let mut rest: Vec<usize> =
        (0..clusters.len()).filter(|&case| clusters[case].is_none()).collect();
    for round in 0..ROUNDS {
        if rest.is_empty() || found.types == 1 {
            break;
        }
        let plain = !found.needs_rules && !open.contains(&true);
        let population =
            models_of_sample(observations, &clusters, round == 0, plain, request, progress)?;
        let selected = (round > 0).then(|| observations.select(&rest));
        let scored = selected.as_ref().unwrap_or(observations);
        let original = |case: usize| if round > 0 { rest[case] } else { case };
        let choose = |case: usize, score: &Score| {
            if !found.chains && !open[original(case)] {
                return score.likeliest().index() as u32;
            }
            let draw = scored.case_draw(case, request.seed.wrapping_add(1 + round));
            drawn(score.posterior.iter().copied(), draw)
        };
        for (case, cluster) in
            score_cases(&population, scored, progress, choose)?.into_iter().enumerate()
        {
            let case = original(case);
            clusters[case] = found.labels[case].or(Some(cluster));
        }
        rest.retain(|&case| open[case]);
        if (rest.len() as f64) < NEGLIGIBLE * clusters.len() as f64 {
            break;
        }
    }
    Ok(clusters.into_iter().map(|cluster| cluster.unwrap_or(0)).collect())
}

/// Models from some of the cases that have a type, with the shares of them all.
fn models_of_sample(
    observations: &Observations,
    clusters: &[Option<u32>],
    finished: bool,
    plain: bool,
    Request { seed, timed, .. }: Request,
    progress: Progress,
) -> Result<Population, Error> {
    const EVENTS: f64 = 300_000.0;
    const CASES_A_TYPE: f64 = 100.0;
    let mut sizes = vec![0.0; clusters.iter().flatten().max().map_or(0, |&last| last as usize + 1)];
    for &cluster in clusters.iter().flatten() {
        sizes[cluster as usize] += 1.0;
    }
    let rate = if finished { 1.0 } else { EVENTS / observations.event_count() as f64 };
    let typed = (0..).zip(clusters).filter_map(|(case, &cluster)| Some((case, cluster?)));
    let is_drawn = |&(case, cluster): &(usize, u32)| {
        observations.case_draw(case, !seed) < rate.max(CASES_A_TYPE / sizes[cluster as usize])
    };
    let (cases, clusters): (Vec<usize>, Vec<u32>) = typed.filter(is_drawn).unzip();
    let sample = observations.select(&cases);
    let sample = if finished { sample.finished() } else { sample };
    let placed_by = if timed { PlacedBy::Models } else { PlacedBy::ModelsWithoutPace };
    let population = if plain {
        plain_chains(&sample, &clusters)?
    } else {
        build_population(&sample, &clusters, progress)?
    };
    let population = population.with_provenance(Provenance { placed_by, ..Provenance::default() });
    let population = population.edited(|types| {
        for (kind, size) in types.iter_mut().zip(sizes) {
            kind.weight = size;
        }
    });
    Ok(population.map_err(ethogram_magic::Error::from)?)
}

/// Seeking decision points would take most of the time.
fn plain_chains(
    sample: &Observations,
    clusters: &[u32],
) -> Result<Population, ethogram_magic::Error> {
    let counted = Details { counted: true, ..Details::default() };
    let mut types = Vec::new();
    for graph in cluster_graphs(sample, clusters)? {
        let model = Model::with_details(graph, counted.clone(), sample.actions())?;
        types.push(BehaviorType::new(types.len().to_string(), 1.0, model));
    }
    Ok(Population::new(sample.actions(), types)?)
}
