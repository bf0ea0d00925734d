//! A file edited by hand is read, or refused with its place and cause.

use ethogram_graph::{ActionId, Population, Scorer};

const FILE: &str = r#"{
  "format_version": 1,
  "types": [
    {
      "name": "guard",
      "weight": 4,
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
  ],
  "classifier": null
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
        ("\"weight\": 12", "\"weight\": -1", 15, "weight -1"),
        ("\"weight\": 12", "\"weight\": \"many\"", 15, "invalid type"),
        ("\"weight\": 12", "\"wieght\": 12", 15, "wieght"),
        ("\"to\": \"end\"", "\"to\": \"rest\"", 14, "unknown action \"rest\""),
        ("\"to\": \"end\", ", "", 14, "missing field `to`"),
        ("\"to\": \"end\"", "\"to\": \"patrol\"", 15, "listed twice"),
        ("\"to\": null", "\"to\": \"end\"", 4, "the end cannot be reached from \"end\""),
        ("\"from\": null", "\"from\": \"end\"", 4, "no edge leaves the start"),
        ("\"guard\"", "\" \"", 4, "name is empty"),
        ("12}", "12},", 16, "expected value"),
    ] {
        let error = edited(old, new).unwrap_err();
        assert!(error.starts_with(&format!("line {line}:")) && error.contains(cause), "{error}");
    }
}

#[test]
fn a_newer_format_is_refused_before_its_fields_are_read() {
    let error = edited("1,\n  \"types\"", "2,\n  \"kinds\"").unwrap_err();
    assert!(error.contains("version 2") && error.contains("upgrade"), "{error}");
}

#[test]
fn the_fingerprint_ignores_names_but_not_weights() {
    let fingerprint = |old, new| edited(old, new).unwrap().fingerprint();
    assert_eq!(fingerprint("guard", "guard"), fingerprint("guard", "sentry"));
    assert_ne!(fingerprint("12", "12"), fingerprint("12", "13"));
}

#[test]
fn an_unknown_action_is_surprising_but_possible() {
    let population = Population::from_json(FILE).unwrap();
    let [end, patrol, unknown] = [0, 1, 2].map(ActionId::new);
    let scorer = Scorer::new(&population);
    let (usual, odd) = (scorer.score(&[patrol, end]), scorer.score(&[unknown, end]));
    assert!(odd.surprise.is_finite() && odd.surprise > 2.0 * usual.surprise);
}
