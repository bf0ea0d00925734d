//! What a tree may ask at a node, and the answers at each step of a sample.

use ethogram_graph::{ActionId, Actions, Condition, Graph, Node, node_index, transitions};
use foldhash::HashMap;

use super::Member;
use super::inputs::Observed;

/// An answer is one of this many buckets.
pub(super) const BUCKETS: usize = 64;
/// While a split is sought, a node's rarer successors count as one.
pub(super) const OUTCOMES: usize = 32;

/// The counts at which buckets begin: every one at first, and then about a tenth apart.
const LIMITS: [u32; BUCKETS] = {
    let (mut limits, mut bucket) = ([0; BUCKETS], 1);
    while bucket < BUCKETS {
        let before = limits[bucket - 1];
        limits[bucket] = before + if before < 20 { 1 } else { before / 9 };
        bucket += 1;
    }
    limits
};

#[derive(Clone, Copy)]
enum Question {
    Input(usize),
    Before(usize),
    /// How often the current action was done since a landmark, or since the start.
    Rounds(Option<usize>),
    Repeats,
    Total(usize),
    Steps,
}

pub(super) struct Questions<'a> {
    pub(super) actions: &'a Actions,
    graph: &'a Graph,
    inputs: &'a [Observed<'a>],
    /// The commonest actions, which are the only ones counted or counted from.
    landmarks: Vec<ActionId>,
    /// Where two split equally well, the earlier wins, so the easiest to read come first.
    all: Vec<Question>,
}

/// The steps that leave one node.
pub(super) struct Answers {
    pub(super) node: Node,
    pub(super) steps: Vec<Step>,
    /// For each step, a bucket for each question.
    pub(super) buckets: Vec<u8>,
    /// For each distance back, the nodes that have buckets. The others share the last.
    earlier: [Vec<Node>; Condition::FARTHEST_BACK],
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) outcome: u8,
    pub(super) cases: u32,
}

impl<'a> Questions<'a> {
    const COUNTED: usize = 32;
    const COUNTED_FROM: usize = 16;

    pub(super) fn new(graph: &'a Graph, inputs: &'a [Observed], actions: &'a Actions) -> Self {
        let mut landmarks: Vec<ActionId> = graph.actions().collect();
        landmarks.sort_by_cached_key(|&action| {
            std::cmp::Reverse(
                graph.leaving(Some(action)).iter().map(|edge| edge.weight as u64).sum::<u64>(),
            )
        });
        landmarks.truncate(Self::COUNTED);
        let all = (0..inputs.len())
            .map(Question::Input)
            .chain([Question::Rounds(None), Question::Repeats]);
        let all = all.chain(
            (0..landmarks.len().min(Self::COUNTED_FROM))
                .map(|landmark| Question::Rounds(Some(landmark))),
        );
        let all = all
            .chain((0..Condition::FARTHEST_BACK).map(Question::Before))
            .chain((0..landmarks.len()).map(Question::Total));
        Self { actions, graph, inputs, all: all.chain([Question::Steps]).collect(), landmarks }
    }

    pub(super) fn len(&self) -> usize {
        self.all.len()
    }

    /// Whether a question's buckets are ordered, so that it asks "at least" instead of "is".
    pub(super) fn is_ordered(&self, question: usize) -> bool {
        match self.all[question] {
            Question::Input(input) => self.inputs[input].input.numeric,
            other => !matches!(other, Question::Before(_)),
        }
    }

    /// The logarithm of how much likelier than the others a question is to matter, before any data.
    /// Among many ways on, the way in nearly always matters a little; between two it need not.
    pub(super) fn head_start(&self, question: usize, outcomes: usize) -> f64 {
        if matches!(self.all[question], Question::Before(0)) {
            outcomes.saturating_sub(2).min(3) as f64
        } else {
            0.0
        }
    }

    /// The condition for a bucket, if it can be put in words.
    pub(super) fn condition(
        &self,
        answers: &Answers,
        question: usize,
        bucket: u8,
    ) -> Option<Condition> {
        let (name, at_least) =
            (|node| self.actions.node_name(node).map(str::to_owned), LIMITS[usize::from(bucket)]);
        Some(match self.all[question] {
            Question::Input(input) => self.inputs[input].condition(bucket)?,
            Question::Before(back) => Condition::Before {
                back: back + 1,
                action: name(*answers.earlier[back].get(usize::from(bucket))?),
            },
            Question::Rounds(since) => Condition::Count {
                action: name(answers.node)?,
                since: name(since.map(|since| self.landmarks[since])),
                at_least,
            },
            Question::Repeats => Condition::RepeatsAtLeast(at_least),
            Question::Total(landmark) => Condition::Count {
                action: name(Some(self.landmarks[landmark]))?,
                since: None,
                at_least,
            },
            Question::Steps => Condition::StepsAtLeast(at_least),
        })
    }

