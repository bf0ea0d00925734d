//! Scores the cases of a log.

use super::{CasePace, RunningCase, Scorer, Timing, Walk, normalize};
use crate::{ActionId, Context, Observations, Status, TypeId};

/// A [`Scorer`] that is ready for the cases of one log.
#[derive(Debug)]
pub struct CaseScorer<'a> {
    scorer: &'a Scorer,
    observations: &'a Observations,
    /// The population's id for each of the log's actions.
    ids: Vec<Option<ActionId>>,
    /// For each type.
    contexts: Vec<Context<'a>>,
    /// The same with the time, whether or not a decision point asks it.
    timed_contexts: Vec<Context<'a>>,
    /// If both the log and the models have times.
    timing: Option<&'a Timing>,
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
        super::likeliest(&self.posterior)
    }
}

impl<'a> CaseScorer<'a> {
    pub(super) fn new(scorer: &'a Scorer, observations: &'a Observations) -> Self {
        let population = &scorer.population;
        let contexts: Vec<_> =
            population.types().iter().map(|kind| kind.model.context(observations)).collect();
        let timed = population.has_waits() && observations.times().is_some();
        Self {
            scorer,
            observations,
            ids: population.actions().translate(observations.actions()),
            timed_contexts: contexts.iter().map(|own| own.clone().timed(observations)).collect(),
            contexts,
            timing: timed.then(|| scorer.timing()),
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
                let status = self.explained(self.observations.status(case));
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

    /// A case before its first event, to be [given](RunningCase::record) its [actions](Self::actions)
    /// one by one. Panics past the last case.
    pub fn follow(&self, case: usize) -> RunningCase<'_> {
        RunningCase::new(
            self.scorer,
            &self.timed_contexts,
            self.timing,
            self.observations.case(case).events,
        )
    }

    /// A case's actions by the population's ids, with `None` for an unknown one.
    pub fn actions(&self, case: usize) -> impl ExactSizeIterator<Item = Option<ActionId>> {
        self.observations.case(case).actions.iter().map(|action| self.ids[action.index()])
    }

    /// A case after its last event, at the time of the export. Unless the log says so or its times
    /// tell, it is not known whether the case goes on.
    pub fn at_export(&self, case: usize) -> RunningCase<'_> {
        self.after(case, usize::MAX, self.known_status(case))
    }

    /// A case after so many of its events, with what is known of the time since.
    pub fn after(&self, case: usize, events: usize, status: Option<Status>) -> RunningCase<'_> {
        let mut running = self.follow(case);
        self.actions(case).take(events).for_each(|action| running.record(action));
        running.status = status.map(|status| self.explained(status));
        running
    }

    /// What is known of a case after its last event, if anything is.
    pub fn known_status(&self, case: usize) -> Option<Status> {
        match self.observations.status(case) {
            Status::Finished => self.observations.is_status_stated().then_some(Status::Finished),
            silent @ Status::Silent(_) => self.timing.map(|_| self.explained(silent)),
            open => Some(open),
        }
    }

    /// A silence that no known wait could fill is an end.
    fn explained(&self, status: Status) -> Status {
        match status {
            Status::Silent(silence)
                if !self.timing.is_some_and(|timing| timing.may_outlast(silence)) =>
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
            let (ended, waiting) = self.scorer.fates(kind, walk, Some(status));
            going_on.push(waiting / (ended + waiting));
            score.posterior.push(walk.log2(ended + waiting));
        }
        let priors: f64 = walks.iter().map(|walk| walk.prior).sum();
        let bits = priors.log2() - normalize(&mut score.posterior);
        score.surprise = (bits / (events + 1) as f64).max(0.0);
    }

    fn weigh_pace(&self, case: usize, actions: &[Option<ActionId>], posterior: &mut [f64]) {
        if let Some(timing) = self.timing.filter(|_| posterior.len() > 1) {
            let waits = self.observations.waits(&self.observations.case(case));
            let mut pace = CasePace::default();
            for (pair, seconds) in actions.windows(2).zip(waits) {
                timing.add_wait(&mut pace, pair[0].zip(pair[1]), seconds);
            }
            self.scorer.weigh_pace(pace, posterior);
        }
    }
}
