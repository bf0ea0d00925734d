//! Follows one case through all types at once, event by event.

use std::ops::Range;

use super::{CasePace, Forecast, Scorer, Timing, Walk, normalize};
use crate::{ActionId, Context, Habit, History, State, Status, Target, TypeId};

/// What is known of a case so far, and what that says of its type and its next action.
///
/// [`CaseScorer::follow`](super::CaseScorer::follow) makes one.
#[derive(Clone, Debug)]
pub struct RunningCase<'a> {
    scorer: &'a Scorer,
    contexts: &'a [Context<'a>],
    /// If both the log and the models have times.
    timing: Option<&'a Timing>,
    /// The rows in the contexts of the events so far.
    seen: Range<usize>,
    last: Option<ActionId>,
    trails: Vec<Trail>,
    pace: CasePace,
    /// What is known of the time after the latest event, if anything is.
    pub(super) status: Option<Status>,
}

/// A case in one type's model.
#[derive(Clone, Debug)]
pub(crate) struct Trail {
    walk: Walk,
    pub(crate) history: History,
    pub(crate) habits: Vec<Habit>,
    /// That of the latest action which the type takes.
    pub(crate) state: State,
}

/// The chances of what follows in one type, given that the case is of that type.
struct Sequel {
    /// The actions of its row, in order.
    actions: Vec<(ActionId, f64)>,
    /// What the smoothed chance of any other action is multiplied by.
    otherwise: f64,
    end: f64,
}

/// What is likely of a [`RunningCase`] at one moment.
pub struct Prospects<'a> {
    case: &'a RunningCase<'a>,
    posterior: Vec<f64>,
    /// For the types that have a say.
    sequels: Vec<(usize, Sequel)>,
}

