//! Values for each case that are in no column: whether it does an action, and when it began.

use ethogram_graph::{Column, LocalTime, Observations};
use foldhash::HashMap;
use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};

use crate::time::{is_date, local_readings};
use crate::{Cause, Error};

/// What parts cases into groups, or describes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping<'a> {
    /// A column's name.
    Column(&'a str),
    /// `does:ACTION`, for whether a case does that action.
    Does(&'a str),
    /// `began:day`, `week`, `month`, `quarter` or `year`, for the period in which a case began; or
    /// `began:2024-03-01`, for whether it began before that. `began:` chooses the period.
    Began(&'a str),
}

#[derive(Clone, Copy)]
enum Period {
    Day,
    Week,
    Month,
    Quarter,
    Year,
}

const PERIODS: [(&str, Period); 5] = [
    ("day", Period::Day),
    ("week", Period::Week),
    ("month", Period::Month),
    ("quarter", Period::Quarter),
    ("year", Period::Year),
];

impl<'a> Grouping<'a> {
    /// Any text that is neither of the other two is a column.
    pub fn of(text: &'a str) -> Self {
        match text.trim().split_once(':') {
            Some((word, action)) if word.eq_ignore_ascii_case("does") => Self::Does(action.trim()),
            Some((word, when)) if word.eq_ignore_ascii_case("began") => Self::Began(when.trim()),
            _ => Self::Column(text),
        }
    }

    pub(crate) fn is_column(text: &str) -> bool {
        matches!(Grouping::of(text), Grouping::Column(_))
    }
}

/// Each case's value under a grouping; `None` if that is a column.
pub(crate) fn derived(name: &str, observations: &Observations) -> Result<Option<Column>, Error> {
    Ok(Some(match Grouping::of(name) {
        Grouping::Column(_) => return Ok(None),
        Grouping::Does(action) => {
            let action = observations.actions().find(action)?;
            let action_name = observations.actions().name(action);
            let labels = [format!("without {action_name}"), format!("with {action_name}")];
            Column::new(
                name,
                observations
                    .cases()
                    .map(|case| &labels[usize::from(case.actions.contains(&action))]),
            )
        }
        Grouping::Began(when) => {
            let starts: Option<Vec<LocalTime>> = observations
                .cases()
                .map(|case| observations.local_time(case.events.start))
                .collect();
            let starts = starts.ok_or_else(|| Cause::PeriodsWithoutDates(name.into()))?;
            let period = PERIODS.iter().find(|(word, _)| when.eq_ignore_ascii_case(word));
            if period.is_some() || when.is_empty() {
                let days: Vec<_> = starts.into_iter().map(|start| day_of(start.0)).collect();
                return Ok(Some(in_periods(name, &days, period.map(|own| own.1))));
            }
            // A month stands for its first day.
            let cut = LocalTime::parse(when, observations.utc_offset(0))
                .or_else(|_| LocalTime::parse(&format!("{when}-01"), 0));
            let cut = cut.map_err(|_| Cause::NotAPeriod(when.into()))?;
            let labels = [format!("before {when}"), format!("from {when}")];
            Column::new(name, starts.iter().map(|&start| &labels[usize::from(start >= cut)]))
        }
    }))
}

/// A column of dates in periods, since single times would each be a group. Any other stays as it is.
pub(crate) fn with_dates_in_periods(column: Column) -> Column {
    let filled = || column.values().iter().filter(|value| !Column::is_missing(value));
    if !Grouping::is_column(column.name())
        || filled().next().is_none()
        || !filled().all(|value| is_date(value.as_bytes()))
    {
        return column;
    }
    let days = |order: usize| -> Option<Vec<Option<Date>>> {
        let day = |value: &str| {
            local_readings(value.as_bytes()).map_or(Some(None), |both| both[order].map(day_of))
        };
        column.values().iter().map(day).collect()
    };
    let days = match (days(0), days(1)) {
        (Some(one), Some(other)) if one != other => return column,
        (Some(days), _) | (_, Some(days)) => days,
        (None, None) => return column,
    };
    let of_cases: Vec<_> = column.codes().iter().map(|&code| days[code as usize]).collect();
    in_periods(column.name(), &of_cases, None)
}

/// Values that differ only in letter case become the commonest of them.
pub(crate) fn with_one_spelling(column: Column) -> Column {
    let mut counts = vec![0usize; column.values().len()];
    column.codes().iter().for_each(|&code| counts[code as usize] += 1);
    let mut commonest = HashMap::<String, (usize, &str)>::default();
    for (value, count) in column.values().iter().zip(counts) {
        let best = commonest.entry(value.to_lowercase()).or_default();
        *best = (*best).max((count, value));
    }
    let spellings: Vec<&str> =
        column.values().iter().map(|value| commonest[&value.to_lowercase()].1).collect();
    Column::new(column.name(), column.codes().iter().map(|&code| spellings[code as usize]))
}

fn day_of(local_nanoseconds: i64) -> Option<Date> {
    Some(
        jiff::tz::Offset::UTC
            .to_datetime(Timestamp::from_nanosecond(local_nanoseconds.into()).ok()?)
            .date(),
    )
}

/// By default, in the shortest period of which there are few enough to read.
fn in_periods(name: &str, days: &[Option<Date>], period: Option<Period>) -> Column {
    const MOST: usize = 8;
    let distinct: foldhash::HashSet<Date> = days.iter().flatten().copied().collect();
    let are_few = |period: &Period| {
        distinct.iter().map(|&day| period.label(day)).collect::<foldhash::HashSet<_>>().len()
            <= MOST
    };
    let period = period
        .or_else(|| PERIODS.map(|own| own.1).into_iter().find(are_few))
        .unwrap_or(Period::Year);
    let labels: HashMap<Date, String> =
        distinct.iter().map(|&day| (day, period.label(day))).collect();
    Column::new(name, days.iter().map(|day| day.map_or("", |day| &labels[&day])))
}

impl Period {
    /// Labels sort as their periods do.
    fn label(self, day: Date) -> String {
        match self {
            Self::Day => day.to_string(),
            Self::Week => format!(
                "week of {}",
                day.saturating_sub(day.weekday().to_monday_zero_offset().days())
            ),
            Self::Month => format!("{}-{:02}", day.year(), day.month()),
            Self::Quarter => format!("{}-Q{}", day.year(), (day.month() + 2) / 3),
            Self::Year => day.year().to_string(),
        }
    }
}
