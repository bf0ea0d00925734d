use ethogram_classify::{accuracy, adjusted_mutual_information};
use ethogram_graph::{ActionId, Graph, Observations, Population, Source, Target};
use ethogram_magic::{cluster_graphs, observation_graph};
use ethogram_report::{
    Assignment, Contrast, Contrasts, Difference, Interval, LabelScore, Overview, TypeOverview,
};
use rayon::prelude::*;

use crate::names::{self, Name};
use crate::{Assignments, assign, attributes};

/// Describes each type by the cases that were assigned to it. Assignments that cannot be of these
/// observations are set aside, and the types' models place the cases.
pub fn overview(
    population: &Population,
    observations: &Observations,
    assignments: &Assignments,
) -> Overview {
    if assignments.check(population, observations).is_err() {
        let cases = assign::by_models(population, observations, Default::default());
        let placed =
            Assignments { cases: cases.expect("nothing cancels it"), warnings: Vec::new() };
        return overview(population, observations, &placed);
    }
    let clusters = assignments.clusters();
    let count = population.types().len();
    let (members, (graphs, names)) = rayon::join(
        || members(observations, &assignments.cases, count),
        || {
            (
                cluster_graphs(observations, &clusters),
                names::of(population, observations, assignments),
            )
        },
    );
    let mut graphs = graphs.expect("the assignments fit");
    graphs.resize(count, Graph::default());
    let whole = Graph::merge(&graphs);
    let describe = |(kind, members): (usize, Vec<Member>)| {
        let contrasts = Contrasts { own: &graphs[kind], whole: &whole };
        let name = &population.types()[kind].name;
        let stated = names.get(kind).filter(|found| found.text == *name);
        describe(name, stated, members, contrasts, observations)
    };
    let attributes = observations.attributes().iter();
    let labels = observations.labels().filter(|labels| labels.values().len() > 1);
    Overview {
        types: members.into_par_iter().enumerate().map(describe).collect(),
        attributes: attributes
            .map(|column| attributes::describe(column, &clusters, count))
            .collect(),
        labels: labels.map(|labels| LabelScore {
            accuracy: accuracy(labels.codes(), &clusters),
            adjusted_mutual_information: adjusted_mutual_information(labels.codes(), &clusters),
        }),
    }
}

/// The cases of one type that have the same actions.
#[derive(Clone, Copy)]
struct Member<'a> {
    actions: &'a [ActionId],
    cases: u64,
    /// The first of them that is finished.
    example: Option<usize>,
}

fn members<'a>(
    observations: &'a Observations,
    assignments: &[Assignment],
    types: usize,
) -> Vec<Vec<Member<'a>>> {
    let mut members = vec![Vec::<Member>::new(); types];
    let mut positions = foldhash::HashMap::default();
    for (index, (case, assignment)) in observations.cases().zip(assignments).enumerate() {
        let own = &mut members[assignment.type_id.index()];
        let position =
            *positions.entry((case.variant as u32, assignment.type_id)).or_insert_with(|| {
                own.push(Member { actions: case.actions, cases: 0, example: None });
                own.len() as u32 - 1
            });
        let member = &mut own[position as usize];
        member.cases += 1;
        member.example = member.example.or((!assignment.is_open()).then_some(index));
    }
    members
}

