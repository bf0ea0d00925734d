//! All commands answer from one model, and a small edit has a small effect.

use std::collections::BTreeSet;
use std::process::Stdio;

use rand::RngExt;

use crate::{Desk, PROGRAM};

fn table<'a>(sequences: impl IntoIterator<Item = Vec<&'a str>>) -> String {
    let mut log = "case,action\n".to_owned();
    for (case, actions) in sequences.into_iter().enumerate() {
        log.extend(actions.into_iter().map(|action| format!("{case},{action}\n")));
    }
    log
}

fn fitted(log: String, flags: &str) -> Desk {
    let desk = Desk::new();
    desk.write("log.csv", log).ok(&format!("fit log.csv --out model --no-report {flags}"));
    desk
}

fn ward() -> Desk {
    let desk = Desk::with_fixture("ward.csv");
    desk.ok("fit ward.csv --no-report");
    desk
}

fn chance(prediction: &serde_json::Value, action: &str) -> f64 {
    let next = prediction["next"].as_array().unwrap();
    next.iter().find(|next| next["action"] == action).unwrap()["probability"].as_f64().unwrap()
}

fn types(assignments: &str) -> Vec<&str> {
    assignments.lines().skip(1).map(|line| line.split(',').nth(1).unwrap()).collect()
}

#[test]
fn a_type_never_wins_a_case_that_is_full_of_an_action_foreign_to_it() {
    for (readers, payers) in [(600, 400), (30, 20_000), (20_000, 30)] {
        let cases =
            [vec![vec!["in", "read", "out"]; readers], vec![vec!["in", "pay", "out"]; payers]];
        let desk = fitted(table(cases.concat()), "--types 2");
        for pays in [1, 4, 40] {
            let likeliest =
                &desk.json(&format!("predict model in{}", " pay".repeat(pays)))["types"][0];
            assert!(
                likeliest["name"].as_str().unwrap().contains("pay"),
                "{readers}, {pays}: {likeliest}"
            );
        }
    }
}

#[test]
fn one_more_case_in_a_weight_moves_hardly_any() {
    let desk = Desk::new();
    desk.ok("synth --types 3 --length 6 --likeness 20 -n 3000 --out log.csv");
    for method in ["mixture", "kmeans"] {
        desk.ok(&format!(
            "fit log.csv --types 3 --method {method} --out model --no-report --force"
        ));
        let edited =
            ethogram::load(desk.path("model")).unwrap().edited(|types| types[0].weight += 1.0);
        desk.write("edited.json", edited.unwrap().to_json());
        let [before, after] =
            [desk.read("model/assignments.csv"), desk.ok("assign edited.json log.csv --out -")];
        assert!(types(&before).iter().zip(types(&after)).filter(|(a, b)| *a != b).count() < 6);
    }
}

#[test]
fn a_slightly_heavier_edge_is_slightly_likelier_under_its_rules() {
    let round = [vec!["go"], ["scan", "give"].repeat(3), vec!["leave"]].concat();
    let desk = fitted(table(vec![round; 8]), "--types 1");
    let edge = r#""from": "give", "to": "scan", "weight": "#;
    desk.write(
        "edited.json",
        desk.read("model/model.json").replace(&format!("{edge}16"), &format!("{edge}17")),
    );
    let [before, after] = ["model", "edited.json"].map(|model| {
        chance(&desk.json(&format!("predict {model} go{}", " scan give".repeat(3))), "scan")
    });
    assert!(after > before && after < 1.1 * before, "{before}, {after}");
}

#[test]
fn set_rounds_leave_the_other_cycles_alone() {
    let desk = ward();
    for (set, rooms, doses) in [
        ("give=60", 3..=5, 60..=60),
        ("give=1", 3..=5, 1..=1),
        ("'leave room=40'", 40..=40, 2..=4),
        ("give=30 --set 'leave room=20'", 20..=20, 30..=30),
    ] {
        let log = desk.ok(&format!("simulate ward -n 100 --type 1 --set {set} --out -"));
        let counts = |within: &str, counted: &str| -> BTreeSet<usize> {
            log.split(within).skip(1).map(|part| part.matches(counted).count()).collect()
        };
        assert_eq!(counts(",handover,", ",enter room,"), rooms.collect(), "{set}");
        assert_eq!(counts(",enter room,", ",give,"), doses.collect(), "{set}");
    }
}

#[test]
fn shown_figures_are_those_of_the_rules_and_not_of_the_bare_graph() {
    let desk = fitted(table(vec![vec!["in", "try", "in", "win", "in", "quit"]; 200]), "");
    let shown = desk.ok("show model");
    assert!(
        shown.contains("1.00     100%  win: in 100%") && shown.contains("6.0 events"),
        "{shown}"
    );
}

#[test]
fn an_input_that_changes_more_than_a_habit_does_not_hide_it() {
    let mut rng = ethogram::graph::seeded(1);
    let mut log = "case,action,acuity\n".to_owned();
    for case in 0..600 {
        let high = rng.random_bool(0.5);
        let habit = [["dose", "wash"], ["wash", "dose"]][case % 2];
        for _ in 0..rng.random_range(4..8) {
            let care = if high == rng.random_bool(0.95) {
                &["check", "call", "check", "note"][..]
            } else {
                &["chat"]
            };
            for action in [&["enter"], care, &["greet"], &habit, &["leave"]].concat() {
                log += &format!("{case},{action},{high}\n");
            }
        }
    }
    let placed = fitted(log, "--context acuity").read("model/assignments.csv");
    let placed = types(&placed);
    assert!(placed[0] != placed[1] && placed == placed[..2].repeat(300));
}

