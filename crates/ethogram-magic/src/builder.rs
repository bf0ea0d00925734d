use ethogram_graph::{
    ActionId, BehaviorType, Condition, Decision, Details, Graph, Input, Model, Observations,
    Population, Progress, Provenance, Target,
};
use rayon::prelude::*;

use crate::counts::{Counts, Rules, longest, rules_until};
use crate::decisions::{Questions, events_to_study};
use crate::graphs::graph_of;
use crate::inputs::{Binned, MOST_VALUES};
use crate::members::{by_cluster, members, sample_cases, sample_members, variants_of};
use crate::open::Fates;
use crate::timing::{Arrived, Calendars, Study};
use crate::{Error, decisions, individuals, lately};

/// Builds one model for each cluster: its graph, the decision points that the evidence pays for,
/// its timing and calendars if the log has times, and how its cases differ. The types are named `type 1`, `type 2` and so on.
///
/// `clusters` has a number for each case, and must use every number up to its largest. The last
/// event of a case that may be open counts for an end or for a longer wait, by their chances.
pub fn build_population(
    observations: &Observations,
    clusters: &[u32],
    progress: Progress,
) -> Result<Population, Error> {
    build(observations, clusters, None, progress)
}

/// Builds a population again with at most `budget` rules in all its decision points: those under which
/// the log is likeliest. It must have been [built](build_population) from these clusters.
pub fn with_fewer_rules(
    population: &Population,
    observations: &Observations,
    clusters: &[u32],
    budget: usize,
    progress: Progress,
) -> Result<Population, Error> {
    let details = || population.types().iter().map(|kind| kind.model.details());
    if details().map(Details::rule_count).sum::<usize>() <= budget {
        return Ok(population.clone());
    }
    let all: Vec<&Decision> = details().flat_map(|own| &own.decisions).collect();
    let mut kept = decisions::within_budget(&all, budget).into_iter();
    let of_type = |own: &Details| kept.by_ref().take(own.decisions.len()).flatten().collect();
    build(observations, clusters, Some(&details().map(of_type).collect::<Vec<_>>()), progress)
}

/// The graph of some finished cases, and at most `budget` counted rules for the nodes at `places`.
pub fn relearn(
    observations: &Observations,
    inputs: &[Input],
    places: &[Option<String>],
    budget: usize,
    progress: Progress,
) -> Result<(Graph, Vec<Decision>), Error> {
    let (actions, graph) = (observations.actions(), crate::average_graph(observations));
    if budget == 0 {
        return Ok((graph, Vec::new()));
    }
    let cases: Vec<u32> = (0..observations.case_count() as u32).collect();
    let inputs: Vec<Input> =
        inputs.iter().filter(|own| own.values.len() <= MOST_VALUES + 1).cloned().collect();
    let questions = Questions::new(observations, &graph, &inputs, observations.times().is_some());
    let all = members(observations, &cases, |_| Target::End);
    let mut decisions =
        decisions::find(observations, &all, &graph, &questions, progress)?.decisions;
    decisions.retain(|own| places.contains(&own.at));
    let rules_until = Some(rules_until(longest(observations, &cases)));
    let shape = Details { decisions, inputs, rules_until, ..Details::default() };
    let draft = Model::with_details(graph.clone(), shape.clone(), actions)?;
    let counts = Counts::of(observations, &cases, Rules::of(&draft, observations, None).as_ref());
    let model = counts.model(&shape, actions)?;
    let counted: Vec<&Decision> = model.details().decisions.iter().collect();
    Ok((graph, decisions::within_budget(&counted, budget).into_iter().flatten().collect()))
}

/// What one type takes from the study of the whole log.
struct Plan<'a> {
    cluster: usize,
    inputs: Vec<Input>,
    calendars: &'a Calendars,
    stages: &'a [ActionId],
    /// Its decision points, unless they are to be found.
    decisions: Option<&'a [Decision]>,
}

fn build(
    observations: &Observations,
    clusters: &[u32],
    decisions: Option<&[Vec<Decision>]>,
    progress: Progress,
) -> Result<Population, Error> {
    let members = by_cluster(observations, clusters)?;
    if let Some(empty) = members.iter().position(Vec::is_empty) {
        return Err(Error::EmptyCluster(empty));
    }
    let columns = observations.context().par_iter();
    let columns: Vec<Binned> =
        columns.map(|column| Binned::new(column, observations, &members)).collect();
    let calendars = Calendars::of(observations, &members);
    let is_parted = members.len() > 1 && observations.times().is_some();
    let stages = if is_parted { stages_of_log(observations, &calendars) } else { Vec::new() };
    let build = |(cluster, cases): (usize, &Vec<u32>)| {
        let inputs = columns.iter().map(|column| column.input(cluster, cases)).collect();
        let decisions = decisions.map(|all| all.get(cluster).map_or(&[][..], |own| own));
        let plan = Plan { cluster, inputs, calendars: &calendars, stages: &stages, decisions };
        let model = build_model(observations, cases, plan, progress)?;
        Ok(BehaviorType::new(format!("type {}", cluster + 1), cases.len() as f64, model))
    };
    let types = members.par_iter().enumerate().map(build).collect::<Result<_, Error>>()?;
    let provenance = Provenance { reading: observations.reading().cloned(), ..Default::default() };
    let population = Population::new(observations.actions(), types)?.with_provenance(provenance);
    let arrivals = Arrived::of(observations, 0).arrivals(&population);
    Ok(population.with_arrivals(arrivals)?)
}

