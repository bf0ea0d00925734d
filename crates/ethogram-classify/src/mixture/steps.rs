//! Cases as the search reads them: each step points at the counts that predict it.

use ethogram_graph::{ActionId, transitions};
use foldhash::HashMap;

/// What a step is predicted from, beside its source.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Detail {
    /// The action before the source.
    Memory,
    /// The last choice at this source, and how many times running it was made.
    Rounds,
    /// The half of the case.
    Phase,
    Nothing,
    /// Nothing, and not the source either.
    Sourceless,
}

/// A step is predicted at three levels: by its action, its edge, and its edge with the detail. Each
/// level has a count of the outcome, and then one of all outcomes.
pub(super) const LEVELS: usize = 3;
pub(super) const ACTION: usize = 0;
pub(super) const EDGE: usize = 2;
pub(super) const SOURCE: usize = 3;
pub(super) const DETAILED: usize = 4;

/// A detail, a source and a target that occur together.
#[derive(Clone, Debug)]
pub(super) struct Cell {
    /// The numbers of the counts that it adds to.
    pub(super) counts: [u32; 2 * LEVELS],
    /// At each level, how many different outcomes there are.
    pub(super) breadth: [f32; LEVELS],
    /// The target's chance before anything is known of a type.
    pub(super) base: f32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Step {
    pub(super) cell: u32,
    pub(super) weight: f32,
    /// What this step's case adds to each of the cell's counts.
    pub(super) own: [f32; 2 * LEVELS],
    /// How often the case took this edge before, and how often it left this source.
    pub(super) earlier: [f32; 2],
}

#[derive(Clone, Debug)]
pub(super) struct Steps {
    pub(super) cells: Vec<Cell>,
    /// How many counts there are.
    pub(super) counts: usize,
    steps: Vec<Step>,
    starts: Vec<usize>,
}

impl Steps {
    pub(super) fn new(cases: &[&[ActionId]], detail: Detail) -> Self {
        let mut numbers = Numbers::default();
        let mut steps = Vec::with_capacity(cases.iter().map(|case| case.len() + 1).sum());
        let mut starts = vec![0];
        let mut streaks = HashMap::<u32, (u32, u32)>::default();
        for case in cases {
            streaks.clear();
            let mut before = 0;
            for (position, (from, to)) in transitions(case).enumerate() {
                let (from, to) = (from.index() as u32, to.index() as u32);
                let from = if detail == Detail::Sourceless { 0 } else { from };
                let detail = match detail {
                    Detail::Nothing | Detail::Sourceless => (0, 0),
                    Detail::Memory => (std::mem::replace(&mut before, from), 0),
                    Detail::Phase => (u32::from(2 * position > case.len()), 0),
                    Detail::Rounds => {
                        let streak = streaks.entry(from).or_default();
                        let times = if streak.0 == to { streak.1 + 1 } else { 1 };
                        std::mem::replace(streak, (to, times))
                    }
                };
                steps.push(Step { cell: numbers.cell(detail, from, to), ..Step::default() });
            }
            starts.push(steps.len());
        }
        let mut steps = Self { cells: numbers.cells, counts: numbers.counts.len(), steps, starts };
        steps.describe_cells();
        steps.undamped()
    }

    pub(super) fn undamped(mut self) -> Self {
        self.weigh(|_| 1.0);
        self
    }

    /// People repeat themselves, so the tenth time that someone takes an edge says much less of their
    /// type than the first. In a Pólya urn, `n` draws hold about 1 + ln `n` independent ones.
    pub(super) fn damped(mut self) -> Self {
        self.weigh(|times| if times > 1.0 { (1.0 + times.ln()) / times } else { 1.0 });
        self
    }

