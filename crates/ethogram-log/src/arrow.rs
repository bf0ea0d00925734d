//! Arrow record batches, from a Parquet file or a data frame.

use std::fmt::Display;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Date32Type, Date64Type, Decimal128Type, Float32Type, Float64Type, Time32MillisecondType,
    Time32SecondType, Time64MicrosecondType, Time64NanosecondType,
};
use arrow_array::{Array, ArrowPrimitiveType, RecordBatch, downcast_integer_array, types};
use arrow_schema::{ArrowError, DataType, TimeUnit};

use crate::events::Batch;
use crate::table::{Layout, Row, SAMPLE_ROWS};
use crate::time::{DAY, SECOND};
use crate::{Cause, Error, Format, MAX_FIELD_BYTES, Options, Reader};

/// The most rows that one thread parses at a time.
pub(crate) const PART_ROWS: usize = 1 << 15;

impl Reader<'_> {
    /// Adds a table of Arrow record batches. Its values mean what they would in a file; an error's
    /// line is the row, counted from 1.
    pub fn batches(
        self,
        name: &str,
        batches: impl Iterator<Item = Result<RecordBatch, ArrowError>> + Send,
    ) -> Result<Self, Error> {
        self.add(name, |reader| {
            let mut batches =
                batches.filter(|batch| !batch.as_ref().is_ok_and(|batch| batch.num_rows() == 0));
            let first = batches.next().transpose().map_err(damaged)?;
            let layout = layout_of(first.as_ref(), reader.options)?;
            let used = layout.used();
            reader.parse_batches(
                first.map(Ok).into_iter().chain(batches).map(|batch| batch?.project(&used)),
                &layout,
            )?;
            Ok(layout.summary(Format::Arrow))
        })
    }

    /// The batches hold only the layout's used columns.
    pub(crate) fn parse_batches(
        &mut self,
        batches: impl Iterator<Item = Result<RecordBatch, ArrowError>> + Send,
        layout: &Layout,
    ) -> Result<(), Error> {
        self.events.expect(layout.plan())?;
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
        self.parse_all(parts, |(line, part)| parse(part, *line, layout))
    }
}

pub(crate) fn layout_of(first: Option<&RecordBatch>, options: &Options) -> Result<Layout, Error> {
    let first = first.ok_or(Cause::Empty(Vec::new()))?;
    let sample = first.slice(0, first.num_rows().min(SAMPLE_ROWS));
    let columns: Vec<_> =
        sample.columns().iter().map(|column| Cells::of(column).unwrap_or_default()).collect();
    let header = Row {
        line: 1,
        cells: sample
            .schema()
            .fields()
            .iter()
            .map(|field| field.name().clone().into_bytes())
            .collect(),
    };
    let row = |row: usize| Row {
        line: row as u64 + 1,
        cells: columns.iter().map(|cells| cells.get(row).to_vec()).collect(),
    };
    Layout::new(
        &[header].into_iter().chain((0..sample.num_rows()).map(row)).collect::<Vec<_>>(),
        options,
    )
}

fn parse(part: &RecordBatch, first_line: u64, layout: &Layout) -> Result<Batch, Error> {
    let used = layout.used();
    let (mut columns, mut times) = (Vec::new(), None);
    columns.resize_with(used.last().map_or(0, |last| last + 1), Cells::default);
    for ((&column, array), field) in used.iter().zip(part.columns()).zip(part.schema().fields()) {
        // Stored times need not be written out and read again.
        if layout.time() == [column]
            && let Some(stored) = instants(array)
        {
            times = Some(stored);
            continue;
        }
        let unusable = || Cause::NestedColumn {
            name: field.name().clone(),
            data_type: field.data_type().to_string(),
        };
        columns[column] = Cells::of(array).ok_or_else(unusable)?;
        if let Some(row) =
            (0..part.num_rows()).find(|&row| columns[column].get(row).len() > MAX_FIELD_BYTES)
        {
            return Err(Cause::LongField.at(first_line + row as u64));
        }
    }
    let mut rows = layout.rows();
    for row in 0..part.num_rows() {
        let (line, time) = (first_line + row as u64, times.as_ref().and_then(|times| times[row]));
        let out_of_range = |_| Cause::TimeOutOfRange.at(line);
        let time = time.map(i64::try_from).transpose().map_err(out_of_range)?;
        rows.push(line, |column| columns.get(column).map_or(&[], |cells| cells.get(row)), time)?;
    }
    Ok(rows.into_batch())
}

/// A column as trimmed text, in which null is empty.
#[derive(Default)]
struct Cells {
    joined: Vec<u8>,
    spans: Vec<std::ops::Range<usize>>,
}

impl Cells {
    fn of(array: &dyn Array) -> Option<Self> {
        if let Some(dictionary) = array.as_any_dictionary_opt() {
            let keys = if dictionary.values().is_empty() {
                Vec::new()
            } else {
                dictionary.normalized_keys()
            };
            // A part of a frame carries the whole dictionary, which may be much the larger.
            let key = |row: usize| keys.get(row).copied().filter(|_| array.is_valid(row));
            return Self::of_rows(dictionary.values(), (0..array.len()).map(key));
        }
        Self::of_rows(array, (0..array.len()).map(Some))
    }