/// Stages belong to the process, and a small type has too few cases to show them.
fn stages_of_log(observations: &Observations, calendars: &Calendars) -> Vec<ActionId> {
    const EVENTS: usize = 50_000;
    let all: Vec<u32> = (0..observations.case_count() as u32).collect();
    let cases = sample_cases(observations, &all, EVENTS);
    let graph = graph_of(observations, &variants_of(observations, &cases));
    let mut questions = Questions::new(observations, &graph, &[], false);
    let study = Study::of(
        observations,
        &members(observations, &cases, |_| Target::End),
        &questions,
        calendars,
    );
    questions.stages = decisions::stages(&study.common(), &questions);
    questions.stage_actions()
}

fn build_model(
    observations: &Observations,
    cases: &[u32],
    plan: Plan,
    progress: Progress,
) -> Result<Model, Error> {
    let Plan { cluster, inputs, calendars, stages, decisions: given } = plan;
    let actions = observations.actions();
    let as_logged = graph_of(observations, &variants_of(observations, cases));
    let longest = longest(observations, cases);

    // Rules are sought with the open cases judged by the plain graph, and then judge them better.
    let first_sequels = Fates::of_sample(observations, cases).draw_all(observations, cases, None);
    let all = members(observations, cases, |case| first_sequels[case]);
    let mut questions = Questions::new(observations, &as_logged, &inputs, !calendars.is_empty())
        .with_stages(stages);
    let mut study = Study::default();
    if observations.times().is_some() {
        // Each step is asked about twice, for its wait and its duration.
        let sample = sample_members(observations, &all, events_to_study(observations, &all) / 2);
        study = Study::of(observations, &sample, &questions, calendars);
        questions.stages = decisions::stages(&study.common(), &questions);
    }
    let (found, timing) = rayon::join(
        || match given {
            Some(given) => Ok(decisions::given(observations, &all, &as_logged, given)),
            None => decisions::find(observations, &all, &as_logged, &questions, progress),
        },
        || study.timing(actions, &questions, calendars, progress),
    );
    let (found, timing) = (found?, timing?);
    let mut shape = Details {
        decisions: found.decisions,
        timing,
        calendars: calendars.for_type(cluster, &as_logged, observations),
        rules_until: Some(rules_until(longest)),
        ..Details::default()
    };
    let is_asked = |input: &Input| {
        shape.conditions().filter_map(Condition::input).any(|name| name == input.name)
    };
    shape.inputs =
        inputs.into_iter().filter(|input| !input.shifts.is_empty() || is_asked(input)).collect();
    let draft = (!shape.decisions.is_empty() || observations.times().is_some())
        .then(|| Model::with_details(as_logged.clone(), shape.clone(), actions))
        .transpose()?;
    let rules = draft.as_ref().and_then(|draft| Rules::of(draft, observations, None));
    let has_open = first_sequels.iter().any(|sequel| sequel.action().is_some());
    let counts = if rules.is_none() && observations.times().is_none() && !has_open {
        Counts::of_graph(&as_logged, longest)
    } else {
        Counts::of(observations, cases, rules.as_ref())
    };
    let fates = Fates::new(&counts);
    let model = fates.complete(&counts).model(&shape, actions)?;

    let sequels = fates.draw_all(observations, cases, rules.as_ref());
    let sample = if sequels == first_sequels {
        found.sample
    } else {
        let all = members(observations, cases, |case| sequels[case]);
        sample_members(observations, &all, found.events)
    };
    let (ending, individuals) = rayon::join(
        || decisions::ending(&model, observations, &sample),
        || individuals::find(observations, cases, &sample, &model),
    );
    let model = model.with_variation(ending.clone(), Default::default(), actions)?;
    let (individuals, changes) = rayon::join(
        || individuals::restrained(&model, individuals, &sample, actions),
        || lately::changes(observations, &sample, &model),
    );
    Ok(model.with_variation(ending, individuals, actions)?.with_changes(changes)?)
}

/// The baseline that types and decision points are judged against: one type with the plain
/// average graph and its waits.
pub fn average_population(observations: &Observations) -> Result<Population, Error> {
    let cases: Vec<u32> = (0..observations.case_count() as u32).collect();
    let counts = Counts::of(observations, &cases, None);
    let completed = Fates::new(&counts).complete(&counts);
    let model = completed.model(&Details::default(), observations.actions())?;
    let average = BehaviorType::new("average", cases.len() as f64, model);
    Ok(Population::new(observations.actions(), vec![average])?)
}
