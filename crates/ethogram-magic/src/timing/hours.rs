//! Estimates one calendar from events by hour of the week.

use ethogram_graph::{Calendar, Hours, SameHours, Week};
use libm::lgamma;

const HOURS: usize = Week::HOURS;
/// The hours within which a case may keep to its time of day.
const WITHIN: [f64; 4] = [0.25, 1.0, 2.0, 4.0];
/// The evidence that a pattern must bring, in nats: odds of 150 to 1, since every log has many such tests.
const PRICE: f64 = 5.0;

/// Events by hour of the week.
#[derive(Clone)]
pub(super) struct Tally {
    /// Those that tell how busy an hour is.
    telling: [f64; HOURS],
    /// All of them.
    seen: [f64; HOURS],
    /// The telling ones in the first minute of each hour of the day.
    on_the_hour: [f64; 24],
    /// The waits of several days by their case's first hour, and by which of `WITHIN` they end near it.
    missed_by: [[f64; WITHIN.len() + 1]; 24],
}

/// From the first of some times to the last.
#[derive(Clone, Copy, Default)]
pub(super) struct Period(Option<(f64, f64)>);

impl Period {
    pub(super) fn add(&mut self, time: f64) {
        let (first, last) = self.0.unwrap_or((time, time));
        self.0 = Some((first.min(time), last.max(time)));
    }

    /// Whether each day of the week comes round twice in it.
    fn has_weeks(self) -> bool {
        self.days() >= 14.0
    }

    pub(super) fn days(self) -> f64 {
        self.0.map_or(0.0, |(first, last)| (last - first) / Week::DAY)
    }

    /// How often each hour of the week comes round in it.
    fn exposure(self) -> [f64; HOURS] {
        let first = self.0.map_or(0, |(first, _)| Week::hour_of(first));
        let hours = (self.days() * 24.0) as usize + 1;
        std::array::from_fn(|hour| {
            (hours / HOURS + usize::from((hour + HOURS - first) % HOURS < hours % HOURS)) as f64
        })
    }
}

impl Tally {
    pub(super) const EMPTY: Self = Self {
        telling: [0.0; HOURS],
        seen: [0.0; HOURS],
        on_the_hour: [0.0; 24],
        missed_by: [[0.0; WITHIN.len() + 1]; 24],
    };

    /// Notes a wait of several days, by the local times at which its case arrived and it ended.
    pub(super) fn add_days(&mut self, from: f64, to: f64) {
        let missed = ((to - from + Week::DAY / 2.0).rem_euclid(Week::DAY) - Week::DAY / 2.0).abs()
            / Week::HOUR;
        self.missed_by[Week::hour_of(from) % 24]
            [WITHIN.partition_point(|&hours| hours < missed)] += 1.0;
    }

    /// The log Bayes factor of a calendar of its own against that of the `whole` log.
    pub(super) fn evidence(&self, whole: &Self) -> f64 {
        best_strength(&self.telling, &shares(&whole.telling.map(|count| count + 0.5))).1
    }

    /// Notes any event.
    pub(super) fn see(&mut self, time: f64) {
        self.seen[Week::hour_of(time)] += 1.0;
    }

    /// Notes that one tells how busy its hour is.
    pub(super) fn add(&mut self, time: f64) {
        let hour = Week::hour_of(time);
        self.telling[hour] += 1.0;
        self.on_the_hour[hour % 24] += f64::from(time.rem_euclid(Week::HOUR) < 60.0);
    }

    pub(super) fn count(&self) -> f64 {
        self.telling.iter().sum()
    }

    pub(super) fn with(&self, other: &Self) -> Self {
        Self {
            telling: std::array::from_fn(|hour| self.telling[hour] + other.telling[hour]),
            seen: std::array::from_fn(|hour| self.seen[hour] + other.seen[hour]),
            missed_by: std::array::from_fn(|hour| {
                std::array::from_fn(|own| self.missed_by[hour][own] + other.missed_by[hour][own])
            }),
            on_the_hour: std::array::from_fn(|hour| {
                self.on_the_hour[hour] + other.on_the_hour[hour]
            }),
        }
    }

    /// The `usual` weights times a factor for each hour of the day, one for each day, and one for
    /// each hour of the week, each as far as the evidence goes.
    pub(super) fn weights(&self, usual: [f64; HOURS], period: Period) -> [f64; HOURS] {
        let exposure = period.exposure();
        let expected =
            |weights: &[f64; HOURS]| std::array::from_fn(|hour| weights[hour] * exposure[hour]);
        let hourly = factors(&by_hour(&self.telling), &by_hour(&expected(&usual)));
        let weights = std::array::from_fn(|hour| usual[hour] * hourly[hour % 24]);
        if !period.has_weeks() {
            return weights;
        }
        let daily = factors(&by_day(&self.telling), &by_day(&expected(&weights)));
        let weights = std::array::from_fn(|hour| weights[hour] * daily[hour / 24]);
        let own = factors(&self.telling, &expected(&weights));
        std::array::from_fn(|hour| weights[hour] * own[hour])
    }

