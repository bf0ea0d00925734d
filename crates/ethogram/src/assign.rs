use std::io::{self, Write};

use ethogram_classify::Classifier;
use ethogram_graph::{
    Cancelled, Column, Levels, Observations, Population, Progress, Score, Status, TypeId,
};
use ethogram_log::{Reading, write_cases};
use ethogram_magic::score_cases;
use ethogram_report::Assignment;

use crate::{Error, Warning};

/// The type and surprise of some cases.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Assignments {
    /// One for each case, in file order.
    pub cases: Vec<Assignment>,
    /// Where the log and the population do not match, and how many cases look open.
    pub warnings: Vec<Warning>,
}

/// Gives each case its type, its surprise and its chance of being open. It may have actions that
/// the population lacks. Takes time in proportion to events times types.
///
/// ```
/// let population = ethogram::synth::paper_population();
/// let cases = ethogram::Observations::from_sequences([["attack", "attack"], ["run", "run"]])?;
/// let placed = ethogram::assign(&population, &cases, Default::default())?.cases;
/// assert_eq!(population[placed[0].type_id].name, "attacker");
/// # Ok::<(), ethogram::Error>(())
/// ```
pub fn assign(
    population: &Population,
    observations: &Observations,
    progress: Progress,
) -> Result<Assignments, Error> {
    let memberships = Classifier::place(population, observations)?;
    let place =
        memberships.map(|all| move |case: usize| (all[case].type_id, all[case].probability));
    assign_as(population, observations, place, progress)
}

/// `place` gives a case its type, and perhaps that type's chance, where the models are not to.
pub(crate) fn assign_as(
    population: &Population,
    observations: &Observations,
    place: Option<impl Fn(usize) -> (TypeId, Option<f32>) + Sync>,
    progress: Progress,
) -> Result<Assignments, Error> {
    let cases = match place {
        None => by_models(population, observations, progress)?,
        Some(place) => score_cases(population, observations, progress, |case, score| {
            let (type_id, probability) = place(case);
            let probability = probability.map_or(score.posterior[type_id.index()], f64::from);
            Assignment { type_id, probability, ..likeliest(score) }
        })?,
    };
    let mut warnings = mismatches(population, observations);
    let is_silent = |&case: &usize| matches!(observations.status(case), Status::Silent(_));
    let mut silent = (0..cases.len()).filter(is_silent).peekable();
    if silent.peek().is_some() {
        warnings.extend(lone_last_time(observations));
    }
    let open = silent.map(|case| cases[case].open).sum::<f64>().round() as usize;
    warnings.extend((open > 0).then_some(Warning::OpenCases { open, cases: cases.len() }));
    Ok(Assignments { cases, warnings })
}

/// Each case's chance of every type, in the population's order. They come from the types' models, even
/// where k-means, mean shift or a version 1 file places the cases.
pub fn chances(
    population: &Population,
    observations: &Observations,
    progress: Progress,
) -> Result<Vec<Vec<f64>>, Error> {
    Ok(score_cases(population, observations, progress, |_, score| score.posterior.clone())?)
}

pub(crate) fn by_models(
    population: &Population,
    observations: &Observations,
    progress: Progress,
) -> Result<Vec<Assignment>, Cancelled> {
    score_cases(population, observations, progress, |_, score| likeliest(score))
}

fn likeliest(score: &Score) -> Assignment {
    let type_id = score.likeliest();
    let probability = score.posterior[type_id.index()];
    Assignment { type_id, probability, surprise: score.surprise, open: score.open }
}

/// One mistyped date can put the log's last time so late that every other case looks long over.
pub(crate) fn lone_last_time(observations: &Observations) -> Option<Warning> {
    const FEWEST_EVENTS: usize = 200;
    let times = observations.times().filter(|times| times.len() >= FEWEST_EVENTS)?;
    let (first, last) = (*times.iter().min()?, *times.iter().max()?);
    let middle = first.midpoint(last);
    let later = times.iter().filter(|&&time| time > middle).count();
    let is_lone =
        observations.as_of() == Some(last) && (1..=(times.len() / 2000).max(1)).contains(&later);
    let mut cases = observations.cases().filter(|_| is_lone);
    let case = cases.find(|case| times[case.events.end - 1] == last)?;
    Some(Warning::LoneLastTime { case: case.id.to_owned() })
}

