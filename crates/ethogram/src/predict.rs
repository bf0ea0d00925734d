//! The forecast for one case that is given by hand.

use std::collections::BTreeSet;

use ethogram_graph::{Column, Forecast, LocalTime, Observations, Population, Scorer, Status};
use ethogram_log::Reading;
use ethogram_synth::{Forecaster, Remaining};
use foldhash::HashMap;
use serde::Serialize;

use crate::assign::{unknown_actions, unknown_values};
use crate::{Error, Warning};

/// What the beginning of an observation says about the rest.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Prediction<'a> {
    /// Every type, likeliest first.
    pub types: Vec<LikelyType<'a>>,
    /// Every action and the end, likeliest first.
    pub next: Vec<LikelyAction<'a>>,
    /// The rest: the chance of an action that no type has taken.
    pub unknown: f64,
    /// The time left, from [`predict_case`] with a population that has times.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remaining: Option<Remaining>,
    /// For each outcome that was asked for, the chance that it is still to come.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reaches: Vec<LikelyAction<'a>>,
    /// What the caller should know.
    #[serde(skip)]
    pub warnings: Vec<Warning>,
}

/// A type and its chance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct LikelyType<'a> {
    /// The type's name.
    pub name: &'a str,
    /// The chance that the observation is of this type.
    pub probability: f64,
}

/// An action and its chance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct LikelyAction<'a> {
    /// The action's name, or `None` for the end.
    pub action: Option<&'a str>,
    /// The chance that it comes.
    pub probability: f64,
}

/// One case as it stands, with no log around it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LiveCase {
    /// Its actions so far.
    pub actions: Vec<String>,
    /// The time of each, such as `2024-03-01 09:30`; or none. One with no offset is in the fitted
    /// log's local time.
    pub times: Vec<String>,
    /// The time now, if the case has been silent since its last event.
    pub as_of: Option<String>,
    /// Whether it is known to go on.
    pub open: bool,
    /// Inputs by name, with their values.
    pub inputs: Vec<(String, String)>,
    /// Actions whose chance of still coming is wanted.
    pub outcomes: Vec<String>,
}

/// The likely type and next action after these actions. For many calls, or to give inputs and
/// times, use [`predict_case`].
///
/// ```
/// let population = ethogram::synth::paper_population();
/// assert_eq!(ethogram::predict(&population, &["walk", "attack"]).types[0].name, "attacker");
/// ```
pub fn predict<'a>(population: &'a Population, so_far: &[impl AsRef<str>]) -> Prediction<'a> {
    let names = spelled(population, so_far);
    let ids: Vec<_> = names.iter().map(|name| population.actions().id(name)).collect();
    Prediction::new(population, Scorer::new(&population.at_present()).forecast(&ids), &names, None)
}

/// The same with the case's inputs and times, and also its time left and what it will reach.
///
/// ```
/// let forecaster = ethogram::Forecaster::new(&ethogram::synth::paper_population());
/// let case = ethogram::LiveCase { actions: vec!["walk".into()], outcomes: vec!["attack".into()], ..Default::default() };
/// assert!(ethogram::predict_case(&forecaster, &case)?.reaches[0].probability > 0.1);
/// # Ok::<(), ethogram::Error>(())
/// ```
pub fn predict_case<'a>(
    forecaster: &'a Forecaster,
    case: &LiveCase,
) -> Result<Prediction<'a>, Error> {
    let population = forecaster.population();
    let names = spelled(population, &case.actions);
    let observations = case.observations(&names, population)?;
    let silence = match observations.status(0) {
        Status::Silent(silence) if case.as_of.is_some() => Some(silence),
        _ => None,
    };
    let status = if case.open { Some(Status::Open(silence)) } else { silence.map(Status::Silent) };
    let (outlook, forecast) =
        forecaster.on(&observations, &case.outcomes)?.in_full(0, names.len(), status);
    let mut prediction = Prediction::new(population, forecast, &names, Some(&observations));
    prediction.warnings.extend(unknown_values(population, &observations));
    let outlook = match outlook {
        Err(ethogram_synth::Error::TooLongToForecast(_)) if case.outcomes.is_empty() => {
            return Ok(prediction);
        }
        outlook => outlook?,
    };
    prediction.remaining = outlook.remaining;
    for (name, probability) in case.outcomes.iter().zip(outlook.reaches) {
        let action = Some(population.actions().name(population.actions().find(name)?));
        prediction.reaches.push(LikelyAction { action, probability });
    }
    Ok(prediction)
}

