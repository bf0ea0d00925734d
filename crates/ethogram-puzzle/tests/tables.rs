//! The tables and their search, against breadth-first search and plain IDA*.

use std::ops::ControlFlow;
use std::time::Duration;

use ethogram_puzzle::{
    Board, Budget, Cancelled, Distances, Error, Manhattan, Progress, Puzzle, Size, Slide, Stop,
    TableSize, Tables, ida_star,
};
use proptest::prelude::*;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

fn any_goal(size: &str, rng: &mut ChaCha8Rng) -> Puzzle {
    let size: Size = size.parse().unwrap();
    let mut tiles: Vec<u8> = (0..size.cells() as u8).collect();
    tiles.shuffle(rng);
    Puzzle::new(Board::new(size, &tiles).unwrap())
}

/// The length of the tables' solution, once it is replayed.
fn solved(tables: &Tables, board: Board) -> usize {
    let outcome = tables.solve(&board, &Budget::default());
    let moves: Vec<Slide> = outcome.moves.unwrap();
    let end = moves.iter().fold(board, |board, slide| board.slide(slide.tile).unwrap());
    assert!(outcome.optimal && end == tables.puzzle().goal());
    moves.len()
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn small_puzzles_are_solved_in_the_fewest_moves(seed: u64, size in "2x[234]|3x[23]|4x2") {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let puzzle = any_goal(&size, &mut rng);
        let (tables, exact) = (Tables::build(&puzzle, TableSize::Small, None).unwrap(), Distances::new(&puzzle).unwrap());
        let deepest = exact.boards().last().copied();
        for board in (0..40).map(|_| puzzle.random_board(&mut rng)).chain(deepest).chain([puzzle.goal()]) {
            let (distance, bound) = (exact.get(&board).unwrap(), tables.lower_bound(&board));
            prop_assert_eq!(solved(&tables, board), usize::from(distance));
            prop_assert!((puzzle.manhattan(&board)..=distance.into()).contains(&bound));
            prop_assert_eq!(bound % 2, u32::from(distance) % 2);
        }
    }
}

#[test]
fn larger_puzzles_agree_with_plain_ida_star() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for size in ["5x2", "3x4", "4x3", "5x3", "4x4"] {
        let puzzle = any_goal(size, &mut rng);
        let tables = Tables::build(&puzzle, TableSize::Small, None).unwrap();
        for board in (0..8).map(|_| puzzle.scramble(40, &mut rng)) {
            let plain = ida_star(&puzzle, &mut Manhattan(&puzzle), board, &Budget::default());
            assert_eq!(
                solved(&tables, board),
                plain.moves.unwrap().len(),
                "{board} to {}",
                puzzle.goal()
            );
        }
    }
}

#[test]
fn a_far_board_of_the_fifteen_puzzle_keeps_its_budget_and_its_node_count() {
    let puzzle = Puzzle::new(Board::blank_last("4x4".parse().unwrap()));
    let tables = Tables::build(&puzzle, TableSize::Small, None).unwrap();
    let board = puzzle.random_board(&mut ChaCha8Rng::seed_from_u64(2));
    // The count guards the pruning: losing some would still give right answers.
    assert_eq!(
        (solved(&tables, board), tables.solve(&board, &Budget::default()).expanded),
        (55, 245_902)
    );
    let hurried = Budget { time: Some(Duration::ZERO), ..Budget::default() };
    assert_eq!(tables.solve(&board, &hurried).moves, Err(Stop::Time));
    let unsolvable = Board::blank_first(puzzle.size());
    assert_eq!(tables.solve(&unsolvable, &Budget::default()).moves, Err(Stop::Exhausted));
}

#[test]
fn a_file_serves_mirrored_goals_and_any_damage_is_refused() {
    let [first, last, turned] = ["0 1 2/3 4 5", "1 2 3/4 5 0", "3 0/1 2/4 5"]
        .map(|goal| Puzzle::new(goal.parse().unwrap()));
    let mut file = Vec::new();
    Tables::build(&first, TableSize::Large, None).unwrap().write(&mut file).unwrap();
    for puzzle in [&last, &turned] {
        assert_eq!(
            Tables::file_name(puzzle, TableSize::Large),
            Tables::file_name(&first, TableSize::Large)
        );
        let (tables, exact) = (
            Tables::read(puzzle, TableSize::Large, &file[..]).unwrap(),
            Distances::new(puzzle).unwrap(),
        );
        assert!(
            exact
                .boards()
                .iter()
                .all(|&board| exact.get(&board) == Some(solved(&tables, board) as u8))
        );
    }
    let refused = |puzzle, bytes: &[u8]| {
        matches!(Tables::read(puzzle, TableSize::Large, bytes), Err(Error::DamagedTables(_)))
    };
    for place in (0..file.len()).step_by(7) {
        let mut flipped = file.clone();
        flipped[place] ^= 4;
        assert!(refused(&first, &flipped) && refused(&first, &file[..place]));
    }
    assert!(refused(&Puzzle::new("1 0 2/3 4 5".parse().unwrap()), &file));
}

#[test]
fn building_can_be_cancelled_and_stops_at_sixteen_cells() {
    let build = |size: &str| {
        let puzzle = Puzzle::new(Board::blank_last(size.parse().unwrap()));
        Tables::build(&puzzle, TableSize::Small, Progress::new(&|_| ControlFlow::Break(())))
            .map(drop)
    };
    assert_eq!(build("3x3"), Err(Error::Cancelled(Cancelled)));
    std::assert_matches!(build("5x4"), Err(Error::TooLarge { .. }));
}
