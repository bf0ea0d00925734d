//! Prints the average graph of a few observations.

use ethogram_graph::{Error, Observations};

fn main() -> Result<(), Error> {
    let lines = ["walk run run", "walk attack", "run walk run"];
    let observations = Observations::from_sequences(lines.map(str::split_whitespace))?;
    for (edge, probability) in ethogram_magic::average_graph(&observations).probabilities() {
        println!("{probability:.2}  {}", observations.actions().arrow(edge.from, edge.to));
    }
    Ok(())
}
