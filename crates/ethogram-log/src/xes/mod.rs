//! XES, the XML format of process mining (IEEE 1849).

mod framing;
mod keys;
mod traces;

use std::sync::Mutex;

use encoding_rs::Encoding;
use quick_xml::events::Event;

use framing::BetweenTraces;
use traces::{Seen, Traces};

use crate::chunks::{Chunk, Chunks, line_breaks};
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
    let options = reader.options;
    let seen = Mutex::new(Seen::default());
    let parts = chunks.framed(&BetweenTraces).enumerate().map(|(place, chunk)| Ok((place, chunk?)));
    reader.parse_all(parts, |(place, chunk)| {
        let mut traces = Traces::new(&reading, spelling.clone(), *place > 0, options)?;
        let last_line = parse(chunk, &mut traces)?;
        let mut seen = seen.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        Ok(traces.finish(*place, last_line, &mut seen))
    })?;
    let seen = seen.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
    Traces::new(&reading, spelling, false, options)?.summary(&seen, &reading, options)
}

/// Returns the chunk's last line.
fn parse(chunk: &Chunk, traces: &mut Traces) -> Result<u64, Error> {
    let mut xml = quick_xml::Reader::from_reader(&chunk.bytes[..]);
    // The log was opened in the first chunk.
    xml.config_mut().allow_unmatched_ends = true;
    let (mut counted, mut lines) = (0, chunk.line);
    loop {
        let event = xml.read_event();
        let mut line = || {
            let position = (xml.buffer_position() as usize).clamp(counted, chunk.bytes.len());
            lines += line_breaks(&chunk.bytes[std::mem::replace(&mut counted, position)..position]);
            lines
        };
        match event {
            Ok(Event::Start(element)) => traces.open(&element, &mut line),
            Ok(Event::Empty(element)) => {
                traces.open(&element, &mut line).and_then(|()| traces.close(None))
            }
            Ok(Event::End(element)) => traces.close(Some(&element)),
            Ok(Event::Eof) => return Ok(line()),
            Ok(_) => Ok(()),
            Err(error) => Err(Cause::Malformed(format!("the XML is cut off or damaged: {error}"))),
        }
        .map_err(|cause| cause.at(line()))?;
    }
}
