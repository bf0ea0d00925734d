use ethogram_classify::{Method, Origin, magic_map, stability};
use ethogram_graph::{BehaviorType, Observations, Population, Progress, Source};
use ethogram_log::{Log, Summary};
use ethogram_report::{Comparison, HeldCases, Report};

use crate::{Assignments, Check, Error, Warning, check, overview};

/// The HTML report on a population and a log that was assigned to it. `command` is shown as the
/// way to make the page again. Fails if the assignments are of another log.
pub fn report(
    population: &Population,
    log: &Log,
    assignments: &Assignments,
    cases: HeldCases,
    command: &str,
    progress: Progress,
) -> Result<String, Error> {
    let observations = &log.observations;
    assignments.check(population, observations)?;
    cases.check(observations)?;
    let origin = Origin::of(population).filter(|origin| origin.types == population.types().len());
    let settings = origin.as_ref().map_or_else(Default::default, |origin| origin.settings);
    let was_fitted = was_fitted_to(population, observations);
    let stored = origin.as_ref().filter(|_| was_fitted);
    let stored = |kind: &BehaviorType| stored?.stability.get(&kind.name).copied();
    // Given groups were not sought, so they cannot be sought again.
    let are_given = origin.as_ref().is_some_and(|origin| origin.by.is_some());
    let types = if are_given { &[] } else { population.types() };
    let stored: Option<Vec<f64>> = types.iter().map(stored).collect();
    let ((overview, map), (stability, check)) = rayon::join(
        || {
            (
                overview(population, observations, assignments),
                magic_map(observations, settings.seed),
            )
        },
        || {
            let measure = || stability(observations, &assignments.clusters(), &settings, progress);
            let stability = || stored.map_or_else(measure, Ok);
            rayon::join(stability, || {
                match check(population, observations, settings.seed, progress) {
                    Err(Error::TooFewCases) => Ok(None),
                    other => other.map(Some),
                }
            })
        },
    );
    let mut stability = stability?;
    stability.resize(types.len(), 0.0);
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
        notices: source_notice(origin.as_ref(), observations, was_fitted)
            .into_iter()
            .chain(notices(population, observations, assignments))
            .collect(),
        why: why(origin.as_ref()),
        evidence: origin
            .and_then(|origin| origin.evidence)
            .map_or(Vec::new(), |evidence| evidence.bits_per_case),
        stability,
        map,
        comparisons: check?.map_or(Vec::new(), comparisons),
        reading: reading(&log.summary, observations, cases),
        command,
        cases,
    };
    Ok(report.to_html()?)
}

/// Whether the types hold the log's cases and events, with the weights that a fit gives them.
fn was_fitted_to(population: &Population, observations: &Observations) -> bool {
    let (ids, types) = (population.actions().translate(observations.actions()), population.types());
    // For each action, the steps from it and to it, less its events.
    let mut surplus = vec![[0.0; 2]; population.actions().len()];
    for edge in types.iter().flat_map(|kind| kind.model.graph().edges()) {
        for (side, action) in [edge.from.action(), edge.to.action()].into_iter().enumerate() {
            action.into_iter().for_each(|own| surplus[own.index()][side] += edge.weight);
        }
    }
    for variant in observations.variants() {
        for action in variant.actions.iter().filter_map(|action| ids[action.index()]) {
            surplus[action.index()] =
                surplus[action.index()].map(|own| own - f64::from(variant.count));
        }
    }
    // Open cases add steps to where they may go next.
    ids.iter().all(Option::is_some)
        && surplus.iter().all(|&[from, to]| from.abs() < 0.5 && to > -0.5)
        && types.iter().all(|kind| {
            (kind.weight - kind.model.graph().weight_leaving(Source::Start)).abs() < 0.5
        })
}

/// How the types came to have this log's cases, where a reader would not expect it.
fn source_notice(
    origin: Option<&Origin>,
    observations: &Observations,
    was_fitted: bool,
) -> Option<String> {
    Some(match origin.and_then(|origin| origin.by.as_ref()) {
        Some(by) if observations.groups().is_some() => format!(
            "These groups were given, by {by}. Any groups differ a little by chance; the compare command says where these differ by more."
        ),
        Some(by) => format!(
            "The models are of groups that were given, by {by}. On this page, each case is in the group that it behaves most like, which may not be its own."
        ),
        None if was_fitted => return None,
        None => "The types were found in another log, or their model was edited. The graphs and the evidence for their number are the model's; all else is from this log.".into(),
    })
}

fn notices(
    population: &Population,
    observations: &Observations,
    assignments: &Assignments,
) -> Vec<String> {
    let mut notices = Vec::new();
    let open = assignments.warnings.iter().filter(|own| matches!(own, Warning::OpenCases { .. }));
    notices.extend(open.map(|open| format!("{open}. The models allow for that.")));
    let ids = population.actions().translate(observations.actions());
    let unknown = |variant: ethogram_graph::Variant| {
        variant.count as usize
            * variant.actions.iter().filter(|action| ids[action.index()].is_none()).count()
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
    let Some(Origin { settings, evidence, types, by, .. }) = origin else {
        return "The model file does not say how these types were found.".into();
    };
    if let Some(by) = by {
        return format!("They are the groups that were given, by {by}.");
    }
    let method = match settings.method {
        _ if *types == 1 => "All cases share one model.",
        Method::MeanShift { .. } => {
            return "Each type is a dense cluster of cases that take similar steps, found by mean shift.".into();
        }
        Method::KMeans { .. } => "Cases that take similar steps were grouped by k-means.",
        _ => "Cases were grouped by how well the other cases of a type predict them.",
    };
    let evidence = evidence.clone().unwrap_or_default();
    let number = if settings.method.types().is_some() {
        "The number of types was given."
    } else if *types == 1 {
        "No split into types was supported."
    } else if evidence.capped {
        "The search stopped at the most types that it chooses by itself. --types asks for more."
    } else if evidence.finer_splits {
        "More types have a little more evidence, but each adds too little to be worth reading. --types asks for such finer splits."
    } else {
        "Types were added while the evidence rose."
    };
    let shape = match evidence.distinct.filter(|_| *types > 1) {
        Some(true) => " They are distinct groups.",
        Some(false) => " Some of them shade into each other, with no clear gap between.",
        None => "",
    };
    format!("{method} {number}{shape}")
}

fn comparisons(check: Check) -> Vec<Comparison> {
    let sets = [check.model, check.average_graph, check.other_half].map(|set| {
        [
            Some(set.lengths),
            Some(set.actions),
            Some(set.triples),
            set.waits,
            set.case_duration,
            set.time_of_day,
        ]
    });
    let comparison = |(index, what): (usize, &'static str)| {
        Some(Comparison {
            what,
            model: sets[0][index]?,
            average_graph: sets[1][index]?,
            other_half: sets[2][index]?,
        })
    };
    [
        "Lengths of cases",
        "Frequencies of actions",
        "Three steps in a row",
        "Waits",
        "Durations of cases",
        "Time of day",
    ]
    .into_iter()
    .enumerate()
    .filter_map(comparison)
    .collect()
}

pub(crate) fn reading(
    summary: &Summary,
    observations: &Observations,
    cases: HeldCases,
) -> Vec<(&'static str, String)> {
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
    if cases != HeldCases::None {
        lines.extend(summary.warnings.iter().map(|warning| ("Note", warning.to_string())));
    } else if !summary.warnings.is_empty() {
        lines.push(("Notes", "left off this page, since they may name cases".into()));
    }
    lines
}
