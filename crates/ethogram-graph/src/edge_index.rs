use foldhash::HashMap;

use crate::{Source, Target};

/// Numbers the distinct edges from 0, in order of first appearance.
#[derive(Clone, Debug)]
pub struct EdgeIndex {
    edges: Vec<(Source, Target)>,
    width: usize,
    /// With few actions, a table of all pairs is several times faster than hashing.
    table: Vec<u32>,
    map: HashMap<(Source, Target), u32>,
}

impl EdgeIndex {
    const ABSENT: u32 = u32::MAX;
    const WIDEST_TABLE: usize = 512;

    /// An empty index for edges among `action_count` actions.
    pub fn new(action_count: usize) -> Self {
        let width = if action_count < Self::WIDEST_TABLE { action_count + 1 } else { 0 };
        let table = vec![Self::ABSENT; width * width];
        Self { edges: Vec::new(), width, table, map: HashMap::default() }
    }

    #[inline]
    fn cell(&self, (from, to): (Source, Target)) -> Option<usize> {
        let (row, column) = (from.index(), to.index());
        (row.max(column) < self.width).then(|| row * self.width + column)
    }

    /// The number of an edge, which is new if it was not seen before.
    #[inline]
    pub fn insert(&mut self, edge: (Source, Target)) -> usize {
        let number = match self.cell(edge) {
            Some(cell) => &mut self.table[cell],
            None => self.map.entry(edge).or_insert(Self::ABSENT),
        };
        if *number == Self::ABSENT {
            *number = self.edges.len() as u32;
            self.edges.push(edge);
        }
        *number as usize
    }

    /// The number of an edge, if it was seen.
    #[inline]
    pub fn find(&self, edge: (Source, Target)) -> Option<usize> {
        let number = match self.cell(edge) {
            Some(cell) => self.table[cell],
            None => *self.map.get(&edge)?,
        };
        (number != Self::ABSENT).then_some(number as usize)
    }

    /// The edges in the order of their numbers.
    pub fn edges(&self) -> &[(Source, Target)] {
        &self.edges
    }
}
