use std::path::{Path, PathBuf};

use ethogram_graph::Population;
use ethogram_log::{Options, Reading};

use crate::{Error, Warning};

/// Opens a `model.json`, or the folder that holds one.
pub fn load(path: impl AsRef<Path>) -> Result<Population, Error> {
    let path = model_path(path.as_ref());
    // An editor may have saved it with a byte order mark, or as UTF-16.
    let text = std::fs::File::open(&path)
        .map(encoding_rs_io::DecodeReaderBytes::new)
        .and_then(std::io::read_to_string);
    match text {
        Ok(text) => Population::from_json(&text).map_err(|cause| Error::ModelFile { path, cause }),
        Err(cause) => Err(Error::Read { path, cause }),
    }
}

/// A warning for each rule that can never apply, as after a slip in editing.
pub fn idle_rules(population: &Population) -> Vec<Warning> {
    let of_type = |kind: &ethogram_graph::BehaviorType| {
        let warning = |rule| Warning::IdleRule { of_type: kind.name.clone(), rule };
        kind.model.idle_rules(population.actions()).into_iter().map(warning).collect::<Vec<_>>()
    };
    population.types().iter().flat_map(of_type).collect()
}

/// The file that [`load`] opens for this path.
pub fn model_path(path: &Path) -> PathBuf {
    if path.is_dir() { path.join("model.json") } else { path.to_owned() }
}

/// The options with which to read a log for this population.
///
/// What `options` leave open is read as the fitted log was, where the new log suits that. Unless
/// they name outside inputs, they take those of the population's that the log has. Times are kept
/// if the population has any. Fails if the population's reading is damaged.
///
/// ```
/// use ethogram::log::{Options, Reader};
///
/// let csv = "user,page,time\nann,home,2024-01-02 09:00\nann,home,2024-01-02 15:00\n";
/// let read = |options: &Options| Reader::new(options).stream("clicks", csv.as_bytes())?.finish();
/// let sessions = read(&Options { session_gap: Some("30m".parse()?), ..Options::default() })?;
/// let fit = ethogram::fit(&sessions.observations, &Default::default(), Default::default())?;
///
/// let again = read(&ethogram::log_options_for(&fit.population, Options::default())?)?;
/// assert_eq!(again.observations.case_count(), 2);
/// # Ok::<(), ethogram::Error>(())
/// ```
pub fn log_options_for(population: &Population, options: Options) -> Result<Options, Error> {
    let stored = population.reading().filter(|_| !options.forget_reading);
    let wanted = population.input_names().into_iter().filter(|_| options.context.is_empty());
    Ok(Options {
        remembered: stored.map(Reading::from_json).transpose()?,
        spellings: population.actions().names().map(str::to_owned).collect(),
        context_if_present: wanted.map(str::to_owned).collect(),
        order_only: !population.has_times() && !options.needs_dates(),
        ..options
    })
}
