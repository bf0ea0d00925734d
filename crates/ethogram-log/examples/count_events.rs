//! Says how a log was read: `cargo run --example count_events -- fixtures/ward.csv`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("give the path of a log")?;
    let log = ethogram_log::read(path)?;
    println!("{} cases, {} events", log.observations.case_count(), log.observations.event_count());
    log.summary.files.iter().for_each(|file| println!("{file}"));
    log.summary.left_out.iter().for_each(|left_out| println!("left out: {left_out}"));
    Ok(())
}
