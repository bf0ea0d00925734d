//! Gives timing rules their weights.

use ethogram_graph::{ActionId, Actions, Details, Lapse, Span, TimeRule, Timed, Timing, Waits};
use foldhash::HashMap;

use crate::Error;
use crate::counts::{Counts, Step, add_up};

/// The edges' waits and the timing, with these counts for weights. The rules are those of `shape`.
pub(crate) fn recounted(
    counts: &Counts,
    shape: &Details,
    actions: &Actions,
) -> Result<Details, Error> {
    let of_step = |&(Step { place, wait, to, lapse }, count): &(Step, u64)| {
        Some(((Timed::Wait { from: place.from.action()?, to: to.action()? }, wait, lapse), count))
    };
    let of_duration =
        |&((action, lapse), count)| ((Timed::Duration(action), None, Some(lapse)), count);
    let mut all: Vec<_> = counts
        .steps
        .iter()
        .filter_map(of_step)
        .chain(counts.durations.iter().map(of_duration))
        .collect();
    add_up(&mut all);
    let shapes: HashMap<Timed<ActionId>, &Timing> = shape
        .timing
        .iter()
        .filter_map(|own| Some((own.of.map(|name| actions.id(name))?, own)))
        .collect();
    let mut centers = HashMap::default();
    let mut center = |bin: i16| *centers.entry(bin).or_insert_with(|| Waits::center(bin));

    let mut details = Details::default();
    for group in all.chunk_by(|a, b| a.0.0 == b.0.0) {
        let of = group[0].0.0;
        let exact = shapes.get(&of).map_or(Vec::new(), |shape| shape.exact_times());
        let exactly =
            |place: u16| exact.get(usize::from(place)).copied().ok_or(Error::ForeignTally);
        let emptied = |rule: &TimeRule| TimeRule { when: rule.when.clone(), ..TimeRule::default() };
        let mut rules: Vec<TimeRule> =
            shapes.get(&of).iter().flat_map(|shape| &shape.rules).map(emptied).collect();
        if rules.last().is_none_or(|last| !last.when.is_empty()) {
            rules.push(TimeRule::default());
        }
        let (mut waits, otherwise) = (Waits::default(), rules.len() - 1);
        for &((_, wait, lapse), count) in group {
            match (wait, lapse.map(|lapse| lapse.span)) {
                (Some(_), Some(Span::Exact(place))) => {
                    waits.0.push((exactly(place)?, count as f64))
                }
                (Some(bin), _) => waits.0.push((center(bin), count as f64)),
                (None, _) => {}
            }
            let Some(Lapse { rule, span }) = lapse else { continue };
            let rule =
                rules.get_mut(rule.map_or(otherwise, usize::from)).ok_or(Error::ForeignTally)?;
            let (list, value) = match span {
                Span::Exact(place) => (&mut rule.exact, exactly(place)?),
                Span::Seconds(bin) => (&mut rule.seconds, center(bin)),
                Span::Calendar(bin) => (&mut rule.calendar, center(bin)),
                Span::Batch(runs) => (&mut rule.batch, runs.into()),
                Span::Overlap(bin) => (&mut rule.overlap, center(bin)),
            };
            list.0.push((value, count as f64));
        }
        rules.retain(|rule| rule.weight() > 0.0);
        for TimeRule { exact, seconds, calendar, batch, overlap, .. } in &mut rules {
            [exact, seconds, calendar, batch, overlap].into_iter().for_each(tidy);
        }
        tidy(&mut waits);
        let mut baseline = None;
        if let Timed::Wait { from, to } = of {
            baseline = format!("{:.5e}", waits.mean()).parse().ok();
            let says_no_more =
                rules.iter().all(|rule| rule.seconds == waits && rule.weight() == waits.total());
            details.waits.extend((!waits.is_empty()).then_some(((from, to), waits)));
            if says_no_more && shapes.get(&of).is_none_or(|shape| shape.calendar_from.is_none()) {
                continue;
            }
        }
        let batch_at = shapes
            .get(&of)
            .and_then(|shape| shape.batch_at)
            .filter(|_| rules.iter().any(|rule| !rule.batch.is_empty()));
        let calendar_from = shapes.get(&of).and_then(|shape| shape.calendar_from);
        let from_arrival = shapes.get(&of).is_some_and(|shape| shape.from_arrival);
        let of = of.map(|&action| Some(actions.name(action).to_owned()));
        details.timing.extend(of.map(|of| Timing {
            of,
            baseline,
            from_arrival,
            calendar_from,
            batch_at,
            rules,
        }));
    }
    Ok(details)
}

/// Puts the pairs in order, and adds up those with the same seconds.
fn tidy(Waits(pairs): &mut Waits) {
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    pairs.dedup_by(|next, kept| {
        kept.1 += if next.0 == kept.0 { next.1 } else { 0.0 };
        next.0 == kept.0
    });
}
