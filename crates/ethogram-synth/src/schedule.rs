//! Draws when each case arrives, and of which type it is.

use ethogram_graph::{Arrivals, LocalTime, Population, Source, Week};
use rand::distr::weighted::WeightedIndex;
use rand::{Rng, RngExt};
use rand_distr::Gamma;

use crate::Error;

/// Where a model has no arrivals: midnight on 1 January 2000.
const BEGINNING: LocalTime = LocalTime(946_684_800_000_000_000);

/// The caller's choices.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Period {
    pub(crate) start: Option<LocalTime>,
    pub(crate) until: Option<LocalTime>,
    pub(crate) factor: f64,
}

impl Period {
    pub(crate) const AS_FITTED: Self = Self { start: None, until: None, factor: 1.0 };

    pub(crate) fn start_of(&self, population: &Population) -> LocalTime {
        self.start
            .or(population.arrivals().map(|arrivals| arrivals.rates[0].0))
            .unwrap_or(BEGINNING)
    }
}

/// A case's type by position, and its arrival.
pub(crate) type Arrival = (usize, LocalTime);

pub(crate) struct Schedule<'a> {
    population: &'a Population,
    start: LocalTime,
    /// The cases that may still come.
    left: usize,
    shares: WeightedIndex<f64>,
    process: Option<Process>,
}

/// A renewal process on the clock of the arrivals' calendar.
struct Process {
    week: Week,
    /// The readings up to which each rate holds, and the cases for each second on that clock; latest first.
    rates: Vec<(f64, f64)>,
    /// With a mean of 1; none for clockwork.
    gaps: Option<Gamma<f64>>,
    reading: f64,
    /// The reading from which no case arrives.
    until: Option<f64>,
    begun: bool,
    /// The types' shares in each hour of the week, if they differ.
    shares_by_hour: Vec<Option<WeightedIndex<f64>>>,
}

impl<'a> Schedule<'a> {
    pub(crate) fn new(
        population: &'a Population,
        weights: &[f64],
        count: usize,
        period: Period,
    ) -> Result<Self, Error> {
        let shares = WeightedIndex::new(weights).map_err(|_| Error::Weights)?;
        let start = period.start_of(population);
        if let Some(until) = period.until.filter(|&until| until <= start) {
            return Err(Error::EmptyPeriod { start, until });
        }
        let process = population
            .arrivals()
            .map(|arrivals| Process::new(arrivals, population, weights, period));
        Ok(Self { population, start, left: count, shares, process })
    }

    /// About how many cases are to come.
    pub(crate) fn expected(&self) -> f64 {
        let in_period = self.process.as_ref().and_then(|process| {
            let (mut from, until) = (process.reading, process.until?);
            let cases = process.rates.iter().rev().map(|&(end, rate)| {
                let end = end.clamp(from, until);
                rate * (end - std::mem::replace(&mut from, end))
            });
            Some(cases.sum::<f64>())
        });
        in_period.unwrap_or(f64::MAX).min(self.left as f64)
    }

    pub(crate) fn next(&mut self, rng: &mut impl Rng) -> Result<Option<Arrival>, Error> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        let Some(process) = &mut self.process else {
            return Ok(Some((rng.sample(&self.shares), self.start)));
        };
        let Some(time) = process.next(rng)? else { return Ok(None) };
        let hour = Week::hour_of(time);
        let kind = rng.sample(process.shares_by_hour[hour].as_ref().unwrap_or(&self.shares));
        let week = self.population.types()[kind].model.week(Source::Start);
        let early = if week.is_some_and(|week| week.is_on_the_hour(hour)) {
            time.rem_euclid(Week::HOUR)
        } else {
            0.0
        };
        // Milliseconds are easier to read, but too coarse for several cases a second.
        let is_fast = process.rates.last().is_some_and(|&(_, rate)| (1.0..1e9).contains(&rate));
        let arrival = match is_fast {
            true => LocalTime((((time - early) * 1e6) as i64).saturating_mul(1000)),
            false => LocalTime::from_seconds(time - early),
        };
        Ok(Some((kind, arrival.max(self.start))))
    }
}

impl Process {
    fn new(arrivals: &Arrivals, population: &Population, weights: &[f64], period: Period) -> Self {
        let week = population.arrival_week(weights);
        let reading = |time: LocalTime| week.reading(time.seconds());
        let ends =
            arrivals.rates.iter().skip(1).map(|&(time, _)| reading(time)).chain([f64::INFINITY]);
        let mut rates: Vec<_> = ends
            .zip(arrivals.rates.iter().map(|(_, rate)| rate * period.factor / Week::DAY))
            .collect();
        rates.reverse();
        let variance = arrivals.variability.powi(2);
        let shares = |hour: usize| {
            let types = population.types().iter().zip(weights);
            WeightedIndex::new(types.map(|(kind, weight)| weight * kind.model.arrival_speed(hour)))
                .ok()
        };
        Self {
            rates,
            gaps: Gamma::new(variance.recip(), variance).ok().filter(|_| variance > 1e-12),
            reading: reading(period.start_of(population)),
            until: period.until.map(reading),
            begun: false,
            shares_by_hour: (0..Week::HOURS).map(shares).collect(),
            week,
        }
    }

    /// The local time of the next arrival, in seconds. The first comes as soon as one can.
    fn next(&mut self, rng: &mut impl Rng) -> Result<Option<f64>, Error> {
        /// Rounding must not put an arrival at the opening back before the closing.
        const NUDGE: f64 = 1e-4;
        let begun = std::mem::replace(&mut self.begun, true);
        let mut cases = if begun { self.gaps.map_or(1.0, |gaps| rng.sample(gaps)) } else { 0.0 };
        loop {
            let Some(&(end, rate)) = self.rates.last() else {
                return if self.until.is_some() { Ok(None) } else { Err(Error::NoMoreArrivals) };
            };
            if rate > 0.0 && self.reading + cases / rate < end {
                self.reading += cases / rate;
                let reading = self.reading + NUDGE;
                return Ok(self
                    .until
                    .is_none_or(|until| reading < until)
                    .then(|| self.week.time_at(reading)));
            }
            if rate > 0.0 {
                cases -= rate * (end - self.reading).max(0.0);
            }
            self.reading = self.reading.max(end);
            self.rates.pop();
        }
    }
}
