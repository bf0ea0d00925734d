mod miss;

use ethogram_classify::Settings;
use ethogram_graph::{Observations, Population, Progress};
use ethogram_magic::OpenCases;
use ethogram_synth::{Distances, Measure, Simulation, compare, differences};
use serde::Serialize;

pub use miss::Miss;

use crate::Error;

/// How far from real observations three other sets of the same size are.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// The number of observations in each set.
    pub cases: usize,
    /// Simulated from the population.
    pub model: Distances,
    /// Simulated from the log's single average graph: what there is to improve on.
    pub average_graph: Distances,
    /// Other real observations: the noise, which no model can be expected to beat.
    pub other_half: Distances,
    /// The number of single things in which simulated and real cases were compared, such as the time
    /// until one action.
    pub measures: usize,
    /// Those in which they differ, largest first.
    pub misses: Vec<Miss>,
    /// The gap in a share of all cases that chance could give, or hide.
    pub noise: f64,
    /// The log's actions that no type takes, with their numbers of events; the commonest first.
    pub unseen: Vec<(String, u64)>,
}

/// Compares simulated with real behavior. The real side is a random half of the log, up to
/// about 20,000 cases or 200,000 events. A log that the population was fitted to flatters it.
///
/// Where the export cut real cases short, simulated ones are cut alike. Without times that cannot
/// be done, and open cases are left out.
pub fn check(
    population: &Population,
    observations: &Observations,
    seed: u64,
    progress: Progress,
) -> Result<Check, Error> {
    let open = OpenCases::of(observations).open;
    let cut_at = observations.as_of().filter(|_| population.has_waits() && open.contains(&true));
    let mut drawn: Vec<usize> =
        (0..open.len()).filter(|&case| cut_at.is_some() || !open[case]).collect();
    if drawn.len() < 2 {
        return Err(Error::TooFewCases);
    }
    let affordable = (200_000 * open.len() / observations.event_count()).clamp(20, 20_000);
    let cases = affordable.min(drawn.len() / 2);
    drawn.sort_by_cached_key(|&case| observations.case_draw(case, !seed).to_bits());
    let [real, other] = [0, cases].map(|first| observations.select(&drawn[first..first + cases]));
    let simulate = |population: &Population| {
        let simulated = Simulation::new(population).run(cases, seed, progress)?;
        Ok::<_, Error>(cut_at.map(|as_of| cut_like(&simulated, &other, as_of)).unwrap_or(simulated))
    };
    let judge = || {
        let simulated = simulate(population)?;
        let differences = differences(&real, &simulated);
        Ok::<_, Error>((
            Distances::with(&real, &simulated, &differences),
            differences,
            compare(&real, &other),
        ))
    };
    let (judged, average) = rayon::join(judge, || {
        Ok::<_, Error>(compare(
            &real,
            &simulate(&ethogram_magic::average_population(observations)?)?,
        ))
    });
    let (model, differences, other_half) = judged?;
    let of_cases = differences.iter().find(|own| own.measure == Measure::Count);
    Ok(Check {
        cases,
        model,
        average_graph: average?,
        other_half,
        measures: differences.len(),
        noise: of_cases.map_or(1.0, |own| own.noise.min(1.0)),
        misses: Miss::among(differences),
        unseen: unseen(population, observations),
    })
}

/// Fits a population to a random half of the log, and [checks](check) it on the other half.
pub fn check_holdout(
    observations: &Observations,
    settings: &Settings,
    progress: Progress,
) -> Result<Check, Error> {
    let mut cases: Vec<usize> = (0..observations.case_count()).collect();
    if cases.len() < 4 {
        return Err(Error::TooFewCases);
    }
    // Not the draw by which `check` parts its half again.
    cases.sort_by_cached_key(|&case| observations.case_draw(case, settings.seed).to_bits());
    let (fitted, held_out) = cases.split_at(cases.len() / 2);
    let population = crate::fit(&observations.select(fitted), settings, progress)?.population;
    check(&population, &observations.select(held_out), settings.seed, progress)
}

/// Each simulated case as far as it gets in the time that a real one was watched for.
fn cut_like(simulated: &Observations, real: &Observations, as_of: i64) -> Observations {
    let watched = |position: usize| {
        let own = &simulated.times()?[simulated.case(position).events];
        let watched = as_of.saturating_sub(real.times()?[real.case(position).events.start]);
        Some(own.partition_point(|time| time - own[0] <= watched))
    };
    let all: Vec<usize> = (0..simulated.case_count()).collect();
    simulated.select_beginnings(&all, |position| watched(position).unwrap_or(usize::MAX))
}

fn unseen(population: &Population, observations: &Observations) -> Vec<(String, u64)> {
    let mut counts = vec![0; observations.actions().len()];
    for variant in observations.variants() {
        variant
            .actions
            .iter()
            .for_each(|action| counts[action.index()] += u64::from(variant.count));
    }
    let all = observations.actions().names().zip(counts);
    let mut unseen: Vec<_> = all
        .filter(|(name, _)| population.actions().id(name).is_none())
        .map(|(name, count)| (name.to_owned(), count))
        .collect();
    unseen.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    unseen
}
