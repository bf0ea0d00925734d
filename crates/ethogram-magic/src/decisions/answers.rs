//! The answers to the questions at each step of a sample.

use ethogram_graph::{
    Column, Condition, Context, Edge, History, Input, Probe, Question, Questionnaire, Source, Span,
    State, Target,
};

use super::questions::{
    BUCKETS, Candidate, FEWEST_STEPS, LIMITS, OUTCOMES, Questions, ROUND_TIMES, is_choice,
};
use crate::inputs::MOST_VALUES;
use crate::members::Member;

/// The steps at one node or edge.
pub(crate) struct Answers {
    pub(super) node: Source,
    pub(super) steps: Vec<Step>,
    /// For each step, the time that it took, where that is its outcome.
    pub(crate) spans: Vec<Span>,
    /// For each step and question: a count, or else the position of a value or of an earlier action.
    pub(super) values: Vec<u16>,
    /// The same in buckets.
    pub(super) buckets: Vec<u8>,
    /// For each distance back, the nodes that have positions. The others share the last.
    pub(super) earlier: [Vec<Source>; Condition::FARTHEST_BACK],
    /// Commonest first.
    successors: Vec<Target>,
    probes: Vec<Probe>,
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) outcome: u8,
    pub(super) cases: u32,
}

/// A point in a case at which rules are asked.
#[derive(Clone, Copy)]
pub(crate) enum Moment {
    /// This many actions are done, and the next one and its wait are to be drawn.
    Choosing { state: Option<State>, steps: usize },
    /// The action at this position starts, and its duration is to be drawn.
    Starting { step: usize },
}

impl Questions<'_> {
    pub(crate) fn questionnaire(&self) -> Questionnaire {
        Questionnaire::new(self.graph, self.inputs.len())
    }

    /// The answers at a node before any step, whose questions the questionnaire gains.
    pub(crate) fn no_answers(&self, node: Source, questionnaire: &mut Questionnaire) -> Answers {
        Answers {
            node,
            steps: Vec::new(),
            spans: Vec::new(),
            values: Vec::new(),
            buckets: Vec::new(),
            earlier: Default::default(),
            successors: Vec::new(),
            probes: (0..self.len()).map(|own| questionnaire.ask(self.at(node, own))).collect(),
        }
    }

    /// Visits each moment of a sample with the history so far.
    pub(crate) fn walk(
        &self,
        sample: &[Member],
        questionnaire: &Questionnaire,
        mut visit: impl FnMut(&Member, Moment, &History, &Context),
    ) {
        /// Bounds the work when a single observation is huge.
        const LONGEST: usize = 250_000;
        let context = Context::new(self.inputs, self.observations);
        let mut history = questionnaire.history();
        for member in sample {
            let events = member.first_event..member.first_event + member.actions.len();
            context.begin(&mut history, events.clone());
            visit(
                member,
                Moment::Choosing { state: Some(State::START), steps: 0 },
                &history,
                &context,
            );
            for (step, (&action, event)) in
                member.actions.iter().zip(events).take(LONGEST).enumerate()
            {
                let state = questionnaire.record(&mut history, Some(action));
                context.observe_start(&mut history, event);
                visit(member, Moment::Starting { step }, &history, &context);
                context.observe_end(&mut history, event);
                visit(member, Moment::Choosing { state, steps: step + 1 }, &history, &context);
            }
        }
    }

    /// The answers at every node that has a choice and is passed often enough to learn from.
    pub(super) fn answer(&self, sample: &[Member]) -> Vec<Answers> {
        let mut questionnaire = self.questionnaire();
        let mut nodes = self.nodes(sample, &mut questionnaire);
        let reader = Reader::new(self);
        self.walk(sample, &questionnaire, |member, moment, history, _| {
            if let Moment::Choosing { state: Some(state), steps } = moment
                && let Some(answers) = &mut nodes[state.index()]
            {
                let outcome =
                    answers.successors.iter().position(|&other| other == member.after(steps));
                reader.note(answers, history, outcome.unwrap_or(OUTCOMES - 1) as u8, member.cases);
            }
        });
        nodes.into_iter().flatten().collect()
    }

    /// Empty answers, by state.
    fn nodes(&self, sample: &[Member], questionnaire: &mut Questionnaire) -> Vec<Option<Answers>> {
        let mut passes = vec![0.0; self.graph.rows().count()];
        for member in sample {
            let actions =
                member.actions.iter().filter_map(|&action| questionnaire.state_of(action));
            for state in actions.chain([State::START]) {
                passes[state.index()] += member.cases as f32;
            }
        }
        let answers = |(row, passes): (&[Edge], f32)| {
            if passes < FEWEST_STEPS || !is_choice(row) {
                return None;
            }
            let node = row[0].from;
            let mut edges = row.to_vec();
            edges.sort_by(|a, b| b.weight.total_cmp(&a.weight));
            let successors = edges.iter().take(OUTCOMES - 1).map(|edge| edge.to).collect();
            Some(Answers { successors, ..self.no_answers(node, questionnaire) })
        };
        self.graph.rows().zip(passes).map(answers).collect()
    }
}

