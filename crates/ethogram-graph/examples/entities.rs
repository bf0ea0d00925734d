//! Game entities that own their agents, react to the world, and are saved and loaded.

use ethogram_graph::{OwnedAgent, Population, StepError};

struct Guard {
    mind: OwnedAgent,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let town = Population::from_json(include_str!("town.json"))?;
    let mut guards = Vec::new();
    for seed in 0..3 {
        let mut mind = town.agent(Some("guard"), seed)?;
        mind.forbid(Some("rest"))?;
        guards.push(Guard { mind });
    }
    for tick in 0..10 {
        for Guard { mind } in &mut guards {
            if tick == 7 {
                *mind = town.restore_agent(&mind.save())?;
                mind.allow(Some("rest"))?;
            }
            let doing = match mind.step() {
                Ok(Some(step)) => town.actions().name(step.action),
                Ok(None) => "goes home",
                Err(StepError::Blocked) => "waits",
                Err(error) => return Err(error.into()),
            };
            print!("{doing:12}");
        }
        println!();
    }
    Ok(())
}
