//! Chooses what of a model to draw. A drawing of everything would show nothing.

use ethogram_graph::{ActionId, Actions, Decision, Edge, Graph, Model, Source, Target};

use crate::palette::{Palette, by_use};
use crate::words::{counted, label, number, percent, shortened, wrapped};
use crate::{Contrasts, InWords, wait_in_words};

const COMMONEST_ACTIONS: usize = 11;
const TELLING_ACTIONS: usize = 3;
pub(super) const MOST_ACTIONS: usize = COMMONEST_ACTIONS + TELLING_ACTIONS;
const COMMONEST_EDGES: usize = 22;
const TELLING_EDGES: usize = 4;

/// What all drawings of one population share.
pub(crate) struct Scene<'a> {
    pub(crate) actions: &'a Actions,
    /// The average graph, over the same actions.
    pub(crate) whole: &'a Graph,
    pub(crate) palette: &'a Palette,
    /// Also draws the edges that the average graph has and a type lacks.
    pub(crate) with_difference: bool,
}

/// Box 0 is the start and box 1 the end.
pub(crate) struct Sketch {
    pub(super) boxes: Vec<Shape>,
    /// Heaviest first.
    pub(super) arrows: Vec<Arrow>,
    all_actions: usize,
    /// The share of all steps that the arrows stand for.
    covered: f64,
}

pub(super) struct Shape {
    pub(super) lines: Vec<String>,
    /// `None` for start and end.
    pub(super) color: Option<&'static str>,
    pub(super) decides: bool,
    pub(super) tip: String,
}

pub(super) struct Arrow {
    pub(super) from: usize,
    pub(super) to: usize,
    /// Its share of the type's steps.
    pub(super) usage: f64,
    /// That, less its share of the whole log's steps.
    pub(super) difference: f64,
    pub(super) probability: f64,
    pub(super) tip: String,
}

impl Scene<'_> {
    pub(crate) fn sketch(&self, model: &Model) -> Sketch {
        let (graph, all) = (model.graph(), by_use(model.graph()));
        let contrasts = Contrasts { own: graph, whole: self.whole };
        let mut shown: Vec<ActionId> = all.iter().copied().take(COMMONEST_ACTIONS).collect();
        let telling = contrasts.actions().into_iter().take(TELLING_ACTIONS).map(|mark| mark.what);
        for action in telling.chain(all.iter().copied()) {
            if shown.len() < MOST_ACTIONS && !shown.contains(&action) {
                shown.push(action);
            }
        }
        let (steps, all_steps) = (graph.total_weight(), self.whole.total_weight());
        let arrow = |edge: &Edge| {
            let (from, to, weight) = (
                place(&shown, edge.from.action(), 0)?,
                place(&shown, edge.to.action(), 1)?,
                graph.weight(edge.from, edge.to),
            );
            let (usage, probability) = (weight / steps, graph.probability(edge.from, edge.to));
            let difference = usage - self.whole.weight(edge.from, edge.to) / all_steps;
            Some(Arrow {
                from,
                to,
                usage,
                difference,
                probability,
                tip: self.edge_tip(model, edge.from, edge.to),
            })
        };
        let mut own: Vec<Arrow> = graph.edges().iter().filter_map(arrow).collect();
        own.sort_by(|a, b| b.usage.total_cmp(&a.usage));
        let mut arrows = chosen(own);
        if self.with_difference {
            let mut lacking: Vec<Arrow> = self
                .whole
                .edges()
                .iter()
                .filter_map(arrow)
                .filter(|arrow| arrow.usage == 0.0 && arrow.difference < -0.01)
                .collect();
            lacking.sort_by(|a, b| a.difference.total_cmp(&b.difference));
            arrows.extend(lacking.into_iter().take(TELLING_EDGES));
        }
        let decisions = model.effective_decisions(self.actions);
        let mut boxes = vec![self.shape(model, &decisions, Source::Start), Shape::end()];
        boxes.extend(shown.iter().map(|&action| self.shape(model, &decisions, action.into())));
        Sketch::new(boxes, arrows, all.len())
    }

    fn shape(&self, model: &Model, decisions: &[Decision], node: Source) -> Shape {
        let name = self.actions.node_name(node);
        let decision = decisions.iter().find(|decision| decision.at.as_deref() == name);
        let shape = Shape::of(self.actions, self.palette, node);
        let mut tip =
            format!("{}: {} times", shape.tip, number(model.graph().weight_leaving(node)));
        tip.extend(
            decision
                .map(|decision| format!("\n{}", shortened(&InWords(decision).to_string(), 400))),
        );
        Shape { decides: decision.is_some(), tip, ..shape }
    }

    fn edge_tip(&self, model: &Model, from: Source, to: Target) -> String {
        let (graph, name) = (model.graph(), shortened(&self.actions.arrow(from, to), 200));
        let mut tip = format!(
            "{name}\n{} times, {} of what follows",
            number(graph.weight(from, to)),
            percent(graph.probability(from, to))
        );
        if graph != self.whole {
            tip += &format!(" (on average {})", percent(self.whole.probability(from, to)));
        }
        if let Some([Some(low), Some(median), Some(high)]) = model
            .waits(from, to)
            .map(|waits| [0.1, 0.5, 0.9].map(|share| waits.quantile(share).map(wait_in_words)))
        {
            tip += &format!("\nwait {median}, mostly {low} to {high}");
        }
        tip
    }
}

