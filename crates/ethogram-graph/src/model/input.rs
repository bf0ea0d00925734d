//! Values from outside the actions, and when a case's rules get to see them.

use std::ops::Range;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::{Column, Gap, History, LocalTime, Observations};

/// Something outside the agent that its decisions depend on, and how it was seen to vary.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Input {
    /// The name of its column in a log.
    pub name: String,
    /// Whether its values are numbers that rules compare by size.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub numeric: bool,
    /// Whether it has no value until an action records one, like the result of a test.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub starts_missing: bool,
    /// Values with their weights, from which it is drawn unless the caller supplies it.
    pub values: Vec<(String, f64)>,
    /// Actions with the chance that the value is drawn again when they are taken.
    #[serde(default)]
    pub changes_at: Vec<(String, f64)>,
    /// Values with the factor on the type's weight for a case that starts with them. A number
    /// stands for the range up to the next.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shifts: Vec<(String, f64)>,
}

impl Input {
    /// Whether a case has one value throughout.
    fn is_constant(&self) -> bool {
        !self.starts_missing && self.changes_at.is_empty()
    }
}

/// Turns an input's values into the numbers that rules see.
#[derive(Clone, Debug, Default)]
pub struct Levels {
    numeric: bool,
    /// Where a value may be missing, no number reads as less than this.
    floor: Option<f64>,
    positions: HashMap<String, usize>,
}

impl Levels {
    /// The level of a value that is missing or unknown. It meets no condition.
    pub const NONE: f64 = f64::NEG_INFINITY;

    /// The levels of an input.
    pub fn new(input: &Input) -> Self {
        let texts = || input.values.iter().map(|(value, _)| value);
        let may_be_missing = texts().any(|value| Column::number(value).is_none());
        let lowest = texts().filter_map(|value| Column::number(value)).reduce(f64::min);
        let mut positions = HashMap::default();
        let exact = texts().cloned().enumerate();
        let lowered = texts().map(|value| value.to_ascii_lowercase()).enumerate();
        for (position, value) in exact.chain(lowered) {
            positions.entry(value).or_insert(position);
        }
        Self { numeric: input.numeric, floor: lowest.filter(|_| may_be_missing), positions }
    }

    /// The number itself if the input is numeric. Otherwise the value's position among the input's
    /// values, in another letter case if need be.
    pub fn of(&self, value: &str) -> f64 {
        let level = if self.numeric {
            Column::number(value).map(|number| number.max(self.floor.unwrap_or(number)))
        } else {
            let loosely = || self.positions.get(&value.to_ascii_lowercase());
            self.positions.get(value).or_else(loosely).map(|&position| position as f64)
        };
        level.unwrap_or(Self::NONE)
    }
}

/// What a log tells beside its actions: the levels of some inputs at each event, and the time. Rules
/// that ask about something that the log lacks give way to the plain graph.
#[derive(Clone, Debug, Default)]
pub struct Context<'a> {
    inputs: Vec<Option<Bound<'a>>>,
    timed: Option<(&'a [i64], &'a Observations)>,
}

#[derive(Clone, Debug)]
struct Bound<'a> {
    column: &'a Column,
    codes: &'a [u32],
    /// For each of the column's values: its level, and whether it is missing.
    levels: Vec<(f64, bool)>,
    constant: bool,
    /// The level before the first event, if that is not the first event's.
    at_start: Option<f64>,
}

impl<'a> Context<'a> {
    /// Matches inputs with the columns of some observations, by name.
    pub fn new(inputs: &[Input], observations: &'a Observations) -> Self {
        let bind = |input: &Input| {
            let column = observations.input(&input.name)?;
            let levels = Levels::new(input);
            let missing =
                |value: &str| value.is_empty() || (input.numeric && Column::is_missing(value));
            Some(Bound {
                column,
                codes: column.codes(),
                levels: column.values().iter().map(|v| (levels.of(v), missing(v))).collect(),
                constant: input.is_constant(),
                at_start: input.starts_missing.then(|| levels.of("")),
            })
        };
        Self { inputs: inputs.iter().map(bind).collect(), timed: None }.timed(observations)
    }

