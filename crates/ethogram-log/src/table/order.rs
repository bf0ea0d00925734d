//! Chooses the column that orders a table's events.

use foldhash::HashMap;

use super::Row;
use super::header::{Header, Names};
use crate::time::{self, Spelling};
use crate::{Cause, Error, Options, Order, Role};

const STARTS: Names =
    &["starttimestamp starttime startdatetime startedat timestampstart start begin", "startdate"];
const TIMES: Names = &[
    "timetimestamp",
    "timestamp eventtimestamp eventtime datetime eventdatetime activitytime occurredat",
    "time ts",
    "completetimestamp completetime completedat complete endtimestamp endtime endedat timestampend end",
    "date eventdate enddate day",
];
/// These count only as epoch numbers; as dates they are found like any other column of dates.
const CREATED: Names = &["createdat created createdtime createtime loggedat receivedat"];
const DATES: Names = &["date eventdate startdate day"];
const STEPS: Names =
    &["step stepnumber stepindex seq sequencenumber eventindex eventorder turn tick frame sorting"];

/// The time of an event: one column, or a date column and a clock column.
pub(super) struct Timing {
    pub(super) columns: Vec<usize>,
    pub(super) spelling: Spelling,
}

impl Timing {
    /// `None` keeps the order of the file.
    pub(super) fn find(
        header: &Header,
        rows: &[Row],
        case: &[usize],
        action: usize,
        options: &Options,
    ) -> Result<Option<Self>, Error> {
        let table = Table { header, rows, case, action };
        let recalled = options.recalled();
        let holds_times =
            |&column: &usize| table.all(column, |cell| cell.iter().any(u8::is_ascii_digit));
        let recalled_columns =
            header.present(&recalled.time).filter(|columns| columns.iter().all(holds_times));
        let mut columns = match (&options.time, recalled_columns) {
            (Some(Order::By(given)), _) => header.all_named(given)?,
            (_, Some(columns)) => columns,
            _ => table.guess()?.into_iter().collect(),
        };
        if let [clock] = columns[..]
            && table.all(clock, time::is_clock)
        {
            let named =
                header.best(DATES).into_iter().filter(|&column| table.all(column, time::is_date));
            let days = header
                .best(DATES)
                .into_iter()
                .find(|&column| !table.all(column, time::is_date) && table.varies(column));
            if let Some(days) = days {
                let [days, clock] = [days, clock].map(|column| header.names[column].clone());
                return Err(header.fault(Cause::DaysWithoutDates { days, clock }));
            }
            let dates = Some(named.collect::<Vec<_>>()).filter(|dates| !dates.is_empty());
            columns.splice(..0, header.only(&dates.unwrap_or_else(|| table.dated()), Role::Time)?);
        }
        if columns.is_empty() {
            return match options.time_format {
                Some(_) => Err(header.fault(Cause::FormatWithoutTime)),
                None => Ok(None),
            };
        }
        let joined =
            |row: &Row| joined(&columns, |column| row.cell(column), &mut Vec::new()).to_vec();
        let values: Vec<Vec<u8>> = table.events().map(joined).collect();
        // Any number fits `%s`, so it holds only for the column that it was given for.
        let same_columns = options
            .remembered
            .as_ref()
            .and_then(|earlier| header.present(&earlier.time))
            .is_some_and(|earlier| earlier == columns);
        let recalled_format = recalled
            .time_format
            .as_deref()
            .filter(|&format| (same_columns || format != "%s") && Spelling::suits(format, &values));
        let spelling = Spelling::of(&values, options.time_format.as_deref().or(recalled_format));
        Ok(Some(Self { columns, spelling }))
    }
}

/// The text of a row's time. Spreadsheets and data frames store a date with a midnight of its own.
#[inline]
pub(super) fn joined<'j, 'r: 'j>(
    columns: &[usize],
    cell: impl Fn(usize) -> &'r [u8],
    buffer: &'j mut Vec<u8>,
) -> &'j [u8] {
    let without_midnight = |column: usize| {
        let text = cell(column);
        let midnight = text.windows(6).position(|part| matches!(part, b"T00:00" | b" 00:00"));
        &text[..midnight.filter(|_| Some(&column) != columns.last()).unwrap_or(text.len())]
    };
    if let [only] = columns {
        return cell(*only);
    }
    buffer.clear();
    for &column in columns {
        buffer.extend_from_slice(without_midnight(column));
        buffer.push(b' ');
    }
    buffer.pop();
    buffer
}

struct Table<'a> {
    header: &'a Header,
    rows: &'a [Row],
    case: &'a [usize],
    action: usize,
}

