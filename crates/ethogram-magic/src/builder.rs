use ethogram_graph::{
    BehaviorType, Condition, Details, Input, Model, Observations, Population, Progress, Provenance,
};
use rayon::prelude::*;

use crate::counts::{Counts, Rules, longest, rules_until};
use crate::graphs::graph_of;
use crate::inputs::Binned;
use crate::members::{by_cluster, members, sample_members, variants_of};
use crate::open::Fates;
use crate::{Error, decisions, individuals};

/// Builds one model for each cluster: its graph, the decision points that the evidence pays for,
/// and its waits if the log has times. The types are named `type 1`, `type 2` and so on.
///
/// `clusters` has a number for each case, and must use every number up to its largest. The last
/// event of a case that may be open counts for an end or for a longer wait, by their chances.
pub fn build_population(
    observations: &Observations,
    clusters: &[u32],
    progress: Progress,
) -> Result<Population, Error> {
    let members = by_cluster(observations, clusters)?;
    if let Some(empty) = members.iter().position(Vec::is_empty) {
        return Err(Error::EmptyCluster(empty));
    }
    let columns = observations.context().par_iter();
    let columns: Vec<Binned> =
        columns.map(|column| Binned::new(column, observations, &members)).collect();
    let build = |(cluster, cases): (usize, &Vec<u32>)| {
        let inputs = columns.iter().map(|column| column.input(cluster, cases)).collect();
        let model = build_model(observations, cases, inputs, progress)?;
        Ok(BehaviorType::new(format!("type {}", cluster + 1), cases.len() as f64, model))
    };
    let types = members.par_iter().enumerate().map(build).collect::<Result<_, Error>>()?;
    let provenance = Provenance { reading: observations.reading().cloned(), ..Default::default() };
    Ok(Population::new(observations.actions(), types)?.with_provenance(provenance))
}

fn build_model(
    observations: &Observations,
    cases: &[u32],
    mut inputs: Vec<Input>,
    progress: Progress,
) -> Result<Model, Error> {
    let actions = observations.actions();
    let as_logged = graph_of(observations, &variants_of(observations, cases));
    let longest = longest(observations, cases);

    // Rules are sought with the open cases judged by the plain graph, and then judge them better.
    let first_sequels = Fates::of_sample(observations, cases).draw_all(observations, cases, None);
    let all = members(observations, cases, |case| first_sequels[case]);
    let found = decisions::find(observations, &all, &as_logged, &inputs, progress)?;
    inputs.retain(|input| {
        let rules = found.decisions.iter().flat_map(|decision| &decision.rules);
        let mut asked = rules.flat_map(|rule| &rule.when).filter_map(Condition::input);
        !input.shifts.is_empty() || asked.any(|name| name == input.name)
    });

    let shape = Details {
        decisions: found.decisions,
        inputs,
        rules_until: Some(rules_until(longest)),
        ..Details::default()
    };
    let draft = (!shape.decisions.is_empty())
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
    let ending = decisions::ending(&model, observations, &sample);
    let individuals = individuals::find(observations, cases, &model);
    Ok(model.with_variation(ending, individuals)?)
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
