//! The commands and examples in the docs.

use std::fs;
use std::path::PathBuf;

use crate::{Desk, workspace};

fn files_in(folder: &str) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(workspace().join(folder)).unwrap().map(|entry| entry.unwrap().path())
}

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let pages = files_in("docs").filter(|path| path.extension().is_some_and(|kind| kind == "md"));
    pages
        .chain([workspace().join("README.md")])
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
}

/// Each fenced block's language and text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

/// A page's commands run in order, in one folder. Those marked `sh slow` only have their flags checked.
/// A `text` block right after them must be part of what they print.
#[test]
fn every_command_works() {
    let mut count = 0;
    for (path, page) in pages() {
        let (desk, mut printed) = (Desk::new(), String::new());
        fs::create_dir(desk.path("fixtures")).unwrap();
        fs::copy(workspace().join("fixtures/ward.csv"), desk.path("fixtures/ward.csv")).unwrap();
        for (language, block) in blocks(&page) {
            for line in block.lines().filter(|_| language == "text") {
                assert!(
                    printed.contains(line.trim_end_matches('…')),
                    "{}: no command printed {line:?}",
                    path.display()
                );
            }
            for line in block.lines().filter(|_| language.starts_with("sh")) {
                let run = ["ethogram ", "cargo run --release -p ethogram -- "];
                let Some(line) = run.iter().find_map(|run| line.strip_prefix(run)) else {
                    continue;
                };
                let line = line.split(['>', '#']).next().unwrap();
                printed += &desk
                    .ok(&format!("{line}{}", if language == "sh slow" { " --help" } else { "" }));
                count += 1;
            }
        }
    }
    assert!(count > 20);
}

#[test]
fn every_rust_example_is_one_that_runs_as_a_crates_doc_test() {
    let tested: String = files_in("crates")
        .map(|folder| fs::read_to_string(folder.join("README.md")).unwrap())
        .collect();
    for (path, page) in pages() {
        assert!(
            blocks(&page).all(|(language, block)| language != "rust" || tested.contains(block)),
            "{}",
            path.display()
        );
    }
}

#[test]
fn the_model_files_example_runs() {
    let (desk, page) =
        (Desk::new(), fs::read_to_string(workspace().join("docs/model-file.md")).unwrap());
    desk.write("model.json", blocks(&page).next().unwrap().1);
    assert!(desk.ok("simulate model.json -n 1 --out -").ends_with("1,rest,guard\n"));
}

#[test]
fn the_model_files_examples_of_time_load() {
    let page = fs::read_to_string(workspace().join("docs/model-file.md")).unwrap();
    let part = |key: &str| {
        blocks(&page).find(|(_, block)| block.starts_with(&format!("\"{key}\""))).unwrap().1
    };
    let model = format!(
        r#"{{"format_version": 2, {}, "types": [{{"name": "t", "weight": 1, "actions": ["triage", "lab", "admit", "pass", "scan"],
        "edges": [{{"from": null, "to": "triage", "weight": 1}}, {{"from": "triage", "to": "lab", "weight": 1}}, {{"from": "lab", "to": null, "weight": 1}}], {}}}]}}"#,
        part("arrivals"),
        ["timing", "calendars", "individuals"].map(part).join(",")
    );
    let simulated = Desk::new().write("model.json", model).ok("simulate model.json -n 1 --out -");
    assert!(simulated.contains("1,triage,t,2024-01-08T09:00:00+01:00,"), "{simulated}");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for (path, page) in pages() {
        let links = page.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let heading = format!("# {}\n", anchor.replace('-', " "));
            let found = fs::read(target).is_ok_and(|text| {
                anchor.is_empty()
                    || String::from_utf8_lossy(&text).to_lowercase().contains(&heading)
            });
            assert!(found, "{}: {link}", path.display());
        }
    }
}
