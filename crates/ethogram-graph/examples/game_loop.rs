//! A game loop that drives agents of two types, and answers their decision points.

use ethogram_graph::Population;
use rand::SeedableRng;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let town = Population::from_json(include_str!("town.json"))?;
    let mut agents: Vec<_> =
        town.types().iter().map(|kind| (&kind.name, kind.model.agent())).collect();
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);

    for tick in 0..14 {
        let (raid, customers) = ((9..12).contains(&tick), if tick < 7 { 4 } else { 1 });
        print!("{tick:2}{}", if raid { " raid!" } else { "      " });
        for (name, agent) in &mut agents {
            match agent.decision().map(|decision| &*decision.name) {
                Some("after look") => {
                    agent.set_input("alarm", Some(if raid { "on" } else { "off" }))?
                }
                Some(decision @ "after sell") => agent.set_rounds(decision, Some(customers))?,
                _ => {}
            }
            let action = agent.step(&mut rng)?;
            print!("  {name}: {:10}", town.actions().node_name(action).unwrap_or("goes home"));
        }
        println!();
    }
    Ok(())
}
