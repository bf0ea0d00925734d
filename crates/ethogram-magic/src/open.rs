//! Open cases. A last event is an end, or a wait that outlasts the log.
//!
//! At each place, the waits that were seen and the silences of the last events there make a
//! censored sample, in which an end is a wait that never stops. Kaplan and Meier's estimator is its
//! likeliest explanation (for this use, see Maller and Zhou, *Survival Analysis with Long-Term
//! Survivors*, 1996). It hands each silence on to the longer waits, and what is left has ended.

use ethogram_graph::{Observations, Source, Target, Waits};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::counts::{Censored, Counts, Place, Places, Rules, Step};
use crate::members::sample_cases;

/// With fewer cases than this share seen to end, a log cannot tell how long a case runs. That
/// happens when everyone is watched up to the same day.
const FEWEST_ENDED: f64 = 0.1;

/// Which cases of a log are taken to be open, judged by one graph for them all.
///
/// ```
/// use ethogram_magic::{OpenCases, graph::Observations};
///
/// // The third order came in a minute before the export, and payment takes an hour.
/// let minutes = [0, 60, 100, 160, 159];
/// let orders = Observations::from_sequences([&["order", "pay"][..], &["order", "pay"], &["order"]])?
///     .with_times(minutes.map(|minute| minute * 60_000_000_000).to_vec())?;
/// assert_eq!(OpenCases::of(&orders).open, [false, false, true]);
/// # Ok::<(), ethogram_magic::graph::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OpenCases {
    /// For each case, a draw by its chance of being open.
    pub open: Vec<bool>,
    /// Whether so few cases were seen to end that all are taken as finished.
    pub ends_unseen: bool,
}

impl OpenCases {
    /// Takes time linear in the cases, and in a sample of their events.
    pub fn of(observations: &Observations) -> Self {
        let cases: Vec<u32> = (0..observations.case_count() as u32).collect();
        let fates = Fates::of_sample(observations, &cases);
        let sequels = fates.draw_all(observations, &cases, None);
        let open = sequels.into_iter().map(|sequel| sequel != Target::End).collect();
        Self { open, ends_unseen: fates.ends_unseen }
    }

    /// For each cluster, given for each case, whether so few of its cases were seen to end that its
    /// model takes them all as finished.
    pub fn ends_unseen_in(observations: &Observations, clusters: &[u32]) -> Vec<bool> {
        let members = crate::members::by_cluster(observations, clusters).unwrap_or_default();
        members.par_iter().map(|cases| Fates::of_sample(observations, cases).ends_unseen).collect()
    }
}

/// What becomes of the censored cases at each place.
#[derive(Default)]
pub(crate) struct Fates {
    places: HashMap<Place, Vec<Sequel>>,
    ends_unseen: bool,
}

/// A step that was seen at a place. They stand in order of their waits.
struct Sequel {
    step: Step,
    seen: u64,
    /// The censored cases that are expected to take it.
    expected: f64,
    /// The share of the cases that reach this place and are still waiting after this step's turn.
    survival: f64,
}

impl Fates {
    /// Under the plain graph.
    pub(crate) fn of_sample(observations: &Observations, cases: &[u32]) -> Self {
        const EVENTS: usize = 1_000_000;
        let is_censored = |&case: &u32| Censored::of(observations.status(case as usize)).is_some();
        if !cases.iter().any(is_censored) {
            return Self::default();
        }
        Self::new(&Counts::of(observations, &sample_cases(observations, cases, EVENTS), None))
    }

    pub(crate) fn new(counts: &Counts) -> Self {
        let mut fates = Self::default();
        let mut going_on = 0.0;
        for censored in counts.censored.chunk_by(|a, b| a.0.0 == b.0.0) {
            let ((place, Censored { open, .. }), _) = censored[0];
            let first = counts.steps.partition_point(|(step, _)| step.place < place);
            let steps = counts.steps[first..].iter().take_while(|(step, _)| step.place == place);
            let sequels = hand_on(steps.filter(|(step, _)| step.to != Target::End), censored);
            going_on += match open {
                true => censored.iter().map(|&(_, count)| count as f64).sum::<f64>(),
                false => sequels.iter().map(|sequel| sequel.expected).sum(),
            };
            fates.places.insert(place, sequels);
        }
        if going_on > (1.0 - FEWEST_ENDED) * counts.cases() as f64 {
            return Self { places: HashMap::default(), ends_unseen: true };
        }
        fates
    }

    /// The counts that these fates are from, with each censored case given a step of its own.
    pub(crate) fn complete(&self, counts: &Counts) -> Counts {
        let completed = self.complete_except(counts, &HashSet::default());
        let traps = completed.graph().traps();
        if traps.is_empty() {
            return completed;
        }
        // No case was seen to end after these actions, so those that stopped there must do.
        self.complete_except(counts, &traps.into_iter().map(Source::Action).collect())
    }

