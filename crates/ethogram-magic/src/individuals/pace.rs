//! Whether some cases are slow throughout.

use ethogram_graph::{ActionId, Context, Individuals, Model, Observations, Ranks, Timed, Waits};
use foldhash::HashMap;

use crate::members::sample_cases;

/// A time, with the rule that applied to it.
#[derive(Clone, Copy)]
struct Time {
    of: Timed<ActionId>,
    rule: Option<u16>,
    seconds: f64,
}

pub(super) fn find(observations: &Observations, cases: &[u32], model: &Model) -> Individuals {
    const EVENTS: usize = 100_000;
    if !model.has_times() {
        return Individuals::default();
    }
    let context = Context::new(&model.details().inputs, observations);
    let mut tracer = model.tracer(&context).with_times();
    let (mut waits, mut durations) = (Vec::new(), Vec::new());
    for index in sample_cases(observations, cases, EVENTS).into_iter().map(|case| case as usize) {
        let case = observations.case(index);
        let (mut of_waits, mut of_durations) = (Vec::new(), Vec::new());
        tracer.trace(case.actions.iter().copied().map(Some), case.events.start, |transition| {
            of_waits.extend(transition.wait);
            of_durations.extend(transition.duration);
        });
        let times = times_of_case(observations, index).zip(of_waits.iter().chain(&of_durations));
        let mut times: Vec<Time> =
            times.map(|((of, seconds), lapse)| Time { of, rule: lapse.rule, seconds }).collect();
        durations.push(times.split_off(of_waits.len()));
        waits.push(times);
    }
    let (pace, overall) = (correlation(&waits, true), correlation(&waits, false));
    Individuals {
        pace,
        overall_pace: Some(overall).filter(|&overall| overall != pace),
        work_pace: correlation(&durations, true),
        ..Individuals::default()
    }
}

/// The correlation between the ranks of two times of one case, or 0 if it could be chance.
fn correlation(cases: &[Vec<Time>], within_rules: bool) -> f64 {
    const STANDARD_ERRORS: f64 = 3.0;
    let key = |time: &Time| (time.of, time.rule.filter(|_| within_rules));
    let mut alike = HashMap::<_, Waits>::default();
    for time in cases.iter().flatten() {
        alike.entry(key(time)).or_default().0.push((time.seconds, 1.0));
    }
    let ranks: HashMap<_, Ranks> =
        alike.iter().map(|(&key, waits)| (key, Ranks::new(waits))).collect();
    let (mut covariance, mut its_variance, mut variance) = (0.0, 0.0, 0.0);
    for times in cases.iter().filter(|times| times.len() > 1) {
        let own = times.iter().map(|time| ranks[&key(time)].of(time.seconds));
        let (sum, squares) =
            own.fold((0.0, 0.0), |(sum, squares), rank| (sum + rank, squares + rank * rank));
        // Each time by the mean of the others, added up.
        let products = (sum * sum - squares) / (times.len() - 1) as f64;
        covariance += products;
        its_variance += products * products;
        variance += squares;
    }
    if covariance <= STANDARD_ERRORS * f64::sqrt(its_variance) || variance < 1e-9 {
        return 0.0;
    }
    ((covariance / variance).min(1.0) * 100.0).round() / 100.0
}

/// The seconds of a case's waits, and then of its durations.
fn times_of_case(
    observations: &Observations,
    case: usize,
) -> impl Iterator<Item = (Timed<ActionId>, f64)> {
    let case = observations.case(case);
    let edges = case.actions.windows(2).map(|pair| Timed::Wait { from: pair[0], to: pair[1] });
    let durations = case.actions.iter().copied().map(Timed::Duration).zip(observations.work(&case));
    edges.zip(observations.waits(&case)).chain(durations)
}
