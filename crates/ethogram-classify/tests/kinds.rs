//! What makes a type, and what does not, on populations that are not plain chains.

use ethogram_classify::{Classification, Method, Settings, accuracy, classify};
use ethogram_graph::Observations;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

type Case = Vec<String>;

/// Case `n` is of kind `n % kinds`.
fn log(kinds: usize, mut case: impl FnMut(usize, &mut ChaCha8Rng) -> Case) -> Vec<Case> {
    let mut rng = ChaCha8Rng::seed_from_u64(5);
    (0..600).map(|number| case(number % kinds, &mut rng)).collect()
}

fn observed(cases: &[Case]) -> Observations {
    Observations::from_sequences(cases.to_vec()).unwrap()
}

fn found(observations: &Observations, method: Method) -> Classification {
    classify(observations, &Settings { method, seed: 0 }, Default::default()).unwrap()
}

#[track_caller]
fn assert_kinds(observations: &Observations, method: Method, kinds: usize) {
    let found = found(observations, method);
    let truth: Vec<u32> = (0..found.clusters.len()).map(|case| (case % kinds) as u32).collect();
    assert_eq!(found.origin.types, kinds);
    assert!(accuracy(&truth, &found.clusters) > 0.97);
    assert_eq!(found.origin.evidence.unwrap().distinct, Some(true));
}

/// Each action is one or `stride` on from the last, in a ring of eight.
fn ring(stride: usize, length: usize, rng: &mut impl Rng) -> Case {
    let mut at = rng.random_range(0..8);
    let step = |_| {
        at = (at + if rng.random_bool(0.8) { stride } else { rng.random_range(0..8) }) % 8;
        format!("a{at}")
    };
    (0..length).map(step).collect()
}

fn sets(repeats: &[usize], rng: &mut impl Rng) -> Case {
    let mut case = Vec::new();
    for _ in 0..rng.random_range(4..7) {
        case.push("set");
        case.extend(["lift", "lower"].repeat(*repeats.choose(rng).unwrap()));
    }
    case.into_iter().map(String::from).collect()
}

/// Each case's waits lie around its own number of seconds.
fn paced(cases: &[Case], mut seconds: impl FnMut(usize, &mut ChaCha8Rng) -> f64) -> Observations {
    let mut rng = ChaCha8Rng::seed_from_u64(6);
    let mut times = Vec::new();
    for (number, case) in cases.iter().enumerate() {
        let (usual, mut time) = (seconds(number, &mut rng), 0.0);
        for _ in case {
            time += usual * rng.random_range(0.3..1.7);
            times.push((time * 1e9) as i64);
        }
    }
    observed(cases).with_times(times).unwrap().finished()
}

#[test]
fn round_counts_make_types_only_if_they_last() {
    let habits = log(2, |kind, rng| sets([&[2, 3], &[5, 6]][kind], rng));
    assert_kinds(&observed(&habits), Method::default(), 2);
    assert_kinds(&observed(&log(1, |_, rng| sets(&[2, 3, 5, 6], rng))), Method::default(), 1);
}

#[test]
fn the_order_of_phases_makes_types() {
    let phases = |strides: [usize; 2], rng: &mut ChaCha8Rng| {
        strides.map(|stride| ring(stride, rng.random_range(14..18), rng)).concat()
    };
    let either = log(2, |kind, rng| phases([[1, 3], [3, 1]][kind], rng));
    assert_kinds(&observed(&either), Method::default(), 2);
}

#[test]
fn steps_in_any_order_make_none() {
    let cases = log(1, |_, rng| {
        let mut steps = ["pack", "bill", "label", "weigh"].map(String::from);
        steps.shuffle(rng);
        steps.to_vec()
    });
    assert_kinds(&observed(&cases), Method::default(), 1);
}

#[test]
fn pace_makes_types_only_across_a_gap_and_unless_it_is_left_out() {
    let cases = log(1, |_, rng| ring(1, 20, rng));
    let two = paced(&cases, |number, _| [2.0, 15.0][number % 2]);
    assert_kinds(&two, Method::default(), 2);
    assert_kinds(&two, Method::Mixture { types: Some(2) }, 2);
    assert_kinds(&two, Method::default().without_timing(), 1);
    let smooth = paced(&cases, |_, rng| rng.random_range(1.0..3.0f64).exp());
    assert_kinds(&smooth, Method::default(), 1);
}

#[test]
fn many_routes_are_all_found() {
    let own =
        |kind: usize, case: Case| case.iter().map(|action| format!("{kind}{action}")).collect();
    let cases = log(15, |kind, rng| own(kind, ring(1, 12, rng)));
    assert_kinds(&observed(&cases), Method::default(), 15);
}

#[test]
fn several_paces_are_all_found() {
    let cases = log(1, |_, rng| ring(1, 20, rng));
    assert_kinds(&paced(&cases, |number, _| 8f64.powi(number as i32 % 4)), Method::default(), 4);
}

#[test]
fn a_rare_route_is_parted_from_the_rest_which_stays_whole() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut case = |number: usize| {
        let first = if number.is_multiple_of(100) { 5 } else { 0 };
        (0..10).map(|_| format!("a{}", first + rng.random_range(0..5))).collect()
    };
    let observations = observed(&(0..3000).map(&mut case).collect::<Vec<Case>>());
    let truth: Vec<u32> = (0..3000u32).map(|number| number.is_multiple_of(100).into()).collect();
    for types in [None, Some(2)] {
        assert_eq!(found(&observations, Method::Mixture { types }).clusters, truth);
    }
}

#[test]
fn a_long_detour_is_a_route_and_a_short_one_a_branch() {
    let claims = |detour: &[&str]| {
        let claim = |kind: usize, _: &mut ChaCha8Rng| {
            let rest = ["file", "read", "check", "weigh", "sign", "pay", "mail", "close"];
            detour[..kind * detour.len()]
                .iter()
                .chain(&rest)
                .map(|&action| action.to_owned())
                .collect()
        };
        observed(&log(2, claim))
    };
    assert_kinds(
        &claims(&["ask", "permit", "book", "leave", "stay", "return"]),
        Method::default(),
        2,
    );
    assert_kinds(&claims(&["ask"]), Method::default(), 1);
}

#[test]
fn a_few_long_cases_of_one_chain_are_one_type() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let cases: Vec<Case> = (0..6).map(|_| ring(1, 5000, &mut rng)).collect();
    assert_kinds(&observed(&cases), Method::default(), 1);
}

/// Each case has its own taste, anywhere between two ends.
fn gradient() -> Vec<Case> {
    log(1, |_, rng| {
        let taste: f64 = rng.random();
        let action = |_| format!("{}{}", rng.random_bool(taste), rng.random_range(0..4));
        (0..40).map(action).collect()
    })
}

#[test]
fn cuts_through_a_gradient_are_called_so() {
    let found = found(&observed(&gradient()), Method::default());
    let evidence = found.origin.evidence.unwrap();
    assert!(found.origin.types > 1 && evidence.bits > Some(1.0));
    assert_eq!(evidence.distinct, Some(false));
}

#[test]
fn the_order_of_the_cases_changes_nothing() {
    let mut cases = gradient();
    let forward = found(&observed(&cases), Method::default()).clusters;
    cases.reverse();
    let mut backward = found(&observed(&cases), Method::default()).clusters;
    backward.reverse();
    assert_eq!(accuracy(&forward, &backward), 1.0);
}
