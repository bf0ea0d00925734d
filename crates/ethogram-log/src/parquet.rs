//! Apache Parquet.

use std::fs::File;

use ::parquet::arrow::ProjectionMask;
use ::parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

use crate::arrow::{PART_ROWS, damaged, layout_of};
use crate::chunks::unreadable;
use crate::source::Source;
use crate::table::SAMPLE_ROWS;
use crate::{Error, FileSummary, Format, Reader};

pub(crate) fn read(
    mut source: Source,
    file: Option<File>,
    reader: &mut Reader,
) -> Result<FileSummary, Error> {
    // The format keeps its index at the end, so a stream must be stored first.
    let file = match file {
        Some(file) => file,
        None => {
            let mut copy = tempfile::tempfile()?;
            std::io::copy(&mut source, &mut copy).map_err(unreadable)?;
            copy
        }
    };
    let open = || {
        Ok::<_, Error>(
            ParquetRecordBatchReaderBuilder::try_new(file.try_clone()?).map_err(damaged)?,
        )
    };

    let sample = open()?.with_batch_size(SAMPLE_ROWS).build().map_err(damaged)?.next();
    let layout = layout_of(sample.transpose().map_err(damaged)?.as_ref(), reader.options)?;
    let (builder, used) = (open()?, layout.used());
    let mask = ProjectionMask::roots(builder.parquet_schema(), used.iter().copied());
    let batches =
        builder.with_projection(mask).with_batch_size(PART_ROWS).build().map_err(damaged)?;
    reader.parse_batches(batches, &layout)?;
    Ok(layout.summary(Format::Parquet))
}
