//! Text with separators: event tables, wide tables, and one sequence a line.

mod lines;
mod records;
mod sniff;

use records::{Records, Separator};
use sniff::Shape;
pub(crate) use sniff::{begins_with_sequence, begins_within};

use crate::chunks::{Chunk, Chunks};
use crate::events::Batch;
use crate::table::Layout;
use crate::{Cause, Error, FileSummary, Format, Reader, Reason};

pub(crate) fn read(
    mut chunks: Chunks,
    format: Option<Format>,
    reader: &mut Reader,
) -> Result<FileSummary, Error> {
    let (head, line) = chunks.head()?;
    let (separator, shape) = sniff::sniff(head, line, format, reader.options)?;
    let events = &mut reader.events;
    let summary = match shape {
        Shape::Table { layout, header_lines } => {
            events.expect(layout.plan())?;
            chunks.skip_to(header_lines.start, Some(Reason::Title), events)?;
            chunks.skip_to(header_lines.end, None, events)?;
            let parse = |chunk: &Chunk| parse_table(chunk, separator, &layout);
            reader.parse_all(chunks.framed(&separator), parse)?;
            layout.summary(Format::Table)
        }
        Shape::Lines => {
            events.expect(lines::plan(reader.options)?)?;
            reader.parse_all(chunks.framed(&separator), |chunk| lines::parse(chunk, separator))?;
            lines::summary(reader.options)
        }
    };
    Ok(FileSummary { separator: Some(separator.0.into()), ..summary })
}

fn parse_table(chunk: &Chunk, separator: Separator, layout: &Layout) -> Result<Batch, Error> {
    let mut rows = layout.rows();
    let mut records = Records::new(&chunk.bytes, chunk.line, separator);
    let widths = layout.widths();
    while let Some(record) = records.next()? {
        let filled =
            |from: usize| (from..record.len()).any(|field| !record.field(field).is_empty());
        if (record.len() < *widths.start() && filled(0)) || filled(*widths.end()) {
            let (found, needed) = (record.len(), widths.end());
            let advice = if found > *needed {
                "quote text that holds the separator"
            } else {
                "complete or remove it"
            };
            let plural = if found == 1 { "" } else { "s" };
            let cause =
                format!("the row has {found} field{plural} and the header has {needed}; {advice}");
            return Err(Cause::Malformed(cause).at(record.line));
        }
        rows.push(record.line, |column| record.field(column), None)?;
    }
    Ok(rows.into_batch())
}
