use std::ops::RangeInclusive;

use super::header::{Header, LABELS, LIFECYCLES};
use super::order::Timing;
use super::rows::Rows;
use super::{Row, roles};
use crate::events::Plan;
use crate::time::{Meaning, Spelling};
use crate::{Cause, Error, FileSummary, Format, Lifecycle, Options, Order, Reading, Steps, open};

/// The role of each column in a table.
pub(crate) struct Layout {
    header: Header,
    pub(super) header_cells: Vec<Vec<u8>>,
    pub(super) case: Vec<usize>,
    pub(super) actions: Actions,
    pub(super) order: Option<Timing>,
    pub(super) lifecycle: Option<usize>,
    /// The context columns, then the attributes.
    pub(super) extras: Vec<Option<usize>>,
    pub(super) label: Option<usize>,
    pub(super) open: Option<usize>,
    pub(super) reading: Reading,
}

pub(super) enum Actions {
    /// One event a row.
    Column(usize),
    /// One case a row.
    Steps(RangeInclusive<usize>),
}

impl Layout {
    /// Assigns the roles from the header, which is the first of `rows`, and the rows below it.
    pub(crate) fn new(rows: &[Row], options: &Options) -> Result<Self, Error> {
        let Some((top, rows)) = rows.split_first() else {
            return Err(Cause::Empty(Vec::new()).into());
        };
        let header = Header::new(top)?.preferring_full(rows);
        let recalled = options.recalled();
        let mut reading = options.general();
        let (case, actions) = roles::find(&header, rows, options)?;
        // Choices about the rows of one kind of table say nothing of another kind.
        let familiar = options.remembered.as_ref().is_some_and(|earlier| {
            header.all_named(&earlier.case).is_ok()
                && header.all_named(earlier.action.as_slice()).is_ok()
        });
        reading.case = header.names_of(&case);
        let order = match &actions {
            Actions::Steps(steps) => {
                let name = |column: &usize| header.names[*column].clone();
                reading.steps = Some(Steps { first: name(steps.start()), last: name(steps.end()) });
                None
            }
            &Actions::Column(action) => {
                reading.action = Some(header.names[action].clone());
                reading.file_order =
                    options.time == Some(Order::AsWritten) || (recalled.file_order && familiar);
                if reading.file_order {
                    None
                } else {
                    Timing::find(&header, rows, &case, action, options)?
                }
            }
        };
        if let Some(order) = &order {
            reading.time = header.names_of(&order.columns);
            if let Spelling::Given(format) = &order.spelling {
                reading.time_format = Some(format.clone());
            }
        }
        let says_open = |&column: &usize| {
            let is_value = |cell| cell == top.cell(column) || open::parse(cell).is_ok();
            rows.iter().all(|row| is_value(row.cell(column)))
        };
        let open = match options.open_column() {
            Some(given) => Some(header.named(given)?),
            None => recalled.open.and_then(|name| header.named(&name).ok()).filter(says_open),
        };
        reading.open = open.map(|column| header.names[column].clone());
        let free = |column: &usize| match &actions {
            Actions::Column(action) => column != action && !case.contains(column),
            Actions::Steps(steps) => !steps.contains(column) && !case.contains(column),
        };
        let first_free = |names| header.best(names).into_iter().find(free);
        let lifecycle = first_free(LIFECYCLES).filter(|_| reading.lifecycle == Lifecycle::Complete);
        let label = first_free(LABELS);
        reading.label = label.map(|column| header.names[column].clone());
        let timed = order.as_ref().is_some_and(|order| order.spelling.meaning() != Meaning::Steps);
        // Simulated cases are sessions already, and a wait that was drawn can be over the gap.
        let simulated = recalled.session_gap.is_some()
            && has_simulated_columns(&reading)
            && !options.remembered.as_ref().is_some_and(has_simulated_columns)
            && rows.iter().all(|row| row.cell(case[0]).iter().all(u8::is_ascii_digit));
        reading.session_gap.take_if(|_| simulated || (recalled.session_gap.is_some() && !timed));
        reading.label.take_if(|_| reading.session_gap.is_none());
        let extras = options.extras().enumerate().map(|(index, name)| {
            header
                .named(name)
                .map(Some)
                .or_else(|error| if options.is_optional(index) { Ok(None) } else { Err(error) })
        });
        let extras = extras.collect::<Result<_, _>>()?;
        Ok(Self {
            header,
            header_cells: top.cells.clone(),
            case,
            actions,
            order,
            lifecycle,
            extras,
            label,
            open,
            reading,
        })
    }

    /// The fewest fields that a row of text may have, and the most that it may fill.
    pub(crate) fn widths(&self) -> RangeInclusive<usize> {
        let named =
            self.header.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let fewest = if let Actions::Steps(steps) = &self.actions { *steps.start() } else { named };
        fewest..=self.header.names.len()
    }

    /// The columns that are read.
    #[cfg(feature = "arrow")]
    pub(crate) fn used(&self) -> Vec<usize> {
        let actions = match &self.actions {
            &Actions::Column(column) => column..=column,
            Actions::Steps(steps) => steps.clone(),
        };
        let others = self
            .case
            .iter()
            .chain(self.time())
            .chain(&self.lifecycle)
            .chain(self.extras.iter().flatten())
            .chain(&self.label)
            .chain(&self.open);
        others
            .copied()
            .chain(actions)
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    /// The columns that hold the time.
    #[cfg(feature = "arrow")]
    pub(crate) fn time(&self) -> &[usize] {
        self.order.as_ref().map_or(&[], |order| &order.columns)
    }

    pub(crate) fn plan(&self) -> Plan {
        let spelling = self.order.as_ref().map(|order| &order.spelling);
        Plan {
            times: spelling.map(Spelling::meaning),
            dated: spelling.is_some_and(Spelling::has_dates),
            markers: false,
        }
    }

    pub(crate) fn rows(&self) -> Rows<'_> {
        Rows::new(self)
    }

    pub(crate) fn summary(&self, format: Format) -> FileSummary {
        let describe = |columns: &[usize]| self.header.describe(columns);
        let by_time = |order: &Timing| format!("{} ({})", describe(&order.columns), order.spelling);
        FileSummary {
            name: String::new(),
            format,
            separator: None,
            columns: self.header.names.clone(),
            case: if self.case.is_empty() { "each row".into() } else { describe(&self.case) },
            action: match &self.actions {
                Actions::Column(column) => describe(&[*column]),
                Actions::Steps(steps) => {
                    format!("{} to {}", describe(&[*steps.start()]), describe(&[*steps.end()]))
                }
            },
            order: self.order.as_ref().map_or("as written".into(), by_time),
            open: self.open.map(|column| describe(&[column])),
            reading: self.reading.clone(),
        }
    }
}

fn has_simulated_columns(reading: &Reading) -> bool {
    reading.case == ["case"]
        && reading.action.as_deref() == Some("action")
        && reading.label.as_deref() == Some("type")
}
