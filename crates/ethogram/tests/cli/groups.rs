//! Groups that the user gives: `compare`, `fit --by` and `--describe`.

use std::fmt::Write;

use ethogram::Observations;
use ethogram::graph::{Column, LocalTime, seeded};
use rand::RngExt;

use crate::Desk;

const DAY: f64 = 86_400.0;

/// Visits from January to April 2024. Team red buys more often, and since March all take longer to pay.
fn visits() -> Desk {
    let (mut rng, mut log) = (seeded(4), String::from("case,action,time,team,joined\n"));
    for case in 0..1200 {
        let (team, mut time) =
            (["red", "blue", "blue"][case % 3], 1_704_067_200.0 + case as f64 * DAY / 10.0);
        let mut steps = vec![("look", 0.0), ("cart", 30.0)];
        if rng.random_bool(if team == "red" { 0.6 } else { 0.3 }) {
            steps.push(("<b>pay</b>", if case >= 600 { 600.0 } else { 300.0 }));
        }
        for (action, wait) in steps {
            time += wait * (0.5 + rng.random::<f64>());
            writeln!(
                log,
                "{case},{action},{},{team},{}/{}/2023",
                LocalTime::from_seconds(time),
                1 + case % 28,
                1 + case % 12
            )
            .unwrap();
        }
    }
    let desk = Desk::new();
    desk.write("log.csv", log);
    desk
}

#[test]
fn a_difference_has_its_size_and_interval() {
    let found = visits().json("compare log.csv --by team");
    let choice = found["differences"]
        .as_array()
        .unwrap()
        .iter()
        .find(|own| own["respect"] == "choice")
        .unwrap();
    assert_eq!([&choice["group"], &choice["from"], &choice["to"]], ["red", "cart", "<b>pay</b>"]);
    let [low, high] = [0, 1].map(|end| choice["interval"][end].as_f64().unwrap());
    assert!(low < 0.3 && 0.3 < high && high - low < 0.13, "{choice}");
    assert_eq!(found["groups"][1]["cases"], 400);
}

#[test]
fn a_group_can_be_a_period_or_doing_an_action() {
    let desk = visits();
    let since = &desk.json("compare log.csv --by began:2024-03")["differences"][0];
    assert_eq!(
        [&since["group"], &since["respect"], &since["from"]],
        ["from 2024-03", "wait", "cart"]
    );
    assert!((since["size"].as_f64().unwrap() - 300.0).abs() < 40.0, "{since}");
    assert_eq!(desk.json("compare log.csv --by began:month")["groups"][3]["name"], "2024-04");

    let buyers = desk.json("compare log.csv --by 'does:<b>pay</b>'");
    assert_eq!(buyers["groups"][0]["name"], "with <b>pay</b>");
    assert!(buyers["differences"].as_array().unwrap().iter().all(|own| own["to"] != "<b>pay</b>"));
    let described = desk.ok("fit log.csv --describe 'joined,began:quarter,does:cart' --no-report");
    assert!(
        ["2023-Q4", "2024-Q2", "with cart"].iter().all(|label| described.contains(label)),
        "{described}"
    );
}

#[test]
fn cases_that_the_export_cuts_short_are_no_change() {
    let (mut rng, mut log) = (seeded(5), String::from("case,action,time\n"));
    for case in 0..4000 {
        let mut day = f64::from(case) / 40.0;
        for action in ["open", "review", "close"] {
            if day < 100.0 {
                writeln!(
                    log,
                    "{case},{action},{}",
                    LocalTime::from_seconds(1_704_067_200.0 + day * DAY)
                )
                .unwrap();
            }
            day += 20.0 * rng.random::<f64>();
        }
    }
    let desk = Desk::new();
    let found = desk.write("log.csv", log).json("compare log.csv --by began:2024-03-01");
    assert_eq!(found["differences"], serde_json::json!([]));
    desk.refuses("compare log.csv --by began:2024-03-01", 0, "too close to the export");
}

/// Each person keeps to one action, so events that were counted one by one would always differ.
#[test]
fn random_groups_of_people_with_habits_seldom_differ() {
    let mut rng = seeded(6);
    let mut differ = || {
        let person = |_| {
            let (favorite, length) = (rng.random_range(0..12), rng.random_range(1..60));
            (0..length)
                .map(|_| {
                    if rng.random_bool(0.7) { favorite } else { rng.random_range(0..12) }
                        .to_string()
                })
                .collect::<Vec<_>>()
        };
        let people = Observations::from_sequences((0..150).map(person)).unwrap();
        let grouped = people.with_groups(Column::new(
            "team",
            (0..150).map(|case| if case < 12 { "a" } else { "b" }),
        ));
        !ethogram::compare(&grouped.unwrap(), Default::default()).unwrap().differences.is_empty()
    };
    assert!((0..100).filter(|_| differ()).count() <= 9);
}

#[test]
fn the_page_draws_the_difference_and_keeps_names_as_text() {
    let desk = visits();
    desk.ok("compare log.csv --by team --out page.html");
    let page = desk.read("page.html");
    assert!(
        page.contains("data-difference=\"0.")
            && page.contains("data-difference=\"-0.")
            && !page.contains("<b>pay"),
        "{page}"
    );
    desk.refuses("compare log.csv --by team --out page.html", 1, "--force");
}

#[test]
fn fitted_cases_stay_in_their_groups() {
    let desk = visits();
    desk.write("log.csv", desk.read("log.csv").replacen(",red,", ",Red,", 1));
    let fit = desk.json("fit log.csv --by team --out teams");
    assert_eq!([&fit["types"][0]["name"], &fit["types"][1]["name"]], ["blue", "red"]);
    let placed = desk.read("teams/assignments.csv");
    assert!(
        placed
            .lines()
            .skip(1)
            .enumerate()
            .all(|(case, line)| line.contains(",red,") == (case % 3 == 0))
    );
    assert!(desk.read("teams/report.html").contains("the groups that were given"));
    assert_eq!(
        desk.json("predict teams look cart '<b>pay</b>'")["types"].as_array().unwrap().len(),
        2
    );
    assert!(desk.ok("simulate teams --type red -n 1 --out -").contains(",look,red,"));
}

#[test]
fn groups_that_cannot_be_used_are_refused_with_the_cause() {
    let desk = visits();
    desk.write("few.csv", "case,action,team\n1,a,x\n2,b,x\n3,a,y\n");
    for command in ["compare", "fit"] {
        for (arguments, cause) in [
            ("log.csv --by action", "changes within a case"),
            ("log.csv --by time", "began:month"),
            ("log.csv --by case", "1200 groups"),
            ("log.csv --by does:look", "one group"),
            ("log.csv --by does:buy", "no action \"buy\""),
            ("log.csv --by began:soon", "quarter"),
            ("few.csv --case case --by team", "the group \"y\" has only the case \"3\""),
            ("few.csv --case case --by began:month", "no dates"),
        ] {
            desk.refuses(&format!("{command} {arguments}"), 1, cause);
        }
    }
    desk.refuses("fit log.csv --by team --types 2", 2, "--types");
}
