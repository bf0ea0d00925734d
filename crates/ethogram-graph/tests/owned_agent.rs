//! The agent that lives in a game: steering it, and saving it.

use ethogram_graph::{Error, OwnedAgent, Population, StepError};
use proptest::prelude::*;

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../../fixtures/{name}", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

fn clinic() -> Population {
    Population::from_json(&fixture("agents/clinic.json")).unwrap()
}

fn chances(agent: &OwnedAgent) -> Vec<(Option<&str>, f64)> {
    let named = |(to, chance)| (agent.population().actions().node_name(to), chance);
    agent.chances().into_iter().map(named).collect()
}

fn rest(agent: &mut OwnedAgent) -> Vec<String> {
    let actions = agent.population().actions().clone();
    std::iter::from_fn(|| agent.step().unwrap())
        .map(|step| actions.name(step.action).into())
        .collect()
}

fn after(actions: &[&str], seed: u64, clinic: &Population) -> OwnedAgent {
    let mut agent = clinic.agent(Some("walk-in"), seed).unwrap();
    agent.set_input("age", Some("30")).unwrap();
    for (minute, action) in (0..).zip(actions) {
        agent.tell(action, Some(60.0 * f64::from(minute)), Some(10.0)).unwrap();
    }
    agent
}

#[test]
fn it_outlives_its_population_on_another_thread() {
    let mut agent = clinic().agent(Some("check-up"), 1).unwrap();
    assert_eq!(std::thread::spawn(move || rest(&mut agent)).join().unwrap()[0], "register");
}

#[test]
fn steps_come_as_often_as_their_chances_say() {
    const AGENTS: u64 = 20_000;
    let (clinic, history) = (clinic(), ["triage", "lab", "lab", "see doctor"]);
    for forbidden in ["dose", "admit"] {
        let steered = |seed| {
            let mut agent = after(&history, seed, &clinic);
            agent.forbid(Some(forbidden)).unwrap();
            agent
        };
        // Each agent has habits of its own, and so its own chances.
        let mut surplus = std::collections::BTreeMap::<_, f64>::new();
        for mut agent in (0..AGENTS).map(steered) {
            for (to, chance) in agent.chances() {
                *surplus.entry(to).or_default() -= chance;
            }
            *surplus.get_mut(&agent.step().unwrap().map(|own| own.action)).unwrap() += 1.0;
        }
        assert_eq!(surplus.len(), if forbidden == "admit" { 2 } else { 3 });
        assert!(surplus.values().all(|own| own.abs() < 0.012 * AGENTS as f64), "{surplus:?}");
    }
}

#[test]
fn a_blocked_agent_loses_nothing() {
    let mut agent = after(&["triage", "admit", "dose"], 1, &clinic());
    agent.set_rounds("dose", Some(9)).unwrap();
    let mut free = agent.clone();
    while agent.decision().is_some() {
        let ways: Vec<String> = chances(&agent).iter().map(|own| own.0.unwrap().into()).collect();
        ways.iter().for_each(|way| agent.forbid(Some(way)).unwrap());
        assert_eq!((agent.step(), agent.chances()), (Err(StepError::Blocked), Vec::new()));
        ways.iter().for_each(|way| agent.allow(Some(way)).unwrap());
        assert_eq!(agent.step(), free.step());
    }
    assert_eq!(agent.save(), free.save());
}

#[test]
fn rules_see_the_time_that_it_was_told() {
    let mut agent = after(&["triage", "admit", "dose"], 1, &clinic());
    let may_leave =
        |agent: &OwnedAgent| chances(agent).iter().any(|own| own.0 == Some("discharge"));
    assert!(!may_leave(&agent));
    agent.undo().unwrap();
    let step = agent.tell("dose", Some(50_000.0), Some(5.0)).unwrap();
    assert_eq!(
        (step.wait, step.start, step.duration, may_leave(&agent)),
        (49_930.0, 50_000.0, 5.0, true)
    );
    std::assert_matches!(agent.tell("dose", Some(9.0), None), Err(Error::StartsTooEarly { .. }));
}

#[test]
fn another_types_action_is_an_interrupt() {
    let mut agent = after(&["triage", "admit"], 1, &clinic());
    agent.tell("register", None, Some(100.0)).unwrap();
    assert_eq!(chances(&agent), [(Some("dose"), 1.0)]);
    let step = agent.step().unwrap().unwrap();
    assert!((step.start - step.wait - 170.0).abs() < 1e-6);
}

