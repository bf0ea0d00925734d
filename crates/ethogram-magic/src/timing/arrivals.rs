//! Finds how many cases arrive, and how evenly.
//!
//! Time is read on the clock of the arrivals' calendar, which takes the hours of the week out. It is
//! cut into equal slots, whose counts give the rest.

use std::ops::Range;

use ethogram_graph::{Arrivals, LocalTime, Observations, Population, Source, Status, Waits, Week};

use crate::counts::add_up;
use crate::decisions::three_digits;

/// When the cases of a log began. Those of its parts can be put together.
#[derive(Default)]
pub(crate) struct Arrived {
    /// Each time with its offset from UTC, and the number of cases.
    pub(crate) times: Vec<((LocalTime, i16), u64)>,
    /// The seconds to which the times are rounded down.
    pub(crate) tick: f64,
    /// The bins of the durations of the cases that are known to be finished.
    pub(crate) finished: Vec<(i16, u64)>,
    /// The time of the export.
    pub(crate) as_of: Option<i64>,
}

impl Arrived {
    /// `tick` is in seconds, and may be 0.
    pub(crate) fn of(observations: &Observations, tick: i64) -> Self {
        let mut arrived =
            Self { tick: tick as f64, as_of: observations.as_of(), ..Self::default() };
        for (index, case) in observations.cases().enumerate() {
            let Some(LocalTime(time)) = observations.local_time(case.events.start) else { break };
            let time = LocalTime(
                time.saturating_sub(time.checked_rem_euclid(tick * 1_000_000_000).unwrap_or(0)),
            );
            arrived.times.push(((time, observations.utc_offset(case.events.start)), 1));
            if observations.status(index) == Status::Finished {
                arrived.finished.extend(
                    observations.case_duration(&case).map(|seconds| (Waits::bin(seconds), 1)),
                );
            }
        }
        add_up(&mut arrived.times);
        add_up(&mut arrived.finished);
        arrived
    }

    /// `None` if the log has no dates.
    pub(crate) fn arrivals(&self, population: &Population) -> Option<Arrivals> {
        /// Rates are sought over at most this many stretches.
        const STRETCHES: usize = 400;
        let (&((first, _), _), &((last, utc_offset), _)) =
            (self.times.first()?, self.times.last()?);
        let week = population.arrival_week(&population.shares());
        let spans: Vec<(Range<f64>, f64)> = self
            .times
            .iter()
            .map(|&((time, _), count)| (self.readings(time, &week, population), count as f64))
            .collect();
        let cases: f64 = spans.iter().map(|(_, count)| count).sum();
        let all = spans[0].0.start..spans.iter().map(|(span, _)| span.end).fold(f64::MIN, f64::max);
        if first == last || all.is_empty() {
            return Some(Arrivals {
                rates: vec![(first, Arrivals::AT_ONCE)],
                variability: 0.0,
                utc_offset,
            });
        }
        // With half a gap at each end, clockwork puts the same number in every slot.
        let margin = (all.end - all.start) / (cases - 1.0) / 2.0;
        let all = all.start - margin..all.end + margin;
        let counts = small_slots(&spans, &all);
        let width = (all.end - all.start) / counts.len().min(STRETCHES) as f64;
        let counts = slots(&spans, &all, width * (1.0 + 1e-9));
        let start = |slot: usize| week.time_at(all.start + slot as f64 * width);
        let days = |slot: usize| {
            width / Week::DAY * self.share_in_log(start(slot).midpoint(start(slot + 1)), utc_offset)
        };
        let days: Vec<f64> = (0..counts.len()).map(days).collect();
        let rate = |slots: Range<usize>| {
            three_digits(
                counts[slots.clone()].iter().sum::<f64>() / days[slots].iter().sum::<f64>(),
            )
        };
        let time = |slot: usize| {
            if slot == 0 { first } else { LocalTime::from_seconds(start(slot).round()) }
        };
        let stretches = stretches(&counts, &days, dispersion(&counts));
        let mut rates: Vec<_> =
            stretches.iter().map(|slots| (time(slots.start), rate(slots.clone()))).collect();
        // The last stretch may be a holiday, so what is to come has the rate of the last quarter at least.
        let recent = (3 * counts.len() / 4).min(stretches.last()?.start);
        rates.push((last, rate(recent..counts.len())));
        rates.dedup_by(|next, kept| next.0 <= kept.0 || next.1 == kept.1);
        let variability = variability(&spans, &all, &counts, &stretches);
        Some(Arrivals { rates, variability, utc_offset })
    }

    /// What the calendar's clock may have read at an arrival that was recorded at this time.
    fn readings(&self, time: LocalTime, week: &Week, population: &Population) -> Range<f64> {
        let time = time.seconds();
        let is_sharp = |own: &Week| own.is_on_the_hour(Week::hour_of(time));
        let mut weeks = population.types().iter().filter_map(|kind| kind.model.week(Source::Start));
        let tick =
            if time % Week::HOUR == 0.0 && weeks.any(is_sharp) { Week::HOUR } else { self.tick };
        week.reading(time)..week.reading(time + tick)
    }

