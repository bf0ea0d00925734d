use std::sync::Arc;

use arrow_array::types::Int8Type;
use arrow_array::{
    ArrayRef, DictionaryArray, Float64Array, Int64Array, RecordBatch, TimestampMillisecondArray,
};
use ethogram_log::{Options, Reader};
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

    let csv = "case,Activity,time\n7,b,1970-01-01T00:00:02Z\n7,a,1970-01-01T00:00:01Z\n8,b,1970-01-01T00:00:00Z\n";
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