#[test]
fn a_set_input_moves_the_shares_of_the_types() {
    let mut log = "case,action,age\n".to_owned();
    for case in 0..1200 {
        let age = 20 + case % 60;
        let route =
            if (age >= 65) == (case % 11 > 0) { ["admit", "treat"] } else { ["advise", "release"] };
        log.extend(["meet", route[0], route[1]].map(|action| format!("{case},{action},{age}\n")));
    }
    let desk = fitted(log, "--types 2 --context age");
    let admitted = |age| {
        desk.ok(&format!("simulate model --set age={age} --out -")).matches(",treat,").count()
    };
    assert!(admitted(25) < 150 && admitted(90) > 850);
}

#[test]
fn a_number_picks_a_type_unless_one_has_it_for_a_name() {
    let desk =
        fitted(table([vec![vec!["2", "2"]; 60], vec![vec!["1", "1"]; 40]].concat()), "--types 2");
    assert!(desk.ok("simulate model -n 1 --type 2 --out -").contains("1,1,action 1\n"));
    desk.write("named.json", desk.read("model/model.json").replace("action 2", "2"));
    let ran = desk.pipe("simulate named.json -n 1 --type 2 --out -", "");
    assert!(ran.out.contains("1,2,2\n") && ran.err.contains("the type named \"2\" is taken"));
}

#[test]
fn weights_and_times_out_of_range_are_refused() {
    let desk = ward();
    desk.refuses(
        "simulate ward --type 1=1e308 --type 2=1e308 --out a.csv",
        1,
        "weights of the types",
    );
    desk.write(
        "slow.json",
        desk.read("ward/model.json").replace("[[215, ", "[[2e10, 1e9], [215, "),
    );
    desk.refuses("simulate slow.json --out a.csv", 1, "past the year 2262");
    assert!(!desk.path("a.csv").exists());
}

#[test]
fn two_fits_at_once_take_two_folders() {
    let desk = Desk::with_fixture("ward.csv");
    let mut command = desk.command(PROGRAM);
    command.args(["fit", "-", "--no-report"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut slow = command.stderr(Stdio::null()).spawn().unwrap();
    // More than a pipe holds, so it has looked for a free folder once this returns.
    std::io::Write::write_all(slow.stdin.as_mut().unwrap(), desk.read("ward.csv").as_bytes())
        .unwrap();
    assert_eq!(desk.pipe("fit - --no-report", "case,action\n1,a\n").code, 0);
    let printed = slow.wait_with_output().unwrap().stdout;
    assert!(String::from_utf8(printed).unwrap().contains("types-2"));
    assert!(
        desk.read("types-2/model.json").contains("handover")
            && !desk.read("types/model.json").contains("handover")
    );
}

#[test]
fn rounds_that_the_export_cut_short_make_no_type() {
    // The ward's rounds, moved so that three in ten are under way at noon on their last day.
    let ward = std::fs::read_to_string(crate::workspace().join("fixtures/ward.csv")).unwrap();
    let rows: Vec<Vec<&str>> = ward.lines().skip(1).map(|line| line.split(',').collect()).collect();
    let mut log = "case,action,time\n".to_owned();
    for (number, round) in rows.chunk_by(|a, b| a[0] == b[0]).enumerate() {
        let kept = if number % 10 < 3 { 1 + number % (round.len() - 1) } else { round.len() };
        let last = 1_700_000_000 - if kept < round.len() { number % 60 } else { 5000 * number };
        for (step, row) in round[..kept].iter().enumerate() {
            log += &format!("{},{},{}\n", row[0], row[1], last - 60 * (kept - 1 - step));
        }
    }
    let desk = Desk::new();
    let ran = desk.write("log.csv", log).pipe("fit log.csv --out model", "");
    assert!(
        ran.out.starts_with("2 types") && ran.err.contains("72 of the 240 cases look open"),
        "{}{}",
        ran.out,
        ran.err
    );
    assert_eq!(desk.ok("simulate model -n 300 --out -").matches(",chart,").count(), 300);
    let check = desk.json("check model log.csv");
    assert!(check["model"]["lengths"].as_f64().unwrap() < 0.2, "{check}");
}

#[test]
fn a_case_still_ends_after_more_rounds_than_were_seen() {
    let desk = ward();
    let shown = desk.ok("show ward");
    let offered = shown.split("--set \"").skip(1).filter_map(|rest| rest.split_once('='));
    let decisions: BTreeSet<&str> = offered.map(|(decision, _)| decision).collect();
    assert!(!decisions.is_empty());
    for decision in decisions {
        let rows = desk.ok(&format!("simulate ward -n 100 --set '{decision}=9' --out -"));
        assert!(rows.lines().count() < 30_000, "{decision}");
    }
}

#[test]
fn a_result_that_only_a_first_test_records_does_not_foretell_it() {
    let case = |number: usize| match number % 5 {
        0 => format!("{number},test,high\n{number},treat,\n"),
        1 | 2 => format!("{number},test,low\n{number},home,\n"),
        _ => format!("{number},register,\n{number},home,\n"),
    };
    let log = format!("case,action,result\n{}", (0..1000).map(case).collect::<String>());
    let rows =
        fitted(log, "--context result --types 1").ok("simulate model --set result=high --out -");
    assert!((550..650).contains(&rows.matches(",test,").count()));
}
