//! Solves a board step by step: `cargo run --example solve -- "1 2 3 / _ 4 6 / 7 5 8"`.

use ethogram_puzzle::{Board, Budget, Manhattan, Puzzle, ida_star};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut board: Board =
        std::env::args().nth(1).as_deref().unwrap_or("1 2 3 / _ 4 6 / 7 5 8").parse()?;
    let puzzle = Puzzle::new(Board::blank_last(board.size()));
    puzzle.check(&board)?;
    println!("{board:#}");
    for slide in ida_star(&puzzle, &mut Manhattan(&puzzle), board, &Budget::default()).moves? {
        board = board.slide(slide.tile).ok_or("not a legal move")?;
        println!("\nslide {}\n{board:#}", slide.tile);
    }
    Ok(())
}
