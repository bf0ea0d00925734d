//! Types that differ only by an outside input are one type with a decision point.

use ethogram_graph::{Column, Graph, Observations, Progress};

use crate::Error;
use crate::linear::first_max;
use crate::mixture::{Mixture, Request};

/// Joins the types that an input tells apart.
///
/// Among the cases that share an input's value, only real types are left to be found, which tells
/// how many there are. Down to that number, the most alike clusters are joined among those that
/// the input tells apart about the best.
pub(crate) fn join(
    observations: &Observations,
    found: &mut Mixture,
    request: Request,
    progress: Progress,
) -> Result<(), Error> {
    if observations.context().is_empty() {
        return Ok(());
    }
    let typed = (0..).zip(&found.labels).filter_map(|(case, &label)| Some((case, label?)));
    let (cases, mut clusters): (Vec<usize>, Vec<u32>) = typed.unzip();
    join_clusters(&observations.select(&cases), &mut clusters, request, progress)?;
    let types = crate::number_by_size(&mut clusters).len();
    if std::mem::replace(&mut found.types, types) > types {
        found.chains = false;
        found.needs_rules = true;
        found.evidence.capped = false;
        found.evidence.bits = None;
    }
    for (case, cluster) in cases.into_iter().zip(clusters) {
        found.labels[case] = Some(cluster);
    }
    Ok(())
}

fn join_clusters(
    observations: &Observations,
    clusters: &mut [u32],
    request: Request,
    progress: Progress,
) -> Result<(), Error> {
    /// The share of the uncertainty between two clusters that the input must remove.
    const TELLING: f64 = 0.25;
    /// Two that are this near the best pair's share are told apart about as well.
    const NEARLY: f64 = 0.7;
    for column in observations.context() {
        let strata = strata(column, observations);
        let mut types = None;
        loop {
            let count = crate::number_by_size(clusters).len();
            let mut counts = vec![[0.0; STRATA]; count];
            for (&cluster, &stratum) in clusters.iter().zip(&strata) {
                counts[cluster as usize][stratum] += 1.0;
            }
            let pairs = (0..count).flat_map(|b| (0..b).map(move |a| (a, b)));
            let mut pairs: Vec<_> =
                pairs.map(|(a, b)| (a, b, separation(counts[a], counts[b]))).collect();
            let best = pairs.iter().map(|pair| pair.2).fold(0.0, f64::max);
            if best < TELLING {
                break;
            }
            let within = || most_types_within(observations, &strata, request, progress);
            if count <= *types.insert(types.map_or_else(within, Ok)?) {
                break;
            }
            pairs.retain(|pair| pair.2 >= NEARLY * best);
            let graphs = ethogram_magic::cluster_graphs(observations, clusters)?;
            let (kept, joined, _) =
                pairs[first_max(pairs.iter().map(|&(a, b, _)| overlap(&graphs[a], &graphs[b])))];
            for cluster in clusters.iter_mut().filter(|cluster| **cluster as usize == joined) {
                *cluster = kept as u32;
            }
        }
    }
    Ok(())
}

const STRATA: usize = 6;

/// Each case by the value that it has the most: the commonest values, or ranges of many numbers.
fn strata(column: &Column, observations: &Observations) -> Vec<usize> {
    let usual = |case: ethogram_graph::Case| {
        let mut codes = column.codes()[case.events].to_vec();
        codes.sort_unstable();
        codes.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map_or(0, |run| run[0] as usize)
    };
    let (codes, values): (Vec<usize>, _) =
        (observations.cases().map(usual).collect(), column.values());
    let mut cases = vec![0; values.len()];
    codes.iter().for_each(|&code| cases[code] += 1);
    let numbers: Option<Vec<f64>> = values
        .iter()
        .map(|value| if Column::is_missing(value) { Some(f64::MIN) } else { value.parse().ok() })
        .collect();
    let (mut order, mut stratum_of, mut passed): (Vec<usize>, _, _) =
        ((0..values.len()).collect(), vec![0; values.len()], 0);
    match numbers.as_ref().filter(|numbers| numbers.len() > STRATA) {
        Some(numbers) => order.sort_by(|&a, &b| numbers[a].total_cmp(&numbers[b])),
        None => order.sort_by_key(|&code| std::cmp::Reverse(cases[code])),
    }
    for (rank, code) in order.into_iter().enumerate() {
        stratum_of[code] = if numbers.is_some() && values.len() > STRATA {
            passed * STRATA / codes.len()
        } else {
            rank
        }
        .min(STRATA - 1);
        passed += cases[code];
    }
    codes.into_iter().map(|code| stratum_of[code]).collect()
}

/// The most types that strata with a quarter of the cases reach. One stratum may straddle the
/// value at which behavior changes, and a small one may miss a type.
fn most_types_within(
    observations: &Observations,
    strata: &[usize],
    request: Request,
    progress: Progress,
) -> Result<usize, Error> {
    let mut counts = Vec::new();
    for stratum in 0..STRATA {
        let cases: Vec<usize> = (0..strata.len()).filter(|&case| strata[case] == stratum).collect();
        if !cases.is_empty() {
            counts
                .push((Mixture::fit(observations, &cases, request, progress)?.types, cases.len()));
        }
    }
    counts.sort_unstable_by(|a, b| b.cmp(a));
    let mut passed = 0;
    let reached = counts.into_iter().find(|&(_, cases)| {
        passed += cases;
        4 * passed >= strata.len()
    });
    Ok(reached.map_or(1, |(types, _)| types))
}

/// The share of the entropy of "which of the two?" that knowing the stratum removes.
fn separation(a: [f64; STRATA], b: [f64; STRATA]) -> f64 {
    let entropy = |a: f64, b: f64| {
        [a, b]
            .iter()
            .filter(|&&count| count > 0.0)
            .map(|count| count * ((a + b) / count).ln())
            .sum::<f64>()
    };
    1.0 - a.iter().zip(&b).map(|(&a, &b)| entropy(a, b)).sum::<f64>()
        / entropy(a.iter().sum(), b.iter().sum())
}

/// Bhattacharyya's coefficient of two graphs' edge frequencies.
fn overlap(a: &Graph, b: &Graph) -> f64 {
    let total = |graph: &Graph| graph.edges().iter().map(|edge| edge.weight).sum::<f64>();
    a.edges().iter().map(|edge| (edge.weight * b.weight(edge.from, edge.to)).sqrt()).sum::<f64>()
        / (total(a) * total(b)).sqrt()
}
