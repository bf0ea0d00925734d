//! From the keyword arguments for reading a log to the reader's options.

use ethogram::log::{Open, Options, Order, Reading, Steps, Survey};
use serde::Deserialize;

use crate::errors::Failure;
use crate::population::Population;

/// The keyword arguments of `ethogram.Reading`, and what the package adds to them.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Arguments {
    input: Option<String>,
    case: Option<Names>,
    action: Option<Names>,
    end: Option<Names>,
    split: Option<String>,
    count: Option<String>,
    lifecycle_column: Option<String>,
    #[serde(rename = "where")]
    filters: Vec<String>,
    no_header: bool,
    files: Option<String>,
    time: Option<Names>,
    time_format: Option<String>,
    steps: Option<Names>,
    sheet: Option<String>,
    skip_lines: Option<u64>,
    session_gap: Option<String>,
    lifecycle: Option<String>,
    ignore_case: Option<bool>,
    finished: bool,
    open: Option<String>,
    as_of: Option<String>,
    forget_reading: bool,
    context: Option<Names>,
    describe: Option<Names>,
    by: Option<String>,
    order_only: bool,
    whole: Option<Survey>,
    /// The table stands for sequences, so its columns are ours and not the user's.
    pub(crate) sequences: bool,
}

/// Columns as on the command line, or as a list.
#[derive(Deserialize)]
#[serde(untagged)]
enum Names {
    Text(String),
    List(Vec<String>),
}

impl Arguments {
    pub(crate) fn parse(json: &str) -> Result<Self, Failure> {
        serde_json::from_str(json).map_err(|error| {
            Failure::setting(error.to_string().split(" at line").next().unwrap_or(""))
        })
    }

    pub(crate) fn options(self, population: Option<&Population>) -> Result<Options, Failure> {
        if self.finished && self.open.is_some() {
            return Err(Failure::setting("give finished=True or open=, not both"));
        }
        let mut options = Options {
            format: self.input.as_deref().map(str::parse).transpose()?,
            case: listed(self.case),
            action: self.action.map(joined),
            end: self.end.map(joined),
            split: self.split,
            count: self.count,
            lifecycle_column: self.lifecycle_column,
            filters: self.filters.iter().map(|filter| filter.parse()).collect::<Result<_, _>>()?,
            no_header: self.no_header,
            files: self.files.as_deref().map(str::parse).transpose()?,
            time: self.time.map(order).transpose()?,
            time_format: self.time_format,
            steps: self.steps.map(steps).transpose()?,
            sheet: self.sheet,
            skip_lines: self.skip_lines,
            session_gap: self.session_gap.as_deref().map(str::parse).transpose()?,
            lifecycle: self.lifecycle.as_deref().map(str::parse).transpose()?,
            ignore_case: self.ignore_case,
            open: self.open.map(Open::Column).or(self.finished.then_some(Open::Finished)),
            as_of: self.as_of,
            forget_reading: self.forget_reading,
            context: listed(self.context),
            attributes: listed(self.describe),
            by: self.by,
            order_only: self.order_only,
            whole: self.whole,
            ..Options::default()
        };
        if let Some(population) = population {
            options = ethogram::log_options_for(&population.0, options)?;
        }
        if self.sequences {
            options.remembered =
                options.remembered.map(|earlier| of_sequences(earlier.ignore_case));
        }
        Ok(options)
    }
}

/// The only choice that there is in reading sequences.
pub(crate) fn of_sequences(ignore_case: bool) -> Reading {
    let mut reading = Reading::default();
    reading.ignore_case = ignore_case;
    reading
}

fn listed(names: Option<Names>) -> Vec<String> {
    match names {
        Some(Names::Text(text)) => text.split(',').map(str::to_owned).collect(),
        Some(Names::List(list)) => list,
        None => Vec::new(),
    }
}

fn joined(names: Names) -> String {
    listed(Some(names)).join(",")
}

fn order(names: Names) -> Result<Order, Failure> {
    Ok(match names {
        Names::Text(text) => text.parse()?,
        Names::List(list) => Order::By(list),
    })
}

fn steps(names: Names) -> Result<Steps, Failure> {
    match names {
        Names::Text(text) => Ok(text.parse()?),
        Names::List(list) => match <[String; 2]>::try_from(list) {
            Ok([first, last]) => Ok(Steps { first, last }),
            Err(_) => Err(Failure::setting("steps takes two columns: the first and the last")),
        },
    }
}
