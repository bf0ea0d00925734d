//! Cases that are simulated once for each type, and then stand for the futures of all real ones.
//!
//! Every step of a simulated case is an example of what follows such a past, so one case serves as
//! many times as it has steps.

use std::ops::Range;

use ethogram_graph::{
    ActionId, Agent, RunningCase, Scorer, Situation, TooManySteps, TypeId, seeded,
};
use foldhash::HashMap;

use super::tree::{FEWEST_VISITS, UNKNOWN};

/// A longer case cannot be forecast.
pub(super) const MOST_EVENTS: usize = 2_000_000;

#[derive(Debug)]
pub(super) struct Futures {
    situation: Situation,
    /// Whether the pace so far is one more answer.
    has_pace: bool,
    /// For each answer, the values at which its buckets begin, from the second on.
    cuts: Vec<Vec<f32>>,
    /// The buckets of each visit's answers.
    answers: Vec<u8>,
    /// One after each event but the last of a case.
    pub(super) visits: Vec<Visit>,
    /// The visits of each case.
    pub(super) cases: Vec<Range<usize>>,
    pub(super) nodes: Vec<Node>,
    positions: HashMap<ActionId, usize>,
}

/// A point at which a simulated case goes on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Visit {
    pub(super) at: ActionId,
    pub(super) next: ActionId,
    /// In seconds, like the time until the case is over.
    pub(super) wait: f32,
    pub(super) remaining: f32,
}

/// The visits to one action.
#[derive(Debug)]
pub(super) struct Node {
    /// The longest wait first, so that those which outlast a silence come before the others.
    pub(super) visits: Vec<u32>,
    /// The mean number of them in a case that has any.
    pub(super) alike: f64,
}

impl Futures {
    pub(super) fn of(scorer: &Scorer, kind: TypeId) -> Result<Self, TooManySteps> {
        /// For a type that has all cases. The others get their share, but at least an eighth.
        const EVENTS: f64 = 400_000.0;
        const CASES: f64 = 1000.0;
        /// The buckets are drawn after so many visits.
        const TRIAL: usize = 20_000;
        let model = &scorer.population()[kind].model;
        let share = scorer.population().shares()[kind.index()].max(0.125);
        let mut futures = Self {
            situation: Situation::of(model),
            has_pace: model.details().individuals.pace > 0.0,
            cuts: Vec::new(),
            answers: Vec::new(),
            visits: Vec::new(),
            cases: Vec::new(),
            nodes: Vec::new(),
            positions: HashMap::default(),
        };
        let (mut agent, mut rng) = (model.agent().with_step_cap(MOST_EVENTS as u64), seeded(0));
        let mut values = Vec::new();
        loop {
            futures.add_case(&mut agent, scorer, &mut rng, &mut values)?;
            let [cases, visits] =
                [futures.cases.len(), futures.visits.len()].map(|own| own as f64 / share);
            let is_enough =
                (cases + visits >= EVENTS && cases >= CASES) || visits >= MOST_EVENTS as f64;
            if is_enough || futures.visits.len() >= TRIAL {
                futures.put_in_buckets(&values);
                values.clear();
            }
            if is_enough {
                return Ok(futures.with_nodes());
            }
        }
    }

    /// Runs one case, and appends the answers at its visits to `values`.
    fn add_case(
        &mut self,
        agent: &mut Agent,
        scorer: &Scorer,
        rng: &mut impl rand::Rng,
        values: &mut Vec<f32>,
    ) -> Result<(), TooManySteps> {
        let first = self.visits.len();
        let (mut last, mut over, mut times) = (None, 0, Vec::new());
        let (mut ranks, mut ranked) = (0.0, 0.0);
        while let Some(next) = agent.step(rng)? {
            if let Some(at) = last.replace(next) {
                self.visits.push(Visit { at, next, wait: agent.wait() as f32, remaining: 0.0 });
                times.push(over);
                if let Some(rank) =
                    self.has_pace.then(|| scorer.wait_rank(at, next, agent.wait())).flatten()
                {
                    (ranks, ranked) = (ranks + rank, ranked + 1.0);
                }
            }
            over = over.max(agent.span().end);
            self.situation.read(agent.history(), values);
            values.extend(self.has_pace.then(|| pace((ranked > 0.0).then(|| ranks / ranked))));
        }
        values.truncate(values.len() - self.width());
        for (visit, time) in self.visits[first..].iter_mut().zip(times) {
            visit.remaining = ((over - time) as f64 / 1e9) as f32;
        }
        self.cases.push(first..self.visits.len());
        Ok(())
    }

