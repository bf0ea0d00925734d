//! What a tree may ask.

use ethogram_graph::{
    ActionId, Actions, Column, Condition, Edge, Graph, Input, Observations, Question, Source,
};

use super::answers::Answers;
use super::tree::FURTHER_PRICE;
use crate::inputs::MOST_VALUES;

/// While a split is sought, an answer is one of this many buckets.
pub(super) const BUCKETS: usize = 64;
/// And a node's rarer successors count as one.
pub(super) const OUTCOMES: usize = 32;
/// A node that is left less often than this is not asked about.
pub(crate) const FEWEST_STEPS: f32 = 8.0;

/// The counts at which buckets begin: every one at first, and then about a tenth apart.
pub(super) const LIMITS: [u16; BUCKETS] = {
    let mut limits = [0; BUCKETS];
    let mut bucket = 1;
    while bucket < BUCKETS {
        let before = limits[bucket - 1];
        limits[bucket] = before + if before < 20 { 1 } else { before / 9 };
        bucket += 1;
    }
    limits
};

/// The seconds that rules ask about: round times, from none to two years.
#[rustfmt::skip]
pub(super) const ROUND_TIMES: [f64; 52] = {
    let (minute, hour, day) = (60.0, 3600.0, 86_400.0);
    [
        0.0, 0.001, 0.01, 0.1, 0.2, 0.5, 1.0, 2.0, 3.0, 5.0, 10.0, 15.0, 20.0, 30.0, 45.0,
        minute, 2.0 * minute, 3.0 * minute, 5.0 * minute, 10.0 * minute, 15.0 * minute, 20.0 * minute, 30.0 * minute, 45.0 * minute,
        hour, 2.0 * hour, 3.0 * hour, 4.0 * hour, 6.0 * hour, 8.0 * hour, 12.0 * hour, 18.0 * hour,
        day, 2.0 * day, 3.0 * day, 4.0 * day, 5.0 * day, 7.0 * day, 10.0 * day, 14.0 * day, 21.0 * day, 25.0 * day, 30.0 * day,
        35.0 * day, 45.0 * day, 60.0 * day, 90.0 * day, 120.0 * day, 180.0 * day, 270.0 * day, 365.0 * day, 730.0 * day,
    ]
};

/// A question that can be put at any node.
#[derive(Clone, Copy)]
pub(super) enum Candidate {
    Anywhere(Question),
    /// How often the node's own action was done since another, or since the start.
    Rounds(Source),
}

#[derive(Clone)]
pub(crate) struct Questions<'a> {
    pub(super) observations: &'a Observations,
    pub(super) graph: &'a Graph,
    pub(super) inputs: &'a [Input],
    /// Where two split equally well, the earlier wins, so the easiest to read come first.
    pub(super) candidates: Vec<Candidate>,
    /// The evidence that a question about the time must bring beyond any other, in nats.
    time_handicap: f64,
    /// The questions that every tree asks first: see [`stages`](super::stages).
    pub(crate) stages: Vec<usize>,
}

impl<'a> Questions<'a> {
    /// Only the commonest actions are counted, or counted from.
    const COUNTED: usize = 32;
    const COUNTED_FROM: usize = 16;

    /// For the next action. Where a count explains as much as the time does, the count is taken,
    /// since it serves for logs with no times too.
    pub(crate) fn new(
        observations: &'a Observations,
        graph: &'a Graph,
        inputs: &'a [Input],
        hours_matter: bool,
    ) -> Self {
        let mut common: Vec<ActionId> = graph.actions().collect();
        common.sort_by_cached_key(|&action| std::cmp::Reverse(graph.weight_leaving(action) as u64));
        let total = |&action: &ActionId| Question::Count { action, since: Source::Start };

        let mut candidates: Vec<_> =
            (0..inputs.len()).map(Question::Input).map(Candidate::Anywhere).collect();
        candidates
            .extend([Candidate::Rounds(Source::Start), Candidate::Anywhere(Question::Repeats)]);
        candidates.extend(
            common.iter().take(Self::COUNTED_FROM).map(|&since| Candidate::Rounds(since.into())),
        );
        let others = (1..=Condition::FARTHEST_BACK)
            .map(Question::Before)
            .chain(common.iter().take(Self::COUNTED).map(total))
            .chain([Question::Steps, Question::Variety]);
        candidates.extend(others.map(Candidate::Anywhere));
        let timed = observations.times().is_some();
        let of_time = [
            (Question::Elapsed, timed),
            (Question::Waited, timed),
            (Question::Took, timed && observations.durations().is_some()),
            (Question::Hour, hours_matter),
        ];
        candidates.extend(
            of_time
                .into_iter()
                .filter_map(|(question, asked)| asked.then_some(Candidate::Anywhere(question))),
        );
        Self {
            observations,
            graph,
            inputs,
            candidates,
            stages: Vec::new(),
            time_handicap: FURTHER_PRICE,
        }
    }

    /// The same for waits and durations.
    pub(crate) fn for_times(&self) -> Self {
        Self { time_handicap: 0.0, ..self.clone() }
    }

