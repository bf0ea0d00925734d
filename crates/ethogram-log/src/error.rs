use std::fmt;

use crate::{Cause, Remedy};

/// Why a log could not be read, and where. It prints what is wrong; what to do about it is in its
/// [remedies](Self::remedies).
///
/// ```
/// use ethogram_log::{Cause, Options, Reader, Role, Setting};
///
/// let csv = "case,action,activity\n1,a,b\n";
/// let error = Reader::new(&Options::default()).stream("log", csv.as_bytes()).err().unwrap();
/// std::assert_matches!(error.cause(), Cause::SeveralColumns { role: Role::Action, .. });
/// assert_eq!(error.remedies()[0].settings[0].0, Setting::Action);
/// ```
#[derive(Debug)]
pub struct Error(Box<Located>);

#[derive(Debug)]
struct Located {
    file: Option<String>,
    line: Option<u64>,
    cause: Cause,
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

    /// The ways out, of which any one will do.
    pub fn remedies(&self) -> Vec<Remedy> {
        self.0.cause.remedies()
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

/// A cell as text, for an error.
pub(crate) fn lossy(cell: &[u8]) -> String {
    String::from_utf8_lossy(cell).into_owned()
}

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
