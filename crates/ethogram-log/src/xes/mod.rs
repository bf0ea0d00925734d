//! XES, the XML format of process mining (IEEE 1849).

mod input;
mod keys;
mod traces;

use encoding_rs::Encoding;
use quick_xml::events::Event;

use input::Input;
use traces::Traces;

use crate::chunks::Chunks;
use crate::events::Plan;
use crate::time::{Meaning, Spelling};
use crate::{Cause, Error, FileSummary, Reader};

/// Whether text begins like an XES file. A sequence may begin with `<start>`.
pub(crate) fn is_xml(text: &[u8]) -> bool {
    let name = text
        .split(|&byte| byte == b'>' || byte == b'/' || byte.is_ascii_whitespace())
        .next()
        .unwrap_or(&[]);
    matches!(name, [b'<', b'?' | b'!', ..] | b"<log" | b"<html")
        || (name.starts_with(b"<") && name.ends_with(b":log"))
}

/// The encoding that an XML declaration names, if that is not UTF-8. Text that could be read this
/// far is not UTF-16, whatever it says.
pub(crate) fn declared_encoding(front: &[u8]) -> Option<&'static Encoding> {
    let Ok(Event::Decl(declaration)) = quick_xml::Reader::from_reader(front).read_event() else {
        return None;
    };
    let encoding = Encoding::for_label(declaration.encoding()?.ok()?.as_bytes())?;
    Some(encoding).filter(|encoding| encoding.output_encoding() != encoding_rs::UTF_8)
}

pub(crate) fn read(mut chunks: Chunks, reader: &mut Reader) -> Result<FileSummary, Error> {
    let reading = keys::choose(chunks.front()?.0, reader.options);
    let spelling = Spelling::of(&[], reading.time_format.as_deref());
    reader.events.expect(Plan {
        times: Some(Meaning::Waits),
        dated: spelling.has_dates(),
        markers: false,
    })?;
    let mut xml = quick_xml::Reader::from_reader(Input::new(chunks));
    let mut traces = Traces::new(&reading, spelling, reader.options)?;
    let mut buffer = Vec::new();
    loop {
        buffer.clear();
        xml.get_mut().begin_item();
        let (element, closes) = match xml.read_event_into(&mut buffer) {
            Ok(Event::Start(element)) => (Some(element), false),
            Ok(Event::Empty(element)) => (Some(element), true),
            Ok(Event::End(_)) => (None, true),
            Ok(Event::Eof) => break,
            Ok(_) => continue,
            Err(error) => return Err(xml.get_mut().fault(&error)),
        };
        if let Some(element) = element {
            let line = || xml.get_mut().line();
            traces.open(&element, line).map_err(|cause| cause.at(xml.get_mut().line()))?;
        }
        if closes && let Some(batch) = traces.close() {
            reader.progress.report("reading")?;
            reader.events.append(batch)?;
        }
    }
    if traces.is_open() {
        let cause = "the file ends before its elements are closed, so it is cut off; export or copy it again";
        return Err(Cause::Malformed(cause.into()).at(xml.get_mut().line()));
    }
    let (batch, summary) = traces.finish(&reading, reader.options)?;
    reader.events.append(batch)?;
    Ok(summary)
}
