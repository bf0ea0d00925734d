use std::fmt::Write as _;
use std::io::{self, Write};
use std::ops::Range;

use ethogram_graph::Observations;
use jiff::Timestamp;
use jiff::tz::Offset;
use rayon::prelude::*;

use crate::spreadsheet::needs_guard;

/// Writes CSV in which text stays text: a cell that a spreadsheet would run as a formula gets a
/// `'` in front, which this crate's reader takes off again.
pub struct CsvWriter<W: Write> {
    csv: csv::Writer<W>,
    scratch: String,
}

impl<W: Write> CsvWriter<W> {
    /// A buffered writer to `out`.
    pub fn new(out: W) -> Self {
        let csv =
            csv::WriterBuilder::new().flexible(true).buffer_capacity(1 << 16).from_writer(out);
        Self { csv, scratch: String::new() }
    }

    /// Writes a whole row.
    pub fn row<S: AsRef<str>>(&mut self, cells: impl IntoIterator<Item = S>) -> io::Result<()> {
        cells.into_iter().try_for_each(|cell| self.text(cell.as_ref()))?;
        self.end_row()
    }

    /// Writes a cell of text.
    pub fn text(&mut self, text: &str) -> io::Result<()> {
        if needs_guard(text.as_bytes()) {
            return self.value(format_args!("'{text}"));
        }
        self.csv.write_field(text).map_err(into_io)
    }

    /// Writes a cell that does not come from a user, such as a number.
    pub fn value(&mut self, value: impl std::fmt::Display) -> io::Result<()> {
        self.scratch.clear();
        write!(self.scratch, "{value}").map_err(io::Error::other)?;
        self.csv.write_field(&self.scratch).map_err(into_io)
    }

    /// Writes a number to six decimals, without trailing zeros.
    pub fn number(&mut self, value: f64) -> io::Result<()> {
        let millionths = (value * 1e6).round();
        if !(0.0..1e15).contains(&millionths) {
            return self.value(millionths / 1e6 + 0.0);
        }
        // Whole numbers print several times faster.
        self.scratch.clear();
        let millionths = millionths as u64;
        write!(self.scratch, "{}.{:06}", millionths / 1_000_000, millionths % 1_000_000)
            .map_err(io::Error::other)?;
        self.csv
            .write_field(self.scratch.trim_end_matches('0').trim_end_matches('.'))
            .map_err(into_io)
    }

    /// The same with a decimal point in any case, for readers that guess a column's type from its first rows.
    pub fn real(&mut self, value: f64) -> io::Result<()> {
        let rounded = value.round();
        if (value - rounded).abs() < 5e-7 {
            self.value(format_args!("{}.0", rounded as i64))
        } else {
            self.number(value)
        }
    }

    /// Writes nanoseconds since 1970 as the local time so many minutes ahead of UTC.
    fn time(&mut self, nanoseconds: i64, utc_offset: i16) -> io::Result<()> {
        let time = Timestamp::from_nanosecond(nanoseconds.into()).map_err(io::Error::other)?;
        match Offset::from_seconds(60 * i32::from(utc_offset)) {
            Ok(offset) if utc_offset != 0 => self.value(time.display_with_offset(offset)),
            _ => self.value(time),
        }
    }

    /// Ends the row.
    pub fn end_row(&mut self) -> io::Result<()> {
        self.csv.write_record(None::<&[u8]>).map_err(into_io)
    }

    /// Writes what is buffered.
    pub fn finish(mut self) -> io::Result<()> {
        self.csv.flush()
    }
}

/// Writes a header, and then the rows that `rows` makes for each case. They are made on all threads.
pub fn write_cases<S: AsRef<str>>(
    observations: &Observations,
    header: impl IntoIterator<Item = S>,
    mut out: impl Write,
    rows: impl Fn(usize, &mut CsvWriter<&mut Vec<u8>>) -> io::Result<()> + Sync,
) -> io::Result<()> {
    write_header(header, &mut out)?;
    write_rows(observations, out, rows)
}

fn write_header<S: AsRef<str>>(
    header: impl IntoIterator<Item = S>,
    out: impl Write,
) -> io::Result<()> {
    let mut csv = CsvWriter::new(out);
    csv.row(header).and_then(|()| csv.finish())
}

