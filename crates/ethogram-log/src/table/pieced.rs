//! Times that one column does not give whole: they go on in others, or start again at each part of a case.

use super::Row;
use super::moment::Moment;
use super::order::Events;
use crate::time;
use crate::{Cause, Error};

impl Events<'_> {
    /// The columns of a time that is spread over several, if the one that was guessed is part of that.
    pub(super) fn spread(&self, guessed: &Moment) -> Option<Vec<usize>> {
        let Self { sample, cases, free } = self;
        let named =
            |names: &str| free.iter().copied().find(|&column| sample.name(column).is(names));
        let numbers = |names: &[&str]| -> Option<Vec<usize>> {
            let all = names.iter().map(|names| named(names));
            all.map(|column| column.filter(|&column| sample.mostly(column, time::is_number)))
                .collect()
        };
        let mut columns = guessed.columns();
        if let Some(date) =
            numbers(&["year", "month", "day"]).filter(|date| columns.contains(&date[2]))
        {
            columns = date;
        }
        let whole_days = columns.len() == 3 || sample.mostly(columns[0], time::is_day);
        if let Some(clock) = numbers(&["hour", "minute min"]).filter(|_| whole_days) {
            columns.retain(|column| !clock.contains(column));
            columns.extend(clock.into_iter().chain(numbers(&["second sec"]).into_iter().flatten()));
        }
        let on_twelve_hours = || {
            let mut clocks = sample.values(guessed.finest());
            clocks.all(|cell| !cell.ends_with(b"M") && !cell.ends_with(b"m"))
                && guessed.keys(cases).concat().into_iter().flatten().all(|time| {
                    (time::DAY / 24..13 * time::DAY / 24).contains(&time.rem_euclid(time::DAY))
                })
        };
        columns.extend(
            free.iter()
                .find(|&&column| sample.mostly(column, time::is_half_of_day) && on_twelve_hours()),
        );
        (columns != guessed.columns()).then_some(columns)
    }

    /// Refuses a time with no dates that falls wherever another column changes, and nowhere else.
    /// That column numbers the periods of a case, or tells cases apart.
    pub(super) fn check_restarts(&self, time: &Moment) -> Result<(), Error> {
        let Self { sample, cases, free } = self;
        let keys = time.keys(cases);
        let pairs = || {
            cases.iter().zip(&keys).flat_map(|(rows, keys)| rows.windows(2).zip(keys.windows(2)))
        };
        let falls = pairs().filter(|(_, keys)| keys[1] < keys[0]).count();
        let explains = |&&column: &&usize| {
            let changes = |rows: &[&Row]| rows[0].cell(column) != rows[1].cell(column);
            !time.columns().contains(&column)
                && pairs().all(|(rows, keys)| changes(rows) == (keys[1] < keys[0]))
        };
        let in_runs = falls > 0 && 3 * falls <= pairs().count();
        let Some(&part) =
            free.iter().filter(|_| in_runs && !time.spelling.has_dates()).find(explains)
        else {
            return Ok(());
        };
        let [time, part] = [time.finest(), part].map(|column| sample.header.names[column].clone());
        Err(sample.header.fault(Cause::TimeRestarts { time, part }))
    }
}
