//! The commands that take a model file.

pub(crate) mod assign;
pub(crate) mod check;
pub(crate) mod edit;
pub(crate) mod forecast;
pub(crate) mod predict;
pub(crate) mod report;
pub(crate) mod show;
pub(crate) mod simulate;

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use ethogram::log::{Log, Options};
use ethogram::{Error, Population, graph};

use crate::input::Input;
use crate::terminal::{note, warn};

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
        /// More would scroll the first ones away.
        const MOST_LINES: usize = 50;
        let loaded = if self.model == *"-" {
            let text = crate::files::read_text(&self.model)?;
            Population::from_json(&text)
                .map_err(|cause| Error::ModelFile { path: "standard input".into(), cause })
        } else {
            ethogram::load(&self.model)
        };
        if let Err(Error::ModelFile { path, cause: graph::Error::Faults(faults) }) = &loaded {
            let path = path.display();
            faults
                .iter()
                .take(MOST_LINES)
                .for_each(|own| note(format_args!("error: {path}: {own}")));
            let cut = if faults.len() > MOST_LINES {
                format!(", of which these are the first {MOST_LINES}")
            } else {
                String::new()
            };
            bail!("{path} has {} faults{cut}", faults.len());
        }
        let population = loaded?;
        let idle = ethogram::idle_rules(&population);
        warn(&idle[..idle.len().min(MOST_LINES)]);
        Ok(population)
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
