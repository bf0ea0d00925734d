//! What the learners see of a board.

use ethogram_puzzle::{Board, Puzzle};

/// The paper's section 3.3: each cell's tile, divided by the number of cells.
pub(super) fn scaled_tiles(board: &Board, features: &mut Vec<f32>) {
    features.clear();
    features.extend(board.tiles().map(|tile| f32::from(tile) / board.size().cells() as f32));
}

/// How many of the first features are the tiles' rows and columns. On those, the Manhattan metric
/// is the steps that the tiles would have to take, so the nearest neighbors are a few moves away.
pub(super) fn coordinates(puzzle: &Puzzle) -> usize {
    2 * (puzzle.size().cells() - 1)
}

type Place = (i8, i8);

/// Which tile is in which cell, and how the tiles stand to each other and to the blank, which is
/// what the Manhattan distance leaves out. No feature looks ahead.
pub(super) fn placements_and_relations(puzzle: &Puzzle, board: &Board, features: &mut Vec<f32>) {
    let (size, cells) = (puzzle.size(), puzzle.size().cells());
    let place = |cell: usize| (size.place(cell).0 as i8, size.place(cell).1 as i8);
    features.clear();
    features.resize(coordinates(puzzle) + cells * cells, 0.0);
    // For each tile, where it is and where it belongs.
    let mut tiles = [((0, 0), (0, 0)); 32];
    for (cell, tile) in board.tiles().enumerate() {
        features[coordinates(puzzle) + usize::from(tile) * cells + cell] = 1.0;
        if let Some(index) = usize::from(tile).checked_sub(1) {
            (features[2 * index], features[2 * index + 1]) =
                (f32::from(place(cell).0) / 4.0, f32::from(place(cell).1) / 4.0);
        }
        tiles[usize::from(tile)] = (place(cell), place(puzzle.home(tile).unwrap_or(cell)));
    }
    let (blank, tiles) = (tiles[0].0, &tiles[1..cells]);

    // Two tiles in their own row or column, but in the wrong order, must get past each other.
    let (mut row_conflicts, mut column_conflicts, mut kept_together) =
        ([0.0; 5], [0.0; 5], [0.0; 2]);
    for (index, &(a, a_home)) in tiles.iter().enumerate() {
        for &(b, b_home) in &tiles[..index] {
            if [b.0, a_home.0, b_home.0] == [a.0; 3] && (a.1 < b.1) != (a_home.1 < b_home.1) {
                row_conflicts[a.0 as usize] += 1.0;
            }
            if [b.1, a_home.1, b_home.1] == [a.1; 3] && (a.0 < b.0) != (a_home.0 < b_home.0) {
                column_conflicts[a.1 as usize] += 1.0;
            }
            // Neighbors in the goal travel cheaply as a train, if they go round the same way.
            if steps(a_home, b_home) == 1 {
                let center = (size.height() as i8 - 1, size.width() as i8 - 1);
                let turn = |a: Place, b: Place| {
                    ((2 * a.0 - center.0) * (2 * b.1 - center.1)
                        - (2 * a.1 - center.1) * (2 * b.0 - center.0))
                        .signum()
                };
                let (beside, same_way) = (steps(a, b) == 1, turn(a, b) * turn(a_home, b_home));
                features.extend([
                    f32::from(beside && same_way >= 0),
                    f32::from(beside && same_way < 0),
                    f32::from(same_way) / 2.0,
                ]);
                kept_together[usize::from(same_way < 0)] += f32::from(beside) / 2.0;
            }
        }
    }
    features.extend(
        row_conflicts[..size.height()]
            .iter()
            .chain(&column_conflicts[..size.width()])
            .chain(&kept_together),
    );

    let drawn_to_blank = |&&(at, home): &&(Place, Place)| {
        steps(at, blank) == 1 && steps(blank, home) < steps(at, home)
    };
    let drawn = tiles.iter().filter(drawn_to_blank).count();
    features.extend([0, 1, 2].map(|count| f32::from(drawn == count)));
    for distance in 0..4 {
        features.push(
            tiles.iter().filter(|&&(at, home)| steps(at, home) == distance).count() as f32 / 3.0,
        );
    }
    let swapped = |&&(at, home): &&(Place, Place)| at < home && tiles.contains(&(home, at));
    features.push(tiles.iter().filter(swapped).count() as f32);
    features.push(puzzle.manhattan(board) as f32 / cells as f32);
}

fn steps(a: Place, b: Place) -> i8 {
    (a.0 - b.0).abs() + (a.1 - b.1).abs()
}
