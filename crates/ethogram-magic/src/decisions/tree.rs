//! Grows the tree at one node.

use ethogram_graph::Condition;

use super::questions::{Answers, Questions};
use super::split::{Split, Splitter};

/// The least evidence for one more question, in nats: odds of 20 to 1.
pub(crate) const FURTHER_PRICE: f64 = 3.0;

/// The evidence that a question must bring, in nats.
#[derive(Clone, Copy)]
pub(super) struct Price {
    /// Enough that a plain chain almost never pays it, at any of its nodes.
    first: f64,
    /// At a node that has proved to be a decision point.
    further: f64,
}

impl Price {
    pub(super) fn new(nodes: usize, steps: f64) -> Self {
        // On a large log every quirk is significant. This share of all steps keeps the model readable.
        let worth_reading = steps * 2e-5;
        Self {
            first: (5.0 + (nodes as f64).ln()).max(worth_reading),
            further: worth_reading.max(FURTHER_PRICE),
        }
    }
}

/// For each leaf, the conditions that hold on the way to it. Leaves under a "yes" come first, so
/// the lists work as rules of which the first that holds is followed. `table` is scratch space.
pub(super) fn grow(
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
    let all = (0..answers.steps.len() as u32).collect();
    let mut leaves = vec![leaf(&mut splitter, Vec::new(), all)];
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
    leaves.into_iter().map(|leaf| without_implied(leaf.when)).collect()
}

/// `at least 2 and at least 4` says no more than `at least 4`.
fn without_implied(when: Vec<Condition>) -> Vec<Condition> {
    let same_question = |a: &Condition, b: &Condition| match (a, b) {
        (
            Condition::Count { action, since, .. },
            Condition::Count { action: other, since: from, .. },
        ) => (action, since) == (other, from),
        (Condition::InputAtLeast { input, .. }, Condition::InputAtLeast { input: other, .. }) => {
            input == other
        }
        (Condition::StepsAtLeast(_), Condition::StepsAtLeast(_))
        | (Condition::RepeatsAtLeast(_), Condition::RepeatsAtLeast(_)) => true,
        _ => false,
    };
    (0..when.len())
        .filter(|&index| !when[index + 1..].iter().any(|later| same_question(&when[index], later)))
        .map(|index| when[index].clone())
        .collect()
}

struct Leaf {
    when: Vec<Condition>,
    steps: Vec<u32>,
    split: Option<Split>,
}
