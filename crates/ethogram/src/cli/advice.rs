//! Adds to the libraries' errors and warnings what to type on the command line.

use std::error::Error;

use ethogram::log::{self, Remedy, Setting, Value, Warning};

/// An error with its causes, and then the advice for the first that has any.
pub(crate) fn error(error: &anyhow::Error) -> String {
    let message = format!("{error:#}");
    error.chain().find_map(|cause| advised(&message, cause)).unwrap_or(message)
}

pub(crate) fn warning(warning: &Warning) -> String {
    Remedy::advise(warning, &warning.remedies(), flag)
}

fn advised(message: &str, cause: &(dyn Error + 'static)) -> Option<String> {
    // A transparent error hides the one inside it from the chain.
    if let Some(ethogram::Error::Log(inner)) = cause.downcast_ref() {
        return advised(message, inner);
    }
    if let Some(error) = cause.downcast_ref::<log::Error>() {
        return Some(Remedy::advise(message, &error.remedies(), flag));
    }
    #[cfg(feature = "puzzle")]
    if let Some(advice) = for_puzzles(cause) {
        return Some(format!("{message}{advice}"));
    }
    None
}

fn flag(setting: Setting, value: &Value) -> String {
    let name = setting.name().replace('_', "-");
    match value {
        Value::Any(placeholder) => format!("--{name} {placeholder}"),
        Value::Text(text) if text.contains(' ') => format!("--{name} {text:?}"),
        Value::Text(text) => format!("--{name} {text}"),
        Value::Number(number) => format!("--{name} {number}"),
        Value::On => format!("--{name}"),
    }
}

#[cfg(feature = "puzzle")]
fn for_puzzles(cause: &(dyn Error + 'static)) -> Option<String> {
    use ethogram::heuristics::{self, FileKind};
    use ethogram::puzzle;

    match cause.downcast_ref() {
        Some(heuristics::Error::Puzzle(inner)) => return for_puzzles(inner),
        Some(heuristics::Error::Line { cause, .. }) => return for_puzzles(&**cause),
        Some(heuristics::Error::Damaged {
            kind: FileKind::Mixture | FileKind::Weights, ..
        }) => {
            return Some("; make one with `puzzle train`".into());
        }
        _ => {}
    }
    match cause.downcast_ref()? {
        puzzle::Error::NotSquare(_) => Some(", or give --size".into()),
        puzzle::Error::Unsolvable { other_goal: Some(goal) } => {
            Some(format!("; give --goal {goal}"))
        }
        _ => None,
    }
}
