//! A pattern is where one group of tiles lies, with the other tiles left out. Its table also knows
//! the blank's region: the free cells that it can reach without moving a tile of the group.

use crate::Size;

pub(super) const MOST_TILES: usize = 8;

/// A group's cells, and its tiles in the order of those cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Pattern {
    /// Three bits a tile, lowest cell first. A tile's number is its place among the group's homes.
    pub(super) order: u32,
    pub(super) cells: u16,
}

impl Pattern {
    /// The pattern of the tiles that belong in the cells `homes`, given each cell's tile's home.
    pub(super) fn of(homes: u16, home_of_cell: impl Iterator<Item = usize>) -> Self {
        let mut pattern = Self::default();
        for (cell, home) in home_of_cell.enumerate().filter(|&(_, home)| homes >> home & 1 == 1) {
            pattern.order |= below(homes, home as u8) << (3 * pattern.cells.count_ones());
            pattern.cells |= 1 << cell;
        }
        pattern
    }

    #[inline(always)]
    pub(super) fn slide(self, from: u8, to: u8) -> Self {
        let cells = self.cells ^ 1 << from ^ 1 << to;
        Self { order: shift(self.order, below(self.cells, from), below(cells, to)), cells }
    }
}

/// How many of `cells` come before `cell`.
#[inline(always)]
pub(super) fn below(cells: u16, cell: u8) -> u32 {
    (u32::from(cells) & ((1 << cell) - 1)).count_ones()
}

/// Takes the tile out of place `from` in an order, and puts it in at place `to`.
#[inline(always)]
pub(super) fn shift(order: u32, from: u32, to: u32) -> u32 {
    let (before, after) = ((1 << (3 * from)) - 1, u32::MAX << (3 * to));
    let rest = order & before | order >> 3 & !before;
    rest & !after | (order >> (3 * from) & 7) << (3 * to) | (rest & after) << 3
}

/// A set of cells with one of the regions that they leave free. Each has an entry for every order.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub(super) cells: u16,
    pub(super) region: u16,
}

/// Numbers the patterns of so many tiles on one size of board.
#[derive(Clone, Debug)]
pub(super) struct Index {
    size: Size,
    pub(super) shapes: Vec<Shape>,
    /// For each set of cells: the number of its first shape in the top 16 bits, and three bits a cell
    /// for that cell's region.
    regions: Box<[u64; 1 << 16]>,
    /// What the first four tiles of an order, and what the others, add to its rank.
    ranks: Box<[[u16; 1 << 12]; 2]>,
    pub(super) orders: Vec<u32>,
    /// The entries of a shape, in whole words.
    pub(super) words: usize,
}

impl Index {
    pub(super) fn new(size: Size, tiles: usize) -> Self {
        let mut regions: Box<[u64; 1 << 16]> =
            vec![0; 1 << 16].try_into().expect("the length fits");
        let (all, mut shapes) = (u16::MAX >> (16 - size.cells()), Vec::new());
        let beside: Vec<u16> = (0..size.cells())
            .map(|cell| size.neighbors(cell).map(|other| 1 << other).sum())
            .collect();
        for cells in (0..=all).filter(|cells| cells.count_ones() as usize == tiles) {
            let (first, mut free) = (shapes.len(), all & !cells);
            let entry = &mut regions[usize::from(cells)];
            *entry = (first as u64) << 48;
            while free != 0 {
                let (mut region, mut edge) = (0, free.isolate_lowest_one());
                while edge != 0 {
                    let cell = edge.trailing_zeros() as usize;
                    *entry |= ((shapes.len() - first) as u64) << (3 * cell);
                    (region, free) = (region | 1 << cell, free & !(1 << cell));
                    edge = (edge | beside[cell]) & free;
                }
                shapes.push(Shape { cells, region });
            }
        }
        let mut orders = vec![0];
        for place in 0..tiles {
            let longer = |order: u32| {
                let unused = move |&tile: &u32| (0..place).all(|at| order >> (3 * at) & 7 != tile);
                (0..tiles as u32).filter(unused).map(move |tile| order | tile << (3 * place))
            };
            orders = orders.into_iter().flat_map(longer).collect();
        }
        // Orders that begin alike stand together, ranked by how their other tiles compare.
        let (run, mut ranks) =
            ((1..=tiles.saturating_sub(4)).product::<usize>(), Box::new([[0; 1 << 12]; 2]));
        for (rank, &order) in orders.iter().enumerate() {
            ranks[0][order as usize & 0xfff] = (rank - rank % run) as u16;
            ranks[1][order as usize >> 12] = (rank % run) as u16;
        }
        Self { size, shapes, regions, ranks, words: orders.len().div_ceil(64), orders }
    }

    pub(super) fn bytes(&self) -> usize {
        self.shapes.len() * self.words * 8
    }

    #[inline(always)]
    pub(super) fn shape(&self, cells: u16, blank: u8) -> usize {
        let entry = self.regions[usize::from(cells)];
        ((entry >> 48) + (entry >> (3 * blank) & 7)) as usize
    }

    #[inline(always)]
    pub(super) fn rank(&self, order: u32) -> usize {
        let (first, last) = (order as usize & 0xfff, order as usize >> 12 & 0xfff);
        usize::from(self.ranks[0][first]) + usize::from(self.ranks[1][last])
    }

    #[inline(always)]
    pub(super) fn entry(&self, pattern: Pattern, blank: u8) -> usize {
        self.shape(pattern.cells, blank) * self.words * 64 + self.rank(pattern.order)
    }

    /// Each slide of one of a shape's tiles into its region, as the cells from and to.
    pub(super) fn slides(&self, shape: usize) -> impl Iterator<Item = (u8, u8)> {
        let (Shape { cells, region }, width) = (self.shapes[shape], self.size.width() as u32);
        let not_first_column =
            !(0..16).step_by(width as usize).fold(0u16, |column, cell| column | 1 << cell);
        let movers = [
            (region << 1 & not_first_column, -1),
            ((region & not_first_column) >> 1, 1),
            (region << width, -(width as i8)),
            (region >> width, width as i8),
        ];
        movers.into_iter().flat_map(move |(movers, step)| {
            ones((movers & cells).into()).map(move |from| (from as u8, (from as i8 + step) as u8))
        })
    }
}

/// The places of a word's set bits.
#[inline(always)]
pub(super) fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (word != 0).then_some(word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        place
    })
}
