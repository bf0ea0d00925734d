//! An effect as people read it.

use std::fmt;

use ethogram_report::wait_in_words;

use super::Effect;
use crate::text::{figures, printable};

impl fmt::Display for Effect {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN_ACTIONS: usize = 12;
        /// A smaller change may be the noise of the simulation.
        const LEAST_CHANGE: f64 = 0.02;
        for (old, new) in &self.renamed {
            writeln!(out, "Renamed {old:?} to {new:?}")?;
        }
        let has_times = self.types.iter().any(|kind| kind.seconds[0].is_some());
        let row = |cells: [String; 5]| {
            cells.into_iter().take(4 + usize::from(has_times)).collect::<Vec<_>>()
        };
        let types = self.types.iter().map(|kind| {
            row([
                printable(&kind.name),
                change(kind.share, |share| format!("{:.1}%", 100.0 * share)),
                change(kind.rules, |rules| rules.to_string()),
                change(kind.events, |events| format!("{events:.1}")),
                change(kind.seconds, wait_in_words),
            ])
        });
        let heading = row(["type", "share", "rules", "events", "time"].map(String::from));
        writeln!(out, "{}", figures([heading].into_iter().chain(types)))?;
        let changed: Vec<_> =
            self.actions.iter().filter(|own| own.change() >= LEAST_CHANGE).collect();
        let actions = changed.iter().take(SHOWN_ACTIONS).map(|action| {
            let [before, after] = action.count;
            let count =
                |count: f64| format!("{count:.*}", if before.max(after) < 0.1 { 4 } else { 2 });
            let factor =
                if before > 0.0 { format!("×{:.2}", after / before) } else { String::new() };
            vec![printable(&action.name), change(action.count.map(Some), count), factor]
        });
        if changed.is_empty() {
            writeln!(out, "\nEach action is done as often as before.")?;
        } else {
            let heading = ["action", "a case", ""].map(String::from).to_vec();
            writeln!(out, "\n{}", figures([heading].into_iter().chain(actions)))?;
        }
        if let Some(more @ 1..) = changed.len().checked_sub(SHOWN_ACTIONS) {
            writeln!(out, " and {more} more with less change")?;
        }
        if self.placed_by_models {
            writeln!(
                out,
                "\nThe stored classifier does not suit the edited types, so their models now place cases."
            )?;
        }
        Ok(())
    }
}

fn change<T>(both: [Option<T>; 2], in_words: impl Fn(T) -> String) -> String {
    match both.map(|own| own.map_or("-".into(), &in_words)) {
        [before, after] if before == after => before,
        [before, after] => format!("{before} → {after}"),
    }
}