/// Turns a history's answers into values and buckets.
pub(crate) struct Reader<'a> {
    questions: &'a Questions<'a>,
    bucket_of_count: Vec<u8>,
    /// For each numeric input, the level at which each of its values begins.
    ranges: Vec<Vec<f64>>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(questions: &'a Questions<'a>) -> Self {
        let bucket = |count| LIMITS.partition_point(|&limit| limit <= count) as u8 - 1;
        let lowest =
            |(value, _): &(String, f64)| Column::number(value).unwrap_or(f64::NEG_INFINITY);
        let ranges =
            |input: &Input| input.values.iter().filter(|_| input.numeric).map(lowest).collect();
        Self {
            questions,
            bucket_of_count: (0..=LIMITS[BUCKETS - 1]).map(bucket).collect(),
            ranges: questions.inputs.iter().map(ranges).collect(),
        }
    }

    pub(crate) fn note(&self, answers: &mut Answers, history: &History, outcome: u8, cases: u32) {
        let first = answers.values.len();
        answers.values.extend(answers.probes.iter().map(|&probe| history.answer(probe) as u16));
        let bucket =
            |&count: &u16| self.bucket_of_count[usize::from(count.min(LIMITS[BUCKETS - 1]))];
        answers.buckets.extend(answers.values[first..].iter().map(bucket));
        for (question, candidate) in self.questions.candidates.iter().enumerate() {
            let answer = || history.answer(answers.probes[question]);
            let position = match *candidate {
                Candidate::Anywhere(Question::Input(input)) => {
                    self.position_of_level(input, answer())
                }
                Candidate::Anywhere(Question::Before(back)) => {
                    let node = Source::from_index(answer() as usize);
                    let known = &mut answers.earlier[back - 1];
                    known.iter().position(|&other| other == node).unwrap_or_else(|| {
                        let position = known.len();
                        known.extend((position < BUCKETS - 1).then_some(node));
                        position
                    })
                }
                Candidate::Anywhere(Question::Elapsed | Question::Waited | Question::Took) => {
                    ROUND_TIMES[1..].partition_point(|&seconds| seconds <= answer())
                }
                Candidate::Anywhere(Question::Hour) => answer() as usize,
                _ => continue,
            };
            answers.values[first + question] = position as u16;
            answers.buckets[first + question] = position as u8;
        }
        answers.steps.push(Step { outcome, cases });
    }

    fn position_of_level(&self, input: usize, level: f64) -> usize {
        match &self.ranges[input][..] {
            [] if level.is_finite() => level as usize,
            [] => MOST_VALUES,
            ranges => ranges.partition_point(|&lowest| lowest <= level).saturating_sub(1),
        }
    }
}
