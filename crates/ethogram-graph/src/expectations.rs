use foldhash::HashMap;

use crate::graph::total_weight;
use crate::{ActionId, Graph, Node};

/// What follows from a graph's probabilities alone, without decision points. Each is `None` if
/// the walk is so slow to end that the iteration does not settle.
impl Graph {
    /// How often each action occurs in an observation, on average, in the order of the actions.
    pub fn expected_visits(&self) -> Option<Vec<(ActionId, f64)>> {
        // In a fitted graph the counts are the answer already.
        let cases = total_weight(self.leaving(None)).max(f64::MIN_POSITIVE);
        let visits = self
            .visits(None, |action| (total_weight(self.leaving(Some(action))) / cases).min(1e9))?;
        Some(self.actions().zip(visits).collect())
    }

    /// The mean number of events in an observation.
    pub fn expected_length(&self) -> Option<f64> {
        Some(self.expected_visits()?.iter().map(|(_, visits)| visits).sum())
    }

    /// The chance that an observation takes an action at least once.
    pub fn chance_of_reaching(&self, action: ActionId) -> Option<f64> {
        let Some(position) = self.actions().position(|other| other == action) else {
            return Some(0.0);
        };
        // If walks stop there, it is visited once or never.
        Some(self.visits(Some(action), |_| 0.0)?[position].min(1.0))
    }

    /// Solves visits = starts + visits · P by Gauss and Seidel's iteration.
    fn visits(&self, stop: Node, guess: impl Fn(ActionId) -> f64) -> Option<Vec<f64>> {
        const MOST_OPERATIONS: usize = 100_000_000;
        let positions: HashMap<ActionId, usize> = self.actions().zip(0..).collect();
        // For each action: the chance of starting with it, of leaving it, and the edges into it.
        let mut inflows = vec![(0.0, 1.0, Vec::new()); positions.len()];
        for (edge, chance) in
            self.probabilities().filter(|(edge, _)| edge.from.is_none() || edge.from != stop)
        {
            let Some(&to) = edge.to.and_then(|to| positions.get(&to)) else { continue };
            match edge.from {
                None => inflows[to].0 = chance,
                from if from == edge.to => inflows[to].1 = 1.0 - chance,
                Some(from) => inflows[to].2.push((positions[&from], chance)),
            }
        }
        let mut visits: Vec<f64> = self.actions().map(guess).collect();
        for _ in 0..MOST_OPERATIONS / self.edges().len().max(100) {
            let mut settled = true;
            for (action, (start, leaving, edges)) in inflows.iter().enumerate() {
                let value = (start
                    + edges.iter().map(|&(from, chance)| visits[from] * chance).sum::<f64>())
                    / leaving;
                settled &= (value - std::mem::replace(&mut visits[action], value)).abs()
                    <= 1e-10 * value + 1e-15;
            }
            if settled {
                return Some(visits);
            }
        }
        None
    }
}
