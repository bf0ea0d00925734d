use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Cause, Error, Files, Filter, Format, Lifecycle, Steps};

/// How a log was read: what a model remembers, so that later logs are read alike.
///
/// The reader stores it on the observations as JSON. As [`Options::remembered`](crate::Options::remembered),
/// each choice holds where the options say nothing else and the log suits it.
///
/// ```
/// use ethogram_log::{Options, Reader, Reading};
///
/// let read = |options: &Options, csv: &str| Reader::new(options).stream("log", csv.as_bytes())?.finish();
/// let named = Options { case: vec!["who".into()], ..Options::default() };
/// let first = read(&named, "who,action\nann,pay\n")?.observations;
///
/// let remembered = first.reading().map(Reading::from_json).transpose()?;
/// let later = read(&Options { remembered, ..Options::default() }, "id,who,action\n1,bob,pay\n")?;
/// assert_eq!(later.observations.case(0).id, "bob");
/// # Ok::<(), ethogram_log::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
#[non_exhaustive]
pub struct Reading {
    /// [`Format::Lines`], if that had to be said.
    #[serde(skip_serializing_if = "is_default")]
    pub input: Option<Format>,
    /// The columns of the case, given or guessed.
    #[serde(skip_serializing_if = "is_default")]
    pub case: Vec<String>,
    /// The column of actions.
    #[serde(skip_serializing_if = "is_default")]
    pub action: Option<String>,
    /// What parted the actions of a path.
    #[serde(skip_serializing_if = "is_default")]
    pub split: Option<String>,
    /// The column that counted the cases of a path.
    #[serde(skip_serializing_if = "is_default")]
    pub count: Option<String>,
    /// The column of the events' ends.
    #[serde(skip_serializing_if = "is_default")]
    pub end: Option<String>,
    /// The column of lifecycle stages.
    #[serde(skip_serializing_if = "is_default")]
    pub lifecycle_column: Option<String>,
    /// Which rows were kept.
    #[serde(skip_serializing_if = "is_default", rename = "where")]
    pub filters: Vec<Filter>,
    /// Whether the table had no header.
    #[serde(skip_serializing_if = "is_default")]
    pub no_header: bool,
    /// What the files had to do with the cases, if that was given.
    #[serde(skip_serializing_if = "is_default")]
    pub files: Option<Files>,
    /// The columns of the time, and then those that broke ties.
    #[serde(skip_serializing_if = "is_default")]
    pub time: Vec<String>,
    /// Whether the file's order was asked for, whatever its times.
    #[serde(skip_serializing_if = "is_default")]
    pub file_order: bool,
    /// The spelling of times, if it was given.
    #[serde(skip_serializing_if = "is_default")]
    pub time_format: Option<String>,
    /// The columns of a wide table.
    #[serde(skip_serializing_if = "is_default")]
    pub steps: Option<Steps>,
    /// The sheet of a workbook, if it was given.
    #[serde(skip_serializing_if = "is_default")]
    pub sheet: Option<String>,
    /// The lines that were passed over.
    #[serde(skip_serializing_if = "is_default")]
    pub skip_lines: u64,
    /// The pause at which cases were cut.
    #[serde(skip_serializing_if = "is_default", with = "gap")]
    pub session_gap: Option<Duration>,
    /// With a session gap, the column of labels. It tells logs like this one from simulated logs.
    #[serde(skip_serializing_if = "is_default")]
    pub label: Option<String>,
    /// Which lifecycle stages counted.
    #[serde(skip_serializing_if = "is_default")]
    pub lifecycle: Lifecycle,
    /// Whether letter case was ignored.
    #[serde(skip_serializing_if = "is_default")]
    pub ignore_case: bool,
    /// The column that said which cases are open.
    #[serde(skip_serializing_if = "is_default")]
    pub open: Option<String>,
}

impl Reading {
    /// Checks what observations or a population store as their reading.
    pub fn from_json(stored: &serde_json::Value) -> Result<Self, Error> {
        let Some(fields) = stored.as_object() else {
            return Err(Cause::DamagedReading("it must be an object".into()).into());
        };
        // Serde's errors name no field, so each is first tried alone.
        for (name, value) in fields {
            Self::deserialize(serde_json::json!({ name: value }))
                .map_err(|error| Cause::DamagedReading(format!("in {name:?}, {error}")))?;
        }
        Ok(Self::deserialize(stored).map_err(|error| Cause::DamagedReading(error.to_string()))?)
    }

    /// What [`from_json`](Self::from_json) reads. Choices that are the default are left out.
    pub fn to_json(&self) -> serde_json::Value {
        serde_json::json!(self)
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A session gap as users type it.
mod gap {
    use std::time::Duration;

    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::options::{parse_duration, spell_duration};

    pub(super) fn serialize<S: Serializer>(
        gap: &Option<Duration>,
        out: S,
    ) -> Result<S::Ok, S::Error> {
        gap.map(spell_duration).serialize(out)
    }

    pub(super) fn deserialize<'a, D: Deserializer<'a>>(
        from: D,
    ) -> Result<Option<Duration>, D::Error> {
        let text = Option::<String>::deserialize(from)?;
        text.as_deref().map(parse_duration).transpose().map_err(D::Error::custom)
    }
}
