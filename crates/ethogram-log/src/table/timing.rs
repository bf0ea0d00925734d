//! When a table's events start and end: as given, else as remembered, else by score.

use super::choice::Score;
use super::header::parted;
use super::moment::{Moment, texts};
use super::names::Timely;
use super::order::Events;
use super::sample::is_missing;
use crate::time::{self, Meaning, SECOND, Spelling};
use crate::{Cause, Error, Options, Order, Role};

pub(super) struct Timing {
    pub(super) start: Moment,
    /// The columns that order events with the same time, and their spellings.
    pub(super) ties: Vec<(usize, Spelling)>,
    pub(super) end: Option<Moment>,
    /// The format that was given or remembered.
    pub(super) format: Option<String>,
}

impl Timing {
    /// `None` keeps the order of the file. `timed_stages` says that rows start and stop actions.
    pub(super) fn find(
        events: &Events,
        timed_stages: bool,
        options: &Options,
    ) -> Result<Option<Self>, Error> {
        let (sample, header, recalled) = (events.sample, events.sample.header, options.recalled());
        let holds_times =
            |&column: &usize| sample.mostly(column, |cell| cell.iter().any(u8::is_ascii_digit));
        let recalled_columns =
            header.present(&recalled.time).filter(|columns| holds_times(&columns[0]));
        let (start, ties) = match (&options.time, recalled_columns) {
            (Some(Order::By(given)), _) => part(events, &header.all_named(given)?, Role::Time)?,
            (_, Some(columns)) => part(events, &columns, Role::Time)?,
            _ => match events.guess()? {
                Some((start, ties)) => match events.spread(&start) {
                    Some(columns) => part(events, &columns, Role::Time)?,
                    None => events.check_restarts(&start).map(|()| (start, ties))?,
                },
                None if options.time_format.is_some() => {
                    return Err(header.fault(Cause::FormatWithoutTime));
                }
                None => return Ok(None),
            },
        };

        // Any number fits `%s`, so it holds only for the column that it was given for.
        let all = [start.columns(), ties.clone()].concat();
        let earlier = options.remembered.as_ref().and_then(|earlier| header.present(&earlier.time));
        let fitting = |format: &str| {
            (1..=all.len()).rfind(|&parts| Spelling::suits(format, &texts(sample, &all[..parts])))
        };
        let is_suited = |format: &String| {
            (earlier.as_ref() == Some(&all) || format != "%s") && fitting(format).is_some()
        };
        let format = options.time_format.clone().or(recalled.time_format.filter(is_suited));
        let (mut start, ties) = match format.as_deref() {
            Some(format) => {
                let (parts, ties) = all.split_at(fitting(format).unwrap_or(start.columns().len()));
                // The format may spell only the date.
                let clock = start.clock.filter(|(clock, _)| ties.first() == Some(clock));
                (
                    Moment { clock, ..Moment::of(sample, parts, Some(format)) },
                    ties[usize::from(clock.is_some())..].to_vec(),
                )
            }
            None => (start, ties),
        };
        // Programs for coding behavior give the time in the recording as seconds.
        let is_time =
            sample.name(start.finest()).timely().is_some_and(|timely| timely < Timely::Date);
        if timed_stages
            && is_time
            && sample
                .values(start.finest())
                .any(|cell| cell.contains(&b'.') || cell.contains(&b','))
        {
            start.spelling = start.spelling.in_units(Some(SECOND));
        }
        let tie = |column: usize| match texts(sample, &[column]) {
            values if values.iter().all(|value| time::is_number(value)) => {
                (column, Spelling::steps(&values))
            }
            values => (column, Spelling::of(&values, None)),
        };
        let mut timing =
            Self { start, ties: ties.into_iter().map(tie).collect(), end: None, format };
        timing.end = timing.find_end(events, options)?;
        Ok(Some(timing))
    }

    /// The columns that order the events.
    pub(super) fn columns(&self) -> Vec<usize> {
        self.start
            .columns()
            .into_iter()
            .chain(self.ties.iter().map(|&(column, _)| column))
            .collect()
    }

