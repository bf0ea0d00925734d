//! What a report is made from.

use ethogram_graph::{Observations, Population, TypeId};
use serde::Serialize;

/// All that the page shows.
#[derive(Clone, Debug)]
pub struct Report<'a> {
    /// The name of the log.
    pub title: &'a str,
    /// The types.
    pub population: &'a Population,
    /// The log.
    pub observations: &'a Observations,
    /// One for each case.
    pub assignments: &'a [Assignment],
    /// Who the types are in this log.
    pub overview: &'a Overview,
    /// What the reader must know before all else, in sentences.
    pub notices: Vec<String>,
    /// How the types and their number were found, in sentences.
    pub why: String,
    /// For 1, 2, 3 and more types: the evidence over one, in bits a case. It may be empty.
    pub evidence: Vec<f64>,
    /// From 0 to 1, for each type. It may be empty.
    pub stability: Vec<f64>,
    /// Some cases, by position, with their places on a plane.
    pub map: Vec<(usize, [f32; 2])>,
    /// Simulated against real behavior.
    pub comparisons: Vec<Comparison>,
    /// What was read, assumed and left out, as labelled lines.
    pub reading: Vec<(&'static str, String)>,
    /// The command that makes the page again.
    pub command: &'a str,
    /// The cases whose ids and actions the page holds.
    pub cases: HeldCases,
}

/// The cases whose ids and actions a page holds. As text, it is `sample`, `all` or `none`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HeldCases {
    /// Up to 1,000 at random, and the most typical and the most unusual.
    #[default]
    Sample,
    /// Every case, whole.
    All,
    /// No id and no sequence.
    None,
}

impl HeldCases {
    const MOST_EVENTS: usize = 5_000_000;

    /// Fails if a browser could not open a page with these cases of a log.
    pub fn check(self, observations: &Observations) -> Result<(), Error> {
        match observations.event_count() {
            events if self == Self::All && events > Self::MOST_EVENTS => {
                Err(Error::TooManyEvents(events))
            }
            _ => Ok(()),
        }
    }
}

impl std::str::FromStr for HeldCases {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match &*text.to_ascii_lowercase() {
            "sample" => Ok(Self::Sample),
            "all" => Ok(Self::All),
            "none" => Ok(Self::None),
            _ => Err(Error::UnknownCases(text.into())),
        }
    }
}

/// Why a page cannot be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The parts of a [`Report`] do not belong together.
    #[error("the parts of the report are of different logs or populations")]
    MismatchedParts,
    /// The log has this many events.
    #[error("a page can hold all cases of up to {most} events, and the log has {0}; hold a sample, or read a part of the log", most = HeldCases::MOST_EVENTS)]
    TooManyEvents(usize),
    /// This text names no [`HeldCases`].
    #[error("the cases that a page holds are \"sample\", \"all\" or \"none\", and not {0:?}")]
    UnknownCases(String),
}

/// How far three sets of cases are from real ones in one respect, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comparison {
    /// The respect.
    pub what: &'static str,
    /// Cases simulated from the types.
    pub model: f64,
    /// Cases simulated from one average graph.
    pub average_graph: f64,
    /// Other real cases.
    pub other_half: f64,
}

/// Who the types are, in plain data.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Overview {
    /// In the population's order.
    pub types: Vec<TypeOverview>,
    /// How the types differ in the cases' attributes.
    pub attributes: Vec<Attribute>,
    /// How well the types agree with the log's labels, if it has any.
    pub labels: Option<LabelScore>,
}

/// One type among some observations.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TypeOverview {
    /// Its name.
    pub name: String,
    /// The number of cases assigned to it.
    pub cases: u64,
    /// Their share of all cases.
    pub share: f64,
    /// Their mean number of events.
    pub mean_length: f64,
    /// The actions of a real observation of usual length that is most like the whole type.
    pub typical: Vec<String>,
    /// The id of that observation's case.
    pub typical_case: Option<String>,
    /// The positions of that case, and of the next most typical.
    #[serde(skip)]
    pub examples: Vec<usize>,
    /// The actions that set the type apart, each as a `to`: those that it favors, then one that it lacks.
    pub actions: Vec<Difference>,
    /// The transitions that set the type apart, strongest first.
    pub differences: Vec<Difference>,
}

/// A transition or an action that one type takes more or less often than the others.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    /// The action before, or `None` for the start.
    pub from: Option<String>,
    /// The action after, or `None` for the end.
    pub to: Option<String>,
    /// Times per observation in this type.
    pub inside: Interval,
    /// Times per observation in the other types.
    pub outside: f64,
}

/// Agreement with known labels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct LabelScore {
    /// The share of cases placed correctly, under the best naming of the types.
    pub accuracy: f64,
    /// Adjusted mutual information: 1 for the same grouping, about 0 for an unrelated one.
    pub adjusted_mutual_information: f64,
}

/// How the types differ in one column of case attributes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Attribute {
    /// The column's name.
    pub name: String,
    /// One row for the mean of a column of numbers, or else one for each of the commonest values.
    pub rows: Vec<AttributeRow>,
}

/// One figure for each type.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AttributeRow {
    /// The value whose share is given, or `None` for the mean. A missing value is empty.
    pub value: Option<String>,
    /// The figure in each type; `None` where no case has a number.
    pub types: Vec<Option<Interval>>,
    /// The figure among all cases.
    pub overall: f64,
}

/// An estimate with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Interval {
    /// The estimate.
    pub value: f64,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Interval {
    const Z: f64 = 1.96;

    /// Wilson's interval, which stays within 0 and 1.
    pub fn of_share(count: f64, total: f64) -> Option<Self> {
        let (value, square) = (count / total, Self::Z * Self::Z);
        let (center, reach) =
            (count + square / 2.0, Self::Z * (count * (1.0 - value) + square / 4.0).sqrt());
        (total > 0.0).then(|| Self {
            value,
            low: (center - reach).max(0.0) / (total + square),
            high: (center + reach) / (total + square),
        })
    }

    /// From values and how often each occurs.
    pub fn of_mean(values: impl Iterator<Item = (f64, f64)> + Clone) -> Option<Self> {
        let total: f64 = values.clone().map(|(_, count)| count).sum();
        let value = values.clone().map(|(value, count)| value * count).sum::<f64>() / total;
        let squares: f64 = values.map(|(each, count)| count * (each - value).powi(2)).sum();
        (total > 0.0)
            .then(|| Self::around(value, (squares / (total - 1.0).max(1.0) / total).sqrt()))
    }

    /// From an estimate and its standard error.
    pub fn around(value: f64, error: f64) -> Self {
        Self { value, low: value - Self::Z * error, high: value + Self::Z * error }
    }

    /// The difference from an independent estimate, by Newcombe's method.
    pub fn less(self, other: Self) -> Self {
        let value = self.value - other.value;
        Self {
            value,
            low: value - (self.value - self.low).hypot(other.high - other.value),
            high: value + (self.high - self.value).hypot(other.value - other.low),
        }
    }
}

/// The type and surprise of one observation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Assignment {
    /// The type.
    pub type_id: TypeId,
    /// The chance that the type is right.
    pub probability: f64,
    /// Bits per step under the whole population.
    pub surprise: f64,
    /// The chance that the case was still running when its log was exported.
    pub open: f64,
}

impl Assignment {
    /// Whether the case is more likely open than finished.
    pub fn is_open(&self) -> bool {
        self.open > 0.5
    }
}
