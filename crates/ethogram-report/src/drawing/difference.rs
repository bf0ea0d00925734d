//! The drawing of where one group's choices differ from the others'.

use ethogram_graph::{ActionId, Actions, Edge, Graph};

use super::sketch::{Arrow, MOST_ACTIONS, Shape, Sketch, chosen, place};
use crate::GroupDifference;
use crate::palette::{Palette, by_use};
use crate::words::{percent, shortened};

impl Sketch {
    /// `choices` are the strongest first. One that is of another group counts against `group`.
    pub(crate) fn of_differences<'a>(
        actions: &Actions,
        whole: &Graph,
        palette: &Palette,
        group: &str,
        choices: impl Iterator<Item = &'a GroupDifference>,
    ) -> Self {
        const TELLING_ACTIONS: usize = 8;
        const MOST_MARKED: usize = 20;
        let id = |name: &Option<String>| name.as_ref().and_then(|name| actions.id(name));
        let choices: Vec<_> = choices.map(|own| ([id(&own.from), id(&own.to)], own)).collect();
        let mut shown: Vec<ActionId> = Vec::new();
        let (telling, all) = (choices.iter().flat_map(|own| own.0).flatten(), by_use(whole));
        for (action, most) in telling
            .map(|own| (own, TELLING_ACTIONS))
            .chain(all.iter().map(|&own| (own, MOST_ACTIONS)))
        {
            if shown.len() < most && !shown.contains(&action) {
                shown.push(action);
            }
        }
        let steps = whole.total_weight();
        let arrow = |edge: &Edge| {
            let ends = [edge.from.action(), edge.to.action()];
            let (from, to) = (place(&shown, ends[0], 0)?, place(&shown, ends[1], 1)?);
            // Of two ways on, one stands for both.
            let is_mirror = |own: [Option<ActionId>; 2]| {
                own[0] == ends[0] && whole.leaving(edge.from).len() == 2
            };
            let rank = choices.iter().position(|own| own.0 == ends || is_mirror(own.0));
            let (difference, figures) = match rank.map(|rank| choices[rank]) {
                Some((stated, own)) => {
                    let [inside, outside] = if own.group == group {
                        [own.value, own.others]
                    } else {
                        [own.others, own.value]
                    };
                    let [inside, outside] = [inside, outside]
                        .map(|share| if stated == ends { share } else { 1.0 - share });
                    (
                        inside - outside,
                        format!(
                            "{} in {}, {} in the others",
                            percent(inside),
                            shortened(group, 60),
                            percent(outside)
                        ),
                    )
                }
                None => (
                    0.0,
                    format!("{} in all cases", percent(whole.probability(edge.from, edge.to))),
                ),
            };
            let tip = format!("{}\n{figures}", shortened(&actions.arrow(edge.from, edge.to), 200));
            Some((
                rank,
                Arrow {
                    from,
                    to,
                    usage: edge.weight / steps,
                    difference,
                    probability: whole.probability(edge.from, edge.to),
                    tip,
                },
            ))
        };
        let (mut marked, plain): (Vec<_>, Vec<_>) =
            whole.edges().iter().filter_map(arrow).partition(|own| own.0.is_some());
        marked.sort_by_key(|own| own.0);
        marked.truncate(MOST_MARKED);
        // A difference that is small against the largest would be drawn as none.
        let least = 0.11 * marked.iter().map(|own| own.1.difference.abs()).fold(0.0, f64::max);
        let marked = marked.into_iter().map(|(_, own)| Arrow {
            difference: own.difference.abs().max(least).copysign(own.difference),
            ..own
        });
        let mut arrows: Vec<Arrow> = plain.into_iter().map(|own| own.1).collect();
        arrows.sort_by(|a, b| b.usage.total_cmp(&a.usage));
        let mut arrows: Vec<Arrow> = chosen(arrows).into_iter().chain(marked).collect();
        arrows.sort_by(|a, b| b.usage.total_cmp(&a.usage));
        let boxes = shown.iter().map(|&action| Shape::of(actions, palette, action.into()));
        let ends = [Shape::of(actions, palette, ethogram_graph::Source::Start), Shape::end()];
        Self::new(ends.into_iter().chain(boxes).collect(), arrows, all.len())
    }
}
