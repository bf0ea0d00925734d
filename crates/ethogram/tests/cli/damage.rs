//! A stored file that someone mangled is refused or used, and never causes a panic or a hang.

use std::sync::LazyLock;

use ethogram::heuristics::tiles::{Expert, TileMixture};
use ethogram::puzzle::Heuristic;
use ethogram::{Observations, Population};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{Desk, workspace};

fn stored(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(workspace().join("fixtures/formats").join(name)).unwrap())
        .unwrap()
}

/// Follows `turns` down from the root, and replaces or removes what is there.
fn mangle(value: &mut Value, turns: &[usize], with: &Option<Value>) {
    let Some((&turn, rest)) = turns.split_first() else {
        return *value = with.clone().unwrap_or_default();
    };
    match value {
        Value::Array(items) if !items.is_empty() && rest.is_empty() && with.is_none() => {
            _ = items.remove(turn % items.len())
        }
        Value::Array(items) if !items.is_empty() => {
            let place = turn % items.len();
            mangle(&mut items[place], rest, with);
        }
        Value::Object(fields) if !fields.is_empty() => {
            let place = turn % fields.len();
            mangle(fields.values_mut().nth(place).unwrap(), rest, with);
        }
        _ => mangle(value, &[], with),
    }
}

fn manglings() -> impl Strategy<Value = (Vec<usize>, Option<Value>)> {
    let odd = json!([
        0,
        1,
        3,
        -1,
        0.5,
        1e-320,
        1e99,
        1e308,
        4_294_967_295u32,
        u64::MAX,
        "",
        "give",
        null,
        true,
        [],
        {}
    ]);
    (
        prop::collection::vec(0..1000usize, 1..12),
        prop::option::weighted(0.85, prop::sample::select(odd.as_array().unwrap().clone())),
    )
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(600))]

    #[test]
    fn a_mangled_model((turns, with) in manglings(), version in 0..3usize) {
        static MODELS: LazyLock<[Value; 3]> = LazyLock::new(|| ["model-v1.json", "model-v2.json", "model-v2-timed.json"].map(stored));
        let mut model = MODELS[version].clone();
        mangle(&mut model, &turns, &with);
        let Ok(population) = Population::from_json(&model.to_string()) else { return Ok(()) };
        let log = Observations::from_sequences([["handover", "enter room", "scan", "give", "new"]]).unwrap();
        if let Ok(assigned) = ethogram::assign(&population, &log, Default::default()) {
            prop_assert!(assigned.cases[0].surprise.is_finite() && (0.0..=1.0).contains(&assigned.cases[0].probability));
        }
        prop_assert!(ethogram::predict(&population, &["handover"]).next.iter().all(|next| next.probability.is_finite()));
        prop_assert!(!ethogram::to_svg(&population, |_| true).contains("NaN"));
        for kind in population.types() {
            let (mut agent, mut rng) = (kind.model.agent().with_step_cap(10_000), ethogram::graph::seeded(0));
            while let Ok(Some(_)) = agent.step(&mut rng) {}
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(100))]

    #[test]
    fn a_mangled_mixture((turns, with) in manglings()) {
        static MIXTURE: LazyLock<Value> = LazyLock::new(|| stored("mixture-v1.json"));
        let mut mixture = MIXTURE.clone();
        mangle(&mut mixture, &turns, &with);
        if let Ok(mixture) = TileMixture::from_json(&mixture.to_string()) {
            prop_assert!(mixture.guide(Expert::Mixture).estimate(&"4 5 0/1 2 3".parse().unwrap()).is_finite());
        }
    }
}

#[test]
fn a_simulation_past_the_limit_on_events_is_refused_before_it_starts() {
    let desk = Desk::new();
    desk.write("model.json", stored("model-v1.json").to_string());
    desk.refuses("simulate model.json -n 4000000000 --out x.csv", 1, "which is the limit");
    assert_eq!(desk.names(), ["model.json"]);
}
