use ethogram_graph::{LocalTime, Observations};
use maud::html;

use super::{BLUE, LINE, ORANGE, WIDTH, axis, key, level};
use crate::Assignment;
use crate::picture::Picture;
use crate::words::{counted, number};

/// The cases that began in each period, with the open ones on top. `None` if the log has no dates.
pub(crate) fn arrivals(observations: &Observations, assignments: &[Assignment]) -> Option<Picture> {
    const MOST_PERIODS: f64 = 60.0;
    const LEFT: f64 = 52.0;
    const FLOOR: f64 = 140.0;
    const DAY: f64 = 86_400.0;
    const UNITS: [(f64, &str); 4] =
        [(7.0 * DAY, "week"), (DAY, "day"), (3600.0, "hour"), (60.0, "minute")];
    let began =
        |case: ethogram_graph::Case| Some(observations.local_time(case.events.start)?.seconds());
    let starts: Vec<f64> = observations.cases().map(began).collect::<Option<_>>()?;
    let (first, last) =
        (starts.iter().copied().reduce(f64::min)?, starts.iter().copied().reduce(f64::max)?);
    let (unit, noun) =
        UNITS.into_iter().find(|own| last - first >= 12.0 * own.0).unwrap_or(UNITS[3]);
    let units = ((last - first) / MOST_PERIODS / unit).ceil().max(1.0);
    let (period, origin) = (units * unit, first - first.rem_euclid(unit.min(DAY)));
    let mut counts = vec![[0.0f64; 2]; ((last - origin) / period) as usize + 1];
    for (start, assignment) in starts.iter().zip(assignments) {
        let [all, open] = &mut counts[((start - origin) / period) as usize];
        (*all, *open) = (*all + 1.0, *open + assignment.open);
    }
    let most = counts.iter().map(|own| own[0]).fold(1.0, f64::max);
    let (width, scale) = ((WIDTH - LEFT) / counts.len() as f64, (FLOOR - 10.0) / most);
    let when = |index: usize| {
        let time =
            LocalTime::from_seconds(origin + period * index as f64).to_string().replace('T', " ");
        time.get(..if unit < DAY { 16 } else { 10 }).unwrap_or_default().to_owned()
    };
    let mut ticks =
        Vec::from([0, counts.len() - 1].map(|index| (LEFT + width * index as f64, when(index))));
    ticks.dedup_by(|later, earlier| later.0 - earlier.0 < 140.0);
    let has_open = counts.iter().any(|own| own[1] >= 0.5);
    let (key, lower) = key(
        [(BLUE, "finished".into()), (ORANGE, "still open".into())].into_iter(),
        FLOOR + 2.0 * LINE + 4.0,
    );
    let each = if units > 1.0 { counted(units as usize, noun) } else { noun.into() };
    let content = html! {
        @for count in [0.0, most] { (level(LEFT, FLOOR - scale * count, &number(count))) }
        @for (index, &[all, open]) in counts.iter().enumerate() {
            @let column = |count: f64| format!("M{:.1} {:.1}v{:.1}", LEFT + width * (index as f64 + 0.5), FLOOR - scale * all, scale * count);
            g stroke-width=(format!("{:.1}", 0.85 * width)) {
                title { "From " (when(index)) ": " (counted(all as usize, "case")) @if open >= 0.5 { ", about " (number(open.round())) " still open" } }
                path d=(column(all)) stroke=(BLUE) {}
                @if open >= 0.5 { path d=(column(open)) stroke=(ORANGE) {} }
            }
        }
        (axis(&ticks, FLOOR, &format!("Cases that began in each {each}")))
        @if has_open { (key) }
    };
    Some(Picture { width: WIDTH, height: if has_open { lower } else { lower - LINE }, content })
}