#[test]
fn an_input_shifts_the_type_only_before_the_first_step() {
    let clinic = clinic();
    let walk_ins = |steps: usize| {
        let is_one = |&seed: &u64| {
            let mut agent = clinic.agent(None, seed).unwrap();
            (0..steps).for_each(|_| _ = agent.step());
            agent.set_input("age", Some("80")).unwrap();
            agent.input("age").unwrap() == Some("80")
        };
        (0..4000).filter(is_one).count() as f64 / 4000.0
    };
    assert!((walk_ins(0) - 0.9).abs() < 0.02 && (walk_ins(1) - 0.75).abs() < 0.02);
}

#[test]
fn a_save_opens_in_an_edited_model_unless_its_place_is_gone() {
    let saved = after(&["triage", "admit", "dose", "dose"], 1, &clinic()).save();
    let edited =
        |old, new| Population::from_json(&fixture("agents/clinic.json").replace(old, new)).unwrap();
    let stricter = edited(r#""admit", "at_least": 4"#, r#""admit", "at_least": 2"#);
    assert_eq!(rest(&mut stricter.restore_agent(&saved).unwrap()), ["discharge"]);
    let refusal = edited("dose", "treat").restore_agent(&saved).unwrap_err();
    assert!(refusal.to_string().contains("it stands at \"dose\""), "{refusal}");
    let refusal = edited("admit", "take in").restore_agent(&saved).unwrap_err();
    assert!(refusal.to_string().contains("counts need the action \"admit\""), "{refusal}");
}

#[test]
fn a_save_of_version_1_opens_whole() {
    let population = Population::from_json(&fixture("formats/model-v2-timed.json")).unwrap();
    let saved = fixture("formats/agent-v1.json");
    let mut agent = population.restore_agent(&saved).unwrap();
    assert_eq!(agent.save(), saved.trim_end());
    assert_eq!(agent.step().unwrap().map(|step| step.start), Some(1_189_800.0));
}

/// One call of each kind, picked by a number.
fn call(agent: &mut OwnedAgent, kind: usize, pick: usize) -> String {
    let actions = agent.population().actions().clone();
    let action = actions.names().nth(pick % (actions.len() + 1));
    let value = |values: [&'static str; 2]| values.get(pick % 3).copied();
    match kind {
        0 => format!("{:?}", agent.forbid(action)),
        1 | 2 => format!("{:?}", agent.allow(action)),
        3 => format!("{:?}", agent.force(action.unwrap_or("nap"))),
        4 => format!(
            "{:?}",
            agent.tell(action.unwrap_or("dose"), Some(pick as f64 * 999.9), Some(7.5))
        ),
        5 => format!("{:?}", agent.undo()),
        6 => format!("{:?}", agent.set_input("age", value(["30", "81"]))),
        7 => format!("{:?}", agent.set_input("pain", value(["low", "HIGH"]))),
        8 => format!("{:?}", agent.set_rounds("dose", (pick > 9).then_some(pick as u32 % 12))),
        9 => format!("{:?}", agent.set_arrival(&format!("2024-03-01 {:02}:00", pick % 25))),
        _ => format!("{:?} {:?} {:?}", agent.step(), agent.chances(), agent.input("pain")),
    }
}

proptest! {
    #[test]
    fn an_agent_that_is_saved_after_every_call_is_the_same_agent(
        seed: u64, calls in prop::collection::vec((0..30usize, 0..99usize), 60)
    ) {
        let clinic = clinic();
        let mut kept = clinic.agent(None, seed).unwrap();
        let mut saved = kept.save();
        for (kind, pick) in calls {
            let mut restored = clinic.restore_agent(&saved).unwrap();
            let result = call(&mut kept, kind, pick);
            prop_assert_eq!(&call(&mut restored, kind, pick), &result);
            let before = std::mem::replace(&mut saved, restored.save());
            prop_assert_eq!(&saved, &kept.save());
            prop_assert!(!result.starts_with("Err") || before == saved);
        }
    }

    #[test]
    fn a_save_with_any_one_number_changed_is_refused_or_runs(
        place in 0..60usize, number in "-?(0|1|7|0\\.5|1e30|9223372036854775807|18446744073709551615)"
    ) {
        let clinic = clinic();
        let saved = after(&["triage", "lab", "admit", "dose", "dose"], 1, &clinic).save();
        let is_digit = |letter: char| "0123456789.-".contains(letter);
        let starts: Vec<usize> = (1..saved.len()).filter(|&at| saved[at..].starts_with(is_digit) && saved[..at].ends_with([':', ',', '['])).collect();
        let (before, after) = saved.split_at(starts[place % starts.len()]);
        if let Ok(mut agent) = clinic.restore_agent(&format!("{before}{number}{}", after.trim_start_matches(is_digit))) {
            for kind in [10, 5, 4, 10, 5, 5, 10, 10, 10] {
                prop_assert!(!call(&mut agent, kind, 80).contains("NaN"));
            }
        }
    }
}
