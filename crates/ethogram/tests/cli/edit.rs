//! Editing a model by command and by hand, and a budget of rules.

use ethogram::{Edits, Population, Progress};
use serde_json::Value;

use crate::{Desk, workspace};

fn ward(flags: &str) -> Desk {
    let desk = Desk::with_fixture("ward.csv");
    desk.ok(&format!("fit ward.csv --out ward --no-report {flags}"));
    desk
}

fn clinic() -> String {
    std::fs::read_to_string(workspace().join("fixtures/agents/clinic.json")).unwrap()
}

/// How often each of 5,000 simulated cases does an action.
fn counts(desk: &Desk, model: &str, action: &str) -> Vec<f64> {
    let population = ethogram::load(desk.path(model)).unwrap();
    let cases = ethogram::synth::sample(&population, 5000, 7).unwrap();
    let id = cases.actions().id(action);
    cases
        .cases()
        .map(|case| case.actions.iter().filter(|&&own| Some(own) == id).count() as f64)
        .collect()
}

#[track_caller]
fn assert_factor(desk: &Desk, action: &str, factor: f64) {
    let [before, after] =
        ["ward", "new.json"].map(|model| counts(desk, model, action).iter().sum::<f64>());
    assert!((after / before - factor).abs() <= 0.05 * factor, "{action}: {before} to {after}");
}

fn model(desk: &Desk, name: &str) -> Value {
    serde_json::from_str(&desk.read(name)).unwrap()
}

#[test]
fn renaming_reaches_every_part_and_changes_nothing_else() {
    let desk = Desk::new();
    let flags = "--rename lab=x --rename 'dose=a=b' --rename Discharge=y --rename walk-in=z";
    desk.write("old.json", clinic()).ok(&format!("edit old.json {flags} --out new.json"));
    assert!(
        ["lab", "dose", "discharge", "walk-in"]
            .iter()
            .all(|old| !desk.read("new.json").contains(&format!("{old}\"")))
    );
    desk.ok("edit new.json --rename x=lab --rename a=b=dose --rename y=discharge --rename z=walk-in --out new.json --force");
    assert_eq!(desk.read("new.json"), Population::from_json(&clinic()).unwrap().to_json());

    desk.ok("edit old.json --type check-up --rename lab=scan --out one.json");
    let types = &model(&desk, "one.json")["types"];
    assert!(!types[0].to_string().contains("scan") && !types[1].to_string().contains("lab"));
}

#[test]
fn a_scaled_action_is_done_that_much_more_often() {
    let desk = ward("");
    let edit = |flags: &str| desk.ok(&format!("edit ward {flags} --out new.json --force"));
    edit("--scale 'check dose=2' --scale assist=50%");
    [("check dose", 2.0), ("assist", 0.5), ("give", 1.0)]
        .into_iter()
        .for_each(|(own, factor)| assert_factor(&desk, own, factor));
    // Every scan leads to it, so only more rounds can give more.
    edit("--scale give=1.3");
    assert_factor(&desk, "give", 1.3);
    desk.refuses(
        "edit ward --scale handover=2 --out no.json",
        1,
        "the most that other weights give is about 1.000",
    );
    desk.refuses("edit ward --scale handover=0.5 --out no.json", 1, "no way round it");
}

#[test]
fn a_count_is_not_reached_by_catching_cases_in_a_loop() {
    let desk = Desk::new();
    // With only the edge to "decline" made rarer, a case would take some thirty calls.
    desk.write("old.json", r#"{"format_version": 2, "types": [{"name": "all", "weight": 1, "actions": ["call", "decline"],
      "edges": [{"from": null, "to": "call", "weight": 1}, {"from": "decline", "to": null, "weight": 1},
        {"from": "call", "to": "call", "weight": 30}, {"from": "call", "to": "decline", "weight": 69},
        {"from": "call", "to": null, "weight": 0.5}]}]}"#);
    desk.ok("edit old.json --scale decline=0.5 --out new/");
    let [calls, declines] =
        ["call", "decline"].map(|own| counts(&desk, "new/", own).iter().sum::<f64>() / 5000.0);
    assert!(calls < 2.0 && (declines - 0.5).abs() < 0.04, "{calls} and {declines}");
}

#[test]
fn removing_a_whole_cycle_but_its_rare_part_keeps_that_parts_count() {
    let desk = ward("");
    desk.ok("edit ward --remove scan --remove give --out new.json");
    ["check dose", "assist", "enter room"]
        .into_iter()
        .for_each(|own| assert_factor(&desk, own, 1.0));
}

#[test]
fn a_removed_actions_cycle_keeps_its_rounds() {
    let desk = ward("");
    desk.ok("edit ward --remove give --out new.json");
    assert!(!desk.read("new.json").contains("give\""));
    ["scan", "check dose", "take vitals", "leave room"]
        .into_iter()
        .for_each(|own| assert_factor(&desk, own, 1.0));
    // At most five rooms of four doses.
    let scans = counts(&desk, "new.json", "scan");
    assert!(scans.iter().filter(|own| !(6.0..=20.0).contains(*own)).count() < 50);
}

#[test]
fn any_action_of_a_model_with_every_feature_can_be_removed() {
    let population = Population::from_json(&clinic()).unwrap();
    for name in population.actions().names() {
        let edits = Edits { remove: vec![name.into()], ..Edits::default() };
        let edited = ethogram::edit(&population, &edits, Progress::default()).unwrap();
        let text = edited.population.to_json();
        assert!(!text.contains(&format!("\"{name}\"")), "{name} is left");
        assert_eq!(Population::from_json(&text).unwrap(), edited.population);
        for action in edited.effect.actions.iter().filter(|own| own.name != name) {
            assert!(action.change() < 0.15, "without {name}: {action:?}");
        }
    }
}

