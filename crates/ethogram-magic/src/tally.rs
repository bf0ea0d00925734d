use std::collections::BTreeMap;

use ethogram_graph::{
    ActionId, Actions, BehaviorType, Details, Graph, Model, Next, Node, Observations, Population,
    Waits,
};
use serde::{Deserialize, Serialize};

use crate::builder::members_of;
use crate::{Error, cluster_graphs, decisions, timing};

/// The counts behind a population's weights, by action name, so that those of a log's parts add up.
///
/// For a log that is too large for one machine: fit a sample, tally each part under that population,
/// add the tallies, and [`apply`](Self::apply) the sum.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally(BTreeMap<(usize, Counted), u64>);

/// What is counted in a type. `None` is the start or the end.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Counted {
    Cases { length: u32 },
    Edge { from: Option<String>, to: Option<String> },
    Rule { decision: usize, rule: usize, to: Option<String> },
    Wait { from: String, to: String, bin: i16 },
}

impl Tally {
    /// Counts observations. `clusters` has, for each variant, its type's position in `population`.
    pub fn of(
        population: &Population,
        observations: &Observations,
        clusters: &[u32],
    ) -> Result<Self, Error> {
        let (members, actions) = (members_of(observations, clusters)?, observations.actions());
        if members.len() > population.types().len() {
            return Err(Error::Tally(format!("there is no type {}", members.len())));
        }
        let (name, mut tally) =
            (|node: Node| actions.node_name(node).map(str::to_owned), Self::default());
        let ids = population.actions().translate(actions);
        for (kind, (cases, graph)) in
            members.iter().zip(cluster_graphs(observations, clusters)).enumerate()
        {
            let mut add = |counted, count| *tally.0.entry((kind, counted)).or_default() += count;
            for &case in cases {
                add(
                    Counted::Cases {
                        length: observations.case(case as usize).actions.len() as u32,
                    },
                    1,
                );
            }
            for edge in graph.edges() {
                add(Counted::Edge { from: name(edge.from), to: name(edge.to) }, edge.weight as u64);
            }
            let model = &population.types()[kind].model;
            for (((decision, rule), to), count) in
                decisions::rule_counts(model, observations, cases, Some(&ids))
            {
                add(Counted::Rule { decision, rule, to: name(to) }, count);
            }
            for ((from, to, bin), count) in timing::counts(observations, cases.iter().copied()) {
                add(
                    Counted::Wait {
                        from: actions.name(from).into(),
                        to: actions.name(to).into(),
                        bin,
                    },
                    count,
                );
            }
        }
        Ok(tally)
    }

    /// Each count under a key of text, for sending to another process of the same release.
    pub fn entries(&self) -> impl Iterator<Item = (String, u64)> {
        self.0
            .iter()
            .map(|(key, &count)| (serde_json::to_string(key).expect("a key is plain data"), count))
    }

    /// Adds one of another tally's [`entries`](Self::entries).
    pub fn add(&mut self, key: &str, count: u64) -> Result<(), Error> {
        let key =
            serde_json::from_str(key).map_err(|_| Error::Tally(format!("{key:?} is not a key")))?;
        let total = self.0.entry(key).or_default();
        *total = total.saturating_add(count);
        Ok(())
    }

    /// The population with these counts for its shares, edges, rules and waits, and no classifier.
    /// The tally must cover the cases that it was fitted to, and may bring new actions and edges.
    pub fn apply(&self, population: &Population) -> Result<Population, Error> {
        let reached = self.0.keys().filter_map(|(_, counted)| match counted {
            Counted::Edge { to, .. } => to.as_deref(),
            _ => None,
        });
        let actions = Actions::new(reached)?;
        let types = population
            .types()
            .iter()
            .enumerate()
            .map(|(kind, old)| self.recount(kind, old, &actions));
        let recounted = Population::new(&actions, types.collect::<Result<_, _>>()?)?;
        Ok(recounted.with_reading(population.reading().cloned()))
    }

    fn recount(
        &self,
        kind: usize,
        old: &BehaviorType,
        actions: &Actions,
    ) -> Result<BehaviorType, Error> {
        let id = |name: &String| -> Result<ActionId, Error> {
            actions.id(name).ok_or_else(|| Error::Tally(format!("no edge leads to {name:?}")))
        };
        let node = |name: &Option<String>| name.as_ref().map(id).transpose();
        let (mut cases, mut longest, mut edges, mut waits) = (0.0, 0, Vec::new(), Vec::new());
        let mut decisions = old.model.details().decisions.clone();
        decisions
            .iter_mut()
            .flat_map(|decision| &mut decision.rules)
            .for_each(|rule| rule.next.clear());
        let first = |kind| (kind, Counted::Cases { length: 0 });
        for ((_, counted), &count) in self.0.range(first(kind)..first(kind + 1)) {
            match counted {
                &Counted::Cases { length } => (cases, longest) = (cases + count as f64, length),
                Counted::Edge { from, to } => edges.push(((node(from)?, node(to)?), count)),
                Counted::Wait { from, to, bin } => waits.push(((id(from)?, id(to)?, *bin), count)),
                Counted::Rule { decision, rule, to } => {
                    let rule = decisions
                        .get_mut(*decision)
                        .and_then(|decision| decision.rules.get_mut(*rule));
                    let rule = rule.ok_or_else(|| {
                        Error::Tally("it counts a rule that does not exist".into())
                    })?;
                    rule.next.push(Next { to: to.clone(), weight: count as f64 });
                }
            }
        }
        let graph = Graph::from_counts(edges);
        for decision in &mut decisions {
            decision.baseline = decisions::baseline(&graph, node(&decision.at)?, actions);
        }
        let rules_until =
            old.model.details().rules_until.map(|_| decisions::rules_until(longest as usize));
        let waits: BTreeMap<_, Waits> = timing::histograms(waits);
        let details = Details { decisions, rules_until, waits, ..old.model.details().clone() };
        Ok(BehaviorType {
            name: old.name.clone(),
            weight: cases,
            model: Model::with_details(graph, details, actions)?,
        })
    }
}
