use foldhash::HashMap;

use crate::graph::total_weight;
use crate::{ActionId, Edge, EdgeIndex, Graph, Node, Population, transitions};

/// Scores sequences under a population's models.
///
/// The probabilities are smoothed, so an unseen action or transition is very surprising but
/// never impossible. Scoring takes time in proportion to events times types.
#[derive(Clone, Debug)]
pub struct Scorer {
    log_shares: Vec<f64>,
    types: Vec<Smoothed>,
}

/// How well each type explains one sequence.
#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    /// The chance of each type, given the sequence. They sum to 1.
    pub posterior: Vec<f64>,
    /// Bits per step: −log₂ P(sequence under the population) / (events + 1).
    pub surprise: f64,
}

impl Score {
    /// The type with the highest posterior; the first, in a tie.
    pub fn likeliest(&self) -> usize {
        let kinds = (0..self.posterior.len()).rev();
        kinds.max_by(|&a, &b| self.posterior[a].total_cmp(&self.posterior[b])).unwrap_or(0)
    }
}

impl Scorer {
    /// Prepares the population's models for scoring.
    pub fn new(population: &Population) -> Self {
        let action_count = population.actions().len();
        let smoothed = |graph| Smoothed::new(graph, action_count);
        Self {
            log_shares: population.shares().into_iter().map(f64::log2).collect(),
            types: population.types().iter().map(|kind| smoothed(kind.model.graph())).collect(),
        }
    }

    /// Scores a sequence of the population's ids. Any id past its last action is one never seen.
    pub fn score(&self, sequence: &[ActionId]) -> Score {
        let joint = |(model, share): (&Smoothed, &f64)| {
            share + transitions(sequence).map(|(from, to)| model.log2(from, to)).sum::<f64>()
        };
        let mut posterior: Vec<f64> = self.types.iter().zip(&self.log_shares).map(joint).collect();
        let top = posterior.iter().copied().fold(f64::MIN, f64::max);
        posterior.iter_mut().for_each(|value| *value = (*value - top).exp2());
        let mass: f64 = posterior.iter().sum();
        posterior.iter_mut().for_each(|value| *value /= mass);
        Score { posterior, surprise: -(top + mass.log2()) / (sequence.len() + 1) as f64 }
    }
}

/// One type's transition probabilities, each row blended with the type's action frequencies.
#[derive(Clone, Debug)]
struct Smoothed {
    seen: EdgeIndex,
    seen_log2: Vec<f64>,
    escape_log2: HashMap<Node, f64>,
    frequency: HashMap<Node, f64>,
    unseen_frequency: f64,
}

impl Smoothed {
    fn new(graph: &Graph, action_count: usize) -> Self {
        // The outcomes are the actions, the end, and one that stands for all unknown actions.
        let unseen = 1.0 / (action_count + 2) as f64;
        let mut frequency = HashMap::<Node, f64>::default();
        let mut total = 1.0;
        for row in graph.rows() {
            let scale = evidence(row) / total_weight(row);
            total += evidence(row);
            for edge in row {
                *frequency.entry(edge.to).or_insert(unseen) += edge.weight * scale;
            }
        }
        frequency.values_mut().for_each(|value| *value /= total);

        let (mut seen, mut seen_log2) = (EdgeIndex::new(action_count), Vec::new());
        let mut escape_log2 = HashMap::default();
        for row in graph.rows() {
            let escape = row.len() as f64 / (evidence(row) + row.len() as f64);
            let scale = (1.0 - escape) / total_weight(row);
            escape_log2.insert(row[0].from, escape.log2());
            for edge in row {
                seen.insert((edge.from, edge.to));
                seen_log2.push((edge.weight * scale + escape * frequency[&edge.to]).log2());
            }
        }
        Self { seen, seen_log2, escape_log2, frequency, unseen_frequency: unseen / total }
    }

    #[inline]
    fn log2(&self, from: Node, to: Node) -> f64 {
        if let Some(edge) = self.seen.find((from, to)) {
            return self.seen_log2[edge];
        }
        let frequency = self.frequency.get(&to).unwrap_or(&self.unseen_frequency);
        self.escape_log2.get(&from).unwrap_or(&0.0) + frequency.log2()
    }
}

/// How many observed steps a row stands for. Whole weights are counts. A row with a fraction in
/// it is someone's stated probabilities.
fn evidence(row: &[Edge]) -> f64 {
    const STATED: f64 = 1000.0;
    let counted = row.iter().all(|edge| edge.weight.fract() == 0.0);
    if counted { total_weight(row) } else { total_weight(row).max(STATED) }
}
