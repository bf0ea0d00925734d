//! Collects what agents do as observations.

use ethogram_graph::{
    ActionId, Agent, Column, LocalTime, MAX_EVENTS, Observations, Population, Progress,
    RunningCase, Texts, TypeId,
};
use rand::Rng;

use crate::Error;
use crate::schedule::Arrival;

pub(crate) struct Events<'a> {
    population: &'a Population,
    actions: Vec<u32>,
    lengths: Vec<u32>,
    types: Vec<usize>,
    /// Of the real cases that were run on, which come first.
    real_ids: Texts,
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
            real_ids: Texts::default(),
            times: population.has_times().then(Vec::new),
            durations: has_durations.then(Vec::new),
            utc_offset: population.utc_offset(),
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
        agent.set_arrival(Some(arrival));
        let first = agent.step(rng)?;
        self.add_steps(agent, first, (kind, arrival), rng, progress)
    }

    /// Runs a real case on, if its type has a way on from where it stands.
    pub(crate) fn add_sequel(
        &mut self,
        agent: &mut Agent,
        (id, case): (&str, &RunningCase),
        (kind, arrival): Arrival,
        rng: &mut impl Rng,
        progress: Progress,
    ) -> Result<(), Error> {
        /// Enough for a silence that only one wait in a thousand outlasts.
        const TRIES: usize = 2048;
        agent.set_arrival(Some(arrival));
        let Some(first) = agent.resume(case, TypeId::new(kind), TRIES, rng) else { return Ok(()) };
        self.real_ids.push(id);
        self.add_steps(agent, Some(first), (kind, arrival), rng, progress)
    }

    /// Adds the action that an agent has just taken, and all that follow.
    #[inline]
    fn add_steps(
        &mut self,
        agent: &mut Agent,
        mut next: Option<ActionId>,
        (kind, arrival): Arrival,
        rng: &mut impl Rng,
        progress: Progress,
    ) -> Result<(), Error> {
        let before = self.len();
        let own_inputs = &self.population.types()[kind].model.details().inputs;
        let place = |(name, _): &(&str, Texts)| own_inputs.iter().position(|own| own.name == *name);
        let places: Vec<Option<usize>> = self.inputs.iter().map(place).collect();
        let began = LocalTime::of_utc(arrival.0, -self.utc_offset).0;
        while let Some(action) = next {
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
            next = agent.step(rng)?;
        }
        self.lengths.push((self.len() - before) as u32);
        self.types.push(kind);
        Ok(())
    }

    /// The new cases are numbered on from `done`, which then counts them too.
    pub(crate) fn finish(self, done: &mut usize, prefix: &str) -> Result<Observations, Error> {
        let names: Texts = self.population.actions().names().collect();
        let numbers = *done + 1..=*done + self.lengths.len() - self.real_ids.len();
        *done = *numbers.end();
        let (mut ids, count) = (self.real_ids, self.actions.len());
        if prefix.is_empty() {
            ids = Texts::numbered(numbers);
        } else {
            numbers.for_each(|number| ids.push(&format!("{prefix}{number}")));
        }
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
