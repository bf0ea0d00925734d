use ethogram_graph::Population;

/// A short, unique name for each type, made of what sets it apart.
pub(crate) fn distinguishing(population: &Population) -> Vec<String> {
    if population.types().len() == 1 {
        return vec!["everyone".to_owned()];
    }
    let mut names: Vec<String> = Vec::new();
    for kind in 0..population.types().len() {
        let marks = marks(population, kind);
        let longer = (1..=marks.len().min(2)).map(|count| marks[..count].join(" + "));
        let numbered = (kind + 1..).map(|number| format!("type {number}"));
        let mut candidates = longer.chain(marks.iter().cloned()).chain(numbered);
        names.extend(candidates.find(|name| !name.trim().is_empty() && !names.contains(name)));
    }
    names
}

/// The actions that a type takes clearly more often than the others, then such transitions. Types
/// that take the same actions in another order have only the latter.
fn marks(population: &Population, kind: usize) -> Vec<String> {
    const LONGEST: usize = 32;
    let actions = population.actions();
    let short = |name: &str| match name.char_indices().nth(LONGEST) {
        Some((cut, _)) => format!("{}…", name[..cut].trim_end()),
        None => name.to_owned(),
    };
    let transitions = population.transition_contrasts(kind);
    let least = 0.5 * transitions.first().map_or(0.0, |best| best.strength);
    let clear = population
        .action_contrasts(kind)
        .into_iter()
        .filter(|mark| mark.strength >= least && mark.inside >= 1.5 * mark.outside);
    let transitions = transitions.iter().take(4).map(|mark| match mark.what {
        (Some(from), Some(to)) => {
            format!("{} → {}", short(actions.name(from)), short(actions.name(to)))
        }
        (None, to) => format!("{} first", short(actions.node_name(to).unwrap_or(""))),
        (from, None) => format!("{} last", short(actions.node_name(from).unwrap_or(""))),
    });
    clear.take(3).map(|mark| short(actions.name(mark.what))).chain(transitions).collect()
}
