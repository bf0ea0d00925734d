//! A model: a graph, its decision points and its timing.

mod answers;
mod calendar;
mod check;
mod choice;
mod compile;
mod decision;
mod idle;
mod individuals;
mod input;
mod lately;
mod program;
mod situation;
mod timers;
mod timing;
mod tracer;
mod waits;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use calendar::{Calendar, Hours, SameHours, Week};
pub use check::{ModelFault, RuleFault};
pub use decision::{Condition, Decision, Ending, Next, Rounds, Rule, RuleId};
pub use idle::IdleRule;
pub use individuals::{Habit, Individuals};
pub use input::{Context, Input, Levels};
pub use lately::Change;
pub(crate) use program::{Cycle, Program, Row};
pub use situation::Situation;
pub use timers::Lapse;
pub use timing::{Scale, Span, TimeRule, Timed, Timing};
pub use tracer::{Tracer, Transition};
pub use waits::{Ranks, Waits};

use crate::{ActionId, Actions, Agent, Error, Graph, Observations, Source, Target};

/// How one type behaves: a graph with its decision points, which an [`Agent`] can follow from the
/// start to the end. Its clones share their memory.
#[derive(Clone, Debug)]
pub struct Model {
    graph: Arc<Graph>,
    details: Arc<Details>,
    pub(crate) program: Arc<Program>,
}

/// What a model knows beyond its graph. The default is a plain graph of stated chances.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Details {
    /// Whether the weights are counts from a log. Scores then doubt a small count. Otherwise the
    /// weights are taken as stated.
    pub counted: bool,
    /// At most one for each node.
    pub decisions: Vec<Decision>,
    /// The outside inputs that rules ask about, or that shift the type's share.
    pub inputs: Vec<Input>,
    /// How the chance of ending changes along an observation, in order of step.
    pub ending: Vec<Ending>,
    /// Once this many actions are done, the plain graph takes over. Rules that were each seen
    /// could otherwise combine into a loop that never was. By default, 10,000.
    pub rules_until: Option<u32>,
    /// How long nothing is done on each edge between two actions.
    pub waits: BTreeMap<(ActionId, ActionId), Waits>,
    /// The rules for waits that depend on more than their edge, and the actions' durations.
    pub timing: Vec<Timing>,
    /// The hours at which actions happen, and at which cases arrive.
    pub calendars: Vec<Calendar>,
    /// How one case differs from the next.
    pub individuals: Individuals,
    /// The edges that had changed by the end of the fitted log. See [`Population::at_present`](crate::Population::at_present).
    pub lately: Vec<Change>,
}

impl Details {
    /// The conditions of all rules.
    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        let of_decisions =
            self.decisions.iter().flat_map(|own| &own.rules).flat_map(|rule| &rule.when);
        of_decisions
            .chain(self.timing.iter().flat_map(|own| &own.rules).flat_map(|rule| &rule.when))
    }

    /// The number of rules in its decision points.
    pub fn rule_count(&self) -> usize {
        self.decisions.iter().map(|decision| decision.rules.len()).sum()
    }

    /// Every name of an action in it.
    pub(crate) fn actions(&self) -> impl Iterator<Item = &str> {
        let changing =
            self.inputs.iter().flat_map(|input| &input.changes_at).map(|(name, _)| &**name);
        let scheduled = self.calendars.iter().flat_map(Calendar::names);
        let ruled = self
            .decisions
            .iter()
            .flat_map(Decision::actions)
            .chain(self.timing.iter().flat_map(Timing::actions));
        let changed = self.lately.iter().flat_map(Change::actions);
        ruled.chain(changing).chain(scheduled).chain(self.individuals.actions()).chain(changed)
    }
}

impl Model {
    /// A plain graph. It must start, and the end must be within reach of each of its nodes.
    pub fn new(graph: Graph, actions: &Actions) -> Result<Self, Error> {
        Self::with_details(graph, Details::default(), actions)
    }

    /// A graph with its details. The end must also be within reach under the rules.
    pub fn with_details(graph: Graph, details: Details, actions: &Actions) -> Result<Self, Error> {
        Self::checked(graph, details, actions).map_err(|mut faults| faults.remove(0))
    }

    /// The same with all of its faults.
    pub(crate) fn checked(
        graph: Graph,
        details: Details,
        actions: &Actions,
    ) -> Result<Self, Vec<Error>> {
        let mut own = check::graph(&graph, actions).map_err(|error| vec![error])?;
        own.extend(check::details(&details));
        let can_compile = !own.iter().any(|fault| {
            matches!(fault, ModelFault::NoStart | ModelFault::Waits | ModelFault::Calendar)
        });
        let mut faults: Vec<Error> = own.into_iter().map(Error::from).collect();
        match can_compile.then(|| compile::compile(&graph, &details, actions, &mut faults)) {
            Some(program) if faults.is_empty() => {
                Ok(Self { graph: graph.into(), details: details.into(), program: program.into() })
            }
            _ => Err(faults),
        }
    }

    fn with_valid_details(self) -> Result<Self, Error> {
        check::details(&self.details).into_iter().next().map_or(Ok(self), |fault| Err(fault.into()))
    }

