//! Keeps the rules that explain the most, within a budget.
//!
//! A fitted decision point is a tree whose leaves are its counted rules. For each tree and each number
//! of leaves, the best pruning is found exactly, and then the best way to share the budget among them.

use std::collections::BTreeMap;
use std::ops::Range;

use ethogram_graph::{Decision, Next, Rule};

/// The log-likelihood of the steps under some leaves.
#[derive(Clone, Default)]
struct Pruning {
    likelihood: f64,
    leaves: Vec<Leaf>,
}

/// Rules that become one.
#[derive(Clone)]
struct Leaf {
    rules: Range<usize>,
    /// The conditions that they share.
    depth: usize,
}

/// Each decision point with the rules that it keeps, or `None` if it keeps none.
pub(crate) fn within_budget(decisions: &[&Decision], budget: usize) -> Vec<Option<Decision>> {
    let budget = budget.min(decisions.iter().map(|own| own.rules.len()).sum());
    let options: Vec<Vec<Pruning>> =
        decisions.iter().map(|own| prunings(&own.rules, 0..own.rules.len(), 0)).collect();
    // A tree of one leaf is no decision point, and costs nothing.
    let cost = |option: usize| if option == 0 { 0 } else { option + 1 };
    let (mut best, mut chosen) = (vec![0.0; budget + 1], Vec::new());
    for own in &options {
        let choose = |spent: usize| {
            let affordable = own.iter().enumerate().filter(|&(option, _)| cost(option) <= spent);
            let totals = affordable
                .map(|(option, own)| (best[spent - cost(option)] + own.likelihood, option));
            totals.reduce(|a, b| if b.0 > a.0 { b } else { a }).unwrap_or_default()
        };
        let (totals, options): (Vec<f64>, Vec<usize>) = (0..=budget).map(choose).unzip();
        best = totals;
        chosen.push(options);
    }
    let (mut left, mut kept) = (budget, vec![None; decisions.len()]);
    for (index, &decision) in decisions.iter().enumerate().rev() {
        let option = chosen[index][left];
        left -= cost(option);
        let rules = options[index][option].leaves.iter().map(|leaf| Rule {
            when: decision.rules[leaf.rules.start].when[..leaf.depth].to_vec(),
            next: added_up(&decision.rules[leaf.rules.clone()]),
        });
        kept[index] = (option > 0).then(|| Decision { rules: rules.collect(), ..decision.clone() });
    }
    kept
}

/// The best with one leaf, with two, and so on, for some rules that share `depth` conditions.
fn prunings(rules: &[Rule], part: Range<usize>, depth: usize) -> Vec<Pruning> {
    let own = &rules[part.clone()];
    let counts = added_up(own);
    let total: f64 = counts.iter().map(|next| next.weight).sum();
    let likelihood = counts.iter().map(|next| next.weight * (next.weight / total).ln()).sum();
    let mut best = vec![Pruning { likelihood, leaves: vec![Leaf { rules: part.clone(), depth }] }];
    let asked = own.first().and_then(|rule| rule.when.get(depth));
    let middle = part.start + own.iter().take_while(|rule| rule.when.get(depth) == asked).count();
    if asked.is_none() || middle == part.end {
        return best;
    }
    let others = prunings(rules, middle..part.end, depth);
    for yes in prunings(rules, part.start..middle, depth + 1) {
        for no in &others {
            let (likelihood, leaves) =
                (yes.likelihood + no.likelihood, yes.leaves.len() + no.leaves.len());
            if best.get(leaves - 1).is_none_or(|known| likelihood > known.likelihood) {
                best.resize(best.len().max(leaves), Pruning::default());
                best[leaves - 1] =
                    Pruning { likelihood, leaves: [&*yes.leaves, &no.leaves].concat() };
            }
        }
    }
    best
}

fn added_up(rules: &[Rule]) -> Vec<Next> {
    let mut sums = BTreeMap::new();
    for next in rules.iter().flat_map(|rule| &rule.next).filter(|next| next.weight > 0.0) {
        *sums.entry(&next.to).or_default() += next.weight;
    }
    sums.into_iter().map(|(to, weight)| Next { to: to.clone(), weight }).collect()
}

#[test]
fn a_question_that_pays_only_with_the_next_one_is_kept() {
    use ethogram_graph::Condition::{RepeatsAtLeast, StepsAtLeast};
    let decision = |rules: &[(&[ethogram_graph::Condition], f64)]| {
        let rule = |&(when, ends): &(&[_], f64)| Rule {
            when: when.to_vec(),
            next: vec![
                Next { to: None, weight: ends },
                Next { to: Some("a".into()), weight: 100.0 - ends },
            ],
        };
        let rules = rules.iter().map(rule).collect();
        Decision { name: String::new(), at: None, rounds: None, baseline: Vec::new(), rules }
    };
    let (first, second) = (StepsAtLeast(2), RepeatsAtLeast(2));
    let weak = decision(&[(std::slice::from_ref(&first), 60.0), (&[], 40.0)]);
    let deep = decision(&[(&[first.clone(), second], 100.0), (&[first], 0.0), (&[], 50.0)]);
    let sizes = |budget| {
        let kept = within_budget(&[&weak, &deep], budget).into_iter();
        kept.map(|own| own.map_or(0, |own| own.rules.len())).collect::<Vec<_>>()
    };
    assert_eq!([1, 2, 3, 4, 5].map(sizes), [[0, 0], [2, 0], [0, 3], [0, 3], [2, 3]]);
}
