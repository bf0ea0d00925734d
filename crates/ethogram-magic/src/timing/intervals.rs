//! Waits and durations as they lie in local time.

use ethogram_graph::{ActionId, Case, Gap, Observations, Scale, Span, Timed, Week};
use foldhash::HashMap;

/// A wait or a duration, by its local times.
#[derive(Clone, Copy)]
pub(super) struct Interval {
    pub(super) of: Timed<ActionId>,
    /// When its case arrived.
    pub(super) began: f64,
    pub(super) from: f64,
    pub(super) seconds: f64,
}

impl Interval {
    /// Adds those of a case. Where it has no dates, only their lengths mean anything.
    pub(super) fn add_all(observations: &Observations, case: &Case, all: &mut Vec<Self>) {
        let local = |event| observations.local_time(event).map_or(0.0, |time| time.seconds());
        let (mut waits, began) = (observations.waits(case), local(case.events.start));
        for (step, (&to, event)) in case.actions.iter().zip(case.events.clone()).enumerate() {
            let start = local(event);
            if let Some((from, seconds)) =
                step.checked_sub(1).and_then(|last| Some((case.actions[last], waits.next()?)))
            {
                all.push(Self {
                    of: Timed::Wait { from, to },
                    began,
                    from: start - seconds,
                    seconds,
                });
            }
            let duration = observations.durations().map(|all| all[event] as f64 / 1e9);
            all.extend(duration.map(|seconds| Self {
                of: Timed::Duration(to),
                began,
                from: start,
                seconds,
            }));
        }
    }

    pub(super) fn span(&self, scale: &Scale) -> Span {
        scale.span(Gap::Wait(self.seconds), Some([self.began, self.from]))
    }

    pub(super) fn to(&self) -> f64 {
        self.from + self.seconds
    }

    pub(super) fn lasts(&self, seconds: f64) -> bool {
        self.seconds >= seconds
    }
}

/// The way of counting some long times under which each is best foretold from the others: the seconds
/// from which they follow the calendar, if that is not an hour, and whether they run from the arrival.
///
/// Work that pauses overnight is best told by the calendar's clock. But a busy hour does not make
/// everything faster, so a wait within one day may be best told by the real one.
pub(super) fn best_way(long: &[Interval], scale: Scale) -> (Option<f64>, bool) {
    /// What a deadline must gain, in bits.
    const PRICE: f64 = 7.0;
    let likelihood = |&(calendar_from, from_arrival): &(Option<f64>, bool)| {
        let scale = Scale { calendar_from, from_arrival, ..scale };
        // Bins that are twice as wide hold enough times to be compared.
        let bin = |own: &Interval| match own.span(&scale) {
            Span::Calendar(bin) => Span::Calendar(bin.max(0) / 2),
            Span::Seconds(bin) => Span::Seconds(bin / 2),
            other => other,
        };
        let (bins, mut counts) =
            (long.iter().map(bin).collect::<Vec<_>>(), HashMap::<_, f64>::default());
        bins.iter().for_each(|&bin| *counts.entry(bin).or_default() += 1.0);
        let density = |(own, bin): (&Interval, &Span)| {
            let speed =
                || scale.week.map_or(1.0, |week| week.speed(Week::hour_of(own.to()))).max(1e-3);
            (counts[bin] - 0.9).log2()
                + match *bin {
                    Span::Calendar(bin) => speed().log2() - f64::from(bin) / 2.0,
                    Span::Seconds(bin) => -f64::from(bin) / 2.0,
                    _ => 0.0,
                }
        };
        long.iter().zip(&bins).map(density).sum::<f64>() - PRICE * f64::from(from_arrival)
    };
    let ways = [true, false].map(|from_arrival| {
        [Some(12.0), Some(4.0), None].map(|hours| (hours.map(|own| own * Week::HOUR), from_arrival))
    });
    let rated = ways.as_flattened().iter().map(|way| (*way, likelihood(way)));
    rated.max_by(|a, b| a.1.total_cmp(&b.1)).map_or((None, false), |(way, _)| way)
}
