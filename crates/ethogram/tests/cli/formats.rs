//! One stored file of each format version. They are never written again: every release must open them.

use std::fs::{self, File};

use ethogram::heuristics::tiles::Training;
use ethogram::puzzle::{Board, Budget, Puzzle, TableSize, Tables};

use crate::{Desk, workspace};

fn stored(name: &str) -> Vec<u8> {
    fs::read(workspace().join("fixtures/formats").join(name)).unwrap()
}

/// The columns `case`, `type` and `probability`.
fn places(assignments: &str) -> Vec<Vec<&str>> {
    assignments.lines().map(|line| line.split(',').take(3).collect()).collect()
}

#[test]
fn model_version_1_opens_whole_and_assigns_as_it_did() {
    let desk = Desk::with_fixture("ward.csv");
    let old = String::from_utf8(stored("model-v1.json")).unwrap();
    desk.write("old.json", &old);
    desk.write("saved.json", ethogram::load(desk.path("old.json")).unwrap().to_json());
    desk.write(
        "edited.json",
        desk.read("saved.json").replace("\"weight\": 144,\n", "\"weight\": 1,\n"),
    );
    let placed = String::from_utf8(stored("model-v1.assignments.csv")).unwrap();
    for model in ["old.json", "saved.json", "edited.json"] {
        assert_eq!(places(&desk.ok(&format!("assign {model} ward.csv --out -"))), places(&placed));
    }

    let [old, saved] = [old, desk.read("saved.json")].map(|text| json(&text));
    assert_eq!(saved["placed_by"], "version_1_mixture");
    assert_eq!(saved["origin"], old["classifier"]["origin"]);
    for (old, saved) in
        old["types"].as_array().unwrap().iter().zip(saved["types"].as_array().unwrap())
    {
        assert!(old.as_object().unwrap().iter().all(|(field, value)| saved[field] == *value));
    }
}

#[test]
fn model_version_2_opens_whole_and_assigns_as_it_did() {
    let desk = Desk::with_fixture("ward.csv");
    let [model, placed] = ["model-v2.json", "model-v2.assignments.csv"]
        .map(|name| String::from_utf8(stored(name)).unwrap());
    desk.write("model.json", &model);
    assert_eq!(places(&desk.ok("assign model.json ward.csv --out -")), places(&placed));
    assert_eq!(json(&ethogram::load(desk.path("model.json")).unwrap().to_json()), json(&model));
}

fn json(text: &str) -> serde_json::Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn model_version_1_that_was_edited_is_placed_by_its_models() {
    let old = String::from_utf8(stored("model-v1.json")).unwrap();
    let edited =
        ethogram::Population::from_json(&old.replacen("\"weight\": 144", "\"weight\": 9", 1));
    assert_eq!(json(&edited.unwrap().to_json())["placed_by"], "models");
}

#[test]
fn mixture_and_weights_version_1_guide_a_search() {
    let desk = Desk::new();
    for name in ["mixture-v1.json", "network-v1.weights"] {
        desk.write(name, stored(name));
        let solution =
            desk.json(&format!("puzzle solve 4,5,0/1,2,3 --search astar --heuristic {name}"));
        assert_eq!(solution["length"], 21, "{name}");
    }
}

#[test]
fn tables_version_1_solve() {
    let board: Board = "4 5 0/1 2 3".parse().unwrap();
    let puzzle = Puzzle::new(Board::blank_last(board.size()));
    let tables =
        Tables::read(&puzzle, TableSize::Large, &stored("large-2x3-blank0-v1.tables")[..]).unwrap();
    assert_eq!(tables.solve(&board, &Budget::default()).moves.unwrap().len(), 21);
}

#[test]
fn checkpoint_version_1_resumes() {
    let file = File::open(workspace().join("fixtures/formats/network-v1.checkpoint.gz")).unwrap();
    let mut training = Training::new("2x2".parse().unwrap(), 100, 0);
    training.resume(&std::io::read_to_string(flate2::read::GzDecoder::new(file)).unwrap()).unwrap();
    assert!(training.steps_taken() > 0);
}

#[test]
fn a_timed_model_of_version_2_opens_whole() {
    let text =
        fs::read_to_string(workspace().join("fixtures/formats/model-v2-timed.json")).unwrap();
    let saved = ethogram::Population::from_json(&text).unwrap().to_json();
    let [before, after] =
        [&text, &saved].map(|own| serde_json::from_str::<serde_json::Value>(own).unwrap());
    assert_eq!(before, after);
    let simulated = Desk::new().write("model.json", text).ok("simulate model.json -n 1 --out -");
    assert!(simulated.contains("1,pay,claim,2024-01-22T02:30:00+01:00"), "{simulated}");
}