    /// The same model with other odds of ending, and other differences between its cases.
    pub fn with_variation(
        mut self,
        ending: Vec<Ending>,
        individuals: Individuals,
        actions: &Actions,
    ) -> Result<Self, Error> {
        let (program, details) =
            (Arc::make_mut(&mut self.program), Arc::make_mut(&mut self.details));
        program.habits = individuals::Habits::new(program, &individuals, actions);
        program.ending.clone_from(&ending);
        details.ending = ending;
        details.individuals = individuals;
        self.with_valid_details()
    }

    /// The same model with other [changes](Details::lately).
    pub fn with_changes(mut self, lately: Vec<Change>) -> Result<Self, Error> {
        Arc::make_mut(&mut self.details).lately = lately;
        self.with_valid_details()
    }

    /// The model's graph: all of its transitions, whatever decides between them.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Its decision points and timing.
    pub fn details(&self) -> &Details {
        &self.details
    }

    /// The decision points as an agent follows them, most used first: edits of the edges are worked
    /// into the rules, and what they have switched off is gone. `actions` are the population's.
    pub fn effective_decisions(&self, actions: &Actions) -> Vec<Decision> {
        let emptied = |(decision, cycle): (&Decision, &Option<_>)| Decision {
            name: decision.name.clone(),
            at: decision.at.clone(),
            rounds: decision.rounds.clone().filter(|_| cycle.is_some()),
            baseline: Vec::new(),
            rules: Vec::new(),
        };
        let mut decisions: Vec<Decision> =
            self.details.decisions.iter().zip(&self.program.cycles).map(emptied).collect();
        for row in &self.program.rows {
            let Some(RuleId { decision, rule }) = row.rule else { continue };
            let next = self.program.successors(row).map(|(to, chance)| Next {
                to: actions.owned_name(to),
                weight: chance * row.total,
            });
            decisions[decision].rules.push(Rule {
                when: self.details.decisions[decision].rules[rule].when.clone(),
                next: next.collect(),
            });
        }
        decisions.retain(|decision| !decision.rules.is_empty());
        let uses = |decision: &Decision| {
            decision.rules.iter().flat_map(|rule| &rule.next).map(|next| next.weight).sum::<f64>()
        };
        decisions.sort_by(|a, b| uses(b).total_cmp(&uses(a)));
        decisions
    }

    /// How long a transition takes, if that is known.
    pub fn waits(&self, from: impl Into<Source>, to: impl Into<Target>) -> Option<&Waits> {
        self.details.waits.get(&(from.into().action()?, to.into().action()?))
    }

    /// What the type's weight is multiplied by for a case that starts with this value of an input.
    pub fn shift(&self, input: &str, value: &str) -> f64 {
        let mut inputs = self.details.inputs.iter().zip(&self.program.inputs);
        let found = inputs.find(|(known, _)| known.name == input);
        found.map_or(1.0, |(_, input)| input.shift(input.levels.of(value)))
    }

    /// An agent at the start of this model.
    pub fn agent(&self) -> Agent<'_> {
        Agent::new(self)
    }

    /// Follows cases through this model. `context` must be made from its [inputs](Details::inputs).
    pub fn tracer<'a>(&'a self, context: &'a Context) -> Tracer<'a> {
        Tracer::new(&self.program, context)
    }

    /// What its decision points need to know of a log beside the actions.
    #[doc(hidden)]
    pub fn context<'a>(&self, observations: &'a Observations) -> Context<'a> {
        let rules = self.details.decisions.iter().flat_map(|decision| &decision.rules);
        let context = Context::new(&self.details.inputs, observations);
        if rules.flat_map(|rule| &rule.when).any(Condition::is_timed) {
            context
        } else {
            context.untimed()
        }
    }

    /// The calendar of an action, or of the arrivals for the start, as a clock.
    #[doc(hidden)]
    pub fn week(&self, node: impl Into<Source>) -> Option<&Week> {
        self.program.timers.week_of(node)
    }

    /// How many of its cases arrive in an hour of the week, against the mean.
    #[doc(hidden)]
    pub fn arrival_speed(&self, hour: usize) -> f64 {
        self.week(Source::Start).map_or(1.0, |week| week.speed(hour))
    }

    /// Whether the next action depends on nothing but the current one.
    pub fn is_plain_chain(&self) -> bool {
        self.details.decisions.is_empty()
            && self.details.ending.is_empty()
            && self.program.habits.strengths.is_empty()
    }

    /// Whether its actions take time, or have waits between them.
    pub fn has_times(&self) -> bool {
        !self.program.timers.is_empty()
    }

    /// Whether its actions take time.
    pub fn has_durations(&self) -> bool {
        self.program.timers.has_durations
    }

    /// The same model over other ids, which each of its actions has, after `edit` has changed the rest.
    #[doc(hidden)]
    pub fn renumbered(
        &self,
        ids: &[Option<ActionId>],
        actions: &Actions,
        edit: impl FnOnce(&mut Details),
    ) -> Result<Self, Error> {
        let waits = self.details.waits.iter().filter_map(|(&(from, to), waits)| {
            let edge = (ids.get(from.index())?.as_ref()?, ids.get(to.index())?.as_ref()?);
            (self.graph.weight(from, to) > 0.0).then(|| ((*edge.0, *edge.1), waits.clone()))
        });
        let mut details = Details { waits: waits.collect(), ..self.details().clone() };
        edit(&mut details);
        Self::with_details(self.graph.renumbered(ids), details, actions)
    }
}

impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        (&self.graph, &self.details) == (&other.graph, &other.details)
    }
}