pub(crate) fn unknown_values(population: &Population, observations: &Observations) -> Vec<Warning> {
    let strange = |name: &str| {
        let inputs = population.types().iter().flat_map(|kind| &kind.model.details().inputs);
        let inputs: Vec<_> = inputs.filter(|input| input.name == name).collect();
        let column = observations.input(name)?;
        let levels: Vec<Levels> = inputs.into_iter().map(Levels::new).collect();
        let is_known = |value: &str| levels.iter().any(|levels| levels.of(value).is_finite());
        let strange = column.values().iter().find(|own| !Column::is_missing(own) && !is_known(own));
        // Only an input with few values lists them all.
        let value = strange.filter(|_| !is_known("(other)"))?;
        Some(Warning::UnknownValue { input: name.into(), value: value.into() })
    };
    population.input_names().into_iter().filter_map(strange).collect()
}

/// Where a log and a population do not match: in their inputs, values and actions.
pub fn mismatches(population: &Population, observations: &Observations) -> Vec<Warning> {
    let missing =
        population.input_names().into_iter().filter(|name| observations.input(name).is_none());
    let mut warnings: Vec<_> = missing.map(|name| Warning::MissingInput(name.into())).collect();
    warnings.extend(unknown_values(population, observations));
    let reading = |json: Option<_>| Reading::from_json(json?).ok();
    if let Some(column) = reading(population.reading()).and_then(|fitted| fitted.open)
        && reading(observations.reading()).is_some_and(|own| own.open.is_none())
        && (observations.times().is_none() || observations.status(0) != Status::Finished)
    {
        warnings.push(Warning::MissingOpenColumn(column));
    }
    warnings.extend(unknown_actions(population, observations.actions().names()));
    if population.provenance().placed_by.is_classifier() {
        let unplaced = population.types().iter().filter(|kind| kind.cluster.is_none());
        warnings.extend(unplaced.map(|kind| Warning::TypeWithoutCluster(kind.name.clone())));
    }
    warnings
}

pub(crate) fn unknown_actions<'a>(
    population: &Population,
    names: impl Iterator<Item = &'a str>,
) -> Option<Warning> {
    let mut unknown = names.filter(|name| population.actions().id(name).is_none());
    let first = unknown.next()?.to_owned();
    Some(Warning::UnknownActions { count: 1 + unknown.count(), first })
}

impl Assignments {
    /// The position of each case's type.
    pub(crate) fn clusters(&self) -> Vec<u32> {
        self.cases.iter().map(|case| case.type_id.index() as u32).collect()
    }

    /// Fails if these cannot be the assignments of these observations to this population.
    pub(crate) fn check(
        &self,
        population: &Population,
        observations: &Observations,
    ) -> Result<(), Error> {
        let fits = observations.case_count() == self.cases.len()
            && self.cases.iter().all(|case| case.type_id.index() < population.types().len());
        if fits { Ok(()) } else { Err(Error::ForeignAssignments) }
    }

    /// Writes `case,type,probability,surprise,open` for the observations that were assigned.
    pub fn write_csv(
        &self,
        population: &Population,
        observations: &Observations,
        out: impl Write,
    ) -> io::Result<()> {
        self.write_csv_with(population, observations, &[], out)
    }

    /// The same, and then a column `chance of NAME` for each type, from [`chances`].
    pub fn write_csv_with(
        &self,
        population: &Population,
        observations: &Observations,
        chances: &[Vec<f64>],
        out: impl Write,
    ) -> io::Result<()> {
        let invalid = |error| io::Error::new(io::ErrorKind::InvalidInput, error);
        self.check(population, observations).map_err(invalid)?;
        let types = if chances.is_empty() { &[] } else { population.types() };
        let fits =
            chances.len() == self.cases.len() && chances.iter().all(|own| own.len() == types.len());
        if !chances.is_empty() && !fits {
            return Err(invalid(Error::ForeignAssignments));
        }
        let header = ["case", "type", "probability", "surprise", "open"].map(str::to_owned);
        let header =
            header.into_iter().chain(types.iter().map(|kind| format!("chance of {}", kind.name)));
        write_cases(observations, header, out, |case, csv| {
            let Assignment { type_id, probability, surprise, open } = self.cases[case];
            csv.text(observations.case(case).id)?;
            csv.text(&population[type_id].name)?;
            csv.number(probability)?;
            csv.number(surprise)?;
            csv.real(open)?;
            for &chance in chances.get(case).into_iter().flatten() {
                csv.number(chance)?;
            }
            csv.end_row()
        })
    }
}
