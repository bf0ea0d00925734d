//! Draws a model's types: `cargo run --example draw -- ward/model.json > ward.svg`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("give the path of a model.json")?;
    let population = ethogram_graph::Population::from_json(&std::fs::read_to_string(path)?)?;
    print!("{}", ethogram_report::to_svg(&population, |_| true));
    Ok(())
}
