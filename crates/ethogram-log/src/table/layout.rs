//! A table's header with the role of each column.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::Top;
use super::action::Actions;
use super::filter::Filters;
use super::header::Header;
use super::names::Name;
use super::roles::Roles;
use super::sample::Sample;
use super::settled::Settled;
use super::shape::Cases;
use super::timing::Timing;
use crate::events::Plan;
use crate::time::{Meaning, Spelling};
use crate::{Candidate, Cause, Error, FileSummary, Format, Options};

/// The role of each column in a table.
pub(crate) struct Layout {
    pub(super) header: Header,
    pub(super) roles: Roles,
    candidates: Vec<Candidate>,
}

impl Layout {
    /// `file` is the id that the file has as a case.
    pub(crate) fn new(
        top: &Top,
        file: &str,
        earlier: Option<&Settled>,
        options: &Options,
    ) -> Result<Self, Error> {
        if top.header.cells.is_empty() {
            return Err(Cause::Empty(Vec::new()).into());
        }
        let header = Header::new(&top.header)?;
        let options = earlier.map_or(Cow::Borrowed(options), |earlier| {
            Cow::Owned(earlier.applied(&header, options))
        });
        let mut reading = options.general();
        reading.filters = options.filters_for(|name| header.named(name).is_ok());
        let filters = Filters::new(&reading.filters, |name| header.named(name))?;
        let mut sample = Sample::new(&header, top.rows.iter(), top.whole);
        if sample.rows.is_empty() && top.whole {
            return Err(Cause::Empty(Vec::new()).into());
        }
        let kept: Vec<_> = sample
            .rows
            .iter()
            .copied()
            .filter(|row| filters.keep(|column| row.cell(column)))
            .collect();
        if !kept.is_empty() {
            sample.rows = kept;
        }
        let mut roles = Roles::find(&mut sample, top, file, filters, reading, &options)?;
        if let Some(earlier) = earlier {
            earlier.hold(&header, &mut roles)?;
        }
        let candidates = sample.choices.into_candidates();
        Ok(Self { header, roles, candidates })
    }

    /// Whether a column of this name, which the table does not have, would give the case or the day.
    pub(crate) fn lacks(&self, column: &str) -> bool {
        let (name, Roles { cases, reading, .. }) = (Name::new(column), &self.roles);
        let no_case = cases.columns.is_empty() && !cases.apart && reading.files.is_none();
        let no_day = self.plan().times == Some(Meaning::Clocks);
        (no_case && name.entity().is_some()) || (no_day && name.timely().is_some())
    }

    /// The name of the case's column, if it was guessed and has yet to repeat.
    pub(crate) fn unproven_case(&self) -> Option<String> {
        let Cases { columns, unproven, .. } = &self.roles.cases;
        unproven.then(|| self.header.names_of(columns).join(","))
    }

    /// The fewest fields that a row of text may have, and the most that it may fill.
    pub(crate) fn widths(&self) -> RangeInclusive<usize> {
        let named =
            self.header.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let fewest = match &self.roles.actions {
            Actions::Steps(steps) => *steps.start(),
            _ if self.roles.reading.no_header => self.used().last().map_or(0, |last| last + 1),
            _ => named,
        };
        fewest..=self.header.names.len()
    }

    /// The columns that are read, in order.
    pub(crate) fn used(&self) -> Vec<usize> {
        let Roles { filters, cases, actions, timing, stages, extras, label, open, .. } =
            &self.roles;
        let mut used: BTreeSet<usize> = filters.columns().chain(actions.columns()).collect();
        used.extend(&cases.columns);
        used.extend(timing.iter().flat_map(Timing::columns));
        used.extend(timing.iter().flat_map(|timing| &timing.end).flat_map(|end| end.columns()));
        used.extend(stages.map(|stages| stages.column));
        used.extend(extras.iter().chain([label, open]).flatten());
        used.into_iter().collect()
    }

    /// The columns that alone give the start and the end, and have no other role.
    #[cfg(feature = "arrow")]
    pub(crate) fn lone_times(&self) -> [Option<usize>; 2] {
        let Roles { timing, extras, filters, .. } = &self.roles;
        let moments = [
            timing.as_ref().map(|timing| &timing.start),
            timing.as_ref().and_then(|timing| timing.end.as_ref()),
        ];
        let is_shared = |column| {
            extras.contains(&Some(column)) || filters.columns().any(|other| other == column)
        };
        moments.map(|moment| match moment?.columns()[..] {
            [only] if !is_shared(only) => Some(only),
            _ => None,
        })
    }

    #[cfg(feature = "arrow")]
    pub(crate) fn keeps_times(&self) -> bool {
        self.roles.keeps_ends
    }

    pub(crate) fn plan(&self) -> Plan {
        let spelling = self.roles.timing.as_ref().map(|timing| &timing.start.spelling);
        Plan {
            times: spelling.map(Spelling::meaning),
            dated: spelling.is_some_and(Spelling::has_dates),
            markers: false,
        }
    }

    pub(crate) fn summary(&self, format: Format) -> FileSummary {
        let Roles { cases, actions, timing, stages, open, reading, .. } = &self.roles;
        let describe = |columns: &[usize]| self.header.describe(columns);
        let by_time = |timing: &Timing| {
            let ties = timing.ties.iter().map(|&(tie, _)| format!(", then {}", describe(&[tie])));
            format!(
                "{} ({}){}",
                describe(&timing.start.columns()),
                timing.start.spelling,
                ties.collect::<String>()
            )
        };
        let by_end = timing
            .as_ref()
            .and_then(|timing| Some(format!("to {}", describe(&timing.end.as_ref()?.columns()))));
        let by_stages = stages
            .filter(|stages| !stages.standard)
            .map(|stages| format!("from start to stop in {}", describe(&[stages.column])));
        FileSummary {
            separator: None,
            columns: self.header.names.clone(),
            case: match (&cases.prefix, &cases.columns[..]) {
                (None, []) => "each row".into(),
                (None, columns) => describe(columns),
                (Some((source, _)), []) => source.clone(),
                (Some((source, _)), columns) => format!("{source} with {}", describe(columns)),
            },
            action: match actions {
                Actions::Columns(columns) => describe(columns),
                Actions::Steps(steps) => {
                    format!("{} to {}", describe(&[*steps.start()]), describe(&[*steps.end()]))
                }
                Actions::Path { column, separator, count } => {
                    let times = count.map_or(String::new(), |count| {
                        format!(", {} times each", describe(&[count]))
                    });
                    format!("{} parted at {separator:?}{times}", describe(&[*column]))
                }
            },
            order: timing.as_ref().map_or("as written".into(), by_time),
            duration: by_end.or(by_stages),
            open: open.map(|column| describe(&[column])),
            candidates: self.candidates.clone(),
            ..FileSummary::new(format, reading.clone())
        }
    }
}
