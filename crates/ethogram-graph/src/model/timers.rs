//! A model's waits and durations in the form that agents run.

use std::ops::Range;

use foldhash::HashMap;
use rand::Rng;

use super::choice::{Choice, List, Setting};
use super::program::Branch;
use super::{Scale, Span, TimeRule, Timed, Waits, Week};
use crate::sorting::sort_by;
use crate::{ActionId, Gap, History, Source};

#[derive(Clone, Debug, Default)]
pub(crate) struct Timers {
    pub(super) by_subject: HashMap<Timed<ActionId>, Timer>,
    /// By the action that keeps to it, or the start for arrivals: a position in `weeks`.
    pub(super) calendars: HashMap<Source, u32>,
    pub(super) edge_calendars: HashMap<Timed<ActionId>, u32>,
    pub(super) weeks: Vec<Week>,
    tables: Vec<Table>,
    /// For each choice, the normal deviate up to which it is drawn.
    limits: Vec<f32>,
    choices: Vec<Choice>,
    /// Whether any action has a duration.
    pub(crate) has_durations: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Timer {
    /// Its rows are positions in `tables`.
    pub(super) entry: Branch,
    pub(super) fallback: u32,
    pub(super) exact: Box<[f64]>,
    pub(super) batch_at: Option<f64>,
    pub(super) from_arrival: bool,
    pub(super) calendar_from: Option<f64>,
    pub(super) week: Option<u32>,
}

#[derive(Clone, Debug)]
struct Table {
    choices: Range<u32>,
    has_calendar_times: bool,
    rule: Option<u32>,
}

/// How an observed time is counted.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct Lapse {
    /// The position of the rule that applied, if any did.
    pub rule: Option<u16>,
    /// Where it falls in that rule.
    pub span: Span,
}

impl Timers {
    /// Adds a table of times, each multiplied by `factor`, and returns its position.
    pub(super) fn add_table(
        &mut self,
        lists: [&Waits; 5],
        factor: f64,
        rule: Option<usize>,
    ) -> u32 {
        let mut weighted = Vec::new();
        for (list, pairs) in
            [List::Exact, List::Seconds, List::Calendar, List::Batch, List::Overlap]
                .into_iter()
                .zip(lists)
        {
            let factor = if matches!(list, List::Overlap | List::Batch) { 1.0 } else { factor };
            let filled = pairs.0.iter().filter(|(_, weight)| *weight > 0.0);
            weighted.extend(
                filled.map(|&(value, weight)| (Choice { list, value: value * factor }, weight)),
            );
        }
        sort_by(&mut weighted, |a, b| a.0.length().total_cmp(&b.0.length()));
        let total: f64 = weighted.iter().map(|(_, weight)| weight).sum();
        let (first, mut passed) = (self.choices.len() as u32, 0.0);
        for (choice, weight) in weighted {
            passed += weight;
            self.limits.push(normal_quantile(passed / total) as f32);
            self.choices.push(choice);
        }
        self.tables.push(Table {
            has_calendar_times: self.choices[first as usize..]
                .iter()
                .any(|own| own.list == List::Calendar),
            choices: first..self.choices.len() as u32,
            rule: rule.map(|rule| rule as u32),
        });
        self.tables.len() as u32 - 1
    }

    pub(super) fn add_plain(&mut self, waits: &Waits) -> u32 {
        let none = TimeRule::default();
        self.add_table([&none.exact, waits, &none.calendar, &none.batch, &none.overlap], 1.0, None)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.by_subject.is_empty()
    }

    pub(super) fn calendar_for(&self, of: Timed<ActionId>) -> Option<u32> {
        self.edge_calendars.get(&of).or_else(|| self.calendars.get(&(*of.action()).into())).copied()
    }

    pub(crate) fn week_of(&self, node: impl Into<Source>) -> Option<&Week> {
        self.calendars.get(&node.into()).map(|&week| &self.weeks[week as usize])
    }
}

