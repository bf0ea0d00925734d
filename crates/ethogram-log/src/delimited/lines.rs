//! One sequence a line.

use super::records::{Records, Separator};
use crate::chunks::Chunk;
use crate::events::{Batch, Plan, Stage};
use crate::{Cause, Error, FileSummary, Format, Options, Reason};

pub(super) fn plan(options: &Options) -> Result<Plan, Error> {
    let extras = options.context.iter().chain(&options.attributes).map(String::as_str);
    if let Some(name) = extras.chain(options.open_column()).next() {
        return Err(Cause::NoColumnInLines(name.to_owned()).into());
    }
    Ok(Plan { markers: true, ..Plan::default() })
}

pub(super) fn parse(chunk: &Chunk, separator: Separator) -> Result<Batch, Error> {
    let mut batch = Batch::default();
    let mut records = Records::new(&chunk.bytes, chunk.line, separator);
    while let Some(record) = records.next()? {
        let mut fields =
            (0..record.len()).map(|index| record.field(index)).filter(|f| !f.is_empty());
        let Some(first) = fields.next() else {
            batch.leave_out(Reason::Blank, record.line);
            continue;
        };
        let case = batch.new_case(b"", record.line);
        for action in std::iter::once(first).chain(fields) {
            batch.push(case, action, Stage::None, record.line);
        }
    }
    Ok(batch)
}

pub(super) fn summary(options: &Options) -> FileSummary {
    FileSummary {
        name: String::new(),
        format: Format::Lines,
        separator: None,
        columns: Vec::new(),
        case: "each line".into(),
        action: "each field".into(),
        order: "as written".into(),
        open: None,
        reading: options.general(),
    }
}
