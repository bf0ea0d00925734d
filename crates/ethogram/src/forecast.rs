use std::io::{self, Write};

use ethogram_graph::{Observations, Population, Progress, Status, Target, TypeId};
use ethogram_log::write_cases;
use ethogram_synth::{Forecaster, LogForecaster, Outlook};
use rayon::prelude::*;

use crate::{Error, Warning, assign};

/// What to forecast beside the type, the next action and the time left.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ForecastSettings {
    /// Actions whose chance of still coming is wanted.
    pub outcomes: Vec<String>,
    /// Whether to replay each case, with a forecast after every event.
    pub each_step: bool,
}

impl ForecastSettings {
    /// The names of the columns that follow `case`, `step`, `type`, `probability` and `next`.
    #[doc(hidden)]
    pub fn figure_names(&self, population: &Population) -> Result<Vec<String>, Error> {
        let mut names = vec!["next_probability".to_owned()];
        if population.takes_time() {
            names.extend(["remaining", "remaining_low", "remaining_high"].map(str::to_owned));
        }
        for outcome in &self.outcomes {
            population.actions().find(outcome).map_err(ethogram_synth::Error::from)?;
            let name = format!("reaches {outcome}");
            if names.contains(&name) {
                return Err(Error::SameOutcome(outcome.clone()));
            }
            names.push(name);
        }
        names.extend(self.each_step.then(|| "surprise".into()));
        Ok(names)
    }
}

/// The forecasts for a log, which are made as they are asked for.
#[derive(Debug)]
pub struct Forecasts<'a> {
    /// Where the log and the population do not match, and what cannot be forecast.
    pub warnings: Vec<Warning>,
    forecaster: LogForecaster<'a>,
    population: &'a Population,
    observations: &'a Observations,
    each_step: bool,
    figure_names: Vec<String>,
}

/// Forecasts what the cases of a log will do. It takes time in proportion to events times types.
///
/// ```
/// use ethogram::{ForecastSettings, Forecaster, Observations};
///
/// let forecaster = Forecaster::new(&ethogram::synth::paper_population());
/// let running = Observations::from_sequences([["walk", "attack"]])?;
/// let settings = ForecastSettings { outcomes: vec!["attack".into()], each_step: false };
/// let forecasts = ethogram::forecast(&forecaster, &running, &settings, Default::default())?;
/// assert!(forecasts.of_case(0)?[0].reaches[0] > 0.1);
/// # Ok::<(), ethogram::Error>(())
/// ```
pub fn forecast<'a>(
    forecaster: &'a Forecaster,
    observations: &'a Observations,
    settings: &ForecastSettings,
    progress: Progress,
) -> Result<Forecasts<'a>, Error> {
    let population = forecaster.population();
    let figure_names = settings.figure_names(population)?;
    let forecaster = forecaster.on(observations, &settings.outcomes)?;
    (0..population.types().len()).into_par_iter().try_for_each(|kind| -> Result<(), Error> {
        progress.report("simulating")?;
        Ok(forecaster.prepare(TypeId::new(kind))?)
    })?;
    let mut warnings = assign::mismatches(population, observations);
    if !population.takes_time() {
        warnings.push(Warning::NoTimeLeft);
    } else if observations.times().is_none() {
        warnings.push(Warning::MissingTimes);
    } else if !settings.each_step && matches!(observations.status(0), Status::Silent(_)) {
        warnings.extend(assign::lone_last_time(observations));
        warnings.extend(stalled(population, observations, |case| {
            forecaster.at_export(case).is_ok_and(|own| own.next == Target::End)
        }));
    }
    Ok(Forecasts {
        warnings,
        forecaster,
        population,
        observations,
        each_step: settings.each_step,
        figure_names,
    })
}

/// `has_ended` is asked only about the cases that look stalled.
fn stalled(
    population: &Population,
    observations: &Observations,
    has_ended: impl Fn(usize) -> bool,
) -> Option<Warning> {
    // For each action, the longest that a case has gone on after it; for ever, if one has ended there.
    let mut longest = vec![0.0f64; population.actions().len()];
    for model in population.types().iter().map(|kind| &kind.model) {
        for (from, edge) in
            model.graph().edges().iter().filter_map(|own| Some((own.from.action()?, own)))
        {
            let wait = model.waits(from, edge.to).and_then(|waits| waits.quantile(1.0));
            longest[from.index()] = longest[from.index()].max(wait.unwrap_or(f64::INFINITY));
        }
    }
    let ids = population.actions().translate(observations.actions());
    let mut stalled = observations.cases().enumerate().filter(|(index, case)| {
        let last = case.actions.last().and_then(|last| ids[last.index()]);
        matches!((observations.status(*index), last), (Status::Silent(silence), Some(last)) if silence > longest[last.index()])
            && has_ended(*index)
    });
    let first = stalled.next()?.1.id.to_owned();
    Some(Warning::StalledCases { count: 1 + stalled.count(), first })
}

impl Forecasts<'_> {
    /// The forecast for a case as of the export, or those after each of its events. Panics past the
    /// last case.
    pub fn of_case(&self, case: usize) -> Result<Vec<Outlook>, Error> {
        Ok(match self.each_step {
            true => self.forecaster.each_step(case).collect::<Result<_, _>>()?,
            false => vec![self.forecaster.at_export(case)?],
        })
    }

    /// The same for all cases, on all threads.
    pub fn all(&self, progress: Progress) -> Result<Vec<Vec<Outlook>>, Error> {
        let of_case = |case: usize| {
            if case.is_multiple_of(256) {
                progress.report("forecasting")?;
            }
            self.of_case(case)
        };
        (0..self.observations.case_count()).into_par_iter().map(of_case).collect()
    }

    /// A forecast's values in the columns that follow `next`. Times have six digits, which is all that they mean.
    #[doc(hidden)]
    pub fn figures(outlook: &Outlook) -> impl Iterator<Item = f64> {
        let rounded = |seconds: f64| {
            let unit = 10f64.powf(5.0 - seconds.log10().floor().clamp(-4.0, 5.0));
            (seconds * unit).round() / unit
        };
        let times = outlook
            .remaining
            .into_iter()
            .flat_map(|own| [own.median, own.low, own.high])
            .map(rounded);
        [outlook.next_probability]
            .into_iter()
            .chain(times)
            .chain(outlook.reaches.iter().copied())
            .chain(outlook.surprise)
    }

    /// Writes all forecasts as a table. An empty `next` is the end.
    pub fn write_csv(&self, out: impl Write) -> io::Result<()> {
        let header = ["case", "step", "type", "probability", "next"].map(str::to_owned);
        write_cases(
            self.observations,
            header.into_iter().chain(self.figure_names.clone()),
            out,
            |case, csv| {
                for outlook in self.of_case(case).map_err(io::Error::other)? {
                    csv.text(self.observations.case(case).id)?;
                    csv.value(outlook.step)?;
                    csv.text(&self.population[outlook.type_id].name)?;
                    csv.real(outlook.probability)?;
                    csv.text(self.population.actions().node_name(outlook.next).unwrap_or(""))?;
                    Self::figures(&outlook).try_for_each(|figure| csv.real(figure))?;
                    csv.end_row()?;
                }
                Ok(())
            },
        )
    }
}
