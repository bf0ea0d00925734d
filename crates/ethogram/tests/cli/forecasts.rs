//! Forecasts agree with what can be worked out by hand, and with running the cases on.

use std::collections::BTreeMap;
use std::fmt::Write;

use ethogram::graph::{LocalTime, seeded};
use rand::RngExt;

use crate::Desk;

const HOUR: f64 = 3600.0;

/// An order is paid after an hour or canceled after a day. One that is paid may be checked many times.
const SHOP: &str = r#"{"format_version": 2, "types": [{"name": "order", "weight": 1,
    "actions": ["order", "pay", "cancel", "check", "ship"],
    "edges": [
        {"from": null, "to": "order", "weight": 1},
        {"from": "order", "to": "pay", "weight": 3, "waits": [[3600, 1]]},
        {"from": "order", "to": "cancel", "weight": 1, "waits": [[86400, 1]]},
        {"from": "pay", "to": "check", "weight": 1, "waits": [[0, 1]]},
        {"from": "check", "to": "check", "weight": 2, "waits": [[0, 1]]},
        {"from": "check", "to": "ship", "weight": 1, "waits": [[7200, 1]]},
        {"from": "check", "to": "cancel", "weight": 1, "waits": [[7200, 1]]},
        {"from": "ship", "to": null, "weight": 1},
        {"from": "cancel", "to": null, "weight": 1}]}]}"#;

type Row = BTreeMap<String, String>;

fn rows(csv: &str) -> Vec<Row> {
    let mut lines = csv.lines().map(|line| line.split(',').map(str::to_owned));
    let header: Vec<String> = lines.next().unwrap().collect();
    lines.map(|cells| header.iter().cloned().zip(cells).collect()).collect()
}

fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, allowed: f64) {
    assert!((found - expected).abs() <= allowed, "{found} is not within {allowed} of {expected}");
}

fn shop() -> Desk {
    let desk = Desk::new();
    let log = "case,action,time\nnew,order,2024-03-01 11:59\nslow,order,2024-03-01 06:00\n\
        done,order,2024-02-01 06:00\ndone,cancel,2024-02-02 06:00\n";
    desk.write("shop.json", SHOP).write("today.csv", log);
    desk
}

#[test]
fn a_plain_chain_is_forecast_as_by_hand() {
    let line = "forecast shop.json today.csv --outcome ship --as-of '2024-03-01 12:00' --out -";
    let [new, slow, done] = <[Row; 3]>::try_from(rows(&shop().ok(line))).unwrap();
    assert_eq!([&new["next"], &slow["next"], &done["next"]], ["pay", "cancel", ""]);
    assert_near(number(&new, "next_probability"), 0.75, 0.005);
    assert_near(number(&new, "reaches ship"), 0.375, 0.003);
    assert_near(number(&new, "remaining"), 3.0 * HOUR, 0.2 * HOUR);
    assert_near(number(&new, "remaining_high"), 24.0 * HOUR, HOUR);
    // Six silent hours rule a payment out.
    assert_near(number(&slow, "reaches ship"), 0.0, 0.003);
    assert_near(number(&slow, "remaining"), 18.0 * HOUR, 0.5 * HOUR);
    assert_eq!(
        ["next_probability", "remaining_high", "reaches ship"].map(|name| number(&done, name)),
        [1.0, 0.0, 0.0]
    );
}

#[test]
fn open_cases_are_run_on_from_where_they_stand() {
    let line = "simulate shop.json --continue today.csv --as-of '2024-03-01 12:00' --out -";
    let events = rows(&shop().ok(line));
    let of = |case: &str| events.iter().filter(|row| row["case"] == case).collect::<Vec<_>>();
    assert_eq!((of("slow").len(), &*of("slow")[0]["action"], of("done").len()), (1, "cancel", 0));
    assert!(events.iter().all(|row| &*row["time"] > "2024-03-01T12:00"));
    let more = rows(&shop().ok(&format!("{line} -n 2")));
    assert_eq!((&more[..events.len()], &*more[more.len() - 1]["case"]), (&events[..], "new 2"));
    assert_eq!(more[events.len()]["time"], "2024-03-01T12:00:00Z");
}

/// The plain twin of looking a case up among simulated ones.
#[test]
fn forecasts_agree_with_running_the_same_case_on_many_times() {
    const COPIES: usize = 2000;
    let desk = Desk::with_fixture("ward.csv");
    desk.ok("fit ward.csv --out ward --no-report");
    let ward = desk.read("ward.csv");
    for events in [2, 14, 27] {
        let mut log = String::from("case,action,time,habit,shift\n");
        for (copy, line) in (0..COPIES)
            .flat_map(|copy| ward.lines().skip(1).take(events).map(move |line| (copy, line)))
        {
            writeln!(log, "{copy},{}", line.split_once(',').unwrap().1).unwrap();
        }
        desk.write("running.csv", &log);
        let forecast =
            &rows(&desk.ok("forecast ward running.csv --outcome 'check dose' --out -"))[0];
        let seconds = |time: &str| LocalTime::parse(time, 0).unwrap().seconds();
        let now = seconds(&rows(&log)[events - 1]["time"]);
        let mut futures = BTreeMap::<String, (f64, bool)>::new();
        for row in rows(&desk.ok("simulate ward --continue running.csv --out -")) {
            let future = futures.entry(row["case"].clone()).or_default();
            *future = (seconds(&row["time"]) - now, future.1 || row["action"] == "check dose");
        }
        let share = |holds: &dyn Fn(&(f64, bool)) -> bool| {
            futures.values().filter(|own| holds(own)).count() as f64 / COPIES as f64
        };
        assert_near(share(&|own| own.1), number(forecast, "reaches check dose"), 0.1);
        for (column, below) in [("remaining_low", 0.1), ("remaining", 0.5), ("remaining_high", 0.9)]
        {
            assert_near(share(&|own| own.0 <= number(forecast, column)), below, 0.08);
        }
    }
}

