//! The counts behind one type's weights. Those of a log's parts add up to those of the whole.

use std::collections::BTreeMap;

use ethogram_graph::{
    ActionId, Actions, Context, Decision, Details, Edge, Graph, Lapse, Model, Next, Observations,
    Source, Status, Target, Tracer, Waits,
};
use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::graphs::graph_of;
use crate::members::{Member, members, variants_of};
use crate::{Error, timing};

/// Where a step is taken: a node, and the position of the rule that applied there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Place {
    pub(crate) from: Source,
    pub(crate) rule: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Step {
    pub(crate) place: Place,
    /// The bin of its wait, if that is known.
    pub(crate) wait: Option<i16>,
    pub(crate) to: Target,
    /// Where timing rules count its wait.
    pub(crate) lapse: Option<Lapse>,
}

/// What is known after the last event of a case that is not known to have ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Censored {
    /// The first bin that its next wait could be in, if there are times.
    pub(crate) least_wait: Option<i16>,
    /// Whether it is known to go on.
    pub(crate) open: bool,
}

impl Censored {
    pub(crate) fn of(status: Status) -> Option<Self> {
        // A wait of no time would be in the log already.
        let bin = |silence: f64| Waits::bin(silence).max(i16::MIN + 1);
        match status {
            Status::Finished => None,
            Status::Open(silence) => Some(Self { least_wait: silence.map(bin), open: true }),
            Status::Silent(silence) => Some(Self { least_wait: Some(bin(silence)), open: false }),
        }
    }
}

/// The lists are in order, with no key twice.
#[derive(Clone, Debug, Default)]
pub(crate) struct Counts {
    pub(crate) steps: Vec<(Step, u64)>,
    pub(crate) censored: Vec<((Place, Censored), u64)>,
    pub(crate) durations: Vec<((ActionId, Lapse), u64)>,
    /// The most events in a case.
    pub(crate) longest: u32,
}

/// The rules under which steps are counted.
pub(crate) struct Rules<'a> {
    model: &'a Model,
    context: Context<'a>,
    /// The model's id for each of the log's actions, where the two differ.
    ids: Option<&'a [Option<ActionId>]>,
}

impl<'a> Rules<'a> {
    /// `None` if the model has no rules, and the log no times.
    pub(crate) fn of(
        model: &'a Model,
        observations: &'a Observations,
        ids: Option<&'a [Option<ActionId>]>,
    ) -> Option<Self> {
        let Details { decisions, inputs, .. } = model.details();
        (!decisions.is_empty() || observations.times().is_some()).then(|| Self {
            model,
            context: Context::new(inputs, observations),
            ids,
        })
    }
}

/// Tells where each step of a case is taken.
pub(crate) struct Places<'a>(Option<(Tracer<'a>, &'a Rules<'a>)>);

impl<'a> Places<'a> {
    pub(crate) fn new(rules: Option<&'a Rules<'a>>) -> Self {
        Self(rules.map(|rules| (rules.model.tracer(&rules.context), rules)))
    }

    fn with_times(self) -> Self {
        Self(self.0.map(|(tracer, rules)| (tracer.with_times(), rules)))
    }

    /// Visits each number of steps done, up to all, with the place that it leads to, the duration
    /// before it and the wait after it.
    #[inline]
    pub(crate) fn visit(
        &mut self,
        actions: &[ActionId],
        first_event: usize,
        mut visit: impl FnMut(usize, Place, [Option<Lapse>; 2]),
    ) {
        let from = |steps: usize| Source::from(steps.checked_sub(1).map(|last| actions[last]));
        let Some((tracer, Rules { ids, .. })) = &mut self.0 else {
            for steps in 0..=actions.len() {
                visit(steps, Place { from: from(steps), rule: None }, [None; 2]);
            }
            return;
        };
        let id = |&action: &ActionId| ids.map_or(Some(action), |ids| ids[action.index()]);
        tracer.trace(actions.iter().map(id), first_event, |transition| {
            let rule = transition.rule.map(|id| id.rule as u32);
            visit(
                transition.steps,
                Place { from: from(transition.steps), rule },
                [transition.duration, transition.wait],
            );
        });
    }
}

impl Counts {
    /// Counts some cases, in time linear in their events; without times, in those of their variants.
    pub(crate) fn of(observations: &Observations, cases: &[u32], rules: Option<&Rules>) -> Self {
        let finished = |&case: &u32| observations.status(case as usize) == Status::Finished;
        if observations.times().is_some() || !cases.iter().all(finished) {
            let count = |cases: &[u32]| {
                let mut counter = Counter::new(rules);
                for &case in cases {
                    counter.add_case(observations, case as usize);
                }
                counter.finish()
            };
            return Self::sum(cases.par_chunks(shard_size(cases.len())).map(count).collect());
        } else if rules.is_none() {
            let graph = graph_of(observations, &variants_of(observations, cases));
            return Self::of_graph(&graph, longest(observations, cases));
        }
        let members = members(observations, cases, |_| Target::End);
        let count = |members: &[Member]| {
            let mut counter = Counter::new(rules);
            for member in members {
                counter.add(member.actions, member.first_event, member.cases, [].into_iter(), None);
            }
            counter.finish()
        };
        Self::sum(members.par_chunks(shard_size(members.len())).map(count).collect())
    }

    pub(crate) fn of_graph(graph: &Graph, longest: u32) -> Self {
        let step = |&Edge { from, to, weight }: &Edge| {
            (Step { place: Place { from, rule: None }, wait: None, to, lapse: None }, weight as u64)
        };
        Self { steps: graph.edges().iter().map(step).collect(), longest, ..Self::default() }
    }

