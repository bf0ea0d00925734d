use rand::{RngExt, SeedableRng};

use crate::Desk;

fn fitted_ward() -> Desk {
    let desk = Desk::with_fixture("ward.csv");
    desk.ok("fit ward.csv --no-report");
    desk
}

#[test]
fn assign_agrees_with_fit_and_takes_an_edited_model() {
    let desk = fitted_ward();
    assert_eq!(desk.ok("assign ward ward.csv --out -"), desk.read("ward/assignments.csv"));
    let model = desk.read("ward/model.json");
    desk.write("renamed.json", model.replace("give → take vitals", "=together"));
    let renamed = desk.pipe("assign renamed.json ward.csv --out -", "");
    assert!(renamed.out.contains(",'=together,"));
    desk.write("edited.json", model.replacen("\"weight\": 144", "\"weight\": 10", 1));
    // The type opens on the line above its name.
    let line = model.lines().position(|line| line.contains("\"name\": \"give")).unwrap();
    for command in ["show", "predict", "simulate --out -"] {
        desk.ok(&format!("{command} edited.json"));
        desk.write("broken.json", model.replacen("\"weight\": 144", "\"weight\": -1", 1)).refuses(
            &format!("{command} broken.json"),
            1,
            &format!("broken.json: line {line}"),
        );
    }
}

#[test]
fn simulated_nurses_keep_their_counts_and_take_answers() {
    let desk = fitted_ward();
    let doses = |flags: &str| {
        let log = desk.ok(&format!("simulate ward -n 200 --type 1 --out -{flags}"));
        assert!(log.starts_with("case,action,type,time\n1,handover,give → take vitals,2024-03-0"));
        log.split("enter room")
            .skip(1)
            .map(|room| room.matches(",give,").count())
            .collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(doses(""), [2, 3, 4].into());
    assert_eq!(doses(" --set give=7"), [7].into());
    desk.refuses("simulate ward --out - --set chart=2", 1, "\"after give\"");
    desk.refuses("simulate ward --out - --type nobody", 1, "the types are");
    let mixed = desk.ok("simulate ward -n 1000 --type 1=1 --type 2=9 --out -");
    assert!((60..140).contains(&mixed.matches("handover,give").count()));
}

#[test]
fn show_predict_and_check_tell_what_the_model_knows() {
    let desk = fitted_ward();
    assert!(
        desk.ok("show ward")
            .contains("after give: back to scan until 2 to 4 rounds since enter room are done")
    );
    assert_eq!(desk.json("predict ward handover")["next"][0]["action"], "enter room");
    let check = desk.json("check ward ward.csv");
    let distance = |set: &str, what: &str| check[set][what].as_f64().unwrap();
    assert!(
        distance("model", "lengths") < 0.5 * distance("average_graph", "lengths")
            && distance("model", "waits") < 0.05
    );
}

/// Rounds in which a high acuity means checks, and the habit is which of two things comes first.
fn rounds(habits: usize) -> String {
    let (mut rng, mut log) =
        (rand_chacha::ChaCha8Rng::seed_from_u64(1), "case,action,acuity\n".to_owned());
    for case in 0..600 {
        let (high, habit) =
            (rng.random_bool(0.5), [["dose", "wash"], ["wash", "dose"]][case % habits]);
        for _ in 0..rng.random_range(4..8) {
            let check = rng.random_bool(if high { 0.95 } else { 0.05 }).then_some("check");
            for action in
                ["enter"].into_iter().chain(check).chain(["greet"]).chain(habit).chain(["leave"])
            {
                log += &format!("{case},{action},{}\n", if high { "high" } else { "low" });
            }
        }
    }
    log
}

#[test]
fn types_that_differ_only_by_an_input_are_one_type() {
    for habits in [1, 2] {
        let desk = Desk::new();
        desk.write("log.csv", rounds(habits));
        let types = |flags: &str| {
            desk.json(&format!("fit log.csv --no-report {flags}"))["types"]
                .as_array()
                .unwrap()
                .len()
        };
        assert_eq!(
            (types("--out plain"), types("--out model --context acuity")),
            (2 * habits, habits)
        );
        assert!(desk.ok("show model").contains("after enter: what comes next depends on acuity"));
        assert_eq!(desk.ok("assign model log.csv --out -"), desk.read("model/assignments.csv"));
        let checks = |acuity: &str| {
            desk.ok(&format!("simulate model --set acuity={acuity} --out -"))
                .matches(",check,")
                .count()
        };
        assert!(checks("high") > 10 * checks("low"));
        assert!(
            desk.pipe("assign model - --out -", "case,action\n1,enter\n")
                .err
                .contains("no column \"acuity\"")
        );
    }
}

#[test]
fn the_report_is_made_again_after_a_rename() {
    let desk = Desk::with_fixture("ward.csv");
    desk.ok("fit ward.csv --describe habit");
    let page = desk.read("ward/report.html");
    assert!(
        page.contains("<h1>2 behavior types in ward.csv</h1>")
            && page.contains("ethogram fit ward.csv --describe habit")
    );
    desk.write(
        "renamed.json",
        desk.read("ward/model.json").replace("give → take vitals", "</script><b>"),
    );
    let again = desk.ok("report renamed.json ward.csv --out -");
    assert!(
        again.contains("&lt;/script&gt;&lt;b&gt;")
            && !again.contains("</script><b>")
            && again.contains("while the evidence rose")
    );
    let other = desk.pipe("report ward - --out -", "case,action\n1,a\n1,give\n").out;
    assert!(
        other.contains("found in another log")
            && other.contains("1 of this log's 2 events")
            && !other.contains("How stable")
    );
    desk.ok("fit ward.csv --out ward --force --no-report");
    assert!(!desk.path("ward/report.html").exists(), "an old page would describe another result");
    for command in ["graph ward.csv", "show renamed.json"] {
        assert!(
            desk.ok(&format!("{command} --format svg")).starts_with("<svg")
                && desk.ok(&format!("{command} --format dot")).starts_with("digraph")
        );
    }
}
