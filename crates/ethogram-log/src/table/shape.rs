//! Whether a row is an event or a whole case, and what tells the cases apart.

use std::collections::BTreeSet;

use super::action::{self, Actions, unrecognized};
use super::names::Entity;
use super::sample::Sample;
use super::{Top, case};
use crate::{Cause, Error, Files, Options, Role};

/// What tells the cases apart.
#[derive(Default)]
pub(super) struct Cases {
    pub(super) columns: Vec<usize>,
    /// The first part of each id in this file, and what it is in words.
    pub(super) prefix: Option<(String, Vec<u8>)>,
    /// Whether each row or record is a case of its own, whatever its id.
    pub(super) apart: bool,
    /// The column of sessions, in which -1 stands for none.
    pub(super) session: Option<usize>,
    /// See [`case::Guess::unproven`].
    pub(super) unproven: bool,
}

/// The case as given, else as remembered, else by score; and the shape of the actions, which
/// depends on whether a case has several rows.
pub(super) fn cases_and_actions(
    sample: &Sample,
    top: &Top,
    options: &Options,
) -> Result<(Cases, Actions), Error> {
    let (header, recalled) = (sample.header, options.recalled());
    let steps = match &options.steps {
        Some(given) => Some(header.steps(given)?),
        None => recalled.steps.as_ref().and_then(|steps| header.steps(steps).ok()),
    };
    let given = Some(header.all_named(&options.case)?).filter(|given| !given.is_empty());
    let action = match &steps {
        Some(steps) => steps.clone().collect(),
        None => action::columns(sample, &top.in_list, options)?,
    };
    let is_action = |column: &usize| {
        action.binary_search(column).is_ok() || (steps.is_none() && action.contains(column))
    };
    let known = given.or(header.present(&recalled.case).filter(|case| !case.iter().any(is_action)));
    let free: Vec<usize> = sample.columns().filter(|column| !is_action(column)).collect();
    let one_a_row = |actions: Actions| {
        let taken: BTreeSet<usize> = actions.columns().into_iter().collect();
        let free: Vec<usize> = sample.columns().filter(|column| !taken.contains(column)).collect();
        let columns = known.clone().unwrap_or_else(|| case::of_rows(sample, &free));
        (Cases { columns, apart: true, ..Cases::default() }, actions)
    };
    if let Some(steps) = steps.clone() {
        return Ok(one_a_row(Actions::Steps(steps)));
    }

    let has_case_column =
        free.iter().any(|&column| matches!(sample.name(column).entity(), Some((Entity::Case, _))));
    let by_file = options.files == Some(Files::Cases)
        || (recalled.files == Some(Files::Cases) && !has_case_column);
    let guess = match &known {
        _ if by_file => Ok(case::Guess::default()),
        Some(columns) => Ok(case::Guess { columns: columns.clone(), ..case::Guess::default() }),
        None => case::of_events(sample, &free, options.general().session_gap.is_some()),
    };
    let has_long_cases = guess.as_ref().is_ok_and(|guess| {
        !guess.columns.is_empty() && sample.cases(&guess.columns).len() < sample.rows.len()
    });
    let told = options.split.is_some() || recalled.split.is_some();
    // Under a name for one action, a mark in the values is part of it.
    let one_action = action.iter().any(|&column| sample.name(column).action(false).is_some());
    if top.bare_items.is_none()
        && (told || !(has_long_cases || one_action))
        && let Some(paths) = action::paths(sample, &action, options)?
    {
        return Ok(one_a_row(paths));
    }

    let case::Guess { mut columns, unproven, refuted } = guess?;
    let entity =
        |column: &usize| sample.name(*column).entity().map_or(Entity::Other, |(entity, _)| entity);
    let mut prefix = None;
    if let Some((key, id)) = case::in_preamble(&top.preamble).filter(|_| !by_file)
        && columns.iter().all(|column| entity(column) > Entity::Session)
        && (columns.is_empty() || key.eq_ignore_ascii_case("observation id"))
    {
        prefix = Some((format!("{key:?} above the header"), id.to_vec()));
        if columns.is_empty() {
            columns.extend(free.iter().find(|&&column| sample.name(column).is("subject")));
        }
    }
    if action.is_empty() {
        let both = columns.is_empty() && prefix.is_none();
        return Err(unrecognized(
            header,
            if both { &[Role::Case, Role::Action] } else { &[Role::Action] },
        ));
    }
    if let Some(&both) = columns.iter().find(|column| action.contains(column)) {
        return Err(header.fault(Cause::CaseIsAction(header.names[both].clone())));
    }
    // A user's several lists of actions are several cases, and a session's are parts of one.
    let continues = columns.iter().any(|column| entity(column) <= Entity::Session);
    let apart =
        !by_file && top.bare_items.is_some_and(|bare| columns.is_empty() || (bare && !continues));
    let session = columns.iter().copied().find(|column| entity(column) == Entity::Session);
    let unproven = !apart && (unproven || (refuted && prefix.is_none() && options.files.is_none()));
    Ok((Cases { columns, prefix, apart, session, unproven }, Actions::Columns(action)))
}
