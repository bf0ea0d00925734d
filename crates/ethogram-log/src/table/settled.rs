//! Gives several files one reading.

use super::header::{Header, parted};
use super::layout::Layout;
use super::roles::Roles;
use crate::time::Spelling;
use crate::{Cause, Error, Options, Order, Reading, Role};

/// How the first table of a log was read, which holds for the others.
pub(crate) struct Settled {
    reading: Reading,
    columns: Vec<String>,
    spelling: Option<Spelling>,
}

impl Settled {
    pub(crate) fn by(Layout { header, roles, .. }: &Layout) -> Self {
        Self {
            reading: roles.reading.clone(),
            columns: header.names.clone(),
            spelling: roles.timing.as_ref().map(|timing| timing.start.spelling.clone()),
        }
    }

    /// The options, with the first table's columns given wherever this one has them.
    pub(super) fn applied(&self, header: &Header, options: &Options) -> Options {
        let Reading { case, action, time, end, lifecycle_column, split, count, .. } =
            self.reading.clone();
        let has = |names: &String| header.present(&parted(Some(names))).is_some();
        let mut options = options.clone();
        if header.present(&case).is_some() {
            options.case = case;
        }
        if header.present(&time).is_some() {
            options.time = Some(Order::By(time));
        }
        options.split = options.split.or(split.filter(|_| action.as_ref().is_some_and(has)));
        options.action = options.action.or(action.filter(has));
        options.end = options.end.or(end.filter(has));
        options.count = options.count.or(count.filter(has));
        options.lifecycle_column = options.lifecycle_column.or(lifecycle_column.filter(has));
        options
    }

    /// Refuses a table that took a column which the first one has and passed over, and reads
    /// numbers as the first one did.
    pub(super) fn hold(&self, header: &Header, roles: &mut Roles) -> Result<(), Error> {
        let (first, own) = (&self.reading, &roles.reading);
        let pairs = [
            (Role::Case, first.case.clone(), own.case.clone()),
            (Role::Action, parted(first.action.as_deref()), parted(own.action.as_deref())),
        ];
        for (role, first, own) in pairs {
            let passed_over = own.iter().all(|name| self.columns.contains(name));
            if header.present(&first).is_none() && first != own && passed_over {
                return Err(header.fault(Cause::OtherColumns { role, first }));
            }
        }
        if let Some((timing, first)) = roles.timing.as_mut().zip(self.spelling.clone())
            && timing.start.spelling.is_numbers()
        {
            timing.start.spelling = match first {
                Spelling::LongSteps(_) => first,
                Spelling::Elapsed { unit, .. } => {
                    timing.start.spelling.clone().in_units(Some(unit))
                }
                _ => return Ok(()),
            };
        }
        Ok(())
    }
}
