//! Chooses what of a graph to draw. A drawing of everything would show nothing.

use ethogram_graph::{ActionId, Actions, Graph, Source};

use crate::palette::{GRAY, Palette, by_use};
use crate::words::{LONGEST_NAME, counted, label, number, percent, shortened, wrapped};

pub(super) const START: usize = 0;
pub(super) const END: usize = 1;

/// The boxes are the start, the end, some actions, and one for all other actions if there are any.
pub(crate) struct Sketch {
    pub(super) boxes: Vec<Shape>,
    /// Heaviest first.
    pub(super) arrows: Vec<Arrow>,
    /// Says how many of the actions have a box of their own.
    pub(crate) scope: String,
}

pub(super) struct Shape {
    pub(super) lines: Vec<String>,
    /// `None` for start and end.
    pub(super) color: Option<&'static str>,
    /// `None` for the end, and for the box that other actions share.
    pub(super) node: Option<Source>,
    pub(super) decides: bool,
    pub(super) tip: String,
}

pub(super) struct Arrow {
    pub(super) from: usize,
    pub(super) to: usize,
    /// Its share of all steps.
    pub(super) usage: f64,
    /// Its share of the steps from its box.
    pub(super) probability: f64,
    /// By how much that is clearly more than among other cases; 0 where no difference is clear.
    pub(super) difference: f64,
    pub(super) tip: String,
}

/// Which box each node of a graph is drawn in.
pub(super) struct Boxes<'a> {
    actions: &'a Actions,
    shown: Vec<ActionId>,
    /// The number of the graph's actions that share the last box.
    others: usize,
}

impl<'a> Boxes<'a> {
    /// The commonest first and last actions get a box, then the `telling` ones, then the commonest,
    /// up to `most`.
    pub(super) fn new(
        actions: &'a Actions,
        graph: &Graph,
        telling: impl Iterator<Item = ActionId>,
        most: usize,
    ) -> Self {
        const MOST_TELLING: usize = 9;
        let heaviest = |side: fn(&ethogram_graph::Edge) -> [Option<ActionId>; 2]| {
            let outer = graph.edges().iter().filter(|edge| side(edge)[0].is_none());
            outer.max_by(|a, b| a.weight.total_cmp(&b.weight)).and_then(|edge| side(edge)[1])
        };
        let first = heaviest(|edge| [edge.from.action(), edge.to.action()]);
        let last = heaviest(|edge| [edge.to.action(), edge.from.action()]);
        let all = by_use(graph);
        let telling = first.into_iter().chain(last).chain(telling).map(|own| (own, MOST_TELLING));
        // A process with few ways through it stays readable with more boxes.
        let mut weights: Vec<f64> = graph.edges().iter().map(|edge| edge.weight).collect();
        weights.sort_by(|a, b| b.total_cmp(a));
        let is_sparse = weights.iter().take(48).sum::<f64>() >= 0.9 * graph.total_weight();
        let most = if is_sparse { most } else { most.min(15) };
        // One more action takes no more room than a box for the others.
        let most = most + usize::from(all.len() == most + 1);
        let mut shown = Vec::new();
        for (action, most) in telling.chain(all.iter().map(|&own| (own, most))) {
            if shown.len() < most && !shown.contains(&action) && graph.weight_leaving(action) > 0.0
            {
                shown.push(action);
            }
        }
        Self { actions, others: all.len() - shown.len(), shown }
    }

    /// The box of an action, or else `boundary`, which is that of the start or of the end.
    pub(super) fn of(&self, node: Option<ActionId>, boundary: usize) -> usize {
        let place = |action| self.shown.iter().position(|&own| own == action);
        node.map_or(boundary, |action| 2 + place(action).unwrap_or(self.shown.len()))
    }

    pub(super) fn action(&self, index: usize) -> Option<ActionId> {
        self.shown.get(index.checked_sub(2)?).copied()
    }

    pub(super) fn is_shared(&self, index: usize) -> bool {
        index == 2 + self.shown.len()
    }

    fn name(&self, index: usize) -> String {
        match (index, self.action(index)) {
            (_, Some(action)) => label(self.actions, action, 72),
            (START, _) => "start".into(),
            (END, _) => "end".into(),
            _ => counted(self.others, "other action"),
        }
    }

    /// The weight that a graph has from each box to each. The last row and column are those of all
    /// actions with no box of their own.
    pub(super) fn flows(&self, graph: &Graph) -> Vec<Vec<f64>> {
        let mut flows = vec![vec![0.0; self.shown.len() + 3]; self.shown.len() + 3];
        for edge in graph.edges() {
            flows[self.of(edge.from.action(), START)][self.of(edge.to.action(), END)] +=
                edge.weight;
        }
        flows
    }

    /// An arrow for each pair of boxes, with only their names in its tip.
    pub(super) fn arrows(&self, flows: &[Vec<f64>]) -> Vec<Arrow> {
        let (count, steps) = (self.len(), flows.iter().flatten().sum::<f64>());
        let pairs = (0..count).flat_map(|from| (1..count).map(move |to| (from, to)));
        let arrow = |(from, to): (usize, usize)| Arrow {
            from,
            to,
            usage: flows[from][to] / steps,
            probability: flows[from][to] / flows[from].iter().sum::<f64>(),
            difference: 0.0,
            tip: format!("{} → {}", self.name(from), self.name(to)),
        };
        pairs.filter(|&(from, _)| from != END).map(arrow).collect()
    }

