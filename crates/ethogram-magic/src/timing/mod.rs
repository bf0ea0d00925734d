//! Finds what waits and durations depend on, with the same questions and trees as decision points.

mod arrivals;
mod calendars;
mod exact;
mod hours;
mod intervals;
mod recount;

use ethogram_graph::{
    ActionId, Actions, Cancelled, Gap, Observations, Progress, Scale, TimeRule, Timed, Timing,
    Waits,
};
use foldhash::HashMap;
use rayon::prelude::*;

pub(crate) use arrivals::Arrived;
pub(crate) use calendars::Calendars;
use intervals::Interval;
pub(crate) use recount::recounted;

use crate::decisions::{Answers, FEWEST_STEPS, Moment, Price, Questions, Reader, grow};
use crate::members::Member;

/// What is learned of one wait or duration.
struct Site {
    exact: Vec<f64>,
    answers: Option<Answers>,
}

/// The waits and durations in a sample of one type, with what was known before each.
#[derive(Default)]
pub(crate) struct Study(Vec<(Timed<ActionId>, Site)>);

impl Study {
    /// Each member of the sample is one case.
    pub(crate) fn of(
        observations: &Observations,
        sample: &[Member],
        questions: &Questions,
        calendars: &Calendars,
    ) -> Self {
        let mut intervals = Vec::new();
        sample.iter().for_each(|member| {
            Interval::add_all(observations, &observations.case(member.case), &mut intervals)
        });
        intervals.par_sort_by_key(|own| own.of);
        let mut questionnaire = questions.questionnaire();
        let mut sites = HashMap::default();
        for alike in intervals.chunk_by(|a, b| a.of == b.of) {
            let of @ (Timed::Wait { from: action, .. } | Timed::Duration(action)) = alike[0].of;
            let answers =
                (alike.len() > 1).then(|| questions.no_answers(action.into(), &mut questionnaire));
            let exact = exact::times(alike, calendars.tick(*of.action()));
            sites.insert(of, (Site { exact, answers }, calendars.scale(of)));
        }

        let reader = Reader::new(questions);
        questions.walk(sample, &questionnaire, |member, moment, history, context| {
            let (of, gap, when) = match moment {
                Moment::Choosing { steps, .. } if (1..member.actions.len()).contains(&steps) => {
                    let of =
                        Timed::Wait { from: member.actions[steps - 1], to: member.actions[steps] };
                    (of, context.gap(history, member.first_event + steps), history.local_free())
                }
                Moment::Starting { step } => {
                    let duration = context.duration(member.first_event + step).map(Gap::Wait);
                    (Timed::Duration(member.actions[step]), duration, history.local_start())
                }
                Moment::Choosing { .. } => return,
            };
            if let Some(gap) = gap
                && let Some((Site { exact, answers: Some(answers) }, scale)) = sites.get_mut(&of)
            {
                answers.spans.push(Scale { exact, ..*scale }.span(gap, when));
                reader.note(answers, history, 0, 1);
            }
        });
        let mut sites: Vec<_> = sites.into_iter().map(|(of, (site, _))| (of, site)).collect();
        sites.sort_unstable_by_key(|&(of, _)| of);
        Self(sites)
    }

    /// The answers of those that are seen often enough to learn from.
    pub(crate) fn common(&self) -> Vec<&Answers> {
        let all = self.0.iter().filter_map(|(_, site)| site.answers.as_ref());
        all.filter(|answers| answers.spans.len() as f32 >= FEWEST_STEPS).collect()
    }

    /// The type's timing, with its rules not counted yet.
    pub(crate) fn timing(
        self,
        actions: &Actions,
        questions: &Questions,
        calendars: &Calendars,
        progress: Progress,
    ) -> Result<Vec<Timing>, Cancelled> {
        let common = self.common();
        let price = Price::new(common.len(), common.iter().map(|own| own.spans.len() as f64).sum());
        let questions = &questions.for_times();
        let timing = |table: &mut Vec<f32>,
                      (of, Site { exact, answers }): (Timed<ActionId>, Site)| {
            progress.report("finding what times depend on")?;
            let paths = answers.map_or(vec![Vec::new()], |own| grow(&own, questions, price, table));
            let rule = |when| TimeRule {
                when,
                exact: Waits(exact.iter().map(|&seconds| (seconds, 1.0)).collect()),
                seconds: Waits(vec![(0.0, 1.0)]),
                ..TimeRule::default()
            };
            let Scale { batch_at, calendar_from, from_arrival, .. } = calendars.scale(of);
            let says_more = paths.len() > 1
                || !exact.is_empty()
                || batch_at.or(calendar_from).is_some()
                || from_arrival;
            let of = of.map(|&action| Some(actions.name(action).to_owned())).filter(|_| says_more);
            let rules = paths.into_iter().map(rule).collect();
            Ok(of.map(|of| Timing {
                of,
                baseline: None,
                from_arrival,
                calendar_from,
                batch_at,
                rules,
            }))
        };
        self.0
            .into_par_iter()
            .with_max_len(1)
            .map_init(Vec::new, timing)
            .filter_map(Result::transpose)
            .collect()
    }
}
