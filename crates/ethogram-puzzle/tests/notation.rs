//! Boards as people type them.

use ethogram_puzzle::{Board, Puzzle, read_boards};

#[test]
fn every_usual_spelling_is_the_same_board() {
    let goal = Board::blank_last("3x3".parse().unwrap());
    for text in [
        "1 2 3 4 5 6 7 8 0",
        "1,2,3,4,5,6,7,8,_",
        "1 2 3 / 4 5 6 / 7 8 _",
        "1 2 3\r\n4 5 6\r\n7 8 0\r\n",
        "123456780",
        "123/456/78_",
        "[[1, 2, 3], [4, 5, 6], [7, 8, 0]]",
        "1;2;3;4;5;6;7;8;0",
        "1/2/3/4/5/6/7/8/0",
    ] {
        assert_eq!(text.parse(), Ok(goal), "{text}");
    }
    assert_eq!(format!("{goal:#}").parse(), Ok(goal));
    assert_eq!("1 2 3 / 4 5 0".parse::<Board>().unwrap().size().to_string(), "3x2");
}

#[test]
fn faults_are_named() {
    for (text, cause) in [
        ("1 2 3 4 5 6 7 7 0", "tile 7 is repeated, and tile 8 is missing"),
        ("1 2 3 4 5 6 7 8 9", "no tile 9, and the blank"),
        ("1 2 3 4 5 6 7 0", "8 cells"),
        ("1 2 3 / 4 5 / 6 7 0", "row 2 has 2 cells"),
        ("1 2 x 0", "\"x\" is not a tile"),
        ("", "0 cells"),
    ] {
        let error = text.parse::<Board>().unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn an_unsolvable_board_is_told_of_the_other_goal() {
    let refusal = |size: &str, board| {
        Puzzle::new(Board::blank_last(size.parse().unwrap())).check(&board).unwrap_err().to_string()
    };
    assert!(
        refusal("4x4", Board::blank_first("4x4".parse().unwrap())).contains("one, blank-first")
    );
    assert!(!refusal("3x3", "2 1 3 4 5 6 7 8 0".parse().unwrap()).contains("blank-"));
}

#[test]
fn a_file_keeps_its_good_boards() {
    let entries = read_boards(
        "# mine\n1 2 3 4 5 6 7 0 8 1\n1 2 3\n1 2 3 0\n1 2 0 3\n\n1 2 3\n4 5 6\n7 8 0\n\n",
        None,
    );
    let found: Vec<_> =
        entries.iter().map(|entry| (entry.line, entry.board.is_ok(), entry.distance)).collect();
    assert_eq!(
        found,
        [(2, true, Some(1)), (3, false, None), (4, true, None), (5, true, None), (7, true, None)]
    );
}

#[test]
fn a_distance_is_never_taken_for_a_tile_nor_a_tile_for_a_distance() {
    let first = |text| read_boards(text, None).remove(0);
    assert!(first("1 2 3 4 5/6 7 0 8 8").board.unwrap_err().to_string().contains("repeated"));
    assert!(
        first("2 3 6 4 1 5 7 0 8\n0.1 seconds elapsed.")
            .board
            .unwrap_err()
            .to_string()
            .contains("no square board")
    );
    assert_eq!(first("1 2 3/4 0 5 1").distance, Some(1));
    assert!(first("1 2 3\n# middle\n4 5 6\n7 0 8").board.is_ok());
}
