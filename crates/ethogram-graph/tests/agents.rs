//! Agents and scores of a model with decision points, as written by hand.

use ethogram_graph::{ActionId, Agent, Population, Scorer, TooManySteps};
use proptest::prelude::*;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

const TOWN: &str = include_str!("../examples/town.json");

fn edited(old: &str, new: &str) -> Result<Population, String> {
    assert!(TOWN.contains(old), "{old}");
    Population::from_json(&TOWN.replace(old, new)).map_err(|error| error.to_string())
}

fn walk(
    town: &Population,
    agent: &mut Agent,
    rng: &mut ChaCha8Rng,
) -> Result<String, TooManySteps> {
    let actions: Result<Vec<_>, _> = std::iter::from_fn(|| agent.step(rng).transpose()).collect();
    Ok(actions?.into_iter().map(|action| town.actions().name(action)).collect::<Vec<_>>().join(" "))
}

#[test]
fn the_caller_answers_inputs_and_rounds() {
    let (town, mut rng) = (Population::from_json(TOWN).unwrap(), ChaCha8Rng::seed_from_u64(1));
    let [mut guard, mut merchant] = [0, 1].map(|kind| town.types()[kind].model.agent());
    guard.set_input("alarm", Some("off")).unwrap();
    assert_eq!(
        walk(&town, &mut guard, &mut rng).unwrap(),
        "patrol look patrol look patrol look rest"
    );
    guard.set_input("alarm", Some("on")).unwrap();
    assert_eq!(walk(&town, &mut guard, &mut rng).unwrap(), "patrol look fight rest");
    guard.set_input("alarm", None).unwrap();
    let fights =
        (0..2000).filter(|_| walk(&town, &mut guard, &mut rng).unwrap().contains("fight")).count();
    assert!((fights as f64 / 2000.0 - (1.0 - 0.9f64.powi(3))).abs() < 0.04);
    assert!(
        guard.set_input("alarm", Some("loud")).is_err()
            && guard.set_rounds("after look", Some(1)).is_err()
    );

    assert_eq!(walk(&town, &mut merchant, &mut rng).unwrap(), "open sell sell sell close");
    merchant.set_rounds("after sell", Some(1)).unwrap();
    assert_eq!(walk(&town, &mut merchant, &mut rng).unwrap(), "open sell close");
    merchant.set_rounds("after sell", Some(u32::MAX)).unwrap();
    assert_eq!(walk(&town, &mut merchant.with_step_cap(100), &mut rng), Err(TooManySteps(100)));
}

#[test]
fn faults_in_rules_are_named_with_their_line() {
    for (old, new, line, cause) in [
        (
            r#"[{"to": "close", "weight": 1}]"#,
            r#"[{"to": "sell", "weight": 1}]"#,
            40,
            "the end can never be reached",
        ),
        (
            r#"[{"to": "close", "weight": 1}]"#,
            r#"[{"to": "open", "weight": 1}]"#,
            40,
            "rule 1: no edge leads from here to open",
        ),
        (
            r#"[{"to": "close", "weight": 1}]"#,
            r#"[{"to": "close", "weight": -1}]"#,
            40,
            "weight -1",
        ),
        (r#"[{"repeats_at_least": 3}]"#, "[]", 40, "rule 2: it can never apply"),
        ("repeats_at_least", "repeats", 41, "unknown word"),
        (r#""action": "look""#, r#""action": "peek""#, 18, "unknown action \"peek\""),
        (r#""value": "on""#, r#""value": "loud""#, 18, "not among the values"),
        (r#"[["patrol", 1]]"#, r#"[["patrl", 1]]"#, 25, "unknown action"),
        ("[30, 3]", "[-30, 3]", 10, "waits"),
    ] {
        let error = edited(old, new).unwrap_err();
        assert!(error.starts_with(&format!("line {line}:")) && error.contains(cause), "{error}");
    }
}

#[test]
fn an_edit_of_an_edge_reaches_the_rules() {
    let baseline = r#""at": "look", "baseline": [{"to": "patrol", "weight": 6}, {"to": "fight", "weight": 1}, {"to": "rest", "weight": 3}],"#;
    let peaceful = TOWN
        .replace(r#""at": "look","#, baseline)
        .replace(r#""look", "to": "fight", "weight": 1"#, r#""look", "to": "fight", "weight": 0"#);
    let (town, mut rng) = (Population::from_json(&peaceful).unwrap(), ChaCha8Rng::seed_from_u64(1));
    let mut guard = town.types()[0].model.agent();
    assert!((0..200).all(|_| !walk(&town, &mut guard, &mut rng).unwrap().contains("fight")));
    assert_eq!(town.types()[0].model.effective_decisions(town.actions())[0].rules.len(), 2);
    assert_eq!(Population::from_json(&town.to_json()).unwrap(), town);
}

#[test]
fn rules_that_loop_give_way_to_the_plain_graph() {
    let stuck = TOWN
        .replace(r#"[{"repeats_at_least": 3}]"#, r#"[{"before": {"back": 1, "action": "close"}}]"#)
        .replace(r#""weight": 1,"#, r#""weight": 1, "rules_until": 50,"#);
    let town = Population::from_json(&stuck).unwrap();
    let walked =
        walk(&town, &mut town.types()[1].model.agent(), &mut ChaCha8Rng::seed_from_u64(1)).unwrap();
    assert!((51..100).contains(&walked.split(' ').count()));
}

proptest! {
    #[test]
    fn smoothed_probabilities_sum_to_one(beginning in prop::collection::vec(0..9usize, 0..8), factor in 0.01..100.0f64) {
        let town = edited(r#""weight": 1,"#, &format!(r#""weight": 1.5, "ending": [{{"steps_at_least": 2, "factor": {factor}}}],"#)).unwrap();
        let forecast = Scorer::new(&town).forecast(&beginning.into_iter().map(|index| Some(ActionId::new(index))).collect::<Vec<_>>());
        prop_assert!(forecast.unknown > 0.0 && forecast.next.iter().all(|&(_, chance)| chance > 0.0));
        prop_assert!((forecast.next.iter().map(|(_, chance)| chance).sum::<f64>() + forecast.unknown - 1.0).abs() < 1e-9);
    }
}

#[test]
fn set_rounds_leave_the_way_out_to_the_rules() {
    let town = edited(
        r#""at": "look","#,
        r#""at": "look", "rounds": {"since": null, "again": ["patrol"]},"#,
    )
    .unwrap();
    let (mut guard, mut rng) = (town.types()[0].model.agent(), ChaCha8Rng::seed_from_u64(1));
    guard.set_rounds("after look", Some(2)).unwrap();
    for (alarm, expected) in
        [("on", "patrol look patrol look fight rest"), ("off", "patrol look patrol look rest")]
    {
        guard.set_input("alarm", Some(alarm)).unwrap();
        assert!((0..30).all(|_| walk(&town, &mut guard, &mut rng).unwrap() == expected));
    }
}

#[test]
fn rules_written_by_hand_are_believed() {
    let town = Population::from_json(TOWN).unwrap();
    let beginning = ["open", "sell", "sell", "sell"].map(|name| town.actions().id(name));
    let (next, chance) = Scorer::new(&town).forecast(&beginning).next[0];
    assert!(next.action() == town.actions().id("close") && chance > 0.99);
}
