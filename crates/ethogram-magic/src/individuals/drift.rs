//! Keeps habits from changing what a type does on average.
//!
//! A rule's chances are already those of the cases that reach it. Where rules and habits explain the
//! same thing, both together overdo it, which only a simulation shows.

use ethogram_graph::{ActionId, Actions, Individuals, Model, seeded};
use foldhash::HashMap;

use crate::members::Member;

type Triples = HashMap<[Option<ActionId>; 3], f64>;

/// The individuals with their habits as they are, at half their strength, or with none: the first
/// under which the model's steps are about as frequent as with none.
pub(crate) fn restrained(
    model: &Model,
    individuals: Individuals,
    sample: &[Member],
    actions: &Actions,
) -> Individuals {
    /// In total variation; about the noise of the simulation.
    const ALLOWED: f64 = 0.003;
    let scaled = |factor: f64| {
        let mut own = individuals.clone();
        for habits in [&mut own.habits_of, &mut own.habits_after] {
            habits.values_mut().for_each(|strength| *strength *= factor);
            habits.retain(|_, strength| *strength != 0.0);
        }
        own
    };
    let none = scaled(0.0);
    if none == individuals {
        return none;
    }
    let mut real = Triples::default();
    for member in sample {
        let mut last = [None; 3];
        for steps in 0..=member.actions.len() {
            last = [last[1], last[2], member.after(steps).action()];
            *real.entry(last).or_default() += f64::from(member.cases);
        }
    }
    let missed = |individuals: Individuals| {
        let model =
            model.clone().with_variation(model.details().ending.clone(), individuals, actions);
        model.map_or(1.0, |model| total_variation(&real, &simulated(&model)))
    };
    let (without, whole) = rayon::join(|| missed(none.clone()), || missed(individuals.clone()));
    if whole <= without + ALLOWED {
        return individuals;
    }
    Some(scaled(0.5)).filter(|half| missed(half.clone()) <= without + ALLOWED).unwrap_or(none)
}

fn simulated(model: &Model) -> Triples {
    const STEPS: usize = 150_000;
    let (mut agent, mut rng) = (model.agent(), seeded(0));
    let (mut triples, mut last) = (Triples::default(), [None; 3]);
    for _ in 0..STEPS {
        let next = agent.step(&mut rng).unwrap_or(None);
        last = [last[1], last[2], next];
        *triples.entry(last).or_default() += 1.0;
        last = if next.is_some() { last } else { [None; 3] };
    }
    triples
}

fn total_variation(real: &Triples, simulated: &Triples) -> f64 {
    let [own, other] = [real, simulated].map(|all| all.values().sum::<f64>());
    // Whole counts, so that the order of the sum changes nothing.
    let shared = real.iter().map(|(triple, count)| {
        (count * other).min(simulated.get(triple).unwrap_or(&0.0) * own) as u128
    });
    1.0 - shared.sum::<u128>() as f64 / (own * other)
}
