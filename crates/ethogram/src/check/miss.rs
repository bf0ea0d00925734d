//! A difference between real and simulated cases, in words.

use std::fmt;

use ethogram_report::{DAYS, wait_in_words};
use ethogram_synth::{Difference, Measure};
use serde::Serialize;

/// A difference that is too large for chance, and large enough to matter. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Miss {
    /// The figures.
    #[serde(flatten)]
    pub difference: Difference,
    /// The sentence.
    pub text: String,
}

impl Miss {
    /// The least gap between two shares that matters.
    const LEAST: f64 = 0.05;

    /// The misses among some differences, largest first.
    pub(super) fn among(mut differences: Vec<Difference>) -> Vec<Self> {
        differences.retain(|own| own.size() > own.noise.max(Self::LEAST));
        differences.sort_by(|a, b| b.size().total_cmp(&a.size()));
        differences
            .into_iter()
            .map(|difference| Self { text: in_words(&difference), difference })
            .collect()
    }
}

impl fmt::Display for Miss {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

fn in_words(Difference { measure, action, from, to, real, simulated, .. }: &Difference) -> String {
    let events = action.as_ref().map_or("events".into(), |action| format!("{action:?} events"));
    let (time, to) = (wait_in_words(*from), to.unwrap_or(0.0) as usize);
    let what = match (measure, action) {
        (Measure::Count, Some(action)) if *from == 1.0 => format!("cases do {action:?}"),
        (Measure::Count, _) => format!("cases have {from} or more {events}"),
        (Measure::CaseDuration, _) => format!("cases take over {time}"),
        (Measure::TimeUntil, Some(action)) => {
            format!("cases that reach {action:?} take over {time} to do so")
        }
        (Measure::Duration, _) => format!("{events} take over {time}"),
        (Measure::Hour, _) => format!("{events} start between {from}:00 and {to}:00"),
        (Measure::Weekday, _) => match (DAYS[*from as usize % 7], DAYS[(to + 6) % 7]) {
            (first, last) if first == last => format!("{events} fall on {first}"),
            (first, last) => format!("{events} fall on {first} to {last}"),
        },
        _ => format!("{events} come after a wait of over {time}"),
    };
    format!(
        "{:.0}% of simulated {what}, against {:.0}% of real ones",
        100.0 * simulated,
        100.0 * real
    )
}
