//! Finds groups that never meet. One chain explains them as well as several do, by branching at
//! the start, so likelihood has no reason to part them; but anyone would call them types.

use ethogram_graph::{ActionId, Observations};
use foldhash::{HashMap, HashSet};

use super::misfit::Member;

/// Whether the members of one type fall into groups that share only the actions that most
/// take, with at least a third of all events in the actions that they do not share.
pub(super) fn has_branches(observations: &Observations, members: &[&Member]) -> bool {
    // The lower share would also take a large group's own actions for common ones.
    [0.99, 0.7].into_iter().any(|common| branches_beside(observations, members, common))
}

/// Actions that the share `common` of the cases take do not join groups.
fn branches_beside(observations: &Observations, members: &[&Member], common: f32) -> bool {
    let distinct = |member: &Member| {
        observations.variant(member.variant).actions.iter().copied().collect::<HashSet<_>>()
    };
    let cases: f32 = members.iter().map(|member| member.cases).sum();
    let mut takers = HashMap::<ActionId, f32>::default();
    for member in members {
        distinct(member)
            .into_iter()
            .for_each(|action| *takers.entry(action).or_default() += member.cases);
    }
    let own = |member: &Member| {
        observations
            .variant(member.variant)
            .actions
            .iter()
            .filter(|&action| takers[action] < common * cases)
    };

    // Union-find over members, joined through the first member to take each action.
    let (mut leaders, mut first): (Vec<usize>, _) =
        ((0..members.len()).collect(), HashMap::default());
    let (mut own_events, mut events) = (0.0, 0.0);
    for (index, member) in members.iter().enumerate() {
        events += member.cases * observations.variant(member.variant).actions.len() as f32;
        for action in own(member) {
            own_events += member.cases;
            let (a, b) = (
                leader(&mut leaders, index),
                leader(&mut leaders, *first.entry(action).or_insert(index)),
            );
            leaders[a.max(b)] = a.min(b);
        }
    }
    let mut sizes = vec![0.0; members.len()];
    for (index, member) in
        members.iter().enumerate().filter(|(_, member)| own(member).next().is_some())
    {
        sizes[leader(&mut leaders, index)] += member.cases;
    }
    3.0 * own_events >= events
        && sizes.iter().filter(|&&size| size >= (0.01 * cases).max(5.0)).count() > 1
}

fn leader(leaders: &mut [usize], mut member: usize) -> usize {
    while leaders[member] != member {
        leaders[member] = leaders[leaders[member]];
        member = leaders[member];
    }
    member
}
