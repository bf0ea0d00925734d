use std::collections::BTreeSet;

use quick_xml::XmlVersion;
use quick_xml::events::BytesStart;

use super::keys::{self, trace_key};
use crate::error::quoted;
use crate::events::{Batch, Stage};
use crate::time::{self, Spelling};
use crate::{
    Cause, Error, FileSummary, Format, Lifecycle, MAX_FIELD_BYTES, MAX_XML_DEPTH, Options, Reading,
    Reason, Role, open,
};

/// Turns the elements of an XES file into batches of events.
pub(super) struct Traces<'a> {
    open: Vec<Element>,
    /// An event's action, stage, time and whether its case is open, and then the extra columns.
    event: Attributes<'a>,
    /// A trace's name and whether it is open, and then the extra columns.
    trace: Attributes<'a>,
    spelling: Spelling,
    time: Option<i64>,
    /// The open trace's case and first row, once it has an event.
    case: Option<(u32, usize)>,
    batch: Batch,
    /// The first few keys of the file, for messages.
    keys: BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Element {
    Log,
    Trace { line: u64 },
    Event { line: u64 },
    Other,
}

const ACTION: usize = 0;
const STAGE: usize = 1;
const TIME: usize = 2;
const EVENT_OPEN: usize = 3;
const EVENT_EXTRAS: usize = 4;
const NAME: usize = 0;
const TRACE_OPEN: usize = 1;
const TRACE_EXTRAS: usize = 2;

/// The wanted keys of an element, and their values in the one that is open.
struct Attributes<'a> {
    keys: Vec<Option<&'a str>>,
    values: Vec<String>,
    seen: Vec<bool>,
}

impl<'a> Attributes<'a> {
    fn new(keys: impl Iterator<Item = Option<&'a str>>) -> Self {
        let keys: Vec<_> = keys.collect();
        Self { values: vec![String::new(); keys.len()], seen: vec![false; keys.len()], keys }
    }

    fn value(&self, slot: usize) -> &[u8] {
        self.values[slot].as_bytes().trim_ascii()
    }
}

impl<'a> Traces<'a> {
    const BATCH_EVENTS: usize = 1 << 16;

    pub(super) fn new(reading: &'a Reading, spelling: Spelling, options: &'a Options) -> Self {
        let extras = || options.extras().map(String::as_str);
        let timed = !options.order_only || reading.session_gap.is_some() || options.as_of.is_some();
        let event = [
            reading.action.as_deref(),
            (reading.lifecycle == Lifecycle::Complete).then_some("lifecycle:transition"),
            reading.time.first().map(String::as_str).filter(|_| timed),
            reading.open.as_deref(),
        ];
        let trace = [
            Some(reading.case.first().map_or(keys::NAME, String::as_str)),
            reading.open.as_deref(),
        ];
        Self {
            open: Vec::new(),
            event: Attributes::new(event.into_iter().chain(extras().map(Some))),
            trace: Attributes::new(
                trace.into_iter().chain(extras().map(Some)).map(|key| key.map(trace_key)),
            ),
            spelling,
            time: None,
            case: None,
            batch: Batch::with_extras(extras().count()),
            keys: BTreeSet::new(),
        }
    }

    pub(super) fn is_open(&self) -> bool {
        !self.open.is_empty()
    }

    #[inline]
    pub(super) fn open(
        &mut self,
        element: &BytesStart,
        mut line: impl FnMut() -> u64,
    ) -> Result<(), Cause> {
        let opened = match (self.open.last().copied(), element.local_name().as_ref()) {
            (None, "log") => Element::Log,
            (None, root) => {
                return Err(Cause::Malformed(format!(
                    "this XML is not XES: its root is {}, not \"log\"",
                    quoted(root)
                )));
            }
            (Some(Element::Log), "trace") => {
                self.trace.values.iter_mut().for_each(String::clear);
                Element::Trace { line: line() }
            }
            (Some(Element::Trace { .. }), "event") => {
                self.event.values.iter_mut().for_each(String::clear);
                self.time = None;
                Element::Event { line: line() }
            }
            (_, "event") => {
                self.batch.leave_out(Reason::NoCase, line());
                Element::Other
            }
            // Only a direct child is an element's own attribute; deeper ones describe that attribute.
            (Some(Element::Trace { .. }), _) => {
                self.attribute(element, false).map(|()| Element::Other)?
            }
            (Some(Element::Event { .. }), _) => {
                self.attribute(element, true).map(|()| Element::Other)?
            }
            _ => Element::Other,
        };
        self.open.push(opened);
        if self.open.len() > MAX_XML_DEPTH {
            return Err(Cause::Malformed(format!(
                "elements are nested over {MAX_XML_DEPTH} deep, which is the limit"
            )));
        }
        Ok(())
    }

