//! Samples agree with the models that they come from.

use ethogram_graph::{Observations, Population};
use ethogram_synth::{RandomPopulation, Simulation, paper_experiment, sample};
use proptest::prelude::*;

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn a_model_is_recovered_from_its_own_samples(actions in 1..8usize, seed: u64) {
        let recipe = RandomPopulation { types: 1, actions, length: 6.0, likeness: 6.0 };
        let population = recipe.generate(seed).unwrap();
        let observations = sample(&population, 5000, seed).unwrap();
        let found = ethogram_magic::average_graph(&observations);
        let ids = population.actions().translate(observations.actions());
        let truth = population.types()[0].model.graph();
        for (edge, probability) in found.probabilities() {
            let [from, to] = [edge.from.action(), edge.to.action()].map(|node| ids[node?.index()]);
            let (expected, visits) = (truth.probability(from, to), edge.weight / probability);
            prop_assert!(expected > 0.0);
            let margin = 5.0 * (expected * (1.0 - expected) / visits).sqrt() + 3.0 / visits;
            prop_assert!((probability - expected).abs() <= margin);
        }
        let length = observations.event_count() as f64 / 5000.0;
        prop_assert!((length - 6.0).abs() < 0.5);
    }

    #[test]
    fn fractional_weights_survive_the_file(seed: u64) {
        let population = RandomPopulation::default().generate(seed).unwrap();
        prop_assert_eq!(Population::from_json(&population.to_json()).unwrap(), population);
    }
}

#[test]
fn the_experiment_has_equal_halves_and_only_attackers_attack() {
    let observations = paper_experiment(500, 3).unwrap();
    let (labels, attack) = (observations.labels().unwrap(), observations.actions().id("attack"));
    let runners: Vec<_> = (0..1000).filter(|&case| labels.value(case) == "runner").collect();
    assert_eq!(runners.len(), 500);
    assert!(runners.iter().all(|&c| !observations.case(c).actions.contains(&attack.unwrap())));
}

#[test]
fn settings_out_of_range_are_refused() {
    let good = RandomPopulation::default();
    for bad in [
        RandomPopulation { types: 0, ..good },
        RandomPopulation { types: 257, ..good },
        RandomPopulation { actions: 0, ..good },
        RandomPopulation { length: f64::NAN, ..good },
        RandomPopulation { likeness: 0.0, ..good },
    ] {
        assert!(bad.generate(1).is_err(), "{bad:?}");
    }
}

#[test]
fn batches_hold_the_cases_of_one_run() {
    let population = RandomPopulation::default().generate(1).unwrap();
    let cases = |observations: &Observations| -> Vec<(String, usize)> {
        observations.cases().map(|case| (case.id.to_owned(), case.actions.len())).collect()
    };
    let mut simulation = Simulation::new(&population);
    let batches: Vec<_> = simulation.batches(30_000, 5, Default::default()).unwrap().collect();
    assert!(batches.len() > 1);
    let streamed: Vec<_> = batches.into_iter().flat_map(|batch| cases(&batch.unwrap())).collect();
    assert_eq!(streamed, cases(&sample(&population, 30_000, 5).unwrap()));
}