fn write_rows(
    observations: &Observations,
    mut out: impl Write,
    rows: impl Fn(usize, &mut CsvWriter<&mut Vec<u8>>) -> io::Result<()> + Sync,
) -> io::Result<()> {
    const EVENTS_A_PART: usize = 1 << 14;
    let cases = observations.case_count();
    let part = EVENTS_A_PART * cases / observations.event_count().max(1) + 1;
    let parts: Vec<_> =
        (0..cases).step_by(part).map(|first| first..cases.min(first + part)).collect();
    let text = |cases: &Range<usize>| {
        let mut text = Vec::new();
        let mut csv = CsvWriter::new(&mut text);
        cases.clone().try_for_each(|case| rows(case, &mut csv)).and_then(|()| csv.finish())?;
        Ok(text)
    };
    for round in parts.chunks(4 * rayon::current_num_threads()) {
        let texts: Vec<Vec<u8>> = round.par_iter().map(text).collect::<io::Result<_>>()?;
        texts.iter().try_for_each(|text| out.write_all(text))?;
    }
    out.flush()
}

/// Keeps the error's kind, so that a closed pipe can be told from a full disk.
fn into_io(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

/// Writes a `case,action` table, with `type`, `time` and `end` columns if there are labels, times and
/// durations, and then the context columns.
pub fn write_table(observations: &Observations, mut out: impl Write) -> io::Result<()> {
    let (labels, times) = (observations.labels(), observations.times());
    let end = times.and(observations.durations()).and(Some("end"));
    let header =
        [Some("case"), Some("action"), labels.and(Some("type")), times.and(Some("time")), end];
    let context = observations.context();
    let header = header.into_iter().flatten().chain(context.iter().map(|column| column.name()));
    write_header(header, &mut out)?;
    append_table(observations, out)
}

/// The same without the header, for more cases of one table.
pub fn append_table(observations: &Observations, out: impl Write) -> io::Result<()> {
    let (labels, times, context) =
        (observations.labels(), observations.times(), observations.context());
    write_rows(observations, out, |index, csv| {
        let case = observations.case(index);
        for (&action, event) in case.actions.iter().zip(case.events) {
            csv.text(case.id)?;
            csv.text(observations.actions().name(action))?;
            if let Some(labels) = labels {
                csv.text(labels.value(index))?;
            }
            if let Some(times) = times {
                let end =
                    observations.durations().map(|all| times[event].saturating_add(all[event]));
                for time in [times[event]].into_iter().chain(end) {
                    csv.time(time, observations.utc_offset(event))?;
                }
            }
            context.iter().try_for_each(|column| csv.text(column.value(event)))?;
            csv.end_row()?;
        }
        Ok(())
    })
}

/// Writes one sequence a line between markers, as the MAGIC CLASS paper does: `start1,walk,end`.
/// The number stands for the case's label, counted in sorted order from 1.
pub fn write_lines(observations: &Observations, out: impl Write) -> io::Result<()> {
    let starts = observations.labels().map(|labels| {
        let values = labels.values();
        let rank = |label: &str| values.iter().filter(|other| *other <= label).count();
        (
            labels.codes(),
            values.iter().map(|label| format!("start{}", rank(label))).collect::<Vec<_>>(),
        )
    });
    let mut csv = CsvWriter::new(out);
    for (index, case) in observations.cases().enumerate() {
        let start = starts.as_ref().map_or("start", |(codes, names)| &names[codes[index] as usize]);
        let actions = case.actions.iter().map(|&action| observations.actions().name(action));
        csv.row([start].into_iter().chain(actions).chain(["end"]))?;
    }
    csv.finish()
}

#[cfg(test)]
proptest::proptest! {
    #[test]
    fn a_number_is_written_as_its_rounded_value_prints(value in -5.0..500.0f64, digits in 0..9i32) {
        let value = (value * 10f64.powi(digits)).round() / 10f64.powi(digits);
        let mut text = Vec::new();
        let mut csv = CsvWriter::new(&mut text);
        csv.number(value).and_then(|()| csv.finish()).unwrap();
        proptest::prop_assert_eq!(String::from_utf8(text).unwrap(), ((value * 1e6).round() / 1e6 + 0.0).to_string());
    }
}
