//! A model remembers how its log was read.

use crate::Desk;

/// Six users, each with three sessions of three events.
fn clicks() -> Desk {
    let mut log = String::from("who,what,at,live\n");
    for user in 0..6 {
        for day in 1..=3 {
            for (minute, page) in ["Home", "Read", "Leave"].iter().enumerate() {
                log += &format!("u{user},{page},2024-01-0{day} 09:0{minute},{}\n", user == 0);
            }
        }
    }
    let desk = Desk::new();
    desk.write("log.csv", log);
    desk.ok("fit log.csv --case who --action what --session-gap 30m --ignore-case --open live --no-report --out m");
    desk
}

fn cases(assignments: &str) -> Vec<&str> {
    assignments.lines().skip(1).filter_map(|line| line.split(',').next()).collect()
}

#[test]
fn the_same_log_gives_the_same_cases_with_no_flags() {
    let desk = clicks();
    let ran = desk.pipe("assign m log.csv --out -", "");
    assert_eq!(ran.out, desk.read("m/assignments.csv"));
    assert_eq!(cases(&ran.out).len(), 18);
    assert!(
        ran.err.contains("cut at pauses over 30m as in the model")
            && ran.err.contains("open: \"live\""),
        "{}",
        ran.err
    );
    for command in ["check m log.csv", "report m log.csv --out r.html"] {
        assert!(desk.pipe(command, "").err.contains("54 events in 18 cases"), "{command}");
    }
    assert_eq!(cases(&desk.ok("assign m log.csv --session-gap none --out -")).len(), 6);
    desk.refuses(
        "assign m log.csv --forget-reading --out -",
        1,
        "with --case NAME and --action NAME",
    );
    desk.ok("simulate m -n 2 --out agents.csv");
    assert_eq!(cases(&desk.ok("assign m agents.csv --out -")), ["1", "2"]);
}

#[test]
fn check_takes_the_models_spellings() {
    let desk = clicks();
    desk.write("loud.csv", desk.read("log.csv").replace("Read", "READ"));
    let same = desk.json("check m log.csv");
    assert_eq!(desk.json("check m loud.csv"), same);
    assert_ne!(desk.json("check m loud.csv --no-ignore-case"), same);
}

#[test]
fn facts_of_one_export_are_not_remembered() {
    let desk = clicks();
    desk.ok(
        "fit log.csv --case who --action what --finished --as-of 2024-02-01 --no-report --out n",
    );
    let model: serde_json::Value = serde_json::from_str(&desk.read("n/model.json")).unwrap();
    assert_eq!(
        model["reading"],
        serde_json::json!({"case": ["who"], "action": "what", "time": ["at"]})
    );
    desk.refuses(
        "assign m log.csv --as-of 2024-01-02 --out -",
        1,
        "a later time with --as-of TIME",
    );
    desk.refuses("assign m log.csv --open live --finished --out -", 2, "cannot be used with");
    desk.refuses("check m log.csv --open who", 1, "line 2: \"u0\" does not say");
}

#[test]
fn a_damaged_reading_is_refused_until_it_is_forgotten() {
    let desk = clicks();
    desk.write("m/model.json", desk.read("m/model.json").replace("\"30m\"", "30"));
    desk.refuses(
        "check m log.csv",
        1,
        "model.json: the model's \"reading\" is damaged: in \"session_gap\"",
    );
    desk.refuses("assign m log.csv --out -", 1, "--forget-reading");
    desk.ok("assign m log.csv --forget-reading --case who --action what --out -");
}