    fn of_rows(array: &dyn Array, rows: impl Iterator<Item = Option<usize>>) -> Option<Self> {
        let rows = rows.map(|row| row.filter(|&row| array.is_valid(row)));
        if let Some(times) = instants(array) {
            let spelled = |time: i128| {
                jiff::Timestamp::from_nanosecond(time)
                    .map_or_else(|_| time.to_string(), |time| time.to_string())
            };
            return Some(Self::shown(rows.map(|row| times[row?].map(spelled))));
        }
        if let Some(times) = clocks(array) {
            let spelled = |time: i128| {
                jiff::civil::Time::midnight()
                    .wrapping_add(jiff::SignedDuration::from_nanos(time as i64))
            };
            return Some(Self::shown(rows.map(|row| times[row?].map(spelled))));
        }
        Some(downcast_integer_array!(
            array => Self::shown(rows.map(|row| Some(array.value(row?)))),
            DataType::Utf8 => Self::copied(array.as_string::<i32>(), rows, |array, row| array.value(row).as_bytes()),
            DataType::LargeUtf8 => Self::copied(array.as_string::<i64>(), rows, |array, row| array.value(row).as_bytes()),
            DataType::Utf8View => Self::copied(array.as_string_view(), rows, |array, row| array.value(row).as_bytes()),
            DataType::Binary => Self::copied(array.as_binary::<i32>(), rows, |array, row| array.value(row)),
            DataType::Boolean => Self::shown(rows.map(|row| Some(array.as_boolean().value(row?)))),
            DataType::Float32 => Self::shown(rows.map(|row| Some(array.as_primitive::<Float32Type>().value(row?)).filter(|value| !value.is_nan()))),
            DataType::Float64 => Self::shown(rows.map(|row| Some(array.as_primitive::<Float64Type>().value(row?)).filter(|value| !value.is_nan()))),
            DataType::Decimal128(..) => Self::shown(rows.map(|row| Some(array.as_primitive::<Decimal128Type>().value_as_string(row?)))),
            DataType::FixedSizeBinary(_) => Self::shown(rows.map(|row| Some(array.as_fixed_size_binary().value(row?).iter().map(|byte| format!("{byte:02x}")).collect::<String>()))),
            DataType::Null => Self::default(),
            _ => return None,
        ))
    }

    fn copied<A>(
        array: &A,
        rows: impl Iterator<Item = Option<usize>>,
        value: impl Fn(&A, usize) -> &[u8],
    ) -> Self {
        Self::written(rows, |joined, row| joined.extend_from_slice(value(array, row).trim_ascii()))
    }

    fn shown(values: impl Iterator<Item = Option<impl Display>>) -> Self {
        Self::written(values, |joined, value| {
            _ = std::io::Write::write_fmt(joined, format_args!("{value}"))
        })
    }

    fn written<T>(
        values: impl Iterator<Item = Option<T>>,
        write: impl Fn(&mut Vec<u8>, T),
    ) -> Self {
        let mut joined = Vec::new();
        let spans = values.map(|value| {
            let start = joined.len();
            value.into_iter().for_each(|value| write(&mut joined, value));
            start..joined.len()
        });
        Self { spans: spans.collect(), joined }
    }

    #[inline]
    fn get(&self, row: usize) -> &[u8] {
        self.spans.get(row).map_or(&[], |span| &self.joined[span.clone()])
    }
}

/// Dates and timestamps in nanoseconds since 1970. A zoned timestamp is stored in UTC.
fn instants(array: &dyn Array) -> Option<Vec<Option<i128>>> {
    Some(match array.data_type() {
        DataType::Timestamp(TimeUnit::Second, _) => {
            scaled::<types::TimestampSecondType>(array, SECOND)
        }
        DataType::Timestamp(TimeUnit::Millisecond, _) => {
            scaled::<types::TimestampMillisecondType>(array, 1_000_000)
        }
        DataType::Timestamp(TimeUnit::Microsecond, _) => {
            scaled::<types::TimestampMicrosecondType>(array, 1000)
        }
        DataType::Timestamp(TimeUnit::Nanosecond, _) => {
            scaled::<types::TimestampNanosecondType>(array, 1)
        }
        DataType::Date32 => scaled::<Date32Type>(array, DAY),
        DataType::Date64 => scaled::<Date64Type>(array, 1_000_000),
        DataType::Duration(TimeUnit::Second) => scaled::<types::DurationSecondType>(array, SECOND),
        DataType::Duration(TimeUnit::Millisecond) => {
            scaled::<types::DurationMillisecondType>(array, 1_000_000)
        }
        DataType::Duration(TimeUnit::Microsecond) => {
            scaled::<types::DurationMicrosecondType>(array, 1000)
        }
        DataType::Duration(TimeUnit::Nanosecond) => {
            scaled::<types::DurationNanosecondType>(array, 1)
        }
        _ => return None,
    })
}

/// Times of day in nanoseconds.
fn clocks(array: &dyn Array) -> Option<Vec<Option<i128>>> {
    Some(match array.data_type() {
        DataType::Time32(TimeUnit::Second) => scaled::<Time32SecondType>(array, SECOND),
        DataType::Time32(TimeUnit::Millisecond) => {
            scaled::<Time32MillisecondType>(array, 1_000_000)
        }
        DataType::Time64(TimeUnit::Microsecond) => scaled::<Time64MicrosecondType>(array, 1000),
        DataType::Time64(TimeUnit::Nanosecond) => scaled::<Time64NanosecondType>(array, 1),
        _ => return None,
    })
}

fn scaled<T: ArrowPrimitiveType<Native: Into<i128>>>(
    array: &dyn Array,
    unit: i64,
) -> Vec<Option<i128>> {
    array.as_primitive::<T>().iter().map(|value| Some(value?.into() * i128::from(unit))).collect()
}

pub(crate) fn damaged(error: impl Display) -> Cause {
    Cause::Malformed(format!("the table is cut off or damaged ({error})"))
}
