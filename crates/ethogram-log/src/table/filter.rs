//! Keeps only some rows.

use crate::{Error, Filter};

/// Conditions on columns. Of those that ask for values of one column, any will do; all others
/// must hold.
#[derive(Default)]
pub(crate) struct Filters(Vec<Condition>);

struct Condition {
    column: usize,
    values: Vec<Vec<u8>>,
    unwanted: bool,
}

impl Filters {
    pub(crate) fn new(
        filters: &[Filter],
        mut find: impl FnMut(&str) -> Result<usize, Error>,
    ) -> Result<Self, Error> {
        let mut conditions: Vec<Condition> = Vec::new();
        for filter in filters {
            let (column, unwanted) = (find(&filter.column)?, filter.unwanted);
            let value = filter.value.trim().as_bytes().to_vec();
            match conditions
                .iter_mut()
                .find(|known| (known.column, known.unwanted) == (column, unwanted))
            {
                Some(known) => known.values.push(value),
                None => conditions.push(Condition { column, values: vec![value], unwanted }),
            }
        }
        Ok(Self(conditions))
    }

    pub(crate) fn columns(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|condition| condition.column)
    }

    #[inline]
    pub(crate) fn keep<'r>(&self, cell: impl Fn(usize) -> &'r [u8]) -> bool {
        self.0.iter().all(|Condition { column, values, unwanted }| {
            values.iter().any(|value| is_value(cell(*column), value)) != *unwanted
        })
    }
}

/// The wanted value is UTF-8, and a cell may be in the file's own encoding.
fn is_value(cell: &[u8], wanted: &[u8]) -> bool {
    if cell.is_ascii() || wanted.is_ascii() {
        return cell.eq_ignore_ascii_case(wanted);
    }
    let folded = |bytes| {
        let texts = crate::text::decode([bytes].into_iter()).ok()?;
        Some(crate::text::folded(&texts[0]))
    };
    cell == wanted || folded(cell) == folded(wanted)
}
