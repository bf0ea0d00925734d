//! Rules that are well formed, and yet can never apply.

use foldhash::{HashMap, HashSet};

use super::{Condition, Model};
use crate::{ActionId, Actions, Source};

/// A rule that no case can reach, as after a slip in editing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("rule {} of {decision:?} can never apply: {reason}", .rule + 1)]
pub struct IdleRule {
    /// The name of its decision point.
    pub decision: String,
    /// Its position there.
    pub rule: usize,
    reason: Reason,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
enum Reason {
    #[error("rule {} holds whenever it does, and comes first", .0 + 1)]
    Shadowed(usize),
    #[error("two of its conditions cannot both hold")]
    Contradiction,
    #[error("no path leads here from {}", .0.as_ref().map_or("the start".into(), |name| format!("{name:?}")))]
    NoPath(Option<String>),
    #[error("the action {back} before this one is never {}", .action.as_ref().map_or("the start".into(), |name| format!("{name:?}")))]
    NotBefore { back: usize, action: Option<String> },
}

impl Model {
    /// The rules of its decision points that can never apply. `actions` are the population's.
    pub fn idle_rules(&self, actions: &Actions) -> Vec<IdleRule> {
        let mut sources = Sources::default();
        for edge in self.graph.edges().iter().filter(|_| !self.details.decisions.is_empty()) {
            edge.to
                .action()
                .into_iter()
                .for_each(|to| sources.0.entry(to).or_default().push(edge.from));
        }
        let mut idle = Vec::new();
        for decision in &self.details.decisions {
            // A decision point whose action is switched off waits for it to come back.
            let at = actions.node(&decision.at).filter(|&at| !self.graph.leaving(at).is_empty());
            let Some(at) = at else { continue };
            let (layers, earlier) = (sources.layers(at), sources.all_before(at));
            let lacks = |nodes: &HashSet<Source>, name: &Option<String>| {
                actions.node(name).is_none_or(|node| !nodes.contains(&node))
            };
            let out_of_reach = |condition: &Condition| match condition {
                Condition::Before { back, action } if lacks(&layers[*back], action) => {
                    Some(Reason::NotBefore { back: *back, action: action.clone() })
                }
                Condition::Count { action, at_least: 1.., .. } => {
                    let action = Some(action.clone());
                    lacks(&earlier, &action).then_some(Reason::NoPath(action))
                }
                _ => None,
            };
            for (number, rule) in decision.rules.iter().enumerate() {
                let follows = |other: &Condition| rule.when.iter().any(|own| own.implies(other));
                let clashes = |own: &Condition| rule.when.iter().any(|other| excludes(own, other));
                let shadow = decision.rules[..number].iter().position(|earlier| {
                    earlier.next.iter().any(|next| next.weight > 0.0)
                        && earlier.when.iter().all(follows)
                });
                let reason = (!earlier.contains(&Source::Start))
                    .then_some(Reason::NoPath(None))
                    .or_else(|| rule.when.iter().find_map(out_of_reach))
                    .or_else(|| rule.when.iter().any(clashes).then_some(Reason::Contradiction))
                    .or(shadow.map(Reason::Shadowed));
                let name = || decision.name.clone();
                idle.extend(reason.map(|reason| IdleRule {
                    decision: name(),
                    rule: number,
                    reason,
                }));
            }
        }
        idle
    }
}

/// For each action, the nodes with an edge to it.
#[derive(Default)]
struct Sources(HashMap<ActionId, Vec<Source>>);

impl Sources {
    /// A case that is not that long yet has the start before its start.
    fn of(&self, node: Source) -> &[Source] {
        node.action().map_or(&[Source::Start], |to| self.0.get(&to).map_or(&[], |own| own))
    }

    /// The nodes that can lie each number of steps back.
    fn layers(&self, node: Source) -> Vec<HashSet<Source>> {
        let back = |layer: &HashSet<Source>| {
            Some(layer.iter().flat_map(|&node| self.of(node)).copied().collect())
        };
        let layers = std::iter::successors(Some([node].into_iter().collect()), back);
        layers.take(Condition::FARTHEST_BACK + 1).collect()
    }

    /// The node, and those from which a path leads to it.
    fn all_before(&self, node: Source) -> HashSet<Source> {
        let (mut found, mut unvisited) = ([node].into_iter().collect::<HashSet<_>>(), vec![node]);
        while let Some(node) = unvisited.pop() {
            unvisited.extend(self.of(node).iter().filter(|&&source| found.insert(source)));
        }
        found
    }
}

fn excludes(own: &Condition, other: &Condition) -> bool {
    match (own, other) {
        (Condition::Before { back: a, .. }, Condition::Before { back: b, .. }) => {
            a == b && own != other
        }
        (Condition::InputIs { value: a, .. }, Condition::InputIs { value: b, .. }) => {
            own.input() == other.input() && !a.eq_ignore_ascii_case(b)
        }
        _ => false,
    }
}
