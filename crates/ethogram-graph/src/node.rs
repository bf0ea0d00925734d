//! The two ends of an edge. Start and end are never names, so an action may be called `end`.

use crate::ActionId;

/// Where an edge comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Source {
    /// The start of a case.
    #[default]
    Start,
    /// An action.
    Action(ActionId),
}

/// Where an edge leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Target {
    /// The end of a case.
    End,
    /// An action.
    Action(ActionId),
}

macro_rules! action_or {
    ($node:ident :: $boundary:ident) => {
        impl $node {
            /// The action, if it is one.
            #[inline]
            pub fn action(self) -> Option<ActionId> {
                match self {
                    Self::$boundary => None,
                    Self::Action(action) => Some(action),
                }
            }

            /// A dense index, in which the actions begin at 1.
            #[inline]
            pub fn index(self) -> usize {
                self.action().map_or(0, |action| action.index() + 1)
            }

            /// The node with this [index](Self::index).
            #[inline]
            pub fn from_index(index: usize) -> Self {
                index.checked_sub(1).map(ActionId::new).into()
            }
        }

        impl From<ActionId> for $node {
            #[inline]
            fn from(action: ActionId) -> Self {
                Self::Action(action)
            }
        }

        /// An action, or none, as an agent's step gives it and the model file holds it.
        impl From<Option<ActionId>> for $node {
            #[inline]
            fn from(action: Option<ActionId>) -> Self {
                action.map_or(Self::$boundary, Self::Action)
            }
        }

        impl From<$node> for Option<ActionId> {
            #[inline]
            fn from(node: $node) -> Self {
                node.action()
            }
        }
    };
}

action_or!(Source::Start);
action_or!(Target::End);

/// The transitions of a sequence, from the start to the end: one more than it has events.
#[inline]
pub fn transitions(sequence: &[ActionId]) -> impl Iterator<Item = (Source, Target)> {
    let mut from = Source::Start;
    (0..sequence.len() + 1).map(move |step| {
        let to = sequence.get(step).copied();
        (std::mem::replace(&mut from, to.into()), to.into())
    })
}