/// The heaviest arrows, those that differ the most, and each box's main way in and out.
pub(super) fn chosen(arrows: Vec<Arrow>) -> Vec<Arrow> {
    let mut differences: Vec<f64> = arrows.iter().map(|arrow| arrow.difference).collect();
    differences.sort_by(|a, b| b.total_cmp(a));
    let telling = differences.get(TELLING_EDGES).map_or(0.0, |&next| next.max(0.0));
    let (mut entered, mut left) = (0u32, 0u32);
    let keep = |(rank, arrow): &(usize, Arrow)| {
        let main =
            arrow.from != arrow.to && (entered & 1 << arrow.to == 0 || left & 1 << arrow.from == 0);
        if arrow.from != arrow.to {
            (entered, left) = (entered | 1 << arrow.to, left | 1 << arrow.from);
        }
        main || arrow.difference > telling
            || (*rank < COMMONEST_EDGES && (arrow.usage >= 0.002 || *rank < COMMONEST_EDGES / 2))
    };
    arrows.into_iter().enumerate().filter(keep).map(|(_, arrow)| arrow).collect()
}

impl Shape {
    pub(super) fn of(actions: &Actions, palette: &Palette, node: Source) -> Self {
        Self {
            lines: wrapped(
                &node.action().map_or("start".into(), |action| label(actions, action, 42)),
                14,
            ),
            color: node.action().map(|action| palette.color(action)),
            decides: false,
            tip: shortened(actions.node_name(node).unwrap_or("start"), 200),
        }
    }

    pub(super) fn end() -> Self {
        Self { lines: vec!["end".into()], color: None, decides: false, tip: "end".into() }
    }
}

/// The box of a node, if it has one. `boundary` is that of the start or of the end.
pub(super) fn place(shown: &[ActionId], node: Option<ActionId>, boundary: usize) -> Option<usize> {
    node.map_or(Some(boundary), |action| Some(2 + shown.iter().position(|&other| other == action)?))
}

impl Sketch {
    pub(super) fn new(boxes: Vec<Shape>, arrows: Vec<Arrow>, all_actions: usize) -> Self {
        Self { covered: arrows.iter().map(|arrow| arrow.usage).sum(), boxes, arrows, all_actions }
    }

    /// Says how much of the model is drawn.
    pub(crate) fn coverage(&self) -> String {
        let shown = self.boxes.len() - 2;
        let actions = if shown == self.all_actions {
            counted(shown, "action")
        } else {
            format!("{shown} of {}", counted(self.all_actions, "action"))
        };
        format!("{actions}; the edges drawn are {} of all steps.", percent(self.covered))
    }

    /// The number of edges that the type has in the drawing.
    pub(crate) fn edge_count(&self) -> usize {
        self.arrows.iter().filter(|arrow| arrow.usage > 0.0).count()
    }

    /// A line width for a share of the steps.
    pub(super) fn width(&self, usage: f64) -> f64 {
        let widest = self.arrows.first().map_or(1.0, |arrow| arrow.usage);
        ((0.6 + 5.4 * (usage / widest).min(1.0).powf(0.7)) * 10.0).round() / 10.0
    }
}
