use std::num::NonZeroU32;

use crate::{Error, MAX_ACTIONS, Texts};

/// The names of actions, in sorted order, so that ids do not depend on the order of a log's rows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Actions(Texts);

impl Actions {
    /// Collects names, which may repeat.
    pub fn new<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<Self, Error> {
        let mut names: Vec<&str> = names.into_iter().collect();
        names.sort_unstable();
        names.dedup();
        if names.len() > MAX_ACTIONS {
            return Err(Error::TooManyActions);
        }
        Ok(Self(names.into_iter().collect()))
    }

    /// The action with this name, in logarithmic time.
    pub fn id(&self, name: &str) -> Option<ActionId> {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low.midpoint(high);
            match self.0[middle].cmp(name) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Greater => high = middle,
                std::cmp::Ordering::Equal => return Some(ActionId::new(middle)),
            }
        }
        None
    }

    /// The name of an action. Panics if the id is from a larger set.
    pub fn name(&self, action: ActionId) -> &str {
        &self.0[action.index()]
    }

    /// The name of a node, or `None` for start and end.
    pub fn node_name(&self, node: Node) -> Option<&str> {
        node.map(|action| self.name(action))
    }

    /// A transition as people read it: `(start) → walk`.
    pub fn arrow(&self, from: Node, to: Node) -> String {
        let from = self.node_name(from).unwrap_or("(start)");
        format!("{from} → {}", self.node_name(to).unwrap_or("(end)"))
    }

    /// The number of actions.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The names in the order of their ids.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.iter()
    }

    /// For each action of `other`, its id here. Names that are unknown here all get the id one
    /// past the last, which scoring treats as an action never seen.
    pub fn translate(&self, other: &Actions) -> Vec<ActionId> {
        other.names().map(|name| self.id(name).unwrap_or(ActionId::new(self.len()))).collect()
    }
}

/// An action, by its position in [`Actions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ActionId(NonZeroU32);

impl ActionId {
    /// The action at this position.
    #[inline]
    pub const fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    /// The position of this action.
    #[inline]
    pub const fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// One end of an edge: an action, or `None` for the start (as a source) or the end (as a
/// destination). Start and end are never names, so an action may be called `end`.
pub type Node = Option<ActionId>;

/// A dense index for nodes: 0 for start and end, then the actions from 1.
#[inline]
pub fn node_index(node: Node) -> usize {
    node.map_or(0, |action| action.0.get() as usize)
}

/// The transitions of a sequence, from the start to the end: one more than it has events.
#[inline]
pub fn transitions(sequence: &[ActionId]) -> impl Iterator<Item = (Node, Node)> {
    let mut from = None;
    (0..sequence.len() + 1).map(move |step| {
        let to = sequence.get(step).copied();
        (std::mem::replace(&mut from, to), to)
    })
}
