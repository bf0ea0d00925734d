use std::collections::BTreeSet;

use ethogram_graph::{Agent, Column, MAX_EVENTS, Observations, Population, Progress, Texts};
use rand::distr::weighted::WeightedIndex;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::Error;

/// Draws `count` observations from a population, each labelled with the name of its type.
pub fn sample(population: &Population, count: usize, seed: u64) -> Result<Observations, Error> {
    Simulation::new(population).run(count, seed, Progress::default())
}

/// One agent for each type of a population, and the mix in which they are run.
///
/// Observations are labelled with their types, and are all finished. If the models have waits, the
/// events have times, and every observation begins at midnight on 1 January 2000, UTC.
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
}

impl<'a> Simulation<'a> {
    const BEGINNING: i64 = 946_684_800_000_000_000;

    /// The population as it was observed.
    pub fn new(population: &'a Population) -> Self {
        let agents = population.types().iter().map(|kind| kind.model.agent()).collect();
        Self { population, agents, mix: None, shares: population.shares() }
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
        self.check_limit(count, seed, progress)?;
        let types = self.types(count)?;
        self.batch(0, usize::MAX, types, &mut ChaCha8Rng::seed_from_u64(seed), progress)
    }

    /// The same observations as [`run`](Self::run) gives, a few hundred thousand events at a time,
    /// so that they need not fit in memory. It stops after an error.
    pub fn batches(
        &mut self,
        count: usize,
        seed: u64,
        progress: Progress,
    ) -> Result<impl Iterator<Item = Result<Observations, Error>>, Error> {
        self.check_limit(count, seed, progress)?;
        // Each batch lists its actions anew, which must not be most of the work.
        let events = (1 << 18).max(16 * self.population.actions().len());
        let mut types = self.types(count)?;
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut done = 0;
        Ok(std::iter::from_fn(move || {
            let batch =
                (done < count).then(|| self.batch(done, events, &mut types, &mut rng, progress))?;
            done = batch.as_ref().map_or(count, |batch| done + batch.case_count());
            Some(batch)
        }))
    }

    /// A few cases tell whether very many would make a log that is too large to read.
    fn check_limit(&mut self, count: usize, seed: u64, progress: Progress) -> Result<(), Error> {
        const TRIAL: usize = 100;
        if count > 100 * TRIAL
            && self.run(TRIAL, seed, progress)?.event_count().saturating_mul(count) / TRIAL
                > MAX_EVENTS
        {
            return Err(ethogram_graph::Error::TooManyEvents.into());
        }
        Ok(())
    }

    /// Draws the type of each of `count` cases.
    fn types(
        &self,
        count: usize,
    ) -> Result<impl FnMut(&mut ChaCha8Rng) -> Option<usize> + use<>, Error> {
        let shares = WeightedIndex::new(self.weights()).map_err(|_| Error::Weights)?;
        let mut cases = 0..count;
        Ok(move |rng: &mut ChaCha8Rng| cases.next().map(|_| rng.sample(&shares)))
    }

    /// The cases after the first `done`, until there are `enough` events or no more types.
    pub(crate) fn batch(
        &mut self,
        done: usize,
        enough: usize,
        mut next_type: impl FnMut(&mut ChaCha8Rng) -> Option<usize>,
        rng: &mut ChaCha8Rng,
        progress: Progress,
    ) -> Result<Observations, Error> {
        let timed = self.population.has_waits();
        let mut events = Vec::new();
        let mut times = Vec::new();
        let mut lengths = Vec::new();
        let mut types = Vec::new();
        while events.len() < enough
            && let Some(kind) = next_type(rng)
        {
            let agent = &mut self.agents[kind];
            let before = events.len();
            let mut time = Self::BEGINNING;
            while let Some(action) = agent.step(rng)? {
                if events.len() % (1 << 16) == 0 {
                    progress.report("simulating")?;
                } else if events.len() == MAX_EVENTS {
                    return Err(ethogram_graph::Error::TooManyEvents.into());
                }
                events.push(action.index() as u32);
                if timed {
                    time = later(time, agent.wait(rng)).ok_or(Error::TooLate)?;
                    times.push(time);
                }
            }
            lengths.push((events.len() - before) as u32);
            types.push(kind);
        }
        let names: Texts = self.population.actions().names().collect();
        let ids = Texts::numbered(done + 1..=done + lengths.len());
        let labels = types.iter().map(|&kind| &self.population.types()[kind].name);
        let observations = Observations::from_events(&names, events, &lengths, ids)?
            .with_labels(Column::new("type", labels))?
            .finished();
        Ok(if timed { observations.with_times(times)? } else { observations })
    }
}

/// Milliseconds are enough for all but the shortest waits, and easier to read.
fn later(time: i64, seconds: f64) -> Option<i64> {
    let unit = if seconds < 0.1 { 1 } else { 1_000_000 };
    ((seconds * 1e9 / unit as f64).round() as i64).checked_mul(unit)?.checked_add(time)
}
