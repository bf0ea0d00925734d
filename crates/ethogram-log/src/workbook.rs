//! Excel workbooks.

use std::io::{Cursor, Read};

use calamine::{DataRef, ExcelDateTime, Reader as _, SheetType, SheetVisible, Xlsx, XlsxError};

use crate::chunks::{Source, unreadable};
use crate::recall::Known;
use crate::table::{Layout, Row, Rows, SAMPLE_ROWS, Top, find_header, first_full_row, has_header};
use crate::{Cause, Error, FileSummary, Format, MAX_FIELD_BYTES, Options, Reader, Reason, Warning};

/// Cells can share one string, so a tiny file can stand for gigabytes. A row, and the sample, may
/// take this many bytes; a sheet may take them and `MOST_GROWTH` times the file's size.
const MOST_HELD: usize = 64 << 20;
const MOST_GROWTH: usize = 1000;

struct Workbook {
    sheets: Xlsx<Cursor<Vec<u8>>>,
    most_text: usize,
}

pub(crate) fn read(mut source: Source, reader: &mut Reader) -> Result<FileSummary, Error> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes).map_err(unreadable)?;
    let most_text = bytes.len().saturating_mul(MOST_GROWTH).saturating_add(MOST_HELD);
    let mut workbook =
        Workbook { sheets: Xlsx::new(Cursor::new(bytes)).map_err(damaged)?, most_text };
    let sheet = choose_sheet(&mut workbook, reader.options)?;

    let (sample, skip_lines) = top_rows(&mut workbook, &sheet, reader.options)?;
    let header = find_header(&sample, reader.options).unwrap_or_else(|| first_full_row(&sample));
    let header = has_header(&sample, reader.options).then_some(header);
    let header_line =
        header.and_then(|header| sample.get(header)).map_or(skip_lines, |row| row.line);
    let layout = Layout::new(
        &Top::new(sample, header),
        &reader.file_id,
        reader.settled.as_ref(),
        reader.options,
    )?;
    reader.expect(&layout)?;
    let mut rows = Rows::new(&layout);
    each_row(&mut workbook, &sheet, |row| {
        reader.progress.report("reading")?;
        if row.line > header_line {
            rows.push(row.line, |column| row.cell(column), [None; 2])?;
        } else if row.line < header_line || header.is_none() {
            let reason = if row.line <= skip_lines { Reason::Skipped } else { Reason::Title };
            reader.events.leave_out(reason, 1, row.line);
        }
        Ok(true)
    })?;
    reader.events.append(rows.into_batch())?;
    if workbook.sheets.sheet_names().len() > 1 {
        reader.events.summary.warnings.push(Warning::OneSheet(sheet.clone()));
    }
    let mut summary = layout.summary(Format::Xlsx);
    let asked_for = reader.options.sheet.is_some() || reader.options.recalled().sheet.is_some();
    summary.reading.sheet = asked_for.then_some(sheet);
    summary.reading.skip_lines = skip_lines;
    Ok(summary)
}

/// The sheet that was asked for or is remembered, or else the only visible one that holds a log.
fn choose_sheet(workbook: &mut Workbook, options: &Options) -> Result<String, Error> {
    let all = workbook.sheets.sheet_names();
    let named = |wanted: &String| {
        all.iter().find(|name| name.to_lowercase() == wanted.to_lowercase()).cloned()
    };
    if let Some(given) = &options.sheet {
        return named(given)
            .ok_or_else(|| Cause::NoSheet { name: given.clone(), sheets: all.clone() }.into());
    }
    if let Some(sheet) = options.recalled().sheet.as_ref().and_then(named)
        && find_header(&top_rows(workbook, &sheet, options)?.0, options).is_some()
    {
        return Ok(sheet);
    }
    let visible = workbook.sheets.sheets_metadata().iter().filter(|sheet| {
        sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet
    });
    let (mut logs, mut others) = (Vec::new(), Vec::new());
    for name in visible.map(|sheet| sheet.name.clone()).collect::<Vec<_>>() {
        let (sample, _) = top_rows(workbook, &name, options)?;
        match find_header(&sample, options) {
            Some(_) => logs.push(name),
            None => others.extend((!sample.is_empty()).then_some(name)),
        }
    }
    match if logs.is_empty() { &others[..] } else { &logs[..] } {
        [] => Err(Cause::Empty(Vec::new()).into()),
        [only] => Ok(only.clone()),
        several => Err(Cause::SeveralSheets(several.to_vec()).into()),
    }
}

