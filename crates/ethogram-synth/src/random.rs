use ethogram_graph::{
    ActionId, Actions, BehaviorType, Edge, Graph, MAX_ACTIONS, MAX_TYPES, Model, Population,
    Source, Target,
};
use rand::seq::index;
use rand::{RngExt, SeedableRng};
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
    pub(crate) const MOST_EDGES: usize = 100_000_000;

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
        for from in (0..=self.actions).map(Source::from_index) {
            self.add_row(from, &mut edges, &mut rng);
        }
        let shares = dirichlet(std::iter::repeat_n(5.0, self.types), &mut rng);
        let kind = |(index, (edges, weight)): (usize, (Vec<Edge>, f64))| {
            let model = Model::new(Graph::new(edges)?, &actions)?;
            Ok(BehaviorType::new((index + 1).to_string(), weight, model))
        };
        let types = edges.into_iter().zip(shares).enumerate().map(kind);
        Ok(Population::new(&actions, types.collect::<Result<_, Error>>()?)?)
    }

    fn add_row(&self, from: Source, edges: &mut [Vec<Edge>], rng: &mut ChaCha8Rng) {
        let successors = index::sample(rng, self.actions, self.successor_count()).into_vec();
        let base = dirichlet(successors.iter().map(|_| 0.5), rng);
        let ending = if from != Source::Start { 1.0 / self.length } else { 0.0 };
        for edges in edges {
            let row = dirichlet(base.iter().map(|share| share * self.likeness + 0.02), rng);
            edges.extend(successors.iter().zip(row).map(|(&to, share)| Edge {
                from,
                to: ActionId::new(to).into(),
                weight: share * (1.0 - ending),
            }));
            edges.push(Edge { from, to: Target::End, weight: ending });
        }
    }

    fn successor_count(&self) -> usize {
        self.actions.min(Self::MOST_SUCCESSORS)
    }

    fn check(&self) -> Result<(), Error> {
        let refusal =
            |setting, allowed: String, given| Err(Error::OutOfRange { setting, allowed, given });
        if !(1..=MAX_TYPES).contains(&self.types) {
            refusal("number of types", format!("from 1 to {MAX_TYPES}"), self.types as f64)
        } else if !(1..=MAX_ACTIONS).contains(&self.actions) {
            refusal("number of actions", format!("from 1 to {MAX_ACTIONS}"), self.actions as f64)
        } else if !(1.0..=1e7).contains(&self.length) {
            refusal("mean length", "from 1 to 10000000".into(), self.length)
        } else if !(self.likeness > 0.0 && self.likeness <= 1e6) {
            refusal("likeness", "above 0 and at most 1000000".into(), self.likeness)
        } else if self.types * self.actions * self.successor_count() > Self::MOST_EDGES {
            Err(Error::TooManyEdges)
        } else {
            Ok(())
        }
    }
}

fn dirichlet(shapes: impl Iterator<Item = f64>, rng: &mut ChaCha8Rng) -> Vec<f64> {
    // The floor keeps the sum positive when every draw of a tiny shape underflows.
    let draw = |shape| rng.sample(Gamma::new(shape, 1.0).expect("shapes are positive"));
    let draws: Vec<f64> = shapes.map(draw).map(|value: f64| value.max(1e-12)).collect();
    let total: f64 = draws.iter().sum();
    draws.into_iter().map(|value| value / total).collect()
}
