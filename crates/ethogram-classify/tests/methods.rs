//! What every method must do, and what the default finds.

use std::ops::ControlFlow;

use ethogram_classify::{Classification, Classifier, Error, Method, Settings, accuracy, classify};
use ethogram_graph::{Observations, Population, Progress};
use ethogram_synth::{RandomPopulation, sample};
use proptest::prelude::*;

const METHODS: [Method; 5] = [
    Method::Mixture { types: None },
    Method::Mixture { types: Some(3) },
    Method::KMeans { types: None },
    Method::KMeans { types: Some(3) },
    Method::MeanShift { bandwidth: Some(1.0) },
];

fn generated(types: usize, count: usize, seed: u64) -> Observations {
    sample(&RandomPopulation { types, ..Default::default() }.generate(seed).unwrap(), count, seed)
        .unwrap()
}

fn run(observations: &Observations, method: Method) -> Result<Classification, Error> {
    classify(observations, &Settings { method, seed: 0 }, Progress::default())
}

fn models(observations: &Observations, found: &Classification) -> Population {
    ethogram_magic::build_population(observations, &found.clusters, Progress::default()).unwrap()
}

/// Each case's likeliest type by the models, with its chance.
fn chances(observations: &Observations, found: &Classification) -> Vec<(u32, f64)> {
    let likeliest = |_, score: &ethogram_graph::Score| {
        (score.likeliest().index() as u32, score.posterior[score.likeliest().index()])
    };
    let population = models(observations, found);
    ethogram_magic::score_cases(&population, observations, Progress::default(), likeliest).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(3))]

    #[test]
    fn the_thread_count_changes_nothing(seed: u64) {
        let observations = generated(3, 6000, seed);
        for method in METHODS {
            let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| run(&observations, method));
            prop_assert_eq!(on(1), on(3));
        }
    }

    #[test]
    fn stored_centers_place_as_the_fit_did_whatever_is_edited(seed: u64) {
        let observations = generated(3, 500, seed);
        for method in &METHODS[2..] {
            let found = run(&observations, *method).unwrap();
            let population = found.attach(models(&observations, &found)).unwrap();
            prop_assert!(population.shares().is_sorted_by(|a, b| a >= b));
            let edited = Population::from_json(&population.to_json()).unwrap().edited(|types| {
                types[0].weight += 1.0;
                types.reverse();
            }).unwrap();
            let placed = Classifier::place(&edited, &observations).unwrap().unwrap();
            let clusters: Vec<u32> = placed.iter().filter_map(|member| edited[member.type_id].cluster).collect();
            prop_assert_eq!(clusters, found.clusters);
        }
    }
}

proptest! {
    #[test]
    fn tiny_logs_give_types_or_a_refusal(sequences in prop::collection::vec(prop::collection::vec("[a-c]", 1..4), 1..30)) {
        let observations = Observations::from_sequences(sequences).unwrap();
        for method in METHODS {
            match run(&observations, method) {
                Ok(found) => prop_assert!(chances(&observations, &found).iter().all(|&(_, chance)| chance > 0.0 && chance <= 1.0)),
                Err(error) => prop_assert!(matches!(error, Error::TooFewDistinct { types: 3, .. } | Error::SameVectors { types: 3 }), "{error}"),
            }
        }
    }
}

#[test]
fn the_default_finds_how_many_chains_there_are() {
    for types in [1, 2, 5] {
        let observations = generated(types, 3000, 7);
        let clusters = run(&observations, Method::default()).unwrap().clusters;
        assert_eq!(clusters.iter().max(), Some(&(types as u32 - 1)));
        assert!(accuracy(observations.labels().unwrap().codes(), &clusters) > 0.85);
    }
}

#[test]
fn every_method_can_be_cancelled() {
    let observations = generated(3, 200, 1);
    for method in METHODS {
        let result = classify(
            &observations,
            &Settings { method, seed: 0 },
            Progress::new(&|_| ControlFlow::Break(())),
        );
        assert!(matches!(result, Err(Error::Cancelled(_))), "{method:?}");
    }
}

#[test]
fn groups_that_never_meet_are_types() {
    for (common, rare) in [(31, 30), (5000, 200)] {
        let sequences =
            [vec![["in", "a", "b", "out"]; common], vec![["in", "x", "y", "out"]; rare]].concat();
        assert_eq!(
            run(&Observations::from_sequences(sequences).unwrap(), Method::default())
                .unwrap()
                .clusters,
            [vec![0; common], vec![1; rare]].concat()
        );
    }
}

#[test]
fn two_stray_cases_are_no_type() {
    let usual = generated(1, 500, 3);
    let names = |case: ethogram_graph::Case| {
        case.actions.iter().map(|&action| usual.actions().name(action)).collect::<Vec<_>>()
    };
    let observations =
        Observations::from_sequences(usual.cases().map(names).chain(vec![vec!["act01"; 200]; 2]))
            .unwrap();
    assert!(run(&observations, Method::default()).unwrap().clusters.iter().all(|&kind| kind == 0));
}

#[test]
fn probabilities_are_calibrated_and_short_cases_are_unsure() {
    let population =
        RandomPopulation { types: 2, actions: 8, length: 8.0, likeness: 12.0 }.generate(2).unwrap();
    let observations = sample(&population, 20_000, 2).unwrap();
    let members = chances(&observations, &run(&observations, Method::default()).unwrap());
    let labels = observations.labels().unwrap().codes();
    let agreeing = |case: usize| members[case].0 == labels[case];
    let same_naming = (0..labels.len()).filter(|&case| agreeing(case)).count() > labels.len() / 2;
    let claimed = |case: &usize| members[*case].1 as f32;
    for band in [0.5..0.7, 0.7..0.9, 0.9..1.1] {
        let cases: Vec<usize> =
            (0..labels.len()).filter(|case| band.contains(&claimed(case))).collect();
        let right = cases.iter().filter(|&&case| agreeing(case) == same_naming).count() as f32;
        assert!(
            (cases.iter().map(claimed).sum::<f32>() - right).abs() < 0.03 * cases.len() as f32,
            "{band:?}"
        );
    }
    assert!(
        (0..labels.len())
            .filter(|&case| observations.case(case).actions.len() == 1)
            .all(|case| claimed(&case) < 1.0)
    );
}

#[test]
fn real_types_are_stable_and_forced_ones_are_not() {
    for (types, expected) in [(2, 0.85..1.01), (1, 0.0..0.6)] {
        let (observations, method) =
            (generated(types, 2000, 5), Method::Mixture { types: Some(2) });
        let clusters = run(&observations, method).unwrap().clusters;
        let scores = ethogram_classify::stability(
            &observations,
            &clusters,
            &Settings { method, seed: 0 },
            Progress::default(),
        )
        .unwrap();
        assert!(scores.iter().all(|score| expected.contains(score)), "{scores:?}");
    }
}

#[test]
fn groups_that_share_one_action_are_types() {
    use rand::SeedableRng;
    use rand::seq::IndexedRandom;
    let (mut rng, groups) =
        (rand_chacha::ChaCha8Rng::seed_from_u64(1), [["a", "b", "c", "m"], ["x", "y", "z", "m"]]);
    let sequences: Vec<Vec<_>> = (0..60)
        .map(|case| (0..8).map(|_| *groups[case % 2].choose(&mut rng).unwrap()).collect())
        .collect();
    let observations = Observations::from_sequences(sequences).unwrap();
    let clusters = run(&observations, Method::default()).unwrap().clusters;
    assert_eq!(accuracy(&[0, 1].repeat(30), &clusters), 1.0);
}