    /// The share of the cases that arrive at a time which are in the log. One that has only finished
    /// cases lacks the long ones that came late.
    fn share_in_log(&self, time: f64, utc_offset: i16) -> f64 {
        const LEAST: f64 = 0.05;
        let total =
            |counts: &[(i16, u64)]| counts.iter().map(|&(_, count)| count as f64).sum::<f64>();
        let cases = self.times.iter().map(|&(_, count)| count as f64).sum::<f64>();
        let Some(as_of) = self.as_of.filter(|_| total(&self.finished) == cases) else { return 1.0 };
        let left = Waits::bin(LocalTime::of_utc(as_of, utc_offset).seconds() - time);
        (total(&self.finished[..self.finished.partition_point(|&(bin, _)| bin <= left)]) / cases)
            .max(LEAST)
    }
}

/// That of the gaps, on a clock that takes the changes of rate out too. `counts` are of equal slots.
fn variability(
    spans: &[(Range<f64>, f64)],
    all: &Range<f64>,
    counts: &[f64],
    stretches: &[Range<usize>],
) -> f64 {
    let mut expected = vec![0.0];
    for slots in stretches {
        let (before, mean) =
            (expected[slots.start], counts[slots.clone()].iter().sum::<f64>() / slots.len() as f64);
        expected.extend((1..=slots.len()).map(|done| before + done as f64 * mean));
    }
    let cases_by = |reading: f64| {
        let place = (reading - all.start) / (all.end - all.start) * counts.len() as f64;
        let slot = (place as usize).min(counts.len() - 1);
        expected[slot] + (place - slot as f64) * (expected[slot + 1] - expected[slot])
    };
    let evened: Vec<_> = spans
        .iter()
        .map(|(span, count)| (cases_by(span.start)..cases_by(span.end), *count))
        .collect();
    let counts = small_slots(&evened, &(0.0..cases_by(all.end)));
    ((10.0 * dispersion(&counts[..counts.len() - 1]).sqrt()).round() / 10.0)
        .min(Arrivals::MOST_VARIABLE)
}

/// Slots just wide enough for their counts to show how even the arrivals are.
fn small_slots(spans: &[(Range<f64>, f64)], all: &Range<f64>) -> Vec<f64> {
    const CASES_A_SLOT: f64 = 10.0;
    let cases: f64 = spans.iter().map(|(_, count)| count).sum();
    let coarsest = spans.iter().map(|(span, _)| span.end - span.start).fold(0.0, f64::max);
    slots(spans, all, ((all.end - all.start) * CASES_A_SLOT / cases).max(coarsest))
}

/// The cases in each slot. Those of one span are spread evenly over it.
fn slots(spans: &[(Range<f64>, f64)], all: &Range<f64>, width: f64) -> Vec<f64> {
    let place = |reading: f64| (reading - all.start) / width;
    let mut counts = vec![0.0; place(all.end) as usize + 1];
    for (span, count) in spans {
        let (from, to) = (place(span.start), place(span.end));
        for (slot, sum) in counts.iter_mut().enumerate().take(to as usize + 1).skip(from as usize) {
            let within = to.min(slot as f64 + 1.0) - from.max(slot as f64);
            *sum += count * if to > from { within / (to - from) } else { 1.0 };
        }
    }
    counts
}

/// The variance of the counts over their mean, from the differences of neighbors, which a changing
/// rate hardly touches. For a renewal process it is the squared variability of the gaps.
fn dispersion(counts: &[f64]) -> f64 {
    let squares: f64 = counts.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum();
    let cases: f64 = counts.windows(2).map(|pair| pair[0] + pair[1]).sum();
    if cases > 0.0 { squares / cases } else { 1.0 }
}

/// The stretches of slots with one rate each, as in Scargle's Bayesian blocks (2013).
fn stretches(counts: &[f64], days: &[f64], dispersion: f64) -> Vec<Range<usize>> {
    let price = dispersion.max(0.1) * (2.0 + (counts.len() as f64).ln());
    // For each number of slots, the best score and where its last stretch begins.
    let mut best = vec![(0.0, 0)];
    for end in 1..=counts.len() {
        let scored = (0..end).rev().scan((0.0, 0.0), |(cases, length): &mut (f64, f64), start| {
            (*cases, *length) = (*cases + counts[start], *length + days[start]);
            let fit = if *cases > 0.0 { *cases * (*cases / *length).ln() } else { 0.0 };
            Some((best[start].0 + fit - price, start))
        });
        best.push(scored.max_by(|a: &(f64, usize), b| a.0.total_cmp(&b.0)).unwrap_or((0.0, 0)));
    }
    let before = |later: &Range<usize>| (later.start > 0).then(|| best[later.start].1..later.start);
    let mut found: Vec<_> =
        std::iter::successors(Some(best[counts.len()].1..counts.len()), before).collect();
    found.reverse();
    found
}
