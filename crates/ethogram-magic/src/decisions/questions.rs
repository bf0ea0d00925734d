//! What a tree may ask at a node, and the answers at each step of a sample.

use ethogram_graph::{
    ActionId, Actions, Column, Condition, Context, Edge, Graph, History, Input, Observations,
    Probe, Question, Questionnaire, Source, State, Target,
};

use crate::inputs::MOST_VALUES;
use crate::members::Member;

/// While a split is sought, an answer is one of this many buckets.
pub(super) const BUCKETS: usize = 64;
/// And a node's rarer successors count as one.
pub(super) const OUTCOMES: usize = 32;
/// A node that is left less often than this is not asked about.
pub(super) const FEWEST_STEPS: f32 = 8.0;

/// The counts at which buckets begin: every one at first, and then about a tenth apart.
const LIMITS: [u16; BUCKETS] = {
    let mut limits = [0; BUCKETS];
    let mut bucket = 1;
    while bucket < BUCKETS {
        let before = limits[bucket - 1];
        limits[bucket] = before + if before < 20 { 1 } else { before / 9 };
        bucket += 1;
    }
    limits
};

/// A question that can be put at any node.
#[derive(Clone, Copy)]
enum Candidate {
    Anywhere(Question),
    /// How often the node's own action was done since another, or since the start.
    Rounds(Source),
}

pub(super) struct Questions<'a> {
    observations: &'a Observations,
    graph: &'a Graph,
    inputs: &'a [Input],
    /// Where two split equally well, the earlier wins, so the easiest to read come first.
    candidates: Vec<Candidate>,
}

/// The steps that leave one node.
pub(super) struct Answers {
    pub(super) node: Source,
    pub(super) steps: Vec<Step>,
    /// For each step and question: a count, or else the position of a value or of an earlier action.
    pub(super) values: Vec<u16>,
    /// The same in buckets.
    pub(super) buckets: Vec<u8>,
    /// For each distance back, the nodes that have positions. The others share the last.
    earlier: [Vec<Source>; Condition::FARTHEST_BACK],
    /// Commonest first.
    successors: Vec<Target>,
    probes: Vec<Probe>,
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) outcome: u8,
    pub(super) cases: u32,
}

impl<'a> Questions<'a> {
    /// Only the commonest actions are counted, or counted from.
    const COUNTED: usize = 32;
    const COUNTED_FROM: usize = 16;

    pub(super) fn new(
        observations: &'a Observations,
        graph: &'a Graph,
        inputs: &'a [Input],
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
            .chain([Question::Steps]);
        candidates.extend(others.map(Candidate::Anywhere));
        Self { observations, graph, inputs, candidates }
    }

    pub(super) fn actions(&self) -> &'a Actions {
        self.observations.actions()
    }

    pub(super) fn len(&self) -> usize {
        self.candidates.len()
    }

    /// The number of nodes that could turn out to be decision points.
    pub(super) fn choices(&self) -> usize {
        self.graph.rows().filter(|row| is_choice(row)).count()
    }

    fn at(&self, node: Source, question: usize) -> Question {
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
            Candidate::Anywhere(Question::Input(_) | Question::Before(_)) => bucket as u16,
            _ => LIMITS.get(bucket).copied().unwrap_or(u16::MAX),
        }
    }

    /// The logarithm of how much likelier than the others a question is to matter, before any data.
    /// Among many ways on, the way in nearly always matters a little; between two it need not.
    pub(super) fn head_start(&self, question: usize, outcomes: usize) -> f64 {
        match self.candidates[question] {
            Candidate::Anywhere(Question::Before(1)) => outcomes.saturating_sub(2).min(3) as f64,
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
        let name = |node: Source| self.actions().node_name(node).map(str::to_owned);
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
        })
    }

    /// The answers at every node that has a choice and is passed often enough to learn from.
    pub(super) fn answer(&self, sample: &[Member]) -> Vec<Answers> {
        /// Bounds the work when a single observation is huge.
        const LONGEST: usize = 250_000;
        let mut questionnaire = Questionnaire::new(self.graph, self.inputs.len());
        let mut nodes = self.nodes(sample, &mut questionnaire);
        let reader = Reader::new(self);
        let context = Context::new(self.inputs, self.observations);
        let mut history = questionnaire.history();
        for member in sample {
            let events = member.first_event..member.first_event + member.actions.len();
            context.begin(&mut history, events.clone());
            let mut note = |state: Option<State>, history: &History, steps: usize| {
                if let Some(answers) = state.and_then(|state| nodes[state.index()].as_mut()) {
                    reader.note(answers, history, member.after(steps), member.cases);
                }
            };
            note(Some(State::START), &history, 0);
            for (done, (&action, event)) in
                member.actions.iter().zip(events).take(LONGEST).enumerate()
            {
                let state = questionnaire.record(&mut history, Some(action));
                context.observe(&mut history, event);
                note(state, &history, done + 1);
            }
        }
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
            Some(Answers {
                node,
                steps: Vec::new(),
                values: Vec::new(),
                buckets: Vec::new(),
                earlier: Default::default(),
                successors: edges.iter().take(OUTCOMES - 1).map(|edge| edge.to).collect(),
                probes: (0..self.len()).map(|own| questionnaire.ask(self.at(node, own))).collect(),
            })
        };
        self.graph.rows().zip(passes).map(answers).collect()
    }
}

fn is_choice(row: &[Edge]) -> bool {
    row.len() > 1
        && row.iter().map(|edge| edge.weight).sum::<f64>() >= 1.5 * f64::from(FEWEST_STEPS)
}

/// Turns a history's answers into values and buckets.
struct Reader<'a> {
    questions: &'a Questions<'a>,
    bucket_of_count: Vec<u8>,
    /// For each numeric input, the level at which each of its values begins.
    ranges: Vec<Vec<f64>>,
}

impl<'a> Reader<'a> {
    fn new(questions: &'a Questions<'a>) -> Self {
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

    fn note(&self, answers: &mut Answers, history: &History, to: Target, cases: u32) {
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
                _ => continue,
            };
            answers.values[first + question] = position as u16;
            answers.buckets[first + question] = position as u8;
        }
        let outcome = answers.successors.iter().position(|&other| other == to);
        answers.steps.push(Step { outcome: outcome.unwrap_or(OUTCOMES - 1) as u8, cases });
    }

    fn position_of_level(&self, input: usize, level: f64) -> usize {
        match &self.ranges[input][..] {
            [] if level.is_finite() => level as usize,
            [] => MOST_VALUES,
            ranges => ranges.partition_point(|&lowest| lowest <= level).saturating_sub(1),
        }
    }
}
