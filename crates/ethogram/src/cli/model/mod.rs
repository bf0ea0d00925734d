//! The commands that take a model file.

pub(crate) mod assign;
pub(crate) mod check;
pub(crate) mod forecast;
pub(crate) mod predict;
pub(crate) mod report;
pub(crate) mod show;
pub(crate) mod simulate;

use std::path::PathBuf;

use anyhow::{Context, Result};
use ethogram::Population;

#[derive(clap::Args)]
pub(crate) struct ModelFile {
    /// A model.json, or the folder that holds one
    #[arg(value_name = "MODEL")]
    pub(super) model: PathBuf,
}

impl ModelFile {
    pub(crate) fn path(&self) -> PathBuf {
        ethogram::model_path(&self.model)
    }

    pub(crate) fn name(&self) -> String {
        self.path().display().to_string()
    }

    pub(crate) fn load(&self) -> Result<Population> {
        if self.model != *"-" {
            return Ok(ethogram::load(&self.model)?);
        }
        Population::from_json(&crate::files::read_text(&self.model)?).context("standard input")
    }
}
