//! Finds the edges whose use or waits had changed by the end of a log.
//!
//! A node's steps are cut into periods. In each, an edge is compared with what the rules expect of it,
//! and that series is read as a level that wanders under noise (the local level model; Harvey, 1989).
//! The level at the end is what the edge is like now.

use std::collections::BTreeMap;

use ethogram_graph::{ActionId, Change, Context, Model, Observations, Source, Target};

use crate::decisions::{FURTHER_PRICE, three_digits};
use crate::members::Member;

const PERIODS: usize = 16;
/// A period needs this many steps.
const FEWEST_STEPS: usize = 12;

/// One step of a case.
struct Step {
    /// That of the event before it, or of the arrival.
    time: i64,
    to: Target,
    /// Its row's chances, by position in a list of them.
    row: usize,
    /// The square root of the seconds, and the timing rule that applied.
    wait: Option<(f64, Option<u16>)>,
}

/// The steps from one node, and the distinct rows of chances that they were taken under.
#[derive(Default)]
struct Node {
    steps: Vec<Step>,
    rows: Vec<Vec<(Target, f64)>>,
    positions: BTreeMap<Option<usize>, usize>,
}

/// A figure that is 1 where nothing has changed, with its variance.
type Reading = (f64, f64);

pub(crate) fn changes(
    observations: &Observations,
    sample: &[Member],
    model: &Model,
) -> Vec<Change> {
    let (Some(times), Some(as_of), Some(_)) =
        (observations.times(), observations.as_of(), observations.local_time(0))
    else {
        return Vec::new();
    };
    // After the last arrival only old cases are left, which would look like a change.
    let last_arrival = sample.iter().map(|member| times[member.first_event]).max().unwrap_or(as_of);
    let mut changes = Vec::new();
    for (from, mut node) in nodes(observations, sample, model) {
        // Close to the export, only short waits have come to their end.
        let horizon = last_arrival.min(as_of.saturating_sub(node.long_wait()));
        node.steps.retain(|step| step.time <= horizon);
        node.steps.sort_by_key(|step| step.time);
        let length = node.steps.len().div_ceil(PERIODS).max(FEWEST_STEPS);
        let periods: Vec<&[Step]> = node.steps.rchunks(length).rev().collect();
        let name = |action: Option<ActionId>| observations.actions().owned_name(action);
        for edge in
            model.graph().leaving(from).iter().filter(|edge| edge.weight >= FEWEST_STEPS as f64)
        {
            let [weight, waits] = [node.uses(&periods, edge.to), node.waits(&periods, edge.to)]
                .map(|readings| factor(&readings));
            if (weight, waits) != (1.0, 1.0) {
                changes.push(Change {
                    from: name(from.action()),
                    to: name(edge.to.action()),
                    weight,
                    waits,
                });
            }
        }
    }
    changes
}

fn nodes(observations: &Observations, sample: &[Member], model: &Model) -> BTreeMap<Source, Node> {
    let times = observations.times().unwrap_or_default();
    let context = Context::new(&model.details().inputs, observations);
    let mut tracer = model.tracer(&context).with_times();
    let mut nodes = BTreeMap::<Source, Node>::new();
    for member in sample {
        let mut waits = observations.waits(&observations.case(member.case));
        tracer.trace(member.actions.iter().copied().map(Some), member.first_event, |transition| {
            let last = transition.steps.checked_sub(1);
            let node = nodes.entry(last.map(|last| member.actions[last]).into()).or_default();
            let row =
                *node.positions.entry(transition.rule.map(|id| id.rule)).or_insert_with(|| {
                    let actions = transition.choices().map(|(action, chance)| {
                        (action.into(), chance * (1.0 - transition.end_chance))
                    });
                    node.rows.push(
                        [(Target::End, transition.end_chance)].into_iter().chain(actions).collect(),
                    );
                    node.rows.len() - 1
                });
            node.steps.push(Step {
                time: times[member.first_event + last.unwrap_or(0)],
                to: member.after(transition.steps),
                row,
                wait: transition.wait.and_then(|lapse| Some((waits.next()?.sqrt(), lapse.rule))),
            });
        });
    }
    nodes
}

