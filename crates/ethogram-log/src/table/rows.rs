//! Turns a table's rows into a batch of events.

use std::ops::RangeInclusive;

use super::action::Actions;
use super::header::repeats_header;
use super::layout::Layout;
use super::path;
use super::roles::Roles;
use super::sample::is_missing;
use super::shape::Cases;
use super::timing::Timing;
use crate::error::lossy;
use crate::events::{Batch, Stage};
use crate::time::{DAY, Times, number};
use crate::{Cause, Error, MAX_COUNTED_EVENTS, Reason, open, spreadsheet};

pub(crate) struct Rows<'a> {
    names: &'a [Vec<u8>],
    roles: &'a Roles,
    batch: Batch,
    /// The case of the current record, where each is its own.
    record: Option<u32>,
    /// The seconds east of UTC at the next stored start.
    pub(crate) utc_offset: i64,
    id: Vec<u8>,
    text: Vec<u8>,
}

/// A row's start and end in nanoseconds since 1970, in formats that store them as such.
pub(crate) type Stored = [Option<i64>; 2];

impl<'a> Rows<'a> {
    pub(crate) fn new(Layout { header, roles, .. }: &'a Layout) -> Self {
        let mut batch = Batch::with_extras(roles.extras.len());
        batch.ties.resize(roles.timing.as_ref().map_or(0, |timing| timing.ties.len()), Vec::new());
        Self {
            names: &header.cells,
            roles,
            batch,
            record: None,
            utc_offset: 0,
            id: Vec::new(),
            text: Vec::new(),
        }
    }

    /// Says that the next rows come from another record of nested data.
    #[inline]
    pub(crate) fn begin_record(&mut self) {
        self.record = None;
    }

