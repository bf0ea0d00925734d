//! Whole sequences in one cell, such as `a > b > c` or `A-A-B`.

use foldhash::HashMap;
use memchr::memmem;

use super::sample::Sample;
use crate::time;

/// Each comes before those that are part of it.
const ARROWS: [&str; 4] = ["->", "=>", "→", ">"];
const MARKS: [&str; 5] = [",", ";", "|", "-", " "];

/// The arrow that a text has between two actions. The `>` that closes a `<tag>` is none.
pub(crate) fn arrow_in(text: &[u8]) -> Option<&'static str> {
    let separates = |arrow: &&str| parts(text, arrow).nth(1).is_some();
    ARROWS.into_iter().find(separates).filter(|_| !text.contains(&b'<'))
}

/// The actions in a cell.
pub(crate) fn pieces<'a>(cell: &'a [u8], separator: &'a str) -> impl Iterator<Item = &'a [u8]> {
    parts(cell, separator).flat_map(|part| {
        let (action, times) = spell(part).unwrap_or((part, 1));
        std::iter::repeat_n(action, times.into())
    })
}

/// A list as Python prints it loses its brackets and quotes.
fn parts<'a>(cell: &'a [u8], separator: &'a str) -> impl Iterator<Item = &'a [u8]> {
    let (mut rest, listed) = match cell {
        [b'[', inner @ .., b']'] if [",", " "].contains(&separator) => (Some(inner), true),
        _ => (Some(cell), false),
    };
    let next = move || {
        let text = rest?;
        let end = memmem::find(text, separator.as_bytes());
        rest = end.map(|end| &text[end + separator.len()..]);
        Some(match text[..end.unwrap_or(text.len())].trim_ascii() {
            [b'\'', inner @ .., b'\''] | [b'"', inner @ .., b'"'] if listed => inner,
            piece => piece,
        })
    };
    std::iter::from_fn(next).filter(|piece| !piece.is_empty())
}

/// TraMineR writes a state that lasts three steps as `(A,3)`.
fn spell(piece: &[u8]) -> Option<(&[u8], u16)> {
    let inner = str::from_utf8(piece.strip_prefix(b"(")?.strip_suffix(b")")?).ok()?;
    let (action, times) = inner.rsplit_once(',').filter(|(action, _)| !action.contains(')'))?;
    Some((action.as_bytes(), times.parse().ok()?))
}

/// What parts the actions, if a column holds paths. Arrows are plain; other marks count if the
/// same pieces turn up in other places, and a space only if the column is `named` for paths.
pub(super) fn separator(sample: &Sample, column: usize, named: bool) -> Option<&'static str> {
    let values = || sample.values(column);
    let parts_enough = |mark: &&str| {
        let parted = values().filter(|cell| parts(cell, mark).nth(1).is_some()).count();
        parted > 0 && (named || 2 * parted >= values().count())
    };
    let recurs = |mark: &&str| {
        let mut places = HashMap::default();
        let mut placed = values().flat_map(|cell| parts(cell, mark).enumerate());
        placed.any(|(place, piece)| *places.entry(piece).or_insert(place) != place)
    };
    if sample.mostly(column, |cell| time::is_date(cell) && !named || time::is_number(cell)) {
        return None;
    }
    let is_closed = |piece: &[u8]| piece.contains(&b'(') == piece.contains(&b')');
    let outside_brackets = |mark: &&str| values().all(|cell| parts(cell, mark).all(is_closed));
    let marks = MARKS.into_iter().filter(|&mark| named || mark != " ").filter(outside_brackets);
    let marked = || marks.filter(parts_enough).find(|mark| recurs(mark) || (named && *mark != " "));
    let found = values().find_map(arrow_in).filter(parts_enough).or_else(marked)?;
    // A header that is a path like the others is a case.
    let top = &sample.header.cells[column];
    let is_known = |piece| values().any(|cell| parts(cell, found).any(|other| other == piece));
    (!parts(top, found).any(is_known) || sample.header.names[column] == (column + 1).to_string())
        .then_some(found)
}
