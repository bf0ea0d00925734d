//! Decision points are found where they are, and nowhere else.

use ethogram_graph::{Column, Observations, Population, transitions};
use proptest::prelude::*;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

type Sequence = Vec<&'static str>;

fn drawn(count: usize, mut draw: impl FnMut(&mut ChaCha8Rng) -> Sequence) -> Observations {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    Observations::from_sequences((0..count).map(|_| draw(&mut rng))).unwrap()
}

fn one_type(observations: &Observations) -> Population {
    ethogram_magic::build_population(
        observations,
        &vec![0; observations.variant_count()],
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
    population.types()[0].model.details().decisions.iter().map(ToString::to_string).collect()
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
    assert_eq!(population.types()[0].model.details(), &Default::default());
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
        population.types()[0].model.details().decisions[0].rules[0].to_string(),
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
