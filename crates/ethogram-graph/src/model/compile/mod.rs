//! Turns a model into a program.

mod timing;

use foldhash::HashSet;

use super::check::MOST_CONDITIONS;
use super::individuals::Habits;
use super::program::{Bounds, Branch, Cycle, InputTable, Node, Program, Row, Slot, Test};
use super::{Condition, Decision, Details, Input, ModelFault, Next, Rounds, RuleFault, RuleId};
use crate::graph::{check_weight, total_weight};
use crate::{
    ActionId, Actions, Edge, Error, Graph, Probe, Question, Questionnaire, Source, Target,
};

/// The graph has a start, and the waits and calendars are valid. A part that is at fault is added to
/// `faults` and left out.
pub(super) fn compile(
    graph: &Graph,
    details: &Details,
    actions: &Actions,
    faults: &mut Vec<Error>,
) -> Program {
    let program = Program {
        questionnaire: Questionnaire::new(graph, details.inputs.len()),
        nodes: graph.rows().map(|row| Node { source: row[0].from, ..Node::default() }).collect(),
        inputs: details.inputs.iter().map(InputTable::new).collect(),
        ending: details.ending.clone(),
        rules_until: details.rules_until.unwrap_or(10_000).into(),
        ..Program::default()
    };
    let mut compiler = Compiler { graph, details, actions, program, possible: Vec::new(), faults };
    for edges in graph.rows() {
        compiler.add_row(edges, None, details.counted);
    }
    for (index, input) in details.inputs.iter().enumerate() {
        for (action, chance) in &input.changes_at {
            if let Some(state) = compiler.program.questionnaire.state_of(compiler.id(action)) {
                compiler.program.nodes[state.index()].redraws.push((index, *chance));
            }
        }
    }
    let mut names = HashSet::default();
    let mut places = HashSet::default();
    for (index, decision) in details.decisions.iter().enumerate() {
        if !(names.insert(&decision.name) && places.insert(&decision.at)) {
            compiler.refuse(index, ModelFault::SecondDecision);
        }
        compiler.add_decision(index, decision);
    }
    if compiler.faults.is_empty() {
        compiler.check_rules_end();
    }
    compiler.add_timing();
    compiler.program.habits = Habits::new(&compiler.program, &details.individuals, actions);
    compiler.program
}

struct Compiler<'a> {
    graph: &'a Graph,
    details: &'a Details,
    actions: &'a Actions,
    program: Program,
    /// The edges that some rule can take, at the decision points where a rule always applies.
    possible: Vec<Edge>,
    faults: &'a mut Vec<Error>,
}

/// A rule's conditions, and its row.
struct Compiled {
    conditions: Vec<Bounds>,
    row: usize,
}

/// Whether one of the rules is sure to hold.
fn always(rules: &[Compiled]) -> bool {
    rules.last().is_some_and(|rule| rule.conditions.is_empty())
}

