//! The drawing of where one group's choices differ from the others'.

use ethogram_graph::{ActionId, Actions, Graph, Source};

use super::layout::fullest;
use super::sketch::{Boxes, END, START, Sketch};
use crate::GroupDifference;
use crate::palette::Palette;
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
        let id = |name: &Option<String>| name.as_ref().and_then(|name| actions.id(name));
        let choices: Vec<_> = choices.map(|own| ([id(&own.from), id(&own.to)], own)).collect();
        let telling = || choices.iter().flat_map(|own| own.0).flatten();
        fullest(|most| {
            Self::marked(
                &Boxes::new(actions, whole, telling(), most),
                whole,
                palette,
                group,
                &choices,
            )
        })
    }

    /// Each choice comes with the nodes of its edge.
    fn marked(
        boxes: &Boxes,
        whole: &Graph,
        palette: &Palette,
        group: &str,
        choices: &[([Option<ActionId>; 2], &GroupDifference)],
    ) -> Self {
        const MOST_MARKED: usize = 20;
        let flows = boxes.flows(whole);
        let (mut arrows, mut marked) = (boxes.arrows(&flows), Vec::new());
        for arrow in arrows.iter_mut().filter(|arrow| arrow.usage > 0.0) {
            let is_stated = |[from, to]: [_; 2]| {
                // Of two ways on, one stands for both.
                let is_mirror = whole.leaving(Source::from(from)).len() == 2;
                boxes.of(from, START) == arrow.from && (is_mirror || boxes.of(to, END) == arrow.to)
            };
            let is_single = !boxes.is_shared(arrow.from) && !boxes.is_shared(arrow.to);
            let Some(rank) = choices.iter().position(|own| is_single && is_stated(own.0)) else {
                arrow.tip +=
                    &format!("\n{} of what follows in all cases", percent(arrow.probability));
                continue;
            };
            let ([_, to], own) = choices[rank];
            let shares =
                if own.group == group { [own.value, own.others] } else { [own.others, own.value] };
            let [inside, outside] =
                shares.map(|share| if boxes.of(to, END) == arrow.to { share } else { 1.0 - share });
            arrow.difference = inside - outside;
            let [inside, outside] = [inside, outside].map(percent);
            arrow.tip += &format!(
                "\n{inside} of what follows in {}\n{outside} in the others",
                shortened(group, 60)
            );
            marked.push((rank, (arrow.from, arrow.to)));
        }
        marked.sort_unstable();
        let marked: Vec<_> = marked.into_iter().take(MOST_MARKED).map(|own| own.1).collect();
        boxes.sketch(palette, &flows, arrows, &marked)
    }
}
