use std::collections::BTreeSet;

use quick_xml::XmlVersion;
use quick_xml::events::{BytesEnd, BytesStart};

use super::keys::{self, trace_key};
use crate::error::quoted;
use crate::events::{Batch, Stage};
use crate::table::{Filters, joined_action};
use crate::time::{self, Spelling, Times};
use crate::{
    Cause, Error, FileSummary, Format, Lifecycle, MAX_FIELD_BYTES, MAX_XML_DEPTH, Options, Reading,
    Reason, Role, open,
};

/// What the parts of a file have shown.
#[derive(Default)]
pub(super) struct Seen {
    /// The first few keys of the file, for messages.
    keys: BTreeSet<String>,
    /// The wanted keys that occur, of events and of traces.
    wanted: [BTreeSet<String>; 2],
    /// The place of the last part, and its last line if it leaves an element open.
    last: (usize, Option<u64>),
}

/// Turns the elements in a part of an XES file into a batch of events.
pub(super) struct Traces<'a> {
    open: Vec<Element>,
    event: Attributes<'a>,
    trace: Attributes<'a>,
    slots: Slots,
    /// Its columns are positions in `slots.filtered`.
    filters: Filters,
    spelling: Spelling,
    /// The open event's start and end, with their offsets.
    times: [Option<(i64, i64)>; 2],
    action: Vec<u8>,
    /// The open trace's case and first row, once it has an event.
    case: Option<(u32, usize)>,
    batch: Batch,
    keys: BTreeSet<String>,
    /// Whether the part begins after the log's opening tag.
    resumed: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Element {
    Log,
    Trace { line: u64 },
    Event { line: u64 },
    Other,
}

/// Where the wanted values stand among an event's attributes, or in `case` among a trace's.
struct Slots {
    case: Vec<usize>,
    action: Vec<usize>,
    stage: Option<usize>,
    /// The start and the end, if they are read.
    times: [Option<usize>; 2],
    open: Option<Either>,
    extras: Vec<Either>,
    filtered: Vec<Either>,
}

/// The slots of a key that an event or its trace may have.
#[derive(Clone, Copy)]
struct Either {
    event: usize,
    trace: usize,
}

/// The wanted keys of an element, and their values in the one that is open.
#[derive(Default)]
struct Attributes<'a> {
    keys: Vec<&'a str>,
    values: Vec<String>,
    seen: Vec<bool>,
}

impl<'a> Attributes<'a> {
    /// The slot of a key.
    fn want(&mut self, key: &'a str) -> usize {
        self.keys.iter().position(|&known| known == key).unwrap_or_else(|| {
            self.keys.push(key);
            self.values.push(String::new());
            self.seen.push(false);
            self.keys.len() - 1
        })
    }

    fn seen(&self) -> impl Iterator<Item = String> {
        self.keys.iter().zip(&self.seen).filter(|(_, seen)| **seen).map(|(&key, _)| key.to_owned())
    }

    fn value(&self, slot: usize) -> &[u8] {
        self.values[slot].as_bytes().trim_ascii()
    }
}

