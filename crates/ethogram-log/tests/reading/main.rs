//! Logs as people really have them.

#[cfg(all(feature = "parquet", feature = "xlsx"))]
mod binary;
mod cases;
mod durations;
mod laws;
mod lines;
mod nested;
mod open;
mod order;
mod remembered;
mod shapes;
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
    listed(read_with(options, bytes))
}

fn listed(log: Result<Log, String>) -> String {
    let observations = match log {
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

/// Several files as one log, as `shown_with` gives it.
fn shown_together(options: &Options, files: &[(&str, &str)]) -> String {
    let mut reader = Ok(Reader::new(options));
    for file in files {
        reader = reader.and_then(|reader| reader.stream(file.0, file.1.as_bytes()));
    }
    listed(reader.and_then(Reader::finish).map_err(advised))
}

/// Each event's start and duration in seconds, from the first start.
fn spans(options: &Options, bytes: impl AsRef<[u8]>) -> Vec<(f64, f64)> {
    let observations = read_with(options, bytes).unwrap().observations;
    let (times, durations) = (observations.times().unwrap(), observations.durations());
    let seconds = |nanoseconds: i64| nanoseconds as f64 / 1e9;
    let span = |event: usize| {
        (seconds(times[event] - times[0]), seconds(durations.map_or(0, |all| all[event])))
    };
    (0..times.len()).map(span).collect()
}
