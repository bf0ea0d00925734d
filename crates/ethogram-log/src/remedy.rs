//! Advice that names a setting, which each front end spells in its own way.

/// One way out of an [`Error`](crate::Error) or a [`Warning`](crate::Warning).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remedy {
    /// What to do, as an order: "keep the file's order".
    pub purpose: &'static str,
    /// The settings that together do it; none if the log itself must change.
    pub settings: Vec<(Setting, Value)>,
}

/// One of the [`Options`](crate::Options) that a remedy can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Setting {
    /// [`Options::format`](crate::Options::format).
    Input,
    /// [`Options::case`](crate::Options::case).
    Case,
    /// [`Options::action`](crate::Options::action).
    Action,
    /// [`Options::split`](crate::Options::split).
    Split,
    /// [`Options::count`](crate::Options::count).
    Count,
    /// [`Options::end`](crate::Options::end).
    End,
    /// [`Options::lifecycle_column`](crate::Options::lifecycle_column).
    LifecycleColumn,
    /// [`Options::no_header`](crate::Options::no_header).
    NoHeader,
    /// [`Options::files`](crate::Options::files).
    Files,
    /// [`Options::time`](crate::Options::time).
    Time,
    /// [`Options::time_format`](crate::Options::time_format).
    TimeFormat,
    /// [`Options::steps`](crate::Options::steps).
    Steps,
    /// [`Options::sheet`](crate::Options::sheet).
    Sheet,
    /// [`Options::skip_lines`](crate::Options::skip_lines).
    SkipLines,
    /// [`Options::session_gap`](crate::Options::session_gap).
    SessionGap,
    /// [`Options::ignore_case`](crate::Options::ignore_case).
    IgnoreCase,
    /// [`Options::open`](crate::Options::open).
    Open,
    /// [`Options::as_of`](crate::Options::as_of).
    AsOf,
    /// [`Options::forget_reading`](crate::Options::forget_reading).
    ForgetReading,
}

/// What a remedy gives a setting.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// Something that only the user knows, such as `NAME`.
    Any(&'static str),
    /// This text, as the setting's `FromStr` reads it.
    Text(String),
    /// This number.
    Number(u64),
    /// The setting is a switch.
    On,
}

impl Remedy {
    pub(crate) fn by(purpose: &'static str) -> Self {
        Self { purpose, settings: Vec::new() }
    }

    pub(crate) fn with(mut self, setting: Setting, value: Value) -> Self {
        self.settings.push((setting, value));
        self
    }

    /// A message with its remedies after it, each setting as `spell` writes it.
    ///
    /// ```
    /// use ethogram_log::{Options, Reader, Remedy};
    ///
    /// let csv = "case,action,activity\n1,a,b\n";
    /// let error = Reader::new(&Options::default()).stream("log", csv.as_bytes()).err().unwrap();
    /// let text = Remedy::advise(&error, &error.remedies(), |setting, _| format!("the {} menu", setting.name()));
    /// assert!(text.ends_with("could be the action; choose with the action menu"));
    /// ```
    pub fn advise(
        message: impl ToString,
        remedies: &[Self],
        spell: impl Fn(Setting, &Value) -> String,
    ) -> String {
        let mut text = message.to_string();
        for (place, remedy) in remedies.iter().enumerate() {
            text += if place == 0 { "; " } else { ", or " };
            text += remedy.purpose;
            for (place, (setting, value)) in remedy.settings.iter().enumerate() {
                text += if place == 0 { " with " } else { " and " };
                text += &spell(*setting, value);
            }
        }
        text
    }
}

impl Setting {
    /// Its name for users, in lower case with underscores.
    pub fn name(self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Case => "case",
            Self::Action => "action",
            Self::Split => "split",
            Self::Count => "count",
            Self::End => "end",
            Self::LifecycleColumn => "lifecycle_column",
            Self::NoHeader => "no_header",
            Self::Files => "files",
            Self::Time => "time",
            Self::TimeFormat => "time_format",
            Self::Steps => "steps",
            Self::Sheet => "sheet",
            Self::SkipLines => "skip_lines",
            Self::SessionGap => "session_gap",
            Self::IgnoreCase => "ignore_case",
            Self::Open => "open",
            Self::AsOf => "as_of",
            Self::ForgetReading => "forget_reading",
        }
    }
}
