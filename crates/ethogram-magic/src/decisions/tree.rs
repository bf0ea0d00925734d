//! Grows the tree at one node.

use ethogram_graph::Condition;

use super::answers::Answers;
use super::questions::Questions;
use super::split::{Split, Splitter};

/// The least evidence for one more question, in nats: odds of 20 to 1.
pub(crate) const FURTHER_PRICE: f64 = 3.0;

/// The evidence that a question must bring, in nats.
#[derive(Clone, Copy)]
pub(crate) struct Price {
    /// Enough that a plain chain almost never pays it, at any of its nodes.
    first: f64,
    /// At a node that has proved to be a decision point.
    further: f64,
}

impl Price {
    pub(crate) fn new(nodes: usize, steps: f64) -> Self {
        // On a large log every quirk is significant. This share of all steps keeps the model readable.
        let worth_reading = steps * 2e-5;
        Self {
            first: (5.0 + (nodes as f64).ln()).max(worth_reading),
            further: worth_reading.max(FURTHER_PRICE),
        }
    }
}

/// For each leaf, the conditions that hold on the way to it. Leaves under a "yes" come first, so
/// the lists work as rules of which the first that holds is followed. They keep the conditions that
/// later ones imply, by which an agent runs them as the tree that they were. `table` is scratch space.
pub(crate) fn grow(
    answers: &Answers,
    questions: &Questions,
    price: Price,
    table: &mut Vec<f32>,
) -> Vec<Vec<Condition>> {
    const MOST_RULES: usize = 96;
    const MOST_CONDITIONS: usize = 8;
    let mut splitter = Splitter::new(answers, questions, table);
    let leaf = |splitter: &mut Splitter, when: Vec<Condition>, steps: Vec<u32>| Leaf {
        split: (when.len() < MOST_CONDITIONS).then(|| splitter.best(&steps)).flatten(),
        when,
        steps,
    };
    let stages = splitter.parted(&questions.stages).into_iter();
    let mut leaves: Vec<Leaf> =
        stages.map(|(when, steps)| leaf(&mut splitter, when, steps)).collect();
    while leaves.len() < MOST_RULES {
        let price = if leaves.len() == 1 { price.first } else { price.further };
        let gains = leaves
            .iter()
            .enumerate()
            .filter_map(|(index, leaf)| Some((index, leaf.split.as_ref()?.gain)));
        let Some((best, _)) =
            gains.filter(|&(_, gain)| gain > price).max_by(|a, b| a.1.total_cmp(&b.1))
        else {
            break;
        };
        let Leaf { when, steps, split: Some(split) } = leaves.remove(best) else { break };
        let (yes, no) = steps.into_iter().partition(|&step| splitter.holds(&split, step));
        let longer = [when.clone(), vec![split.condition]].concat();
        let parts = [leaf(&mut splitter, longer, yes), leaf(&mut splitter, when, no)];
        leaves.splice(best..best, parts);
    }
    leaves.into_iter().map(|leaf| leaf.when).collect()
}

struct Leaf {
    when: Vec<Condition>,
    steps: Vec<u32>,
    split: Option<Split>,
}
