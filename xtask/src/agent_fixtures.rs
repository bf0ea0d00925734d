//! What the clinic's agents do, for the bindings and for those who port the agent.

use std::fmt::Write;

use anyhow::Result;
use ethogram::Population;
use serde_json::json;

const SEEDS: std::ops::RangeInclusive<u64> = 1..=20;

pub(crate) fn clinic() -> Result<Population> {
    Ok(ethogram::load(crate::workspace().join("fixtures/agents/clinic.json"))?)
}

/// For each seed, the type that it draws and the steps of one case.
pub(crate) fn steps(clinic: &Population) -> Result<Vec<u8>> {
    let mut text = String::new();
    for seed in SEEDS {
        let mut agent = clinic.agent(None, seed)?;
        writeln!(text, "{}", clinic[agent.type_id()].name)?;
        while let Some(step) = agent.step()? {
            writeln!(
                text,
                "{}\t{:.3}\t{:.3}",
                clinic.actions().name(step.action),
                step.wait,
                step.duration
            )?;
        }
    }
    Ok(text.into_bytes())
}

/// One case a line, with the chances before its first event and after each.
pub(crate) fn chances(clinic: &Population) -> Result<Vec<u8>> {
    let mut text = String::new();
    for seed in 1..=2 * SEEDS.end() {
        let mut agent = clinic.agent(None, seed)?;
        let (age, pain) =
            (["30", "70"][seed as usize % 2], ["high", "low", "low"][seed as usize % 3]);
        let arrival = format!("2024-03-{:02}T{:02}:30:00", 1 + seed % 7, 7 + seed % 11);
        agent.set_input("age", Some(age))?;
        agent.set_input("pain", Some(pain))?;
        agent.set_arrival(&arrival)?;
        let (mut events, mut chances) = (Vec::new(), Vec::new());
        loop {
            let way = |(to, chance): (_, f64)| {
                json!([clinic.actions().node_name(to), (chance * 1e6).round() / 1e6])
            };
            chances.push(agent.chances().into_iter().map(way).collect::<Vec<_>>());
            let Some(step) = agent.step()? else { break };
            events.push(json!([clinic.actions().name(step.action), step.start, step.duration]));
        }
        let (kind, inputs) = (&clinic[agent.type_id()].name, json!({"age": age, "pain": pain}));
        writeln!(
            text,
            "{}",
            json!({"type": kind, "arrival": arrival, "inputs": inputs, "events": events, "chances": chances})
        )?;
    }
    Ok(text.into_bytes())
}
