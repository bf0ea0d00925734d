//! Finds the best question to part some steps by.

use ethogram_graph::{Condition, Span};

use super::answers::{Answers, Step};
use super::evidence::{evidence, rough_gain};
use super::questions::{BUCKETS, FEWEST_STEPS, OUTCOMES, Questions};

type Counts = [f32; OUTCOMES];

pub(super) struct Split {
    question: usize,
    value: u16,
    pub(super) condition: Condition,
    /// In nats.
    pub(super) gain: f64,
}

/// A question with a value, and the steps for which it holds.
struct Rated {
    question: usize,
    bucket: usize,
    value: u16,
    yes: Counts,
    rating: f32,
}

pub(super) struct Splitter<'a> {
    answers: &'a Answers,
    questions: &'a Questions<'a>,
    /// The steps with their outcomes, which for times are classes that each leaf draws anew.
    steps: Vec<Step>,
    outcomes: usize,
    /// Counts by question, bucket and outcome; all 0 between uses.
    table: &'a mut Vec<f32>,
}

impl<'a> Splitter<'a> {
    pub(super) fn new(
        answers: &'a Answers,
        questions: &'a Questions,
        table: &'a mut Vec<f32>,
    ) -> Self {
        let outcomes = answers.steps.iter().map(|step| usize::from(step.outcome) + 1).max();
        table.resize(questions.len() * BUCKETS * OUTCOMES, 0.0);
        Self {
            answers,
            questions,
            steps: answers.steps.clone(),
            outcomes: outcomes.unwrap_or(0),
            table,
        }
    }

    fn value(&self, step: u32, question: usize) -> u16 {
        self.answers.values[step as usize * self.questions.len() + question]
    }

    pub(super) fn holds(&self, split: &Split, step: u32) -> bool {
        let value = self.value(step, split.question);
        value == split.value || (value > split.value && self.questions.is_ordered(split.question))
    }

    /// The counts of the outcomes of some steps. Times are first put in classes among themselves.
    fn count(&mut self, steps: &[u32]) -> Counts {
        if !self.answers.spans.is_empty() {
            let spans: Vec<_> =
                steps.iter().map(|&step| self.answers.spans[step as usize]).collect();
            self.outcomes = 0;
            for (&step, class) in steps.iter().zip(classes(&spans)) {
                self.steps[step as usize].outcome = class;
                self.outcomes = self.outcomes.max(usize::from(class) + 1);
            }
        }
        let mut all = [0.0; OUTCOMES];
        for step in steps.iter().map(|&step| self.steps[step as usize]) {
            all[usize::from(step.outcome)] += step.cases as f32;
        }
        all
    }

    /// The steps parted by whether each of some counts is above 0, with the conditions that hold in
    /// each part. Those under a "yes" come first.
    pub(super) fn parted(&self, questions: &[usize]) -> Vec<(Vec<Condition>, Vec<u32>)> {
        let mut parts = vec![(Vec::new(), (0..self.steps.len() as u32).collect::<Vec<_>>())];
        for &question in questions {
            let part = |(when, steps): (Vec<Condition>, Vec<u32>)| {
                let (yes, no): (Vec<u32>, Vec<u32>) =
                    steps.iter().partition(|&&step| self.value(step, question) > 0);
                match self.questions.condition(self.answers, question, 1) {
                    Some(condition) if !yes.is_empty() && !no.is_empty() => {
                        vec![([when.clone(), vec![condition]].concat(), yes), (when, no)]
                    }
                    _ => vec![(when, steps)],
                }
            };
            parts = parts.into_iter().flat_map(part).collect();
        }
        parts
    }

    /// The evidence for parting some steps by each of those counts.
    pub(super) fn gains(&mut self, questions: &[usize], steps: &[u32]) -> Vec<f64> {
        let all = self.count(steps);
        let mut counts = vec![[0.0; OUTCOMES]; questions.len()];
        for &step in steps {
            let Step { outcome, cases } = self.steps[step as usize];
            for (yes, &question) in counts.iter_mut().zip(questions) {
                yes[usize::from(outcome)] +=
                    if self.value(step, question) > 0 { cases as f32 } else { 0.0 };
            }
        }
        counts
            .iter()
            .map(|yes| if rough_gain(yes, &all) > 0.0 { evidence(yes, &all) } else { 0.0 })
            .collect()
    }

