//! The values that describe each case, or give its group.

use ethogram_graph::{Column, Observations};

use crate::grouping::{derived, with_dates_in_periods, with_one_spelling};
use crate::{Cause, Error, Options, Warning};

/// A column with each case's last value, since an outcome is known at the end.
pub(super) struct CaseColumn {
    column: Column,
    /// The number of cases that have had another value too, and the first of them with that value.
    changing: usize,
    first_change: Option<(usize, String)>,
}

impl CaseColumn {
    pub(super) fn of<'a>(
        name: &str,
        by_case: impl Iterator<Item = impl DoubleEndedIterator<Item = &'a str>>,
    ) -> Self {
        let (mut changing, mut first_change) = (0, None);
        let lasts = by_case.enumerate().map(|(case, values)| {
            let mut filled = values.rev().filter(|value| !value.is_empty());
            let last = filled.next().unwrap_or("");
            if let Some(other) =
                filled.find(|&value| value != last && value.to_lowercase() != last.to_lowercase())
            {
                changing += 1;
                first_change.get_or_insert_with(|| (case, other.to_owned()));
            }
            last
        });
        Self { column: Column::new(name, lasts), changing, first_change }
    }
}

/// Adds the attributes and the groups. `read` has those of them that are columns, in their order.
pub(super) fn add(
    mut observations: Observations,
    read: Vec<CaseColumn>,
    options: &Options,
    warnings: &mut Vec<Warning>,
) -> Result<Observations, Error> {
    let mut read = read.into_iter();
    let mut next = |name: &str, observations: &Observations| -> Result<_, Error> {
        let unchanging = |column| CaseColumn { column, changing: 0, first_change: None };
        Ok(derived(name, observations)?.map(unchanging).or_else(|| read.next()))
    };
    for name in &options.attributes {
        let Some(CaseColumn { column, changing, .. }) = next(name, &observations)? else {
            continue;
        };
        warnings.extend(
            (changing > 0)
                .then(|| Warning::AttributeChanges { name: name.clone(), cases: changing }),
        );
        observations = observations.with_attribute(with_dates_in_periods(column))?;
    }
    let groups = options.by.as_ref().map(|name| next(name, &observations)).transpose()?;
    let Some(CaseColumn { column, first_change, .. }) = groups.flatten() else {
        return Ok(observations);
    };
    if let Some((case, other)) = first_change {
        let values = Box::new([other, column.value(case).to_owned()]);
        return Err(Cause::GroupChanges {
            column: column.name().into(),
            case: observations.case(case).id.into(),
            values,
        }
        .into());
    }
    Ok(observations.with_groups(with_one_spelling(with_dates_in_periods(column)))?)
}