impl super::Program {
    #[inline]
    fn table(&self, timer: &Timer, history: &History) -> &Table {
        &self.timers.tables[self.follow(timer.entry, history).unwrap_or(timer.fallback as usize)]
    }

    /// Draws a wait or a duration. The
    /// higher the normal `deviate`, the longer it is.
    #[inline]
    pub(crate) fn draw_time(
        &self,
        of: Timed<ActionId>,
        history: &History,
        deviate: f64,
        rng: &mut impl Rng,
    ) -> Gap {
        let timers = &self.timers;
        let Some(timer) = timers.by_subject.get(&of) else { return Gap::Wait(0.0) };
        let &Table { choices: Range { start, end }, has_calendar_times, .. } =
            self.table(timer, history);
        let Some((_, limits)) = timers.limits[start as usize..end as usize].split_last() else {
            return Gap::Wait(0.0);
        };
        let first = start as usize + limits.partition_point(|&limit| limit < deviate as f32);
        if let Some(seconds) = timers.choices[first].draw_plain(timer.week.is_some(), rng) {
            return Gap::Wait(seconds);
        }
        let when = if matches!(of, Timed::Wait { .. }) {
            history.local_free()
        } else {
            history.local_start()
        };
        let [began, now] = when.unwrap_or_default();
        let setting = Setting {
            week: timer.week.map(|week| &timers.weeks[week as usize]),
            batch_at: timer.batch_at,
            has_calendar_times,
            began,
            started: began + history.stopwatch.started as f64 / crate::stopwatch::SECOND,
            origin: if timer.from_arrival { began } else { now },
            now,
        };
        // A deadline that has passed gives way to the next, and the last to what can come soonest.
        let drawn = timers.choices[first..end as usize]
            .iter()
            .find_map(|choice| choice.draw(&setting, rng));
        let soonest =
            || timers.choices[first].soonest().draw(&Setting { origin: now, ..setting }, rng);
        drawn.or_else(soonest).unwrap_or(Gap::Wait(0.0))
    }

    /// The other way round: where a time that was observed is counted.
    pub(crate) fn lapse(
        &self,
        of: Timed<ActionId>,
        history: &History,
        when: Option<[f64; 2]>,
        gap: Gap,
    ) -> Lapse {
        let timer = self.timers.by_subject.get(&of);
        let rule = timer.and_then(|timer| self.table(timer, history).rule).map(|rule| rule as u16);
        let week = timer.map_or_else(|| self.timers.calendar_for(of), |timer| timer.week);
        let scale = Scale {
            exact: timer.map_or(&[], |timer| &timer.exact),
            calendar_from: timer.and_then(|timer| timer.calendar_from),
            from_arrival: timer.is_some_and(|timer| timer.from_arrival),
            batch_at: timer.and_then(|timer| timer.batch_at),
            week: week.map(|week| &self.timers.weeks[week as usize]),
        };
        Lapse { rule, span: scale.span(gap, when) }
    }
}

/// Abramowitz and Stegun's formula 26.2.23, made exact by a step of Newton's method.
pub(crate) fn normal_quantile(share: f64) -> f64 {
    let tail = share.min(1.0 - share).max(1e-30);
    let root = (-2.0 * libm::log(tail)).sqrt();
    let above = 2.515_517 + root * (0.802_853 + root * 0.010_328);
    let rough = root - above / (1.0 + root * (1.432_788 + root * (0.189_269 + root * 0.001_308)));
    let density = libm::exp(-rough * rough / 2.0) / std::f64::consts::TAU.sqrt();
    (rough + (0.5 * libm::erfc(rough / std::f64::consts::SQRT_2) - tail) / density)
        .copysign(share - 0.5)
}

#[test]
fn normal_quantiles_are_those_of_the_tables() {
    for (share, deviate) in [(0.5, 0.0), (0.975, 1.959_964), (0.001, -3.090_232)] {
        assert!((normal_quantile(share) - deviate).abs() < 1e-5);
    }
}
