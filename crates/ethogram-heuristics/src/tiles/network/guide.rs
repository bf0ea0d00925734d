use std::sync::Arc;

use ethogram_puzzle::{Board, Domain, Heuristic, Puzzle};
use fearless_simd::{Level, dispatch, prelude::*, u8x32};

use super::kernels::{GROUP, Sums, Units};
use super::{Row, SUMS, TileNetwork, UNITS};
use crate::Error;

/// A [`TileNetwork`] as a [`Heuristic`] for one puzzle. Clone it for each thread.
///
/// It holds the first layer's sums for the last board, and updates them by the tiles that moved. So
/// it is fastest on runs of close relatives, given to [`Heuristic::estimate_all`].
#[derive(Clone, Debug)]
pub struct NetworkGuide<'a> {
    network: &'a TileNetwork,
    layout: Arc<Layout>,
    level: Level,
    tiles: [u8; 32],
    sums: Row,
}

#[derive(Debug)]
struct Layout {
    /// A tile's number plus a cell's is their row of weights.
    tile_rows: [u16; 32],
    cell_rows: [u16; 32],
    /// The row and the column of each tile's home, and of each cell.
    homes: [[u8; 32]; 2],
    places: [[u8; 32]; 2],
    /// The network knows goals with the blank in a corner. It aims at the first of these boards, and
    /// the others lead on to the real goal.
    approach: Vec<Board>,
}

impl TileNetwork {
    /// A heuristic for any goal, on a board that fits inside the network's size. It may overestimate.
    pub fn guide(&self, puzzle: &Puzzle) -> Result<NetworkGuide<'_>, Error> {
        let (frame, cells) = (self.size, self.size.cells());
        let laid = puzzle
            .lay_in(frame)
            .ok_or(Error::OtherSize { trained: frame, board: puzzle.size() })?;
        let (mut aim, mut approach) = (puzzle.goal(), vec![puzzle.goal()]);
        while laid[aim.blank()] > 0 {
            puzzle.successors(&aim.clone(), None, |_, next| {
                aim = std::cmp::min_by_key(aim, next, |board| laid[board.blank()]);
            });
            approach.insert(0, aim);
        }
        let (mut tile_rows, mut cell_rows) = ([0; 32], [0; 32]);
        let (mut homes, mut places) = ([[0; 32]; 2], [[0; 32]; 2]);
        for (cell, tile) in aim.tiles().map(usize::from).enumerate() {
            let (row, column) = puzzle.size().place(cell);
            (tile_rows[tile], cell_rows[cell]) = ((laid[cell] * cells) as u16, laid[cell] as u16);
            for (axis, place) in [row as u8, column as u8].into_iter().enumerate() {
                (homes[axis][tile], places[axis][cell]) = (place, place);
            }
        }
        // The frame's cells outside the board hold tiles that are always home.
        let mut sums = Row([0; SUMS]);
        for row in self.rows.iter().step_by(cells + 1) {
            sums.0.iter_mut().zip(row.0).for_each(|(sum, weight)| *sum = sum.wrapping_add(weight));
        }
        let layout = Arc::new(Layout { tile_rows, cell_rows, homes, places, approach });
        Ok(NetworkGuide { network: self, layout, level: Level::new(), tiles: aim.to_array(), sums })
    }
}

impl NetworkGuide<'_> {
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, boards: &[Board], estimates: &mut [f32]) {
        const BATCH: usize = 4 * GROUP;
        let (rows, layout) = (&self.network.rows[..], &*self.layout);
        let row = |tiles: &[u8; 32], cells: u64| {
            let cell = cells.trailing_zeros() as usize & 31;
            &rows[usize::from(
                layout.tile_rows[usize::from(tiles[cell] & 31)] + layout.cell_rows[cell],
            )]
        };
        let (mut units, mut tiles) = ([Units([0; UNITS]); BATCH], [[0; 32]; BATCH]);
        for (boards, estimates) in boards.chunks(BATCH).zip(estimates.chunks_mut(BATCH)) {
            for (tiles, board) in tiles.iter_mut().zip(boards) {
                *tiles = board.to_array();
            }
            let (mut sums, mut before) = (Sums::load(simd, &self.sums), &self.tiles);
            for ((after, units), estimate) in tiles.iter().zip(&mut units).zip(&mut *estimates) {
                let (old, new) = (u8x32::from_slice(simd, before), u8x32::from_slice(simd, after));
                let changed = old.simd_ne(new);
                let mut left = (changed & old.simd_ne(0)).to_bitmask();
                let mut came = (changed & new.simd_ne(0)).to_bitmask();
                while left != 0 {
                    sums.replace(simd, row(before, left), row(after, came));
                    (left, came) = (left & (left - 1), came & came.wrapping_sub(1));
                }
                sums.activate(simd, units);
                *estimate = layout.manhattan(simd, new).into();
                before = after;
            }
            self.tiles = *before;
            sums.store(&mut self.sums);
            for (estimates, units) in estimates.chunks_mut(GROUP).zip(units.as_chunks().0) {
                for (estimate, missed) in
                    estimates.iter_mut().zip(self.network.head.run(simd, units))
                {
                    *estimate += missed.max(0.0);
                }
            }
        }
    }
}