impl<'a> RunningCase<'a> {
    pub(super) fn new(
        scorer: &'a Scorer,
        contexts: &'a [Context<'a>],
        timing: Option<&'a Timing>,
        events: Range<usize>,
    ) -> Self {
        let trail = |(kind, context)| {
            let super::Smoothed { program, .. } = &scorer.types[kind];
            let (mut walk, mut history) =
                (Walk::start(scorer.shares[kind]), program.questionnaire.history());
            walk.begin(program, context, events.clone(), &mut history);
            let habits = vec![Habit::default(); program.habits.strengths.len()];
            Trail { walk, history, habits, state: State::START }
        };
        Self {
            scorer,
            contexts,
            timing,
            trails: contexts.iter().enumerate().map(trail).collect(),
            seen: events.start..events.start,
            last: None,
            pace: CasePace::default(),
            status: None,
        }
    }

    /// Takes in the case's next action, with the time and the inputs that the log has for it.
    /// Panics past the last event of a case in a log with times.
    pub fn record(&mut self, action: Option<ActionId>) {
        let (scorer, outcome) = (self.scorer, self.scorer.outcome(action));
        for (kind, (trail, context)) in self.trails.iter_mut().zip(self.contexts).enumerate() {
            let program = &*scorer.types[kind].program;
            let Trail { walk, history, habits, state } = trail;
            walk.step(outcome, scorer.next(kind, walk, outcome));
            if let Some((row, action)) =
                walk.place.row.zip(action).filter(|own| program.follows_habits(own.0, history))
            {
                program.note_choice(&program.rows[row], habits, action);
            }
            walk.take(program, action, context, self.seen.end, history);
            *state = walk.place.row.map_or(*state, |row| program.rows[row].state);
        }
        if let Some(timing) = self.timing {
            timing.add_wait(&mut self.pace, self.last.zip(action), self.trails[0].history.waited());
        }
        (self.last, self.status) = (action, None);
        self.seen.end += 1;
    }

    /// The number of events so far.
    pub fn len(&self) -> usize {
        self.seen.len()
    }

    /// Whether it has no events yet.
    pub fn is_empty(&self) -> bool {
        self.seen.is_empty()
    }

    /// The seconds for which the case is known to have done nothing.
    pub fn silence(&self) -> Option<f64> {
        match self.status? {
            Status::Silent(silence) => Some(silence),
            Status::Open(silence) => silence.filter(|_| self.timing.is_some()),
            Status::Finished => None,
        }
    }

    /// The chances of its types and of what comes next.
    pub fn prospects(&self) -> Prospects<'_> {
        /// It saves time to give no say in what comes next to a type that is less likely than this.
        const NEGLIGIBLE: f64 = 1e-7;
        self.prospects_of_types_above(NEGLIGIBLE)
    }

    fn prospects_of_types_above(&self, least: f64) -> Prospects<'_> {
        let fates = |kind: usize| self.scorer.fates(kind, &self.trails[kind].walk, self.status);
        let fates: Vec<_> = (0..self.trails.len()).map(fates).collect();
        let weight = |(Trail { walk, .. }, (ended, waiting)): (&Trail, &(f64, f64))| {
            walk.log2(ended + waiting)
        };
        let mut posterior: Vec<f64> = self.trails.iter().zip(&fates).map(weight).collect();
        normalize(&mut posterior);
        self.scorer.weigh_pace(self.pace, &mut posterior);
        let likely = (0..fates.len()).filter(|&kind| posterior[kind] > least);
        let sequels = likely.map(|kind| (kind, self.sequel(kind, fates[kind]))).collect();
        Prospects { case: self, posterior, sequels }
    }

    /// Habits and the silence move chance among the actions, and leave that of going on as it is.
    fn sequel(&self, kind: usize, (ended, waiting): (f64, f64)) -> Sequel {
        let Trail { walk, habits, history, .. } = &self.trails[kind];
        let program = &*self.scorer.types[kind].program;
        let slots = walk.place.row.map_or(0..0, |row| program.rows[row].slot_range());
        let smoothed = |slot: usize| {
            let action = program.slots[slot].outcomes[0].0;
            (action, self.scorer.next(kind, walk, action.index() + 1))
        };
        let mut actions: Vec<_> = slots.map(smoothed).collect();
        let total = |actions: &[(ActionId, f64)]| actions.iter().map(|own| own.1).sum::<f64>();
        let scale = |actions: &mut [(ActionId, f64)], factor: f64| {
            actions.iter_mut().for_each(|own| own.1 *= factor)
        };
        let in_row = total(&actions);
        if let Some(row) = walk.place.row.filter(|&row| program.follows_habits(row, history)) {
            program.apply_habits(&program.rows[row], habits, &mut actions);
        }
        let mut otherwise = 1.0;
        if let (Some(timing), Some(silence), Some(row)) =
            (self.timing, self.silence(), walk.place.row)
        {
            // Past all known waits, the silence favors no action.
            otherwise = timing.outlasting_anywhere(silence).max(1e-12);
            let mut known = timing.outlasting_by_action(kind, program, row, silence).peekable();
            for (action, chance) in &mut actions {
                let own = known.next_if(|own| own.0 == *action);
                *chance *= own.map_or(otherwise, |(_, steps, share)| {
                    (steps * share + otherwise) / (steps + 1.0)
                });
            }
        }
        let elsewhere = (1.0 - self.scorer.next(kind, walk, 0) - in_row).max(f64::EPSILON);
        let factor = waiting / (ended + waiting) / (total(&actions) + otherwise * elsewhere);
        scale(&mut actions, factor);
        Sequel { actions, otherwise: otherwise * factor, end: ended / (ended + waiting) }
    }

    /// The chance of each type, and of every action that could come next.
    pub fn forecast(&self) -> Forecast {
        let (prospects, count) =
            (self.prospects_of_types_above(0.0), self.scorer.population.actions().len());
        let outcomes = (1..=count).chain([0]).map(Target::from_index);
        let mut next: Vec<_> = outcomes.map(|to| (to, prospects.chance(Some(to)))).collect();
        next.sort_by(|a, b| b.1.total_cmp(&a.1));
        Forecast { unknown: prospects.chance(None), posterior: prospects.posterior, next }
    }

    /// What a type's rules know of it.
    #[doc(hidden)]
    pub fn history(&self, kind: TypeId) -> &History {
        &self.trail(kind).history
    }

    /// The latest of its actions that a type takes.
    #[doc(hidden)]
    pub fn node(&self, kind: TypeId) -> Option<ActionId> {
        self.scorer.types[kind.index()].program.nodes[self.trail(kind).state.index()]
            .source
            .action()
    }

    /// The mean [rank](Scorer::wait_rank) of its waits so far.
    #[doc(hidden)]
    pub fn pace(&self) -> Option<f64> {
        self.pace.mean()
    }

    pub(crate) fn trail(&self, kind: TypeId) -> &Trail {
        &self.trails[kind.index()]
    }

    pub(crate) fn slowness(&self, kind: TypeId) -> (f64, f64) {
        self.timing.map_or((0.0, 1.0), |timing| timing.slowness(kind.index(), self.pace))
    }

    /// The value of one of a type's inputs, if the log has that input.
    pub(crate) fn input(&self, kind: TypeId, input: usize) -> Option<&str> {
        self.contexts[kind.index()].value(input, self.seen.clone())
    }
}

