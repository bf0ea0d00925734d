use ethogram_graph::{ActionId, Graph};

use crate::Contrasts;

/// Paul Tol's colors for color-blind readers. More could not be told apart, so other actions are gray.
const COLORS: [&str; 11] = [
    "#4477aa", "#ee7733", "#228833", "#ccbb44", "#aa3377", "#66ccee", "#332288", "#ee99aa",
    "#44aa99", "#663333", "#bbcc33",
];
pub(crate) const GRAY: &str = "#c3c8cf";

/// One color for each action, the same in every drawing.
pub(crate) struct Palette(Vec<ActionId>);

impl Palette {
    /// The commonest actions get a color, and so does the one that marks each type the most.
    pub(crate) fn new<'a>(types: impl Iterator<Item = &'a Graph>, whole: &Graph) -> Self {
        let marks = types
            .filter_map(|own| Contrasts { own, whole }.actions().first().map(|mark| mark.what));
        let (commonest, mut colored) = (by_use(whole), Vec::new());
        for action in
            commonest.iter().copied().take(3).chain(marks).chain(commonest.iter().copied())
        {
            if colored.len() < COLORS.len() && !colored.contains(&action) {
                colored.push(action);
            }
        }
        Self(colored)
    }

    pub(crate) fn color(&self, action: ActionId) -> &'static str {
        self.0.iter().position(|&colored| colored == action).map_or(GRAY, |index| COLORS[index])
    }

    pub(crate) fn colored(&self) -> &[ActionId] {
        &self.0
    }
}

/// A graph's actions, commonest first.
pub(crate) fn by_use(graph: &Graph) -> Vec<ActionId> {
    let uses = |row: &[ethogram_graph::Edge]| {
        Some((row[0].from.action()?, row.iter().map(|edge| edge.weight).sum::<f64>()))
    };
    let mut actions: Vec<_> = graph.rows().filter_map(uses).collect();
    actions.sort_by(|a, b| b.1.total_cmp(&a.1));
    actions.into_iter().map(|(action, _)| action).collect()
}
