//! Finds the times that a timer sets, such as a reminder after 24 hours or a batch at 9:15.

use ethogram_graph::{Scale, Waits, Week};

use super::intervals::Interval;

/// Those of some times that most others of about their length are equal to, in order.
///
/// `tick` is the resolution of the clock that recorded them. Where that is coarse, as with dates
/// alone, equal times say little, and only one that is most of all counts.
pub(super) fn times(intervals: &[Interval], tick: f64) -> Vec<f64> {
    const FEWEST: usize = 4;
    /// From this many ticks on, a bin has room for several values.
    const FINE: f64 = 14.0;
    let hours = |some: &[&Interval]| {
        some.iter().fold(0u32, |all, own| all | 1 << (Week::hour_of(own.from) % 24)).count_ones()
    };
    let mut all: Vec<&Interval> = intervals.iter().filter(|own| own.seconds > 0.0).collect();
    all.sort_unstable_by(|a, b| a.seconds.total_cmp(&b.seconds));
    let (count, all_hours) = (intervals.len(), hours(&all));
    let exact = |near: &[&Interval]| {
        let median = near[near.len() / 2].seconds;
        let equal: Vec<_> = near
            .iter()
            .copied()
            .filter(|own| (own.seconds - median).abs() <= Scale::TOLERANCE * median)
            .collect();
        // A set task that pauses overnight takes equally long each time, but only from the last hours of a day.
        let is_timer = || hours(&equal) >= all_hours.min(3) && median >= FINE * tick;
        let is_telling = median < Scale::LONG || 2 * equal.len() > count || is_timer();
        (equal.len() >= FEWEST.min(count.max(2)) && 2 * equal.len() > near.len() && is_telling)
            .then_some(median)
    };
    all.chunk_by(|a, b| Waits::bin(a.seconds) == Waits::bin(b.seconds)).filter_map(exact).collect()
}

/// The seconds after midnight at which far more of some local times fall than in the hours around.
pub(super) fn batch(times: impl Iterator<Item = f64>) -> Option<f64> {
    const FEWEST: usize = 8;
    const LEAST_SHARE: f64 = 0.05;
    /// It must have as many as the two hours around it, which is twelve times their rate.
    const AROUND: f64 = Week::HOUR;
    let mut times: Vec<f64> = times.map(|time| time.rem_euclid(Week::DAY)).collect();
    times.sort_unstable_by(f64::total_cmp);
    let round: Vec<f64> = [-Week::DAY, 0.0, Week::DAY]
        .iter()
        .flat_map(|day| times.iter().map(move |time| time + day))
        .collect();
    let near = |time: f64, within: f64| {
        &round[round.partition_point(|&own| own < time - within)
            ..round.partition_point(|&own| own <= time + within)]
    };
    let densest =
        times.iter().map(|&time| near(time, Scale::BATCH_TOLERANCE)).max_by_key(|own| own.len())?;
    let at = densest[densest.len() / 2].round();
    let count = near(at, Scale::BATCH_TOLERANCE).len();
    // What is left over for an opening also piles up, and in a small log may look like a batch.
    let surely = count as f64 - 2.0 * (count as f64).sqrt();
    let stands_out = count >= FEWEST
        && count as f64 >= LEAST_SHARE * times.len() as f64
        && surely >= (near(at, AROUND).len() - count) as f64;
    stands_out.then(|| at.rem_euclid(Week::DAY))
}
