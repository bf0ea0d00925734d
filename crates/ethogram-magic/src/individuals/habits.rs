//! Finds the habits that a type's rules leave unexplained, by the likelihood of its choices.

use std::collections::BTreeMap;
use std::ops::Range;

use ethogram_graph::{ActionId, Habit, Individuals, Model, Observations, Target};
use foldhash::HashMap;

use crate::members::Member;

/// The strengths that are tried, in order. They stand on each side of 0.
const LADDER: [f32; 12] = [0.003, 0.01, 0.02, 0.04, 0.07, 0.12, 0.2, 0.4, 0.8, 1.6, 4.0, 10.0];
/// The evidence that a habit must bring, in nats.
const PRICE: f64 = 2.0;

/// Whether a strength is that of choosing an action, or of choosing after it.
const OF: usize = 0;
const AFTER: usize = 1;

/// One of the actions that a case could have chosen at a step.
struct Candidate {
    step: u32,
    chance: f32,
    /// By `OF` and `AFTER`.
    habits: [Habit; 2],
    factors: [f32; 2],
}

struct Step {
    cases: f64,
    /// A position among the candidates.
    chosen: usize,
    /// The sum of its candidates' weights.
    total: f64,
}

#[derive(Default)]
struct Choices {
    candidates: Vec<Candidate>,
    steps: Vec<Step>,
    /// The candidates of each step.
    all: Vec<Range<u32>>,
    /// The candidates that each strength bears on, in runs that are each of one step.
    reach: BTreeMap<(usize, ActionId), Vec<Range<u32>>>,
}

pub(super) fn find(
    observations: &Observations,
    sample: &[Member],
    model: &Model,
    individuals: &mut Individuals,
) {
    const SWEEPS: usize = 2;
    let mut choices = Choices::of(observations, sample, model);
    let reach = std::mem::take(&mut choices.reach);
    // One strength for all comes first, since most actions are too rare to show their own.
    let all = std::mem::take(&mut choices.all);
    let mut usual = [0; 2];
    for kind in [AFTER, OF, AFTER] {
        usual[kind] = choices.climb(kind, &all, usual[kind], 0);
    }
    let mut rungs: Vec<isize> = reach.keys().map(|&(kind, _)| usual[kind]).collect();
    for _ in 0..SWEEPS {
        for ((&(kind, _), runs), rung) in reach.iter().zip(&mut rungs) {
            *rung = choices.climb(kind, runs, *rung, usual[kind]);
        }
    }
    for (&(kind, action), rung) in reach.keys().zip(rungs).filter(|&(_, rung)| rung != 0) {
        let habits =
            if kind == OF { &mut individuals.habits_of } else { &mut individuals.habits_after };
        let strength = (f64::from(strength(rung)) * 1e3).round() / 1e3;
        habits.insert(observations.actions().name(action).to_owned(), strength);
    }
}

fn strength(rung: isize) -> f32 {
    rung.unsigned_abs().checked_sub(1).map_or(0.0, |place| LADDER[place].copysign(rung as f32))
}

impl Candidate {
    fn weight(&self) -> f64 {
        f64::from(self.chance * self.factors[OF] * self.factors[AFTER])
    }
}

