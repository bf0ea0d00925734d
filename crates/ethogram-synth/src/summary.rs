use ethogram_graph::{ActionId, Actions, Graph, Model, Progress, Source, Target, seeded};
use foldhash::HashMap;

use crate::time_use::Ledger;
use crate::{Error, TimeUse};

/// What a model's agents do, with its decision points, inputs and odds of ending. The bare graph
/// cannot tell that, so the figures are measured on simulated cases.
///
/// ```
/// use ethogram_synth::{ModelSummary, paper_population};
///
/// let population = paper_population();
/// let runner = ModelSummary::of(&population.types()[0].model, population.actions(), Default::default())?;
/// assert!((runner.mean_length - 2.1).abs() < 0.1);
/// # Ok::<(), ethogram_synth::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelSummary {
    /// The number of cases measured: 40,000, or fewer if they are long.
    pub cases: usize,
    /// The mean number of events in a case.
    pub mean_length: f64,
    /// Each of the model's actions, the commonest first.
    pub actions: Vec<ActionSummary>,
    /// The transitions that were taken, with their counts.
    pub graph: Graph,
    /// Where the time goes, if the model has times.
    pub time: Option<TimeUse>,
}

/// How often one action is done.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActionSummary {
    /// The action.
    pub action: ActionId,
    /// Its mean number of events in a case.
    pub visits: f64,
    /// The share of the cases that do it at least once.
    pub reached: f64,
}

impl ModelSummary {
    /// Measures a model, whose population has these `actions`. It gives the same figures each time.
    pub fn of(model: &Model, actions: &Actions, progress: Progress) -> Result<Self, Error> {
        const CASES: std::ops::Range<usize> = 30..40_000;
        const ENOUGH_EVENTS: u64 = 1_000_000;
        let mut agent = model.agent();
        let mut rng = seeded(0);
        let mut edges = HashMap::<(Source, Target), u64>::default();
        // For each action, the cases that did it, and the last of them.
        let mut reached = HashMap::<ActionId, (f64, usize)>::default();
        let mut ledger = model.has_times().then(Ledger::default);
        let mut cases = 0;
        let mut events = 0;
        while cases < CASES.start || (cases < CASES.end && events < ENOUGH_EVENTS) {
            cases += 1;
            let (mut from, mut end) = (Source::Start, 0);
            while let Some(action) = agent.step(&mut rng)? {
                *edges.entry((from, action.into())).or_default() += 1;
                let (count, last) = reached.entry(action).or_default();
                *count += f64::from(std::mem::replace(last, cases) != cases);
                ledger
                    .iter_mut()
                    .for_each(|ledger| ledger.add(action, agent.wait(), agent.duration()));
                (from, end) = (action.into(), agent.span().end.max(end));
                events += 1;
                if events % (1 << 16) == 0 {
                    progress.report("simulating")?;
                }
            }
            *edges.entry((from, Target::End)).or_default() += 1;
            ledger.iter_mut().for_each(|ledger| ledger.end_case(end as f64 / 1e9));
        }
        let graph = Graph::from_counts(edges);
        let summary = |action| ActionSummary {
            action,
            visits: graph.weight_leaving(action) / cases as f64,
            reached: reached.get(&action).map_or(0.0, |(count, _)| count / cases as f64),
        };
        let time = ledger.and_then(|ledger| ledger.close(actions));
        let mut actions: Vec<_> = model.graph().actions().map(summary).collect();
        actions.sort_by(|a, b| b.visits.total_cmp(&a.visits));
        Ok(Self { cases, mean_length: events as f64 / cases as f64, actions, graph, time })
    }
}
