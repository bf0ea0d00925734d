//! The experiment of the MAGIC CLASS paper's section 4.4.1, on the reconstructed models.

use anyhow::{Context, Result};
use ethogram::classify::{accuracy, estimate_bandwidth, magic_points};
use ethogram::synth::{paper_experiment, paper_population};
use ethogram::{Assignments, Method, Observations, Progress, Settings};
use rayon::prelude::*;
use serde::Serialize;

const RUNS: u64 = 10;
const EACH: usize = 5000;
/// The means of the paper's Table 4.4.
const PAPER: Run = Run {
    kmeans: 95.16,
    mean_shift: 89.72,
    mean_shift_clusters: 2.5,
    default: f64::NAN,
    default_types: f64::NAN,
    true_chains: f64::NAN,
};

/// Accuracies in percent, and numbers of clusters.
#[derive(Clone, Copy, Serialize)]
struct Run {
    kmeans: f64,
    mean_shift: f64,
    mean_shift_clusters: f64,
    default: f64,
    default_types: f64,
    true_chains: f64,
}

pub(super) fn run(json: bool, seed: u64) -> Result<Vec<&'static str>> {
    let seeds = (0..RUNS).into_par_iter().map(|run| seed.wrapping_mul(RUNS).wrapping_add(run));
    let runs: Vec<Run> = seeds.map(experiment).collect::<Result<_>>()?;
    let mean = Run::mean(&runs);
    let shortfalls = shortfalls(&runs);
    if json {
        let paper = serde_json::json!({"kmeans": PAPER.kmeans, "mean_shift": PAPER.mean_shift, "mean_shift_clusters": PAPER.mean_shift_clusters});
        println!(
            "{}",
            serde_json::json!({"runs": runs, "mean": mean, "paper": paper, "shortfalls": shortfalls})
        );
    } else {
        println!("MAGIC CLASS: {RUNS} runs of {EACH} observations from each of two models.");
        println!("The models are a reconstruction, so the paper's figures are on other data.\n");
        println!(
            "{:6}{:>10}{:>12}{:>10}{:>10}{:>7}{:>13}",
            "run", "k-means", "mean shift", "clusters", "default", "types", "true chains"
        );
        (1..).zip(&runs).for_each(|(number, run): (u32, _)| run.print(&number.to_string()));
        mean.print("mean");
        PAPER.print("paper");
    }
    Ok(shortfalls)
}

fn experiment(seed: u64) -> Result<Run> {
    let labelled = paper_experiment(EACH, seed)?;
    let labels = labelled.labels().context("the experiment has labels")?.codes();
    let names = |case: ethogram::graph::Case| {
        case.actions.iter().map(|&action| labelled.actions().name(action)).collect::<Vec<_>>()
    };
    let hidden = Observations::from_sequences(labelled.cases().map(names))?;

    let place = |assignments: Assignments| {
        let found: Vec<u32> =
            assignments.cases.iter().map(|case| case.type_id.index() as u32).collect();
        100.0 * accuracy(labels, &found)
    };
    let find = |method| {
        let fit = ethogram::fit(&hidden, &Settings { method, seed }, Progress::default());
        fit.map(|fit| (place(fit.assignments), fit.population.types().len() as f64))
    };
    let first_cases = hidden.cases().take(500).map(|case| case.variant);
    let bandwidth = Some(estimate_bandwidth(&magic_points(&hidden), first_cases));
    let (mean_shift, mean_shift_clusters) = find(Method::MeanShift { bandwidth })?;
    let (default, default_types) = find(Method::default())?;
    let ideal = ethogram::assign(&paper_population(), &hidden, Progress::default())?;
    let kmeans = find(Method::KMeans { types: Some(2) })?.0;
    Ok(Run {
        kmeans,
        mean_shift,
        mean_shift_clusters,
        default,
        default_types,
        true_chains: place(ideal),
    })
}

fn shortfalls(runs: &[Run]) -> Vec<&'static str> {
    let mean = Run::mean(runs);
    let targets = [
        (mean.kmeans >= 95.0, "k-means averages under 95%"),
        (mean.mean_shift >= 89.7, "mean shift averages under the paper's 89.7%"),
        (runs.iter().all(|run| run.default_types == 2.0), "the default missed two types in a run"),
        (
            mean.default >= mean.true_chains - 0.1,
            "the default averages over 0.1 points under the true chains",
        ),
    ];
    super::missed(targets)
}

impl Run {
    fn mean(runs: &[Run]) -> Self {
        let mean = |field: fn(&Run) -> f64| runs.iter().map(field).sum::<f64>() / runs.len() as f64;
        Self {
            kmeans: mean(|run| run.kmeans),
            mean_shift: mean(|run| run.mean_shift),
            mean_shift_clusters: mean(|run| run.mean_shift_clusters),
            default: mean(|run| run.default),
            default_types: mean(|run| run.default_types),
            true_chains: mean(|run| run.true_chains),
        }
    }

    fn print(&self, label: &str) {
        let percent = |value: f64| if value.is_nan() { "-".into() } else { format!("{value:.2}%") };
        let types =
            if self.default_types.is_nan() { "-".into() } else { self.default_types.to_string() };
        let [kmeans, mean_shift, default, true_chains] =
            [self.kmeans, self.mean_shift, self.default, self.true_chains].map(percent);
        println!(
            "{label:6}{kmeans:>10}{mean_shift:>12}{:>10}{default:>10}{types:>7}{true_chains:>13}",
            self.mean_shift_clusters
        );
    }
}

#[test]
fn each_target_can_fail() {
    let good = Run {
        kmeans: 97.0,
        mean_shift: 95.0,
        mean_shift_clusters: 2.0,
        default: 99.85,
        default_types: 2.0,
        true_chains: 99.9,
    };
    assert!(shortfalls(&[good]).is_empty());
    for bad in [
        Run { kmeans: 94.9, ..good },
        Run { mean_shift: 89.6, ..good },
        Run { default_types: 3.0, ..good },
        Run { default: 99.7, ..good },
    ] {
        assert_eq!(shortfalls(&[bad]).len(), 1);
    }
}