    /// The likeliest share of waits that end near the hour at which their case arrived, and how near.
    fn same_hours(&self, weights: &[f64; HOURS]) -> Option<SameHours> {
        let daily = shares(&by_hour(weights));
        let gain = |place: usize, share: f64| -> f64 {
            let of_hour = |(hour, missed): (usize, &[f64; WITHIN.len() + 1])| {
                let covered = |other: usize| {
                    let apart = other.abs_diff(hour).min(24 - other.abs_diff(hour)) as f64;
                    (WITHIN[place] + 0.5 - apart).clamp(0.0, 1.0).min(2.0 * WITHIN[place])
                };
                let by_chance: f64 = (0..24).map(|other| daily[other] * covered(other)).sum();
                let (near, far) = missed.split_at(place + 1);
                near.iter().sum::<f64>() * (1.0 - share + share / by_chance).ln()
                    + far.iter().sum::<f64>() * (1.0 - share).ln()
            };
            self.missed_by.iter().enumerate().map(of_hour).sum()
        };
        let tried = (0..WITHIN.len())
            .flat_map(|place| (1..20).map(move |step| (place, f64::from(step) / 20.0)));
        let (place, share, gain) = tried
            .map(|(place, share)| (place, share, gain(place, share)))
            .max_by(|a, b| a.2.total_cmp(&b.2))?;
        (gain > PRICE).then_some(SameHours { share, within: WITHIN[place] })
    }

    pub(super) fn calendar(&self, weights: &[f64; HOURS], period: Period) -> Calendar {
        /// An hour with no events is closed if it is this much quieter than the mean.
        const QUIET: f64 = 0.1;
        // Among few events, a single hour of the week is often empty by chance.
        let many = self.seen.iter().sum::<f64>() >= 10.0 * HOURS as f64;
        let (hourly, daily) = (by_hour(&self.seen), by_day(&self.seen));
        // So many events would miss a day by chance once in 10,000 logs.
        let is_day_off = |day: usize| {
            daily[day] == 0.0 && daily.iter().sum::<f64>() >= 60.0 && period.has_weeks()
        };
        let is_unused = |hour: usize| {
            hourly[hour % 24] == 0.0
                || (period.has_weeks()
                    && (daily[hour / 24] == 0.0 || (many && self.seen[hour] == 0.0)))
        };
        let (busiest, mean) = (
            weights.iter().copied().fold(0.0, f64::max),
            weights.iter().sum::<f64>() / HOURS as f64,
        );
        let rounded = |hour: usize| match weights[hour] {
            weight if is_unused(hour) && (weight < QUIET * mean || is_day_off(hour / 24)) => 0.0,
            weight => (1000.0 * weight / busiest).round().max(1.0) / 10.0,
        };
        let is_sharp = |&hour: &u8| {
            let count = self.on_the_hour[usize::from(hour)];
            count >= 3.0 && 2.0 * count > by_hour(&self.telling)[usize::from(hour)]
        };
        Calendar {
            actions: Vec::new(),
            edges: Vec::new(),
            same_hours: self.same_hours(weights),
            on_the_hour: (0..24).filter(is_sharp).collect(),
            hours: Hours(std::array::from_fn(|day| {
                std::array::from_fn(|hour| rounded(24 * day + hour))
            })),
        }
    }
}

fn by_day(all: &[f64; HOURS]) -> [f64; 7] {
    std::array::from_fn(|day| all[24 * day..][..24].iter().sum())
}

fn by_hour(all: &[f64; HOURS]) -> [f64; 24] {
    std::array::from_fn(|hour| all[hour..].iter().step_by(24).sum())
}

fn shares<const N: usize>(weights: &[f64; N]) -> [f64; N] {
    let total: f64 = weights.iter().sum();
    weights.map(|weight| weight / total)
}

/// How much larger than expected each count's share is, shrunk toward 1 as a Dirichlet prior does.
fn factors<const N: usize>(counts: &[f64; N], expected: &[f64; N]) -> [f64; N] {
    let (expected, total) = (shares(expected), counts.iter().sum::<f64>());
    match best_strength(counts, &expected) {
        (strength, evidence) if evidence > PRICE => std::array::from_fn(|cell| {
            (counts[cell] / expected[cell] + strength) / (total + strength)
        }),
        _ => [1.0; N],
    }
}

/// The strength of the Dirichlet prior around some shares that suits the counts best, and its log
/// Bayes factor against those very shares.
fn best_strength(counts: &[f64], shares: &[f64]) -> (f64, f64) {
    let cells = || counts.iter().zip(shares).filter(|&(&count, _)| count > 0.0);
    let fixed: f64 = cells().map(|(count, share)| count * share.ln()).sum();
    let total: f64 = counts.iter().sum();
    let evidence = |strength: f64| {
        let own: f64 = cells()
            .map(|(count, share)| lgamma(strength * share + count) - lgamma(strength * share))
            .sum();
        (strength, own + lgamma(strength) - lgamma(strength + total) - fixed)
    };
    (0..8)
        .map(|power| evidence(4f64.powi(power)))
        .fold((f64::MAX, 0.0), |best, own| if own.1 > best.1 { own } else { best })
}
