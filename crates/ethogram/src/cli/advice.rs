//! Adds to the libraries' errors and warnings what to type on the command line.

use std::error::Error;

use ethogram::classify;
use ethogram::log::{self, Remedy, Setting, Value, Warning};

/// An error with its causes, and then the advice for the first that has any.
pub(crate) fn error(error: &anyhow::Error) -> String {
    let message = format!("{error:#}");
    error.chain().find_map(|cause| advised(&message, cause)).unwrap_or(message)
}

pub(crate) fn warning(warning: &Warning) -> String {
    Remedy::advise(warning, &warning.remedies(), flag)
}

pub(crate) fn result_warning(warning: &ethogram::Warning) -> String {
    match warning {
        ethogram::Warning::OpenCases { .. } => {
            format!("{warning}; if none is, say so with --finished")
        }
        ethogram::Warning::StalledCases { .. } => format!("{warning}, as with --open COLUMN"),
        ethogram::Warning::InputsUnknown(_) => {
            format!("{warning}; give them with --set NAME=VALUE")
        }
        ethogram::Warning::OnePeak { bandwidth } => {
            format!("{warning}; try --bandwidth {:.3}, or the default method", bandwidth / 2.0)
        }
        _ => warning.to_string(),
    }
}

fn advised(message: &str, cause: &(dyn Error + 'static)) -> Option<String> {
    match cause.downcast_ref() {
        // A transparent error hides the one inside it from the chain.
        Some(ethogram::Error::Log(inner)) => return advised(message, inner),
        Some(ethogram::Error::Exists(_)) => {
            return Some(format!("{message}; choose another name, or replace it with --force"));
        }
        _ => {}
    }
    match cause.downcast_ref() {
        Some(classify::Error::TypesForMeanShift) => {
            return Some(format!(
                "{message}; drop --types and steer it with --bandwidth, or use --method kmeans"
            ));
        }
        Some(classify::Error::BandwidthWithoutMeanShift) => {
            return Some(format!("{message}; add --method mean-shift, or drop --bandwidth"));
        }
        _ => {}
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
        Value::Text(text) if text.contains([' ', '(', '$', '>']) => format!("--{name} {text:?}"),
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
