/// Why an edit cannot be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum EditFault {
    /// Nothing has this name.
    #[error("cannot rename {0:?}: no action or type has that name")]
    UnknownName(String),
    /// Both an action and a type have this name.
    #[error("{0:?} is both an action and a type; write action:{0} or type:{0}")]
    AmbiguousName(String),
    /// A new name is blank.
    #[error("the new name of {0:?} is empty")]
    EmptyName(String),
    /// Two actions of one type would have this name.
    #[error("two actions would be named {0:?}; choose another name, or remove one of them")]
    NameTaken(String),
    /// One kind of edit names this twice.
    #[error("{0:?} is given twice")]
    Twice(String),
    /// The one type that is to be edited does not do an action.
    #[error("the type {kind:?} never does {action:?}")]
    NotDone {
        /// The type's name.
        kind: String,
        /// The action.
        action: String,
    },
    /// A type would have no action left.
    #[error("the type {kind:?} does nothing but {action:?}; merge it into another type first")]
    NothingLeft {
        /// The type's name.
        kind: String,
        /// The action.
        action: String,
    },
    /// This type was named after it had been merged.
    #[error("the type {0:?} is merged into another; use the first name of that merge")]
    Merged(String),
    /// Fewer than two types were to be merged.
    #[error("merging takes two types or more")]
    TooFewTypes,
    /// The shares given for some of the types leave no room, or too much.
    #[error(
        "shares must be from 0 to 1, and add up to at most 1 ({0} here); for weights such as 3 and 1, name every type"
    )]
    Shares(f64),
    /// The types that were not named all have weight 0.
    #[error("the other types have no share, so they cannot take up the rest; name them too")]
    NoRest,
    /// A factor is out of range.
    #[error("the factor of {0:?} must be from 0.001 to 1000; to be rid of an action, remove it")]
    Factor(String),
    /// The graph or its rules do not allow that count.
    #[error(
        "{action:?} cannot be scaled by {factor}: it is done {count:.3} times a case, and the {} that other weights give is about {limit:.3} ({:.2} times that), since {}",
        if *factor > 1.0 { "most" } else { "least" },
        limit / count,
        if *factor > 1.0 { "the edges and rules offer no more chances to do it, short of long loops" } else { "the edges and rules offer no way round it, short of long loops" },
    )]
    OutOfReach {
        /// The action.
        action: String,
        /// What was asked for.
        factor: f64,
        /// Its expected count.
        count: f64,
        /// The nearest count that was reached.
        limit: f64,
    },
    /// No simulated case does this action.
    #[error("{0:?} is too rare to be scaled: no simulated case does it")]
    TooRare(String),
    /// Several counts pull against each other.
    #[error("these actions cannot all be scaled at once: {0:?} moves whenever another does")]
    Entangled(String),
}
