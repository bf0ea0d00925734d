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
use ethogram::log::{Log, Options};

use crate::input::Input;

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

    /// Reads a log as this model's own was read, with whichever of its inputs the log has.
    pub(crate) fn read(
        &self,
        population: &Population,
        input: &Input,
        options: Options,
    ) -> Result<Log> {
        input.read(&ethogram::log_options_for(population, options).with_context(|| self.name())?)
    }

    pub(crate) fn load(&self) -> Result<Population> {
        if self.model != *"-" {
            return Ok(ethogram::load(&self.model)?);
        }
        Population::from_json(&crate::files::read_text(&self.model)?).context("standard input")
    }
}

fn answer(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.rsplit_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

fn check_set_once(answers: &[(String, String)]) {
    let mut named = std::collections::HashSet::new();
    if let Some((name, _)) = answers.iter().find(|(name, _)| !named.insert(name)) {
        crate::bad_usage(&format!("{name:?} is set twice"));
    }
}