/// `stated` is what the name says of the cases, if it is one that a fit gives.
fn describe(
    name: &str,
    stated: Option<&Name>,
    members: Vec<Member>,
    contrasts: Contrasts,
    observations: &Observations,
) -> TypeOverview {
    const DIFFERENCES: usize = 4;
    let cases: u64 = members.iter().map(|member| member.cases).sum();
    let events: u64 = members.iter().map(|member| member.cases * member.actions.len() as u64).sum();
    let action_name = |action| observations.actions().owned_name(action);
    let difference = |(from, to): (Source, Target),
                      outside,
                      count: &(dyn Fn(&[ActionId]) -> usize + Sync)| {
        let counts =
            members.par_iter().map(|member| (count(member.actions) as f64, member.cases as f64));
        let inside = Interval::of_mean(counts.collect::<Vec<_>>().into_iter())?;
        Some(Difference {
            from: action_name(from.action()),
            to: action_name(to.action()),
            inside,
            outside,
        })
    };
    let steps = contrasts.transitions().into_iter().take(DIFFERENCES).filter_map(|mark| {
        let count = |actions: &[ActionId]| match mark.what {
            (Source::Action(from), Target::Action(to)) => {
                let pairs = actions.iter().zip(&actions[1..]);
                pairs.map(|(&a, &b)| usize::from((a == from) & (b == to))).sum()
            }
            (Source::Start, to) => usize::from(to.action() == actions.first().copied()),
            (from, Target::End) => usize::from(from.action() == actions.last().copied()),
        };
        difference(mark.what, mark.outside, &count)
    });
    let favored = clear_actions(contrasts).take(2);
    let actions = favored.chain(contrasts.lacking().into_iter().take(1)).filter_map(|mark| {
        let count = |actions: &[ActionId]| actions.iter().filter(|&&own| own == mark.what).count();
        difference((Source::Start, mark.what.into()), mark.outside, &count)
    });
    let (actions, differences) = (actions.collect(), steps.collect());
    let examples = typical(members, contrasts.own, |case| {
        stated.is_none_or(|name| name.is_true_of(observations, case))
    });
    let typical = examples.first().map(|&case| observations.case(case));
    let typical_actions = typical.iter().flat_map(|case| case.actions);
    TypeOverview {
        name: name.to_owned(),
        cases,
        share: cases as f64 / observations.case_count().max(1) as f64,
        mean_length: events as f64 / cases.max(1) as f64,
        typical: typical_actions.map(|&own| observations.actions().name(own).to_owned()).collect(),
        typical_case: typical.map(|case| case.id.to_owned()),
        actions,
        differences,
        examples,
    }
}

/// The actions that tell about as much as the best transition does.
fn clear_actions(contrasts: Contrasts) -> impl Iterator<Item = Contrast<ActionId>> + use<> {
    let least = 0.5 * contrasts.transitions().first().map_or(0.0, |best| best.strength);
    let is_clear =
        move |mark: &Contrast<_>| mark.strength >= least && mark.inside >= 1.5 * mark.outside;
    contrasts.actions().into_iter().filter(is_clear)
}

/// Among the finished cases of middle length that show the type's name, the two whose transitions
/// overlap the type's the most.
fn typical(
    mut members: Vec<Member>,
    graph: &Graph,
    shows_name: impl Fn(usize) -> bool,
) -> Vec<usize> {
    const MOST_TRIED: usize = 200;
    members.retain(|member| member.example.is_some());
    members.sort_unstable_by_key(|member| member.actions.len());
    let cases: u64 = members.iter().map(|member| member.cases).sum();
    let length_at = |share: f64| {
        let mut passed = 0;
        let reached = members.iter().find(|member| {
            passed += member.cases;
            passed as f64 >= share * cases as f64
        });
        reached.map_or(0, |member| member.actions.len())
    };
    let middle = length_at(0.4)..=length_at(0.6);
    let off_middle = |member: &Member| {
        let length = member.actions.len();
        length.abs_diff(length.clamp(*middle.start(), *middle.end()))
    };
    let mut shown = Vec::new();
    members.sort_by_key(off_middle);
    // Other lengths are tried only while no case shows the name.
    for alike in members.chunk_by_mut(|a, b| off_middle(a) == off_middle(b)) {
        alike.sort_unstable_by_key(|member| (std::cmp::Reverse(member.cases), member.actions));
        let showing = alike.iter().filter(|member| member.example.is_some_and(&shows_name));
        shown.extend(showing.take(MOST_TRIED).copied());
        if !shown.is_empty() {
            break;
        }
    }
    let overlap = |member: &Member| {
        let own = observation_graph(member.actions);
        let shared = own.edges().iter().map(|e| (e.weight * graph.weight(e.from, e.to)).sqrt());
        (shared.sum::<f64>() / ((member.actions.len() + 1) as f64).sqrt(), member.example)
    };
    let mut tried: Vec<_> = shown.iter().map(overlap).collect();
    tried.sort_by(|a, b| b.0.total_cmp(&a.0));
    tried.into_iter().take(2).filter_map(|(_, example)| example).collect()
}
