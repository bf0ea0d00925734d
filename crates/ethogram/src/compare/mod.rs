//! Whether given groups differ, and where.

mod evidence;
mod figures;
mod settled;

use ethogram_graph::{ActionId, Observations, Progress, Source, Target};
use ethogram_log::{Grouping, Log};
use ethogram_report::{Group, GroupComparison, GroupDifference, Interval, Respect};
use rayon::prelude::*;

use crate::Error;
use crate::groups::Groups;
use evidence::Totals;
use figures::{Figure, Figures};
use settled::Settled;

/// The chance of listing any difference between groups that mean nothing.
const FALSE_ALARMS: f64 = 0.05;

/// One group against all other cases, in one figure.
struct Test {
    figure: Figure,
    group: usize,
    own: Totals,
    others: Totals,
    deviation: f64,
}

/// Compares each of the observations' [groups](Observations::groups) with all other cases, in their
/// choices, counts, lengths, times and outcomes. It takes time in proportion to the events.
///
/// ```
/// use ethogram::graph::Column;
///
/// let log = ethogram::synth::paper_experiment(200, 0)?;
/// let kinds = log.labels().cloned().unwrap_or(Column::new("none", [""; 400]));
/// let comparison = ethogram::compare(&log.with_groups(kinds)?, Default::default())?;
/// assert!(comparison.differences[0].size > 0.2);
/// # Ok::<(), ethogram::Error>(())
/// ```
pub fn compare(observations: &Observations, progress: Progress) -> Result<GroupComparison, Error> {
    let groups = Groups::by_name(observations)?;
    progress.report("comparing groups")?;
    let grouping = Grouping::of(&groups.by);
    // That buyers buy is no finding.
    let ignored = if let Grouping::Does(action) = grouping {
        observations.actions().find(action).ok()
    } else {
        None
    };
    let settled = Settled::of(observations, matches!(grouping, Grouping::Began(_)));
    let figures = Figures::of(observations, &groups.of_case, &settled, ignored);
    let tested: Vec<Figure> =
        figures.entries.keys().copied().filter(|&figure| says_more(figure, &figures)).collect();
    let tests_of = |&figure: &Figure| {
        progress.report("comparing groups")?;
        Ok(tests(figure, &figures, groups.names.len()))
    };
    let tests: Vec<Vec<Test>> = tested.par_iter().map(tests_of).collect::<Result<_, Error>>()?;
    let mut tests: Vec<Test> = tests.into_iter().flatten().collect();
    tests.sort_by(|a, b| b.deviation.total_cmp(&a.deviation));

    // Holm's correction.
    let corrected = tests.iter().enumerate().scan(0.0, |highest: &mut f64, (rank, test)| {
        *highest = highest.max((tests.len() - rank) as f64 * evidence::chance_of(test.deviation));
        (*highest <= FALSE_ALARMS).then_some((test, *highest))
    });
    let differences =
        corrected.map(|(test, p_value)| test.difference(p_value, &figures, &groups, observations));
    let mut whole = vec![0; groups.names.len()];
    for entry in figures.entries.get(&Figure::Length).into_iter().flatten() {
        whole[entry.group as usize] += entry.cases as usize;
    }
    let group = |position: usize| Group {
        name: groups.names[position].clone(),
        cases: groups.sizes[position],
        whole_cases: whole[position],
    };
    Ok(GroupComparison {
        // A group can also stand out by varying more, which is not what a difference states.
        differences: differences
            .filter(|own| own.interval[0] > 0.0 || own.interval[1] < 0.0)
            .collect(),
        groups: (0..groups.names.len()).map(group).collect(),
        tests: tests.len(),
        by: groups.by,
    })
}

/// The HTML page on a comparison of a log's groups, with the difference graph. `command` is shown as
/// the way to make the page again.
pub fn comparison_page(comparison: &GroupComparison, log: &Log, command: &str) -> String {
    let observations = &log.observations;
    let reading = crate::report::reading(&log.summary, observations, Default::default());
    comparison.to_html(
        observations.actions(),
        &ethogram_magic::average_graph(observations),
        &reading,
        command,
    )
}

/// Whether a figure is one to compare, and does not just repeat another.
fn says_more(figure: Figure, figures: &Figures) -> bool {
    let sum = |figure: Figure| {
        figures.entries[&figure].iter().map(|own| own.sum * own.cases).sum::<f64>()
    };
    match figure {
        Figure::Leaving(_) => false,
        Figure::Count(_) => figures.entries[&figure].iter().any(|own| own.sum > 1.0),
        // Of two ways on, the rarer stands for both.
        Figure::Choice(from, _) => {
            let ways =
                figures.entries.range(Figure::Choice(from, Target::End)..).map(|(&own, _)| own);
            let ways: Vec<Figure> = ways
                .take_while(|own| matches!(own, Figure::Choice(node, _) if *node == from))
                .take(3)
                .collect();
            ways.len() > 2 || ways.iter().any(|&other| (sum(other), other) > (sum(figure), figure))
        }
        _ => true,
    }
}

/// Of two groups, the one with the higher figure stands for both.
fn tests(figure: Figure, figures: &Figures, groups: usize) -> Vec<Test> {
    let entries = figures.with_zeros(figure);
    let (mut all, mut each) = (Totals::default(), vec![Totals::default(); groups]);
    for entry in &entries {
        all.add(entry);
        each[entry.group as usize].add(entry);
    }
    let test = |(group, own): (usize, Totals)| {
        let others = all.without(&own);
        let stands = groups > 2 || (own.figure(), group) > (others.figure(), 1 - group);
        (stands && own.cases.min(others.cases) >= 2.0).then(|| Test {
            figure,
            group,
            own,
            others,
            deviation: evidence::deviation(&entries, &all, &own),
        })
    };
    each.into_iter().enumerate().filter_map(test).collect()
}

impl Test {
    fn difference(
        &self,
        p_value: f64,
        figures: &Figures,
        groups: &Groups,
        observations: &Observations,
    ) -> GroupDifference {
        let (respect, from, to): (_, Option<ActionId>, Option<ActionId>) = match self.figure {
            Figure::Choice(from, to) => (Respect::Choice, Source::action(from), to.action()),
            Figure::Count(action) => (Respect::Count, None, Some(action)),
            Figure::Reach(action) => (Respect::Reach, None, Some(action)),
            Figure::Ending(action) => (Respect::Ending, Some(action), None),
            Figure::Wait(from, to) => (Respect::Wait, Some(from), Some(to)),
            Figure::Duration(action) => (Respect::Duration, None, Some(action)),
            Figure::CaseDuration => (Respect::CaseDuration, None, None),
            Figure::Length | Figure::Leaving(_) => (Respect::Length, None, None),
        };
        let [own, others] = [self.own, self.others].map(|totals| {
            let Interval { value, low, high } = totals.interval(respect.is_share());
            let plain = |figure: f64| {
                figures.floors.get(&self.figure).map_or(figure, |floor| floor * figure.exp_m1())
            };
            Interval { value: plain(value), low: plain(low), high: plain(high) }
        });
        let size = own.less(others);
        let name = |action| observations.actions().owned_name(action);
        GroupDifference {
            group: groups.names[self.group].clone(),
            respect,
            from: name(from),
            to: name(to),
            value: own.value,
            others: others.value,
            size: size.value,
            interval: [size.low, size.high],
            p_value,
        }
    }
}
