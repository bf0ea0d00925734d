//! Learns a heuristic for another domain: sorting a stack of nine pancakes by flipping its top.
//!
//! `cargo run --release -p ethogram-heuristics --example pancakes`

use std::collections::HashMap;

use ethogram_heuristics::{Mixture, Recipe};
use ethogram_puzzle::{AStar, Budget, Domain, Heuristic};
use ndarray::{Array1, Array2};
use rand::SeedableRng;
use rand::seq::{IndexedRandom, SliceRandom};

const PANCAKES: usize = 9;
type Stack = [u8; PANCAKES];

struct Pancakes;

impl Domain for Pancakes {
    type State = Stack;
    /// How many pancakes are flipped.
    type Move = usize;

    fn is_goal(&self, stack: &Stack) -> bool {
        stack.is_sorted()
    }

    fn successors(&self, stack: &Stack, last: Option<usize>, mut visit: impl FnMut(usize, Stack)) {
        for count in (2..=PANCAKES).filter(|&count| Some(count) != last) {
            let mut flipped = *stack;
            flipped[..count].reverse();
            visit(count, flipped);
        }
    }
}

/// For each pancake, whether the one below is the next larger or the next smaller, and its size.
fn features(stack: &Stack) -> Vec<f32> {
    let below = |place: usize| *stack.get(place + 1).unwrap_or(&(PANCAKES as u8));
    let describe = |(place, &size): (usize, &u8)| {
        [
            f32::from(below(place) == size + 1),
            f32::from(below(place) + 1 == size),
            f32::from(size) / PANCAKES as f32,
        ]
    };
    stack.iter().enumerate().flat_map(describe).collect()
}

/// All stacks by their distance from the sorted one.
fn by_distance() -> Vec<Vec<Stack>> {
    let sorted: Stack = std::array::from_fn(|size| size as u8);
    let (mut levels, mut seen) = (vec![vec![sorted]], std::collections::HashSet::from([sorted]));
    loop {
        let mut next = Vec::new();
        for stack in &levels[levels.len() - 1] {
            Pancakes.successors(stack, None, |_, child| {
                next.extend(seen.insert(child).then_some(child))
            });
        }
        if next.is_empty() {
            return levels;
        }
        levels.push(next);
    }
}

fn report(name: &str, mut heuristic: impl Heuristic<Pancakes>, tests: &[(Stack, usize)]) {
    let (mut search, mut expanded, mut optimal) = (AStar::default(), 0, 0);
    for &(stack, distance) in tests {
        let outcome = search.solve(&Pancakes, &mut heuristic, stack, &Budget::default());
        expanded += outcome.expanded;
        optimal += usize::from(outcome.moves.is_ok_and(|moves| moves.len() == distance));
    }
    let mean = expanded as f64 / tests.len() as f64;
    println!("{name:12} {mean:9.1} expansions a stack, {optimal} of {} optimal", tests.len());
}

fn main() -> Result<(), ethogram_heuristics::Error> {
    let (levels, mut rng) = (by_distance(), rand_chacha::ChaCha8Rng::seed_from_u64(1));
    let mut samples = Vec::new();
    for (distance, level) in levels.iter().enumerate() {
        samples.extend(level.sample(&mut rng, 800).map(|&stack| (stack, distance)));
    }
    samples.shuffle(&mut rng);

    let rows: Vec<Vec<f32>> = samples.iter().map(|(stack, _)| features(stack)).collect();
    let inputs =
        Array2::from_shape_fn((rows.len(), rows[0].len()), |(row, column)| rows[row][column]);
    let targets: Array1<f32> = samples.iter().map(|&(_, distance)| distance as f32).collect();
    let mixture = Mixture::fit(inputs.view(), targets.view(), &Recipe::default(), 1, None)?;

    let trained: HashMap<Stack, usize> = samples.into_iter().collect();
    let all = levels
        .iter()
        .enumerate()
        .flat_map(|(distance, level)| level.iter().map(move |&stack| (stack, distance)));
    let unseen: Vec<_> = all.filter(|(stack, _)| !trained.contains_key(stack)).collect();
    let tests: Vec<_> = unseen.sample(&mut rng, 50).copied().collect();

    let mut predictor = mixture.predictor();
    report("no heuristic", |_: &Stack| 0.0, &tests);
    report("learned", |stack: &Stack| predictor.predict(&features(stack)).mixture.value, &tests);
    Ok(())
}