impl<'a> Traces<'a> {
    pub(super) fn new(
        reading: &'a Reading,
        spelling: Spelling,
        resumed: bool,
        options: &'a Options,
    ) -> Result<Self, Error> {
        let (mut event, mut trace) = (Attributes::default(), Attributes::default());
        let action: Vec<_> = reading
            .action
            .iter()
            .flat_map(|keys| keys.split(','))
            .map(|key| event.want(key))
            .collect();
        let stage = event.want(reading.lifecycle_column.as_deref().unwrap_or(keys::LIFECYCLE));
        let timed = !options.order_only
            || reading.session_gap.is_some()
            || options.as_of.is_some()
            || options.time.is_some();
        let times = [reading.time.first(), reading.end.as_ref().filter(|end| *end != "none")];
        let times = times.map(|key| Some(event.want(key.filter(|_| timed)?)));
        let mut case: Vec<_> = reading.case.iter().map(|key| trace.want(trace_key(key))).collect();
        if case.is_empty() {
            case.push(trace.want(keys::NAME));
        }
        let mut either =
            |key: &'a str| Either { event: event.want(key), trace: trace.want(trace_key(key)) };
        let slots = Slots {
            case,
            stage: (reading.lifecycle == Lifecycle::Complete && !action.contains(&stage))
                .then_some(stage),
            action,
            times,
            open: reading.open.as_deref().map(&mut either),
            extras: options.extras().map(|key| either(key)).collect(),
            filtered: reading.filters.iter().map(|filter| either(&filter.column)).collect(),
        };
        let first_with = |key: &str| {
            Ok(reading.filters.iter().take_while(|filter| filter.column != key).count())
        };
        Ok(Self {
            open: resumed.then_some(Element::Log).into_iter().collect(),
            resumed,
            event,
            trace,
            filters: Filters::new(&reading.filters, first_with)?,
            batch: Batch::with_extras(slots.extras.len()),
            slots,
            spelling,
            times: [None; 2],
            action: Vec::new(),
            case: None,
            keys: BTreeSet::new(),
        })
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
                self.times = [None; 2];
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
        if !self.resumed && self.batch.len() < 50 && self.keys.len() < 50 {
            self.keys.insert(key.to_string());
        }
        let wanted = if of_event { &mut self.event } else { &mut self.trace };
        let Some(slot) = wanted.keys.iter().position(|&known| known == key) else { return Ok(()) };
        let Some(value) = find("value")? else { return Ok(()) };
        let value = value.normalized_value(XmlVersion::Implicit1_0).map_err(malformed)?;
        if value.len() > MAX_FIELD_BYTES {
            return Err(Cause::LongField);
        }
        wanted.values[slot].replace_range(.., &value);
        wanted.seen[slot] = true;
        if self
            .slots
            .open
            .is_some_and(|open| slot == if of_event { open.event } else { open.trace })
        {
            open::parse(wanted.value(slot))?;
        }
        if let Some(side) = self.slots.times.iter().position(|&time| of_event && time == Some(slot))
            && !value.is_empty()
        {
            let unreadable = || Cause::NotADate(value.to_string());
            self.times[side] =
                Some(time::instant(wanted.value(slot), &self.spelling).ok_or_else(unreadable)?);
        }
        Ok(())
    }

    /// Closes the innermost element. The parser has checked that the `tag` of any but the log matches.
    #[inline]
    pub(super) fn close(&mut self, tag: Option<&BytesEnd>) -> Result<(), Cause> {
        match (self.open.pop(), tag) {
            (Some(Element::Event { line }), _) => self.close_event(line),
            (Some(Element::Trace { line }), _) => self.close_trace(line),
            (Some(Element::Log), Some(tag)) if tag.local_name().as_ref() == "log" => {}
            (Some(Element::Other), _) | (_, None) => {}
            (_, Some(_)) => {
                return Err(Cause::Malformed("the XML is damaged: this tag closes nothing".into()));
            }
        }
        Ok(())
    }

    fn close_event(&mut self, line: u64) {
        let Self { event, trace, batch, slots, action, .. } = self;
        let value = |filter: usize| match event.value(slots.filtered[filter].event) {
            [] => trace.value(slots.filtered[filter].trace),
            own => own,
        };
        if !self.filters.keep(value) {
            return batch.leave_out(Reason::Filtered, line);
        }
        let action = joined_action(&slots.action, &|slot| event.value(slot), action);
        if action.is_empty() {
            return batch.leave_out(Reason::NoAction, line);
        }
        let (case, _) = *self.case.get_or_insert_with(|| (batch.new_case(b"", line), batch.len()));
        batch.push(
            case,
            action,
            slots.stage.map_or(Stage::None, |slot| Stage::of_standard(event.value(slot))),
            line,
        );
        if let Some(open) = slots.open {
            batch.open.push(open::parse(event.value(open.event)).unwrap_or(None));
        }
        if let [Some((start, offset)), end] = self.times {
            batch.times.push_zoned(start, offset);
            if slots.times[1].is_some() {
                batch.ends.push_instant(end.map_or(Times::NONE, |(end, _)| end));
            }
        }
        for (extra, slot) in batch.extras.iter_mut().zip(&slots.extras) {
            extra.push(event.value(slot.event), 1);
        }
    }

