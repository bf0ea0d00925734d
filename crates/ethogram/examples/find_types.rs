//! From a log to a fitted population: `cargo run --example find_types -- fixtures/ward.csv`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("give the path of a log")?;
    let log = ethogram::log::read(path)?;
    let fit = ethogram::fit(&log.observations, &Default::default(), Default::default())?;

    for kind in ethogram::overview(&fit.population, &log.observations, &fit.assignments).types {
        println!("{} ({:.0}%): {}", kind.name, 100.0 * kind.share, kind.typical.join(", "));
    }
    Ok(())
}
