//! Arrow record batches, from a Parquet file or a data frame.

mod cells;
mod tree;

use std::fmt::Display;

use arrow_array::RecordBatch;
use arrow_schema::ArrowError;

use cells::{Cells, instants};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use tree::{Tree, unusable};

use crate::events::Batch;
use crate::nested::{Paths, Record};
use crate::table::{Layout, Rows, SAMPLE_ROWS, Settled};
use crate::{Cause, Error, Format, MAX_FIELD_BYTES, Options, Reader};

/// The most rows that one thread parses at a time.
pub(crate) const PART_ROWS: usize = 1 << 15;

impl Reader<'_> {
    /// Adds a table of Arrow record batches. Its values mean what they would in a file; an error's
    /// line is the row, counted from 1.
    pub fn batches(
        self,
        name: &str,
        mut batches: impl Iterator<Item = Result<RecordBatch, ArrowError>> + Send,
    ) -> Result<Self, Error> {
        self.add(name, |reader| {
            let first = first_rows(&mut batches)?;
            let (paths, layout) =
                lay_out(&first, &reader.file_id, reader.settled.as_ref(), reader.options)?;
            let roots = paths.roots(&layout.used());
            let all = first.into_iter().map(Ok).chain(batches);
            reader.parse_batches(all.map(|batch| batch?.project(&roots)), &paths, &layout)?;
            Ok(layout.summary(Format::Arrow))
        })
    }

    /// The batches hold only the columns that the layout uses.
    pub(crate) fn parse_batches(
        &mut self,
        batches: impl Iterator<Item = Result<RecordBatch, ArrowError>> + Send,
        paths: &Paths,
        layout: &Layout,
    ) -> Result<(), Error> {
        self.expect(layout)?;
        let mut next_line = 1;
        let parts = batches.flat_map(move |batch| match batch {
            Err(error) => vec![Err(damaged(error).at(next_line))],
            Ok(batch) => {
                let (line, rows) = (next_line, batch.num_rows());
                next_line += rows as u64;
                (0..rows)
                    .step_by(PART_ROWS)
                    .map(|row| Ok((line + row as u64, batch.slice(row, PART_ROWS.min(rows - row)))))
                    .collect()
            }
        });
        let is_nested = layout.used().into_iter().any(|column| paths.is_nested(column));
        let parse = if is_nested { parse_nested } else { parse_flat };
        self.parse_all(parts, |(line, part)| parse(part, *line, paths, layout))
    }
}

/// Enough batches for a sample.
pub(crate) fn first_rows(
    batches: &mut impl Iterator<Item = Result<RecordBatch, ArrowError>>,
) -> Result<Vec<RecordBatch>, Error> {
    let (mut first, mut rows) = (Vec::new(), 0);
    while rows < SAMPLE_ROWS
        && let Some(batch) = batches.next().transpose().map_err(damaged)?
    {
        rows += batch.num_rows();
        first.push(batch);
    }
    Ok(first)
}

pub(crate) fn lay_out(
    first: &[RecordBatch],
    file: &str,
    earlier: Option<&Settled>,
    options: &Options,
) -> Result<(Paths, Layout), Error> {
    let parts: Vec<_> =
        first.iter().map(|batch| batch.slice(0, batch.num_rows().min(SAMPLE_ROWS))).collect();
    let trees: Vec<_> = parts.iter().map(trees).collect();
    let rows: Vec<_> = parts
        .iter()
        .enumerate()
        .flat_map(|(part, batch)| (0..batch.num_rows()).map(move |row| (part, row)))
        .collect();
    let walk = |place: usize, record: &mut Record| {
        let Some(&(part, row)) = rows.get(place) else { return Ok(None) };
        for (root, (tree, field)) in
            trees[part].iter().zip(parts[part].schema_ref().fields()).enumerate()
        {
            let node = record.root(root, field.name().as_bytes().trim_ascii());
            tree.walk(row, node, record, true)?;
        }
        Ok(Some(place as u64 + 1))
    };
    Paths::lay_out(walk, file, earlier, options)
}

fn trees(batch: &RecordBatch) -> Vec<Tree> {
    let columns = batch.columns().iter().zip(batch.schema_ref().fields());
    columns.map(|(array, field)| Tree::new(array, field)).collect()
}

fn parse_nested(
    part: &RecordBatch,
    first_line: u64,
    paths: &Paths,
    layout: &Layout,
) -> Result<Batch, Error> {
    let (trees, roots) = (trees(part), paths.roots(&layout.used()));
    let (mut rows, mut record) = (Rows::new(layout), Record::new(paths));
    for (row, line) in (0..part.num_rows()).zip(first_line..) {
        for (tree, &root) in trees.iter().zip(&roots) {
            tree.walk(row, paths.node_of_root(root), &mut record, false)?;
        }
        record.push_to(&mut rows, line)?;
    }
    Ok(rows.into_batch())
}

fn parse_flat(
    part: &RecordBatch,
    first_line: u64,
    _: &Paths,
    layout: &Layout,
) -> Result<Batch, Error> {
    let used = layout.used();
    let (mut columns, mut times) = (Vec::new(), [None, None]);
    let mut zone = None;
    columns.resize_with(used.last().map_or(0, |last| last + 1), Cells::default);
    for ((&column, array), field) in used.iter().zip(part.columns()).zip(part.schema().fields()) {
        // Stored times need not be written out and read again.
        if let Some(side) = layout.lone_times().iter().position(|&lone| lone == Some(column))
            && let Some(stored) = instants(array)
        {
            times[side] = Some(stored);
            if side == 0 {
                zone = cells::zone(array)
                    .filter(|zone| *zone != TimeZone::UTC && layout.keeps_times());
            }
            continue;
        }
        columns[column] = Cells::of(array, field).ok_or_else(|| unusable(field))?;
        if let Some(row) =
            (0..part.num_rows()).find(|&row| columns[column].get(row).len() > MAX_FIELD_BYTES)
        {
            return Err(Cause::LongField.at(first_line + row as u64));
        }
    }
    let mut rows = Rows::new(layout);
    for (row, line) in (0..part.num_rows()).zip(first_line..) {
        let stored = |side: usize| {
            let time = times[side].as_ref().and_then(|times| times[row]);
            time.map(i64::try_from).transpose().map_err(|_| Cause::TimeOutOfRange.at(line))
        };
        if let Some(zone) = &zone
            && let Some(Ok(start)) =
                stored(0)?.map(|start| Timestamp::from_nanosecond(start.into()))
        {
            rows.utc_offset = zone.to_offset(start).seconds().into();
        }
        rows.push(
            line,
            |column| columns.get(column).map_or(&[], |cells| cells.get(row)),
            [stored(0)?, stored(1)?],
        )?;
    }
    Ok(rows.into_batch())
}

pub(crate) fn damaged(error: impl Display) -> Cause {
    Cause::Malformed(format!("the table is cut off or damaged ({error})"))
}
