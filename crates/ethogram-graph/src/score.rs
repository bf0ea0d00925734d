use foldhash::HashMap;

use crate::model::{Memory, Program, Row};
use crate::{ActionId, Context, EdgeIndex, Node, Observations, Population, transitions};

/// Scores sequences under a population's models, decision points included.
///
/// The probabilities are smoothed, so an unseen action or transition is very surprising but
/// never impossible. Scoring takes time in proportion to events times types.
#[derive(Clone, Debug)]
pub struct Scorer<'a> {
    population: &'a Population,
    types: Vec<Smoothed<'a>>,
}

/// How well each type explains one sequence.
#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    /// The chance of each type, given the sequence. They sum to 1.
    pub posterior: Vec<f64>,
    /// Bits per step: −log₂ P(sequence under the population) / (events + 1).
    pub surprise: f64,
}

/// What the beginning of a sequence says about the rest.
#[derive(Clone, Debug, PartialEq)]
pub struct Forecast {
    /// The chance of each type, given the actions so far.
    pub posterior: Vec<f64>,
    /// The chance of the end and of each action, likeliest first.
    pub next: Vec<(Node, f64)>,
    /// The rest: the chance of an action that no type has taken.
    pub unknown: f64,
}

impl Score {
    /// The type with the highest posterior; the first, in a tie.
    pub fn likeliest(&self) -> usize {
        let kinds = (0..self.posterior.len()).rev();
        kinds.max_by(|&a, &b| self.posterior[a].total_cmp(&self.posterior[b])).unwrap_or(0)
    }
}

impl<'a> Scorer<'a> {
    /// Prepares the population's models for scoring.
    pub fn new(population: &'a Population) -> Self {
        let types = population.types().iter().zip(population.shares());
        let types = types.map(|(kind, share)| {
            Smoothed::new(&kind.model.program, share, population.actions().len())
        });
        Self { population, types: types.collect() }
    }

    /// Lets rules see the outside inputs that these observations carry.
    pub fn with_context(mut self, observations: &'a Observations) -> Self {
        self.types
            .iter_mut()
            .zip(self.population.types())
            .for_each(|(own, kind)| own.context = kind.model.context(observations));
        self
    }

    /// Whether any rule sees an input, so that two cases of one variant may score differently.
    pub fn uses_context(&self) -> bool {
        self.types.iter().any(|kind| !kind.context.is_empty())
    }

    /// Scores a sequence of the population's ids. Any id past its last action is one never seen.
    pub fn score(&self, sequence: &[ActionId]) -> Score {
        self.score_at(sequence, None)
    }

    /// The same for a sequence whose first event is this row of the context.
    pub fn score_at(&self, sequence: &[ActionId], first_event: Option<usize>) -> Score {
        let mut posterior: Vec<f64> = self
            .types
            .iter()
            .map(|kind| kind.follow(sequence, sequence.len() + 1, first_event).log2())
            .collect();
        let log2 = normalize(&mut posterior);
        Score { posterior, surprise: (-log2 / (sequence.len() + 1) as f64).max(0.0) }
    }

    /// The likely type and next action after these actions.
    pub fn forecast(&self, beginning: &[ActionId]) -> Forecast {
        let walks: Vec<Walk> =
            self.types.iter().map(|kind| kind.follow(beginning, beginning.len(), None)).collect();
        let mut posterior: Vec<f64> = walks.iter().map(Walk::log2).collect();
        normalize(&mut posterior);
        let chance = |to: Node| {
            self.types
                .iter()
                .zip(&walks)
                .zip(&posterior)
                .map(|((kind, walk), share)| share * kind.step(walk, to).0)
                .sum::<f64>()
        };
        let count = self.population.actions().len();
        let nodes = (0..count).map(|index| Some(ActionId::new(index))).chain([None]);
        let mut next: Vec<_> = nodes.map(|to| (to, chance(to))).collect();
        next.sort_by(|a, b| b.1.total_cmp(&a.1));
        Forecast { unknown: chance(Some(ActionId::new(count))), posterior, next }
    }
}

/// Turns base-2 logarithms into shares, and returns the logarithm of their sum.
fn normalize(logs: &mut [f64]) -> f64 {
    let top = logs.iter().copied().fold(f64::MIN, f64::max);
    logs.iter_mut().for_each(|value| *value = (*value - top).exp2());
    let mass: f64 = logs.iter().sum();
    logs.iter_mut().for_each(|value| *value /= mass);
    top + mass.log2()
}

/// One type's probabilities. A rule's row is blended with its node's, and that with the type's
/// overall frequencies, each by Witten and Bell's share: edges / (steps + edges).
#[derive(Clone, Debug)]
struct Smoothed<'a> {
    program: &'a Program,
    context: Context<'a>,
    share: f64,
    /// Rows stand in for sources here.
    seen: EdgeIndex,
    /// For each of those, its chance and the state that it leads to.
    chances: Vec<(f64, Option<u32>)>,
    /// For each row, the share that it passes on, and its chance of ending.
    rows: Vec<(f64, f64)>,
    frequency: HashMap<Node, f64>,
    unseen_frequency: f64,
}

