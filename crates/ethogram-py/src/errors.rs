//! Which exception each error becomes. The message is the library's, with advice.

use std::io;

use ethogram::log::Cause;
use ethogram::{Error, classify, graph};
use pyo3::{PyErr, import_exception};

import_exception!(ethogram._errors, BlockedError);
import_exception!(ethogram._errors, EmptyLogError);
import_exception!(ethogram._errors, LogError);
import_exception!(ethogram._errors, ModelError);
import_exception!(ethogram._errors, SettingError);

pub(crate) struct Failure(PyErr);

impl Failure {
    pub(crate) fn setting(message: impl ToString) -> Self {
        Self(SettingError::new_err(message.to_string()))
    }

    pub(crate) fn of_step(error: graph::StepError) -> Self {
        match error {
            graph::StepError::Blocked => Self(BlockedError::new_err(error.to_string())),
            _ => Self(ModelError::new_err(error.to_string())),
        }
    }

    /// The kind picks the `OSError`, such as `FileNotFoundError`.
    fn system(kind: io::ErrorKind, message: String) -> Self {
        Self(io::Error::new(kind, message).into())
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error = error.into();
        let message = crate::advice::error(&error);
        match error {
            Error::Log(error) => match error.cause() {
                Cause::Io(cause) if cause.raw_os_error().is_some() => {
                    Self::system(cause.kind(), message)
                }
                Cause::Empty(_) => Self(EmptyLogError::new_err(message)),
                Cause::BadValue { .. } => Self::setting(message),
                Cause::DamagedReading(_) => Self(ModelError::new_err(message)),
                _ => Self(LogError::new_err(message)),
            },
            Error::TooFewCases | Error::Groups { .. } => Self(LogError::new_err(message)),
            Error::Exists(_) => Self::system(io::ErrorKind::AlreadyExists, message),
            Error::Read { cause, .. } | Error::Write { cause, .. } => {
                Self::system(cause.kind(), message)
            }
            Error::Classify(classify::Error::Classifier)
            | Error::Synth(
                ethogram::synth::Error::TooManySteps(_)
                | ethogram::synth::Error::TooLongToForecast(_),
            ) => Self(ModelError::new_err(message)),
            Error::Classify(_)
            | Error::Synth(_)
            | Error::Edit(_)
            | Error::Report(_)
            | Error::MethodWithGroups
            | Error::SameOutcome(_)
            | Error::TimesOfCase { .. }
            | Error::TimesOutOfOrder(_)
            | Error::Graph(
                graph::Error::NotATime(_)
                | graph::Error::InputValue { .. }
                | graph::Error::ExportTooEarly { .. },
            ) => Self::setting(message),
            _ => Self(ModelError::new_err(message)),
        }
    }
}
