//! What makes a model one that no agent could follow.

use super::{Calendar, Change, Condition, Details, Input, Waits};
use crate::graph::check_weight;
use crate::{Actions, Error, Graph, Source, Target};

/// The most conditions in one rule.
pub(super) const MOST_CONDITIONS: usize = 64;

/// What is wrong with a model.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelFault {
    /// It cannot begin.
    #[error("no edge leaves the start; add one whose \"from\" is null")]
    NoStart,
    /// It allows a case with no events.
    #[error("an edge leads from the start straight to the end; remove it")]
    EmptyCase,
    /// No path leads from this action to the end.
    #[error(
        "the end cannot be reached from {0:?}; add an edge that leads on from it, or one whose \"to\" is null"
    )]
    Trap(String),
    /// Its `ending` is out of order or range.
    #[error("\"ending\" needs rising steps from 1 on, and factors from 0.000001 to 1000000")]
    Ending,
    /// A wait is out of range, or is not between two actions.
    #[error(
        "waits lie between two actions, and are pairs of seconds (0 to 2e10) and weight (0 to 1e100)"
    )]
    Waits,
    /// A figure in `individuals` is out of range.
    #[error("in \"individuals\", a pace must be from 0 to 1, and a habit from -1000 to 1000")]
    Individuals,
    /// A factor in `lately` is out of range.
    #[error("in \"lately\", a factor must be from 0.001 to 1000")]
    Change,
    /// A calendar is never open, or is out of range.
    #[error(
        "a calendar needs weights from 0 to 1e100, not all 0, hours from 0 to 23 in \"on_the_hour\", and in \"same_hours\" a share up to 1 within up to 12 hours"
    )]
    Calendar,
    /// This action or edge, or the start, is in two calendars.
    #[error("{} is in two calendars; keep one", .0.as_ref().map_or("null".into(), |name| format!("{name:?}")))]
    SecondCalendar(Option<String>),
    /// One wait or duration is timed twice.
    #[error("it is listed twice; keep one")]
    SecondTiming,
    /// The input with this name is not valid.
    #[error(
        "the input {0:?} needs a name of its own, values with weights above 0, chances from 0 to 1, and shifts from 0.000001 to 1000000"
    )]
    Input(String),
    /// A decision point repeats another's name or place.
    #[error("another decision point has the same name or \"at\"; keep one")]
    SecondDecision,
    /// The start was given rounds.
    #[error("the start is passed once, so it cannot have \"rounds\"")]
    RoundsAtStart,
    /// A decision point's rules take no way to the end.
    #[error("under its rules the end can never be reached; let one of them lead on")]
    EndlessRules,
    /// The rule at this position is not valid.
    #[error("rule {number}: {1}", number = .0 + 1)]
    Rule(usize, RuleFault),
}

/// What is wrong with a rule.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RuleFault {
    /// It is too long.
    #[error("it has over {MOST_CONDITIONS} conditions, which is the limit")]
    TooManyConditions,
    /// It follows a rule that always holds.
    #[error("it can never apply, since the rule before it has no conditions; move it up")]
    Unreachable,
    /// It leads to this action, or to the end, and no edge does.
    #[error("no edge leads from here to {}; add one, or take it out of the rule", .0.as_deref().unwrap_or("the end"))]
    NoEdge(Option<String>),
    /// One of its weights is not allowed.
    #[error("{}", Error::Weight(*.0))]
    Weight(f64),
    /// This pair of seconds and weight is out of range.
    #[error("[{0:?}, {1:?}] must be seconds from 0 to 2e10, and a weight from 0 to 1e100")]
    Time(f64, f64),
    /// It has an overlap that cannot be.
    #[error("only a wait can have an \"overlap\", with shares from 0 to 1")]
    Overlap,
    /// It has runs of a batch that has no time.
    #[error(
        "it has a \"batch\", so its timing needs \"batch_at\": the seconds after midnight, from 0 to 86400"
    )]
    NoBatch,
    /// This is no run of a batch.
    #[error("a batch has no run {0}; the next one is 1, and the one a day later 2")]
    Run(f64),
    /// It asks about an hour that no day has.
    #[error("a day has no hour {0}; give one from 0 to 23")]
    Hour(u8),
    /// It looks too far back.
    #[error("\"back\" must be from 1 to {}", Condition::FARTHEST_BACK)]
    Back,
    /// It asks about an input that the model lacks.
    #[error("unknown input {0:?}; add it to the type's \"inputs\"")]
    UnknownInput(String),
    /// It asks about a value that the input lacks.
    #[error("{value:?} is not among the values of {input:?}")]
    UnknownValue {
        /// The input's name.
        input: String,
        /// The value.
        value: String,
    },
    /// It compares an input by size that is not numeric.
    #[error("the input {0:?} is not \"numeric\"")]
    NotNumeric(String),
}

/// An action that only leads to a trap is not named, if the trap is.
pub(super) fn graph(graph: &Graph, actions: &Actions) -> Result<Vec<ModelFault>, Error> {
    let mut taken = graph.edges().iter().flat_map(|edge| [edge.from.action(), edge.to.action()]);
    if taken.any(|action| action.is_some_and(|action| action.index() >= actions.len())) {
        return Err(Error::UnnamedAction);
    }
    let mut faults = Vec::new();
    faults.extend(graph.leaving(Source::Start).is_empty().then_some(ModelFault::NoStart));
    faults
        .extend((graph.weight(Source::Start, Target::End) > 0.0).then_some(ModelFault::EmptyCase));
    let traps = graph.traps().into_iter().enumerate();
    let named = traps.filter(|&(place, trap)| place == 0 || !graph.leads_on(trap));
    faults.extend(named.map(|(_, trap)| ModelFault::Trap(actions.name(trap).to_owned())));
    Ok(faults)
}

pub(super) fn details(details: &Details) -> Vec<ModelFault> {
    let is_factor = |factor: &f64| (1e-6..=1e6).contains(factor);
    let steps = details.ending.iter().map(|ending| ending.steps_at_least);
    let has_valid_ending = std::iter::once(0).chain(steps).is_sorted_by(|a, b| a < b)
        && details.ending.iter().all(|ending| is_factor(&ending.factor));
    let parts = [
        (has_valid_ending, ModelFault::Ending),
        (details.waits.values().all(Waits::is_valid), ModelFault::Waits),
        (details.calendars.iter().all(Calendar::is_valid), ModelFault::Calendar),
        (details.individuals.is_valid(), ModelFault::Individuals),
        (details.lately.iter().all(Change::is_valid), ModelFault::Change),
    ];
    let mut faults: Vec<_> = parts.into_iter().filter(|own| !own.0).map(|own| own.1).collect();
    for (index, Input { name, values, changes_at, shifts, .. }) in details.inputs.iter().enumerate()
    {
        let valid = values.iter().all(|(_, weight)| check_weight(*weight).is_ok())
            && values.iter().any(|(_, weight)| *weight > 0.0)
            && changes_at.iter().all(|(_, chance)| (0.0..=1.0).contains(chance))
            && shifts.iter().all(|(_, factor)| is_factor(factor))
            && details.inputs[..index].iter().all(|other| other.name != *name);
        faults.extend((!valid).then(|| ModelFault::Input(name.clone())));
    }
    faults
}
