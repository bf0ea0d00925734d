//! One sequence a line.

use super::records::{Records, Separator};
use crate::chunks::{Chunk, lines};
use crate::events::{Batch, Plan, Stage};
use crate::table::pieces;
use crate::{Cause, Error, Options, Reason};

pub(super) fn plan(options: &Options) -> Result<Plan, Error> {
    let columns = options
        .context
        .iter()
        .chain(options.case_columns())
        .chain(options.filters.iter().map(|filter| &filter.column));
    let columns = columns
        .chain(&options.end)
        .chain(&options.count)
        .map(String::as_str)
        .filter(|name| *name != "none");
    if let Some(name) = columns.chain(options.open_column()).next() {
        return Err(Cause::NoColumnInLines(name.to_owned()).into());
    }
    Ok(Plan { markers: true, ..Plan::default() })
}

/// Lines of fields, which may be quoted.
pub(super) fn parse(chunk: &Chunk, separator: Separator) -> Result<Batch, Error> {
    let mut batch = Batch::default();
    let mut records = Records::new(&chunk.bytes, chunk.line, separator);
    while let Some(record) = records.next()? {
        push(&mut batch, (0..record.len()).map(|index| record.field(index)), record.line);
    }
    Ok(batch)
}

/// Lines such as `a > b > c`.
pub(super) fn parse_paths(chunk: &Chunk, separator: &str) -> Batch {
    let mut batch = Batch::default();
    for (line, text) in lines(&chunk.bytes, chunk.line) {
        push(&mut batch, pieces(text, separator), line);
    }
    batch
}

/// Whether text is a sequence database of the SPMF library, whose lines end with `-2`.
pub(super) fn is_spmf(head: &[u8]) -> bool {
    let mut sequences =
        lines(head, 1).map(|(_, text)| text).filter(|text| !is_spmf_note(text)).take(20).peekable();
    // A file made from text can list more names than the head holds.
    let named = head.starts_with(b"@CONVERTED_FROM_TEXT");
    (named || sequences.peek().is_some()) && sequences.all(|text| text.ends_with(b" -2"))
}

fn is_spmf_note(text: &[u8]) -> bool {
    matches!(text, [] | [b'@' | b'#' | b'%', ..])
}

/// `-1` ends a set of items, `-2` the sequence, and `<7>` is a set's time. `@ITEM=1=apple` names one.
pub(super) fn parse_spmf(chunk: &Chunk) -> Batch {
    let mut batch = Batch::default();
    for (line, text) in lines(&chunk.bytes, chunk.line) {
        if let Some(item) = text.strip_prefix(b"@ITEM=") {
            let mut parts = item.splitn(2, |&byte| byte == b'=').map(<[u8]>::to_vec);
            batch.aliases.extend(parts.next().zip(parts.next()));
        } else if !is_spmf_note(text) {
            let is_item = |field: &&[u8]| !matches!(*field, b"-1" | b"-2" | [b'<', .., b'>']);
            push(&mut batch, text.split(u8::is_ascii_whitespace).filter(is_item), line);
        }
    }
    batch
}

#[inline]
fn push<'a>(batch: &mut Batch, fields: impl Iterator<Item = &'a [u8]>, line: u64) {
    let mut actions = fields.filter(|field| !field.is_empty()).peekable();
    if actions.peek().is_none() {
        return batch.leave_out(Reason::Blank, line);
    }
    let case = batch.new_case(b"", line);
    for action in actions {
        batch.push(case, action, Stage::None, line);
    }
}
