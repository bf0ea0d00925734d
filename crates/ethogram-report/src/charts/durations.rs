use maud::html;

use super::{BLUE, LINE, WIDTH, axis, paragraph};
use crate::picture::Picture;
use crate::wait_in_words;

/// A box for each label, from its 10%, 25%, 50%, 75% and 90% points in seconds. One that is `None` lies
/// beyond the right edge.
pub(crate) fn durations(rows: &[(String, [Option<f64>; 5])]) -> Picture {
    const TICKS: [(f64, &str); 7] = [
        (1.0, "1 s"),
        (60.0, "1 min"),
        (3600.0, "1 h"),
        (86_400.0, "1 day"),
        (2_592_000.0, "30 days"),
        (31_557_600.0, "1 year"),
        (946_728_000.0, "30 years"),
    ];
    let known = || rows.iter().flat_map(|row| row.1).flatten().filter(|&seconds| seconds > 0.0);
    let (least, most) = (known().fold(f64::MAX, f64::min), known().fold(1e-6, f64::max));
    let [low, high] = [least.min(most) / 1.3, most * 1.3].map(f64::ln);
    let x = |seconds: f64| {
        (4.0 + (WIDTH - 8.0) * ((seconds.ln() - low) / (high - low)).clamp(0.0, 1.0)).round()
    };
    let round = TICKS.iter().filter(|own| (low..high).contains(&own.0.ln()));
    let mut ticks: Vec<_> = round.map(|&(seconds, label)| (x(seconds), label.to_owned())).collect();
    ticks.dedup_by(|later, earlier| later.0 - earlier.0 < 52.0);
    if ticks.len() < 3 {
        let even = [0.1, 0.5, 0.9].map(|share| (low + share * (high - low)).exp());
        ticks = even.map(|seconds| (x(seconds), wait_in_words(seconds))).into();
    }
    let mut top = 0.0;
    let content = html! {
        @for (label, points) in rows {
            @let words = points.map(|own| own.map_or("longer than the log tells".into(), wait_in_words));
            @let (label, lines) = paragraph(&format!("{label}: {}", words[2]), top);
            @let ([first, lower, median, upper, last], y) = (points.map(|own| own.map_or(WIDTH, x)), top + lines + 8.0);
            (label)
            g {
                title { "10% end within " (words[0]) ", half within " (words[2]) ", 90% within " (words[4]) }
                path d={ "M" (first) " " (y) "H" (last) } stroke=(BLUE) stroke-width="2" {}
                rect x=(lower) y=(y - 5.0) width=(upper - lower) height="10" fill=(BLUE) {}
                path d={ "M" (median) " " (y - 7.0) "v14" } stroke="currentColor" stroke-width="2" {}
            }
            @let () = top = y + 10.0;
        }
        path d={ "M0 " (top) "H" (WIDTH) } stroke="currentColor" {}
        (axis(&ticks, top, "Time from first to last event, on a log scale"))
    };
    Picture { width: WIDTH, height: top + 2.0 * LINE + 4.0, content }
}
