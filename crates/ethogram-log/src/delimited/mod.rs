//! Text with separators: event tables, wide tables, and one sequence a line.

mod lines;
mod records;
mod sniff;

use records::{Records, Separator};
use sniff::Shape;
pub(crate) use sniff::{begins_with_sequence, begins_within};

use crate::chunks::{Chunk, Chunks, Lines};
use crate::events::Batch;
use crate::table::{Layout, Rows};
use crate::{Cause, Error, FileSummary, Format, Reader, Reading, Reason};

pub(crate) fn read(
    mut chunks: Chunks,
    format: Option<Format>,
    reader: &mut Reader,
) -> Result<FileSummary, Error> {
    let (front, line) = chunks.front()?;
    let declared = sniff::declared_separator(front);
    if declared.is_some() {
        chunks.skip_to(line + 1, None, &mut reader.events)?;
    }
    let (head, line) = chunks.head()?;
    let (separator, shape) = if format != Some(Format::Table) && lines::is_spmf(head) {
        (Separator(b' '), Shape::Spmf)
    } else {
        sniff::sniff(head, line, declared, format, reader.options)?
    };
    if !matches!(shape, Shape::Table { .. }) {
        reader.events.expect(lines::plan(reader.options)?)?;
    }
    let mut summary = FileSummary::new(Format::Lines, reader.options.general());
    match shape {
        Shape::Table { top, first_line } => {
            let layout =
                Layout::new(&top, &reader.file_id, reader.settled.as_ref(), reader.options)?;
            reader.expect(&layout)?;
            chunks.skip_to(top.header.line, Some(Reason::Title), &mut reader.events)?;
            chunks.skip_to(first_line, None, &mut reader.events)?;
            reader.parse_all(chunks.framed(&separator), |chunk| {
                parse_table(chunk, separator, &layout)
            })?;
            summary = layout.summary(Format::Table);
        }
        Shape::Lines => {
            reader.parse_all(chunks.framed(&separator), |chunk| lines::parse(chunk, separator))?
        }
        Shape::Spmf => {
            reader.parse_all(chunks.framed(&Lines), |chunk| Ok(lines::parse_spmf(chunk)))?;
            summary.action = "each item, as SPMF writes them".into();
        }
        Shape::Paths(split) => {
            reader
                .parse_all(chunks.framed(&Lines), |chunk| Ok(lines::parse_paths(chunk, &split)))?;
            let action = format!("each line parted at {split:?}");
            return Ok(FileSummary {
                action,
                reading: Reading { split: Some(split), ..summary.reading },
                ..summary
            });
        }
    }
    Ok(FileSummary { separator: Some(separator.0.into()), ..summary })
}

fn parse_table(chunk: &Chunk, separator: Separator, layout: &Layout) -> Result<Batch, Error> {
    let mut rows = Rows::new(layout);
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
        rows.push(record.line, |column| record.field(column), [None; 2])?;
    }
    Ok(rows.into_batch())
}
