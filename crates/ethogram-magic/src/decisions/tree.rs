//! Grows the tree at one node.

use ethogram_graph::Condition;
use libm::lgamma;

use super::questions::{Answers, BUCKETS, OUTCOMES, Questions};

type Counts = [f32; OUTCOMES];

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
            further: worth_reading.max(3.0),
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
    let outcomes =
        answers.steps.iter().map(|step| usize::from(step.outcome) + 1).max().unwrap_or(0);
    let mut splitter = Splitter { answers, questions, outcomes, table };
    let mut leaf = |when: Vec<Condition>, steps: Vec<u32>| Leaf {
        split: (when.len() < MOST_CONDITIONS).then(|| splitter.best(&steps)).flatten(),
        when,
        steps,
    };
    let mut leaves = vec![leaf(Vec::new(), (0..answers.steps.len() as u32).collect())];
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
        let holds = |&step: &u32| {
            let bucket = answers.buckets[step as usize * questions.len() + split.question];
            bucket == split.bucket
                || (bucket > split.bucket && questions.is_ordered(split.question))
        };
        let (yes, no) = steps.into_iter().partition(holds);
        let longer = [when.clone(), vec![split.condition]].concat();
        leaves.splice(best..best, [leaf(longer, yes), leaf(when, no)]);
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

struct Split {
    question: usize,
    bucket: u8,
    condition: Condition,
    gain: f64,
}

struct Splitter<'a> {
    answers: &'a Answers,
    questions: &'a Questions<'a>,
    outcomes: usize,
    /// Counts by question, bucket and outcome; all 0 between uses.
    table: &'a mut Vec<f32>,
}

impl Splitter<'_> {
    /// Every split is rated roughly, and the best few by their evidence.
    fn best(&mut self, steps: &[u32]) -> Option<Split> {
        const FINALISTS: usize = 4;
        let Self { answers, questions, outcomes, table } = self;
        let (width, outcomes, mut all) = (questions.len(), *outcomes, [0.0; OUTCOMES]);
        steps
            .iter()
            .map(|&step| answers.steps[step as usize])
            .for_each(|step| all[usize::from(step.outcome)] += step.cases as f32);
        if all.iter().filter(|&&count| count > 0.0).count() < 2 || all.iter().sum::<f32>() < 8.0 {
            return None;
        }
        table.resize(width * BUCKETS * OUTCOMES, 0.0);
        let mut filled = vec![0u64; width];
        for &step in steps {
            let (buckets, step) =
                (&answers.buckets[step as usize * width..][..width], answers.steps[step as usize]);
            for (question, (&bucket, filled)) in buckets.iter().zip(&mut filled).enumerate() {
                table[(question * BUCKETS + usize::from(bucket)) * outcomes
                    + usize::from(step.outcome)] += step.cases as f32;
                *filled |= 1 << bucket;
            }
        }

        let mut finalists: Vec<(f32, usize, u8, Counts)> = Vec::new();
        for (question, filled) in filled.into_iter().enumerate() {
            let (ordered, mut yes) = (questions.is_ordered(question), [0.0; OUTCOMES]);
            for bucket in (0..BUCKETS).rev().filter(|bucket| filled >> bucket & 1 == 1) {
                for (sum, count) in yes
                    .iter_mut()
                    .zip(&mut table[(question * BUCKETS + bucket) * outcomes..][..outcomes])
                {
                    *sum = std::mem::take(count) + if ordered { *sum } else { 0.0 };
                }
                let rating = rough_gain(&yes[..outcomes], &all[..outcomes])
                    + questions.head_start(question, outcomes) as f32;
                if rating > finalists.get(FINALISTS - 1).map_or(1.0, |last| last.0)
                    && !finalists.iter().any(|known| known.3 == yes)
                {
                    finalists.insert(
                        finalists.partition_point(|known| known.0 >= rating),
                        (rating, question, bucket as u8, yes),
                    );
                    finalists.truncate(FINALISTS);
                }
            }
        }
        let split = |&(_, question, bucket, ref yes): &(f32, usize, u8, Counts)| {
            Some(Split {
                question,
                bucket,
                condition: questions.condition(answers, question, bucket)?,
                gain: evidence(yes, &all) + questions.head_start(question, outcomes),
            })
        };
        finalists.iter().rev().filter_map(split).max_by(|a, b| a.gain.total_cmp(&b.gain))
    }
}

/// The gain in log-likelihood, less about what chance alone would give.
fn rough_gain(yes: &[f32], all: &[f32]) -> f32 {
    let (total, share) =
        (all.iter().sum::<f32>(), yes.iter().sum::<f32>() / all.iter().sum::<f32>());
    if share * total < 0.5 || (1.0 - share) * total < 0.5 {
        return f32::MIN;
    }
    let term =
        |count: f32, expected: f32| if count > 0.0 { count * (count / expected).ln() } else { 0.0 };
    let outcome = |(&yes, &all): (&f32, &f32)| {
        term(yes, all * share) + term(all - yes, all * (1.0 - share))
            - 0.7 * (all * share.min(1.0 - share)).min(1.0)
    };
    yes.iter().zip(all).filter(|&(_, &all)| all > 0.0).map(outcome).sum()
}

/// The log Bayes factor of two distributions against one. The two are taken to vary around their
/// pooled distribution as a Dirichlet does, by whichever of a few spreads suits them best.
fn evidence(yes: &Counts, all: &Counts) -> f64 {
    let total = f64::from(all.iter().sum::<f32>());
    let no: Counts = std::array::from_fn(|outcome| all[outcome] - yes[outcome]);
    let side = |counts: &Counts| {
        let cells = || {
            counts
                .iter()
                .zip(all)
                .filter(|&(&count, _)| count > 0.0)
                .map(|(&count, &all)| (f64::from(count), f64::from(all) / total))
        };
        let marginal = |strength: f64| {
            cells().map(|(count, share)| rising(strength * share, count)).sum::<f64>()
                - rising(strength, cells().map(|(count, _)| count).sum())
        };
        let pooled: f64 = cells().map(|(count, share)| count * share.ln()).sum();
        [0.5, 4.0, 32.0, 256.0, 2048.0].map(marginal).into_iter().fold(pooled, f64::max) - pooled
    };
    side(yes) + side(&no)
}

/// ln Γ(base + count) − ln Γ(base). Most counts are small, and then a product is much faster.
fn rising(base: f64, count: f64) -> f64 {
    if count <= 12.0 {
        (0..count as u32).map(|step| base + f64::from(step)).product::<f64>().ln()
    } else {
        lgamma(base + count) - lgamma(base)
    }
}