impl Prospects<'_> {
    /// The chance of each type. They sum to 1.
    pub fn posterior(&self) -> &[f64] {
        &self.posterior
    }

    /// The likeliest type; the first, in a tie.
    pub fn likeliest_type(&self) -> TypeId {
        super::likeliest(&self.posterior)
    }

    /// The chance that something comes next. `None` is any action that no type takes.
    pub fn chance(&self, next: Option<Target>) -> f64 {
        self.sequels.iter().map(|(kind, sequel)| self.joint_in(*kind, sequel, next)).sum()
    }

    /// The chance of what a status says of the time after the latest event.
    pub fn chance_of_status(&self, status: Status) -> f64 {
        let chance = |(kind, share): (usize, &f64)| {
            let (ended, waiting) =
                self.case.scorer.fates(kind, &self.case.trails[kind].walk, Some(status));
            share * (ended + waiting)
        };
        self.posterior.iter().enumerate().map(chance).sum()
    }

    /// The chance that the case is of a type and that something comes next.
    pub fn joint(&self, kind: TypeId, next: Option<Target>) -> f64 {
        self.sequel(kind).map_or(0.0, |sequel| self.joint_in(kind.index(), sequel, next))
    }

    /// The sum of those chances, each times the value of its action, over the actions that the type's
    /// model has next. The chance of the others is spread over them.
    pub fn expected(&self, kind: TypeId, value: impl Fn(ActionId) -> f64) -> f64 {
        let Some(sequel) = self.sequel(kind) else { return 0.0 };
        let sum: f64 = sequel.actions.iter().map(|&(action, chance)| chance * value(action)).sum();
        let covered: f64 = sequel.actions.iter().map(|own| own.1).sum();
        sum / covered.max(f64::MIN_POSITIVE) * self.posterior[kind.index()] * (1.0 - sequel.end)
    }

    fn sequel(&self, kind: TypeId) -> Option<&Sequel> {
        let place = self.sequels.binary_search_by_key(&kind.index(), |own| own.0).ok()?;
        Some(&self.sequels[place].1)
    }

    /// For each type that is not out of the question, the chance that the case is of that type and goes on.
    pub fn going_on(&self) -> impl Iterator<Item = (TypeId, f64)> {
        self.sequels
            .iter()
            .map(|(kind, sequel)| (TypeId::new(*kind), self.posterior[*kind] * (1.0 - sequel.end)))
    }

    fn joint_in(&self, kind: usize, sequel: &Sequel, next: Option<Target>) -> f64 {
        let RunningCase { scorer, trails, .. } = self.case;
        let action = match next {
            Some(Target::End) => return self.posterior[kind] * sequel.end,
            other => other.and_then(Target::action),
        };
        let place = sequel.actions.binary_search_by_key(&action, |&(own, _)| Some(own));
        let elsewhere =
            |_| sequel.otherwise * scorer.next(kind, &trails[kind].walk, scorer.outcome(action));
        self.posterior[kind] * place.map_or_else(elsewhere, |place| sequel.actions[place].1)
    }

    /// The likeliest of what any type does next, with its chance.
    pub fn likeliest_next(&self) -> (Target, f64) {
        let joint = || {
            self.sequels.iter().flat_map(|(kind, sequel)| {
                sequel
                    .actions
                    .iter()
                    .map(|&(action, chance)| (action, self.posterior[*kind] * chance))
            })
        };
        // What is the likeliest in all must have a fair part of that in some type.
        let least = joint().map(|own| own.1).fold(0.0, f64::max) / self.sequels.len() as f64;
        let mut candidates: Vec<Target> =
            joint().filter(|own| own.1 >= least).map(|own| own.0.into()).collect();
        if self.sequels.iter().any(|(kind, sequel)| {
            sequel.actions.is_empty() && self.posterior[*kind] * (1.0 - sequel.end) >= least
        }) {
            candidates
                .extend(self.case.scorer.pool.likely_after(self.case.trails[0].walk.place.source));
        }
        candidates.push(Target::End);
        candidates.sort_unstable();
        candidates.dedup();
        let rated = candidates.into_iter().rev().map(|to| (to, self.chance(Some(to))));
        rated.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((Target::End, 1.0))
    }
}
