//! The drawing of one type, and of where it chooses otherwise than the other types.

use ethogram_graph::{ActionId, Actions, Graph, Population};

use super::flow::{Flow, flows};
use super::layout::fullest;
use super::sketch::{Arrow, Boxes, Sketch};
use crate::palette::Palette;
use crate::words::{percent, shortened, spread_in_words, times};
use crate::{Contrasts, InWords, Interval};

/// What all drawings of one population share.
pub(crate) struct Scene<'a> {
    population: &'a Population,
    pub(crate) actions: &'a Actions,
    pub(crate) flows: Vec<Flow>,
    /// Their sum.
    pub(crate) whole: Graph,
    pub(crate) palette: Palette,
}

/// The chance of one way on in a type, and in all other types.
pub(crate) struct Choice {
    own: Interval,
    others: Option<Interval>,
    /// The type's steps from the node.
    steps: f64,
}

impl Choice {
    /// The least difference that is worth a color.
    pub(crate) const LEAST: f64 = 0.05;

    /// Each is the weight of the way on, and of all ways from its node. `whole` includes `own`.
    pub(crate) fn new(own: [f64; 2], whole: [f64; 2]) -> Option<Self> {
        // Weights that are not whole leave a remainder that is no step.
        let rest =
            [0, 1].map(|part| Some(whole[part] - own[part]).filter(|&rest| rest > 1e-9 * whole[1]));
        Some(Self {
            own: Interval::of_share(own[0], own[1])?,
            steps: own[1],
            others: rest[1]
                .and_then(|all| Interval::of_share(rest[0].unwrap_or(0.0).min(all), all)),
        })
    }

    pub(crate) fn others(&self) -> Option<f64> {
        self.others.map(|others| others.value)
    }

    /// 0 if it is small, or could be chance.
    fn clear_difference(&self) -> f64 {
        /// The interval is not to be trusted on fewer, taken or expected.
        const FEWEST_STEPS: f64 = 5.0;
        let others = self
            .others
            .filter(|others| self.steps * others.value.max(self.own.value) >= FEWEST_STEPS);
        let is_clear = |own: &Interval| own.value.abs() >= Self::LEAST && own.low * own.high > 0.0;
        others.map(|others| self.own.less(others)).filter(is_clear).map_or(0.0, |own| own.value)
    }
}

impl<'a> Scene<'a> {
    pub(crate) fn new(population: &'a Population) -> Self {
        let flows = flows(population);
        let graphs = || flows.iter().map(|own| &own.graph);
        let whole = Graph::merge(graphs());
        let palette = Palette::new(graphs(), &whole);
        Self { population, actions: population.actions(), flows, palette, whole }
    }

    /// `telling` actions get a box. With `lacking`, it has the main edges that only other types take.
    pub(crate) fn sketch(&self, kind: usize, telling: &[ActionId], lacking: bool) -> Sketch {
        let graph = &self.flows[kind].graph;
        let favored = Contrasts { own: graph, whole: &self.whole }.actions();
        let telling = || telling.iter().copied().chain(favored.iter().take(3).map(|own| own.what));
        let mut sketch = fullest(|most| {
            self.in_boxes(kind, &Boxes::new(self.actions, graph, telling(), most), lacking)
        });
        for decision in self.population.types()[kind].model.effective_decisions(self.actions) {
            let Some(at) = self.actions.node(&decision.at) else { continue };
            if let Some(shape) = sketch.boxes.iter_mut().find(|own| own.node == Some(at)) {
                shape.decides = true;
                shape.tip += &format!("\n{}", shortened(&InWords(&decision).to_string(), 400));
            }
        }
        sketch
    }

    fn in_boxes(&self, kind: usize, boxes: &Boxes, lacking: bool) -> Sketch {
        const MOST_MARKED: usize = 5;
        let (model, flow) = (&self.population.types()[kind].model, &self.flows[kind]);
        let [own, whole] = [&flow.graph, &self.whole].map(|graph| boxes.flows(graph));
        let mut arrows = boxes.arrows(&own);
        for Arrow { from, to, tip, difference, probability, .. } in &mut arrows {
            let way = |flows: &[Vec<f64>]| [flows[*from][*to], flows[*from].iter().sum()];
            *tip += &format!("\n{} of what follows", percent(*probability));
            tip.extend(flow.is_counted.then(|| format!(" ({})", times(own[*from][*to]))));
            // The shared box holds other actions in each type.
            let choice = Choice::new(way(&own), way(&whole)).filter(|_| !boxes.is_shared(*from));
            if let Some((choice, others)) =
                choice.as_ref().and_then(|own| Some((own, own.others()?)))
            {
                *difference = choice.clear_difference();
                *tip += &format!("\n{} in the other types", percent(others));
            }
            let waits = boxes.action(*from).zip(boxes.action(*to));
            let waits = waits.and_then(|(from, to)| spread_in_words(model.waits(from, to)?));
            tip.extend(waits.map(|waits| format!("\nwait {waits}")));
        }
        let moved = |arrow: &Arrow| arrow.difference.abs() * own[arrow.from].iter().sum::<f64>();
        let mut marked: Vec<&Arrow> =
            arrows.iter().filter(|own| moved(own) > 0.0 && (lacking || own.usage > 0.0)).collect();
        marked.sort_by(|a, b| moved(b).total_cmp(&moved(a)));
        let marked: Vec<_> =
            marked.iter().take(MOST_MARKED).map(|own| (own.from, own.to)).collect();
        boxes.sketch(&self.palette, &own, arrows, &marked)
    }
}

#[test]
fn a_step_that_all_cases_take_differs_in_no_type() {
    let difference = |own, whole| Choice::new(own, whole).unwrap().clear_difference();
    assert_eq!(difference([300.0, 300.0], [9000.0, 9000.0]), 0.0);
    assert_eq!(difference([1.0, 4.0], [2.0, 3004.0]), 0.0);
    assert_eq!(difference([2.0, 3.0], [502.0, 1003.0]), 0.0);
    assert_eq!(difference([750.0, 1000.0], [1000.0, 2000.0]), 0.5);
}
