use std::fmt;
use std::str::FromStr;

use crate::Error;

pub(crate) const MOST_CELLS: usize = 25;
const BITS: usize = 5;

/// The width and height of a board, each from 2 to 5.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Size {
    width: u8,
    height: u8,
}

impl Size {
    /// Checks the range.
    pub fn new(width: usize, height: usize) -> Result<Self, Error> {
        if [width, height].iter().all(|side| (2..=5).contains(side)) {
            Ok(Self { width: width as u8, height: height as u8 })
        } else {
            Err(Error::Size(format!("{width}x{height}")))
        }
    }

    /// The number of columns.
    pub fn width(self) -> usize {
        self.width.into()
    }

    /// The number of rows.
    pub fn height(self) -> usize {
        self.height.into()
    }

    /// The number of cells, which are numbered row by row from 0.
    pub fn cells(self) -> usize {
        self.width() * self.height()
    }

    /// A cell's row and column.
    pub fn place(self, cell: usize) -> (usize, usize) {
        (cell / self.width(), cell % self.width())
    }

    /// Where a cell lands in one of the eight mirror images: bit 0 of `way` flips the rows, bit 1
    /// the columns, and bit 2 then swaps rows for columns.
    pub(crate) fn mirror(self, way: usize, cell: usize) -> (usize, usize) {
        let (row, column) = self.place(cell);
        let row = if way & 1 == 0 { row } else { self.height() - 1 - row };
        let column = if way & 2 == 0 { column } else { self.width() - 1 - column };
        if way & 4 == 0 { (row, column) } else { (column, row) }
    }

    /// The cells beside one, in rising order.
    pub(crate) fn neighbors(self, cell: usize) -> impl Iterator<Item = usize> {
        let ((row, column), width) = (self.place(cell), self.width());
        let sides = [
            (row > 0, cell.wrapping_sub(width)),
            (column > 0, cell.wrapping_sub(1)),
            (column + 1 < width, cell + 1),
            (row + 1 < self.height(), cell + width),
        ];
        sides.into_iter().filter_map(|(inside, other)| inside.then_some(other))
    }

    pub(crate) fn steps_between(self, a: usize, b: usize) -> usize {
        let (a, b) = (self.place(a), self.place(b));
        a.0.abs_diff(b.0) + a.1.abs_diff(b.1)
    }
}

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let sides = text
            .split_once(['x', 'X', '×'])
            .and_then(|(w, h)| w.trim().parse().ok().zip(h.trim().parse().ok()));
        sides.map_or_else(
            || Err(Error::Size(text.to_owned())),
            |(width, height)| Self::new(width, height),
        )
    }
}

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}x{}", self.width, self.height)
    }
}

/// An arrangement of tiles, with 0 for the blank.
///
/// It prints as one line, `1 2 3 4 5 6 7 8 0`, or with `{:#}` as a grid.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Board {
    /// Five bits a cell. Two halves, since a `u128`'s alignment would make a board a third larger.
    packed: [u64; 2],
    blank: u8,
    size: Size,
}

impl Board {
    /// A board from its tiles, row by row. Each of 0 to the last must occur once.
    pub fn new(size: Size, tiles: &[u8]) -> Result<Self, Error> {
        let cells = size.cells();
        if tiles.len() != cells {
            return Err(Error::CellCount { size, given: tiles.len() });
        }
        let Some(missing) = (0..cells as u8).find(|tile| !tiles.contains(tile)) else {
            return Ok(Self::of_valid(size, tiles.iter().copied()));
        };
        let repeated = tiles.iter().enumerate().find(|&(cell, tile)| tiles[..cell].contains(tile));
        Err(match repeated {
            Some((_, &tile)) => Error::RepeatedTile { tile, missing },
            None => {
                Error::NoSuchTile { size, tile: tiles.iter().copied().max().unwrap_or(0), missing }
            }
        })
    }

