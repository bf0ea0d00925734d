use ethogram_classify::{accuracy, adjusted_mutual_information};
use ethogram_graph::{Contrasts, Graph, Observations, Population};
use ethogram_magic::{cluster_graphs, observation_graph};
use rayon::prelude::*;
use serde::Serialize;

use crate::{Assignments, Attribute, attributes};

/// Who the types are, in plain data.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Overview {
    /// In the population's order.
    pub types: Vec<TypeOverview>,
    /// How the types differ in the cases' attributes.
    pub attributes: Vec<Attribute>,
    /// How well the types agree with the log's labels, if it has any.
    pub labels: Option<LabelScore>,
}

/// One type among some observations.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TypeOverview {
    /// Its name.
    pub name: String,
    /// The number of cases assigned to it.
    pub cases: u64,
    /// Their share of all cases.
    pub share: f64,
    /// Their mean number of events.
    pub mean_length: f64,
    /// The actions of a real observation of usual length that is most like the whole type.
    pub typical: Vec<String>,
    /// The id of that observation's case.
    pub typical_case: Option<String>,
    /// The transitions that set the type apart, strongest first.
    pub differences: Vec<Difference>,
}

/// A transition that one type makes more often than the others.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The action before, or `None` for the start.
    pub from: Option<String>,
    /// The action after, or `None` for the end.
    pub to: Option<String>,
    /// Times per observation in this type.
    pub inside: f64,
    /// Times per observation in the other types.
    pub outside: f64,
}

/// Agreement with known labels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LabelScore {
    /// The share of cases placed correctly, under the best naming of the types.
    pub accuracy: f64,
    /// Adjusted mutual information: 1 for the same grouping, about 0 for an unrelated one.
    pub adjusted_mutual_information: f64,
}

/// Describes each type by the observations that were assigned to it. Panics if the assignments
/// are of other observations.
pub fn overview(
    population: &Population,
    observations: &Observations,
    assignments: &Assignments,
) -> Overview {
    const DIFFERENCES: usize = 4;
    let clusters = assignments.clusters(observations);
    let mut graphs = cluster_graphs(observations, &clusters);
    graphs.resize(population.types().len(), Graph::default());
    let whole = Graph::merge(&graphs);
    let describe = |kind: usize| {
        let members: Vec<usize> =
            (0..clusters.len()).filter(|&variant| clusters[variant] as usize == kind).collect();
        let variants = || members.iter().map(|&variant| observations.variant(variant));
        let cases: u64 = variants().map(|variant| u64::from(variant.count)).sum();
        let events: u64 =
            variants().map(|variant| u64::from(variant.count) * variant.actions.len() as u64).sum();
        let typical = typical(observations, members.clone(), cases, &graphs[kind]);
        let typical =
            typical.and_then(|variant| observations.cases().find(|case| case.variant == variant));
        let name = |node| observations.actions().node_name(node).map(str::to_owned);
        let differences = Contrasts { own: &graphs[kind], whole: &whole }
            .transitions()
            .into_iter()
            .take(DIFFERENCES);
        TypeOverview {
            name: population.types()[kind].name.clone(),
            cases,
            share: cases as f64 / observations.case_count().max(1) as f64,
            mean_length: events as f64 / cases.max(1) as f64,
            typical: typical
                .iter()
                .flat_map(|case| case.actions)
                .map(|&a| observations.actions().name(a).to_owned())
                .collect(),
            typical_case: typical.map(|case| case.id.to_owned()),
            differences: differences
                .map(|d| Difference {
                    from: name(d.what.0),
                    to: name(d.what.1),
                    inside: d.inside,
                    outside: d.outside,
                })
                .collect(),
        }
    };
    let found: Vec<u32> = assignments.cases.iter().map(|assignment| assignment.kind).collect();
    let attributes = observations
        .attributes()
        .iter()
        .map(|column| attributes::describe(column, &found, graphs.len()))
        .collect();
    let labels = observations.labels().filter(|labels| labels.values().len() > 1).map(|labels| {
        let (accuracy, information) =
            (accuracy(labels.codes(), &found), adjusted_mutual_information(labels.codes(), &found));
        LabelScore { accuracy, adjusted_mutual_information: information }
    });
    Overview {
        types: (0..population.types().len()).into_par_iter().map(describe).collect(),
        attributes,
        labels,
    }
}

/// Among the members of middle length, the one whose transitions overlap the type's the most.
fn typical(
    observations: &Observations,
    mut members: Vec<usize>,
    cases: u64,
    graph: &Graph,
) -> Option<usize> {
    const MOST_TRIED: usize = 200;
    let variant = |index: usize| observations.variant(index);
    members.sort_by_cached_key(|&index| variant(index).actions.len());
    let length_at = |share: f64| {
        let mut passed = 0.0;
        let reached = members.iter().map(|&index| variant(index)).find(|variant| {
            passed += f64::from(variant.count);
            passed >= share * cases as f64
        });
        reached.map_or(0, |variant| variant.actions.len())
    };
    let middle = length_at(0.4)..=length_at(0.6);
    members.retain(|&index| middle.contains(&variant(index).actions.len()));
    members.sort_unstable_by_key(|&index| (std::cmp::Reverse(variant(index).count), index));
    let overlap = |&index: &usize| {
        let own = observation_graph(variant(index).actions);
        let shared: f64 = own
            .edges()
            .iter()
            .map(|edge| (edge.weight * graph.weight(edge.from, edge.to)).sqrt())
            .sum();
        (shared / ((variant(index).actions.len() + 1) as f64).sqrt(), index)
    };
    members
        .iter()
        .take(MOST_TRIED)
        .map(overlap)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, index)| index)
}