/// A place in a model, and the chance of getting there as `chance * 2^exponent`.
struct Walk {
    state: Option<u32>,
    /// A plain model needs none.
    memory: Option<Memory>,
    chance: f64,
    exponent: f64,
}

impl Walk {
    fn log2(&self) -> f64 {
        self.chance.log2() + self.exponent
    }
}

impl<'a> Smoothed<'a> {
    fn new(program: &'a Program, share: f64, action_count: usize) -> Self {
        let successors = |row: &'a Row| {
            let slots = program.slots[row.slots.start as usize..row.slots.end as usize].iter();
            let actions =
                slots.map(|slot| (Some(slot.outcomes[0].0), slot.chance, Some(slot.outcomes[0].1)));
            actions.chain((row.end_chance > 0.0).then_some((None, row.end_chance, None)))
        };
        // Whole weights are counts. With a fraction among them, they are someone's stated chances.
        let plain = &program.rows[..program.states.len()];
        let least_evidence = if plain.iter().all(|row| row.counted) { 0.0 } else { 1000.0 };
        let evidence = |row: &Row| row.total.max(least_evidence).min(1e15);

        // The outcomes are the actions, the end, and one that stands for all unknown actions.
        let (unseen, total) =
            (1.0 / (action_count + 2) as f64, 1.0 + plain.iter().map(evidence).sum::<f64>());
        let mut frequency = HashMap::<Node, f64>::default();
        for row in plain {
            successors(row).for_each(|(to, chance, _)| {
                *frequency.entry(to).or_insert(unseen / total) += chance * evidence(row) / total
            });
        }
        let seen = EdgeIndex::new(action_count.max(program.rows.len()));
        let mut smoothed = Self {
            program,
            context: Context::default(),
            share,
            seen,
            chances: Vec::new(),
            rows: Vec::new(),
            frequency,
            unseen_frequency: unseen / total,
        };
        for (index, row) in program.rows.iter().enumerate() {
            let edges = successors(row).count() as f64;
            let passed = edges / (evidence(row) + edges);
            for (to, chance, state) in successors(row) {
                smoothed
                    .chances
                    .push(((1.0 - passed) * chance + passed * smoothed.behind(index, to), state));
                smoothed.seen.insert((Some(ActionId::new(index)), to));
            }
            smoothed.rows.push((
                passed,
                (1.0 - passed) * row.end_chance + passed * smoothed.behind(index, None),
            ));
        }
        smoothed
    }

    /// The chance in the distribution that a row is blended with.
    fn behind(&self, row: usize, to: Node) -> f64 {
        match self.program.rows[row].state as usize {
            plain if plain == row => self.frequency(to),
            plain => self.chance(plain, to).0,
        }
    }

    fn frequency(&self, to: Node) -> f64 {
        *self.frequency.get(&to).unwrap_or(&self.unseen_frequency)
    }

    #[inline]
    fn chance(&self, row: usize, to: Node) -> (f64, Option<u32>) {
        match self.seen.find((Some(ActionId::new(row)), to)) {
            Some(edge) => self.chances[edge],
            None => (self.rows[row].0 * self.behind(row, to), self.program.state_of(to)),
        }
    }

    /// The chance of one more transition, and the state after it.
    #[inline]
    fn step(&self, walk: &Walk, to: Node) -> (f64, Option<u32>) {
        match (walk.state, &walk.memory) {
            (None, _) => (self.frequency(to), self.program.state_of(to)),
            (Some(state), None) => self.chance(state as usize, to),
            (Some(state), Some(memory)) => {
                let row = self.program.row_for(state, memory);
                let ((chance, next), ending) = (self.chance(row, to), self.rows[row].1);
                let factor = if to.is_none() { memory.end_factor } else { 1.0 };
                (chance * factor / (1.0 + ending * (memory.end_factor - 1.0)), next)
            }
        }
    }

    /// Takes the first `count` transitions of a sequence.
    fn follow(&self, sequence: &[ActionId], count: usize, first_event: Option<usize>) -> Walk {
        let memory = (!self.program.is_plain()).then(|| Memory::new(self.program));
        let mut walk = Walk { state: Some(0), memory, chance: self.share, exponent: 0.0 };
        for (steps, (_, to)) in transitions(sequence).take(count).enumerate() {
            if let (Some(memory), Some(first)) = (&mut walk.memory, first_event) {
                memory.observe(&self.context, first + steps.saturating_sub(1));
            }
            let (chance, state) = self.step(&walk, to);
            (walk.chance, walk.state) = (walk.chance * chance, state);
            if walk.chance < 1e-150 {
                (walk.chance, walk.exponent) = (1.0, walk.log2());
            }
            if let Some(memory) = &mut walk.memory {
                memory.record(self.program, to, state);
            }
        }
        walk
    }
}