#[test]
fn merged_types_do_what_both_did() {
    let desk = ward("--method kmeans --types 2");
    let effect = desk.json("edit ward --merge 2,1 --out new.json");
    ["give", "enter room", "assist"].into_iter().for_each(|own| assert_factor(&desk, own, 1.0));
    let [old, new] = ["ward/model.json", "new.json"].map(|name| model(&desk, name));
    assert_eq!(
        (&new["types"][0]["name"], &new["types"][0]["weight"]),
        (&old["types"][1]["name"], &240.into())
    );
    assert!(new["types"][1].is_null() && effect["placed_by_models"] == true);
    desk.ok("assign new.json ward.csv --out -");
}

#[test]
fn shares_are_parts_of_the_whole_unless_all_types_are_named() {
    let desk = Desk::new();
    desk.write("old.json", clinic());
    for (flags, share) in
        [("--share 1=10%", 0.1), ("--share check-up=0.6", 0.4), ("--share 1=1 --share 2=4", 0.2)]
    {
        let effect = desk.json(&format!("edit old.json {flags} --out new.json --force"));
        assert!((effect["types"][0]["share"][1].as_f64().unwrap() - share).abs() < 1e-9);
    }
}

#[test]
fn a_refused_edit_says_why_and_writes_nothing() {
    let desk = Desk::new();
    desk.write("old.json", clinic());
    for (flags, code, cause) in [
        ("", 2, "--rename"),
        ("--rename lab", 2, "OLD=NEW"),
        ("--rename lab=dose", 1, "two actions would be named \"dose\""),
        ("--rename 1=check-up", 1, "two types are named"),
        ("--rename nap=x", 1, "no action or type has that name"),
        ("--remove nap", 1, "there is no action \"nap\""),
        ("--remove dose --type check-up", 1, "never does \"dose\""),
        ("--remove register --remove lab --remove 'see doctor' --type 2", 1, "does nothing but"),
        ("--merge 1", 1, "two types or more"),
        ("--merge 1,walk-in", 1, "given twice"),
        ("--share 1=3", 1, "name every type"),
        ("--share 1=0 --share 2=0", 1, "every type has weight 0"),
        ("--scale lab=0", 1, "remove it"),
        ("--scale lab=twice", 2, "no number"),
    ] {
        desk.refuses(&format!("edit old.json {flags} --out new.json"), code, cause);
    }
    desk.refuses("edit old.json --share 1=0.5 --out old.json", 1, "--force");
    assert_eq!((desk.names(), desk.read("old.json")), (vec!["old.json".to_owned()], clinic()));
}

#[test]
fn loading_names_all_faults_at_once_and_none_that_only_follows_from_another() {
    let damaged = clinic()
        .replace(r#""admit", "dose", "discharge"]"#, r#""admit", "discharge"]"#)
        .replace(r#""hour_at_least": 14"#, r#""hour_at_least": 41"#)
        .replace(r#""value": "high""#, r#""value": "hgih""#)
        .replace(r#""pace": 0.3"#, r#""pace": 3"#)
        .replace(
            r#""register", "to": "lab", "weight": 3"#,
            r#""register", "to": "lab", "wieght": 3"#,
        );
    let ran = Desk::new().write("m.json", damaged).pipe("show m.json", "");
    let wanted = [
        "line 14: type \"walk-in\": unknown action \"dose\", also on lines 19, 20,",
        "\"hgih\"",
        "no hour 41",
        "a pace must",
        "`wieght`",
        "m.json has 5 faults",
    ];
    assert_eq!(ran.err.lines().count(), wanted.len(), "{}", ran.err);
    assert!(ran.err.lines().zip(wanted).all(|(line, cause)| line.contains(cause)), "{}", ran.err);
}

#[test]
fn rules_that_can_never_apply_are_pointed_out() {
    let desk = ward("--context shift");
    assert_eq!(
        desk.write("m.json", clinic()).pipe("show m.json", "").err
            + &desk.pipe("show ward", "").err,
        ""
    );
    for (old, new, reason) in [
        (
            r#"{"took_at_least": 400}"#,
            r#"{"repeats_at_least": 3}"#,
            "rule 3 of \"after lab\" can never apply: rule 2 holds",
        ),
        (
            r#"{"hour_at_least": 14}"#,
            r#"{"count": {"action": "lab", "since": null, "at_least": 1}}"#,
            "no path leads here from \"lab\"",
        ),
        (
            r#""back": 2, "action": null"#,
            r#""back": 1, "action": null"#,
            "the action 1 before this one is never the start",
        ),
        (
            r#"{"steps_at_least": 4}"#,
            r#"{"before": {"back": 1, "action": "triage"}}"#,
            "cannot both hold",
        ),
    ] {
        let ran = desk.write("m.json", clinic().replace(old, new)).pipe("show m.json", "");
        assert!(ran.code == 0 && ran.err.contains(reason), "{}", ran.err);
    }
}

#[test]
fn more_rules_never_cost_more_bits() {
    let desk = Desk::with_fixture("ward.csv");
    let surprises = [0, 3, 8, 1000].map(|most| {
        let budget =
            desk.json(&format!("fit ward.csv --rules {most} --out {most} --no-report"))["budget"]
                .clone();
        let population = ethogram::load(desk.path(&most.to_string())).unwrap();
        let rules: usize =
            population.types().iter().map(|kind| kind.model.details().rule_count()).sum();
        assert!(budget["rules"] == rules && rules <= most);
        budget["surprise"].as_f64().unwrap()
    });
    assert!(surprises.is_sorted_by(|a, b| a > b), "{surprises:?}");
    desk.ok("fit ward.csv --out all --no-report");
    assert_eq!(desk.read("1000/model.json"), desk.read("all/model.json"));
}