    /// The nats that a search can find in noise with one more type: about half a nat for each outcome
    /// at this level that is seen often enough to be fitted.
    pub(super) fn noise(&self, level: usize) -> f64 {
        const OFTEN: f32 = 10.0;
        let mut totals = self.totals();
        let is_common =
            |cell: &&Cell| std::mem::take(&mut totals[cell.counts[level] as usize]) >= OFTEN;
        (self.len() as f64).ln() + self.cells.iter().filter(is_common).count() as f64 / 2.0
    }

    pub(super) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn all(&self) -> &[Step] {
        &self.steps
    }

    #[inline]
    pub(super) fn of(&self, case: usize) -> &[Step] {
        &self.steps[self.starts[case]..self.starts[case + 1]]
    }

    #[inline]
    pub(super) fn cell(&self, step: &Step) -> &Cell {
        &self.cells[step.cell as usize]
    }

    /// The number of steps in each count.
    pub(super) fn totals(&self) -> Vec<f32> {
        let mut totals = vec![0.0; self.counts];
        for count in self.steps.iter().flat_map(|step| self.cell(step).counts) {
            totals[count as usize] += 1.0;
        }
        totals
    }

    fn describe_cells(&mut self) {
        let mut outcomes = vec![0.0; self.counts];
        let mut seen = vec![false; self.counts];
        for &[outcome, all] in self.cells.iter().flat_map(|cell| cell.counts.as_chunks().0) {
            if !std::mem::replace(&mut seen[outcome as usize], true) {
                outcomes[all as usize] += 1.0;
            }
        }
        let totals = self.totals();
        for cell in &mut self.cells {
            cell.breadth =
                std::array::from_fn(|level| outcomes[cell.counts[2 * level + 1] as usize]);
            let frequency = totals[cell.counts[ACTION] as usize] / self.steps.len() as f32;
            cell.base = (frequency + cell.breadth[0].recip()) / 2.0;
        }
    }

    /// Gives each step its weight, from the number of times that its case takes its edge.
    fn weigh(&mut self, weight: impl Fn(f32) -> f32) {
        let mut times = vec![0.0; self.counts];
        let mut sums = vec![0.0; self.counts];
        let counts =
            |step: &Step| self.cells[step.cell as usize].counts.map(|count| count as usize);
        for case in self.starts.windows(2) {
            let steps = &mut self.steps[case[0]..case[1]];
            for step in &mut *steps {
                let counts = counts(step);
                step.earlier = [times[counts[EDGE]], times[counts[SOURCE]]];
                times[counts[EDGE]] += 1.0;
                times[counts[SOURCE]] += 1.0;
            }
            for step in &mut *steps {
                step.weight = weight(times[counts(step)[EDGE]]);
                for count in counts(step) {
                    sums[count] += step.weight;
                }
            }
            for step in &mut *steps {
                step.own = counts(step).map(|count| sums[count]);
            }
            for count in steps.iter().flat_map(counts) {
                times[count] = 0.0;
                sums[count] = 0.0;
            }
        }
    }
}

/// Numbers the cells and their counts as they first occur.
#[derive(Default)]
struct Numbers {
    of_cells: HashMap<[u32; 4], u32>,
    cells: Vec<Cell>,
    /// By a cell's key, with the parts left out that the count does not depend on.
    counts: HashMap<[u32; 4], u32>,
}

impl Numbers {
    #[inline]
    fn cell(&mut self, (detail, times): (u32, u32), from: u32, to: u32) -> u32 {
        const ANY: u32 = u32::MAX;
        *self.of_cells.entry([detail, times, from, to]).or_insert_with(|| {
            let contexts = [[ANY, ANY, ANY], [ANY, ANY, from], [detail, times, from]];
            let counts = std::array::from_fn(|count| {
                let [detail, times, from] = contexts[count / 2];
                let next = self.counts.len() as u32;
                *self.counts.entry([detail, times, from, [to, ANY][count % 2]]).or_insert(next)
            });
            self.cells.push(Cell { counts, breadth: [0.0; LEVELS], base: 0.0 });
            self.cells.len() as u32 - 1
        })
    }
}