impl Table<'_> {
    fn guess(&self) -> Result<Option<usize>, Error> {
        let filled = |names| {
            let mut columns = self.header.best(names);
            columns.retain(|&column| {
                self.events().any(|row| row.cell(column).iter().any(u8::is_ascii_digit))
            });
            columns
        };
        let (starts, mut times) = (filled(STARTS), filled(TIMES));
        // A start that never changes within a case is the case's, not the event's.
        let of_case =
            |&start: &usize| !self.varies(start) && times.iter().any(|&time| self.varies(time));
        // Nor is one that is coarser than the event's own time, or no date beside one that is.
        let exact = |&time: &usize| {
            !self.all(time, time::is_day)
                && (self.all(time, time::is_instant) || self.all(time, time::is_clock))
        };
        let coarse = |start: &usize| !exact(start) && times.iter().any(exact);
        if !starts.is_empty() && !starts.iter().all(|start| of_case(start) || coarse(start)) {
            return self.header.only(&starts, Role::Time);
        }
        let steps: Vec<usize> = self
            .header
            .best(STEPS)
            .into_iter()
            .filter(|&column| self.all(column, time::is_number))
            .collect();
        if times.is_empty() && steps.is_empty() {
            times = self.dated();
            if times.iter().any(|&column| self.varies(column)) || times.len() > 1 {
                times.retain(|&column| self.varies(column));
            }
        }
        if times.is_empty() && steps.is_empty() {
            times = filled(CREATED);
            let of_event = |column| self.varies(column) || self.successive().next().is_none();
            times.retain(|&column| self.all(column, time::is_instant) && of_event(column));
        }
        // Whole days need the clock column beside them, which a duration is not.
        if times.iter().all(|&column| self.all(column, time::is_day)) && !times.is_empty() {
            let clocks = self.others(time::is_clock);
            let named_so = |name: &str| {
                ["time", "clock", "hour", "zeit", "heure", "hora", "tijd"]
                    .iter()
                    .any(|word| name.contains(word))
                    && !name.contains("wait")
            };
            let clocks = clocks
                .into_iter()
                .filter(|&column| named_so(&self.header.names[column].to_lowercase()));
            times = Some(clocks.collect::<Vec<_>>())
                .filter(|clocks| !clocks.is_empty())
                .unwrap_or(times);
        }
        if let ([day], [step]) = (&times[..], &steps[..])
            && self.all(*day, time::is_day)
            && !self.keeps_steps(*day, *step)
        {
            let [days, steps] = [*day, *step].map(|column| self.header.names[column].clone());
            return Err(self.header.fault(Cause::DaysOrSteps { days, steps }));
        }
        self.header.only(if times.is_empty() { &steps } else { &times }, Role::Time)
    }

    /// Whether the sample shows that the events of a day stand in the order of their steps.
    fn keeps_steps(&self, day: usize, step: usize) -> bool {
        let number = |row: &Row| str::from_utf8(row.cell(step)).ok()?.parse::<f64>().ok();
        let mut same_day = self.successive().filter(|(a, b)| a.cell(day) == b.cell(day));
        self.successive().next().is_some() && same_day.all(|(a, b)| number(a) <= number(b))
    }

    /// Each event of the sample, after the one before it in its case.
    fn successive(&self) -> impl Iterator<Item = (&Row, &Row)> {
        let mut last = HashMap::default();
        self.events().filter_map(move |row| {
            let case: Vec<_> = self.case.iter().map(|&part| row.cell(part)).collect();
            Some((last.insert(case, row)?, row))
        })
    }

    /// The sample's rows that are events.
    fn events(&self) -> impl Iterator<Item = &Row> {
        let name = self.header.names[self.action].as_bytes();
        self.rows.iter().filter(move |row| ![name, b""].contains(&row.cell(self.action)))
    }

    /// Whether a column has values, and nearly all pass the test. The rest are reported when read.
    fn all(&self, column: usize, test: fn(&[u8]) -> bool) -> bool {
        let passing = self.events().filter(|row| test(row.cell(column))).count();
        passing > 0 && 3 * passing >= 2 * self.events().count()
    }

    fn dated(&self) -> Vec<usize> {
        self.others(time::is_date)
    }

    fn others(&self, test: fn(&[u8]) -> bool) -> Vec<usize> {
        let free = |column: &usize| *column != self.action && !self.case.contains(column);
        (0..self.header.names.len()).filter(free).filter(|&column| self.all(column, test)).collect()
    }

    /// Whether the column differs between two events of some case.
    fn varies(&self, column: usize) -> bool {
        self.successive().any(|(a, b)| a.cell(column) != b.cell(column))
    }
}