impl Node {
    /// The nanoseconds that nineteen in twenty of its waits stay within.
    fn long_wait(&self) -> i64 {
        let roots = self.steps.iter().filter_map(|step| Some(step.wait?.0));
        ethogram_graph::percentile(roots, 95).map_or(0, |root| (root.powi(2) * 1e9) as i64)
    }

    /// The square root of how often an edge is taken against how often it is expected. That root has
    /// about the same variance whatever the count.
    fn uses(&self, periods: &[&[Step]], to: Target) -> Vec<Reading> {
        let chance = |row: &Vec<(Target, f64)>| {
            row.binary_search_by_key(&to, |own| own.0).map_or(0.0, |place| row[place].1)
        };
        let chances: Vec<f64> = self.rows.iter().map(chance).collect();
        let reading = |steps: &&[Step]| {
            // What a rule is sure of cannot change.
            let open = || steps.iter().filter(|step| chances[step.row] < 1.0);
            let taken = open().filter(|step| step.to == to).count() as f64;
            let expected: f64 = open().map(|step| chances[step.row]).sum();
            (expected > 0.0).then(|| (((taken + 0.25) / (expected + 0.25)).sqrt(), 0.25 / expected))
        };
        periods.iter().filter_map(reading).collect()
    }

    /// The mean square root of an edge's waits, against that of the rules which applied.
    fn waits(&self, periods: &[&[Step]], to: Target) -> Vec<Reading> {
        fn waits(steps: &[Step], to: Target) -> impl Iterator<Item = (f64, Option<u16>)> {
            steps.iter().filter(move |step| step.to == to).filter_map(|step| step.wait)
        }
        let mut by_rule = BTreeMap::<Option<u16>, [f64; 3]>::new();
        for (root, rule) in waits(&self.steps, to) {
            let [count, sum, squares] = by_rule.entry(rule).or_default();
            (*count, *sum, *squares) = (*count + 1.0, *sum + root, *squares + root * root);
        }
        let reading = |steps: &&[Step]| {
            let (mut seen, mut expected, mut variance) = (0.0, 0.0, 0.0);
            for (root, rule) in waits(steps, to) {
                let [count, sum, squares] = by_rule[&rule];
                seen += root;
                expected += sum / count;
                variance += squares / count - (sum / count).powi(2);
            }
            (expected > 0.0).then(|| (seen / expected, (variance / expected.powi(2)).max(1e-4)))
        };
        periods.iter().filter_map(reading).collect()
    }
}

/// The square of the latest level, if a wandering level explains the readings clearly better than
/// a fixed one, and it is worth a line in the model.
fn factor(readings: &[Reading]) -> f64 {
    /// Standard deviations that are tried: of the level's step from one period to the next, and of
    /// what a period has for itself, such as a holiday.
    const SPREADS: [f64; 7] = [0.0, 0.01, 0.025, 0.05, 0.1, 0.2, 0.4];
    const SMALLEST_CHANGE: f64 = 1.05;
    let best = |steps: &[f64]| {
        let tried = steps
            .iter()
            .flat_map(|step| SPREADS.map(|noise| filtered(readings, step * step, noise * noise)));
        tried.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
    };
    let ((fixed, _), (wandering, level)) = (best(&SPREADS[..1]), best(&SPREADS[1..]));
    let factor = three_digits((level * level).clamp(Change::LARGEST.recip(), Change::LARGEST));
    if wandering - fixed > FURTHER_PRICE && factor.max(factor.recip()) >= SMALLEST_CHANGE {
        factor
    } else {
        1.0
    }
}

/// Kalman's filter: the log-likelihood of the readings, and the level after the last.
fn filtered(readings: &[Reading], step_variance: f64, noise_variance: f64) -> (f64, f64) {
    let (mut level, mut variance, mut likelihood) = (1.0, 1.0, 0.0);
    for &(value, own_variance) in readings {
        variance += step_variance;
        let total = variance + own_variance + noise_variance;
        likelihood -= 0.5 * (total.ln() + (value - level).powi(2) / total);
        level += variance / total * (value - level);
        variance *= 1.0 - variance / total;
    }
    (likelihood, level)
}
