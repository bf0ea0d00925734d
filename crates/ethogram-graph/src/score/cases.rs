//! Scores the cases of a log.

use super::{Scorer, Timing, Walk, normalize};
use crate::{ActionId, Context, Observations, PlacedBy, Status, TypeId};

/// A [`Scorer`] that is ready for the cases of one log.
#[derive(Debug)]
pub struct CaseScorer<'a> {
    scorer: &'a Scorer<'a>,
    observations: &'a Observations,
    /// The population's id for each of the log's actions.
    ids: Vec<Option<ActionId>>,
    /// For each type.
    contexts: Vec<Context<'a>>,
    /// If both the log and the models have times.
    timing: Option<Timing>,
}

/// How well each type explains one case.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// The chance of each type, given the case's actions, inputs and pace. They sum to 1.
    pub posterior: Vec<f64>,
    /// Bits per step: −log₂ P(actions under the population) / (events + 1).
    pub surprise: f64,
    /// The chance that the case is still running.
    pub open: f64,
}

impl Score {
    /// The type with the highest posterior; the first, in a tie.
    pub fn likeliest(&self) -> TypeId {
        let kinds = (0..self.posterior.len()).rev();
        let best = kinds.max_by(|&a, &b| self.posterior[a].total_cmp(&self.posterior[b]));
        TypeId::new(best.unwrap_or(0))
    }
}

impl<'a> CaseScorer<'a> {
    pub(super) fn new(scorer: &'a Scorer, observations: &'a Observations) -> Self {
        let population = scorer.population;
        let types = population.types().iter();
        let timed = population.has_waits() && observations.times().is_some();
        Self {
            scorer,
            observations,
            ids: population.actions().translate(observations.actions()),
            contexts: types.map(|kind| kind.model.context(observations)).collect(),
            timing: timed.then(|| Timing::new(population)),
        }
    }

    /// Scores the cases at these positions, and passes over positions past the last.
    ///
    /// Neighbors with the same actions share their work. With many types, a few hundred cases at a
    /// time are much faster than one by one.
    pub fn score(&self, cases: &[u32], mut visit: impl FnMut(usize, &Score)) {
        let variants = self.observations.case_variants();
        let has_context = self.contexts.iter().any(|context| !context.is_empty());
        let variant = |case: &u32| variants.get(*case as usize);
        let runs = cases.chunk_by(|a, b| !has_context && variant(a) == variant(b));
        let runs: Vec<&[u32]> = runs.filter(|run| variant(&run[0]).is_some()).collect();

        let mut events = Vec::new();
        let mut spans = Vec::new();
        for run in &runs {
            let actions = self.observations.case(run[0] as usize).actions;
            spans.push(events.len()..events.len() + actions.len());
            events.extend(actions.iter().map(|action| self.ids[action.index()]));
        }
        // Type by type, so that one model stays in the cache.
        let mut walks = Vec::with_capacity(runs.len() * self.contexts.len());
        for (kind, context) in self.contexts.iter().enumerate() {
            let mut history = self.scorer.types[kind].program.questionnaire.history();
            for (run, span) in runs.iter().zip(&spans) {
                let rows = self.observations.case(run[0] as usize).events;
                walks.push(self.scorer.walk(
                    kind,
                    &events[span.clone()],
                    context,
                    rows,
                    &mut history,
                ));
            }
        }

        let mut score = Score::default();
        let mut own_walks = Vec::new();
        let mut going_on = Vec::new();
        for (index, (run, span)) in runs.iter().zip(spans).enumerate() {
            own_walks.clear();
            own_walks.extend(walks[index..].iter().step_by(runs.len()));
            let mut scored = None;
            for case in run.iter().map(|&case| case as usize) {
                let status = self.status(case);
                if self.timing.is_some() || scored.replace(status) != Some(status) {
                    self.score_actions(&own_walks, status, span.len(), &mut score, &mut going_on);
                    self.weigh_pace(case, &events[span.clone()], &mut score.posterior);
                    score.open = score.posterior.iter().zip(&going_on).map(|(a, b)| a * b).sum();
                    score.open = score.open.min(1.0);
                }
                visit(case, &score);
            }
        }
    }

    /// A silence that no known wait could fill is an end.
    fn status(&self, case: usize) -> Status {
        match self.observations.status(case) {
            Status::Silent(silence)
                if !self.timing.as_ref().is_some_and(|timing| timing.may_outlast(silence)) =>
            {
                Status::Finished
            }
            status => status,
        }
    }

    /// Fills in the surprise and the posterior. `going_on` gets each type's chance that it is open.
    fn score_actions(
        &self,
        walks: &[Walk],
        status: Status,
        events: usize,
        score: &mut Score,
        going_on: &mut Vec<f64>,
    ) {
        score.posterior.clear();
        going_on.clear();
        for (kind, walk) in walks.iter().enumerate() {
            let end = self.scorer.next(kind, walk, 0);
            let more = (1.0 - end).max(f64::EPSILON);
            let (ended, waiting) = match (status, &self.timing) {
                (Status::Open(_), _) => (0.0, more),
                (Status::Silent(silence), Some(timing)) => {
                    let model = &self.scorer.population.types()[kind].model;
                    let row = walk.place.row.map(|row| &model.program.rows[row]);
                    (end, more * timing.outlasting(model, row, silence))
                }
                _ => (end, 0.0),
            };
            going_on.push(waiting / (ended + waiting));
            score.posterior.push(walk.log2 + (walk.prior * (ended + waiting)).log2());
        }
        let priors: f64 = walks.iter().map(|walk| walk.prior).sum();
        let bits = priors.log2() - normalize(&mut score.posterior);
        score.surprise = (bits / (events + 1) as f64).max(0.0);
    }

    fn weigh_pace(&self, case: usize, actions: &[Option<ActionId>], posterior: &mut [f64]) {
        let placed_by = self.scorer.population.provenance().placed_by;
        if let Some(timing) = &self.timing
            && posterior.len() > 1
            && placed_by != PlacedBy::ModelsWithoutPace
            && let waits = self.observations.waits(&self.observations.case(case))
            && let Some(pace) = timing.case_pace(actions, waits)
        {
            for (kind, chance) in posterior.iter_mut().enumerate() {
                *chance = chance.log2() + timing.pace_log2(kind, pace);
            }
            normalize(posterior);
        }
    }
}
