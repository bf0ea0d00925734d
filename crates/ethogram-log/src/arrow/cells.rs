//! Arrow values as the text that a file would have for them.

use std::fmt::Display;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Date32Type, Date64Type, Decimal32Type, Decimal64Type, Decimal128Type, Decimal256Type,
    Float16Type, Float32Type, Float64Type, Time32MillisecondType, Time32SecondType,
    Time64MicrosecondType, Time64NanosecondType,
};
use arrow_array::{Array, ArrowPrimitiveType, downcast_integer_array, types};
use arrow_schema::{DataType, Field, TimeUnit};

use crate::time::{DAY, SECOND};

/// A column as trimmed text, in which null is empty.
#[derive(Default)]
pub(super) struct Cells {
    joined: Vec<u8>,
    spans: Vec<std::ops::Range<usize>>,
}

impl Cells {
    /// `None` if the type has no text.
    pub(super) fn of(array: &dyn Array, field: &Field) -> Option<Self> {
        let is_uuid = field.extension_type_name() == Some("arrow.uuid");
        if let Some(dictionary) = array.as_any_dictionary_opt() {
            let keys = if dictionary.values().is_empty() {
                Vec::new()
            } else {
                dictionary.normalized_keys()
            };
            // A part of a frame carries the whole dictionary, which may be much the larger.
            let key = |row: usize| keys.get(row).copied().filter(|_| array.is_valid(row));
            return Self::of_rows(dictionary.values(), (0..array.len()).map(key), is_uuid);
        }
        Self::of_rows(array, (0..array.len()).map(Some), is_uuid)
    }

    fn of_rows(
        array: &dyn Array,
        rows: impl Iterator<Item = Option<usize>>,
        is_uuid: bool,
    ) -> Option<Self> {
        let rows = rows.map(|row| row.filter(|&row| array.is_valid(row)));
        if let Some(times) = instants(array) {
            let zone = zone(array);
            return Some(Self::shown(
                rows.map(|row| Some(spelled_instant(times[row?]?, zone.as_ref()))),
            ));
        }
        if let Some(times) = clocks(array) {
            return Some(Self::shown(rows.map(|row| times[row?].map(time_of_day))));
        }
        if let Some(spans) = spans(array) {
            return Some(Self::shown(rows.map(|row| spans[row?].map(spelled_span))));
        }
        Some(downcast_integer_array!(
            array => Self::shown(rows.map(|row| Some(array.value(row?)))),
            DataType::Utf8 => Self::copied(array.as_string::<i32>(), rows, |array, row| array.value(row).as_bytes()),
            DataType::LargeUtf8 => Self::copied(array.as_string::<i64>(), rows, |array, row| array.value(row).as_bytes()),
            DataType::Utf8View => Self::copied(array.as_string_view(), rows, |array, row| array.value(row).as_bytes()),
            DataType::Binary => Self::copied(array.as_binary::<i32>(), rows, |array, row| array.value(row)),
            DataType::LargeBinary => Self::copied(array.as_binary::<i64>(), rows, |array, row| array.value(row)),
            DataType::BinaryView => Self::copied(array.as_binary_view(), rows, |array, row| array.value(row)),
            DataType::Float16 => Self::shown(rows.map(|row| Some(array.as_primitive::<Float16Type>().value(row?)).filter(|value| !value.is_nan()))),
            DataType::Boolean => Self::shown(rows.map(|row| Some(array.as_boolean().value(row?)))),
            DataType::Float32 => Self::shown(rows.map(|row| Some(array.as_primitive::<Float32Type>().value(row?)).filter(|value| !value.is_nan()))),
            DataType::Float64 => Self::shown(rows.map(|row| Some(array.as_primitive::<Float64Type>().value(row?)).filter(|value| !value.is_nan()))),
            DataType::Decimal32(..) => Self::decimals::<Decimal32Type>(array, rows),
            DataType::Decimal64(..) => Self::decimals::<Decimal64Type>(array, rows),
            DataType::Decimal128(..) => Self::decimals::<Decimal128Type>(array, rows),
            DataType::Decimal256(..) => Self::decimals::<Decimal256Type>(array, rows),
            DataType::FixedSizeBinary(_) => Self::shown(rows.map(|row| Some(hexadecimal(array.as_fixed_size_binary().value(row?), is_uuid)))),
            DataType::Null => Self::default(),
            _ => return None,
        ))
    }

    fn decimals<T: types::DecimalType>(
        array: &dyn Array,
        rows: impl Iterator<Item = Option<usize>>,
    ) -> Self {
        Self::shown(rows.map(|row| Some(array.as_primitive::<T>().value_as_string(row?))))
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
    pub(super) fn get(&self, row: usize) -> &[u8] {
        self.spans.get(row).map_or(&[], |span| &self.joined[span.clone()])
    }
}

/// Dates and timestamps in nanoseconds since 1970. A zoned timestamp is stored in UTC.
pub(super) fn instants(array: &dyn Array) -> Option<Vec<Option<i128>>> {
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
        _ => return None,
    })
}

/// Durations in nanoseconds.
fn spans(array: &dyn Array) -> Option<Vec<Option<i128>>> {
    Some(match array.data_type() {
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

fn hexadecimal(bytes: &[u8], is_uuid: bool) -> String {
    let dash = |place| if is_uuid && [4, 6, 8, 10].contains(&place) { "-" } else { "" };
    bytes.iter().enumerate().map(|(place, byte)| format!("{}{byte:02x}", dash(place))).collect()
}

/// As pandas writes it.
fn spelled_span(span: i128) -> String {
    let (days, rest) = (span.div_euclid(DAY.into()), span.rem_euclid(DAY.into()));
    format!("{days} days {}", time_of_day(rest))
}

fn time_of_day(nanoseconds: i128) -> jiff::civil::Time {
    jiff::civil::Time::midnight().wrapping_add(jiff::SignedDuration::from_nanos(nanoseconds as i64))
}

/// With the offset of its zone, so that a midnight there is seen to be one.
fn spelled_instant(time: i128, zone: Option<&jiff::tz::TimeZone>) -> String {
    match (jiff::Timestamp::from_nanosecond(time), zone) {
        (Ok(time), Some(zone)) => time.display_with_offset(zone.to_offset(time)).to_string(),
        (Ok(time), None) => time.to_string(),
        (Err(_), _) => format!("{time} ns"),
    }
}

/// The zone of a column of timestamps, which Arrow names or gives as an offset.
pub(super) fn zone(array: &dyn Array) -> Option<jiff::tz::TimeZone> {
    let DataType::Timestamp(_, Some(name)) = array.data_type() else { return None };
    jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(name.as_bytes()).ok()
}
