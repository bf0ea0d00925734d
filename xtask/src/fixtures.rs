//! The synthetic files in `fixtures/`.

use anyhow::Result;
use ethogram::log::{CsvWriter, write_lines};
use jiff::ToSpan;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::agent_fixtures;

pub(crate) fn write() -> Result<()> {
    for (name, content) in generated()? {
        std::fs::write(crate::workspace().join("fixtures").join(name), content)?;
        println!("wrote fixtures/{name}");
    }
    Ok(())
}

fn generated() -> Result<[(&'static str, Vec<u8>); 4]> {
    let mut paper = Vec::new();
    write_lines(&ethogram::synth::paper_experiment(5000, 0)?, &mut paper)?;
    let clinic = agent_fixtures::clinic()?;
    Ok([
        ("paper.txt", paper),
        ("ward.csv", ward()?),
        ("agents/steps.txt", agent_fixtures::steps(&clinic)?),
        ("agents/chances.jsonl", agent_fixtures::chances(&clinic)?),
    ])
}

/// Three rounds a day for 80 days. Each round follows one of two habits.
fn ward() -> Result<Vec<u8>> {
    let (mut bytes, mut rng) = (Vec::new(), ChaCha8Rng::seed_from_u64(0));
    let mut csv = CsvWriter::new(&mut bytes);
    csv.row(["case", "action", "time", "habit", "shift"])?;
    for number in 0..240 {
        let together = rng.random_bool(0.6);
        let mut time = jiff::civil::date(2024, 3, 1).at(6, 0, 0, 0)
            + (8 * number).hours()
            + rng.random_range(0..1800).seconds();
        let (case, shift) =
            (format!("round-{:03}", number + 1), ["early", "late", "night"][number as usize % 3]);
        for (action, seconds) in round(together, &mut rng) {
            let habit = if together { "one visit" } else { "separate visits" };
            csv.row([&case, action, &time.to_string(), habit, shift])?;
            time += rng.random_range(seconds / 2..=seconds * 3 / 2).seconds();
        }
    }
    csv.finish()?;
    Ok(bytes)
}

/// The actions of one round of three to five rooms, each with the seconds that it usually takes.
fn round(together: bool, rng: &mut ChaCha8Rng) -> Vec<(&'static str, i64)> {
    let rooms = *[3, 4, 4, 5].choose(rng).unwrap_or(&4);
    let visits: &[(bool, bool)] =
        if together { &[(true, true)] } else { &[(true, false), (false, true)] };
    let mut actions = vec![("handover", 420)];
    for &(medication, care) in visits {
        for _ in 0..rooms {
            actions.push(("enter room", 20));
            for _ in 0..if medication { *[2, 3, 3, 4].choose(rng).unwrap_or(&3) } else { 0 } {
                actions.push(("scan", 12));
                actions.extend(rng.random_bool(0.2).then_some(("check dose", 40)));
                actions.push(("give", 50));
            }
            if care {
                actions.push(("take vitals", 150));
                actions.extend(rng.random_bool(0.5).then_some(("assist", 360)));
            }
            actions.push(("leave room", 45));
        }
    }
    actions.push(("chart", 600));
    actions
}

#[test]
fn the_fixtures_are_what_this_task_writes() {
    for (name, content) in generated().unwrap() {
        let stored = std::fs::read(crate::workspace().join("fixtures").join(name)).unwrap();
        assert!(stored == content, "{name} differs; run `cargo xtask fixtures`");
    }
}