impl Layout {
    #[inline(always)]
    fn manhattan<S: Simd>(&self, simd: S, tiles: u8x32<S>) -> u8 {
        let mut steps = u8x32::splat(simd, 0);
        for (homes, places) in self.homes.iter().zip(&self.places) {
            let home = u8x32::from_slice(simd, homes).swizzle_dyn(tiles);
            let place = u8x32::from_slice(simd, places);
            steps += home.max(place) - home.min(place);
        }
        tiles.simd_ne(0).select(steps, u8x32::splat(simd, 0)).reduce_sum()
    }
}

impl Heuristic<Puzzle> for NetworkGuide<'_> {
    fn estimate(&mut self, board: &Board) -> f32 {
        let mut estimate = [0.0];
        self.estimate_all(&[*board], &mut estimate);
        estimate[0]
    }

    fn estimate_all(&mut self, boards: &[Board], estimates: &mut [f32]) {
        if boards.iter().any(|board| board.size() != self.layout.approach[0].size()) {
            return estimates.fill(0.0);
        }
        dispatch!(self.level, simd => self.run(simd, boards, estimates));
        let approach = &self.layout.approach;
        for (board, estimate) in boards.iter().zip(estimates) {
            let on_approach = approach.iter().rev().position(|step| step == board);
            *estimate =
                on_approach.map_or(*estimate + (approach.len() - 1) as f32, |left| left as f32);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::{HIDDEN, ONE};
    use super::*;

    /// The estimate from nothing, one number at a time.
    fn plain(network: &TileNetwork, puzzle: &Puzzle, board: &Board) -> f32 {
        let (head, cells) = (&network.head, network.size.cells());
        let sum = |lane: usize| {
            let weight =
                |(cell, tile): (usize, u8)| network.rows[usize::from(tile) * cells + cell].0[lane];
            i32::from(
                board.tiles().enumerate().map(weight).fold(0, i16::wrapping_add).clamp(0, ONE),
            )
        };
        let units: Vec<i32> =
            (0..UNITS).map(|unit| (sum(unit) * sum(unit + UNITS)) >> 16).collect();
        let second = |output: usize| {
            let term =
                |unit: usize| units[unit] * i32::from(head.second[unit / 4][4 * output + unit % 4]);
            ((0..UNITS).map(term).sum::<i32>() as f32 * head.scales[output]
                + head.second_biases[output])
                .max(0.0)
        };
        let second: Vec<f32> = (0..HIDDEN).map(second).collect();
        let third = |output: usize| {
            let sum: f32 = (0..HIDDEN).map(|unit| second[unit] * head.third[unit][output]).sum();
            (sum + head.third_biases[output]).max(0.0) * head.last[output]
        };
        puzzle.manhattan(board) as f32
            + ((0..HIDDEN).map(third).sum::<f32>() + head.last_bias).max(0.0)
    }

    fn levels() -> Vec<Level> {
        let mut levels = vec![Level::baseline(), Level::new()];
        #[cfg(target_arch = "x86_64")]
        levels.extend(
            [Level::new().as_sse4_2().map(Level::Sse4_2), Level::new().as_avx2().map(Level::Avx2)]
                .into_iter()
                .flatten(),
        );
        levels.dedup_by_key(|level| std::mem::discriminant(level));
        levels
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(32))]

        #[test]
        fn every_vector_path_agrees_with_the_plain_sum(seed: u64, size in "4x4|5x5", count in 1..40usize) {
            let (puzzle, mut rng) = (Puzzle::new(Board::blank_first(size.parse().unwrap())), crate::stream(seed, 0));
            let network = TileNetwork::shipped(puzzle.size());
            let mut boards = Vec::new();
            for _ in 0..count {
                puzzle.successors(&puzzle.random_board(&mut rng), None, |_, child| boards.push(child));
            }
            let estimates = |level| {
                let mut estimates = vec![0.0; boards.len()];
                NetworkGuide { level, ..network.guide(&puzzle).unwrap() }.estimate_all(&boards, &mut estimates);
                estimates
            };
            let portable = estimates(Level::baseline());
            prop_assert!(levels().into_iter().all(|level| estimates(level) == portable));
            for (board, estimate) in boards.iter().zip(portable) {
                prop_assert!((estimate - plain(network, &puzzle, board)).abs() < 1e-3);
            }
        }
    }
}
