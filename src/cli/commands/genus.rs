use rownim::answers::HeapGenera;

use super::super::arguments::Resources;
use super::arguments::whole;
use super::subject::GameArgument;
use super::{Console, Exit, Result};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// A symbol for each heap
    Text,
    /// heap,symbol,nim_value,misere_values,nim_genus
    Csv,
}

/// List the genus symbol of each heap, such as 4^146
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  rownim genus kayles --to 30\n  rownim genus dawsons-kayles --to 100 --json")]
pub(crate) struct Args {
    #[command(flatten)]
    game: GameArgument,
    /// The last heap
    #[arg(long, value_name = "N", value_parser = whole::<u32>)]
    to: u32,
    /// The form of the list
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    resources: Resources,

    /// Report as JSON
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

impl Args {
    pub(super) fn run(self, console: &mut Console) -> Result {
        let genera = HeapGenera::new(&self.game.open()?.game(), self.to, &self.resources.control(console))?;
        match self.format {
            Format::Text => console.report(&genera, self.json)?,
            Format::Csv => console.print(|out| genera.write_csv(out))?,
        }
        Ok(Exit::Success)
    }
}
