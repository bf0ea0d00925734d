//! What `fit` says of the types that it found.

use rand::RngExt;
use serde_json::Value;

use crate::Desk;

/// Fits a table of 400 cases of two kinds, whose events are each an action and the seconds before it.
fn fitted(flags: &str, mut case: impl FnMut(usize) -> Vec<(String, u32)>) -> (Desk, Value) {
    let mut log = String::from("case,action,time\n");
    for number in 0..400 {
        let mut time = 1_700_000_000 + 100_000 * number as u32;
        for (action, wait) in case(number % 2) {
            time += wait;
            log += &format!("{number},{action},{time}\n");
        }
    }
    let desk = Desk::new();
    desk.write("log.csv", log);
    let json = desk.ok(&format!("fit log.csv --finished --no-report --json --out fit {flags}"));
    (desk, serde_json::from_str(&json).unwrap())
}

fn names(fit: &Value) -> Vec<&str> {
    let types = fit["types"].as_array().unwrap().iter();
    let mut names: Vec<_> = types.map(|kind| kind["name"].as_str().unwrap()).collect();
    names.sort_unstable();
    names
}

#[test]
fn a_name_is_true_of_most_cases_and_of_the_typical_one() {
    let mut rng = ethogram::graph::seeded(1);
    let mut first = true;
    let (_, fit) = fitted("--types 2", |kind| {
        let mut actions: Vec<String> =
            (0..12).map(|_| format!("page {}", rng.random_range(0..3) + kind)).collect();
        // One case does this so often that the type's graph is full of it.
        actions.extend(vec!["spam".to_owned(); 3000 * usize::from(std::mem::take(&mut first))]);
        actions.into_iter().map(|action| (action, 5)).collect()
    });
    assert_eq!(names(&fit), ["page 0", "page 3"]);
    for kind in fit["types"].as_array().unwrap() {
        assert!(kind["typical"].as_array().unwrap().contains(&kind["name"]));
        assert!(kind["stability"].as_f64() > Some(0.9));
    }
    assert!(fit["evidence"]["bits"].as_f64() > Some(1.0));
}

#[test]
fn fast_and_slow_are_named_so_unless_pace_is_left_out() {
    let mut rng = ethogram::graph::seeded(2);
    let mut player = |kind: usize| -> Vec<_> {
        let step =
            |_| (format!("move {}", rng.random_range(0..4)), rng.random_range(2..6) * [1, 9][kind]);
        (0..20).map(step).collect()
    };
    let (desk, fit) = fitted("", &mut player);
    assert!(names(&fit)[0].starts_with("fast") && names(&fit)[1].starts_with("slow"), "{fit}");
    let printed = desk.ok("fit log.csv --finished --no-report");
    assert!(printed.starts_with("2 types: distinct groups") && printed.contains("; stable ("));
    assert_eq!(names(&fitted("--no-pace", &mut player).1), ["everyone"]);
}

#[test]
fn every_chance_is_given_on_request() {
    let desk = Desk::with_fixture("ward.csv");
    desk.ok("fit ward.csv --no-report");
    let table = desk.ok("assign ward ward.csv --chances --out -");
    let mut rows = table.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let header = rows.next().unwrap();
    assert_eq!(header.len(), 7);
    for row in rows {
        let own = header.iter().position(|name| *name == format!("chance of {}", row[1])).unwrap();
        let sum: f64 = row[5..].iter().map(|chance| chance.parse::<f64>().unwrap()).sum();
        assert!(row[own] == row[2] && (sum - 1.0).abs() < 1e-4);
    }
}

#[test]
fn one_date_far_after_the_rest_is_pointed_out() {
    let desk = Desk::with_fixture("ward.csv");
    let ward = desk.read("ward.csv");
    let (rows, last) = ward.trim_end().rsplit_once('\n').unwrap();
    desk.write("slip.csv", format!("{rows}\n{}\n", last.replace(",202", ",204")));
    let note =
        |log: &str| desk.pipe(&format!("fit {log} --no-report"), "").err.contains("far later");
    assert!(note("slip.csv") && !note("ward.csv"));
}
