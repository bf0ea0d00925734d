//! Chooses the case and the action: as given, else as remembered, else by their names.

use super::Row;
use super::header::Header;
use super::layout::Actions;
use crate::recall::Known;
use crate::{Cause, Error, Options, Reading, Role};

/// The columns of the case, and those of the actions.
pub(super) fn find(
    header: &Header,
    rows: &[Row],
    options: &Options,
) -> Result<(Vec<usize>, Actions), Error> {
    let recalled = options.recalled();
    let given_case = header.all_named(&options.case)?;
    let given_action = options.action.as_ref().map(|name| header.named(name)).transpose()?;
    let recalled_case = header
        .present(&recalled.case)
        .filter(|case| given_action.is_none_or(|action| !case.contains(&action)));
    let guessed = given_case.is_empty() && recalled_case.is_none();
    let mut case = match recalled_case {
        Some(case) => case,
        None if guessed => header.guess_case(options.general().session_gap.is_some())?,
        None => given_case,
    };

    let steps = match &options.steps {
        Some(given) => Some(header.steps(given)?),
        None => recalled.steps.as_ref().and_then(|steps| header.steps(steps).ok()),
    };
    if let Some(steps) = steps {
        case.retain(|column| !options.case.is_empty() || !steps.contains(column));
        return Ok((case, Actions::Steps(steps)));
    }

    let recalled_action = || {
        recalled_action(header, rows, &recalled, options).filter(|action| !case.contains(action))
    };
    let action = match given_action.or_else(recalled_action) {
        Some(action) => Some(action),
        None => header.guess_action()?,
    };
    let unrecognized = |roles: &[Role]| {
        header.fault(Cause::Unrecognized { roles: roles.to_vec(), columns: header.names.clone() })
    };
    let action = match (case.first(), action) {
        (None, None) => return Err(unrecognized(&[Role::Case, Role::Action])),
        (None, _) => return Err(unrecognized(&[Role::Case])),
        (_, None) => return Err(unrecognized(&[Role::Action])),
        (_, Some(action)) => action,
    };
    let ids: foldhash::HashSet<_> = rows.iter().map(|row| row.cell(case[0])).collect();
    if guessed && header.is_bare_id(case[0]) && rows.len() > 2 && ids.len() == rows.len() {
        return Err(unrecognized(&[Role::Case]));
    }
    if case.contains(&action) {
        return Err(header.fault(Cause::CaseIsAction(header.names[action].clone())));
    }
    Ok((case, Actions::Column(action)))
}

/// The remembered column, unless the earlier log's actions are plainly in another. A model that was
/// fitted to a column `type` must not read the types in a simulated log as actions.
fn recalled_action(
    header: &Header,
    rows: &[Row],
    recalled: &Reading,
    options: &Options,
) -> Option<usize> {
    let column = header.named(recalled.action.as_ref()?).ok()?;
    let Some(other) = header.guess_action().ok().flatten().filter(|&other| other != column) else {
        return Some(column);
    };
    let known = Known::new(options);
    let hits = |column: usize| rows.iter().filter(|row| known.has(row.cell(column))).count();
    // A type can be named after an action, so a tie in a simulated log goes to its `action`.
    let simulated = header.names.iter().take(3).eq(["case", "action", "type"]);
    let tie_lost = simulated && hits(other) == rows.len();
    let all_known =
        rows.iter().map(|row| row.cell(column)).all(|cell| cell.is_empty() || known.has(cell));
    let suits = hits(column) >= hits(other) || (all_known && hits(column) > 0);
    (suits && !tie_lost).then_some(column)
}