    fn complete_except(&self, counts: &Counts, ending: &HashSet<Source>) -> Counts {
        let mut steps = counts.steps.clone();
        for censored in counts.censored.chunk_by(|a, b| a.0.0 == b.0.0) {
            let ((place, _), _) = censored[0];
            let all: u64 = censored.iter().map(|(_, count)| count).sum();
            // Rounding the running total keeps the counts whole, and their sum right.
            let mut expected = 0.0;
            let mut given = 0;
            let sequels = self.places.get(&place).filter(|_| !ending.contains(&place.from));
            for sequel in sequels.into_iter().flatten() {
                expected += sequel.expected;
                let more = (expected.round() as u64).min(all) - given;
                steps.push((sequel.step, more));
                given += more;
            }
            steps.push((Step { place, wait: None, to: Target::End, lapse: None }, all - given));
        }
        steps.retain(|&(_, count)| count > 0);
        Counts::sum(vec![Counts {
            steps,
            censored: Vec::new(),
            durations: counts.durations.clone(),
            longest: counts.longest,
        }])
    }

    /// What follows the last event of each case, drawn by its id. The fates must be those of `rules`.
    pub(crate) fn draw_all(
        &self,
        observations: &Observations,
        cases: &[u32],
        rules: Option<&Rules>,
    ) -> Vec<Target> {
        if self.places.is_empty() {
            return vec![Target::End; cases.len()];
        }
        let sequels = self.places.values().flatten();
        let longest_wait = sequels.map(|sequel| sequel.step.wait).max().flatten();
        let draw = |places: &mut Places, &index: &u32| {
            let censored = Censored::of(observations.status(index as usize))
                .filter(|censored| censored.open || censored.least_wait <= longest_wait)?;
            let case = observations.case(index as usize);
            let mut last = None;
            places.visit(case.actions, case.events.start, |_, place, _| last = Some(place));
            self.draw(last?, censored, observations.case_draw(index as usize, 0))
        };
        let drawn = cases.par_iter().with_min_len(1024).map_init(|| Places::new(rules), draw);
        drawn.map(|sequel| sequel.unwrap_or(Target::End)).collect()
    }

    fn draw(&self, place: Place, censored: Censored, chance: f64) -> Option<Target> {
        let sequels = self.places.get(&place)?;
        let shorter = sequels.partition_point(|sequel| sequel.step.wait < censored.least_wait);
        let waiting = shorter.checked_sub(1).map_or(1.0, |last| sequels[last].survival);
        let mut longer = sequels[shorter..].iter();
        let drawn = longer.find(|sequel| sequel.survival <= chance * waiting).or_else(|| {
            let mut left = chance * sequels.iter().map(|sequel| sequel.seen as f64).sum::<f64>();
            sequels.iter().filter(|_| censored.open).find(|sequel| {
                left -= sequel.seen as f64;
                left < 0.0
            })
        });
        drawn.map(|sequel| sequel.step.to)
    }
}

/// Efron's redistribution to the right, at one place.
fn hand_on<'a>(
    steps: impl Iterator<Item = &'a (Step, u64)> + Clone,
    censored: &[((Place, Censored), u64)],
) -> Vec<Sequel> {
    const NEAR_FACTOR: f64 = 4.0;
    let all_censored: f64 = censored.iter().map(|&(_, count)| count as f64).sum();
    let all_seen: f64 = steps.clone().map(|&(_, count)| count as f64).sum();
    let known_open = censored[0].0.1.open;
    // One very long wait, seen while few others could have been, must not reopen a whole log. So it
    // stands for a limited number of cases, as in truncated importance sampling (Ionides, 2008).
    // It also stands for no more cases than there are waits of about its length, or longer.
    let mut shorter = steps.clone().peekable();
    let mut as_long = all_seen;

    let mut silences = censored.iter().peekable();
    let mut at_risk = all_seen + all_censored;
    let mut waiting = 0.0;
    let mut survival = 1.0;
    let mut sequels = Vec::new();
    for &(step, seen) in steps {
        while let Some((_, count)) = silences.next_if(|((_, own), _)| own.least_wait <= step.wait) {
            at_risk -= *count as f64;
            waiting += *count as f64;
        }
        let near = step.wait.map(|bin| bin.saturating_sub(Waits::bin(NEAR_FACTOR)));
        while let Some((_, count)) = shorter.next_if(|(own, _)| own.wait < near) {
            as_long -= *count as f64;
        }
        let most_a_step = if known_open { f64::MAX } else { all_censored.sqrt().min(as_long) };
        let hazard = seen as f64 * at_risk.recip().min(most_a_step / waiting);
        let expected = hazard * waiting;
        at_risk -= seen as f64;
        waiting -= expected;
        survival *= 1.0 - hazard;
        sequels.push(Sequel { step, seen, expected, survival });
    }
    if known_open {
        // A case that is known to go on does so, even after a longer silence than any wait.
        let left = all_censored - sequels.iter().map(|sequel| sequel.expected).sum::<f64>();
        for sequel in &mut sequels {
            sequel.expected += left.max(0.0) * sequel.seen as f64 / all_seen;
        }
    }
    sequels
}