#[test]
fn a_replay_sees_only_the_past_and_marks_the_odd_step() {
    let desk = Desk::with_fixture("ward.csv");
    desk.ok("fit ward.csv --out ward --no-report");
    let ward = desk.read("ward.csv");
    let first = |lines: usize| ward.lines().take(1 + lines).collect::<Vec<_>>().join("\n");
    desk.write("short.csv", first(6))
        .write("long.csv", first(200).replacen(",give,", ",chart,", 1));
    let replay = |log: &str| {
        rows(&desk.ok(&format!("forecast ward {log} --each-step --outcome chart --out -")))
    };
    let (short, long) = (replay("short.csv"), replay("long.csv"));
    let odd = long.iter().position(|row| number(row, "surprise") > 8.0).unwrap();
    assert_eq!((long.len(), &*long[odd]["next"], &short[..odd]), (200, "give", &long[..odd]));
}

#[test]
fn forecasts_follow_what_has_changed_lately() {
    let fitted = |changes: bool| {
        let (mut rng, mut log) = (seeded(3), String::from("case,action,time\n"));
        for case in 0..2000 {
            let late = changes && case >= 1500;
            let approved = rng.random_bool(if late { 0.2 } else { 0.8 });
            let began = 1.7e9 + 2.0 * HOUR * f64::from(case);
            let decided = began + (0.5 + rng.random::<f64>()) * if late { 600.0 } else { 200.0 };
            let [began, decided] = [began, decided].map(LocalTime::from_seconds);
            writeln!(
                log,
                "{case},apply,{began}\n{case},{},{decided}",
                if approved { "approve" } else { "decline" }
            )
            .unwrap();
        }
        let desk = Desk::new();
        desk.write("log.csv", log).ok("fit log.csv --types 1 --out model --no-report");
        (desk.json("predict model apply --outcome approve"), desk.ok("show model"))
    };
    let (changed, shown) = fitted(true);
    assert_near(changed["reaches"][0]["probability"].as_f64().unwrap(), 0.2, 0.07);
    assert_near(changed["remaining"]["median"].as_f64().unwrap(), 600.0, 100.0);
    assert!(shown.contains("lately, apply → decline: taken ×"), "{shown}");
    let (steady, shown) = fitted(false);
    assert_near(steady["reaches"][0]["probability"].as_f64().unwrap(), 0.8, 0.03);
    assert!(!shown.contains("lately"), "{shown}");
}

#[test]
fn predict_takes_inputs() {
    let desk = Desk::new();
    let case = |id: usize| {
        format!(
            "{id},look,{0}\n{id},{1},{0}\n",
            ["gold", "basic"][id % 2],
            ["buy", "leave"][id % 2]
        )
    };
    desk.write("log.csv", format!("case,action,plan\n{}", (0..200).map(case).collect::<String>()));
    desk.ok("fit log.csv --context plan --out model --no-report");
    assert_eq!(desk.json("predict model look --set plan=gold")["next"][0]["action"], "buy");
    assert!(
        desk.json("predict model --set Plan=basic --outcome buy")["reaches"][0]["probability"]
            .as_f64()
            < Some(0.05)
    );
    desk.refuses("predict model look", 0, "not known (plan)");
    desk.refuses("predict model look --set age=3", 1, "these can: \"plan\"");
}

#[test]
fn what_cannot_be_forecast_is_named() {
    let desk = shop();
    desk.write("plain.csv", "case,action\n1,order\n1,pay\n2,order\n2,lost\n");
    desk.ok("fit plain.csv --out untimed --no-report");
    desk.refuses("forecast untimed plain.csv --out -", 0, "the model has no times");
    desk.refuses("forecast shop.json plain.csv --out -", 0, "the log has no times");
    desk.refuses("forecast shop.json today.csv --outcome shi --out -", 1, "there are \"ship\", ");
    desk.refuses("forecast shop.json today.csv --outcome pay --outcome pay --out -", 1, "twice");
    desk.refuses("simulate shop.json --finished --out -", 2, "--continue");
    // With no times, a case may still go on.
    assert_eq!(rows(&desk.ok("forecast shop.json plain.csv --out -"))[0]["next"], "check");
}

#[test]
fn a_case_that_stalls_where_none_ends_is_pointed_out() {
    let desk = Desk::with_fixture("ward.csv");
    desk.ok("fit ward.csv --out ward --no-report");
    desk.write("run.csv", desk.read("ward.csv").lines().take(10).collect::<Vec<_>>().join("\n"));
    desk.refuses(
        "forecast ward run.csv --as-of 2024-03-02 --out -",
        0,
        "1 of the cases (first: \"round-001\") stopped",
    );
}

#[test]
fn cases_that_are_too_long_to_forecast_still_have_a_next_action() {
    let desk = Desk::new();
    desk.write("model.json", r#"{"format_version": 2, "types": [{"name": "clock", "weight": 1, "actions": ["tick"],
      "edges": [{"from": null, "to": "tick", "weight": 1}, {"from": "tick", "to": null, "weight": 1},
        {"from": "tick", "to": "tick", "weight": 1e9, "waits": [[1, 1]]}]}]}"#);
    assert!(desk.ok("predict model.json tick").contains("tick"));
    desk.write(
        "log.csv",
        "case,action,time\n1,tick,2024-03-01 08:00:00\n1,tick,2024-03-01 08:00:01\n",
    );
    desk.refuses("forecast model.json log.csv --out -", 1, "none that long can be forecast");
}
