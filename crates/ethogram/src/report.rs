use ethogram_classify::{Classifier, Method, Origin, View, magic_map, stability};
use ethogram_graph::{Observations, Population, Progress};
use ethogram_log::{Log, Summary};
use ethogram_report::{Comparison, Report};

use crate::{Assignments, Check, Error, check, overview};

/// The HTML report on a population and a log that was assigned to it. `command` is shown as the
/// way to make the page again. Panics if the assignments are of another log.
pub fn report(
    population: &Population,
    log: &Log,
    assignments: &Assignments,
    command: &str,
    progress: Progress,
) -> Result<String, Error> {
    let observations = &log.observations;
    let origin =
        Classifier::origin(population).filter(|origin| origin.types == population.types().len());
    let settings = origin.as_ref().map_or_else(Default::default, |origin| origin.settings);
    let view = origin.as_ref().and_then(|origin| origin.view);
    let ((overview, map), (stability, check)) = rayon::join(
        || {
            (
                overview(population, observations, assignments),
                magic_map(observations, settings.seed),
            )
        },
        || {
            let stability = || {
                stability(
                    observations,
                    &assignments.clusters(observations),
                    &settings,
                    view,
                    progress,
                )
            };
            rayon::join(stability, || {
                (observations.case_count() > 1)
                    .then(|| check(population, observations, settings.seed, progress))
                    .transpose()
            })
        },
    );
    let mut stability = stability?;
    stability.resize(population.types().len(), 0.0);
    let file_name = |name: &String| {
        std::path::Path::new(name)
            .file_name()
            .map_or(name.clone(), |name| name.to_string_lossy().into_owned())
    };
    let report = Report {
        title: &log
            .summary
            .files
            .iter()
            .map(|file| file_name(&file.name))
            .collect::<Vec<_>>()
            .join(", "),
        population,
        observations,
        assignments: &assignments.cases,
        overview: &overview,
        notices: notices(population, observations, assignments),
        why: why(origin.as_ref()),
        evidence: origin
            .and_then(|origin| origin.evidence)
            .map_or(Vec::new(), |evidence| evidence.bits_per_case),
        stability,
        map,
        comparisons: check?.map_or(Vec::new(), comparisons),
        reading: reading(&log.summary, observations),
        command,
    };
    Ok(report.to_html())
}

fn notices(
    population: &Population,
    observations: &Observations,
    assignments: &Assignments,
) -> Vec<String> {
    let mut notices = Vec::new();
    let cases_of = |kind: usize| {
        assignments.cases.iter().filter(|case| case.type_index as usize == kind).count() as f64
    };
    if assignments.by_models {
        notices.push("The models were edited. The graphs show the edits, and each case is placed with the model that explains it best.".into());
    } else if population.types().iter().enumerate().any(|(kind, own)| own.weight != cases_of(kind))
    {
        notices.push("The types were found in another log. The graphs and the evidence for their number are from there; all else is from this log.".into());
    }
    let ids = population.actions().translate(observations.actions());
    let unknown = |variant: ethogram_graph::Variant| {
        variant.count as usize
            * variant
                .actions
                .iter()
                .filter(|action| ids[action.index()].index() == population.actions().len())
                .count()
    };
    let unknown: usize = observations.variants().map(unknown).sum();
    if unknown > 0 {
        notices.push(format!(
            "{unknown} of this log's {} events are actions that no type takes.",
            observations.event_count()
        ));
    }
    notices
}

fn why(origin: Option<&Origin>) -> String {
    let Some(Origin { settings, view, evidence, .. }) = origin else {
        return "The model file does not say how these types were found.".into();
    };
    let method = match (settings.method, view) {
        (Method::MeanShift { .. }, _) => {
            return "Each type is a peak in the density of the cases' MAGIC CLASS vectors.".into();
        }
        (_, Some(View::Chain)) => {
            "Within each type, one chain describes the cases well enough, so they were compared by their transitions."
        }
        (_, Some(View::Profile)) => {
            "Cases differ within a type or remember what they did, so they were compared by how often they take each action and transition."
        }
        (_, None) => "Cases were grouped by k-means on their MAGIC CLASS vectors.",
    };
    let number = match evidence {
        None => "The number of types was given.",
        Some(evidence) if evidence.finer_splits => {
            "More types have a little more evidence, but each adds too little to be worth reading. --types asks for such finer splits."
        }
        Some(_) => "Types were added while the evidence rose.",
    };
    format!("{method} {number}")
}

fn comparisons(check: Check) -> Vec<Comparison> {
    let sets = [check.model, check.average_graph, check.other_half]
        .map(|set| [Some(set.lengths), Some(set.actions), Some(set.triples), set.waits]);
    let comparison = |(index, what): (usize, &'static str)| {
        Some(Comparison {
            what,
            model: sets[0][index]?,
            average_graph: sets[1][index]?,
            other_half: sets[2][index]?,
        })
    };
    ["Lengths of cases", "Frequencies of actions", "Three steps in a row", "Waits"]
        .into_iter()
        .enumerate()
        .filter_map(comparison)
        .collect()
}

fn reading(summary: &Summary, observations: &Observations) -> Vec<(&'static str, String)> {
    let mut lines = Vec::new();
    for file in &summary.files {
        lines.extend(
            [
                ("File", &file.name),
                ("Case", &file.case),
                ("Action", &file.action),
                ("Order", &file.order),
            ]
            .map(|(label, text)| (label, text.clone())),
        );
    }
    lines.extend(
        observations.context().iter().map(|column| ("Outside input", column.name().to_owned())),
    );
    lines.extend(summary.left_out.iter().map(|left_out| ("Left out", left_out.to_string())));
    lines.extend(summary.left_out.is_empty().then(|| ("Left out", "nothing".into())));
    lines.extend(summary.warnings.iter().map(|warning| ("Note", warning.to_string())));
    lines
}
