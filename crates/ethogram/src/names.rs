use ethogram_graph::{ActionId, Actions, Population, Source, Target};
use ethogram_report::{Contrast, Contrasts};

/// A short, unique name for each fitted type: the strongest mark that no larger type is named by.
pub(crate) fn distinguishing(population: &Population) -> Vec<String> {
    if population.types().len() == 1 {
        return vec!["everyone".to_owned()];
    }
    let (whole, mut names) = (population.pooled_graph(), Vec::<String>::new());
    for kind in population.types() {
        let marks =
            marks(Contrasts { own: kind.model.graph(), whole: &whole }, population.actions());
        let mut candidates =
            marks.into_iter().chain((names.len() + 1..).map(|number| format!("type {number}")));
        names.extend(candidates.find(|name| !name.trim().is_empty() && !names.contains(name)));
    }
    names
}

/// The actions that a type takes clearly more often than the others, one that it lacks, and then
/// transitions. Types
/// that take the same actions in another order have only the latter.
fn marks(contrasts: Contrasts, actions: &Actions) -> Vec<String> {
    const LONGEST: usize = 32;
    let short = |name: &str| match name.char_indices().nth(LONGEST) {
        Some((cut, _)) => format!("{}…", name[..cut].trim_end()),
        None => name.to_owned(),
    };
    let transitions = contrasts.transitions();
    let transitions = transitions.iter().take(8).map(|mark| match mark.what {
        (Source::Action(from), Target::Action(to)) => {
            format!("{} → {}", short(actions.name(from)), short(actions.name(to)))
        }
        (Source::Start, to) => format!("{} first", short(actions.node_name(to).unwrap_or(""))),
        (from, Target::End) => format!("{} last", short(actions.node_name(from).unwrap_or(""))),
    });
    let lacks = contrasts
        .lacking()
        .into_iter()
        .take(1)
        .map(|mark| format!("no {}", short(actions.name(mark.what))));
    clear_actions(contrasts)
        .take(3)
        .map(|mark| short(actions.name(mark.what)))
        // A bare number would be taken for the type's position.
        .map(|name| if name.parse::<usize>().is_ok() { format!("action {name}") } else { name })
        .chain(lacks)
        .chain(transitions)
        .collect()
}

/// The actions that tell about as much as the best transition does.
pub(crate) fn clear_actions(
    contrasts: Contrasts,
) -> impl Iterator<Item = Contrast<ActionId>> + use<> {
    let least = 0.5 * contrasts.transitions().first().map_or(0.0, |best| best.strength);
    contrasts
        .actions()
        .into_iter()
        .filter(move |mark| mark.strength >= least && mark.inside >= 1.5 * mark.outside)
}
