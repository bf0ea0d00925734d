//! Adds to the libraries' errors and warnings which keyword argument to give.

use ethogram::Error;
use ethogram::log::{Remedy, Setting, Value, Warning};

pub(crate) fn error(error: &Error) -> String {
    match error {
        Error::Log(error) => Remedy::advise(error, &error.remedies(), keyword),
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
