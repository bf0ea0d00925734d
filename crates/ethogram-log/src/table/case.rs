//! Chooses the columns of the case by score.

use super::Row;
use super::choice::Score;
use super::names::{Entity, Name};
use super::sample::Sample;
use crate::{Cause, Error, Role, time};

/// The columns that together identify a case.
#[derive(Default)]
pub(super) struct Guess {
    pub(super) columns: Vec<usize>,
    /// Whether it did not repeat in the sample, so that the whole log must show that it does.
    pub(super) unproven: bool,
    /// Whether a column was named like a case, and ruled out.
    pub(super) refuted: bool,
}

/// The case of a table with one event a row. With `streams`, a user's id wins over a session's.
pub(super) fn of_events(sample: &Sample, free: &[usize], streams: bool) -> Result<Guess, Error> {
    let named: Vec<(usize, Entity, u8)> = named(sample, free).collect();
    let repeats = |column: usize| sample.distinct(column) < sample.values(column).count();
    let any_repeats =
        named.iter().any(|&(column, entity, _)| entity < Entity::Other && repeats(column));
    // A log may have only cases of one event, if it says so plainly.
    let unproven = |column: usize, entity| {
        sample.never_repeats(column) && (entity != Entity::Case || any_repeats)
    };
    let score = |&(column, entity, distance): &(usize, Entity, u8)| {
        let empty = sample.is_mostly_empty(column);
        let score = match entity {
            _ if empty && sample.distinct(column) == 0 => Err("it is empty"),
            Entity::Other if distance > 0 && !(repeats(column) && sample.is_grouped(column)) => {
                Err("its rows do not stand together")
            }
            // In a long log that is sorted by time or action, the first rows can all be of different cases.
            _ if sample.whole && entity != Entity::Case && unproven(column, entity) => {
                Err("it never repeats")
            }
            Entity::Session if streams => Ok((empty, Entity::Device, u8::MAX)),
            _ => Ok((empty, entity, distance)),
        };
        (column, score)
    };
    let scores: Vec<(usize, Score<_>)> = named.iter().map(score).collect();
    let alike =
        |a, b| sample.whole && sample.determines(a, b) && sample.determines(b, a) && repeats(a);
    let Some(best) = sample.choices.best(sample.header, Role::Case, &scores, alike)? else {
        let refuted = named.iter().any(|&(column, entity, distance)| {
            (entity, distance) <= (Entity::Other, 0) && sample.never_repeats(column)
        });
        return Ok(Guess { refuted, ..Guess::default() });
    };
    let entity = named.iter().find(|named| named.0 == best).map_or(Entity::Other, |named| named.1);

    // A patient's several stays may be the cases as well as the patient.
    let is_within = |&&(column, other, _): &&(usize, Entity, u8)| {
        let is_finer = sample.determines(column, best) && !sample.determines(best, column);
        other == Entity::Other
            && !sample.is_mostly_empty(column)
            && is_finer
            && 2 * sample.distinct(column) <= sample.values(column).count()
    };
    if let Some(&(finer, ..)) =
        named.iter().find(is_within).filter(|_| entity == Entity::Subject && !streams)
    {
        let columns = sample.header.names_of(&[best, finer]);
        return Err(sample.header.fault(Cause::SeveralColumns { role: Role::Case, columns }));
    }
    let mut columns = vec![best];
    if entity == Entity::Session {
        add_owner(sample, &named, &mut columns);
    }
    Ok(Guess { columns, unproven: unproven(best, entity), refuted: false })
}

/// Adds whose session it is, where one session's id can belong to several.
fn add_owner(sample: &Sample, named: &[(usize, Entity, u8)], columns: &mut Vec<usize>) {
    let session = columns[0];
    let owners =
        named.iter().filter(|(_, entity, _)| (Entity::Visitor..=Entity::Device).contains(entity));
    let Some(&(owner, entity, _)) = owners.min_by_key(|&&(column, entity, distance)| {
        (sample.is_mostly_empty(column), entity, distance)
    }) else {
        return;
    };
    let note = |reason| sample.choices.note(sample.header, Role::Case, owner, true, reason);
    // Analytics tools number sessions by their start, and experiments from 1 for each person.
    let numbered = sample.mostly(session, |cell| time::is_number(cell) || cell.len() <= 3);
    let counted = entity == Entity::Visitor || sample.name(session).ends_with("number no nr");
    if sample.name(session).is("observationid") {
        note("an observation can follow several subjects");
        columns.push(owner);
    } else if (!sample.whole && sample.distinct(owner) == 1 && !sample.is_mostly_empty(owner))
        || (numbered && (counted || !sample.determines(session, owner)))
        || (sample.is_grouped(owner)
            && !sample.is_grouped(session)
            && !sample.determines(session, owner))
    {
        note("two of them can have sessions with one id");
        columns.insert(0, owner);
    }
}

/// The id of a table with one case a row: the column that is best named for one, or else a first
/// column of distinct values.
pub(super) fn of_rows(sample: &Sample, free: &[usize]) -> Vec<usize> {
    let repeats = |column: usize| sample.distinct(column) < sample.values(column).count();
    let best = named(sample, free)
        .filter(|&(column, entity, distance)| {
            (entity, distance) <= (Entity::Other, 0) || !repeats(column)
        })
        .min_by_key(|&(column, entity, distance)| {
            (sample.is_mostly_empty(column), repeats(column), entity, distance)
        });
    let first = || (free.first() == Some(&0) && sample.never_repeats(0)).then_some(0);
    best.map(|(column, ..)| column).or_else(first).into_iter().collect()
}

/// Whether a column that is left over could be the case under a name that is not known.
pub(super) fn could_be_case(sample: &Sample, column: usize, actions: &[usize]) -> bool {
    let (values, distinct) = (sample.values(column).count(), sample.distinct(column));
    let is_measure =
        sample.values(column).any(|cell| time::is_number(cell) && cell.contains(&b'.'));
    let of_action = actions
        .iter()
        .any(|&action| sample.determines(action, column) && sample.distinct(action) < values);
    // In a long table, the first case can fill the sample.
    let parts = distinct > 1 || !sample.whole;
    values == sample.rows.len()
        && (distinct < values || values < 3)
        && parts
        && !is_measure
        && !(of_action && distinct > 1)
}

/// The id that a preamble of keys and values gives the whole file, and its key.
pub(super) fn in_preamble(preamble: &[Row]) -> Option<(String, &[u8])> {
    let entity = |row: &Row| Name::new(&String::from_utf8_lossy(row.cell(0))).entity();
    let pairs = preamble.iter().filter(|row| row.width() == 2);
    let (_, row) =
        pairs.filter_map(|row| Some((entity(row)?, row))).min_by_key(|&(entity, _)| entity)?;
    Some((String::from_utf8_lossy(row.cell(0)).into_owned(), row.cell(1)))
}

fn named<'s>(
    sample: &'s Sample,
    free: &'s [usize],
) -> impl Iterator<Item = (usize, Entity, u8)> + 's {
    free.iter().filter_map(|&column| {
        let (entity, distance) = sample.name(column).entity()?;
        Some((column, entity, distance))
    })
}
