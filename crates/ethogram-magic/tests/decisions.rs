//! Decision points are found where they are, and nowhere else.

use ethogram_graph::{Column, Details, Observations, Population, transitions};
use ethogram_report::InWords;
use proptest::prelude::*;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

type Sequence = Vec<&'static str>;

fn drawn(count: usize, mut draw: impl FnMut(&mut ChaCha8Rng) -> Sequence) -> Observations {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    Observations::from_sequences((0..count).map(|_| draw(&mut rng))).unwrap()
}

fn one_type(observations: &Observations) -> Population {
    ethogram_magic::build_population(
        observations,
        &vec![0; observations.case_count()],
        Default::default(),
    )
    .unwrap()
}

fn simulated(population: &Population, count: usize) -> Vec<Vec<&str>> {
    let (mut agent, mut rng) = (population.types()[0].model.agent(), ChaCha8Rng::seed_from_u64(2));
    (0..count)
        .map(|_| {
            std::iter::from_fn(|| agent.step(&mut rng).unwrap())
                .map(|action| population.actions().name(action))
                .collect()
        })
        .collect()
}

fn sentences(population: &Population) -> Vec<String> {
    population.types()[0]
        .model
        .details()
        .decisions
        .iter()
        .map(|own| InWords(own).to_string())
        .collect()
}

#[test]
fn nested_cycles_with_inexact_repeats_keep_their_counts() {
    let population = one_type(&drawn(500, |rng| {
        let mut actions = Vec::new();
        for _ in 0..rng.random_range(2..=3) {
            actions.push("enter");
            (0..3).for_each(|_| {
                actions.extend(if rng.random_bool(0.3) {
                    &["scan", "check", "give"][..]
                } else {
                    &["scan", "give"]
                })
            });
            actions.push("leave");
        }
        actions
    }));
    let expected = [
        "after give: back to scan until 3 rounds since enter are done",
        "after leave: back to enter until 2 to 3 rounds are done",
    ];
    assert_eq!(sentences(&population), expected);
    for round in simulated(&population, 300) {
        let doses: Vec<usize> = round
            .split_inclusive(|&a| a == "leave")
            .map(|room| room.iter().filter(|&&a| a == "give").count())
            .collect();
        assert!(doses == [3, 3] || doses == [3, 3, 3], "{round:?}");
    }
}

#[test]
fn earlier_actions_are_remembered() {
    let population = one_type(&drawn(300, |rng| {
        let [first, last] = *[["buy", "pay"], ["look", "leave"]].choose(rng).unwrap();
        [vec![first], vec!["wait"; rng.random_range(1..9)], vec!["queue", last]].concat()
    }));
    assert!(
        simulated(&population, 300)
            .iter()
            .all(|case| (case[0] == "buy") == case.ends_with(&["pay"]))
    );
}

#[test]
fn lengths_are_kept_where_no_single_node_can_tell() {
    let names: Sequence = "a b c d e f g h i j k l m n o p q r s t".split(' ').collect();
    let population = one_type(&drawn(60, |rng| {
        (0..rng.random_range(20..25)).map(|_| *names.choose(rng).unwrap()).collect()
    }));
    assert!(
        simulated(&population, 300).iter().filter(|case| (20..30).contains(&case.len())).count()
            > 270
    );
}

#[test]
fn a_plain_chain_has_none() {
    let population = one_type(&drawn(3000, |rng| {
        let mut state = 0;
        let mut step = || {
            state = (state + rng.random_range(0..3)) % 5;
            rng.random_bool(0.9).then_some(["a", "b", "c", "d", "e"][state])
        };
        std::iter::once("go").chain(std::iter::from_fn(&mut step)).collect()
    }));
    assert_eq!(
        population.types()[0].model.details(),
        &Details { counted: true, ..Details::default() }
    );
}

#[test]
fn a_numeric_input_is_cut_where_behavior_changes() {
    let ages = || (0..1200).map(|case| 20 + case % 60);
    let observations = Observations::from_sequences(
        ages().map(|age| ["meet", if age >= 65 { "refer" } else { "treat" }]),
    )
    .unwrap();
    let population = one_type(
        &observations
            .with_context(Column::new(
                "age",
                ages().flat_map(|age| [age.to_string(), age.to_string()]),
            ))
            .unwrap(),
    );
    assert_eq!(
        InWords(&population.types()[0].model.details().decisions[0].rules[0]).to_string(),
        "if age is at least 65: refer 100%"
    );
}

