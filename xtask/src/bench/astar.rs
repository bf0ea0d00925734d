//! Our A* beside the `pathfinding` crate's, on one thread.

use std::time::Instant;

use anyhow::{Result, ensure};
use ethogram::puzzle::{AStar, Board, Budget, Manhattan, Puzzle, Size};
use rand::SeedableRng;

pub(super) fn astar() -> Result<()> {
    const ROUNDS: usize = 9;
    let (puzzle, mut rng) = (
        Puzzle::new(Board::blank_last(Size::new(3, 3)?)),
        rand_chacha::ChaCha8Rng::seed_from_u64(0),
    );
    let boards: Vec<Board> = (0..1000).map(|_| puzzle.random_board(&mut rng)).collect();
    let mut search = AStar::default();
    let mut ours = |board: &Board| {
        search
            .solve(&puzzle, &mut Manhattan(&puzzle), *board, &Budget::default())
            .moves
            .ok()
            .map(|moves| moves.len())
    };
    let timed = |solve: &mut dyn FnMut(&Board) -> Option<usize>| {
        let began = Instant::now();
        (boards.iter().map(solve).collect::<Vec<_>>(), began.elapsed().as_secs_f64())
    };
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let ((their_lengths, theirs), (lengths, ours)) = (timed(&mut peer), timed(&mut ours));
        ensure!(lengths == their_lengths, "the two searches disagree");
        rounds.push((theirs / ours, ours, theirs));
    }
    rounds.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (ratio, ours, theirs) = rounds[ROUNDS / 2];
    println!(
        "A* on 1,000 random 3x3 boards: ours {ours:.3} s, pathfinding {theirs:.3} s, {ratio:.1} times as fast (median of {ROUNDS})"
    );
    Ok(())
}

/// As a careful user of that crate would write it: small states, tables, and no allocation.
fn peer(board: &Board) -> Option<usize> {
    type State = ([u8; 9], u8);
    const BESIDE: [&[u8]; 9] = [
        &[1, 3],
        &[0, 2, 4],
        &[1, 5],
        &[0, 4, 6],
        &[1, 3, 5, 7],
        &[2, 4, 8],
        &[3, 7],
        &[4, 6, 8],
        &[5, 7],
    ];
    let steps: [[u8; 9]; 9] = std::array::from_fn(|tile| {
        std::array::from_fn(|cell| {
            tile.checked_sub(1).map_or(0, |home| {
                ((cell / 3).abs_diff(home / 3) + (cell % 3).abs_diff(home % 3)) as u8
            })
        })
    });
    let successors = |&(tiles, blank): &State| {
        BESIDE[usize::from(blank)].iter().map(move |&cell| {
            let mut moved = tiles;
            moved.swap(blank.into(), cell.into());
            ((moved, cell), 1u8)
        })
    };
    let manhattan = |(tiles, _): &State| {
        tiles.iter().enumerate().map(|(cell, &tile)| steps[usize::from(tile)][cell]).sum::<u8>()
    };
    let start = (board.tiles().collect::<Vec<_>>().try_into().ok()?, board.blank() as u8);
    pathfinding::prelude::astar(&start, successors, manhattan, |(tiles, _)| {
        *tiles == [1, 2, 3, 4, 5, 6, 7, 8, 0]
    })
    .map(|(_, cost)| cost.into())
}