    #[inline]
    fn attribute(&mut self, element: &BytesStart, of_event: bool) -> Result<(), Cause> {
        let malformed =
            |error: quick_xml::Error| Cause::Malformed(format!("the XML is damaged: {error}"));
        let find =
            |name: &str| element.try_get_attribute(name).map_err(|error| malformed(error.into()));
        let Some(key) = find("key")? else { return Ok(()) };
        let key = if key.value.contains('&') {
            key.normalized_value(XmlVersion::Implicit1_0).map_err(malformed)?
        } else {
            key.value
        };
        if self.batch.len() < 50 && self.keys.len() < 50 {
            self.keys.insert(key.to_string());
        }
        let wanted = if of_event { &mut self.event } else { &mut self.trace };
        for slot in (0..wanted.keys.len()).filter(|&slot| wanted.keys[slot] == Some(&*key)) {
            let Some(value) = find("value")? else { continue };
            let value = value.normalized_value(XmlVersion::Implicit1_0).map_err(malformed)?;
            if value.len() > MAX_FIELD_BYTES {
                return Err(Cause::LongField);
            }
            wanted.values[slot].replace_range(.., &value);
            wanted.seen[slot] = true;
            if slot == if of_event { EVENT_OPEN } else { TRACE_OPEN } {
                open::parse(wanted.value(slot))?;
            }
            if of_event && slot == TIME && !value.is_empty() {
                let unreadable = || Cause::NotADate(value.to_string());
                self.time =
                    Some(time::instant(wanted.value(slot), &self.spelling).ok_or_else(unreadable)?);
            }
        }
        Ok(())
    }

    /// Closes the innermost element, and hands over the batch if that is full.
    #[inline]
    pub(super) fn close(&mut self) -> Option<Batch> {
        match self.open.pop()? {
            Element::Event { line } => self.close_event(line),
            Element::Trace { line } => return self.close_trace(line),
            Element::Log | Element::Other => {}
        }
        None
    }

    fn close_event(&mut self, line: u64) {
        let Self { event, batch, .. } = self;
        if event.value(ACTION).is_empty() {
            return batch.leave_out(Reason::NoAction, line);
        }
        let (case, _) = *self.case.get_or_insert_with(|| (batch.new_case(b"", line), batch.len()));
        batch.push(case, event.value(ACTION), Stage::of(event.value(STAGE)), line);
        if event.keys[EVENT_OPEN].is_some() {
            batch.open.push(open::parse(event.value(EVENT_OPEN)).unwrap_or(None));
        }
        self.time.into_iter().for_each(|time| batch.times.push_instant(time));
        batch
            .extras
            .iter_mut()
            .zip(EVENT_EXTRAS..)
            .for_each(|(extra, slot)| extra.push(event.value(slot), 1));
    }

    fn close_trace(&mut self, line: u64) -> Option<Batch> {
        let Self { trace, batch, .. } = self;
        let Some((_, first)) = self.case.take() else {
            batch.leave_out(Reason::EmptyCase, line);
            return None;
        };
        batch.name_case(trace.value(NAME));
        if let Some(of_first_event) = batch.open.get_mut(first) {
            *of_first_event =
                of_first_event.or(open::parse(trace.value(TRACE_OPEN)).unwrap_or(None));
        }
        batch
            .extras
            .iter_mut()
            .zip(TRACE_EXTRAS..)
            .for_each(|(extra, slot)| extra.fill(first, trace.value(slot)));
        (batch.len() >= Self::BATCH_EVENTS)
            .then(|| std::mem::replace(batch, Batch::with_extras(batch.extras.len())))
    }

    /// The last batch. Fails if a key that is needed never occurred.
    pub(super) fn finish(
        self,
        reading: &Reading,
        options: &Options,
    ) -> Result<(Batch, FileSummary), Error> {
        let Self { event, trace, .. } = &self;
        let found = |slot: usize| {
            event.seen[slot] || (slot >= EVENT_OPEN && trace.seen[slot - EVENT_OPEN + TRACE_OPEN])
        };
        let missing = [ACTION]
            .into_iter()
            .chain(options.open_column().and(Some(EVENT_OPEN)))
            .chain(
                (EVENT_EXTRAS..event.keys.len())
                    .filter(|slot| !options.is_optional(slot - EVENT_EXTRAS)),
            )
            .find(|&slot| !found(slot));
        if let Some(slot) = missing.filter(|_| !self.keys.is_empty()) {
            let key = event.keys[slot].unwrap_or("").to_owned();
            let role = (slot == ACTION).then_some(Role::Action);
            return Err(Cause::NoKey { key, role, keys: self.keys.into_iter().collect() }.into());
        }
        let action = format!("{:?}", event.keys[ACTION].unwrap_or(""));
        let mut reading = reading.clone();
        reading.time.retain(|_| event.seen[TIME]);
        let (case, columns) = ("each trace".into(), self.keys.into_iter().collect());
        let summary = FileSummary {
            name: String::new(),
            format: Format::Xes,
            separator: None,
            columns,
            case,
            action,
            order: "as written".into(),
            open: reading.open.as_ref().map(|key| format!("{key:?}")),
            reading,
        };
        Ok((self.batch, summary))
    }
}
