use ethogram_classify::{accuracy, adjusted_mutual_information};
use ethogram_graph::{ActionId, Graph, Observations, Population, Source, Target, transitions};
use ethogram_magic::{cluster_graphs, observation_graph};
use ethogram_report::{
    Assignment, Contrasts, Difference, Interval, LabelScore, Overview, TypeOverview,
};
use rayon::prelude::*;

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
    let mut graphs = cluster_graphs(observations, &clusters).expect("the assignments fit");
    graphs.resize(count, Graph::default());
    let whole = Graph::merge(&graphs);
    let members = members(observations, &assignments.cases, count);
    let describe = |(kind, members): (usize, Vec<Member>)| {
        let contrasts = Contrasts { own: &graphs[kind], whole: &whole };
        describe(&population.types()[kind].name, members, contrasts, observations)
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
        member.example = member.example.or((assignment.open < 0.5).then_some(index));
    }
    members
}

fn describe(
    name: &str,
    members: Vec<Member>,
    contrasts: Contrasts,
    observations: &Observations,
) -> TypeOverview {
    const DIFFERENCES: usize = 4;
    let cases: u64 = members.iter().map(|member| member.cases).sum();
    let events: u64 = members.iter().map(|member| member.cases * member.actions.len() as u64).sum();
    let action_name = |action| observations.actions().node_name(action).map(str::to_owned);
    let difference =
        |(from, to): (Source, Target), outside, count: &dyn Fn(&[ActionId]) -> usize| {
            let counts =
                members.iter().map(|member| (count(member.actions) as f64, member.cases as f64));
            let inside = Interval::of_mean(counts.collect::<Vec<_>>().into_iter())?;
            Some(Difference {
                from: action_name(from.action()),
                to: action_name(to.action()),
                inside,
                outside,
            })
        };
    let steps = contrasts.transitions().into_iter().take(DIFFERENCES).filter_map(|mark| {
        let count =
            |actions: &[ActionId]| transitions(actions).filter(|&own| own == mark.what).count();
        difference(mark.what, mark.outside, &count)
    });
    let favored = crate::names::clear_actions(contrasts).take(2);
    let actions = favored.chain(contrasts.lacking().into_iter().take(1)).filter_map(|mark| {
        let count = |actions: &[ActionId]| actions.iter().filter(|&&own| own == mark.what).count();
        difference((Source::Start, mark.what.into()), mark.outside, &count)
    });
    let (actions, differences) = (actions.collect(), steps.collect());
    let examples = typical(members, contrasts.own);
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

/// Among the finished cases of middle length, the two whose transitions overlap the type's the most.
fn typical(mut members: Vec<Member>, graph: &Graph) -> Vec<usize> {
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
    members.retain(|member| middle.contains(&member.actions.len()));
    members.sort_unstable_by_key(|member| (std::cmp::Reverse(member.cases), member.actions));
    let overlap = |member: &Member| {
        let own = observation_graph(member.actions);
        let shared = own.edges().iter().map(|e| (e.weight * graph.weight(e.from, e.to)).sqrt());
        (shared.sum::<f64>() / ((member.actions.len() + 1) as f64).sqrt(), member.example)
    };
    let mut tried: Vec<_> = members.iter().take(MOST_TRIED).map(overlap).collect();
    tried.sort_by(|a, b| b.0.total_cmp(&a.0));
    tried.into_iter().take(2).filter_map(|(_, example)| example).collect()
}