    fn len(&self) -> usize {
        2 + self.shown.len() + usize::from(self.others > 0)
    }

    /// Keeps the main arrows, and those that are `marked`.
    pub(super) fn sketch(
        &self,
        palette: &Palette,
        flows: &[Vec<f64>],
        mut arrows: Vec<Arrow>,
        marked: &[(usize, usize)],
    ) -> Sketch {
        let is_marked = |arrow: &Arrow| marked.contains(&(arrow.from, arrow.to));
        arrows.retain(|arrow| arrow.usage > 0.0 || is_marked(arrow));
        // An edge of the shared box says little.
        let worth =
            |own: &Arrow| own.usage * if self.is_shared(own.from.max(own.to)) { 0.25 } else { 1.0 };
        arrows.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
        let most = self.len().max(14) * 4 / 3;
        let mut kept = vec![false; arrows.len()];
        let common = (0..arrows.len().min(most))
            .filter(|&rank| arrows[rank].usage >= 0.002 || rank < most / 2);
        common
            .chain([START, END].into_iter().flat_map(|root| connecting(&arrows, root)))
            .for_each(|rank| kept[rank] = true);
        // Without its main ways on, a branch would look like a fixed order.
        for from in 0..self.len() {
            let mut shown = 0.0;
            for (rank, arrow) in arrows.iter().enumerate().filter(|own| own.1.from == from).take(3)
            {
                kept[rank] |= shown < 0.6 && arrow.probability >= 0.15;
                shown += arrow.probability;
            }
        }
        let arrows = arrows.into_iter().zip(kept).filter(|(own, kept)| *kept || is_marked(own));
        let mut arrows: Vec<Arrow> = arrows.map(|(arrow, _)| arrow).collect();
        arrows.sort_by(|a, b| b.usage.total_cmp(&a.usage));
        let visits = |index: usize| flows[index].iter().sum::<f64>();
        let shape = |index: usize| {
            let action = self.action(index);
            let name = action
                .map_or(self.name(index), |own| shortened(self.actions.name(own), LONGEST_NAME));
            let shown: f64 =
                arrows.iter().filter(|own| own.from == index).map(|own| own.probability).sum();
            let elsewhere = if shown < 0.995 {
                format!("\n{} of what follows is not drawn", percent(1.0 - shown))
            } else {
                String::new()
            };
            Shape {
                lines: wrapped(&self.name(index), 26),
                color: (index > END).then(|| action.map_or(GRAY, |own| palette.color(own))),
                node: (index == START || action.is_some()).then(|| action.into()),
                decides: false,
                tip: match index {
                    START | END => name,
                    _ => format!(
                        "{name}: {} per case{elsewhere}",
                        number(visits(index) / visits(START))
                    ),
                },
            }
        };
        let events = |boxes: usize| (2..2 + boxes).map(visits).sum::<f64>();
        let scope = match self.shown.len() {
            shown if self.others == 0 => format!("It has {}.", counted(shown, "action")),
            shown => format!(
                "{shown} of {} have a box of their own, and are {} of the events.",
                counted(shown + self.others, "action"),
                percent(events(shown) / events(shown + 1))
            ),
        };
        Sketch { boxes: (0..self.len()).map(shape).collect(), arrows, scope }
    }
}

/// The first arrows that lead from the start to every box, or from every box to the end, by their positions.
pub(super) fn connecting(arrows: &[Arrow], root: usize) -> Vec<usize> {
    let sides = |own: &Arrow| if root == START { [own.from, own.to] } else { [own.to, own.from] };
    let (mut reached, mut found) = (vec![root], Vec::new());
    while let Some(rank) = arrows.iter().position(|own| {
        own.usage > 0.0 && sides(own).map(|own| reached.contains(&own)) == [true, false]
    }) {
        reached.push(sides(&arrows[rank])[1]);
        found.push(rank);
    }
    found
}

impl Sketch {
    /// The share of all steps that the arrows stand for.
    pub(crate) fn covered(&self, arrows: usize) -> String {
        percent(self.arrows.iter().take(arrows).map(|arrow| arrow.usage).sum())
    }

    /// Says how much of the graph is drawn.
    pub(super) fn coverage(&self) -> [String; 2] {
        let edges = format!("The edges shown are {} of all steps.", self.covered(usize::MAX));
        [self.scope.clone(), edges]
    }

    /// The number of edges that the graph has in the drawing.
    pub(crate) fn edge_count(&self) -> usize {
        self.arrows.iter().filter(|arrow| arrow.usage > 0.0).count()
    }

    /// The start, and the actions that have a box of their own.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = Source> {
        self.boxes.iter().filter_map(|shape| shape.node)
    }

    /// A line width for a share of the steps. The loop of the shared box sets no scale.
    pub(super) fn width(&self, usage: f64) -> f64 {
        let sets_scale = |own: &&Arrow| own.from != own.to || self.boxes[own.from].node.is_some();
        let widest = self.arrows.iter().find(sets_scale).map_or(1.0, |arrow| arrow.usage);
        ((0.8 + 4.7 * (usage / widest).min(1.0).powf(0.7)) * 10.0).round() / 10.0
    }
}
