use std::collections::BTreeSet;

use ethogram_graph::{
    Agent, LocalTime, MAX_EVENTS, Observations, Population, Progress, Scorer, Status,
};
use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::Error;
use crate::events::Events;
use crate::schedule::{Arrival, Period, Schedule};

/// Draws `count` observations from a population, each labelled with the name of its type.
pub fn sample(population: &Population, count: usize, seed: u64) -> Result<Observations, Error> {
    Simulation::new(population).run(count, seed, Progress::default())
}

/// One agent for each type of a population, and the mix in which they are run.
///
/// Observations are labelled with their types, and are all finished. They have the times, durations
/// and inputs that the models have. Cases arrive as the population's [arrivals](Population::arrivals)
/// say, or else all at midnight on 1 January 2000.
///
/// ```
/// use ethogram_synth::{Simulation, paper_population};
///
/// let population = paper_population();
/// let mut simulation = Simulation::new(&population).mix([("runner", 3.0), ("attacker", 1.0)])?;
/// assert_eq!(simulation.run(100, 1, Default::default())?.case_count(), 100);
/// # Ok::<(), ethogram_synth::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Simulation<'a> {
    population: &'a Population,
    agents: Vec<Agent<'a>>,
    /// The caller's mix, which inputs do not shift.
    mix: Option<Vec<f64>>,
    /// The population's shares, as the inputs that were set shift them.
    shares: Vec<f64>,
    period: Period,
    /// The log whose open cases are run on.
    running: Option<&'a Observations>,
    /// What the numbers of new cases follow in their ids.
    prefix: String,
}

impl<'a> Simulation<'a> {
    /// The population as it was observed.
    pub fn new(population: &'a Population) -> Self {
        let agents = population.types().iter().map(|kind| kind.model.agent()).collect();
        Self {
            population,
            agents,
            mix: None,
            shares: population.shares(),
            period: Period::AS_FITTED,
            running: None,
            prefix: String::new(),
        }
    }

    /// Also runs the open cases of a log on from where they stand. They come first, with their own ids
    /// and only their new events. Each draws its type, and whether it has ended, by its chances. New
    /// cases are called `new 1` and so on, and arrive from the log's export.
    ///
    /// For the same models as forecasts use, simulate the population [at present](Population::at_present).
    pub fn continuing(mut self, log: &'a Observations) -> Self {
        self.prefix = "new ".into();
        while log.cases().any(|case| case.id.starts_with(&self.prefix)) {
            self.prefix += "new ";
        }
        let export = log.as_of().filter(|_| log.case_count() > 0 && log.local_time(0).is_some());
        self.period.start = self.period.start.or(export.map(|time| self.local(time)));
        Self { running: Some(log), ..self }
    }

    fn local(&self, nanoseconds: i64) -> LocalTime {
        LocalTime::of_utc(nanoseconds, self.population.utc_offset())
    }

    /// Runs only the named types, in proportion to their weights.
    pub fn mix<'n>(
        mut self,
        weights: impl IntoIterator<Item = (&'n str, f64)>,
    ) -> Result<Self, Error> {
        let types = self.population.types();
        let mut mix = vec![0.0; types.len()];
        for (name, weight) in weights {
            let known = || types.iter().map(|kind| kind.name.clone()).collect();
            let kind = self.population.type_named(name);
            let kind =
                kind.ok_or_else(|| Error::UnknownType { name: name.into(), known: known() })?;
            if !(0.0..=1e100).contains(&weight) {
                return Err(Error::Weights);
            }
            mix[kind.index()] += weight;
        }
        self.mix = Some(mix);
        Ok(self)
    }

    /// Answers for all types in the mix that ask: the value of an input, or the rounds of a decision
    /// point, which may also be named by its action. An input that goes with some types more than
    /// others also shifts their shares, unless a [mix](Self::mix) is given.
    pub fn set(mut self, name: &str, value: &str) -> Result<Self, Error> {
        let mut known = BTreeSet::new();
        let mut answered = false;
        let mut refusal = None;
        for (index, kind) in self.population.types().iter().enumerate() {
            if self.weights()[index] == 0.0 {
                continue;
            }
            let details = kind.model.details();
            let cycles = || details.decisions.iter().filter(|decision| decision.rounds.is_some());
            known.extend(details.inputs.iter().map(|input| &input.name));
            known.extend(cycles().map(|decision| &decision.name));
            let cycle = cycles().find(|own| own.name == name || own.at.as_deref() == Some(name));
            let result = if details.inputs.iter().any(|input| input.name == name) {
                self.shares[index] *= kind.model.shift(name, value);
                self.agents[index].set_input(name, Some(value))
            } else if let Some(decision) = cycle {
                let rounds = value.parse().ok().filter(|&rounds| rounds > 0);
                let not_rounds = || Error::Rounds { name: name.into(), value: value.into() };
                self.agents[index].set_rounds(&decision.name, Some(rounds.ok_or_else(not_rounds)?))
            } else {
                continue;
            };
            // A type that does not know a value draws its own.
            match result {
                Ok(()) => answered = true,
                Err(error) => refusal = Some(error),
            }
        }
        match refusal {
            _ if answered => Ok(self),
            Some(error) => Err(error.into()),
            None => Err(Error::CannotBeSet {
                name: name.into(),
                known: known.into_iter().cloned().collect(),
            }),
        }
    }

    /// Lets the first case arrive at a time such as `2024-03-01 08:00`. One with no offset is in the
    /// fitted log's local time.
    pub fn start(mut self, time: &str) -> Result<Self, Error> {
        if !self.population.has_times() {
            return Err(Error::NoTimes);
        }
        let utc_offset = self.population.utc_offset();
        self.period.start = Some(LocalTime::parse(time, utc_offset)?);
        Ok(self)
    }

