//! Searches and solvability against breadth-first search.

use std::ops::ControlFlow;
use std::sync::LazyLock;
use std::time::Duration;

use ethogram_puzzle::{
    AStar, Board, Budget, Distances, Manhattan, Outcome, Progress, Puzzle, Size, Slide, Stop,
    ida_star,
};
use proptest::prelude::*;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

fn usual(size: &str) -> Puzzle {
    Puzzle::new(Board::blank_last(size.parse().unwrap()))
}

static EIGHT: LazyLock<(Puzzle, Distances)> =
    LazyLock::new(|| (usual("3x3"), Distances::new(&usual("3x3")).unwrap()));

fn shuffled(size: Size, rng: &mut ChaCha8Rng) -> Board {
    let mut tiles: Vec<u8> = Board::blank_first(size).tiles().collect();
    tiles.shuffle(rng);
    Board::new(size, &tiles).unwrap()
}

/// The length of a solution, once its moves have been replayed to the goal.
fn replayed(puzzle: &Puzzle, board: Board, outcome: Outcome<Slide>) -> Option<u8> {
    let moves = outcome.moves.ok()?;
    (moves.iter().try_fold(board, |board, slide| board.slide(slide.tile))? == puzzle.goal())
        .then_some(moves.len() as u8)
}

#[test]
fn the_eight_puzzle_has_its_known_depths() {
    let distances = &EIGHT.1;
    let all: Vec<u8> = distances.boards().iter().filter_map(|board| distances.get(board)).collect();
    assert_eq!((all.len(), all.last()), (181_440, Some(&31)));
    let mean = all.iter().map(|&depth| f64::from(depth)).sum::<f64>() / all.len() as f64;
    assert!((mean - 21.97).abs() < 0.005);
    // The paper's two sample lines. It prints 16 for the second, which has the wrong parity.
    assert_eq!(distances.get(&"6 4 2 7 0 8 3 1 5".parse().unwrap()), Some(18));
    assert_eq!(distances.get(&"4 5 6 3 1 8 7 0 2".parse().unwrap()), Some(17));
}

proptest! {
    #[test]
    fn both_searches_are_optimal(index in 0..181_440usize) {
        let (puzzle, distances) = &*EIGHT;
        let (board, budget) = (distances.boards()[index], Budget::default());
        for outcome in [AStar::default().solve(puzzle, &mut Manhattan(puzzle), board, &budget), ida_star(puzzle, &mut Manhattan(puzzle), board, &budget)] {
            prop_assert!(outcome.optimal);
            prop_assert_eq!(replayed(puzzle, board, outcome), distances.get(&board));
        }
    }

    #[test]
    fn a_star_is_optimal_under_an_inconsistent_heuristic(index in 0..50_000usize, salt: u64) {
        let (puzzle, distances) = &*EIGHT;
        let mut erratic = |board: &Board| {
            let noise = board.tiles().fold(salt, |sum, tile| (sum ^ u64::from(tile)).wrapping_mul(0x9e37_79b9_7f4a_7c15)) >> 60;
            f32::from(distances.get(board).unwrap()) * (noise as f32 / 8.0).min(1.0)
        };
        let board = distances.boards()[index];
        let outcome = AStar::default().solve(puzzle, &mut erratic, board, &Budget::default());
        prop_assert!(!outcome.optimal, "a closure is not known to be admissible");
        prop_assert_eq!(replayed(puzzle, board, outcome), distances.get(&board));
    }
}

#[test]
fn solvability_and_symmetry_agree_with_breadth_first_search_for_any_goal() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for size in ["2x2", "2x3", "3x2", "3x2", "4x2", "2x4", "3x3", "3x3"] {
        let puzzle = Puzzle::new(shuffled(size.parse().unwrap(), &mut rng));
        let (distances, mut search) = (Distances::new(&puzzle).unwrap(), AStar::default());
        for _ in 0..100 {
            let board = shuffled(puzzle.size(), &mut rng);
            let distance = distances.get(&board);
            assert_eq!(puzzle.check(&board).is_ok(), distance.is_some(), "{size}: {board}");
            assert!(puzzle.symmetric(&board).all(|image| distances.get(&image) == distance));
            if distance.is_some() || puzzle.size().cells() < 8 {
                assert_eq!(
                    replayed(
                        &puzzle,
                        board,
                        search.solve(&puzzle, &mut Manhattan(&puzzle), board, &Budget::default())
                    ),
                    distance
                );
            }
        }
    }
}

#[test]
fn each_budget_stops_a_search_with_its_reason() {
    let puzzle = usual("5x5");
    let board = puzzle.random_board(&mut ChaCha8Rng::seed_from_u64(1));
    let plenty = Budget::default();
    let stop = |_: &str| ControlFlow::Break(());
    for (budget, reason) in [
        (Budget { expansions: Some(1000), ..plenty }, Stop::Expansions),
        (Budget { time: Some(Duration::ZERO), ..plenty }, Stop::Time),
        (Budget { memory: 0, ..plenty }, Stop::Memory),
        (Budget { progress: Progress::new(&stop), ..plenty }, Stop::Cancelled),
    ] {
        for outcome in [
            AStar::default().solve(&puzzle, &mut Manhattan(&puzzle), board, &budget),
            ida_star(&puzzle, &mut Manhattan(&puzzle), board, &budget),
        ] {
            assert_eq!((outcome.moves, outcome.optimal), (Err(reason), false));
        }
    }
}

#[test]
fn the_largest_board_is_solved() {
    let puzzle = usual("5x5");
    let board = puzzle.scramble(24, &mut ChaCha8Rng::seed_from_u64(1));
    let outcome = ida_star(&puzzle, &mut Manhattan(&puzzle), board, &Budget::default());
    assert!(replayed(&puzzle, board, outcome).is_some_and(|length| length <= 24));
}

#[test]
fn a_board_or_tile_of_another_puzzle_has_no_images_and_no_home() {
    let puzzle = usual("3x3");
    for other in ["2x2", "5x5"] {
        assert_eq!(puzzle.symmetric(&usual(other).goal()).count(), 0);
    }
    assert_eq!([0, 8, 9, 255].map(|tile| puzzle.home(tile)), [Some(8), Some(7), None, None]);
}
