//! Lists the winning moves of a position, from exact rules found on the spot.
//!
//!     cargo run --example best_move -- kayles 100+23+7

use rownim::{Position, Solve};

fn main() -> rownim::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let game = arguments.next().unwrap_or("kayles".into()).parse()?;
    let position: Position = arguments.next().unwrap_or("100+23+7".into()).parse()?;

    let rules = Solve::new(game).max_heap(position.max_heap().clamp(1, 10_000)).run()?;
    println!("{position} is a {} in misère {}", rules.outcome(&position)?, rules.game());
    for step in rules.winning_moves(&position)? {
        println!("{step} leaves {}", position.after(&step).unwrap_or_default());
    }
    Ok(())
}