/// The first rows below the lines that are skipped, and the number of those.
fn top_rows(
    workbook: &mut Workbook,
    sheet: &str,
    options: &Options,
) -> Result<(Vec<Row>, u64), Error> {
    let given = options.skip_lines.unwrap_or(0);
    let (mut rows, mut held) = (Vec::new(), 0);
    each_row(workbook, sheet, |row| {
        held += row.cells.iter().map(|cell| size_of_val(cell) + cell.len()).sum::<usize>();
        rows.extend((row.line > given).then_some(row));
        Ok(rows.len() < SAMPLE_ROWS && held < MOST_HELD)
    })?;
    let recalled = options.recalled().skip_lines;
    if options.skip_lines.is_some()
        || recalled == 0
        || Known::new(options).begins_within(recalled, &rows, options)
    {
        return Ok((rows, given));
    }
    rows.retain(|row| row.line > recalled);
    Ok((rows, recalled))
}

/// Visits the rows that are not blank, for as long as `visit` returns true. Going cell by cell
/// keeps one far-off cell from costing the whole rectangle up to it.
fn each_row(
    workbook: &mut Workbook,
    sheet: &str,
    mut visit: impl FnMut(Row) -> Result<bool, Error>,
) -> Result<(), Error> {
    const COLUMNS: u32 = 16_384;
    let mut cells = workbook.sheets.worksheet_cells_reader(sheet).map_err(damaged)?;
    let mut open: Option<Row> = None;
    let (mut in_row, mut in_sheet) = (0, 0);
    while let Some(cell) = cells.next_cell().map_err(damaged)? {
        let ((row, column), text) = (cell.get_position(), text_of(cell.get_value()));
        let (line, text) = (u64::from(row) + 1, text.as_bytes().trim_ascii());
        if text.len() > MAX_FIELD_BYTES {
            return Err(Cause::LongField.at(line));
        } else if text.is_empty() || column >= COLUMNS {
            continue;
        }
        if let Some(done) = open.take_if(|row| row.line != line) {
            in_row = 0;
            if !visit(done)? {
                return Ok(());
            }
        }
        (in_row, in_sheet) = (in_row + text.len(), in_sheet + text.len());
        if in_row > MOST_HELD || in_sheet > workbook.most_text {
            let cause = format!(
                "the cells repeat so much text that it passes the limit, which is {} MiB in a row or {MOST_GROWTH} times the file's size; shorten the longest cells",
                MOST_HELD >> 20
            );
            return Err(Cause::Malformed(cause).at(line));
        }
        let cells = &mut open.get_or_insert(Row { line, cells: Vec::new() }).cells;
        cells.resize(cells.len().max(column as usize + 1), Vec::new());
        cells[column as usize] = text.to_vec();
    }
    open.map(visit).transpose().map(drop)
}

fn text_of(cell: &DataRef) -> String {
    match cell {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string().to_uppercase(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::DateTime(time) => time_text(time),
        DataRef::Error(error) => error.to_string(),
    }
}

/// A cell holds days since 1900 or 1904. Under one day it is a time with no date.
fn time_text(time: &ExcelDateTime) -> String {
    const LAST_DAY: f64 = 2_958_466.0;
    let days = time.as_f64();
    if !(0.0..LAST_DAY).contains(&days) {
        return days.to_string();
    } else if time.is_duration() || days < 1.0 {
        let milli = (days * 86_400_000.0).round() as u64;
        return format!(
            "{}:{:02}:{:02}.{:03}",
            milli / 3_600_000,
            milli / 60_000 % 60,
            milli / 1000 % 60,
            milli % 1000
        );
    }
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{milli:03}")
}

fn damaged(error: XlsxError) -> Cause {
    Cause::Malformed(format!(
        "this is not a whole xlsx workbook ({error}); if it is a zip archive, unpack it"
    ))
}
