use std::ops::RangeInclusive;
use std::path::PathBuf;

use rownim::Table;
use rownim::build::join_parts;
use rownim::tables::Subject;

use super::{Console, Exit, Result};

/// Check the files written by `build --part`, and commit them to their table
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  rownim build --total 100 -o t.rnt --part 1/2\n  rownim build --total 100 -o t.rnt --part 2/2\n  rownim join t.rnt"
)]
pub(crate) struct Args {
    /// The flat table that the parts extend
    table: PathBuf,
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, console: &mut Console) -> Result {
        // The name of a game is refused here, as in every command that needs a table.
        Subject::open_table(&self.table)?;
        console.stop_gently();
        match join_parts(&self.table, &console.control)?.map(RangeInclusive::into_inner) {
            None => console.note("there are no parts to join"),
            Some((first, last)) if first == last => console.note(format_args!("joined layer {last}")),
            Some((first, last)) => console.note(format_args!("joined layers {first} to {last}")),
        }
        console.report(&Table::open(&self.table)?.summary()?, self.json)?;
        Ok(Exit::Success)
    }
}
