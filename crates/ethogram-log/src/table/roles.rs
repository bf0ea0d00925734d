//! Gives each column of a table its role.

use std::collections::BTreeSet;

use super::action::{Actions, unrecognized};
use super::filter::Filters;
use super::header::parted;
use super::order::Events;
use super::sample::Sample;
use super::shape::{Cases, cases_and_actions};
use super::stages::Stages;
use super::timing::Timing;
use super::{Top, case};
use crate::time::Meaning;
use crate::{Cause, Error, Files, Lifecycle, Options, Order, Reading, Role, Steps, open};

pub(super) struct Roles {
    pub(super) filters: Filters,
    pub(super) cases: Cases,
    pub(super) actions: Actions,
    pub(super) timing: Option<Timing>,
    pub(super) stages: Option<Stages>,
    /// The context columns, then the attributes.
    pub(super) extras: Vec<Option<usize>>,
    pub(super) label: Option<usize>,
    pub(super) open: Option<usize>,
    /// Whether the events' ends are wanted.
    pub(super) keeps_ends: bool,
    pub(super) reading: Reading,
}

impl Roles {
    pub(super) fn find(
        sample: &mut Sample,
        top: &Top,
        file: &str,
        filters: Filters,
        mut reading: Reading,
        options: &Options,
    ) -> Result<Self, Error> {
        let (header, recalled) = (sample.header, options.recalled());
        let (mut cases, actions) = cases_and_actions(sample, top, options)?;
        let taken: BTreeSet<usize> =
            actions.columns().into_iter().chain(cases.columns.clone()).collect();
        let mut free: Vec<usize> =
            sample.columns().filter(|column| !taken.contains(column)).collect();
        let names = |columns: &[usize]| header.names_of(columns).join(",");
        reading.case = header.names_of(&cases.columns);
        reading.no_header = top
            .header
            .cells
            .iter()
            .zip(1..)
            .all(|(cell, number)| *cell == number.to_string().as_bytes())
            && (options.no_header || recalled.no_header);
        let (mut timing, mut stages) = (None, None);
        match &actions {
            Actions::Steps(steps) => {
                reading.steps =
                    Some(Steps { first: names(&[*steps.start()]), last: names(&[*steps.end()]) });
            }
            Actions::Path { column, separator, count } => {
                reading.action = Some(names(&[*column]));
                reading.split = Some(separator.clone());
                reading.count = count.map(|count| names(&[count])).or(options.count.clone());
            }
            Actions::Columns(columns) => {
                reading.action = Some(names(columns));
                reading.split = options.split.clone();
                sample
                    .rows
                    .retain(|row| columns.iter().any(|&column| !row.cell(column).is_empty()));
                let by_case =
                    if cases.apart { sample.records() } else { sample.cases(&cases.columns) };
                if reading.lifecycle == Lifecycle::Complete {
                    stages = Stages::find(sample, &by_case, columns, &free, options)?;
                }
                reading.lifecycle_column = stages.map(|stages| names(&[stages.column]));
                // Choices about the rows of one kind of table say nothing of another kind.
                let familiar = options.remembered.as_ref().is_some_and(|earlier| {
                    header.all_named(&earlier.case).is_ok()
                        && header.all_named(&parted(earlier.action.as_deref())).is_ok()
                });
                reading.file_order =
                    options.time == Some(Order::AsWritten) || (recalled.file_order && familiar);
                if !reading.file_order {
                    let events = Events { sample, cases: &by_case, free: &free };
                    timing = Timing::find(
                        &events,
                        stages.is_some_and(|stages| !stages.standard),
                        options,
                    )?;
                }
            }
        }
        if let Some(timing) = &timing {
            reading.time = header.names_of(&timing.columns());
            reading.time_format = timing.format.clone();
            reading.end =
                timing.end.as_ref().map(|end| names(&end.columns())).or(options.end.clone());
        } else if options.end.as_ref().is_some_and(|end| end != "none") {
            return Err(header.fault(Cause::EndWithoutTimes));
        }
        let times = timing.iter().flat_map(|timing| {
            timing.end.iter().flat_map(|end| end.columns()).chain(timing.columns())
        });
        let used: Vec<usize> = times.chain(stages.map(|stages| stages.column)).collect();
        free.retain(|column| !used.contains(column));

        reading.files = options
            .files
            .or(recalled.files.filter(|&files| files != Files::Cases || cases.columns.is_empty()));
        let nameless = cases.columns.is_empty() && !cases.apart && cases.prefix.is_none();
        if nameless && reading.files.is_none() {
            let others =
                free.iter().any(|&column| case::could_be_case(sample, column, &actions.columns()));
            if others || cases.unproven || file.starts_with("part-") {
                return Err(unrecognized(header, &[Role::Case]));
            }
        }
        if nameless || matches!(reading.files, Some(Files::Apart | Files::Cases)) {
            cases.prefix = Some(("each file".into(), file.into()));
        }

        let says_open =
            |&column: &usize| sample.rows.iter().all(|row| open::parse(row.cell(column)).is_ok());
        let open = match options.open_column() {
            Some(given) => Some(header.named(given)?),
            None => recalled.open.and_then(|name| header.named(&name).ok()).filter(says_open),
        };
        reading.open = open.map(|column| names(&[column]));
        let label = ["label", "type"]
            .into_iter()
            .find_map(|name| free.iter().copied().find(|&column| sample.name(column).is(name)));
        reading.label = label.map(|column| names(&[column]));
        let timed =
            timing.as_ref().is_some_and(|timing| timing.start.spelling.meaning() != Meaning::Steps);
        // Simulated cases are sessions already, and a wait that was drawn can be over the gap.
        let simulated = recalled.session_gap.is_some()
            && has_simulated_columns(&reading)
            && !options.remembered.as_ref().is_some_and(has_simulated_columns)
            && sample.values(cases.columns[0]).flatten().all(u8::is_ascii_digit);
        reading.session_gap.take_if(|_| simulated || (recalled.session_gap.is_some() && !timed));
        reading.label.take_if(|_| reading.session_gap.is_none());
        let extras = options.extras().enumerate().map(|(index, name)| match header.named(name) {
            Err(_) if options.is_optional(index) => Ok(None),
            found => found.map(Some),
        });
        let extras = extras.collect::<Result<_, _>>()?;
        let keeps_ends = !options.order_only;
        Ok(Self {
            filters,
            cases,
            actions,
            timing,
            stages,
            extras,
            label,
            open,
            keeps_ends,
            reading,
        })
    }
}

fn has_simulated_columns(reading: &Reading) -> bool {
    reading.case == ["case"]
        && reading.action.as_deref() == Some("action")
        && reading.label.as_deref() == Some("type")
}
