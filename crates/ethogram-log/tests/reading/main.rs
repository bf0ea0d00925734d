//! Logs as people really have them.

#[cfg(all(feature = "parquet", feature = "xlsx"))]
mod binary;
mod laws;
mod lines;
mod open;
mod remembered;
mod tables;
mod times;
mod xes;

use ethogram_log::{Log, Options, Reader, Remedy, Value};

fn read_with(options: &Options, bytes: impl AsRef<[u8]>) -> Result<Log, String> {
    Reader::new(options).stream("log", bytes.as_ref()).and_then(Reader::finish).map_err(advised)
}

/// The error with its remedies, each setting as `name=value`.
fn advised(error: ethogram_log::Error) -> String {
    assert!(!error.to_string().contains(" --"), "{error} names a flag");
    Remedy::advise(&error, &error.remedies(), |setting, value| match value {
        Value::Text(text) => format!("{}={text}", setting.name()),
        Value::Number(number) => format!("{}={number}", setting.name()),
        Value::Any(_) | Value::On => format!("{}=", setting.name()),
    })
}

/// The cases as `id: action action; id: action`, or the error.
fn shown_with(options: &Options, bytes: impl AsRef<[u8]>) -> String {
    let observations = match read_with(options, bytes) {
        Ok(log) => log.observations,
        Err(error) => return error,
    };
    let case = |case: ethogram_graph::Case| {
        let names: Vec<_> =
            case.actions.iter().map(|&action| observations.actions().name(action)).collect();
        format!("{}: {}", case.id, names.join(" "))
    };
    observations.cases().map(case).collect::<Vec<_>>().join("; ")
}

fn shown(bytes: impl AsRef<[u8]>) -> String {
    shown_with(&Options::default(), bytes)
}

#[track_caller]
fn refused(bytes: impl AsRef<[u8]>, parts: &[&str]) {
    let error = read_with(&Options::default(), bytes).unwrap_err();
    assert!(error.starts_with("log: ") && parts.iter().all(|part| error.contains(part)), "{error}");
}

fn left_out(bytes: impl AsRef<[u8]>) -> Vec<String> {
    read_with(&Options::default(), bytes)
        .unwrap()
        .summary
        .left_out
        .iter()
        .map(ToString::to_string)
        .collect()
}

fn text(value: &str) -> Option<String> {
    Some(value.to_owned())
}