impl Choices {
    fn of(observations: &Observations, sample: &[Member], model: &Model) -> Self {
        const MOST_CANDIDATES: usize = 200_000;
        let context = model.context(observations);
        let mut tracer = model.tracer(&context);
        let mut all = Self::default();
        let mut so_far = HashMap::<(Option<ActionId>, ActionId), Habit>::default();
        let mut reach = HashMap::<_, Vec<Range<u32>>>::default();
        for member in sample {
            so_far.clear();
            tracer.trace(
                member.actions.iter().copied().map(Some),
                member.first_event,
                |transition| {
                    let Target::Action(taken) = member.after(transition.steps) else { return };
                    let first = all.candidates.len();
                    let chosen = transition.choices().position(|(action, _)| action == taken);
                    let has_choice =
                        (2..=Habit::MOST_CHOICES).contains(&transition.choices().len());
                    let Some(chosen) = chosen.filter(|_| has_choice && first < MOST_CANDIDATES)
                    else {
                        return;
                    };
                    let from = transition.steps.checked_sub(1).map(|last| member.actions[last]);
                    for (to, chance) in transition.choices() {
                        let mut advance = |from| {
                            let habit = so_far.entry((from, to)).or_default();
                            let before = *habit;
                            *habit = Habit {
                                done: before.done + f32::from(to == taken),
                                expected: before.expected + chance as f32,
                            };
                            before
                        };
                        let habits = [
                            advance(None),
                            if from.is_some() { advance(from) } else { Habit::default() },
                        ];
                        let place = all.candidates.len() as u32;
                        reach.entry((OF, to)).or_default().push(place..place + 1);
                        all.candidates.push(Candidate {
                            step: all.steps.len() as u32,
                            chance: chance as f32,
                            habits,
                            factors: [1.0; 2],
                        });
                    }
                    if let Some(from) = from {
                        reach
                            .entry((AFTER, from))
                            .or_default()
                            .push(first as u32..all.candidates.len() as u32);
                    }
                    all.all.push(first as u32..all.candidates.len() as u32);
                    let total = all.candidates[first..].iter().map(Candidate::weight).sum();
                    all.steps.push(Step {
                        cases: member.cases.into(),
                        chosen: first + chosen,
                        total,
                    });
                },
            );
            if all.candidates.len() >= MOST_CANDIDATES {
                break;
            }
        }
        Self { reach: reach.into_iter().collect(), ..all }
    }

    /// Moves one strength along the ladder while that gains, and returns its rung. It stays at the
    /// `usual` one unless the evidence pays for another.
    fn climb(&mut self, kind: usize, runs: &[Range<u32>], from: isize, usual: isize) -> isize {
        /// A first try this far up the ladder passes over rungs that change too little to tell.
        const LEAP: isize = 6;
        let gain =
            |rung: isize| if rung == from { 0.0 } else { self.gain(kind, runs, strength(rung)) };
        let starts = if from == usual { vec![-LEAP, from, LEAP] } else { vec![from] };
        let best =
            starts.into_iter().map(|rung| (rung, gain(rung))).max_by(|a, b| a.1.total_cmp(&b.1));
        let (mut rung, mut best) = best.unwrap_or((0, 0.0));
        for direction in [1, -1] {
            let before = rung;
            while (rung + direction).unsigned_abs() <= LADDER.len()
                && let next = gain(rung + direction)
                && next > best
            {
                (rung, best) = (rung + direction, next);
            }
            if rung != before {
                break;
            }
        }
        let rung = if best - gain(usual) > PRICE { rung } else { usual };
        for place in runs.iter().filter(|_| rung != from).cloned().flatten() {
            let candidate = &mut self.candidates[place as usize];
            let before = candidate.weight();
            candidate.factors[kind] = candidate.habits[kind].factor(strength(rung));
            self.steps[candidate.step as usize].total += candidate.weight() - before;
        }
        rung
    }

    /// What the log-likelihood would gain by another strength.
    fn gain(&self, kind: usize, runs: &[Range<u32>], strength: f32) -> f64 {
        // Most steps are of one case, and a product of them saves most logarithms.
        let (mut sum, mut product) = (0.0, 1.0);
        for run in runs.iter().map(|run| run.start as usize..run.end as usize) {
            let step = &self.steps[self.candidates[run.start].step as usize];
            let (mut total, mut chosen) = (step.total, 1.0);
            for (place, candidate) in run.clone().zip(&self.candidates[run]) {
                let change =
                    f64::from(candidate.habits[kind].factor(strength) / candidate.factors[kind]);
                total += candidate.weight() * (change - 1.0);
                if place == step.chosen {
                    chosen = change;
                }
            }
            let ratio = chosen * step.total / total;
            if step.cases > 1.0 {
                sum += step.cases * ratio.ln();
            } else if (1e-100..1e100).contains(&product) {
                product *= ratio;
            } else {
                sum += f64::ln(std::mem::replace(&mut product, ratio));
            }
        }
        sum + product.ln()
    }
}