    /// The same with the times of its observations, if they have any.
    pub(crate) fn timed(self, observations: &'a Observations) -> Self {
        Self { timed: observations.times().map(|times| (times, observations)), ..self }
    }

    /// The same with the time unknown, which is faster.
    pub fn untimed(self) -> Self {
        Self { timed: None, ..self }
    }

    /// Whether the log has none of the inputs, and no times.
    pub fn is_empty(&self) -> bool {
        self.inputs.iter().all(Option::is_none) && self.timed.is_none()
    }

    /// Starts the history of the case with these events. A value that is constant over a case is
    /// known now, whichever event records it.
    #[inline]
    pub fn begin(&self, history: &mut History, events: Range<usize>) {
        history.restart();
        if let Some((times, observations)) = self.timed {
            history.first_time = times[events.start];
            history.start_clock(observations.local_time(events.start));
        }
        for (level, bound) in history.inputs_mut().iter_mut().zip(&self.inputs) {
            let Some(bound) = bound else { continue };
            let codes = bound.codes.get(events.clone()).unwrap_or(&[]);
            let mut seen = codes.iter().map(|&code| bound.levels[code as usize]);
            let Some(first) = seen.clone().next() else { continue };
            let recorded = bound.constant.then(|| seen.find(|&(_, missing)| !missing)).flatten();
            *level = bound.at_start.unwrap_or(recorded.unwrap_or(first).0);
        }
    }

    /// The value that an input has after some events of a case, as the log spells it.
    pub(crate) fn value(&self, input: usize, events: Range<usize>) -> Option<&'a str> {
        let bound = self.inputs.get(input)?.as_ref()?;
        let is_recorded =
            |&event: &usize| !(bound.constant && bound.levels[bound.codes[event] as usize].1);
        Some(events.rev().find(is_recorded).map_or("", |event| bound.column.value(event)))
    }

    /// What lies between the case so far and its next event.
    #[inline]
    pub fn gap(&self, history: &History, event: usize) -> Option<Gap> {
        Some(history.stopwatch.gap_until(self.timed?.0[event].saturating_sub(history.first_time)))
    }

    /// The seconds that an event took.
    #[inline]
    pub fn duration(&self, event: usize) -> Option<f64> {
        Some(self.timed?.1.durations()?[event] as f64 / crate::stopwatch::SECOND)
    }

    /// Takes in all that is known of an event.
    #[inline]
    pub fn observe(&self, history: &mut History, event: usize) {
        self.observe_start(history, event);
        self.observe_end(history, event);
    }

    /// Takes in when an event starts.
    #[inline]
    pub fn observe_start(&self, history: &mut History, event: usize) {
        let Some((times, observations)) = self.timed else { return };
        // The clocks may have been put forward or back since the case began.
        history.began = history
            .began
            .map(|_| LocalTime::of_utc(history.first_time, observations.utc_offset(event)));
        history.start_action(times[event].saturating_sub(history.first_time));
    }

    /// Takes in its duration and the values that were recorded with it, once it is done.
    #[inline]
    pub fn observe_end(&self, history: &mut History, event: usize) {
        if let Some(durations) = self.timed.and_then(|(_, observations)| observations.durations()) {
            history.finish_action(durations[event]);
        }
        for (level, bound) in history.inputs_mut().iter_mut().zip(&self.inputs) {
            if let Some(bound) = bound
                && let Some(&code) = bound.codes.get(event)
            {
                let (recorded, missing) = bound.levels[code as usize];
                if !(missing && bound.constant) {
                    *level = recorded;
                }
            }
        }
    }
}

#[test]
fn a_number_below_all_that_were_seen_is_not_taken_for_a_missing_one() {
    let values = ["", "10", "20"].map(|value| (value.to_owned(), 1.0)).to_vec();
    let levels = Levels::new(&Input { numeric: true, values, ..Input::default() });
    assert_eq!(["", "3", "15"].map(|value| levels.of(value)), [Levels::NONE, 10.0, 15.0]);
}
