//! Chooses the keys to read: as given, else as remembered, else the standard's.

use foldhash::HashMap;
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use crate::recall::Known;
use crate::time::{self, Spelling};
use crate::{Options, Order, Reading, open};

pub(super) const NAME: &str = "concept:name";
pub(super) const LIFECYCLE: &str = "lifecycle:transition";
pub(super) const TIME: &str = "time:timestamp";

/// How to read the file that begins with `head`. A remembered key counts if the head has it.
pub(super) fn choose(head: &[u8], options: &Options) -> Reading {
    let recalled = options.recalled();
    let needed = options.remembered.is_some() || options.action.is_some();
    let sample = if needed { Sample::of(head) } else { Sample::default() };
    let of_event = |key: &str| sample.events.get(key).map_or(&[][..], Vec::as_slice);
    let of_trace = |key: &str| sample.traces.get(trace_key(key)).map_or(&[][..], Vec::as_slice);
    let mut reading = options.general();

    reading.case = match &recalled.case[..] {
        keys @ [_, ..] if keys.iter().all(|key| !of_trace(key).is_empty()) => keys.to_vec(),
        _ => options.case.clone(),
    };
    let known = Known::new(options);
    let hits = |key: &str| of_event(key).iter().filter(|value| known.has(value)).count();
    let suits = |keys: &String| {
        keys.split(',').all(|key| !of_event(key).is_empty())
            && (keys.contains(',') || hits(keys) >= hits(NAME))
    };
    let classified = |name: &String| match sample.classifiers.get(&name.to_lowercase()) {
        Some(keys) if of_event(name).is_empty() => sample.parted(keys).join(","),
        _ => name.clone(),
    };
    let action = options.action.as_ref().map(classified);
    reading.action = action.or(recalled.action.filter(suits)).or(Some(NAME.into()));
    let occurs = |key: &str| !of_event(key).is_empty() || !of_trace(key).is_empty();
    reading.filters = options.filters_for(occurs);
    reading.end = options.end.clone().or(recalled.end.filter(|key| occurs(key)));
    reading.lifecycle_column = options
        .lifecycle_column
        .clone()
        .or(recalled.lifecycle_column.filter(|key| key != LIFECYCLE && occurs(key)));

    reading.file_order = options.time == Some(Order::AsWritten) || recalled.file_order;
    let format = |key: &str| {
        let suiting =
            recalled.time_format.clone().filter(|format| Spelling::suits(format, of_event(key)));
        options.time_format.clone().or(suiting)
    };
    let holds_times = |key: &str| {
        let spelling =
            format(key).map_or(Spelling::Dates, |format| Spelling::of(&[], Some(&format)));
        of_event(key).first().is_some_and(|value| time::instant(value, &spelling).is_some())
    };
    let time = match (&options.time, &recalled.time[..]) {
        (Some(Order::By(given)), _) => given.join(","),
        (_, [key]) if holds_times(key) => key.clone(),
        _ => TIME.into(),
    };
    if !reading.file_order {
        reading.time_format = format(&time);
        reading.time = vec![time];
    }

    let says_open = |key: &String| {
        let mut values = of_event(key).iter().chain(of_trace(key)).peekable();
        values.peek().is_some() && values.all(|value| open::parse(value).is_ok())
    };
    reading.open = options.open_column().map(str::to_owned).or(recalled.open.filter(says_open));
    reading
}

/// Tables made from XES put `case:` before a trace's keys.
pub(super) fn trace_key(key: &str) -> &str {
    key.strip_prefix("case:").unwrap_or(key)
}

/// The values of each key in the head of a file.
#[derive(Default)]
struct Sample {
    traces: HashMap<String, Vec<Vec<u8>>>,
    events: HashMap<String, Vec<Vec<u8>>>,
    /// The keys of each classifier, by its name in lower case.
    classifiers: HashMap<String, String>,
}

impl Sample {
    /// Faults are reported when the file is read.
    fn of(head: &[u8]) -> Self {
        let mut sample = Self::default();
        let mut xml = quick_xml::Reader::from_reader(head);
        let mut parents: Vec<BytesStart> = Vec::new();
        loop {
            match xml.read_event() {
                Ok(Event::Start(element)) => {
                    sample.note(parents.last(), &element);
                    parents.push(element);
                }
                Ok(Event::Empty(element)) => _ = sample.note(parents.last(), &element),
                Ok(Event::End(_)) => _ = parents.pop(),
                Ok(Event::Eof) | Err(_) => return sample,
                Ok(_) => {}
            }
        }
    }

    /// A classifier's keys. Spaces part them, but for those in apostrophes or within a key that occurs.
    fn parted(&self, keys: &str) -> Vec<String> {
        let mut parted = Vec::new();
        for (place, text) in keys.split('\'').enumerate() {
            let mut words: Vec<&str> =
                if place % 2 == 1 { vec![text] } else { text.split_whitespace().collect() };
            while !words.is_empty() {
                let length = (1..=words.len())
                    .rfind(|&length| self.events.contains_key(&words[..length].join(" ")));
                parted.push(words.drain(..length.unwrap_or(1)).collect::<Vec<_>>().join(" "));
            }
        }
        parted
    }

    fn note(&mut self, parent: Option<&BytesStart>, element: &BytesStart) -> Option<()> {
        let text = |name: &str| {
            let attribute = element.try_get_attribute(name).ok()??;
            Some(attribute.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
        };
        let values = match (parent?.local_name().as_ref(), element.local_name().as_ref()) {
            ("log", "classifier") => {
                return self
                    .classifiers
                    .insert(text("name")?.to_lowercase(), text("keys")?)
                    .map(drop);
            }
            ("trace", _) => &mut self.traces,
            ("event", _) => &mut self.events,
            _ => return None,
        };
        values.entry(text("key")?).or_default().push(text("value")?.trim().into());
        Some(())
    }
}