    pub(super) fn actions(&self) -> &'a Actions {
        self.observations.actions()
    }

    /// The questions of how often an action was done in all.
    pub(super) fn milestones(&self) -> Vec<usize> {
        (0..self.len()).filter(|&question| self.counted_by(question).is_some()).collect()
    }

    /// The actions that begin its stages.
    pub(crate) fn stage_actions(&self) -> Vec<ActionId> {
        self.stages.iter().filter_map(|&question| self.counted_by(question)).collect()
    }

    /// With the stages that these actions begin, as far as they are counted here.
    pub(crate) fn with_stages(self, actions: &[ActionId]) -> Self {
        let question =
            |&action: &ActionId| (0..self.len()).find(|&own| self.counted_by(own) == Some(action));
        Self { stages: actions.iter().filter_map(question).collect(), ..self }
    }

    fn counted_by(&self, question: usize) -> Option<ActionId> {
        match self.candidates[question] {
            Candidate::Anywhere(Question::Count { action, .. }) => Some(action),
            _ => None,
        }
    }

    /// Whether a condition is that of a stage.
    pub(super) fn is_stage(&self, answers: &Answers, condition: &Condition) -> bool {
        self.stages
            .iter()
            .any(|&question| self.condition(answers, question, 1).as_ref() == Some(condition))
    }

    pub(super) fn len(&self) -> usize {
        self.candidates.len()
    }

    /// The number of nodes that could turn out to be decision points.
    pub(super) fn choices(&self) -> usize {
        self.graph.rows().filter(|row| is_choice(row)).count()
    }

    pub(super) fn at(&self, node: Source, question: usize) -> Question {
        match (self.candidates[question], node) {
            (Candidate::Anywhere(question), _) => question,
            (Candidate::Rounds(since), Source::Action(action)) => Question::Count { action, since },
            (Candidate::Rounds(_), Source::Start) => Question::Steps,
        }
    }

    /// Whether a question's answers are ordered, so that it asks "at least" instead of "is".
    pub(super) fn is_ordered(&self, question: usize) -> bool {
        match self.candidates[question] {
            Candidate::Anywhere(Question::Input(input)) => self.inputs[input].numeric,
            Candidate::Anywhere(Question::Before(_)) => false,
            _ => true,
        }
    }

    /// The lowest value in a bucket.
    pub(super) fn least(&self, question: usize, bucket: usize) -> u16 {
        match self.candidates[question] {
            Candidate::Rounds(_)
            | Candidate::Anywhere(
                Question::Count { .. } | Question::Steps | Question::Repeats | Question::Variety,
            ) => LIMITS.get(bucket).copied().unwrap_or(u16::MAX),
            Candidate::Anywhere(_) => bucket as u16,
        }
    }

    /// The logarithm of how much likelier than the others a question is to matter, before any data.
    /// Among many ways on, the way in nearly always matters a little; between two it need not.
    pub(super) fn head_start(&self, question: usize, outcomes: usize) -> f64 {
        match self.candidates[question] {
            Candidate::Anywhere(Question::Before(1)) => outcomes.saturating_sub(2).min(3) as f64,
            Candidate::Anywhere(
                Question::Elapsed | Question::Waited | Question::Took | Question::Hour,
            ) => -self.time_handicap,
            _ => 0.0,
        }
    }

    /// The condition for a value, if it can be put in words.
    pub(super) fn condition(
        &self,
        answers: &Answers,
        question: usize,
        value: u16,
    ) -> Option<Condition> {
        let name = |node: Source| self.actions().owned_name(node);
        let position = usize::from(value);
        Some(match self.at(answers.node, question) {
            Question::Input(input) => {
                let Input { name, numeric, values, .. } = &self.inputs[input];
                let (value, _) = values.get(position).filter(|_| position < MOST_VALUES)?;
                match numeric {
                    true => Condition::InputAtLeast {
                        input: name.clone(),
                        value: Column::number(value)?,
                    },
                    false => Condition::InputIs { input: name.clone(), value: value.clone() },
                }
            }
            Question::Before(back) => {
                Condition::Before { back, action: name(*answers.earlier[back - 1].get(position)?) }
            }
            Question::Count { action, since } => Condition::Count {
                action: name(action.into())?,
                since: name(since),
                at_least: value.into(),
            },
            Question::Repeats => Condition::RepeatsAtLeast(value.into()),
            Question::Steps => Condition::StepsAtLeast(value.into()),
            Question::Variety => Condition::VarietyAtLeast(value.into()),
            Question::Elapsed => Condition::ElapsedAtLeast(*ROUND_TIMES.get(position)?),
            Question::Waited => Condition::WaitedAtLeast(*ROUND_TIMES.get(position)?),
            Question::Took => Condition::TookAtLeast(*ROUND_TIMES.get(position)?),
            Question::Hour => Condition::HourAtLeast(value as u8),
        })
    }
}

pub(super) fn is_choice(row: &[Edge]) -> bool {
    row.len() > 1
        && row.iter().map(|edge| edge.weight).sum::<f64>() >= 1.5 * f64::from(FEWEST_STEPS)
}