    /// Every split is rated roughly, and the best few by their evidence.
    pub(super) fn best(&mut self, steps: &[u32]) -> Option<Split> {
        let all = self.count(steps);
        let taken = all.iter().filter(|&&count| count > 0.0).count();
        if taken < 2 || all.iter().sum::<f32>() < FEWEST_STEPS {
            return None;
        }
        let finalists = self.finalists(steps, &all);
        let split = |rated: Rated| {
            let Rated { question, value, yes, .. } = self.sharpened(rated, steps, &all);
            Some(Split {
                question,
                value,
                condition: self.questions.condition(self.answers, question, value)?,
                gain: evidence(&yes, &all) + self.questions.head_start(question, self.outcomes),
            })
        };
        finalists.into_iter().rev().filter_map(split).max_by(|a, b| a.gain.total_cmp(&b.gain))
    }

    /// The best splits between buckets, best first.
    fn finalists(&mut self, steps: &[u32], all: &Counts) -> Vec<Rated> {
        const FINALISTS: usize = 4;
        let Self { answers, questions, outcomes, ref mut table, .. } = *self;
        let width = questions.len();
        let mut filled = vec![0u64; width];
        for &step in steps {
            let buckets = &answers.buckets[step as usize * width..][..width];
            let step = self.steps[step as usize];
            for (question, (&bucket, filled)) in buckets.iter().zip(&mut filled).enumerate() {
                let row = question * BUCKETS + usize::from(bucket);
                table[row * outcomes + usize::from(step.outcome)] += step.cases as f32;
                *filled |= 1 << bucket;
            }
        }

        let mut finalists: Vec<Rated> = Vec::new();
        for (question, filled) in filled.into_iter().enumerate() {
            let ordered = questions.is_ordered(question);
            let mut yes = [0.0; OUTCOMES];
            for bucket in (0..BUCKETS).rev().filter(|bucket| filled >> bucket & 1 == 1) {
                let counts = &mut table[(question * BUCKETS + bucket) * outcomes..][..outcomes];
                for (sum, count) in yes.iter_mut().zip(counts) {
                    *sum = std::mem::take(count) + if ordered { *sum } else { 0.0 };
                }
                let rating = rough_gain(&yes[..outcomes], &all[..outcomes])
                    + questions.head_start(question, outcomes) as f32;
                if rating > finalists.get(FINALISTS - 1).map_or(1.0, |last| last.rating)
                    && finalists.iter().all(|known| known.yes != yes)
                {
                    let value = questions.least(question, bucket);
                    let place = finalists.partition_point(|known| known.rating >= rating);
                    finalists.insert(place, Rated { question, bucket, value, yes, rating });
                    finalists.truncate(FINALISTS);
                }
            }
        }
        finalists
    }

    /// Large counts share buckets, so the best count is sought in the two beside the split.
    fn sharpened(&self, rough: Rated, steps: &[u32], all: &Counts) -> Rated {
        let Rated { question, bucket, .. } = rough;
        let near = self.questions.least(question, bucket.saturating_sub(1))
            ..self.questions.least(question, bucket + 1);
        if near.len() <= 2 {
            return rough;
        }
        let mut yes = [0.0; OUTCOMES];
        let mut close = Vec::new();
        for &step in steps {
            let value = self.value(step, question);
            let step = self.steps[step as usize];
            if near.contains(&value) {
                close.push((value, step));
            } else if value >= near.end {
                yes[usize::from(step.outcome)] += step.cases as f32;
            }
        }
        close.sort_unstable_by_key(|&(value, _)| std::cmp::Reverse(value));
        let mut best = rough;
        for same in close.chunk_by(|a, b| a.0 == b.0) {
            for (_, step) in same {
                yes[usize::from(step.outcome)] += step.cases as f32;
            }
            let rating = rough_gain(&yes[..self.outcomes], &all[..self.outcomes]);
            if rating >= best.rating {
                best = Rated { value: same[0].0, yes, rating, ..best };
            }
        }
        best
    }
}

/// Parts times into classes of about equal size, from short to long. As in a histogram, their
/// number grows with the cube root of the count (Rice's rule, halved).
fn classes(spans: &[Span]) -> impl Iterator<Item = u8> {
    const MOST: usize = 16;
    let mut sorted = spans.to_vec();
    sorted.sort_unstable();
    let count = ((sorted.len() as f64).cbrt().round() as usize).clamp(2, MOST);
    let mut lasts = Vec::new();
    let mut filled = 0;
    for same in sorted.chunk_by(|a, b| a == b) {
        // A common time is a class of its own.
        if same.len() * count >= sorted.len() && filled > 0 {
            lasts.push((same[0], false));
        }
        filled += same.len();
        if filled * count >= sorted.len() {
            lasts.push((same[0], true));
            filled = 0;
        }
    }
    spans.iter().map(move |&span| {
        lasts.partition_point(|&last| last < (span, true)).min(2 * MOST - 1) as u8
    })
}