    /// Adds a row, whose `cell`s are trimmed.
    #[inline]
    pub(crate) fn push<'r>(
        &mut self,
        line: u64,
        cell: impl Fn(usize) -> &'r [u8],
        stored: Stored,
    ) -> Result<(), Error> {
        if !self.roles.filters.keep(&cell) {
            return self.leave_out(Reason::Filtered, &cell, line);
        }
        match &self.roles.actions {
            Actions::Columns(columns) => self.push_event(columns, line, &cell, stored),
            Actions::Steps(steps) => self.push_steps(steps.clone(), line, &cell),
            Actions::Path { column, separator, count } => {
                self.push_path(*column, separator, *count, line, &cell)
            }
        }
    }

    pub(crate) fn into_batch(self) -> Batch {
        self.batch
    }

    #[inline]
    fn push_event<'r>(
        &mut self,
        columns: &[usize],
        line: u64,
        cell: &impl Fn(usize) -> &'r [u8],
        stored: Stored,
    ) -> Result<(), Error> {
        let Roles { cases, stages, timing, .. } = self.roles;
        let first = cell(columns[0]);
        if first.is_empty() && columns.iter().all(|&column| cell(column).is_empty()) {
            return self.leave_out(Reason::NoAction, cell, line);
        }
        if first.ends_with(&self.names[columns[0]]) && self.is_header(cell) {
            return self.leave_out(Reason::RepeatedHeader, cell, line);
        }
        let id = case_id(cases, cell, &mut self.id);
        let case = if cases.apart {
            *self.record.get_or_insert_with(|| self.batch.new_case(id, line))
        } else if cases.session.is_some_and(|session| cell(session) == b"-1") {
            return self.leave_out(Reason::NoCase, cell, line);
        } else if let Some(known) = self.batch.known_case(id) {
            known
        } else if id.is_empty() || spreadsheet::is_error(id) {
            return self.leave_out(Reason::NoCase, cell, line);
        } else if first.ends_with(b"--") && id.ends_with(b"--") {
            // The rule under the header of a Markdown table.
            return self.leave_out(Reason::Blank, cell, line);
        } else {
            check_new_case(self.names, &cases.columns, columns[0], cell)
                .map_err(|cause| cause.at(line))?;
            self.batch.case(id)
        };
        let action = joined_action(columns, cell, &mut self.text);
        let stage = stages.map_or(Stage::None, |stages| stages.of(cell(stages.column)));
        self.batch.push(case, action, stage, line);
        if let Some(timing) = timing {
            self.push_times(timing, line, cell, stored)?;
        }
        self.push_values(case, 1, line, cell)
    }

    #[inline]
    fn push_times<'r>(
        &mut self,
        timing: &Timing,
        line: u64,
        cell: &impl Fn(usize) -> &'r [u8],
        [start, end]: Stored,
    ) -> Result<(), Error> {
        let Batch { times, ends, ties, .. } = &mut self.batch;
        match start {
            Some(start) => times.push_zoned(start, self.utc_offset),
            None => timing.start.read(cell, &mut self.text, times, line)?,
        }
        for (keys, (column, spelling)) in ties.iter_mut().zip(&timing.ties) {
            let text = cell(*column);
            let unreadable = || {
                Cause::OtherSpelling { text: lossy(text), others: spelling.to_string() }.at(line)
            };
            keys.push(
                spelling
                    .key(text)
                    .or(is_missing(text).then_some(i64::MAX))
                    .ok_or_else(unreadable)?,
            );
        }
        let Some(moment) = timing.end.as_ref().filter(|_| self.roles.keeps_ends) else {
            return Ok(());
        };
        if end.is_some() || is_missing(cell(moment.finest())) {
            ends.push_instant(end.unwrap_or(Times::NONE));
            return Ok(());
        }
        let unreadable = |_| Cause::UnreadableEnd(lossy(cell(moment.finest()))).at(line);
        moment.read(cell, &mut self.text, ends, line).map_err(unreadable)?;
        // An end with no date of its own may be past midnight.
        if let Some((end, start)) = ends.values.last_mut().zip(times.values.last())
            && *end < *start
            && moment.clock.is_some()
            && moment.parts == timing.start.parts
        {
            *end = end.saturating_add(DAY);
        }
        Ok(())
    }

    fn push_steps<'r>(
        &mut self,
        steps: RangeInclusive<usize>,
        line: u64,
        cell: &impl Fn(usize) -> &'r [u8],
    ) -> Result<(), Error> {
        // TraMineR pads short sequences with `%`.
        let Some(last) = steps.clone().rfind(|&step| !matches!(cell(step), b"" | b"%")) else {
            return self.leave_out(Reason::EmptyCase, cell, line);
        };
        if steps.clone().all(|step| cell(step) == self.names[step]) {
            return self.leave_out(Reason::RepeatedHeader, cell, line);
        }
        let before = self.batch.len();
        let case = self.batch.new_case(case_id(&self.roles.cases, cell, &mut self.id), line);
        for action in (*steps.start()..=last).map(cell) {
            match action {
                [] => self.batch.leave_out(Reason::NoAction, line),
                _ => self.batch.push(case, action, Stage::None, line),
            }
        }
        self.push_values(case, self.batch.len() - before, line, cell)
    }

    fn push_path<'r>(
        &mut self,
        column: usize,
        separator: &str,
        count: Option<usize>,
        line: u64,
        cell: &impl Fn(usize) -> &'r [u8],
    ) -> Result<(), Error> {
        if self.is_header(cell) {
            return self.leave_out(Reason::RepeatedHeader, cell, line);
        }
        let actions: Vec<&[u8]> =
            path::pieces(cell(column), separator).take(MAX_COUNTED_EVENTS + 1).collect();
        let is_whole = |copies: &f64| *copies >= 0.0 && copies.fract() == 0.0;
        let copies = match count.map(cell).filter(|_| !actions.is_empty()) {
            Some(text) => number::parse(text, false)
                .filter(is_whole)
                .ok_or_else(|| Cause::NotACount(lossy(text)).at(line))?,
            None => 1.0,
        };
        if actions.is_empty() || copies == 0.0 {
            return self.leave_out(Reason::EmptyCase, cell, line);
        }
        if self.batch.len() as f64 + copies * actions.len() as f64 > MAX_COUNTED_EVENTS as f64 {
            return Err(Cause::TooManyCopies.at(line));
        }
        let id = case_id(&self.roles.cases, cell, &mut self.id).to_vec();
        for copy in 1..=copies as usize {
            let suffix =
                if copies > 1.0 && !id.is_empty() { format!("#{copy}") } else { String::new() };
            let case = self.batch.new_case(&[&id, suffix.as_bytes()].concat(), line);
            actions.iter().for_each(|action| self.batch.push(case, action, Stage::None, line));
            self.push_values(case, actions.len(), line, cell)?;
        }
        Ok(())
    }

    /// Adds what a row says of its last so many events, and of their case.
    #[inline(always)]
    fn push_values<'r>(
        &mut self,
        case: u32,
        events: usize,
        line: u64,
        cell: &impl Fn(usize) -> &'r [u8],
    ) -> Result<(), Error> {
        let (batch, roles) = (&mut self.batch, self.roles);
        for (extra, &column) in batch.extras.iter_mut().zip(&roles.extras) {
            extra.push(column.map_or(&[], cell), events);
        }
        if let Some(column) = roles.open {
            let open = open::parse(cell(column)).map_err(|cause| cause.at(line))?;
            batch.open.extend(std::iter::repeat_n(open, events));
        }
        if let Some(column) = roles.label {
            batch.labels.note(case, cell(column));
        }
        Ok(())
    }

    fn is_header<'r>(&self, cell: &impl Fn(usize) -> &'r [u8]) -> bool {
        !self.roles.reading.no_header && repeats_header(self.names, cell)
    }

    #[cold]
    fn leave_out<'r>(
        &mut self,
        reason: Reason,
        cell: &impl Fn(usize) -> &'r [u8],
        line: u64,
    ) -> Result<(), Error> {
        let blank = (0..self.names.len()).all(|column| cell(column).is_empty());
        self.batch.leave_out(if blank { Reason::Blank } else { reason }, line);
        Ok(())
    }
}

