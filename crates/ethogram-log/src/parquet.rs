//! Apache Parquet.

use std::fs::File;
use std::sync::Arc;

use ::parquet::arrow::ProjectionMask;
use ::parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use ::parquet::basic::Type;
use arrow_schema::{DataType, FieldRef, Schema, TimeUnit};

use crate::arrow::{PART_ROWS, damaged, first_rows, lay_out};
use crate::chunks::{Source, unreadable};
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
    let metadata = metadata(&file).map_err(damaged)?;
    let open = || {
        Ok::<_, Error>(ParquetRecordBatchReaderBuilder::new_with_metadata(
            file.try_clone()?,
            metadata.clone(),
        ))
    };

    let first = first_rows(&mut open()?.with_batch_size(SAMPLE_ROWS).build().map_err(damaged)?)?;
    let (paths, layout) =
        lay_out(&first, &reader.file_id, reader.settled.as_ref(), reader.options)?;
    let mask = ProjectionMask::roots(metadata.parquet_schema(), paths.roots(&layout.used()));
    let batches =
        open()?.with_projection(mask).with_batch_size(PART_ROWS).build().map_err(damaged)?;
    reader.parse_batches(batches, &paths, &layout)?;
    Ok(layout.summary(Format::Parquet))
}

/// Spark's INT96 times are read as microseconds, since as nanoseconds those past 2262 wrap around.
fn metadata(file: &File) -> ::parquet::errors::Result<ArrowReaderMetadata> {
    let plain = ArrowReaderMetadata::load(file, ArrowReaderOptions::new())?;
    let mut leaves =
        plain.parquet_schema().columns().iter().map(|leaf| leaf.physical_type() == Type::INT96);
    if !leaves.clone().any(|is_int96| is_int96) {
        return Ok(plain);
    }
    let fields: Vec<_> =
        plain.schema().fields().iter().map(|field| coarsened(field, &mut leaves)).collect();
    let options = ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(fields)));
    ArrowReaderMetadata::try_new(plain.metadata().clone(), options)
}

/// `leaves` says of each leaf in turn whether it is INT96.
fn coarsened(field: &FieldRef, leaves: &mut impl Iterator<Item = bool>) -> FieldRef {
    let data_type = match field.data_type() {
        DataType::Struct(fields) => {
            DataType::Struct(fields.iter().map(|field| coarsened(field, leaves)).collect())
        }
        DataType::List(item) => DataType::List(coarsened(item, leaves)),
        DataType::LargeList(item) => DataType::LargeList(coarsened(item, leaves)),
        DataType::FixedSizeList(item, size) => {
            DataType::FixedSizeList(coarsened(item, leaves), *size)
        }
        DataType::Map(item, sorted) => DataType::Map(coarsened(item, leaves), *sorted),
        leaf => match (leaves.next(), leaf) {
            (Some(true), DataType::Timestamp(_, zone)) => {
                DataType::Timestamp(TimeUnit::Microsecond, zone.clone())
            }
            _ => leaf.clone(),
        },
    };
    Arc::new(field.as_ref().clone().with_data_type(data_type))
}
