use std::fmt;

use ethogram_graph::Cancelled;

use crate::MAX_FIELD_BYTES;

/// Why a log could not be read, and where.
#[derive(Debug)]
pub struct Error(Box<Located>);

#[derive(Debug)]
struct Located {
    file: Option<String>,
    line: Option<u64>,
    cause: Cause,
}

/// What is wrong with a log.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The file could not be opened, read or unpacked.
    #[error("{0}")]
    Io(#[from] std::io::Error),
    /// No event was found.
    #[error("no events were found{0}")]
    Empty(String),
    /// The file breaks the rules of its format.
    #[error("{0}")]
    Malformed(String),
    /// A column is missing, or the file can be read in more than one way. An option settles it.
    #[error("{0}")]
    Choice(String),
    /// A time cannot be read, or can be read in more than one way.
    #[error("{0}")]
    Time(String),
    /// Past [`MAX_FIELD_BYTES`].
    #[error("a field is longer than {MAX_FIELD_BYTES} bytes, which is the limit")]
    LongField,
    /// Past a limit on actions or events.
    #[error(transparent)]
    Limit(#[from] ethogram_graph::Error),
    /// The progress callback stopped the reading.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl Cause {
    pub(crate) fn at(self, line: u64) -> Error {
        Error(Box::new(Located { file: None, line: Some(line), cause: self }))
    }
}

impl Error {
    /// What is wrong.
    pub fn cause(&self) -> &Cause {
        &self.0.cause
    }

    /// The line at fault, counted from 1. In formats without lines it is the row.
    pub fn line(&self) -> Option<u64> {
        self.0.line
    }

    pub(crate) fn in_file(mut self, name: &str) -> Self {
        self.0.file.get_or_insert_with(|| name.to_owned());
        self
    }
}

impl<C: Into<Cause>> From<C> for Error {
    fn from(cause: C) -> Self {
        Self(Box::new(Located { file: None, line: None, cause: cause.into() }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.0.file {
            write!(out, "{file}: ")?;
        }
        if let Some(line) = self.0.line {
            write!(out, "line {line}: ")?;
        }
        // A parser's message may quote line breaks from the file.
        out.write_str(&self.0.cause.to_string().replace(char::is_control, " "))
    }
}

impl std::error::Error for Error {}

/// A value from the log, short enough for a one-line message.
pub(crate) fn quoted(value: impl AsRef<[u8]>) -> String {
    let text = String::from_utf8_lossy(value.as_ref());
    match text.char_indices().nth(60) {
        Some((cut, _)) => format!("{:?}…", &text[..cut]),
        None => format!("{text:?}"),
    }
}

/// Names for a one-line message.
pub(crate) fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    let mut names = names.into_iter().filter(|name| !name.as_ref().is_empty());
    let shown: Vec<_> = names.by_ref().take(20).map(|name| quoted(name.as_ref())).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
