use std::collections::BTreeSet;

use maud::html;

use super::BLUE;
use crate::Assignment;
use crate::picture::Picture;

/// Cases as dots on a plane. Each type has a small copy, since a dozen colors could not be told apart.
pub(crate) struct Map(Vec<(usize, [u8; 2])>);

impl Map {
    pub(crate) fn new(points: &[(usize, [f32; 2])], assignments: &[Assignment]) -> Self {
        // A few far-off cases would squeeze all others into a corner.
        let [across, down] = [(0, 164.0), (1, 124.0)].map(|(axis, size)| {
            let mut values: Vec<f32> = points.iter().map(|(_, at)| at[axis]).collect();
            values.sort_by(f32::total_cmp);
            let [low, high] =
                [1, 199].map(|part| values.get(values.len() * part / 200).map_or(0.0, |&own| own));
            move |value: f32| {
                let share = if high - low > 1e-6 { (value - low) / (high - low) } else { 0.5 };
                (size * (0.05 + 0.9 * share).clamp(0.02, 0.98)) as u8
            }
        });
        Self(
            points
                .iter()
                .map(|&(case, [x, y])| (assignments[case].type_id.index(), [across(x), down(y)]))
                .collect(),
        )
    }

    /// That of the first type holds the dots of all cases, and the others refer to them.
    pub(crate) fn of_type(&self, kind: usize) -> Picture {
        let dots = |kind: Option<usize>| -> String {
            let chosen = self.0.iter().filter(|own| kind.is_none_or(|kind| own.0 == kind));
            let places: BTreeSet<_> = chosen.map(|own| own.1).collect();
            places.iter().map(|[x, y]| format!("M{x} {y}h0")).collect()
        };
        let content = html! {
            g stroke-width="3" stroke-linecap="round" {
                g stroke="currentColor" opacity="0.15" { @if kind == 0 { path #everyone d=(dots(None)) {} } @else { use href="#everyone" {} } }
                path d=(dots(Some(kind))) stroke=(BLUE) {}
            }
        };
        Picture { width: 164.0, height: 124.0, content }
    }
}
