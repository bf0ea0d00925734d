use super::layout::{Actions, Layout};
use crate::events::{Batch, Stage};
use crate::{Cause, Error, Reason, open};

/// Turns a table's rows into a batch of events.
pub(crate) struct Rows<'a> {
    layout: &'a Layout,
    batch: Batch,
    joined: Vec<u8>,
}

impl<'a> Rows<'a> {
    pub(super) fn new(layout: &'a Layout) -> Self {
        Self { layout, batch: Batch::with_extras(layout.extras.len()), joined: Vec::new() }
    }

    /// Adds a row, whose `cell`s are trimmed. `instant` is the time, in formats that store one.
    #[inline]
    pub(crate) fn push<'r>(
        &mut self,
        line: u64,
        cell: impl Fn(usize) -> &'r [u8],
        instant: Option<i64>,
    ) -> Result<(), Error> {
        let Self { layout, batch, joined } = self;
        let blank = || (0..layout.header_cells.len()).all(|column| cell(column).is_empty());
        let is_name = |column: usize| cell(column).ends_with(&layout.header_cells[column]);
        let id = case_id(&layout.case, &cell, joined);
        let (case, events) = match &layout.actions {
            &Actions::Column(column) => {
                let action = cell(column);
                let reason = if action.is_empty() {
                    Some(if blank() { Reason::Blank } else { Reason::NoAction })
                } else if layout.case.iter().all(|&part| cell(part).is_empty()) {
                    Some(Reason::NoCase)
                } else if action.ends_with(b"--") && id.ends_with(b"--") {
                    Some(Reason::Blank)
                } else if action.len() > 3
                    && action == layout.header_cells[layout.case[0]]
                    && id == layout.header_cells[column]
                {
                    return Err(Cause::Malformed("this header has its columns in another order than the first; give the parts as separate files".into()).at(line));
                } else {
                    let named =
                        action.len() >= layout.header_cells[column].len() && is_name(column);
                    (named && (0..layout.header_cells.len()).all(is_name))
                        .then_some(Reason::RepeatedHeader)
                };
                if let Some(reason) = reason {
                    batch.leave_out(reason, line);
                    return Ok(());
                }
                let case = batch.case(id);
                batch.push(
                    case,
                    action,
                    layout.lifecycle.map_or(Stage::None, |c| Stage::of(cell(c))),
                    line,
                );
                (case, 1)
            }
            Actions::Steps(steps) => {
                let Some(last) = steps.clone().rfind(|&step| !cell(step).is_empty()) else {
                    batch.leave_out(if blank() { Reason::Blank } else { Reason::EmptyCase }, line);
                    return Ok(());
                };
                if steps.clone().all(|step| cell(step) == layout.header_cells[step]) {
                    batch.leave_out(Reason::RepeatedHeader, line);
                    return Ok(());
                }
                let (case, before) = (batch.new_case(id, line), batch.len());
                for action in (*steps.start()..=last).map(&cell) {
                    match action {
                        [] => batch.leave_out(Reason::NoAction, line),
                        _ => batch.push(case, action, Stage::None, line),
                    }
                }
                (case, batch.len() - before)
            }
        };
        if let Some(order) = &layout.order {
            match instant {
                Some(instant) => batch.times.push_instant(instant),
                None => batch.times.push(
                    super::order::joined(&order.columns, &cell, joined),
                    &order.spelling,
                    line,
                )?,
            }
        }
        for (extra, &column) in batch.extras.iter_mut().zip(&layout.extras) {
            extra.push(column.map_or(&[], &cell), events);
        }
        if let Some(column) = layout.open {
            let open = open::parse(cell(column)).map_err(|cause| cause.at(line))?;
            batch.open.extend(std::iter::repeat_n(open, events));
        }
        if let Some(column) = layout.label {
            batch.labels.note(case, cell(column));
        }
        Ok(())
    }

    pub(crate) fn into_batch(self) -> Batch {
        self.batch
    }
}

/// Several columns are joined by `/`. One within a cell is written `\/`, so that no two cases merge.
#[inline]
fn case_id<'r: 'j, 'j>(
    columns: &[usize],
    cell: impl Fn(usize) -> &'r [u8],
    joined: &'j mut Vec<u8>,
) -> &'j [u8] {
    if let [only] = *columns {
        return cell(only);
    }
    joined.clear();
    for (place, &column) in columns.iter().enumerate() {
        joined.extend((place > 0).then_some(b'/'));
        for &byte in cell(column) {
            joined.extend((byte == b'/').then_some(b'\\').into_iter().chain([byte]));
        }
    }
    joined
}
