//! A list of rules, of which the first that holds applies, as the tree of questions that it stands for.

use ethogram_graph::Condition;

use crate::sentences::without_implied;

/// One of several branches, of which the first is taken whose conditions hold.
#[derive(Debug, PartialEq)]
pub(crate) struct Branch<'a> {
    /// Empty for "otherwise".
    pub(crate) when: Vec<&'a Condition>,
    pub(crate) then: Then<'a>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Then<'a> {
    /// The rule at this position applies.
    Rule(usize),
    /// The last of these is "otherwise", so no case falls back out of them.
    Ask(Vec<Branch<'a>>),
}

/// `rules` has the conditions of each rule.
pub(crate) fn tree<'a>(rules: &[&'a [Condition]]) -> Vec<Branch<'a>> {
    branches(rules, 0, 0)
}

/// The rules share their first `depth` conditions, and the first has the position `first`.
fn branches<'a>(rules: &[&'a [Condition]], first: usize, depth: usize) -> Vec<Branch<'a>> {
    let (mut found, mut done) = (Vec::new(), 0);
    while let Some(&rule) = rules.get(done) {
        let asked = rule.get(depth);
        let alike =
            rules[done..].iter().take_while(|own| asked.is_some() && own.get(depth) == asked);
        let otherwise =
            alike.into_iter().position(|own| own.len() == depth + 1).filter(|&last| last > 0);
        let Some((asked, last)) = asked.zip(otherwise) else {
            let when = without_implied(&rule[depth..]).collect();
            found.push(Branch { when, then: Then::Rule(first + done) });
            done += 1;
            continue;
        };
        let mut within = branches(&rules[done..=done + last], first + done, depth + 1);
        // "At least 4" needs no "at least 2" around it.
        let stricter =
            within.iter().take_while(|own| own.when.iter().any(|own| own.implies(asked))).count();
        found.extend(within.drain(..stricter));
        let only = within.len() == 1;
        let then = within.pop_if(|_| only).map(|only| only.then);
        found.push(Branch { when: vec![asked], then: then.unwrap_or(Then::Ask(within)) });
        done += last + 1;
    }
    found
}

#[cfg(test)]
mod tests {
    use ethogram_graph::Condition::{RepeatsAtLeast, StepsAtLeast};

    use super::*;

    fn written(branches: &[Branch]) -> String {
        let branch = |Branch { when, then }: &Branch| match then {
            Then::Rule(rule) => format!("{when:?} {rule}"),
            Then::Ask(within) => format!("{when:?} ({})", written(within)),
        };
        branches.iter().map(branch).collect::<Vec<_>>().join("; ").replace("AtLeast", "")
    }

    #[test]
    fn shared_conditions_are_asked_once_and_implied_ones_never() {
        let [two, four, again] = [StepsAtLeast(2), StepsAtLeast(4), RepeatsAtLeast(2)];
        let (long, repeated) = ([two.clone(), four], [two.clone(), again]);
        assert_eq!(
            written(&tree(&[&long, &repeated, &[two], &[]])),
            "[Steps(4)] 0; [Steps(2)] ([Repeats(2)] 1; [] 2); [] 3"
        );
        // With no "otherwise" of their own, cases fall through to the later rules.
        assert_eq!(
            written(&tree(&[&repeated, &long, &[]])),
            "[Steps(2), Repeats(2)] 0; [Steps(4)] 1; [] 2"
        );
    }
}
