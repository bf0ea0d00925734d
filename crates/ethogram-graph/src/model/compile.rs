//! Checks a model and turns it into a program.

use foldhash::{HashMap, HashSet};

use super::memory::{CURRENT, INPUTS, REPEATS, STEPS};
use super::program::{Program, Row, Slot, State, Target, Test, Update};
use super::{Condition, Decision, Details, Input, Next, Rounds};
use crate::graph::{check_weight, total_weight};
use crate::{ActionId, Actions, Edge, Error, Graph, Node, node_index};

const MOST_CONDITIONS: usize = 64;

pub(super) fn compile(
    graph: &Graph,
    details: &Details,
    actions: &Actions,
) -> Result<Program, Error> {
    check_graph(graph, actions).and_then(|()| check_details(details)).map_err(Error::Model)?;
    let mut compiler = Compiler {
        graph,
        actions,
        inputs: &details.inputs,
        program: Program::default(),
        counters: HashMap::default(),
        possible: Vec::new(),
    };
    let program = &mut compiler.program;
    program.state_of_action = graph.actions().zip(1..).collect();
    program.states =
        graph.rows().map(|row| State { node: row[0].from, ..State::default() }).collect();
    (program.ending, program.rules_until) =
        (details.ending.clone(), details.rules_until.unwrap_or(10_000).into());
    program.input_draws = details.inputs.iter().map(Program::draws_of).collect();
    for edges in graph.rows() {
        compiler.add_row(edges, None);
    }
    for (index, input) in details.inputs.iter().enumerate() {
        for (action, chance) in &input.changes_at {
            if let Some(state) = compiler.state_named(action) {
                compiler.program.states[state].redraws.push((index, *chance));
            }
        }
    }
    for (index, decision) in details.decisions.iter().enumerate() {
        let twice = details.decisions[..index]
            .iter()
            .any(|other| other.name == decision.name || other.at == decision.at);
        let added = if twice {
            Err("another decision point has the same name or \"at\"; keep one".into())
        } else {
            compiler.add_decision(index, decision)
        };
        added.map_err(|cause| Error::Decision { index, name: decision.name.clone(), cause })?;
    }
    compiler.check_rules_end(&details.decisions)?;
    compiler.program.registers = INPUTS + details.inputs.len() + compiler.counters.len();
    Ok(compiler.program)
}

fn check_graph(graph: &Graph, actions: &Actions) -> Result<(), String> {
    if graph
        .edges()
        .iter()
        .flat_map(|edge| [edge.from, edge.to])
        .flatten()
        .any(|action| action.index() >= actions.len())
    {
        Err("the graph has an action with no name".into())
    } else if graph.leaving(None).is_empty() {
        Err("no edge leaves the start; add one whose \"from\" is null".into())
    } else if graph.weight(None, None) > 0.0 {
        Err("an edge leads from the start straight to the end; remove it".into())
    } else if let Some(&trap) = traps(graph).first() {
        Err(format!(
            "the end cannot be reached from {:?}; add an edge that leads on from it, or one whose \"to\" is null",
            actions.name(trap)
        ))
    } else {
        Ok(())
    }
}

fn check_details(details: &Details) -> Result<(), String> {
    let steps = details.ending.iter().map(|ending| ending.steps_at_least);
    if !std::iter::once(0).chain(steps).is_sorted_by(|a, b| a < b)
        || details.ending.iter().any(|ending| !(1e-6..=1e6).contains(&ending.factor))
    {
        return Err(
            "\"ending\" needs rising steps from 1 on, and factors from 0.000001 to 1000000".into(),
        );
    } else if !details.waits.values().all(super::Waits::is_valid) {
        return Err("a wait or its weight is negative or too large".into());
    }
    for (index, Input { name, values, changes_at, .. }) in details.inputs.iter().enumerate() {
        let weighted = values.iter().all(|(_, weight)| check_weight(*weight).is_ok())
            && values.iter().any(|(_, weight)| *weight > 0.0);
        let chances = changes_at.iter().all(|(_, chance)| (0.0..=1.0).contains(chance));
        if !weighted || !chances || details.inputs[..index].iter().any(|other| other.name == *name)
        {
            return Err(format!(
                "the input {name:?} needs a name of its own, values with weights above 0, and chances from 0 to 1"
            ));
        }
    }
    Ok(())
}