    /// The parts need not be in order.
    pub(crate) fn sum(parts: Vec<Self>) -> Self {
        let mut total = Self::default();
        for part in parts {
            total.steps.extend(part.steps);
            total.censored.extend(part.censored);
            total.durations.extend(part.durations);
            total.longest = total.longest.max(part.longest);
        }
        add_up(&mut total.steps);
        add_up(&mut total.censored);
        add_up(&mut total.durations);
        total
    }

    /// The number of cases.
    pub(crate) fn cases(&self) -> u64 {
        let first = self.steps.iter().take_while(|(step, _)| step.place.from == Source::Start);
        first.map(|(_, count)| count).sum()
    }

    /// The graph of the steps, without the censored ones.
    pub(crate) fn graph(&self) -> Graph {
        Graph::from_counts(self.steps.iter().map(|&(step, n)| ((step.place.from, step.to), n)))
    }

    /// A model with these counts, none of them censored, for its weights. All else is from `shape`.
    pub(crate) fn model(&self, shape: &Details, actions: &Actions) -> Result<Model, Error> {
        let graph = self.graph();
        let decisions = shape.decisions.iter().map(|own| self.recounted(own, &graph, actions));
        let decisions: Vec<Decision> = decisions.collect::<Result<_, _>>()?;
        let Details { waits, timing, .. } = timing::recounted(self, shape, actions)?;
        let details = Details {
            counted: true,
            rules_until: (!decisions.is_empty()).then_some(rules_until(self.longest)),
            decisions,
            waits,
            timing,
            ..shape.clone()
        };
        Ok(Model::with_details(graph, details, actions)?)
    }

    fn recounted(
        &self,
        decision: &Decision,
        graph: &Graph,
        actions: &Actions,
    ) -> Result<Decision, Error> {
        let at = decision.at.as_ref().map(|name| actions.id(name).ok_or(Error::ForeignTally));
        let at = Source::from(at.transpose()?);
        let mut counts = vec![BTreeMap::<Target, f64>::new(); decision.rules.len()];
        let first = self.steps.partition_point(|(step, _)| step.place.from < at);
        for (step, count) in self.steps[first..].iter().take_while(|(s, _)| s.place.from == at) {
            if let Some(rule) = step.place.rule {
                let own = counts.get_mut(rule as usize).ok_or(Error::ForeignTally)?;
                *own.entry(step.to).or_default() += *count as f64;
            }
        }
        let mut decision = Decision { baseline: baseline(graph, at, actions), ..decision.clone() };
        for (rule, counts) in decision.rules.iter_mut().zip(counts) {
            rule.next = counts.into_iter().map(|(to, weight)| next(to, weight, actions)).collect();
        }
        Ok(decision)
    }
}

struct Counter<'a> {
    places: Places<'a>,
    steps: HashMap<Step, u64>,
    censored: HashMap<(Place, Censored), u64>,
    durations: HashMap<(ActionId, Lapse), u64>,
    longest: u32,
}

impl<'a> Counter<'a> {
    fn new(rules: Option<&'a Rules<'a>>) -> Self {
        let places = Places::new(rules).with_times();
        Self {
            places,
            steps: HashMap::default(),
            censored: HashMap::default(),
            durations: HashMap::default(),
            longest: 0,
        }
    }

    fn add_case(&mut self, observations: &Observations, index: usize) {
        let case = observations.case(index);
        let censored = Censored::of(observations.status(index));
        self.add(case.actions, case.events.start, 1, observations.waits(&case), censored);
    }

    fn add(
        &mut self,
        actions: &[ActionId],
        first_event: usize,
        cases: u32,
        mut waits: impl Iterator<Item = f64>,
        censored: Option<Censored>,
    ) {
        self.longest = self.longest.max(actions.len() as u32);
        self.places.visit(actions, first_event, |steps, place, [duration, lapse]| {
            if let Some(done) = place.from.action().zip(duration) {
                *self.durations.entry(done).or_default() += u64::from(cases);
            }
            let to = Target::from(actions.get(steps).copied());
            let count = match censored {
                Some(censored) if to == Target::End => {
                    self.censored.entry((place, censored)).or_default()
                }
                _ => {
                    let wait = if steps > 0 { waits.next().map(Waits::bin) } else { None };
                    self.steps.entry(Step { place, wait, to, lapse }).or_default()
                }
            };
            *count += u64::from(cases);
        });
    }

    fn finish(self) -> Counts {
        Counts {
            steps: self.steps.into_iter().collect(),
            censored: self.censored.into_iter().collect(),
            durations: self.durations.into_iter().collect(),
            longest: self.longest,
        }
    }
}

/// Puts counts in order of their keys, and adds up those of one key.
pub(crate) fn add_up<K: Ord + Send>(counts: &mut Vec<(K, u64)>) {
    counts.par_sort_unstable_by(|a, b| a.0.cmp(&b.0));
    counts.dedup_by(|next, kept| {
        let same = next.0 == kept.0;
        kept.1 = kept.1.saturating_add(if same { next.1 } else { 0 });
        same
    });
}

fn shard_size(items: usize) -> usize {
    items / rayon::current_num_threads() + 1
}

pub(crate) fn longest(observations: &Observations, cases: &[u32]) -> u32 {
    let length = |&case: &u32| observations.case(case as usize).actions.len() as u32;
    cases.iter().map(length).max().unwrap_or(0)
}

/// Rules hold for twice as long as any case was seen to run.
pub(crate) fn rules_until(longest_case: u32) -> u32 {
    longest_case.saturating_mul(2)
}

pub(crate) fn baseline(graph: &Graph, node: Source, actions: &Actions) -> Vec<Next> {
    graph.leaving(node).iter().map(|edge| next(edge.to, edge.weight, actions)).collect()
}

fn next(to: Target, weight: f64, actions: &Actions) -> Next {
    Next { to: actions.owned_name(to), weight }
}
