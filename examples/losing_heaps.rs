//! Builds a folded table of Dawson's Kayles, and lists the single heaps that lose.

use rownim::{Build, Position};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let table = Build::new("0.07".parse()?, 110).folded(true).path(folder.path().join("dawson.rnf")).run()?;
    for heap in 1..=110 {
        if !table.outcome(&Position::new([heap])?)?.is_win() {
            println!("{heap}");
        }
    }
    Ok(())
}