/// The actions from which no path leads to the end. One with no way out at all is the likeliest
/// cause, so it comes before those that only lead to it.
fn traps(graph: &Graph) -> Vec<ActionId> {
    let mut sources = HashMap::<Node, Vec<ActionId>>::default();
    for edge in graph.edges() {
        sources.entry(edge.to).or_default().extend(edge.from);
    }
    let (mut ending, mut open) = (HashSet::default(), vec![None]);
    while let Some(node) = open.pop() {
        let before = sources.get(&node).into_iter().flatten();
        open.extend(before.filter(|&&action| ending.insert(action)).map(|&action| Some(action)));
    }
    let nodes = graph.edges().iter().flat_map(|edge| [edge.from, edge.to]).flatten();
    let mut traps: Vec<ActionId> = nodes.filter(|action| !ending.contains(action)).collect();
    traps.sort_by_cached_key(|&action| {
        !graph.leaving(Some(action)).iter().all(|edge| edge.to == edge.from)
    });
    traps
}

struct Compiler<'a> {
    graph: &'a Graph,
    actions: &'a Actions,
    inputs: &'a [Input],
    program: Program,
    /// The register of each action counted since another.
    counters: HashMap<(Node, Node), usize>,
    /// The edges that some rule can take, at the decision points where a rule always applies.
    possible: Vec<Edge>,
}

/// A rule's conditions as registers with bounds, and its row.
type Compiled = (Vec<(usize, f64, f64)>, usize);

