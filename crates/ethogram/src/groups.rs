//! The groups that a user gave.

use std::cmp::Reverse;

use ethogram_graph::{Column, MAX_TYPES, Observations};

use crate::Error;

/// Why cases cannot be fitted or compared in the groups that they were given.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GroupFault {
    /// All cases have this value.
    #[error("all cases are in one group, {0:?}")]
    OneGroup(String),
    /// There are this many groups.
    #[error(
        "there are {0} groups, and the limit is {MAX_TYPES}; choose a column with fewer values, or a longer period"
    )]
    TooMany(usize),
    /// Some groups have a single case.
    #[error(
        "the group {group:?} has only the case {case:?}{}, which cannot show what a group does; correct it, leave it out, or make the groups larger",
        if *others > 0 { format!(" (and {others} more have one each)") } else { String::new() }
    )]
    OneCase {
        /// The first such group.
        group: String,
        /// Its case's id.
        case: String,
        /// The number of other such groups.
        others: usize,
    },
}

/// At least two groups of at least two cases.
pub(crate) struct Groups {
    /// What they were made by.
    pub(crate) by: String,
    pub(crate) names: Vec<String>,
    pub(crate) sizes: Vec<usize>,
    /// For each case, the position of its group.
    pub(crate) of_case: Vec<u32>,
}

impl Groups {
    /// Largest first.
    pub(crate) fn by_size(observations: &Observations) -> Result<Self, Error> {
        Self::ordered(observations, |name, size| (Reverse(size), name.to_owned()))
    }

    /// Numbers and periods in their order, and names in that of the alphabet.
    pub(crate) fn by_name(observations: &Observations) -> Result<Self, Error> {
        Self::ordered(observations, |name, _| (name.parse::<i64>().ok(), name.to_lowercase()))
    }

    fn ordered<K: Ord>(
        observations: &Observations,
        key: impl Fn(&str, usize) -> K,
    ) -> Result<Self, Error> {
        let column = observations.groups().ok_or(Error::NoGroups)?;
        let named: Vec<&str> = column
            .values()
            .iter()
            .map(|value| if value.trim().is_empty() { "(missing)" } else { value })
            .collect();
        let column =
            Column::new(column.name(), column.codes().iter().map(|&code| named[code as usize]));
        let (values, codes) = (column.values(), column.codes());
        let mut sizes = vec![0; values.len()];
        codes.iter().for_each(|&code| sizes[code as usize] += 1);
        let mut alone = (0..codes.len()).filter(|&case| sizes[codes[case] as usize] == 1);
        let fault = match (values.len(), alone.next()) {
            (1, _) => Some(GroupFault::OneGroup(values[0].into())),
            (count, _) if count > MAX_TYPES => Some(GroupFault::TooMany(count)),
            (_, case) => case.map(|case| GroupFault::OneCase {
                group: column.value(case).into(),
                case: observations.case(case).id.into(),
                others: alone.count(),
            }),
        };
        if let Some(fault) = fault {
            return Err(Error::Groups { by: column.name().into(), fault });
        }
        let mut order: Vec<usize> = (0..values.len()).collect();
        order.sort_by_cached_key(|&code| key(&values[code], sizes[code]));
        let mut positions = vec![0; order.len()];
        (0..).zip(&order).for_each(|(position, &code)| positions[code] = position);
        Ok(Self {
            by: column.name().into(),
            names: order.iter().map(|&code| values[code].into()).collect(),
            sizes: order.iter().map(|&code| sizes[code]).collect(),
            of_case: codes.iter().map(|&code| positions[code as usize]).collect(),
        })
    }
}