    /// The answers at every node that has a choice and is passed often enough to learn from.
    pub(super) fn answer(&self, sample: &[Member]) -> Vec<Answers> {
        /// Bounds the work when a single observation is huge.
        const LONGEST: usize = 250_000;
        let (mut nodes, mut places) = self.nodes();
        let bucket_of: Vec<u8> = (0..=LIMITS[BUCKETS - 1])
            .map(|count| LIMITS.partition_point(|&limit| limit <= count) as u8 - 1)
            .collect();
        let bucket = |count: u32| *bucket_of.get(count as usize).unwrap_or(&(BUCKETS as u8 - 1));
        let landmark_of: HashMap<Node, usize> =
            self.landmarks.iter().map(|&action| Some(action)).zip(0..).collect();
        // Steps are numbered through the whole sample, so that nothing need be cleared between members.
        let (mut now, mut landmark_seen) = (0, [0; Self::COUNTED]);
        for member in sample {
            let (began, mut totals, mut repeats) = (now + 1, [0; Self::COUNTED], 0);
            let mut recent: [Node; Condition::FARTHEST_BACK] = Default::default();
            for (done, (from, to)) in transitions(member.actions).take(LONGEST).enumerate() {
                now += 1;
                repeats = if from == recent[0] { repeats + 1 } else { 1 };
                if let Some(&landmark) = landmark_of.get(&from) {
                    (totals[landmark], landmark_seen[landmark]) = (totals[landmark] + 1, now);
                }
                if let Some(place) = places.get_mut(&node_index(from)) {
                    let (answers, seen) =
                        (&mut nodes[place.position], std::mem::replace(&mut place.seen, now));
                    for (rounds, reset) in
                        place.rounds.iter_mut().zip([0].into_iter().chain(landmark_seen))
                    {
                        *rounds = if seen < began.max(reset) { 1 } else { *rounds + 1 };
                    }
                    let mut earlier = [0; Condition::FARTHEST_BACK];
                    for ((known, node), bucket) in
                        answers.earlier.iter_mut().zip(recent).zip(&mut earlier)
                    {
                        *bucket =
                            known.iter().position(|&other| other == node).unwrap_or(known.len())
                                as u8;
                        known.extend(
                            (usize::from(*bucket) == known.len() && known.len() < BUCKETS - 1)
                                .then_some(node),
                        );
                    }
                    answers.buckets.extend(self.all.iter().map(|question| match *question {
                        Question::Input(input) => {
                            self.inputs[input].bucket(member.first_event + done.saturating_sub(1))
                        }
                        Question::Before(back) => earlier[back],
                        Question::Rounds(since) => {
                            bucket(place.rounds[since.map_or(0, |since| since + 1)])
                        }
                        Question::Repeats => bucket(repeats),
                        Question::Total(landmark) => bucket(totals[landmark]),
                        Question::Steps => bucket(done as u32),
                    }));
                    let outcome = place
                        .successors
                        .iter()
                        .position(|&other| other == to)
                        .unwrap_or(OUTCOMES - 1) as u8;
                    answers.steps.push(Step { outcome, cases: member.cases });
                }
                recent.rotate_right(1);
                recent[0] = from;
            }
        }
        nodes
    }

    fn nodes(&self) -> (Vec<Answers>, HashMap<usize, Place>) {
        const FEWEST_STEPS: f64 = 12.0;
        let (mut nodes, mut places) = (Vec::new(), HashMap::default());
        for row in self.graph.rows().filter(|row| {
            row.len() > 1 && row.iter().map(|edge| edge.weight).sum::<f64>() >= FEWEST_STEPS
        }) {
            let mut edges = row.to_vec();
            edges.sort_by(|a, b| b.weight.total_cmp(&a.weight));
            let successors = edges.iter().take(OUTCOMES - 1).map(|edge| edge.to).collect();
            places.insert(
                node_index(row[0].from),
                Place {
                    position: nodes.len(),
                    successors,
                    seen: 0,
                    rounds: [0; Questions::COUNTED_FROM + 1],
                },
            );
            nodes.push(Answers {
                node: row[0].from,
                steps: Vec::new(),
                buckets: Vec::new(),
                earlier: Default::default(),
            });
        }
        (nodes, places)
    }
}

/// What is remembered about a node while the sample is read.
struct Place {
    position: usize,
    /// Commonest first.
    successors: Vec<Node>,
    seen: usize,
    /// Since the start, and then since each landmark.
    rounds: [u32; Questions::COUNTED_FROM + 1],
}
