//! Results as Arrow tables.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, Float64Array, Int64Array, LargeStringArray, RecordBatch, TimestampNanosecondArray,
};
use ethogram::magic::Tally;
use ethogram::{Assignment, Assignments, Forecasts, Observations, Outlook, Population};

fn texts<S: AsRef<str>>(values: impl Iterator<Item = S>) -> ArrayRef {
    Arc::new(values.map(Some).collect::<LargeStringArray>())
}

fn table<'a>(columns: impl IntoIterator<Item = (&'a str, ArrayRef)>) -> RecordBatch {
    RecordBatch::try_from_iter(columns).expect("the columns are equally long")
}

pub(crate) fn assignments(
    population: &Population,
    observations: &Observations,
    assignments: &Assignments,
) -> RecordBatch {
    let cases = || assignments.cases.iter();
    let numbers = |number: fn(&Assignment) -> f64| -> ArrayRef {
        Arc::new(Float64Array::from_iter_values(cases().map(number)))
    };
    table([
        ("case", texts(observations.cases().map(|case| case.id))),
        ("type", texts(cases().map(|case| &population[case.type_id].name))),
        ("probability", numbers(|case| case.probability)),
        ("surprise", numbers(|case| case.surprise)),
        ("open", numbers(|case| case.open)),
    ])
}

pub(crate) fn chances(
    population: &Population,
    observations: &Observations,
    chances: &[Vec<f64>],
) -> RecordBatch {
    let names = population.types().iter().map(|kind| format!("chance of {}", kind.name));
    let names: Vec<String> = names.collect();
    let column = |kind: usize| -> ArrayRef {
        Arc::new(Float64Array::from_iter_values(chances.iter().map(|case| case[kind])))
    };
    let columns = names.iter().enumerate().map(|(kind, name)| (&**name, column(kind)));
    table([("case", texts(observations.cases().map(|case| case.id)))].into_iter().chain(columns))
}

/// `outlooks` are by case, and `figure_names` those of the last columns.
pub(crate) fn forecasts(
    population: &Population,
    observations: &Observations,
    outlooks: &[Vec<Outlook>],
    figure_names: &[String],
) -> RecordBatch {
    let rows = || outlooks.iter().flatten();
    let ids =
        observations.cases().zip(outlooks).flat_map(|(case, own)| own.iter().map(move |_| case.id));
    let next: LargeStringArray =
        rows().map(|row| population.actions().node_name(row.next)).collect();
    let mut figures = vec![Vec::new(); figure_names.len()];
    for row in rows() {
        figures
            .iter_mut()
            .zip(Forecasts::figures(row))
            .for_each(|(column, figure)| column.push(figure));
    }
    let figures =
        figures.into_iter().map(|column| Arc::new(Float64Array::from(column)) as ArrayRef);
    let fixed: [(&str, ArrayRef); 5] = [
        ("case", texts(ids)),
        ("step", Arc::new(Int64Array::from_iter_values(rows().map(|row| row.step as i64)))),
        ("type", texts(rows().map(|row| &population[row.type_id].name))),
        (
            "probability",
            Arc::new(Float64Array::from_iter_values(rows().map(|row| row.probability))),
        ),
        ("next", Arc::new(next)),
    ];
    table(fixed.into_iter().chain(figure_names.iter().map(String::as_str).zip(figures)))
}

/// Simulated events. Their cases are `numbered` from 1, or else have their ids.
pub(crate) fn events(observations: &Observations, numbered: bool) -> RecordBatch {
    let cases = || {
        observations.cases().enumerate().flat_map(|(number, case)| case.events.map(move |_| number))
    };
    let actions = observations.cases().flat_map(|case| case.actions);
    let zone = match if observations.event_count() > 0 { observations.utc_offset(0) } else { 0 } {
        0 => "UTC".to_owned(),
        east => format!(
            "{}{:02}:{:02}",
            if east < 0 { '-' } else { '+' },
            east.abs() / 60,
            east.abs() % 60
        ),
    };
    let time = |times: Vec<i64>| -> ArrayRef {
        Arc::new(TimestampNanosecondArray::from(times).with_timezone(&*zone))
    };
    let ends = |(times, durations): (&[i64], &[i64])| {
        times.iter().zip(durations).map(|(time, own)| time + own).collect()
    };
    let inputs = observations.context().iter().map(|input| {
        (input.name(), texts((0..observations.event_count()).map(|event| input.value(event))))
    });
    let ids: ArrayRef = match numbered {
        true => Arc::new(Int64Array::from_iter_values(cases().map(|case| case as i64 + 1))),
        false => texts(cases().map(|case| observations.case(case).id)),
    };
    let columns = [
        Some(("case", ids)),
        Some(("action", texts(actions.map(|&action| observations.actions().name(action))))),
        observations.labels().map(|labels| ("type", texts(cases().map(|case| labels.value(case))))),
        observations.times().map(|times| ("time", time(times.to_vec()))),
        observations.times().zip(observations.durations()).map(|both| ("end", time(ends(both)))),
    ];
    table(columns.into_iter().flatten().chain(inputs))
}

pub(crate) fn counts(tally: &Tally) -> RecordBatch {
    let (keys, counts): (Vec<String>, Vec<i64>) =
        tally.entries().map(|(key, count)| (key, count as i64)).unzip();
    table([("key", texts(keys.iter())), ("count", Arc::new(Int64Array::from(counts)))])
}

/// A matrix as one column, row after row.
pub(crate) fn cells(cells: Vec<f64>) -> RecordBatch {
    table([("cell", Arc::new(Float64Array::from(cells)) as ArrayRef)])
}
