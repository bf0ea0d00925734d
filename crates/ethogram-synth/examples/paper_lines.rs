//! Prints ten observations of the paper's runner and attacker.

fn main() -> Result<(), ethogram_synth::Error> {
    let observations = ethogram_synth::paper_experiment(5, 1)?;
    for (index, case) in observations.cases().enumerate() {
        let label = observations.labels().map_or("", |labels| labels.value(index));
        let names: Vec<_> = case.actions.iter().map(|&a| observations.actions().name(a)).collect();
        println!("{label:8}  {}", names.join(", "));
    }
    Ok(())
}
