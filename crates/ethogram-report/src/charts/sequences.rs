//! The two plots of sequence analysis: of states over time, and of single cases.

use std::collections::BTreeMap;
use std::fmt::Write;

use ethogram_graph::{ActionId, Case, Observations, percentile};
use maud::{Markup, html};

use super::{LINE, WIDTH, axis, key, level};
use crate::palette::GRAY;
use crate::picture::Picture;
use crate::wait_in_words;
use crate::words::{label, number};

const LEFT: f64 = 40.0;
const MOST_COLUMNS: usize = 60;

pub(crate) struct Sequences<'a> {
    pub(crate) observations: &'a Observations,
    /// The log's actions that have a color, with it.
    pub(crate) colored: Vec<(ActionId, &'static str)>,
}

impl Sequences<'_> {
    /// The share of cases whose latest action is each one, along their time, or their steps if they take none.
    pub(crate) fn states(&self, cases: &[Case]) -> Picture {
        const FLOOR: f64 = 138.0;
        let durations = || cases.iter().filter_map(|case| self.observations.case_duration(case));
        let (usual, lasting) = (percentile(durations(), 50).unwrap_or(0.0), long(durations()));
        // Where most cases are over early, the axis is stretched so that their median is in its middle.
        let stretch =
            Some((lasting / usual - 1.0).powi(2)).filter(|own| own.is_finite() && *own > 16.0);
        let seconds_at = |share: f64| {
            lasting * stretch.map_or(share, |own| (own.powf(share) - 1.0) / (own - 1.0))
        };
        let times = self.observations.times().filter(|_| lasting > 0.0);
        let steps = long(cases.iter().map(|case| case.actions.len() as f64));
        let columns = if times.is_some() { MOST_COLUMNS } else { MOST_COLUMNS.min(steps as usize) };
        let mut counts = vec![vec![0.0; columns]; self.colored.len() + 1];
        for (case, column) in
            cases.iter().flat_map(|case| (0..columns).map(move |column| (case, column)))
        {
            let middle = (column as f64 + 0.5) / columns as f64;
            let step = match times.map(|all| &all[case.events.clone()]) {
                Some(times) => {
                    let now = times[0].saturating_add((seconds_at(middle) * 1e9) as i64);
                    let begun = times.partition_point(|&time| time <= now);
                    let has_ended = begun == times.len()
                        && self.observations.case_duration(case) < Some(seconds_at(middle));
                    if has_ended { begun } else { begun.saturating_sub(1) }
                }
                None => (middle * steps) as usize,
            };
            case.actions
                .get(step)
                .into_iter()
                .for_each(|&own| counts[self.layer(own)][column] += 1.0);
        }
        let (mut filled, scale) = (vec![0.0; columns], 130.0 / cases.len() as f64);
        let mut paths = BTreeMap::new();
        for (layer, counts) in counts.iter().enumerate() {
            for (column, (count, filled)) in counts.iter().zip(&mut filled).enumerate() {
                let [lower, upper] =
                    [*filled, *filled + count].map(|own: f64| (FLOOR - scale * own).round());
                *filled += count;
                if upper < lower {
                    let _ = write!(
                        paths.entry(layer).or_insert(String::new()),
                        "M{column} {lower}V{upper}"
                    );
                }
            }
        }
        let width = (WIDTH - LEFT) / columns as f64;
        let (ticks, title) = match times {
            Some(_) => {
                let tick =
                    |share: f64| (LEFT + share * (WIDTH - LEFT), wait_in_words(seconds_at(share)));
                (
                    [0.0, 0.5, 1.0].map(tick).into(),
                    if stretch.is_some() {
                        "Time since the case began, on a log scale"
                    } else {
                        "Time since the case began"
                    },
                )
            }
            None => (step_ticks(steps, LEFT), "Step"),
        };
        let (key, height) = self.key(&paths, FLOOR);
        let content = html! {
            @for (share, text) in [(0.0, "0%"), (0.5, "50%"), (1.0, "100%")] { (level(LEFT, FLOOR - 130.0 * share, text)) }
            g transform=(format!("matrix({width:.3} 0 0 1 {:.2} 0)", LEFT + width / 2.0)) { (self.layers(&paths)) }
            (axis(&ticks, FLOOR, title))
            (key)
        };
        Picture { width: WIDTH, height, content }
    }

    /// One row for each case.
    pub(crate) fn rows(&self, cases: &mut [Case]) -> Picture {
        const ROW: f64 = 4.0;
        cases.sort_by_key(|case| (case.actions.len(), case.actions));
        let steps = long(cases.iter().map(|case| case.actions.len() as f64)).min(80.0);
        let mut paths = BTreeMap::new();
        for (row, case) in cases.iter().enumerate() {
            let (first, mut step) = (&case.actions[..case.actions.len().min(steps as usize)], 0);
            for run in first.chunk_by(|&a, &b| self.layer(a) == self.layer(b)) {
                let _ = write!(
                    paths.entry(self.layer(run[0])).or_insert(String::new()),
                    "M{step} {row}h{}",
                    run.len()
                );
                step += run.len();
            }
        }
        let floor = ROW * cases.len() as f64 + 1.0;
        let (key, height) = self.key(&paths, floor);
        let content = html! {
            g transform=(format!("matrix({:.3} 0 0 {ROW} 0 2)", WIDTH / steps)) stroke-width="0.75" { (self.layers(&paths)) }
            (axis(&step_ticks(steps, 0.0), floor, "Step"))
            (key)
        };
        Picture { width: WIDTH, height, content }
    }

    /// All actions with no color share the last.
    fn layer(&self, action: ActionId) -> usize {
        self.colored.iter().position(|own| own.0 == action).unwrap_or(self.colored.len())
    }

    fn meaning(&self, layer: usize) -> (&'static str, String) {
        let named = |&(action, color): &(ActionId, _)| {
            (color, label(self.observations.actions(), action, 72))
        };
        self.colored.get(layer).map_or((GRAY, "other actions".into()), named)
    }

    fn layers(&self, paths: &BTreeMap<usize, String>) -> Markup {
        html! {
            @for ((color, name), path) in paths.iter().map(|(&layer, path)| (self.meaning(layer), path)) {
                path d=(path) stroke=(color) shape-rendering="crispEdges" { title { (name) } }
            }
        }
    }

    fn key(&self, paths: &BTreeMap<usize, String>, floor: f64) -> (Markup, f64) {
        key(paths.keys().map(|&layer| self.meaning(layer)), floor + 2.0 * LINE + 6.0)
    }
}

/// What nine in ten stay within. A plot shows that many cases to their end.
fn long(values: impl Iterator<Item = f64>) -> f64 {
    percentile(values, 90).unwrap_or(0.0)
}

fn step_ticks(steps: f64, left: f64) -> Vec<(f64, String)> {
    let tick = |step: f64| (left + (WIDTH - left) * (step - 0.5) / steps, number(step));
    let mut ticks = Vec::from([1.0, (steps / 2.0).ceil(), steps].map(tick));
    ticks.dedup();
    ticks
}
