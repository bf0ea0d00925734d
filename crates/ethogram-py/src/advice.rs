//! Adds to the libraries' errors and warnings which keyword argument to give.

use ethogram::log::{Remedy, Setting, Value, Warning};
use ethogram::{Error, classify};

pub(crate) fn error(error: &Error) -> String {
    match error {
        Error::Log(error) => Remedy::advise(error, &error.remedies(), keyword),
        Error::Exists(_) => format!("{error}; choose another name, or replace it with force=True"),
        Error::Classify(classify::Error::TypesForMeanShift) => {
            format!("{error}; drop types= and steer it with bandwidth=, or use method=\"kmeans\"")
        }
        Error::Classify(classify::Error::BandwidthWithoutMeanShift) => {
            format!("{error}; add method=\"mean-shift\", or drop bandwidth=")
        }
        _ => error.to_string(),
    }
}

pub(crate) fn warning(warning: &Warning) -> String {
    Remedy::advise(warning, &warning.remedies(), keyword)
}

fn keyword(setting: Setting, value: &Value) -> String {
    let name = setting.name();
    match value {
        Value::Any(placeholder) => format!("{name}={placeholder:?}"),
        Value::Text(text) => format!("{name}={text:?}"),
        Value::Number(number) => format!("{name}={number}"),
        Value::On => format!("{name}=True"),
    }
}

/// A result's warnings, with the arguments that bear on them.
pub(crate) fn worded(warnings: &[ethogram::Warning]) -> Vec<String> {
    let worded = |warning: &ethogram::Warning| match warning {
        ethogram::Warning::OpenCases { .. } => {
            format!("{warning}; if none is, say so with finished=True")
        }
        ethogram::Warning::StalledCases { .. } => format!("{warning}, as with open="),
        ethogram::Warning::InputsUnknown(_) => format!("{warning}; give them with set="),
        ethogram::Warning::OnePeak { bandwidth } => {
            format!("{warning}; try bandwidth={:.3}, or the default method", bandwidth / 2.0)
        }
        _ => warning.to_string(),
    };
    warnings.iter().map(worded).collect()
}
