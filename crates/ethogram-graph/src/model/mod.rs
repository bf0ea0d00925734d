//! A model: a graph, its decision points and its timing.

mod check;
mod compile;
mod decision;
mod input;
mod program;
mod waits;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use check::{ModelFault, RuleFault};
pub use decision::{Condition, Decision, Ending, Next, Rounds, Rule, RuleId};
pub use input::{Context, Input, Levels};
pub(crate) use program::{Cycle, Program, Row};
pub use waits::{Ranks, Waits};

use crate::{ActionId, Actions, Agent, Error, Graph, History, Source, Target};

/// How one type behaves: a graph with its decision points, which an [`Agent`] can follow from the
/// start to the end.
#[derive(Clone, Debug)]
pub struct Model {
    graph: Graph,
    details: Details,
    pub(crate) program: Program,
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
    /// How long each transition between two actions takes.
    pub waits: BTreeMap<(ActionId, ActionId), Waits>,
    /// How one case differs from the next.
    pub individuals: Individuals,
}

/// How the cases of one type differ from each other. By default they do not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Individuals {
    /// The correlation between two waits of one case, from 0 to 1. At 1, a case that is slow once
    /// is slow throughout.
    pub pace: f64,
}

/// One transition of a sequence, as a model sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transition {
    /// The number of actions done.
    pub steps: usize,
    /// The rule that applied, if any did.
    pub rule: Option<RuleId>,
    /// The chance of ending here, before [`Details::ending`].
    pub end_chance: f64,
}

/// Follows the cases of a log through a model: see [`Model::tracer`].
#[derive(Clone, Debug)]
pub struct Tracer<'a> {
    program: &'a Program,
    context: &'a Context<'a>,
    history: History,
}

impl Model {
    /// A plain graph. It must start, and the end must be within reach of each of its nodes.
    pub fn new(graph: Graph, actions: &Actions) -> Result<Self, Error> {
        Self::with_details(graph, Details::default(), actions)
    }

    /// A graph with its details. The end must also be within reach under the rules.
    pub fn with_details(graph: Graph, details: Details, actions: &Actions) -> Result<Self, Error> {
        check::graph(&graph, actions)?;
        check::details(&details)?;
        let program = compile::compile(&graph, &details, actions)?;
        Ok(Self { graph, details, program })
    }

    /// The same model with other odds of ending, and other differences between its cases.
    pub fn with_variation(
        mut self,
        ending: Vec<Ending>,
        individuals: Individuals,
    ) -> Result<Self, Error> {
        self.program.ending.clone_from(&ending);
        self.details.ending = ending;
        self.details.individuals = individuals;
        check::details(&self.details)?;
        Ok(self)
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
                to: actions.node_name(to).map(str::to_owned),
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
        Tracer { program: &self.program, context, history: self.program.questionnaire.history() }
    }

    /// The same model over other ids, which each of its actions has.
    pub(crate) fn renumbered(
        &self,
        ids: &[Option<ActionId>],
        actions: &Actions,
    ) -> Result<Self, Error> {
        let waits = self.details.waits.iter().filter_map(|(&(from, to), waits)| {
            let edge = (ids.get(from.index())?.as_ref()?, ids.get(to.index())?.as_ref()?);
            (self.graph.weight(from, to) > 0.0).then(|| ((*edge.0, *edge.1), waits.clone()))
        });
        let details = Details { waits: waits.collect(), ..self.details.clone() };
        Self::with_details(self.graph.renumbered(ids), details, actions)
    }
}

impl Tracer<'_> {
    /// Tells of each transition of a case, the one after its last event included. `None` among the
    /// actions is an unknown one, and `first_event` is the case's first row in the context.
    pub fn trace(
        &mut self,
        actions: impl ExactSizeIterator<Item = Option<ActionId>>,
        first_event: usize,
        mut visit: impl FnMut(Transition),
    ) {
        let program = self.program;
        let mut steps = 0;
        let mut tell = |state: Option<crate::State>, history: &History| {
            let row = state.map(|state| &program.rows[program.row_for(state, history)]);
            let end_chance = row.map_or(0.0, |row| row.end_chance);
            visit(Transition { steps, rule: row.and_then(|row| row.rule), end_chance });
            steps += 1;
        };
        self.context.begin(&mut self.history, first_event..first_event + actions.len());
        tell(Some(crate::State::START), &self.history);
        for (event, action) in (first_event..).zip(actions) {
            let state = program.questionnaire.record(&mut self.history, action);
            self.context.observe(&mut self.history, event);
            tell(state, &self.history);
        }
    }
}

impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        (&self.graph, &self.details) == (&other.graph, &other.details)
    }
}
