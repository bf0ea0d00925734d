use std::path::PathBuf;

use arrow_array::RecordBatch;
use arrow_array::ffi_stream::RecordBatchStreamReader;
use arrow_pyarrow::PyArrowType;
use ethogram::classify::DistanceVectors;
use ethogram::log::{Columns, Reader};
use ethogram::output::write_file;
use pyo3::prelude::*;

use crate::arguments::{Arguments, of_sequences};
use crate::errors::Failure;
use crate::population::Population;
use crate::{advice, json, tables, work};

/// A log that was read.
#[pyclass(frozen, module = "ethogram._native")]
pub(crate) struct Log {
    pub(crate) log: ethogram::log::Log,
}

#[pyfunction]
pub(crate) fn read_files(
    py: Python,
    paths: Vec<PathBuf>,
    reading: &str,
    population: Option<&Population>,
    threads: Option<usize>,
) -> PyResult<Log> {
    let options = Arguments::parse(reading)?.options(population)?;
    work::run(py, threads, |progress| {
        let reader =
            paths.iter().try_fold(Reader::new(&options).with_progress(progress), Reader::file)?;
        Ok(Log { log: reader.finish()? })
    })
}

#[pyfunction]
pub(crate) fn read_table(
    py: Python,
    table: PyArrowType<RecordBatchStreamReader>,
    reading: &str,
    population: Option<&Population>,
    threads: Option<usize>,
) -> PyResult<Log> {
    let arguments = Arguments::parse(reading)?;
    let sequences = arguments.sequences;
    let options = arguments.options(population)?;
    work::run(py, threads, |progress| {
        let reader = Reader::new(&options).with_progress(progress).batches("the table", table.0)?;
        let mut log = reader.finish()?;
        if sequences {
            let reading = of_sequences(options.ignore_case == Some(true));
            log.observations = log.observations.with_reading(reading.to_json());
        }
        if options.whole.is_some() {
            // The survey has told of all that is left out.
            log.summary.left_out.clear();
        }
        Ok(Log { log })
    })
}

/// The role of each column, judged by a table's first rows.
#[pyfunction]
pub(crate) fn columns(
    head: PyArrowType<RecordBatch>,
    reading: &str,
    population: Option<&Population>,
) -> Result<String, Failure> {
    Ok(json(&Columns::of(&head.0, &Arguments::parse(reading)?.options(population)?)?))
}

#[pymethods]
impl Log {
    fn case_count(&self) -> usize {
        self.log.observations.case_count()
    }

    fn summary(&self) -> String {
        let summary = &self.log.summary;
        let notes: Vec<_> = summary.warnings.iter().map(advice::warning).collect();
        json(
            &serde_json::json!({"files": summary.files, "left_out": summary.left_out, "notes": notes}),
        )
    }

    fn notes(&self) -> Vec<String> {
        let summary = &self.log.summary;
        let left_out = summary.left_out.iter().map(|left_out| format!("left out: {left_out}"));
        left_out.chain(summary.warnings.iter().map(advice::warning)).collect()
    }

    /// The comparison of its groups, what it leaves out, and its page, which is also written if there
    /// is a path.
    fn compare(
        &self,
        py: Python,
        path: Option<PathBuf>,
        force: bool,
        threads: Option<usize>,
    ) -> PyResult<(String, Option<String>, String)> {
        work::run(py, threads, |progress| {
            let comparison = ethogram::compare(&self.log.observations, progress)?;
            let page = ethogram::comparison_page(&comparison, &self.log, "ethogram.compare()");
            path.iter().try_for_each(|path| {
                write_file(path, force, |out| out.write_all(page.as_bytes()))
            })?;
            Ok((json(&comparison), comparison.notice(), page))
        })
    }

    /// What MAGIC CLASS vectors are measured from, for [`Self::vectors`], and its actions.
    fn average(&self, py: Python, threads: Option<usize>) -> PyResult<(String, Vec<String>)> {
        let vectors = work::run(py, threads, |_| Ok(DistanceVectors::new(&self.log.observations)))?;
        Ok((json(&vectors), vectors.actions().to_vec()))
    }

    fn vectors(
        &self,
        py: Python,
        average: &str,
        threads: Option<usize>,
    ) -> PyResult<PyArrowType<RecordBatch>> {
        work::run(py, threads, |_| {
            let vectors: DistanceVectors =
                serde_json::from_str(average).map_err(Failure::setting)?;
            let matrix = vectors.matrix(&self.log.observations)?;
            Ok(PyArrowType(tables::cells(matrix.into_raw_vec_and_offset().0)))
        })
    }
}