    /// Lets no case arrive from such a time on, however many are asked for. Each still runs to its end.
    pub fn until(mut self, time: &str) -> Result<Self, Error> {
        let arrivals = self.population.arrivals().ok_or(Error::NoArrivals)?;
        self.period.until = Some(LocalTime::parse(time, arrivals.utc_offset)?);
        Ok(self)
    }

    /// Multiplies the rate at which cases arrive.
    pub fn rate(mut self, factor: f64) -> Result<Self, Error> {
        self.population.arrivals().ok_or(Error::NoArrivals)?;
        if !(1e-9..=1e9).contains(&factor) {
            let allowed = "a factor from 0.000000001 to 1000000000".into();
            return Err(Error::OutOfRange { setting: "rate", allowed, given: factor });
        }
        self.period.factor = factor;
        Ok(self)
    }

    fn weights(&self) -> &[f64] {
        self.mix.as_ref().unwrap_or(&self.shares)
    }

    /// Draws `count` observations, and holds them all.
    pub fn run(
        &mut self,
        count: usize,
        seed: u64,
        progress: Progress,
    ) -> Result<Observations, Error> {
        let mut schedule = self.schedule(count, seed, progress)?;
        self.batch(
            &mut Batches::all(self.running),
            |rng| schedule.next(rng),
            &mut ChaCha8Rng::seed_from_u64(seed),
            progress,
        )
    }

    /// The same observations as [`run`](Self::run) gives, a few hundred thousand events at a time,
    /// so that they need not fit in memory. It gives at least one batch, and stops after an error.
    pub fn batches(
        &mut self,
        count: usize,
        seed: u64,
        progress: Progress,
    ) -> Result<impl Iterator<Item = Result<Observations, Error>>, Error> {
        let mut schedule = self.schedule(count, seed, progress)?;
        // Each batch lists its actions anew, which must not be most of the work.
        let events = (1 << 18).max(16 * self.population.actions().len());
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut batches = Batches { events, ..Batches::all(self.running) };
        let (mut is_first, mut is_over) = (true, false);
        Ok(std::iter::from_fn(move || {
            if is_over {
                return None;
            }
            let batch = self.batch(&mut batches, |rng| schedule.next(rng), &mut rng, progress);
            is_over = !batch.as_ref().is_ok_and(|batch| batch.event_count() >= events);
            let is_empty = batch.as_ref().is_ok_and(|batch| batch.case_count() == 0);
            (std::mem::take(&mut is_first) || !is_empty).then_some(batch)
        }))
    }

    /// A few cases tell whether very many would make a log that is too large to read.
    fn schedule(
        &mut self,
        count: usize,
        seed: u64,
        progress: Progress,
    ) -> Result<Schedule<'a>, Error> {
        const TRIAL: usize = 100;
        let schedule = Schedule::new(self.population, self.weights(), count, self.period)?;
        let trials = schedule.expected() / TRIAL as f64;
        let trial = || Self { running: None, ..self.clone() }.run(TRIAL, seed, progress);
        if trials > 100.0 && trial()?.event_count() as f64 * trials > MAX_EVENTS as f64 {
            return Err(ethogram_graph::Error::TooManyEvents.into());
        }
        Ok(schedule)
    }

    /// The next cases, until there are enough events or no more arrive.
    pub(crate) fn batch(
        &mut self,
        batches: &mut Batches,
        mut next: impl FnMut(&mut ChaCha8Rng) -> Result<Option<Arrival>, Error>,
        rng: &mut ChaCha8Rng,
        progress: Progress,
    ) -> Result<Observations, Error> {
        let mut events = Events::new(self.population);
        if let Some(log) = batches.running.take() {
            self.run_on(log, &mut events, rng, progress)?;
        }
        while events.len() < batches.events
            && let Some(arrival) = next(rng)?
        {
            events.add_case(&mut self.agents[arrival.0], arrival, rng, progress)?;
        }
        events.finish(&mut batches.done, &self.prefix)
    }

    fn run_on(
        &mut self,
        log: &Observations,
        events: &mut Events,
        rng: &mut ChaCha8Rng,
        progress: Progress,
    ) -> Result<(), Error> {
        let (scorer, seed) = (Scorer::new(self.population), rng.next_u64());
        let cases = scorer.on(log);
        for (position, case) in log.cases().enumerate() {
            if cases.known_status(position) == Some(Status::Finished) {
                continue;
            }
            // A case's future does not depend on its place in the log.
            let mut rng = ChaCha8Rng::seed_from_u64(log.case_draw(position, seed).to_bits());
            let (running, mut left) = (cases.at_export(position), rng.random::<f64>());
            let drawn = running.prospects().going_on().find(|&(_, chance)| {
                left -= chance;
                left < 0.0
            });
            let Some((kind, _)) = drawn else { continue };
            let began = log.times().map_or(self.period.start_of(self.population), |times| {
                self.local(times[case.events.start])
            });
            events.add_sequel(
                &mut self.agents[kind.index()],
                (case.id, &running),
                (kind.index(), began),
                &mut rng,
                progress,
            )?;
        }
        Ok(())
    }
}

/// How far a simulation has come.
pub(crate) struct Batches<'a> {
    /// The log whose open cases have yet to be run on.
    running: Option<&'a Observations>,
    /// The new cases so far.
    done: usize,
    /// A batch is full at so many events.
    events: usize,
}

impl<'a> Batches<'a> {
    /// One batch for everything.
    pub(crate) fn all(running: Option<&'a Observations>) -> Self {
        Self { running, done: 0, events: usize::MAX }
    }
}
