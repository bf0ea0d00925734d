use std::sync::Arc;

use arrow_array::builder::{ListBuilder, StringBuilder};
use arrow_array::types::Int8Type;
use arrow_array::{
    ArrayRef, DictionaryArray, DurationSecondArray, Float64Array, Int64Array, RecordBatch,
    StringArray, StructArray, TimestampMillisecondArray,
};
use ethogram_log::{Options, Reader};
use parquet::data_type::{ByteArrayType, FixedLenByteArrayType, Int96Type};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use crate::{read_with, refused, shown, shown_with, text};

#[test]
fn parquet_and_arrow_mean_what_text_does() {
    let actions: DictionaryArray<Int8Type> =
        [Some("b"), Some(" a"), None, Some("b")].into_iter().collect();
    let times =
        TimestampMillisecondArray::from(vec![2000, 1000, 3000, 0]).with_timezone("Europe/Paris");
    let columns: [(_, ArrayRef); 4] = [
        ("cost", Arc::new(Float64Array::from(vec![1.0; 4]))),
        ("time", Arc::new(times)),
        ("Activity", Arc::new(actions)),
        ("case", Arc::new(Int64Array::from(vec![7, 7, 7, 8]))),
    ];
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let mut writer =
        parquet::arrow::ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(&batch).unwrap();
    let (bytes, options) = (writer.into_inner().unwrap(), Options::default());

    let csv = "case,Activity,time\n7,b,1970-01-01T01:00:02+01:00\n7,a,1970-01-01T01:00:01+01:00\n8,b,1970-01-01T01:00:00+01:00\n";
    let expected = read_with(&options, csv).unwrap().observations;
    assert_eq!(read_with(&options, &bytes).unwrap().observations, expected);
    assert_eq!(
        Reader::new(&options)
            .batches("frame", [Ok(batch)].into_iter())
            .unwrap()
            .finish()
            .unwrap()
            .observations,
        expected
    );
    refused(&bytes[..bytes.len() - 20], &["cut off"]);
}

fn workbook(logs: &[&str]) -> Vec<u8> {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().write(0, 0, "Read me").unwrap();
    for name in logs {
        let sheet = workbook.add_worksheet().set_name(*name).unwrap();
        sheet
            .write(0, 0, "Export")
            .unwrap()
            .write_row(2, 1, ["Case ID", "Activity", "Timestamp"])
            .unwrap();
        for (row, action, day) in [(3, "b", 2), (5, *name, 1)] {
            let (date, format) = (
                ExcelDateTime::from_ymd(2024, 3, day).unwrap(),
                Format::new().set_num_format("dd/mm/yy"),
            );
            sheet
                .write(row, 1, 7)
                .unwrap()
                .write(row, 2, action)
                .unwrap()
                .write_with_format(row, 3, &date, &format)
                .unwrap();
        }
        sheet.write(1_048_575, 16_383, "far").unwrap();
    }
    workbook.save_to_buffer().unwrap()
}

#[test]
fn a_workbooks_log_is_found_among_its_sheets() {
    assert_eq!(shown(workbook(&["one"])), "7: one b");
    refused(workbook(&["one", "two"]), &["\"one\", \"two\"", "sheet="]);
    assert_eq!(
        shown_with(
            &Options { sheet: text("two"), ..Options::default() },
            workbook(&["one", "two"])
        ),
        "7: two b"
    );
    refused(&workbook(&["one"])[..500], &["not a whole xlsx"]);
}

#[test]
fn a_sheet_is_remembered_where_the_workbook_has_it() {
    let options = Options { sheet: text("two"), ..Options::default() };
    let later = crate::remembered::after(options, workbook(&["one", "two"]));
    assert_eq!(shown_with(&later, workbook(&["three", "two"])), "7: two b");
    assert_eq!(shown_with(&later, workbook(&["three"])), "7: three b");
}

fn parquet_of(columns: Vec<(&str, ArrayRef)>) -> Vec<u8> {
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let mut writer =
        parquet::arrow::ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

fn texts(values: &[&str]) -> ArrayRef {
    Arc::new(StringArray::from(values.to_vec()))
}

#[test]
fn a_duration_is_a_clock_only_beside_a_date() {
    let hours: ArrayRef = Arc::new(DurationSecondArray::from(vec![9 * 3600, 2 * 3600]));
    let events = || vec![("case", texts(&["1", "1"])), ("action", texts(&["a", "b"]))];
    assert_eq!(shown(parquet_of([events(), vec![("took", hours.clone())]].concat())), "1: a b");
    let dated = vec![("date", texts(&["2021-03-04"; 2])), ("time", hours)];
    assert_eq!(shown(parquet_of([events(), dated].concat())), "1: b a");
}

#[test]
fn structs_and_lists_are_reached_by_a_path() {
    let ids = StructArray::try_from(vec![("session_id", texts(&["s", "t"]))]).unwrap();
    let mut actions = ListBuilder::new(StringBuilder::new());
    actions.append_value([Some("a"), Some("b")]);
    actions.append_value([Some("c")]);
    let bytes = parquet_of(vec![("meta", Arc::new(ids)), ("actions", Arc::new(actions.finish()))]);
    assert_eq!(shown(bytes), "s: a b; t: c");
}

/// A file with one column of the given type beside `case` or `time`, as Spark and DuckDB write them.
fn written<T: parquet::data_type::DataType>(field: &str, other: &str, values: &[T::T]) -> Vec<u8> {
    let schema = format!(
        "message log {{ required {field}; required binary {other} (STRING); required binary action (STRING); }}"
    );
    let schema = Arc::new(parquet::schema::parser::parse_message_type(&schema).unwrap());
    let mut file =
        parquet::file::writer::SerializedFileWriter::new(Vec::new(), schema, Default::default())
            .unwrap();
    let mut group = file.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<T>().write_batch(values, None, None).unwrap();
    column.close().unwrap();
    for cells in [["1", "1"], ["a", "b"]] {
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<ByteArrayType>().write_batch(&cells.map(Into::into), None, None).unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    file.into_inner().unwrap()
}

#[test]
fn uuids_keep_their_dashes_and_far_dates_do_not_wrap() {
    let id = || (0..16).collect::<Vec<u8>>().into();
    let ids = written::<FixedLenByteArrayType>(
        "fixed_len_byte_array(16) case (UUID)",
        "note",
        &[id(), id()],
    );
    assert_eq!(shown(ids), "00010203-0405-0607-0809-0a0b0c0d0e0f: a b");
    let [in_2021, in_9999] = [2_459_278, 5_373_484].map(|julian_day| vec![0, 0, julian_day].into());
    refused(written::<Int96Type>("int96 time", "case", &[in_2021, in_9999]), &["line 2", "2261"]);
}

#[test]
fn a_workbook_that_would_fill_memory_is_refused() {
    let (mut workbook, long) = (Workbook::new(), "x".repeat(32_000));
    let sheet = workbook.add_worksheet();
    sheet.write_row(0, 0, ["case", "action"]).unwrap();
    for row in 1..=10_000 {
        sheet.write_row(row, 0, ["1", &long]).unwrap();
    }
    refused(workbook.save_to_buffer().unwrap(), &["repeat so much text"]);
}