    fn put_in_buckets(&mut self, values: &[f32]) {
        const BUCKETS: usize = 128;
        let width = self.width();
        for answer in self.cuts.len()..width {
            let mut seen: Vec<f32> = values
                .iter()
                .skip(answer)
                .step_by(width)
                .copied()
                .filter(|own| !own.is_nan())
                .collect();
            seen.sort_unstable_by(f32::total_cmp);
            let is_varied = seen.chunk_by(|a, b| a == b).count() > BUCKETS;
            let step = if is_varied { seen.len().div_ceil(BUCKETS) } else { 1 };
            let mut cuts: Vec<f32> = seen.into_iter().step_by(step).collect();
            cuts.dedup();
            self.cuts.push(cuts.into_iter().skip(1).collect());
        }
        self.answers.extend(values.iter().zip(self.cuts.iter().cycle()).map(bucket));
    }

    fn with_nodes(mut self) -> Self {
        let mut all = HashMap::<ActionId, (Vec<u32>, usize)>::default();
        for case in &self.cases {
            for visit in case.clone() {
                let (visits, cases) = all.entry(self.visits[visit].at).or_default();
                *cases +=
                    usize::from(visits.last().is_none_or(|&last| (last as usize) < case.start));
                visits.push(visit as u32);
            }
        }
        for (action, (mut visits, cases)) in
            all.into_iter().filter(|(_, own)| own.0.len() >= FEWEST_VISITS)
        {
            visits.sort_by_cached_key(|&visit| {
                std::cmp::Reverse(self.visits[visit as usize].wait.to_bits())
            });
            self.positions.insert(action, self.nodes.len());
            self.nodes.push(Node { alike: visits.len() as f64 / cases as f64, visits });
        }
        self
    }

    /// The number of answers at a visit.
    pub(super) fn width(&self) -> usize {
        self.situation.width() + usize::from(self.has_pace)
    }

    pub(super) fn answers(&self, visit: u32) -> &[u8] {
        &self.answers[visit as usize * self.width()..][..self.width()]
    }

    /// A real case's node and answers, if enough simulated cases came by there.
    pub(super) fn locate(&self, case: &RunningCase, kind: TypeId) -> Option<(usize, Vec<f32>)> {
        let node = *self.positions.get(&case.node(kind)?)?;
        let mut values = Vec::with_capacity(self.width());
        self.situation.read(case.history(kind), &mut values);
        values.extend(self.has_pace.then(|| pace(case.pace())));
        Some((node, values))
    }

    /// The bucket of each of those answers.
    pub(super) fn buckets(&self, answers: &[f32]) -> impl Fn(usize) -> u8 {
        move |answer| bucket((&answers[answer], &self.cuts[answer]))
    }

    /// Whether a visit's wait is longer than a silence.
    pub(super) fn outlasts(&self, silence: Option<f64>) -> impl Fn(u32) -> bool {
        move |visit| {
            silence.is_none_or(|silence| f64::from(self.visits[visit as usize].wait) > silence)
        }
    }
}

/// A case with no wait yet is taken to be of average pace.
fn pace(mean_rank: Option<f64>) -> f32 {
    mean_rank.unwrap_or(0.0) as f32
}

fn bucket((&value, cuts): (&f32, &Vec<f32>)) -> u8 {
    if value.is_nan() { UNKNOWN } else { cuts.partition_point(|&cut| cut <= value) as u8 }
}
