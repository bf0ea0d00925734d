//! Timing rules, calendars and arrivals in words.

use std::fmt;

use ethogram_graph::{Arrivals, Calendar, TimeRule, Timed, Timing, Waits};

use crate::sentences::{listed, opening};
use crate::words::number;
use crate::{InWords, wait_in_words};

/// The days of the week, from Monday.
pub const DAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

/// What is timed: `the wait from triage to lab`.
impl fmt::Display for InWords<'_, Timing> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.of {
            Timed::Wait { from, to } => write!(out, "the wait from {from} to {to}"),
            Timed::Duration(action) => write!(out, "the duration of {action}"),
        }?;
        if self.from_arrival {
            write!(out, ", with days and calendar times counted from the arrival")?;
        }
        let minutes = self.batch_at.map(|seconds| (seconds / 60.0).round() as u32);
        minutes.map_or(Ok(()), |own| {
            write!(out, ", with a daily batch at {}:{:02}", own / 60 % 24, own % 60)
        })
    }
}

/// `if admit was done: 70% about 22 h by the calendar (15 h to 2 days), 30% exactly 24 h`.
impl fmt::Display for InWords<'_, TimeRule> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", opening(&self.when), self.times())
    }
}

impl InWords<'_, TimeRule> {
    /// Without its conditions.
    pub(crate) fn times(&self) -> String {
        const SHOWN_FROM: f64 = 0.05;
        let total = self.weight();
        let spread = |waits: &Waits, how: &str| {
            let sorted = sorted(waits);
            let [low, median, high] =
                [0.1, 0.5, 0.9].map(|share| wait_in_words(sorted.quantile(share).unwrap_or(0.0)));
            let range = if low == high { String::new() } else { format!(" ({low} to {high})") };
            (
                waits.total(),
                if high == "0 s" {
                    "no time".into()
                } else {
                    format!("about {median}{how}{range}")
                },
            )
        };
        // A clock that shows only minutes gives many exact times, which say nothing one by one.
        let (timers, others): (Vec<_>, Vec<_>) =
            self.exact.0.iter().partition(|(_, weight)| *weight >= 0.25 * total);
        let mut parts: Vec<(f64, String)> = timers
            .into_iter()
            .map(|(seconds, weight)| (weight, format!("exactly {}", exactly(seconds))))
            .collect();
        parts.push(spread(&Waits([others, self.seconds.0.clone()].concat()), ""));
        parts.push(spread(&self.calendar, " by the calendar"));
        let runs = sorted(&self.batch).quantile(0.5).unwrap_or(1.0);
        let batch =
            if runs > 1.0 { format!("about {runs} days later") } else { "at its next run".into() };
        parts.push((self.batch.total(), format!("in the daily batch {batch}")));
        let done = 100.0 * sorted(&self.overlap).quantile(0.5).unwrap_or(0.0);
        let overlap = if done > 0.0 {
            format!("about {done:.0}% of the way through it")
        } else {
            "from its start".into()
        };
        parts.push((self.overlap.total(), format!("during other work, {overlap}")));
        parts.retain(|(weight, _)| *weight > 0.0 && *weight >= SHOWN_FROM * total);
        parts.sort_by(|a, b| b.0.total_cmp(&a.0));
        let part = |(weight, text): &(f64, String)| match *weight < total {
            true => format!("{:.0}% {text}", 100.0 * weight / total),
            false => text.clone(),
        };
        parts.iter().map(part).collect::<Vec<_>>().join(", ")
    }
}

fn sorted(waits: &Waits) -> Waits {
    let mut sorted = waits.clone();
    sorted.0.sort_by(|a, b| a.0.total_cmp(&b.0));
    sorted
}

/// In the largest unit of which it is a whole number.
pub(crate) fn exactly(seconds: f64) -> String {
    let units = [(86_400.0, 2.0, "days"), (3600.0, 1.0, "h"), (60.0, 1.0, "min")];
    let whole =
        units.into_iter().find(|(unit, least, _)| seconds >= least * unit && seconds % unit == 0.0);
    match whole {
        Some((unit, _, name)) => format!("{} {name}", seconds / unit),
        None if seconds < 7200.0 => format!("{seconds} s"),
        None => wait_in_words(seconds),
    }
}

/// `scan and give: 92% Mon to Fri from 8:00 to 17:00`.
impl fmt::Display for InWords<'_, Calendar> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |action: &Option<String>| action.clone().unwrap_or("arrivals".into());
        let week = &self.hours.0;
        let days = busiest(&week.map(|day| day.iter().sum()));
        let hours = busiest(&std::array::from_fn::<f64, 24, _>(|hour| {
            week.iter().map(|day| day[hour]).sum()
        }));
        let within: f64 =
            days.iter().flat_map(|&day| hours.iter().map(move |&hour| week[day][hour])).sum();
        let share = 100.0 * within / week.as_flattened().iter().sum::<f64>();
        write!(
            out,
            "{}: {share:.0}% ",
            listed(
                &self
                    .actions
                    .iter()
                    .map(name)
                    .chain(self.edges.iter().map(|(from, to)| format!("{to} after {from}")))
                    .collect::<Vec<_>>(),
                "and"
            )
        )?;
        match days[..] {
            [only] => write!(out, "on {}", DAYS[only])?,
            [first, .., last] if days.len() < DAYS.len() => {
                write!(out, "{} to {}", DAYS[first], DAYS[last])?
            }
            _ => write!(out, "on any day")?,
        }
        match hours[..] {
            [only] if self.on_the_hour.contains(&(only as u8)) => write!(out, " at {only}:00"),
            _ if hours.len() == 24 => write!(out, " at any hour"),
            _ => write!(out, " from {}:00 to {}:00", hours[0], hours[hours.len() - 1] + 1),
        }
    }
}

/// The shortest run, which may wrap round, that holds 95% of the weight.
fn busiest(weights: &[f64]) -> Vec<usize> {
    let count = weights.len();
    let run = |length: usize, first: usize| (first..first + length).map(move |place| place % count);
    let held = |length, first| run(length, first).map(|place| weights[place]).sum::<f64>();
    let best = |length| {
        let first =
            (0..count).rev().max_by(|&a, &b| held(length, a).total_cmp(&held(length, b)))?;
        (held(length, first) >= 0.95 * held(count, 0)).then(|| run(length, first).collect())
    };
    // Leaving out a tenth of the hours or less says nothing.
    (1..=count * 9 / 10).find_map(best).unwrap_or_else(|| (0..count).collect())
}

/// `12 cases a day from 2024-01-08, at random`.
impl fmt::Display for InWords<'_, Arrivals> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Some((start, _)), Some((_, recent))) = (self.rates.first(), self.rates.last()) else {
            return Ok(());
        };
        let rates = || self.rates.iter().map(|&(_, rate)| rate);
        let (low, high) = (rates().fold(f64::MAX, f64::min), rates().fold(0.0, f64::max));
        let start = start.to_string();
        if low >= Arrivals::AT_ONCE {
            return write!(out, "all cases at once, at {start}");
        }
        let day = start.split('T').next().unwrap_or(&start);
        match low < high {
            true => write!(
                out,
                "{} to {} cases a day from {day}, and lately {}",
                number(low),
                number(high),
                number(*recent)
            )?,
            false => write!(out, "{} cases a day from {day}", number(*recent))?,
        }
        let manner = match self.variability {
            ..0.15 => "like clockwork",
            ..0.75 => "fairly evenly",
            ..1.35 => "at random",
            _ => "in bursts",
        };
        write!(out, "; they come {manner} (variability {})", self.variability)
    }
}