    fn find_end(&self, events: &Events, options: &Options) -> Result<Option<Moment>, Error> {
        let (sample, header) = (events.sample, events.sample.header);
        let like_start = |columns: &[usize]| {
            let (end, _) = part(events, columns, Role::End)?;
            let whole = self.format.is_some() && self.start.clock.is_none();
            let parts = if whole { end.columns() } else { end.parts.clone() };
            let clock = end.clock.filter(|_| !whole);
            let own = end.spelling.is_numbers() == self.start.spelling.is_numbers();
            let spelling = if own && self.format.is_none() && !end.spelling.is_numbers() {
                end.spelling
            } else {
                self.start.spelling.clone()
            };
            Ok::<_, Error>(Moment { parts, clock, spelling })
        };
        let has_waits = self.start.spelling.meaning() != Meaning::Steps;
        match options.end.as_deref() {
            Some("none") => return Ok(None),
            Some(_) if !has_waits => return Err(header.fault(Cause::EndWithoutTimes)),
            Some(given) => return like_start(&header.all_named(&parted(Some(given)))?).map(Some),
            None if !has_waits => return Ok(None),
            None => {}
        }
        let starts = self.start.keys(events.cases).concat();
        let judged = |end: &Moment| -> Score<()> {
            let rows = || events.cases.iter().flatten();
            let filled = rows().filter(|row| !is_missing(row.cell(end.finest()))).count();
            let ends = end.keys(events.cases);
            let spans: Vec<_> = starts
                .iter()
                .zip(ends.concat())
                .filter_map(|(start, end)| start.zip(end))
                .collect();
            let is_constant = |keys: &Vec<Option<i64>>| keys.iter().all(|key| *key == keys[0]);
            let same_kind = end.spelling.has_dates() == self.start.spelling.has_dates();
            if 3 * spans.len() < 2 * filled || !same_kind || (filled == 0 && sample.whole) {
                Err("it does not hold times like the start's")
            } else if 4 * spans.iter().filter(|(start, end)| end < start).count() > spans.len() {
                Err("it is often before the start")
            } else if filled > 0
                && ends.iter().all(is_constant)
                && ends.iter().any(|keys| keys.len() > 1)
            {
                Err("it never changes within a case")
            } else {
                Ok(())
            }
        };
        let recalled = options.recalled().end;
        if recalled.as_deref() == Some("none") {
            return Ok(None);
        }
        if let Some(columns) = header.present(&parted(recalled.as_deref())) {
            return Ok(Some(like_start(&columns)?)
                .filter(|end| end.spelling.has_dates() == self.start.spelling.has_dates()));
        }
        let used = self.columns();
        let (mut ends, mut scores) = (Vec::new(), Vec::new());
        for &column in events
            .free
            .iter()
            .filter(|&&column| sample.name(column).is_end() && !used.contains(&column))
        {
            let end = like_start(&[column])?;
            scores.push((column, judged(&end).map(|()| sample.mostly(column, time::is_day))));
            ends.push(end);
        }
        let best = sample.choices.best(header, Role::End, &scores, |_, _| true)?;
        Ok(ends
            .into_iter()
            .zip(scores)
            .find(|(_, (column, _))| Some(*column) == best)
            .map(|(end, _)| end))
    }
}

/// Parts named columns into a time and those that break its ties.
fn part(events: &Events, columns: &[usize], role: Role) -> Result<(Moment, Vec<usize>), Error> {
    let sample = events.sample;
    let is_step =
        |column: usize| matches!(sample.name(column).timely(), Some(Timely::Step | Timely::Index));
    if let [day, clock, ties @ ..] = columns
        && ties.first().is_none_or(|&next| !sample.mostly(next, time::is_half_of_day))
        && sample.mostly(*day, |cell| time::is_day(cell) || sample.mostly(*clock, time::is_clock))
        && let Some(moment) = Moment::on_day(sample, *day, *clock, sample.name(*clock).is_clock())
    {
        return Ok((moment, ties.to_vec()));
    }
    let is_date = |&parts: &usize| {
        let values = texts(sample, &columns[..parts]);
        !is_step(columns[parts - 1])
            && 2 * values.iter().filter(|value| time::is_date(value)).count() > values.len()
    };
    let (parts, ties) = columns.split_at((2..=columns.len()).rfind(is_date).unwrap_or(1));
    let free: Vec<usize> =
        events.free.iter().copied().filter(|column| !ties.contains(column)).collect();
    let dated = match parts {
        [clock] => Events { free: &free, ..*events }.dated(*clock, role)?,
        _ => None,
    };
    Ok((dated.unwrap_or_else(|| Moment::of(sample, parts, None)), ties.to_vec()))
}
