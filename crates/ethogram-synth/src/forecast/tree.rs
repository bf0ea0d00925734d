//! Groups simulated visits to one node by what tells their futures apart: a regression tree
//! (Breiman and others, 1984).

use std::sync::OnceLock;

/// An answer that the log does not give. The search stops at a question that has it.
pub(super) const UNKNOWN: u8 = u8::MAX;
/// The visits that a figure needs.
pub(super) const FEWEST_VISITS: usize = 48;
/// Numbers of visits that differ by less than this factor share a summary.
const STEP: f64 = 1.02;

/// What a tree is grown from. Visits are positions in it.
pub(super) trait Examples {
    /// The number of answers that each visit has.
    fn width(&self) -> usize;
    /// Each answer's bucket.
    fn answers(&self, visit: u32) -> impl Iterator<Item = u8>;
    /// What the groups are to differ in.
    fn target(&self, visit: u32) -> f32;
}

/// `S` sums up some visits.
#[derive(Debug)]
pub(super) struct Tree<S> {
    groups: Vec<Group<S>>,
}

#[derive(Debug)]
struct Group<S> {
    /// In the order in which the tree was given them.
    visits: Vec<u32>,
    split: Option<(Question, [usize; 2])>,
    /// Of its first visits, for ever fewer of them. Each is made when it is first needed.
    summaries: OnceLock<Box<[OnceLock<S>]>>,
}

/// Whether an answer is within some buckets.
#[derive(Clone, Copy, Debug)]
struct Question {
    answer: usize,
    low: u8,
    high: u8,
}

impl Question {
    fn holds(self, bucket: u8) -> bool {
        (self.low..=self.high).contains(&bucket)
    }
}

impl<S> Tree<S> {
    /// `alike` is the mean number of visits that come from one case, and so say about the same.
    pub(super) fn grow(visits: Vec<u32>, examples: &impl Examples, alike: f64) -> Self {
        const MOST_GROUPS: usize = 4096;
        let group = |visits| Group { visits, split: None, summaries: OnceLock::new() };
        let mut groups = vec![group(visits)];
        let mut table = vec![[(0.0, 0.0); 256]; examples.width()];
        let mut next = 0;
        while next < groups.len() && groups.len() < MOST_GROUPS {
            if let Some(question) = best_question(&groups[next].visits, examples, alike, &mut table)
            {
                let holds = |&visit: &u32| {
                    examples
                        .answers(visit)
                        .nth(question.answer)
                        .is_some_and(|own| question.holds(own))
                };
                let (yes, no) = groups[next].visits.iter().partition(|visit| holds(visit));
                groups[next].split = Some((question, [groups.len(), groups.len() + 1]));
                groups.extend([group(no), group(yes)]);
            }
            next += 1;
        }
        Self { groups }
    }

    /// Sums up the visits that are most like a case, given the bucket of each of its answers.
    /// Only those that `counts`
    /// holds for are taken, which must come first in the order, unless they are too few.
    pub(super) fn summary(
        &self,
        bucket: impl Fn(usize) -> u8,
        counts: impl Fn(u32) -> bool,
        sum_up: impl FnOnce(&[u32]) -> S,
    ) -> &S {
        let counted = |group: &Group<S>| group.visits.partition_point(|&visit| counts(visit));
        let mut group = &self.groups[0];
        while let Some((question, parts)) = group.split
            && let own = bucket(question.answer)
            && own != UNKNOWN
            && let part = &self.groups[parts[usize::from(question.holds(own))]]
            && part.visits.get(FEWEST_VISITS - 1).is_some_and(|&visit| counts(visit))
        {
            group = part;
        }
        let all = group.visits.len() as f64;
        let rung =
            |visits: usize| (all / visits.max(FEWEST_VISITS) as f64).log(STEP).ceil() as usize;
        let summaries =
            group.summaries.get_or_init(|| (0..=rung(0)).map(|_| OnceLock::new()).collect());
        let rung = rung(counted(group));
        summaries[rung]
            .get_or_init(|| sum_up(&group.visits[..(all / STEP.powi(rung as i32)).ceil() as usize]))
    }
}

/// The question that explains the most of the target's variance, if that is more than chance would.
/// `table` has the count and the sum for each answer and bucket, and is all 0 between uses.
fn best_question(
    visits: &[u32],
    examples: &impl Examples,
    alike: f64,
    table: &mut [[(f32, f32); 256]],
) -> Option<Question> {
    /// A chi-square that the best of a thousand questions seldom reaches by chance.
    const PRICE: f64 = 14.0;
    /// More visits would choose the same.
    const ENOUGH: usize = 8192;
    let fewest = (2.0 * FEWEST_VISITS as f64 * alike.sqrt()) as f32;
    if (visits.len() as f32) < 2.0 * fewest {
        return None;
    }
    let stride = visits.len().div_ceil(ENOUGH);
    let looked_at = || visits.iter().step_by(stride);
    let count = looked_at().len() as f32;
    let mean = (looked_at().map(|&visit| f64::from(examples.target(visit))).sum::<f64>()
        / f64::from(count)) as f32;
    let (mut squares, mut highest) = (0.0, vec![0; table.len()]);
    for &visit in looked_at() {
        let deviation = examples.target(visit) - mean;
        squares += f64::from(deviation).powi(2);
        for ((bucket, cells), highest) in examples.answers(visit).zip(&mut *table).zip(&mut highest)
        {
            let cell = &mut cells[usize::from(bucket)];
            *cell = (cell.0 + 1.0, cell.1 + deviation);
            *highest = bucket.max(*highest);
        }
    }
    let fewest = fewest / stride as f32;
    let mut best = (PRICE * alike.sqrt() * squares / f64::from(count) + 1e-9, None);
    for (answer, (cells, highest)) in table.iter_mut().zip(highest).enumerate() {
        let mut from_here = (0.0, 0.0);
        for low in (0..=highest).rev() {
            let own = std::mem::take(&mut cells[usize::from(low)]);
            from_here = (from_here.0 + own.0, from_here.1 + own.1);
            for ((yes, sum), high) in [(from_here, u8::MAX), (own, low)] {
                if own.0 > 0.0 && yes.min(count - yes) >= fewest {
                    let gain = f64::from(sum).powi(2) * f64::from(count / (yes * (count - yes)));
                    if gain > best.0 {
                        best = (gain, Some(Question { answer, low, high }));
                    }
                }
            }
        }
    }
    best.1
}
