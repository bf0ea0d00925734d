//! Builds a model in code and walks it three times.

use ethogram_graph::{Actions, Error, Graph, Model};
use rand::SeedableRng;

fn main() -> Result<(), Error> {
    let actions = Actions::new(["patrol", "rest"])?;
    let (patrol, rest) = (actions.id("patrol"), actions.id("rest"));
    let counts =
        [((None, patrol), 1), ((patrol, patrol), 3), ((patrol, rest), 1), ((rest, None), 1)];
    let model = Model::new(Graph::from_counts(counts), &actions)?;

    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let mut agent = model.agent();
    for _ in 0..3 {
        let walk = std::iter::from_fn(|| agent.step(&mut rng)).map(|action| actions.name(action));
        println!("{}", walk.collect::<Vec<_>>().join(", "));
    }
    Ok(())
}
