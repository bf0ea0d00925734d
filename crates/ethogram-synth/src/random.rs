use ethogram_graph::{
    ActionId, Actions, BehaviorType, Edge, Graph, MAX_ACTIONS, MAX_TYPES, Model, Node, Population,
};
use rand::seq::index;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::Gamma;

use crate::Error;

/// A recipe for a population of random chains, which all vary one random base chain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RandomPopulation {
    /// The number of types.
    pub types: usize,
    /// The number of actions.
    pub actions: usize,
    /// The mean number of events in an observation; at least 1.
    pub length: f64,
    /// How closely the types follow the base chain: 2 gives very different types, and 50 gives
    /// types that are hard to tell apart.
    pub likeness: f64,
}

impl Default for RandomPopulation {
    fn default() -> Self {
        Self { types: 3, actions: 10, length: 20.0, likeness: 6.0 }
    }
}

impl RandomPopulation {
    /// Keeps the chains sparse, so that their size grows with the actions and not their square.
    const MOST_SUCCESSORS: usize = 32;
    const MOST_EDGES: usize = 100_000_000;

    /// Draws the population. Its types are named `1`, `2` and so on.
    pub fn generate(&self, seed: u64) -> Result<Population, Error> {
        self.check()?;
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        // Another stream than `sample` uses, so that one seed can serve both.
        rng.set_stream(1);
        let digits = self.actions.to_string().len();
        let names: Vec<_> = (1..=self.actions).map(|n| format!("act{n:0digits$}")).collect();
        let actions = Actions::new(names.iter().map(String::as_str))?;

        let mut edges = vec![Vec::new(); self.types];
        let sources = (0..self.actions).map(|index| Some(ActionId::new(index)));
        for from in std::iter::once(None).chain(sources) {
            self.add_row(from, &mut edges, &mut rng);
        }
        let shares = dirichlet(std::iter::repeat_n(5.0, self.types), &mut rng);
        let kind = |(index, (edges, weight)): (usize, (Vec<Edge>, f64))| {
            let model = Model::new(Graph::new(edges)?, &actions)?;
            Ok(BehaviorType { name: (index + 1).to_string(), weight, model })
        };
        let types = edges.into_iter().zip(shares).enumerate().map(kind);
        Ok(Population::new(&actions, types.collect::<Result<_, Error>>()?)?)
    }

    fn add_row(&self, from: Node, edges: &mut [Vec<Edge>], rng: &mut ChaCha8Rng) {
        let successors = index::sample(rng, self.actions, self.successor_count()).into_vec();
        let base = dirichlet(successors.iter().map(|_| 0.5), rng);
        let ending = if from.is_some() { 1.0 / self.length } else { 0.0 };
        for edges in edges {
            let row = dirichlet(base.iter().map(|share| share * self.likeness + 0.02), rng);
            edges.extend(successors.iter().zip(row).map(|(&to, share)| Edge {
                from,
                to: Some(ActionId::new(to)),
                weight: share * (1.0 - ending),
            }));
            edges.push(Edge { from, to: None, weight: ending });
        }
    }

    fn successor_count(&self) -> usize {
        self.actions.min(Self::MOST_SUCCESSORS)
    }

    fn check(&self) -> Result<(), Error> {
        let cause = if !(1..=MAX_TYPES).contains(&self.types) {
            format!("the number of types must be from 1 to {MAX_TYPES}, not {}", self.types)
        } else if !(1..=MAX_ACTIONS).contains(&self.actions) {
            format!("the number of actions must be from 1 to {MAX_ACTIONS}, not {}", self.actions)
        } else if !(1.0..=1e7).contains(&self.length) {
            format!("the mean length must be from 1 to 10000000, not {}", self.length)
        } else if !(self.likeness > 0.0 && self.likeness <= 1e6) {
            format!("the likeness must be above 0 and at most 1000000, not {}", self.likeness)
        } else if self.types * self.actions * self.successor_count() > Self::MOST_EDGES {
            format!("that is over {} edges; ask for fewer types or actions", Self::MOST_EDGES)
        } else {
            return Ok(());
        };
        Err(Error::Setting(cause))
    }
}

fn dirichlet(shapes: impl Iterator<Item = f64>, rng: &mut ChaCha8Rng) -> Vec<f64> {
    // The floor keeps the sum positive when every draw of a tiny shape underflows.
    let draw = |shape| rng.sample(Gamma::new(shape, 1.0).expect("shapes are positive"));
    let draws: Vec<f64> = shapes.map(draw).map(|value: f64| value.max(1e-12)).collect();
    let total: f64 = draws.iter().sum();
    draws.into_iter().map(|value| value / total).collect()
}
