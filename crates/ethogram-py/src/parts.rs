//! The reading rules that Spark needs for a log that is held in parts.

use arrow_array::ffi_stream::RecordBatchStreamReader;
use arrow_pyarrow::PyArrowType;
use ethogram::log::{Reader, Survey};
use pyo3::prelude::*;

use crate::arguments::Arguments;
use crate::errors::Failure;
use crate::population::Population;
use crate::{json, work};

/// The characters that the reader trims from a case id.
#[pyfunction]
pub(crate) fn trimmed() -> String {
    ('\0'..=char::MAX).filter(|&letter| ethogram::log::is_trimmed(letter)).collect()
}

/// The survey of one part.
#[pyfunction]
pub(crate) fn survey(
    py: Python,
    table: PyArrowType<RecordBatchStreamReader>,
    reading: &str,
    population: Option<&Population>,
) -> PyResult<String> {
    let options = Arguments::parse(reading)?.options(population)?;
    work::run(py, Some(1), |progress| {
        let reader = Reader::new(&options).with_progress(progress).batches("the table", table.0)?;
        Ok(json(&reader.survey()?))
    })
}

/// The survey of the whole log, and what is left out of it in words.
#[pyfunction]
pub(crate) fn add_surveys(parts: Vec<String>) -> Result<(String, Vec<String>), Failure> {
    let mut whole = Survey::default();
    for part in parts {
        whole.add(serde_json::from_str(&part).map_err(Failure::setting)?);
    }
    let left_out = whole.left_out().into_iter();
    let notes = left_out.map(|(reason, count)| format!("left out: {}", reason.counted(count)));
    Ok((json(&whole), notes.collect()))
}