    pub(crate) fn of_valid(size: Size, tiles: impl IntoIterator<Item = u8>) -> Self {
        let (mut bits, mut blank) = (0, 0);
        for (cell, tile) in tiles.into_iter().enumerate() {
            bits |= u128::from(tile) << (BITS * cell);
            blank = if tile == 0 { cell } else { blank };
        }
        Self::of_bits(bits, blank, size)
    }

    #[inline]
    fn of_bits(bits: u128, blank: usize, size: Size) -> Self {
        Self { packed: [bits as u64, (bits >> 64) as u64], blank: blank as u8, size }
    }

    #[inline]
    fn bits(&self) -> u128 {
        u128::from(self.packed[0]) | u128::from(self.packed[1]) << 64
    }

    /// `1 2 3 … 0`, the usual goal.
    pub fn blank_last(size: Size) -> Self {
        Self::of_valid(size, (1..size.cells() as u8).chain([0]))
    }

    /// `0 1 2 …`, the goal of most research papers.
    pub fn blank_first(size: Size) -> Self {
        Self::of_valid(size, 0..size.cells() as u8)
    }

    /// The board's size.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The blank's cell.
    #[inline]
    pub fn blank(&self) -> usize {
        self.blank.into()
    }

    #[inline]
    pub(crate) fn tile(&self, cell: usize) -> u8 {
        (self.bits() >> (BITS * cell)) as u8 & 31
    }

    /// The tiles, row by row.
    pub fn tiles(self) -> impl ExactSizeIterator<Item = u8> + Clone {
        (0..self.size.cells()).map(move |cell| self.tile(cell))
    }

    /// The tiles row by row and then zeros, in a size that suits vector instructions.
    #[inline]
    pub fn to_array(&self) -> [u8; 32] {
        let mut tiles = [0; 32];
        for (index, eight) in tiles.as_chunks_mut().0.iter_mut().enumerate() {
            let bits = (self.bits() >> (8 * BITS * index)) as u64;
            let fours = bits & 0xf_ffff | bits << 12 & 0x000f_ffff_0000_0000;
            let twos = fours & 0x03ff_0000_03ff | fours << 6 & 0x03ff_0000_03ff_0000;
            *eight =
                (twos & 0x001f_001f_001f_001f | twos << 3 & 0x1f00_1f00_1f00_1f00).to_le_bytes();
        }
        tiles
    }

    /// The board after sliding `tile`, or `None` if that is not next to the blank.
    pub fn slide(&self, tile: u8) -> Option<Self> {
        let cell = self.tiles().position(|other| other == tile)?;
        (self.size.steps_between(cell, self.blank()) == 1).then(|| self.slide_from(cell))
    }

    #[inline]
    pub(crate) fn slide_from(&self, cell: usize) -> Self {
        let tile = u128::from(self.tile(cell));
        Self::of_bits(
            self.bits() ^ tile << (BITS * cell) ^ tile << (BITS * self.blank()),
            cell,
            self.size,
        )
    }

    /// Each move swaps two cells and takes the blank one step, so the parity of the two together
    /// never changes. Boards of the same size can reach each other exactly if it is the same.
    pub(crate) fn parity(&self) -> bool {
        let earlier_and_larger =
            |cell: usize| (0..cell).filter(|&other| self.tile(other) > self.tile(cell)).count();
        let inversions: usize = (0..self.size.cells()).map(earlier_and_larger).sum();
        (inversions + self.size.steps_between(0, self.blank())) % 2 == 1
    }
}

impl PartialEq for Board {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.bits() == other.bits() && self.size == other.size
    }
}

impl std::hash::Hash for Board {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        hasher.write_u128(self.bits());
    }
}

impl fmt::Display for Board {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = if self.size.cells() > 10 { 2 } else { 1 };
        for (cell, tile) in self.tiles().enumerate() {
            if cell > 0 {
                out.write_str(if out.alternate() && cell % self.size.width() == 0 {
                    "\n"
                } else {
                    " "
                })?;
            }
            match (out.alternate(), tile) {
                (false, _) => write!(out, "{tile}")?,
                (true, 0) => write!(out, "{:>width$}", "_")?,
                (true, _) => write!(out, "{tile:width$}")?,
            }
        }
        Ok(())
    }
}
