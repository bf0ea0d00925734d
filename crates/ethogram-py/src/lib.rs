//! The native half of the `ethogram` Python package. It converts, and the `ethogram` crate decides.
//!
//! Small results cross as JSON and tables as Arrow. `python/ethogram/_native.pyi` has the types.

mod advice;
mod agent;
mod arguments;
mod errors;
mod log;
mod parts;
mod population;
mod tables;
mod work;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::agent::Agent;
    #[pymodule_export]
    use crate::log::{Log, columns, read_files, read_table};
    #[pymodule_export]
    use crate::parts::{add_surveys, survey, trimmed};
    #[pymodule_export]
    use crate::population::{Assigned, Population, fit, load};

    #[pymodule_export]
    const SAMPLE_ROWS: usize = ethogram::log::SAMPLE_ROWS;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("results are plain data")
}
