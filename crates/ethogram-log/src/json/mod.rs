//! JSON records: one a line, one after another, or in one array.

mod framing;
mod walk;

use framing::Style;

use crate::chunks::{Chunk, Chunks};
use crate::events::Batch;
use crate::nested::{Paths, Record};
use crate::table::{Layout, Rows, SAMPLE_ROWS};
use crate::{Error, FileSummary, Format, Reader};

pub(crate) fn read(mut chunks: Chunks, reader: &mut Reader) -> Result<FileSummary, Error> {
    let (front, _) = chunks.front()?;
    let style = Style::of(front);
    if style == Style::Array {
        let opening = front.len() - front.trim_ascii_start().len() + 1;
        chunks.take(opening);
    }
    let (head, line) = chunks.peek(&style)?;
    let head = walk::mended(head);
    let sample: Vec<_> =
        style.records(&head, line).filter(|(_, text)| !text.is_empty()).take(SAMPLE_ROWS).collect();
    let walk = |place: usize, record: &mut Record| {
        let Some(&(line, text)) = sample.get(place) else { return Ok(None) };
        // A later fault is reported when its line is read, since one before it may come first.
        match walk::record(text, line, true, record) {
            Err(error) if place == 0 => Err(error),
            _ => Ok(Some(line)),
        }
    };
    let (paths, layout) =
        Paths::lay_out(walk, &reader.file_id, reader.settled.as_ref(), reader.options)?;
    reader.expect(&layout)?;
    reader.parse_all(chunks.framed(&style), |chunk| parse(chunk, style, &paths, &layout))?;
    Ok(layout.summary(Format::JsonLines))
}

/// Whether text begins with an object or a list.
pub(crate) fn begins(text: &[u8]) -> bool {
    let Some((first, rest)) = text.split_first() else { return false };
    let rest = rest.trim_ascii_start();
    let is_numbers = || {
        let inside = rest.split(|&byte| byte == b']').next().unwrap_or(&[]);
        let after = rest.get(inside.len() + 1).is_none_or(|byte| b"\r\n".contains(byte));
        after
            && inside.len() < rest.len()
            && inside.iter().all(|byte| byte.is_ascii_digit() || b", ".contains(byte))
    };
    matches!((first, rest.first()), (b'{', Some(b'"' | b'}')) | (b'[', Some(b'{' | b'[' | b'"')))
        || (*first == b'[' && is_numbers())
}

/// Whether the first lines are objects, even if the very first is something else.
pub(crate) fn is_mostly_json(head: &[u8]) -> bool {
    let (objects, others): (Vec<_>, Vec<_>) =
        Style::Lines.records(head, 1).take(20).partition(|(_, text)| text.starts_with(b"{\""));
    objects.len() > others.len()
}

fn parse(chunk: &Chunk, style: Style, paths: &Paths, layout: &Layout) -> Result<Batch, Error> {
    let (mut rows, mut record) = (Rows::new(layout), Record::new(paths));
    let escapes = memchr::memchr(b'\\', &chunk.bytes).is_some();
    for (line, text) in style.records(&walk::mended(&chunk.bytes), chunk.line) {
        if !text.is_empty() {
            walk::record(text, line, escapes, &mut record)?;
        }
        record.push_to(&mut rows, line)?;
    }
    Ok(rows.into_batch())
}
