//! Collects what agents do as observations.

use ethogram_graph::{
    Agent, Column, LocalTime, MAX_EVENTS, Observations, Population, Progress, Texts,
};
use rand::Rng;

use crate::Error;
use crate::schedule::Arrival;

pub(crate) struct Events<'a> {
    population: &'a Population,
    actions: Vec<u32>,
    lengths: Vec<u32>,
    types: Vec<usize>,
    times: Option<Vec<i64>>,
    durations: Option<Vec<i64>>,
    utc_offset: i16,
    /// Each input's name, and its value at each event.
    inputs: Vec<(&'a str, Texts)>,
}

impl<'a> Events<'a> {
    pub(crate) fn new(population: &'a Population) -> Self {
        let has_durations = population.types().iter().any(|kind| kind.model.has_durations());
        Self {
            population,
            actions: Vec::new(),
            lengths: Vec::new(),
            types: Vec::new(),
            times: population.has_times().then(Vec::new),
            durations: has_durations.then(Vec::new),
            utc_offset: population.arrivals().map_or(0, |arrivals| arrivals.utc_offset),
            inputs: population
                .input_names()
                .into_iter()
                .map(|name| (name, Texts::default()))
                .collect(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.actions.len()
    }

    /// Runs one case to its end.
    pub(crate) fn add_case(
        &mut self,
        agent: &mut Agent,
        (kind, arrival): Arrival,
        rng: &mut impl Rng,
        progress: Progress,
    ) -> Result<(), Error> {
        let before = self.len();
        let own_inputs = &self.population.types()[kind].model.details().inputs;
        let place = |(name, _): &(&str, Texts)| own_inputs.iter().position(|own| own.name == *name);
        let places: Vec<Option<usize>> = self.inputs.iter().map(place).collect();
        let began = LocalTime::of_utc(arrival.0, -self.utc_offset).0;
        agent.set_arrival(Some(arrival));
        while let Some(action) = agent.step(rng)? {
            if self.len().is_multiple_of(1 << 16) {
                progress.report("simulating")?;
            } else if self.len() == MAX_EVENTS {
                return Err(ethogram_graph::Error::TooManyEvents.into());
            }
            self.actions.push(action.index() as u32);
            if let Some(times) = &mut self.times {
                let span = agent.span();
                if span.end == i64::MAX || began.max(arrival.0).saturating_add(span.end) == i64::MAX
                {
                    return Err(Error::TooLate);
                }
                times.push(began + span.start);
                self.durations
                    .iter_mut()
                    .for_each(|durations| durations.push(span.end - span.start));
            }
            for ((_, values), place) in self.inputs.iter_mut().zip(&places) {
                values.push(place.and_then(|place| agent.inputs().nth(place)).unwrap_or(""));
            }
        }
        self.lengths.push((self.len() - before) as u32);
        self.types.push(kind);
        Ok(())
    }

    /// The cases are numbered on from `done`.
    pub(crate) fn finish(self, done: usize) -> Result<Observations, Error> {
        let names: Texts = self.population.actions().names().collect();
        let (ids, count) = (Texts::numbered(done + 1..=done + self.lengths.len()), self.len());
        let labels = self.types.iter().map(|&kind| &self.population.types()[kind].name);
        let mut observations = Observations::from_events(&names, self.actions, &self.lengths, ids)?
            .with_labels(Column::new("type", labels))?
            .finished();
        if let Some(times) = self.times {
            observations = observations.with_times(times)?;
        }
        if let Some(durations) = self.durations {
            observations = observations.with_durations(durations)?;
        }
        if self.utc_offset != 0 {
            observations = observations.with_utc_offsets(vec![self.utc_offset; count])?;
        }
        for (name, values) in self.inputs {
            observations = observations.with_context(Column::new(name, values.iter()))?;
        }
        Ok(observations)
    }
}
