//! Timings of what has a stated target.

mod agents;
mod astar;

pub(crate) fn run() -> anyhow::Result<()> {
    astar::astar()?;
    agents::stepping_and_assigning()
}
