use ethogram_graph::{Actions, BehaviorType, Edge, Graph, Model, Observations, Population};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::{Error, Simulation};

const ACTIONS: [&str; 3] = ["walk", "run", "attack"];

/// Percentages. Rows are the start and then `ACTIONS`; columns are `ACTIONS` and then the end.
type Table = [[u8; 4]; 4];
const RUNNER: Table = [[30, 70, 0, 0], [10, 50, 0, 40], [10, 40, 0, 50], [0; 4]];
const ATTACKER: Table = [[10, 10, 80, 0], [5, 15, 79, 1], [10, 10, 80, 0], [10, 14, 48, 28]];

/// The runner and the attacker of the MAGIC CLASS paper's experiment, in equal shares.
///
/// They are a reconstruction. The figure that defines them was not available, so these two were
/// fitted to the average graph that the paper's Table 4.3 implies.
pub fn paper_population() -> Population {
    let build = || {
        let actions = Actions::new(ACTIONS)?;
        let node = |index: usize| ACTIONS.get(index).and_then(|name| actions.id(name));
        let kind = |(name, table): (&str, Table)| {
            let edges = (0..16).map(|cell| Edge {
                from: node((cell / 4 + 3) % 4).into(),
                to: node(cell % 4).into(),
                weight: f64::from(table[cell / 4][cell % 4]) / 100.0,
            });
            let model = Model::new(Graph::new(edges)?, &actions)?;
            Ok::<_, ethogram_graph::Error>(BehaviorType::new(name, 1.0, model))
        };
        let types = [("runner", RUNNER), ("attacker", ATTACKER)].into_iter().map(kind);
        Population::new(&actions, types.collect::<Result<_, _>>()?)
    };
    build().expect("the two tables are valid models")
}

/// One run of the paper's experiment: `each` labelled observations from either model, shuffled.
pub fn paper_experiment(each: usize, seed: u64) -> Result<Observations, Error> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut types = [0, 1].repeat(each);
    types.shuffle(&mut rng);
    let mut types = types.into_iter();
    let population = paper_population();
    Simulation::new(&population).batch(
        &mut crate::simulation::Batches::all(None),
        |_| Ok(types.next().map(|kind| (kind, ethogram_graph::LocalTime(0)))),
        &mut rng,
        Default::default(),
    )
}
