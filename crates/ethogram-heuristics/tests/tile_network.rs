//! The shipped networks, their file and their training.

use ethogram_heuristics::Error;
use ethogram_heuristics::tiles::{TileNetwork, Training};
use ethogram_puzzle::{Beam, Board, Budget, Puzzle, Size, TableSize, Tables};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

fn size(text: &str) -> Size {
    text.parse().unwrap()
}

fn solve(puzzle: &Puzzle, board: Board, width: usize) -> usize {
    let guide = TileNetwork::shipped(puzzle.size()).guide(puzzle).unwrap();
    let moves =
        Beam::default().solve(puzzle, &guide, board, width, &Budget::default()).moves.unwrap();
    assert_eq!(
        moves.iter().try_fold(board, |board, slide| board.slide(slide.tile)),
        Some(puzzle.goal())
    );
    moves.len()
}

#[test]
fn a_narrow_beam_comes_close_to_the_fewest_moves_for_any_goal() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for goal in
        ["1 2 3 4/5 6 7 8/9 10 11 12/13 14 15 0", "1 2 3/8 0 4/7 6 5", "3 1 0 2/4 5 6 7/8 9 11 10"]
    {
        let puzzle = Puzzle::new(goal.parse().unwrap());
        let tables = Tables::build(&puzzle, TableSize::Small, None).unwrap();
        let excess = |board| {
            solve(&puzzle, board, 300)
                - tables.solve(&board, &Budget::default()).moves.unwrap().len()
        };
        let excess: usize = (0..10).map(|_| excess(puzzle.scramble(60, &mut rng))).sum();
        assert!(excess <= 6, "{excess} moves too many for {goal}");
    }
}

#[test]
fn boards_past_the_tables_are_solved() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for size in ["5x5", "4x5", "5x4"].map(size) {
        let puzzle = Puzzle::new(Puzzle::new(Board::blank_last(size)).random_board(&mut rng));
        let board = puzzle.random_board(&mut rng);
        assert!(solve(&puzzle, board, 100) < puzzle.manhattan(&board) as usize + 45);
    }
    let too_large = Puzzle::new(Board::blank_last(size("5x2")));
    assert!(TileNetwork::shipped(size("4x4")).guide(&too_large).is_err());
}

#[test]
fn a_weight_file_reads_back_and_any_damage_is_refused() {
    let network = TileNetwork::shipped(size("4x4"));
    let file = network.to_bytes();
    assert_eq!(TileNetwork::from_bytes(&file).as_ref(), Ok(network));
    for place in (0..40).chain((40..file.len()).step_by(9973)).chain([file.len() - 1]) {
        let mut flipped = file.clone();
        flipped[place] ^= 2;
        for damaged in [&flipped[..], &file[..place]] {
            std::assert_matches!(
                TileNetwork::from_bytes(damaged),
                Err(Error::Damaged { .. } | Error::Version { .. })
            );
        }
    }
}

#[test]
fn a_resumed_run_goes_on_as_if_it_never_stopped() {
    let start = || Training::new(size("2x2"), 33, 7);
    let (mut whole, mut resumed) = (start(), start());
    whole.advance().unwrap();
    let checkpoint = whole.checkpoint();
    resumed.resume(&checkpoint).unwrap();
    whole.advance().unwrap();
    rayon::ThreadPoolBuilder::new()
        .num_threads(3)
        .build()
        .unwrap()
        .install(|| resumed.advance())
        .unwrap();
    assert!(resumed.is_finished() && resumed.network() == whole.network());
    assert!(start().resume(&checkpoint[..checkpoint.len() / 2]).is_err());
    let other = Training::new(size("2x2"), 33, 8).resume(&checkpoint).unwrap_err();
    assert!(other.to_string().contains("seed 7"));
}