impl Compiler<'_> {
    fn refuse(&mut self, index: usize, fault: ModelFault) {
        let name = self.details.decisions[index].name.clone();
        self.faults.push(Error::Decision { index, name, fault });
    }

    /// A rule may name an action that no edge uses any more. Its id is then one that never occurs.
    fn id(&self, name: &str) -> ActionId {
        self.actions.id(name).unwrap_or(ActionId::new(crate::MAX_ACTIONS))
    }

    fn node<N: From<Option<ActionId>>>(&self, name: &Option<String>) -> N {
        name.as_ref().map(|name| self.id(name)).into()
    }

    /// `edges` leave one node, and have weights above 0.
    fn add_row(&mut self, edges: &[Edge], rule: Option<RuleId>, counted: bool) -> usize {
        let program = &mut self.program;
        let total = total_weight(edges);
        let slot = |edge: &Edge| {
            let action = edge.to.action()?;
            let outcome = (action, program.questionnaire.state_of(action)?);
            Some(Slot { threshold: 0, outcomes: [outcome; 2], chance: edge.weight / total })
        };
        let mut slots: Vec<Slot> = edges.iter().filter_map(slot).collect();
        fill_aliases(&mut slots);
        let first = program.slots.len() as u32;
        let end = edges.iter().find(|edge| edge.to == Target::End);
        program.rows.push(Row {
            slots: first..first + slots.len() as u32,
            end_chance: end.map_or(0.0, |edge| edge.weight / total),
            total,
            counted,
            state: program.questionnaire.state_of(edges[0].from).unwrap_or_default(),
            rule,
            parts: [None; 2],
        });
        program.slots.extend(slots);
        program.rows.len() - 1
    }

    fn add_decision(&mut self, index: usize, decision: &Decision) {
        let at: Source = self.node(&decision.at);
        let Some(state) = self.program.questionnaire.state_of(at) else {
            // Its action was switched off, so it is never reached.
            return self.program.cycles.push(None);
        };
        let counted = self.details.counted && !decision.baseline.is_empty();
        let mut rules = Vec::new();
        let mut possible = Vec::new();
        for (number, rule) in decision.rules.iter().enumerate() {
            let conditions = self.conditions(&rule.when, &rules);
            let edges = self.rule_edges(at, &rule.next, &decision.baseline);
            for fault in conditions.as_ref().err().into_iter().chain(edges.as_ref().err()) {
                self.refuse(index, ModelFault::Rule(number, fault.clone()));
            }
            if let (Ok(conditions), Ok(edges)) = (conditions, edges)
                && !edges.edges().is_empty()
            {
                let id = RuleId { decision: index, rule: number };
                let row = self.add_row(edges.edges(), Some(id), counted);
                rules.push(Compiled { conditions, row });
                possible.extend_from_slice(edges.edges());
            }
        }
        if always(&rules) {
            self.possible.extend(possible);
        }
        let entry = self.branch(&rules, 0, Branch::Row(state.0));
        let cycle = match (&decision.rounds, at) {
            (None, _) => None,
            (Some(_), Source::Start) => {
                self.refuse(index, ModelFault::RoundsAtStart);
                None
            }
            (Some(rounds), Source::Action(at)) => self.cycle(at, state.index(), rounds, &rules),
        };
        self.program.cycles.push(cycle);
        let node = &mut self.program.nodes[state.index()];
        node.entry = Some(entry);
        node.decision = Some(index);
    }

    /// A rule's weights, after the edits that the node's edges have had since `baseline`.
    fn rule_edges(
        &self,
        from: Source,
        next: &[Next],
        baseline: &[Next],
    ) -> Result<Graph, RuleFault> {
        if let Some(bad) = next.iter().chain(baseline).find(|n| check_weight(n.weight).is_err()) {
            return Err(RuleFault::Weight(bad.weight));
        }
        let edge = |next: &Next| Edge { from, to: self.node(&next.to), weight: next.weight };
        let own = Graph::of_valid(next.iter().map(edge).collect());
        let then = Graph::of_valid(baseline.iter().map(edge).collect());
        let now = self.graph.leaving(from);
        let is_stray = |next: &&Next| {
            let to = edge(next).to;
            next.weight > 0.0 && self.graph.weight(from, to) == 0.0 && then.weight(from, to) == 0.0
        };
        if let Some(stray) = next.iter().find(is_stray) {
            return Err(RuleFault::NoEdge(stray.to.clone()));
        } else if then.edges().is_empty() || then.edges() == now {
            return Ok(own);
        }
        let [own_total, then_total, now_total] = [own.edges(), then.edges(), now].map(total_weight);
        let edited = |edge: &Edge| {
            let before = then.weight(from, edge.to);
            let share = edge.weight / now_total;
            let weight = if before > 0.0 {
                own.weight(from, edge.to) / before * then_total * share
            } else {
                own.weight(from, edge.to).max(own_total * share)
            };
            Edge { weight: weight.min(1e100), ..*edge }
        };
        Ok(Graph::of_valid(now.iter().map(edited).collect()))
    }

    /// The conditions of a rule that follows some others.
    fn conditions(
        &mut self,
        when: &[Condition],
        earlier: &[Compiled],
    ) -> Result<Vec<Bounds>, RuleFault> {
        if when.len() > MOST_CONDITIONS {
            return Err(RuleFault::TooManyConditions);
        } else if always(earlier) {
            return Err(RuleFault::Unreachable);
        }
        when.iter().map(|condition| self.bounds(condition)).collect()
    }

    fn bounds(&mut self, condition: &Condition) -> Result<Bounds, RuleFault> {
        let input = |name: &String| {
            let found = self.details.inputs.iter().position(|input| input.name == *name);
            found.ok_or_else(|| RuleFault::UnknownInput(name.clone()))
        };
        let exactly = |value: f64| (value, value);
        let from = |value: f64| (value, f64::MAX);
        let (question, (low, high)) = match condition {
            Condition::Before { back: back @ 1..=Condition::FARTHEST_BACK, action } => {
                (Question::Before(*back), exactly(self.node::<Source>(action).index() as f64))
            }
            Condition::Before { .. } => return Err(RuleFault::Back),
            &Condition::StepsAtLeast(steps) => (Question::Steps, from(steps.into())),
            &Condition::RepeatsAtLeast(times) => (Question::Repeats, from(times.into())),
            &Condition::VarietyAtLeast(actions) => (Question::Variety, from(actions.into())),
            &Condition::ElapsedAtLeast(seconds) => (Question::Elapsed, from(seconds)),
            &Condition::WaitedAtLeast(seconds) => (Question::Waited, from(seconds)),
            &Condition::TookAtLeast(seconds) => (Question::Took, from(seconds)),
            &Condition::HourAtLeast(hour @ 24..) => return Err(RuleFault::Hour(hour)),
            &Condition::HourAtLeast(hour) => (Question::Hour, from(hour.into())),
            Condition::Count { action, since, at_least } => {
                let count = Question::Count { action: self.id(action), since: self.node(since) };
                (count, from((*at_least).into()))
            }
            Condition::InputIs { input: name, value } => {
                let index = input(name)?;
                let level = self.program.inputs[index].levels.of(value);
                if !level.is_finite() {
                    return Err(RuleFault::UnknownValue {
                        input: name.clone(),
                        value: value.clone(),
                    });
                }
                (Question::Input(index), exactly(level))
            }
            Condition::InputAtLeast { input: name, value } => {
                let index = input(name)?;
                let Input { numeric: true, .. } = self.details.inputs[index] else {
                    return Err(RuleFault::NotNumeric(name.clone()));
                };
                (Question::Input(index), from(*value))
            }
        };
        Ok(Bounds { probe: self.program.questionnaire.ask(question), low, high })
    }

    /// Neighboring rules that begin with the same condition test it once, so a list that was made
    /// from a tree runs like the tree. The rules agree on their first `depth` conditions.
    fn branch(&mut self, rules: &[Compiled], depth: usize, otherwise: Branch) -> Branch {
        let groups = rules.chunk_by(|a, b| a.conditions.get(depth) == b.conditions.get(depth));
        groups.rev().fold(otherwise, |otherwise, group| {
            let Some(&bounds) = group[0].conditions.get(depth) else {
                return Branch::Row(group[0].row as u32);
            };
            let branches = [otherwise, self.branch(group, depth + 1, otherwise)];
            self.program.tests.push(Test { bounds, branches });
            Branch::Test(self.program.tests.len() as u32 - 1)
        })
    }

    /// `None` if edits have left no way round the cycle, or no way out of it.
    fn cycle(
        &mut self,
        at: ActionId,
        plain_row: usize,
        rounds: &Rounds,
        rules: &[Compiled],
    ) -> Option<Cycle> {
        let again: Vec<Target> = rounds.again.iter().map(|again| self.id(again).into()).collect();
        for row in rules.iter().map(|rule| rule.row).chain([plain_row]) {
            let successors = self.program.successors(&self.program.rows[row]);
            let edges = successors.map(|(to, weight)| Edge { from: at.into(), to, weight });
            let (again, leave): (Vec<Edge>, Vec<Edge>) =
                edges.partition(|edge| again.contains(&edge.to));
            self.program.rows[row].parts = [leave, again]
                .map(|edges| (!edges.is_empty()).then(|| self.add_row(&edges, None, false) as u32));
        }
        let question = match rounds.in_a_row {
            true => Question::Repeats,
            false => Question::Count { action: at, since: self.node(&rounds.since) },
        };
        let rounds: Probe = self.program.questionnaire.ask(question);
        let conditions = rules.iter().flat_map(|rule| &rule.conditions);
        let asked = conditions.filter(|bounds| bounds.probe == rounds).map(|bounds| bounds.low);
        let cycle = Cycle { rounds, most_asked: asked.fold(1.0, f64::max) };
        self.program.rows[plain_row].parts.iter().all(Option::is_some).then_some(cycle)
    }

    /// Refuses rules that between them take none of the ways to the end.
    fn check_rules_end(&mut self) {
        let ruled: HashSet<Source> = self.possible.iter().map(|edge| edge.from).collect();
        if ruled.is_empty() {
            return;
        }
        let free = self.graph.edges().iter().filter(|edge| !ruled.contains(&edge.from));
        let traps = Graph::of_valid(free.chain(&self.possible).copied().collect()).traps();
        let trapping = |decision: &Decision| {
            let at: Source = self.node(&decision.at);
            ruled.contains(&at) && at.action().is_some_and(|at| traps.contains(&at))
        };
        if let Some(index) = self.details.decisions.iter().position(trapping) {
            self.refuse(index, ModelFault::EndlessRules);
        }
    }
}

fn fill_aliases(slots: &mut [Slot]) {
    let total: f64 = slots.iter().map(|slot| slot.chance).sum();
    let mut mass: Vec<f64> =
        slots.iter().map(|slot| slot.chance / total * slots.len() as f64).collect();
    let (mut light, mut heavy): (Vec<_>, Vec<_>) =
        (0..slots.len()).partition(|&slot| mass[slot] < 1.0);
    while let (Some(small), Some(&large)) = (light.pop(), heavy.last()) {
        slots[small].threshold = (mass[small] * 2f64.powi(32)) as u32;
        slots[small].outcomes[1] = slots[large].outcomes[0];
        mass[large] -= 1.0 - mass[small];
        if mass[large] < 1.0 {
            light.extend(heavy.pop());
        }
    }
}
