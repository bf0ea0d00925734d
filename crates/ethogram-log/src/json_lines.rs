//! One JSON object a line. The keys are the columns, and those of nested objects are joined by dots.

use std::borrow::Cow;

use ethogram_graph::Interner;
use memchr::{memchr, memchr2};
use serde::de::{Deserializer, Error as _, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::chunks::{Chunk, Chunks, Lines, break_length};
use crate::events::Batch;
use crate::table::{Layout, Row, SAMPLE_ROWS};
use crate::{Cause, Error, FileSummary, Format, MAX_FIELD_BYTES, Reader};

pub(crate) fn read(mut chunks: Chunks, reader: &mut Reader) -> Result<FileSummary, Error> {
    let (head, first_line) = chunks.head()?;
    let (mut keys, mut rows) =
        (Interner::default(), vec![Row { line: first_line, cells: Vec::new() }]);
    for (line, text) in lines(head, first_line).take(SAMPLE_ROWS) {
        let mut cells = Vec::new();
        let parsed = parse(text, line, &mut |key, value| {
            let column = keys.intern(key.as_bytes()) as usize;
            cells.resize(cells.len().max(column + 1), Vec::new());
            cells[column] = value.as_bytes().trim_ascii().to_vec();
        });
        // A later fault is reported when its line is read, unless the head has merely cut it.
        if parsed.is_err() && keys.is_empty() {
            parsed?;
        }
        rows.push(Row { line, cells });
    }
    rows[0].cells = keys.iter().map(<[u8]>::to_vec).collect();
    let layout = Layout::new(&rows, reader.options)?;
    reader.events.expect(layout.plan())?;
    reader.parse_all(chunks.framed(&Lines), |chunk| parse_chunk(chunk, &keys, &layout))?;
    Ok(layout.summary(Format::JsonLines))
}

/// Whether text begins with an object or a list.
pub(crate) fn begins(text: &[u8]) -> bool {
    let Some((first, rest)) = text.split_first() else { return false };
    matches!(
        (first, rest.trim_ascii_start().first()),
        (b'{', Some(b'"' | b'}')) | (b'[', Some(b'{' | b'[' | b'"'))
    )
}

/// Whether the first lines are objects, even if the very first is something else.
pub(crate) fn is_mostly_json(head: &[u8]) -> bool {
    let (objects, others): (Vec<_>, Vec<_>) =
        lines(head, 1).take(20).partition(|(_, text)| text.starts_with(b"{\""));
    objects.len() > others.len()
}

fn parse_chunk(chunk: &Chunk, keys: &Interner, layout: &Layout) -> Result<Batch, Error> {
    let (mut rows, mut cells) = (layout.rows(), vec![Cow::Borrowed(""); keys.len()]);
    let names: Vec<&[u8]> = keys.iter().collect();
    for (line, text) in lines(&chunk.bytes, chunk.line) {
        cells.fill(Cow::Borrowed(""));
        // Keys mostly come in the order of the first line, which spares looking them up.
        let mut next = 0;
        parse(text, line, &mut |key, value| {
            let expected = names.get(next).is_some_and(|name| *name == key.as_bytes());
            if let Some(column) =
                expected.then_some(next).or_else(|| Some(keys.find(key.as_bytes())? as usize))
            {
                (cells[column], next) = (value, column + 1);
            }
        })?;
        if text.len() > MAX_FIELD_BYTES && cells.iter().any(|cell| cell.len() > MAX_FIELD_BYTES) {
            return Err(Cause::LongField.at(line));
        }
        rows.push(line, |column| cells[column].as_bytes().trim_ascii(), None)?;
    }
    Ok(rows.into_batch())
}

fn lines(mut bytes: &[u8], first: u64) -> impl Iterator<Item = (u64, &[u8])> {
    (first..).map_while(move |line| {
        let (text, rest) = bytes.split_at(memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len()));
        (!bytes.is_empty()).then(|| bytes = &rest[break_length(rest)..]).map(|()| (line, text))
    })
}

type Visit<'v, 'a> = &'v mut dyn FnMut(&str, Cow<'a, str>);

/// Visits each key with its value as text. A number keeps its spelling, and `null` is empty.
fn parse<'a>(text: &'a [u8], line: u64, visit: Visit<'_, 'a>) -> Result<(), Error> {
    // Joined exports leave byte order marks in mid-file.
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).trim_ascii();
    if text.is_empty() {
        return Ok(());
    }
    let malformed = |cause: String| Cause::Malformed(cause).at(line);
    let text = str::from_utf8(text)
        .map_err(|_| malformed("JSON must be saved as UTF-8, and this line is not".into()))?;
    let mut json = serde_json::Deserializer::from_str(text);
    json.deserialize_map(Object {
        escapes: memchr(b'\\', text.as_bytes()).is_some(),
        prefix: "",
        visit,
    })
    .and_then(|()| json.end())
    .map_err(|error| {
        let message = error.to_string();
        let hint = if text.contains("NaN") || text.contains("Infinity") {
            " (write null for NaN and Infinity)"
        } else if text.starts_with('[') {
            " (not a list; in pandas, use to_json(orient=\"records\", lines=True))"
        } else {
            ""
        };
        malformed(format!(
            "each line must be one whole JSON object{hint}: {}",
            message.split(" at line ").next().unwrap_or("")
        ))
    })
}

#[derive(serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

struct Object<'v, 'a> {
    /// Whether the line has a backslash anywhere.
    escapes: bool,
    prefix: &'v str,
    visit: Visit<'v, 'a>,
}

impl<'a> Visitor<'a> for Object<'_, 'a> {
    type Value = ();

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<(), M::Error> {
        const DEEPEST: usize = 4;
        while let Some((Key(key), value)) = map.next_entry::<Key, &RawValue>()? {
            let key = if self.prefix.is_empty() {
                key
            } else {
                Cow::Owned(format!("{}.{key}", self.prefix))
            };
            if value.get().starts_with('{')
                && (1..DEEPEST).contains(&key.split_terminator('.').count())
            {
                value
                    .deserialize_map(Object {
                        escapes: self.escapes,
                        prefix: &key,
                        visit: self.visit,
                    })
                    .map_err(M::Error::custom)?;
            } else {
                (self.visit)(&key, text_of(value, self.escapes).map_err(M::Error::custom)?);
            }
        }
        Ok(())
    }
}

#[inline]
fn text_of(value: &RawValue, escapes: bool) -> serde_json::Result<Cow<'_, str>> {
    let raw = value.get();
    Ok(match raw.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if escapes && inner.contains('\\') => Cow::Owned(serde_json::from_str(raw)?),
        Some(inner) => Cow::Borrowed(inner),
        None => Cow::Borrowed(if raw == "null" { "" } else { raw }),
    })
}
