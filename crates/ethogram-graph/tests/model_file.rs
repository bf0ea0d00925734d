//! A file edited by hand is read, or refused with its place and cause.

use ethogram_graph::{Observations, Population, Scorer};

const FILE: &str = r#"{
  "format_version": 2,
  "placed_by": "models",
  "types": [
    {
      "name": "guard",
      "weight": 4,
      "counted": true,
      "actions": [
        "end",
        "patrol"
      ],
      "edges": [
        {"from": null, "to": "patrol", "weight": 4},
        {"from": "end", "to": null, "weight": 4},
        {"from": "patrol", "to": "end", "weight": 4},
        {"from": "patrol", "to": "patrol", "weight": 12}
      ]
    }
  ]
}
"#;

fn edited(old: &str, new: &str) -> Result<Population, String> {
    assert!(FILE.contains(old));
    Population::from_json(&FILE.replacen(old, new, 1)).map_err(|error| error.to_string())
}

#[test]
fn the_file_is_written_back_as_it_was() {
    assert_eq!(Population::from_json(FILE).unwrap().to_json(), FILE);
    assert_eq!(Population::from_json(&format!("\u{feff}{FILE}")).unwrap().to_json(), FILE);
}

#[test]
fn faults_are_named_with_their_line() {
    for (old, new, line, cause) in [
        ("\"weight\": 12", "\"weight\": -1", 17, "weight -1"),
        ("\"weight\": 12", "\"weight\": \"many\"", 17, "invalid type"),
        ("\"weight\": 12", "\"wieght\": 12", 17, "wieght"),
        ("\"to\": \"end\"", "\"to\": \"rest\"", 16, "unknown action \"rest\""),
        ("\"to\": \"end\", ", "", 16, "missing field `to`"),
        ("\"to\": \"end\"", "\"to\": \"patrol\"", 17, "listed twice"),
        ("\"to\": null", "\"to\": \"end\"", 5, "the end cannot be reached from \"end\""),
        ("\"from\": null", "\"from\": \"end\"", 5, "no edge leaves the start"),
        ("\"guard\"", "\" \"", 5, "name is empty"),
        ("12}", "12},", 18, "expected value"),
    ] {
        let error = edited(old, new).unwrap_err();
        let names_it = |own: &str| own.starts_with(&format!("line {line}:")) && own.contains(cause);
        assert!(error.lines().any(names_it), "{error}");
    }
}

#[test]
fn a_newer_format_is_refused_before_its_fields_are_read() {
    let error = edited("2,\n  \"placed_by\"", "3,\n  \"kinds\"").unwrap_err();
    assert!(error.contains("version 3") && error.contains("upgrade"), "{error}");
}

#[test]
fn an_unknown_action_is_surprising_but_possible() {
    let population = Population::from_json(FILE).unwrap();
    let observations = Observations::from_sequences([["patrol", "end"], ["nap", "end"]]).unwrap();
    let mut surprises = Vec::new();
    Scorer::new(&population)
        .on(&observations)
        .score(&[0, 1, 2], |_, score| surprises.push(score.surprise));
    assert!(surprises.len() == 2 && surprises[1].is_finite() && surprises[1] > 2.0 * surprises[0]);
}

#[test]
fn only_counts_are_doubted_when_they_are_small() {
    let ending = |counted| {
        let population = edited("\"counted\": true", counted).unwrap();
        let beginning = ["patrol", "end"].map(|name| population.actions().id(name));
        Scorer::new(&population).forecast(&beginning).next[0].1
    };
    assert!(ending("\"counted\": true") < 0.8 && ending("\"counted\": false") > 0.99);
}