/// The actions as the population spells them, if its log was read in any letter case.
fn spelled<'a>(population: &'a Population, so_far: &'a [impl AsRef<str>]) -> Vec<&'a str> {
    let reading = population.reading().and_then(|json| Reading::from_json(json).ok());
    let spellings = population
        .actions()
        .names()
        .filter(|_| reading.as_ref().is_some_and(|own| own.ignore_case));
    let spellings: HashMap<String, &str> =
        spellings.map(|name| (name.to_lowercase(), name)).collect();
    let names = so_far.iter().map(|name| name.as_ref().trim());
    names.map(|name| spellings.get(&name.to_lowercase()).copied().unwrap_or(name)).collect()
}

impl LiveCase {
    /// A case with no events gets one that is never looked at, to hold its inputs.
    fn observations(&self, names: &[&str], population: &Population) -> Result<Observations, Error> {
        let events = if names.is_empty() { &["none"] } else { names };
        let mut observations = Observations::from_sequences([events])?;
        let known = population.input_names();
        for (name, value) in &self.inputs {
            if !known.iter().any(|own| own.to_lowercase() == name.to_lowercase()) {
                let known = known.into_iter().map(str::to_owned).collect();
                return Err(ethogram_synth::Error::CannotBeSet { name: name.clone(), known }.into());
            }
            let inputs = population.types().iter().flat_map(|kind| &kind.model.details().inputs);
            let mut alike = inputs.filter(|own| own.name.to_lowercase() == name.to_lowercase());
            let is_number = value.is_empty() || value.parse().is_ok_and(f64::is_finite);
            if !is_number
                && alike.all(|own| own.numeric && own.values.iter().all(|own| own.0 != *value))
            {
                let (input, value) = (name.clone(), value.clone());
                return Err(
                    ethogram_graph::Error::InputValue { input, value, known: Vec::new() }.into()
                );
            }
            observations =
                observations.with_context(Column::new(name, events.iter().map(|_| value)))?;
        }
        if self.times.is_empty() && self.as_of.is_none() {
            return Ok(observations);
        } else if self.times.len() != names.len() || names.is_empty() {
            return Err(Error::TimesOfCase { times: self.times.len(), actions: names.len() });
        }
        let offset = population.utc_offset();
        let instant = |text: &String| {
            LocalTime::parse(text, offset).map(|time| LocalTime::of_utc(time.0, -offset).0)
        };
        let times: Vec<i64> = self.times.iter().map(instant).collect::<Result<_, _>>()?;
        if let Some(early) = times.windows(2).position(|pair| pair[1] < pair[0]) {
            return Err(Error::TimesOutOfOrder(self.times[early + 1].clone()));
        }
        let timed = observations.with_times(times)?.with_utc_offsets(vec![offset; names.len()])?;
        Ok(self.as_of.iter().try_fold(timed, |timed, now| timed.with_as_of(instant(now)?))?)
    }
}

impl<'a> Prediction<'a> {
    fn new(
        population: &'a Population,
        forecast: Forecast,
        names: &[&str],
        case: Option<&Observations>,
    ) -> Self {
        let is_given = |name: &&str| case.is_some_and(|case| case.input(name).is_some());
        let missing: Vec<String> = population
            .input_names()
            .into_iter()
            .filter(|name| !is_given(name))
            .map(str::to_owned)
            .collect();
        let mut warnings =
            Vec::from_iter((!missing.is_empty()).then_some(Warning::InputsUnknown(missing)));
        warnings.extend(unknown_actions(
            population,
            names.iter().copied().collect::<BTreeSet<_>>().into_iter(),
        ));
        let types = population.types().iter().zip(forecast.posterior);
        let mut types: Vec<_> =
            types.map(|(kind, probability)| LikelyType { name: &kind.name, probability }).collect();
        types.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        let next = |(to, probability)| LikelyAction {
            action: population.actions().node_name(to),
            probability,
        };
        let next = forecast.next.into_iter().map(next).collect();
        Self {
            types,
            next,
            unknown: forecast.unknown,
            remaining: None,
            reaches: Vec::new(),
            warnings,
        }
    }
}