    fn close_trace(&mut self, line: u64) {
        let Self { trace, batch, slots, .. } = self;
        let Some((_, first)) = self.case.take() else {
            return batch.leave_out(Reason::EmptyCase, line);
        };
        batch.name_case(
            &slots.case.iter().map(|&slot| trace.value(slot)).collect::<Vec<_>>().join(&b'/'),
        );
        if let Some((of_first_event, open)) = batch.open.get_mut(first).zip(slots.open) {
            *of_first_event =
                of_first_event.or(open::parse(trace.value(open.trace)).unwrap_or(None));
        }
        for (extra, slot) in batch.extras.iter_mut().zip(&slots.extras) {
            extra.fill(first, trace.value(slot.trace));
        }
    }

    /// The events of the part at this place in the file.
    pub(super) fn finish(self, place: usize, last_line: u64, seen: &mut Seen) -> Batch {
        seen.keys.extend(self.keys);
        seen.wanted[0].extend(self.event.seen());
        seen.wanted[1].extend(self.trace.seen());
        seen.last = seen.last.max((place, (!self.open.is_empty()).then_some(last_line)));
        self.batch
    }

    /// Fails if the file is cut off, or a key that is needed never occurred.
    pub(super) fn summary(
        &self,
        seen: &Seen,
        reading: &Reading,
        options: &Options,
    ) -> Result<FileSummary, Error> {
        if let (_, Some(line)) = seen.last {
            let cause = "the file ends before its elements are closed, so it is cut off; export or copy it again";
            return Err(Cause::Malformed(cause.into()).at(line));
        }
        let (Self { event, slots, .. }, [in_events, in_traces]) = (self, &seen.wanted);
        let given_time = reading.time.first().filter(|_| options.time.is_some());
        let given_end = options.end.as_ref().filter(|_| slots.times[1].is_some());
        let of_events = [
            (given_time, Role::Time),
            (given_end, Role::End),
            (options.lifecycle_column.as_ref(), Role::Lifecycle),
        ];
        let of_events = of_events.into_iter().filter_map(|(key, role)| Some((key?.as_str(), role)));
        let actions = slots.action.iter().map(|&slot| (event.keys[slot], Role::Action));
        let extras = options.extras().enumerate().filter(|&(extra, _)| !options.is_optional(extra));
        let others =
            extras.map(|(_, key)| key).chain(options.filters.iter().map(|filter| &filter.column));
        let others = others.map(String::as_str).chain(options.open_column());
        let missing = (actions
            .chain(of_events)
            .filter(|&(key, _)| !in_events.contains(key))
            .map(|(key, role)| (key, Some(role))))
        .chain(
            options
                .case
                .iter()
                .filter(|key| !in_traces.contains(trace_key(key)))
                .map(|key| (key.as_str(), Some(Role::Case))),
        )
        .chain(
            others
                .filter(|&key| !in_events.contains(key) && !in_traces.contains(trace_key(key)))
                .map(|key| (key, None)),
        )
        .next();
        if let Some((key, role)) = missing.filter(|_| !seen.keys.is_empty()) {
            return Err(Cause::NoKey {
                key: key.into(),
                role,
                keys: seen.keys.iter().cloned().collect(),
            }
            .into());
        }
        let action: Vec<_> =
            slots.action.iter().map(|&slot| format!("{:?}", event.keys[slot])).collect();
        let mut reading = reading.clone();
        reading.time.retain(|key| in_events.contains(key));
        let summary = FileSummary {
            columns: seen.keys.iter().cloned().collect(),
            case: "each trace".into(),
            action: action.join(" with "),
            duration: slots.times[1].map(|slot| format!("to {:?}", event.keys[slot])),
            open: reading.open.as_ref().map(|key| format!("{key:?}")),
            ..FileSummary::new(Format::Xes, reading)
        };
        Ok(summary)
    }
}
