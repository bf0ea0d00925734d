//! Decision points as people read and edit them, with actions by name.

use serde::{Deserialize, Serialize};

/// A node where the next action depends on more than the current one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Decision {
    /// Unique in its model.
    pub name: String,
    /// The action after which it is taken, or `None` for the start.
    #[serde(deserialize_with = "Option::deserialize")]
    pub at: Option<String>,
    /// The cycle that it ends, if a caller may set the number of rounds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rounds: Option<Rounds>,
    /// The node's edges when the rules were counted. If an edge has been edited since, every rule
    /// follows the edit in proportion. Empty for rules that stand as stated.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub baseline: Vec<Next>,
    /// The first rule whose conditions all hold is followed; if none does, the node's edges are.
    pub rules: Vec<Rule>,
}

impl Decision {
    /// Every name of an action in it.
    #[doc(hidden)]
    pub fn actions(&self) -> impl Iterator<Item = &str> {
        let asked = self.rules.iter().flat_map(|rule| &rule.when).flat_map(Condition::actions);
        let next = self
            .rules
            .iter()
            .flat_map(|rule| &rule.next)
            .chain(&self.baseline)
            .flat_map(|next| &next.to);
        let rounds = self.rounds.iter().flat_map(|rounds| rounds.again.iter().chain(&rounds.since));
        self.at.iter().chain(next).chain(rounds).map(String::as_str).chain(asked)
    }
}

/// A cycle through a decision point's action.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rounds {
    /// The action that starts the count again, or `None` to count from the start.
    #[serde(deserialize_with = "Option::deserialize")]
    pub since: Option<String>,
    /// Counts only repeats with nothing between them, whatever `since` says.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_a_row: bool,
    /// The next actions that begin another round. The others leave the cycle.
    pub again: Vec<String>,
}

/// What comes next under some conditions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// All must hold.
    pub when: Vec<Condition>,
    /// Each must be an edge of the node.
    pub next: Vec<Next>,
}

/// A rule, by its position in its model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RuleId {
    /// Among the model's decision points.
    pub decision: usize,
    /// Among that one's rules.
    pub rule: usize,
}

/// A destination and its weight against the others of its list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Next {
    /// An action, or `None` for the end.
    #[serde(deserialize_with = "Option::deserialize")]
    pub to: Option<String>,
    /// The count, when fitted.
    pub weight: f64,
}

/// Something that a rule asks about the observation so far, which includes the current action.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
#[non_exhaustive]
pub enum Condition {
    /// An earlier action was this one.
    Before {
        /// 1 for the action before the current one, up to [`Condition::FARTHEST_BACK`].
        back: usize,
        /// `None` if the observation is not that long yet.
        #[serde(deserialize_with = "Option::deserialize")]
        action: Option<String>,
    },
    /// At least this many actions are done.
    StepsAtLeast(u32),
    /// The current action has been done at least this many times in a row.
    RepeatsAtLeast(u32),
    /// At least this many different actions are done.
    VarietyAtLeast(u32),
    /// An action has been done some number of times.
    Count {
        /// The action that is counted.
        action: String,
        /// The action that starts the count again, or `None` to count from the start.
        #[serde(deserialize_with = "Option::deserialize")]
        since: Option<String>,
        /// The fewest times.
        at_least: u32,
    },
    /// An outside input has a value.
    InputIs {
        /// The input's name.
        input: String,
        /// One of its values.
        value: String,
    },
    /// A numeric outside input has reached a value.
    InputAtLeast {
        /// The input's name.
        input: String,
        /// The least value.
        value: f64,
    },
    /// The case has run for at least this many seconds.
    ElapsedAtLeast(f64),
    /// The wait before the current action was at least this many seconds.
    WaitedAtLeast(f64),
    /// The latest finished action took at least this many seconds.
    TookAtLeast(f64),
    /// It is this hour of the day, or later.
    HourAtLeast(u8),
}

impl Condition {
    /// How many actions before the current one a rule can look at.
    pub const FARTHEST_BACK: usize = 3;

    /// Whether it asks about the time.
    pub fn is_timed(&self) -> bool {
        matches!(
            self,
            Self::ElapsedAtLeast(_)
                | Self::WaitedAtLeast(_)
                | Self::TookAtLeast(_)
                | Self::HourAtLeast(_)
        )
    }

    /// Every name of an action in it.
    #[doc(hidden)]
    pub fn actions(&self) -> impl Iterator<Item = &str> {
        let names = match self {
            Self::Before { action, .. } => [action.as_ref(), None],
            Self::Count { action, since, .. } => [Some(action), since.as_ref()],
            _ => [None, None],
        };
        names.into_iter().flatten().map(String::as_str)
    }

    /// Whether another holds whenever it does.
    pub fn implies(&self, other: &Self) -> bool {
        use Condition::*;
        match (self, other) {
            (StepsAtLeast(a), StepsAtLeast(b))
            | (RepeatsAtLeast(a), RepeatsAtLeast(b))
            | (VarietyAtLeast(a), VarietyAtLeast(b)) => a >= b,
            (ElapsedAtLeast(a), ElapsedAtLeast(b))
            | (WaitedAtLeast(a), WaitedAtLeast(b))
            | (TookAtLeast(a), TookAtLeast(b)) => a >= b,
            (HourAtLeast(a), HourAtLeast(b)) => a >= b,
            (InputAtLeast { value: a, .. }, InputAtLeast { value: b, .. }) => {
                self.input() == other.input() && a >= b
            }
            (
                Count { action, since, at_least: a },
                Count { action: same, since: from, at_least: b },
            ) => (action, since) == (same, from) && a >= b,
            _ => self == other,
        }
    }

    /// The input that it asks about, if any.
    pub fn input(&self) -> Option<&str> {
        match self {
            Self::InputIs { input, .. } | Self::InputAtLeast { input, .. } => Some(input),
            _ => None,
        }
    }
}

/// From some step on, how much likelier every edge to the end is than its weight says.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ending {
    /// It holds once this many actions are done, until the next entry does.
    pub steps_at_least: u32,
    /// What the weight of the edge to the end is multiplied by.
    pub factor: f64,
}
