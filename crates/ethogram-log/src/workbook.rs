//! Excel workbooks.

use std::io::{Cursor, Read};

use calamine::{DataRef, ExcelDateTime, Reader as _, SheetType, SheetVisible, Xlsx, XlsxError};

use crate::chunks::unreadable;
use crate::recall::Known;
use crate::source::Source;
use crate::table::{Layout, Row, SAMPLE_ROWS, find_header, first_full_row};
use crate::{Cause, Error, FileSummary, Format, MAX_FIELD_BYTES, Options, Reader, Reason, Warning};

type Workbook = Xlsx<Cursor<Vec<u8>>>;

pub(crate) fn read(mut source: Source, reader: &mut Reader) -> Result<FileSummary, Error> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes).map_err(unreadable)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let sheet = choose_sheet(&mut workbook, reader.options)?;

    let (sample, skip_lines) = top_rows(&mut workbook, &sheet, reader.options)?;
    let header = find_header(&sample, reader.options).unwrap_or_else(|| first_full_row(&sample));
    let layout = Layout::new(&sample[header..], reader.options)?;
    reader.events.expect(layout.plan())?;
    let mut rows = layout.rows();
    each_row(&mut workbook, &sheet, |row| {
        reader.progress.report("reading")?;
        if row.line > sample[header].line {
            rows.push(row.line, |column| row.cell(column), None)?;
        } else if row.line < sample[header].line {
            let reason = if row.line <= skip_lines { Reason::Skipped } else { Reason::Title };
            reader.events.leave_out(reason, 1, row.line);
        }
        Ok(true)
    })?;
    reader.events.append(rows.into_batch())?;
    if workbook.sheet_names().len() > 1 {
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
    let all = workbook.sheet_names();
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
    let visible = workbook.sheets_metadata().iter().filter(|sheet| {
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
    let mut rows = Vec::new();
    each_row(workbook, sheet, |row| {
        rows.extend((row.line > given).then_some(row));
        Ok(rows.len() < SAMPLE_ROWS)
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
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    let mut open: Option<Row> = None;
    while let Some(cell) = cells.next_cell().map_err(damaged)? {
        let ((row, column), text) = (cell.get_position(), text_of(cell.get_value()));
        let (line, text) = (u64::from(row) + 1, text.as_bytes().trim_ascii());
        if text.len() > MAX_FIELD_BYTES {
            return Err(Cause::LongField.at(line));
        } else if text.is_empty() || column >= COLUMNS {
            continue;
        }
        if let Some(done) = open.take_if(|row| row.line != line)
            && !visit(done)?
        {
            return Ok(());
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
