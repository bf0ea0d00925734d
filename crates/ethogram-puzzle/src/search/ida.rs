use super::budget::Meter;
use super::{Budget, Domain, Heuristic, Outcome, Stop, bounded};

/// Iterative-deepening A*: depth-first searches under a rising bound on moves plus estimate.
///
/// With an admissible heuristic the answer is optimal. Memory grows only with the solution's
/// length, but states are visited again and again, and in a domain with cycles and no solution
/// only the budget ends the search.
pub fn ida_star<D: Domain>(
    domain: &D,
    heuristic: &mut impl Heuristic<D>,
    start: D::State,
    budget: &Budget,
) -> Outcome<D::Move> {
    let mut meter = Meter::start(budget);
    let moves = deepen(domain, heuristic, start, &mut meter);
    meter.finish(moves, heuristic.is_admissible())
}

struct Open<D: Domain> {
    state: D::State,
    step: Option<D::Move>,
    depth: usize,
    estimate: f32,
}

fn deepen<D: Domain>(
    domain: &D,
    heuristic: &mut impl Heuristic<D>,
    start: D::State,
    meter: &mut Meter,
) -> Result<Vec<D::Move>, Stop> {
    let first = heuristic.estimate(&start);
    let (mut open, mut path) = (Vec::<Open<D>>::new(), Vec::new());
    // Solutions have whole lengths, so a bound between two whole numbers would waste a pass.
    let mut bound = bounded(first).ceil();
    while bound.is_finite() {
        let mut next_bound = f32::INFINITY;
        open.push(Open { state: start, step: None, depth: 0, estimate: first });
        while let Some(Open { state, step, depth, estimate }) = open.pop() {
            path.truncate(depth.saturating_sub(1));
            path.extend(step);
            if domain.is_goal(&state) {
                return Ok(path);
            }
            meter.expand(open.len() * size_of::<Open<D>>())?;
            domain.successors(&state, step, |step, child| {
                let estimate = heuristic.estimate_after(estimate, step, &child);
                let total = (depth + 1) as f32 + bounded(estimate);
                if total <= bound {
                    open.push(Open { state: child, step: Some(step), depth: depth + 1, estimate });
                } else {
                    next_bound = next_bound.min(total);
                }
            });
        }
        bound = next_bound.ceil();
    }
    Err(Stop::Exhausted)
}