impl Compiler<'_> {
    fn state_named(&self, name: &str) -> Option<usize> {
        self.program.state_of(Some(self.actions.id(name)?)).map(|state| state as usize)
    }

    /// A name that no edge uses any more is an action that never happens.
    fn node(&self, name: Option<&String>) -> Node {
        name.map(|name| self.actions.id(name).unwrap_or(ActionId::new(self.actions.len() + 1)))
    }

    /// `edges` leave one node, and have weights above 0.
    fn add_row(&mut self, edges: &[Edge], rule: Option<(usize, usize)>) -> usize {
        let (program, total) = (&mut self.program, total_weight(edges));
        let slot = |edge: &Edge| {
            Some(Slot {
                threshold: 0,
                outcomes: [(edge.to?, program.state_of(edge.to)?); 2],
                chance: edge.weight / total,
            })
        };
        let mut slots: Vec<Slot> = edges.iter().filter_map(slot).collect();
        fill_aliases(&mut slots);
        let first = program.slots.len() as u32;
        program.rows.push(Row {
            slots: first..first + slots.len() as u32,
            end_chance: edges
                .iter()
                .find(|edge| edge.to.is_none())
                .map_or(0.0, |edge| edge.weight / total),
            total,
            counted: edges.iter().all(|edge| edge.weight.fract() == 0.0),
            state: program.state_of(edges[0].from).unwrap_or(0),
            rule,
            parts: [None; 2],
        });
        program.slots.extend(slots);
        program.rows.len() - 1
    }

    fn add_decision(&mut self, index: usize, decision: &Decision) -> Result<(), String> {
        let at = self.node(decision.at.as_ref());
        let Some(state) = self.program.state_of(at) else {
            // Its action was switched off, so it is never reached.
            self.program.cycles.push(None);
            return Ok(());
        };
        let (mut rules, mut possible) = (Vec::new(), Vec::new());
        for (number, rule) in decision.rules.iter().enumerate() {
            let here = |cause: String| format!("rule {}: {cause}", number + 1);
            let tests = rule
                .when
                .iter()
                .map(|condition| self.bounds(condition))
                .collect::<Result<Vec<_>, _>>()
                .map_err(here)?;
            let edges = self.rule_edges(at, &rule.next, &decision.baseline).map_err(here)?;
            if tests.len() > MOST_CONDITIONS {
                return Err(here(format!(
                    "it has over {MOST_CONDITIONS} conditions, which is the limit"
                )));
            } else if rules.last().is_some_and(|(tests, _): &Compiled| tests.is_empty()) {
                return Err(here(
                    "it can never apply, since the rule before it has no conditions; move it up"
                        .into(),
                ));
            } else if !edges.edges().is_empty() {
                rules.push((tests, self.add_row(edges.edges(), Some((index, number)))));
                possible.extend_from_slice(edges.edges());
            }
        }
        if rules.last().is_some_and(|(tests, _)| tests.is_empty()) {
            self.possible.extend(possible);
        }
        // Rules that no longer add up to what was counted were written or edited by someone.
        let [counted, written]: [f64; 2] = [
            decision.baseline.iter().map(|next| next.weight).sum(),
            decision.rules.iter().flat_map(|rule| &rule.next).map(|next| next.weight).sum(),
        ];
        rules.iter().for_each(|&(_, row)| self.program.rows[row].counted &= counted == written);
        let entry = self.branch(&rules, 0, Target::Row(state));
        let cycle = decision
            .rounds
            .as_ref()
            .map(|rounds| {
                self.cycle(at, rounds, rules.iter().map(|rule| rule.1).chain([state as usize]))
            })
            .transpose()?
            .flatten();
        self.program.cycles.push(cycle);
        let state = &mut self.program.states[state as usize];
        (state.entry, state.decision) = (Some(entry), Some(index));
        Ok(())
    }

    /// A rule's weights, after the edits that the node's edges have had since `baseline`.
    fn rule_edges(&self, from: Node, next: &[Next], baseline: &[Next]) -> Result<Graph, String> {
        let graph = |list: &[Next]| {
            Graph::new(list.iter().map(|next| Edge {
                from,
                to: self.node(next.to.as_ref()),
                weight: next.weight,
            }))
            .map_err(|error| error.to_string())
        };
        let (own, then, now) = (graph(next)?, graph(baseline)?, self.graph.leaving(from));
        if let Some(stray) = next.iter().find(|next| {
            next.weight > 0.0
                && [self.graph, &then]
                    .iter()
                    .all(|known| known.weight(from, self.node(next.to.as_ref())) == 0.0)
        }) {
            return Err(format!(
                "no edge leads from here to {}; add one, or take it out of the rule",
                stray.to.as_deref().unwrap_or("the end")
            ));
        } else if then.edges().is_empty() || then.edges() == now {
            return Ok(own);
        }
        let (own_total, then_total, now_total) =
            (total_weight(own.edges()), total_weight(then.edges()), total_weight(now));
        let edited = |edge: &Edge| {
            let (before, share) = (then.weight(from, edge.to), edge.weight / now_total);
            let weight = if before > 0.0 {
                own.weight(from, edge.to) / before * then_total * share
            } else {
                own.weight(from, edge.to).max(own_total * share)
            };
            Edge { weight, ..*edge }
        };
        Graph::new(now.iter().map(edited)).map_err(|error| error.to_string())
    }

    fn bounds(&mut self, condition: &Condition) -> Result<(usize, f64, f64), String> {
        let input = |name: &String| {
            let found = self.inputs.iter().enumerate().find(|(_, input)| input.name == *name);
            found.ok_or_else(|| format!("unknown input {name:?}; add it to the type's \"inputs\""))
        };
        Ok(match condition {
            Condition::Before { back: back @ 1..=Condition::FARTHEST_BACK, action } => {
                let node = node_index(self.node(action.as_ref())) as f64;
                (CURRENT + back, node, node)
            }
            Condition::Before { .. } => {
                return Err(format!("\"back\" must be from 1 to {}", Condition::FARTHEST_BACK));
            }
            Condition::StepsAtLeast(steps) => (STEPS, f64::from(*steps), f64::MAX),
            Condition::RepeatsAtLeast(times) => (REPEATS, f64::from(*times), f64::MAX),
            Condition::Count { action, since, at_least } => (
                self.counter(self.node(Some(action)), self.node(since.as_ref())),
                f64::from(*at_least),
                f64::MAX,
            ),
            Condition::InputIs { input: name, value } => match input(name)? {
                (index, input) if input.level(value).is_finite() => {
                    (INPUTS + index, input.level(value), input.level(value))
                }
                _ => return Err(format!("{value:?} is not among the values of {name:?}")),
            },
            Condition::InputAtLeast { input: name, value } => match input(name)? {
                (index, Input { numeric: true, .. }) => (INPUTS + index, *value, f64::MAX),
                _ => return Err(format!("the input {name:?} is not \"numeric\"")),
            },
        })
    }

    fn counter(&mut self, counted: Node, since: Node) -> usize {
        let next = INPUTS + self.inputs.len() + self.counters.len();
        let register = *self.counters.entry((counted, since)).or_insert(next);
        let updates = [(since, 0.0, 0.0), (counted, 1.0, 1.0)]
            .into_iter()
            .filter(|(node, ..)| register == next && node.is_some());
        for (node, kept, added) in updates {
            if let Some(state) = self.program.state_of(node) {
                self.program.states[state as usize].updates.push(Update { register, kept, added });
            }
        }
        register
    }

    /// Neighboring rules that begin with the same condition test it once, so a list that was made
    /// from a tree runs like the tree. The rules agree on their first `depth` conditions.
    fn branch(&mut self, rules: &[Compiled], depth: usize, otherwise: Target) -> Target {
        let groups = rules.chunk_by(|a, b| a.0.get(depth) == b.0.get(depth));
        groups.rev().fold(otherwise, |otherwise, group| {
            let Some(&(register, low, high)) = group[0].0.get(depth) else {
                return Target::Row(group[0].1 as u32);
            };
            let targets = [otherwise, self.branch(group, depth + 1, otherwise)];
            self.program.tests.push(Test { register, low, high, targets });
            Target::Test(self.program.tests.len() as u32 - 1)
        })
    }

    /// `None` if edits have left no way round the cycle, or no way out of it.
    fn cycle(
        &mut self,
        at: Node,
        rounds: &Rounds,
        rows: impl Iterator<Item = usize>,
    ) -> Result<Option<usize>, String> {
        if at.is_none() {
            return Err("the start is passed once, so it cannot have \"rounds\"".into());
        }
        let again: Vec<Node> = rounds.again.iter().map(|again| self.node(Some(again))).collect();
        let mut parts = [None; 2];
        for row in rows {
            let edges = self
                .program
                .successors(&self.program.rows[row])
                .map(|(to, weight, _)| Edge { from: at, to, weight });
            let (again, leave): (Vec<Edge>, Vec<Edge>) =
                edges.partition(|edge| again.contains(&edge.to));
            parts = [leave, again]
                .map(|edges| (!edges.is_empty()).then(|| self.add_row(&edges, None) as u32));
            self.program.rows[row].parts = parts;
        }
        // The last of the rows is the node's own.
        let register = if rounds.in_a_row {
            REPEATS
        } else {
            self.counter(at, self.node(rounds.since.as_ref()))
        };
        Ok(parts.iter().all(Option::is_some).then_some(register))
    }

    /// Refuses rules that between them take none of the ways to the end.
    fn check_rules_end(&self, decisions: &[Decision]) -> Result<(), Error> {
        let ruled: HashSet<Node> = self.possible.iter().map(|edge| edge.from).collect();
        if ruled.is_empty() {
            return Ok(());
        }
        let free = self.graph.edges().iter().filter(|edge| !ruled.contains(&edge.from));
        let traps = traps(&Graph::from_counts(
            free.chain(&self.possible).map(|edge| ((edge.from, edge.to), 1)),
        ));
        let trapping = |decision: &Decision| {
            self.node(decision.at.as_ref())
                .is_some_and(|at| ruled.contains(&Some(at)) && traps.contains(&at))
        };
        let cause =
            || "under its rules the end can never be reached; let one of them lead on".into();
        decisions.iter().position(trapping).map_or(Ok(()), |index| {
            Err(Error::Decision { index, name: decisions[index].name.clone(), cause: cause() })
        })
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
