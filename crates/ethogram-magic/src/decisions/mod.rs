//! Finds decision points. At each node a small tree asks about the observation so far, and grows
//! only while the evidence pays for another question. One mechanism so covers rounds of a cycle,
//! earlier actions and outside inputs.

mod answers;
mod budget;
mod ending;
mod evidence;
mod questions;
mod split;
mod stages;
mod tree;

use std::collections::BTreeMap;

use ethogram_graph::{
    ActionId, Cancelled, Condition, Decision, Graph, Observations, Progress, Rounds, Rule,
};
use rayon::prelude::*;

pub(crate) use answers::{Answers, Moment, Reader};
pub(crate) use budget::within_budget;
pub(crate) use ending::ending;
pub(crate) use evidence::evidence;
pub(crate) use questions::{FEWEST_STEPS, Questions};
pub(crate) use stages::stages;
pub(crate) use tree::{FURTHER_PRICE, Price, grow};

use crate::counts::baseline;
use crate::members::{Member, sample_members};

/// Decision points whose rules are not counted yet, so that each may take any edge.
pub(crate) struct Found<'a> {
    pub(crate) decisions: Vec<Decision>,
    /// What they were found in, and the number of events that it was drawn to.
    pub(crate) sample: Vec<Member<'a>>,
    pub(crate) events: usize,
}

/// The decision points of one type, whose members and graph are given.
pub(crate) fn find<'a>(
    observations: &Observations,
    members: &[Member<'a>],
    graph: &Graph,
    questions: &Questions,
    progress: Progress,
) -> Result<Found<'a>, Cancelled> {
    /// A plain chain shows itself in few events, and then no more are looked at.
    const GLANCE: usize = 25_000;
    let look_at = |events: usize| {
        let sample = sample_members(observations, members, events);
        Ok(Found { decisions: grow_all(questions, &sample, graph, progress)?, sample, events })
    };
    let glance = look_at(GLANCE)?;
    let all_events: usize = members.iter().map(|member| member.actions.len()).sum();
    if glance.decisions.is_empty() || all_events <= GLANCE {
        return Ok(glance);
    }
    look_at(events_to_study(observations, members))
}

/// The same for decision points that are known already.
pub(crate) fn given<'a>(
    observations: &Observations,
    members: &[Member<'a>],
    graph: &Graph,
    decisions: &[Decision],
) -> Found<'a> {
    let (actions, events) = (observations.actions(), events_to_study(observations, members));
    let uncounted = |decision: &Decision| {
        let baseline = baseline(graph, actions.node(&decision.at)?, actions);
        let rules =
            decision.rules.iter().map(|rule| Rule { next: baseline.clone(), ..rule.clone() });
        Some(Decision { rules: rules.collect(), baseline, ..decision.clone() })
    };
    let decisions = decisions.iter().filter_map(uncounted).collect();
    Found { decisions, sample: sample_members(observations, members, events), events }
}

/// The types share a number of events by their size, but each gets at least a fifth.
pub(crate) fn events_to_study(observations: &Observations, members: &[Member]) -> usize {
    const STUDY: usize = 300_000;
    let cases: usize = members.iter().map(|member| member.cases as usize).sum();
    (STUDY * cases / observations.case_count()).max(STUDY / 5)
}

fn grow_all(
    questions: &Questions,
    sample: &[Member],
    graph: &Graph,
    progress: Progress,
) -> Result<Vec<Decision>, Cancelled> {
    let nodes = questions.answer(sample);
    let steps: f64 =
        nodes.iter().flat_map(|own| &own.steps).map(|step| f64::from(step.cases)).sum();
    let price = Price::new(questions.choices(), steps);
    let decide = |table: &mut Vec<f32>, answers: &Answers| {
        progress.report("finding decision points")?;
        let paths = grow(answers, questions, price, table);
        Ok((paths.len() > 1).then(|| decision(answers, paths, questions, sample, graph)))
    };
    nodes.par_iter().map_init(Vec::new, decide).filter_map(Result::transpose).collect()
}

fn decision(
    answers: &Answers,
    paths: Vec<Vec<Condition>>,
    questions: &Questions,
    sample: &[Member],
    graph: &Graph,
) -> Decision {
    let (node, actions) = (answers.node, questions.actions());
    let at = actions.owned_name(node);
    let baseline = baseline(graph, node, actions);
    // It is a cycle's decision if its own rounds are the first thing asked, inputs, time and stages aside.
    let first_asked = paths.iter().find_map(|when| {
        when.iter()
            .find(|c| c.input().is_none() && !c.is_timed() && !questions.is_stage(answers, c))
    });
    let rounds = first_asked.and_then(|condition| match condition {
        Condition::RepeatsAtLeast(_) => {
            Some(Rounds { since: None, in_a_row: true, again: at.iter().cloned().collect() })
        }
        Condition::Count { action, since, .. } if Some(action) == at.as_ref() => {
            let restart = since.as_ref().and_then(|since| actions.id(since));
            let again = leading_back(node.action()?, restart, sample);
            Some(Rounds {
                since: since.clone(),
                in_a_row: false,
                again: again.into_iter().map(|to| actions.name(to).to_owned()).collect(),
            })
        }
        _ => None,
    });
    Decision {
        name: at.as_ref().map_or("at the start".into(), |at| format!("after {at}")),
        rounds: rounds.filter(|rounds| (1..baseline.len()).contains(&rounds.again.len())),
        rules: paths.into_iter().map(|when| Rule { when, next: baseline.clone() }).collect(),
        at,
        baseline,
    }
}

/// The actions after `node` from which it is nearly always reached again before `since`.
fn leading_back(node: ActionId, since: Option<ActionId>, sample: &[Member]) -> Vec<ActionId> {
    let mut votes = BTreeMap::<ActionId, f64>::new();
    for member in sample {
        // In an open case, it is not known at first whether the node comes again.
        let mut returns = member.sequel.action().is_none().then_some(false);
        for (step, &action) in member.actions.iter().enumerate().rev() {
            if action == node {
                if let (Some(returns), Some(&next)) = (returns, member.actions.get(step + 1)) {
                    let vote = if returns { 1.0 } else { -4.0 };
                    *votes.entry(next).or_default() += f64::from(member.cases) * vote;
                }
                returns = Some(true);
            } else if Some(action) == since {
                returns = Some(false);
            }
        }
    }
    votes.into_iter().filter(|&(_, vote)| vote > 0.0).map(|(action, _)| action).collect()
}

/// A factor as people would write it.
pub(crate) fn three_digits(factor: f64) -> f64 {
    format!("{factor:.2e}").parse().unwrap_or(1.0)
}