/// Refuses a row whose id is not what it seems.
fn check_new_case<'r>(
    names: &[Vec<u8>],
    case: &[usize],
    action: usize,
    cell: &impl Fn(usize) -> &'r [u8],
) -> Result<(), Cause> {
    for &column in case {
        if spreadsheet::is_rounded(cell(column)) {
            return Err(Cause::RoundedId(lossy(cell(column))));
        }
        if cell(action).len() > 3 && cell(action) == names[column] && cell(column) == names[action]
        {
            let cause = "this header has its columns in another order than the first; give the parts as separate files";
            return Err(Cause::Malformed(cause.into()));
        }
    }
    Ok(())
}

/// The parts of an id are joined by `/`. One within a part is written `\/`, so that no two cases merge.
#[inline(always)]
fn case_id<'r: 'j, 'j>(
    cases: &Cases,
    cell: &impl Fn(usize) -> &'r [u8],
    joined: &'j mut Vec<u8>,
) -> &'j [u8] {
    if let ([only], None) = (&cases.columns[..], &cases.prefix) {
        return cell(*only);
    }
    joined_id(cases, cell, joined)
}

fn joined_id<'r, 'j>(
    cases: &Cases,
    cell: &impl Fn(usize) -> &'r [u8],
    joined: &'j mut Vec<u8>,
) -> &'j [u8] {
    joined.clear();
    let mut filled = 0;
    let prefix = cases.prefix.iter().map(|(_, id)| &id[..]);
    for part in prefix.chain(cases.columns.iter().map(|&column| cell(column) as &[u8])) {
        for &byte in part {
            joined.extend((byte == b'/').then_some(b'\\').into_iter().chain([byte]));
        }
        if !part.is_empty() {
            filled = joined.len();
        }
        joined.push(b'/');
    }
    // Rows that are cases of their own are numbered if they have no id.
    let unnamed = cases.apart && cases.columns.is_empty();
    &joined[..if unnamed { 0 } else { filled }]
}

/// The parts of an action are joined by `+`, as XES classifiers do.
#[inline]
pub(crate) fn joined_action<'r: 'j, 'j>(
    columns: &[usize],
    cell: &impl Fn(usize) -> &'r [u8],
    joined: &'j mut Vec<u8>,
) -> &'j [u8] {
    if let [only] = *columns {
        return cell(only);
    }
    joined.clear();
    for part in columns.iter().map(|&column| cell(column)).filter(|part| !part.is_empty()) {
        joined.extend((!joined.is_empty()).then_some(b'+'));
        joined.extend_from_slice(part);
    }
    joined
}
