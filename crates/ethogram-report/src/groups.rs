//! How given groups differ, in plain data and in words.

use serde::Serialize;

use crate::wait_in_words;
use crate::words::{counted, number, percent};

/// Where some groups of cases differ.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GroupComparison {
    /// What the groups were made by.
    pub by: String,
    /// In the order of their names.
    pub groups: Vec<Group>,
    /// The number of tests that were made, and corrected for.
    pub tests: usize,
    /// Those that survive the correction, the one with the strongest evidence first.
    pub differences: Vec<GroupDifference>,
}

/// One of the groups that were compared.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Group {
    /// Its value.
    pub name: String,
    /// The number of its cases.
    pub cases: usize,
    /// Those that count as a whole. The others are open or began too close to the export, and count
    /// only with their steps.
    pub whole_cases: usize,
}

/// A figure in which one group differs from all other cases.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GroupDifference {
    /// The group. Of two, it is the one with the higher figure.
    pub group: String,
    /// What the figure is.
    pub respect: Respect,
    /// The action before; `None` for the start, or where there is none.
    pub from: Option<String>,
    /// The action after; `None` for the end, or where there is none.
    pub to: Option<String>,
    /// The figure in the group.
    pub value: f64,
    /// The figure in the other cases.
    pub others: f64,
    /// The first less the second.
    pub size: f64,
    /// The 95% interval of the size.
    pub interval: [f64; 2],
    /// The chance of such a difference among all that were tested, if the groups meant nothing.
    pub p_value: f64,
}

/// What groups can differ in. Times are typical ones, in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Respect {
    /// The share of the steps from `from` that lead to `to`.
    Choice,
    /// The times that a case does `to`.
    Count,
    /// The share of the cases that do `to` at all.
    Reach,
    /// The share of the cases that end with `from`.
    Ending,
    /// The events in a case.
    Length,
    /// The time that a case takes.
    CaseDuration,
    /// The wait between `from` and `to`.
    Wait,
    /// The time that `to` takes.
    Duration,
}

impl Respect {
    /// Whether its figures are shares, from 0 to 1.
    pub fn is_share(self) -> bool {
        matches!(self, Self::Choice | Self::Reach | Self::Ending)
    }

    fn in_words(self, figure: f64) -> String {
        match self {
            Self::Choice | Self::Reach | Self::Ending => percent(figure),
            Self::Count | Self::Length => number(figure),
            Self::CaseDuration | Self::Wait | Self::Duration => wait_in_words(figure),
        }
    }
}

impl GroupComparison {
    /// Whether the groups differ, in a sentence.
    pub fn verdict(&self) -> String {
        let tests = counted(self.tests, "comparison");
        match self.differences.len() {
            0 => format!(
                "No difference between the groups is larger than chance could make it, in {tests}."
            ),
            found => format!("The groups differ in {} of {tests}.", number(found as f64)),
        }
    }

    /// Says which cases count only with their steps, if any do.
    pub fn notice(&self) -> Option<String> {
        let left_out: usize = self.groups.iter().map(|group| group.cases - group.whole_cases).sum();
        let mut notice = format!(
            "Counts, lengths, outcomes and case durations leave out {} still open, or begun too close to the export to have run their course",
            counted(left_out, "case")
        );
        let unknown: Vec<_> = self
            .groups
            .iter()
            .filter(|group| group.whole_cases < 2)
            .map(|group| format!("{:?}", group.name))
            .collect();
        if !unknown.is_empty() {
            notice += &format!(", so they are not known for {}", unknown.join(", "));
        }
        (left_out > 0).then_some(notice)
    }
}

impl GroupDifference {
    /// What the figure is, as in `after cart: pay`.
    pub fn subject(&self) -> String {
        let [from, to] = [&self.from, &self.to].map(Option::as_deref);
        match (self.respect, from.unwrap_or_default(), to.unwrap_or_default()) {
            (Respect::Choice, _, to) if from.is_none() => format!("begins with {to}"),
            (Respect::Choice, from, _) => format!("after {from}: {}", to.unwrap_or("(end)")),
            (Respect::Count, _, action) => format!("{action}, times a case"),
            (Respect::Reach, _, action) => format!("does {action} at all"),
            (Respect::Ending, action, _) => format!("ends with {action}"),
            (Respect::Length, ..) => "events a case".into(),
            (Respect::CaseDuration, ..) => "time for a case".into(),
            (Respect::Wait, from, to) => format!("wait from {from} to {to}"),
            (Respect::Duration, _, action) => format!("time for {action}"),
        }
    }

    /// The group's figure, the others', and the difference with its interval, each with its unit.
    pub fn figures(&self) -> [String; 3] {
        let signed = |figure: f64| {
            let amount = self.respect.in_words(figure.abs());
            format!("{}{}", if figure < 0.0 { '−' } else { '+' }, amount.trim_end_matches('%'))
        };
        let (unit, [low, high]) =
            (if self.respect.is_share() { " points" } else { "" }, self.interval.map(signed));
        [
            self.respect.in_words(self.value),
            self.respect.in_words(self.others),
            format!("{}{unit} ({low} to {high})", signed(self.size)),
        ]
    }
}
