use std::num::NonZeroU32;

use crate::{Error, MAX_ACTIONS, Source, Target, Texts};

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

    /// The action that a user means by a name: also in another letter case, if only one fits.
    pub fn find(&self, name: &str) -> Result<ActionId, Error> {
        if let Some(exact) = self.id(name) {
            return Ok(exact);
        }
        let lowered = name.trim().to_lowercase();
        let mut alike = self.names().filter(|own| own.to_lowercase() == lowered);
        let loosely = alike.next().filter(|_| alike.next().is_none()).and_then(|own| self.id(own));
        loosely.ok_or_else(|| {
            let (near, far): (Vec<&str>, Vec<&str>) =
                self.names().partition(|own| own.to_lowercase().contains(&lowered));
            Error::UnknownAction {
                name: name.into(),
                known: near.into_iter().chain(far).take(20).map(str::to_owned).collect(),
            }
        })
    }

    /// The name of an action. Panics if the id is from a larger set.
    pub fn name(&self, action: ActionId) -> &str {
        &self.0[action.index()]
    }

    /// The name of a node, or `None` for start and end.
    pub fn node_name(&self, node: impl Into<Option<ActionId>>) -> Option<&str> {
        node.into().map(|action| self.name(action))
    }

    /// The same as the parts of a model hold it.
    pub fn owned_name(&self, node: impl Into<Option<ActionId>>) -> Option<String> {
        self.node_name(node).map(str::to_owned)
    }

    /// The other way round: the node with a name, unless no action has it.
    pub fn node<N: From<Option<ActionId>>>(&self, name: &Option<String>) -> Option<N> {
        name.as_ref().map_or(Some(None), |name| self.id(name).map(Some)).map(N::from)
    }

    /// A transition as people read it: `(start) → walk`.
    pub fn arrow(&self, from: Source, to: Target) -> String {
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

    /// For each action of `other`, its id here, or `None` if it is unknown here.
    pub fn translate(&self, other: &Actions) -> Vec<Option<ActionId>> {
        other.names().map(|name| self.id(name)).collect()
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