#[test]
fn waits_are_counted_in_fixed_bins() {
    let observations = Observations::from_sequences([["a", "b"]; 3]).unwrap();
    let population = one_type(
        &observations
            .with_times([0, 64, 5, 5, 0, 65].map(|seconds| seconds * 1_000_000_000).to_vec())
            .unwrap(),
    );
    let id = |name| population.actions().id(name);
    assert_eq!(
        population.types()[0].model.waits(id("a"), id("b")).unwrap().0,
        [(0.0, 1.0), (64.0, 2.0)]
    );
}

#[test]
fn a_long_cycle_keeps_its_exact_count() {
    for rounds in [23, 100, 2500] {
        let set = [vec!["in"], ["lift", "rest"].repeat(rounds), vec!["out"]].concat();
        let population = one_type(&drawn(40, |_| set.repeat(3)));
        assert!(simulated(&population, 20).iter().all(|case| *case == set.repeat(3)), "{rounds}");
    }
}

#[test]
fn a_rule_is_found_where_cases_alternate_between_two_values() {
    let high = |case: usize| case.is_multiple_of(2);
    let sequences =
        (0..10_000).map(|case| ["meet", if high(case) { "refer" } else { "treat" }, "leave"]);
    let acuity = Column::new("acuity", (0..30_000).map(|event| high(event / 3).to_string()));
    let population =
        one_type(&Observations::from_sequences(sequences).unwrap().with_context(acuity).unwrap());
    assert_eq!(sentences(&population), ["after meet: what comes next depends on acuity"]);
}

#[test]
fn a_result_decides_what_follows_its_test_and_nothing_before() {
    // One case in ten begins with the test, so that the first event has a result.
    let case = |number: usize| {
        let (result, sequel) =
            if number.is_multiple_of(3) { ("bad", "admit") } else { ("good", "release") };
        let events = [("register", ""), ("test", result), ("wait", result), (sequel, result)];
        events.into_iter().skip(usize::from(number.is_multiple_of(10)))
    };
    let observations =
        Observations::from_sequences((0..900).map(|n| case(n).map(|event| event.0))).unwrap();
    let results = Column::new("result", (0..900).flat_map(case).map(|event| event.1));
    let population = one_type(&observations.with_context(results).unwrap());
    assert_eq!(sentences(&population), ["after wait: what comes next depends on result"]);
    let cases = simulated(&population, 3000);
    let share = |action| cases.iter().filter(|case| case.contains(&action)).count() as f64 / 3000.0;
    assert!((share("register") - 0.9).abs() < 0.03 && (share("admit") - 1.0 / 3.0).abs() < 0.03);
}

#[test]
fn a_lasting_input_shifts_the_shares_of_the_types() {
    let ages = || (0..1200).map(|case| 20 + case % 60);
    let sequences = ages().map(|age| ["meet", if age >= 65 { "refer" } else { "treat" }]);
    // Some ages are only written down with the second event.
    let recorded = |(case, age): (usize, i32)| {
        [if case % 7 == 0 { String::new() } else { age.to_string() }, age.to_string()]
    };
    let column = Column::new("age", ages().enumerate().flat_map(recorded));
    let observations =
        Observations::from_sequences(sequences).unwrap().with_context(column).unwrap();
    let clusters: Vec<u32> = ages().map(|age| u32::from(age >= 65)).collect();
    let population =
        ethogram_magic::build_population(&observations, &clusters, Default::default()).unwrap();
    let old = &population.types()[1].model;
    assert!(old.shift("age", "64") < 0.01 && old.shift("age", "5") < 0.01);
    assert!((old.shift("age", "65") - 4.0).abs() < 0.05 && old.shift("age", "99") > 3.9);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    /// Repeating a few random sequences makes every accident in them look like a rule.
    #[test]
    fn agents_end_and_take_only_their_types_transitions(sequences in prop::collection::vec(prop::collection::vec("[a-d]", 1..25), 1..8)) {
        let population = one_type(&Observations::from_sequences((0..30).flat_map(|_| &sequences)).unwrap());
        prop_assert_eq!(&Population::from_json(&population.to_json()).unwrap(), &population);
        for case in simulated(&population, 100) {
            let ids: Vec<_> = case.iter().filter_map(|name| population.actions().id(name)).collect();
            prop_assert!(transitions(&ids).all(|(from, to)| population.types()[0].model.graph().weight(from, to) > 0.0));
        }
    }
}
