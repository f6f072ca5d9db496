use rownim::answers::NimValues;

use super::super::arguments::Resources;
use super::arguments::whole;
use super::subject::GameArgument;
use super::{Console, Exit, Result};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// The period, and the first 1,000 values
    Text,
    /// heap,value
    Csv,
    /// An OEIS b-file
    Bfile,
}

/// List the nim value of each heap, and their period
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  rownim nim-values kayles --to 200\n  rownim nim-values 0.07 --from 1 --to 1000000 --format bfile"
)]
pub(crate) struct Args {
    #[command(flatten)]
    game: GameArgument,
    /// The first heap to list. The OEIS often starts at 1
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = whole::<u32>)]
    from: u32,
    /// The last heap
    #[arg(long, value_name = "N", value_parser = whole::<u32>)]
    to: u32,
    /// The form of the list
    #[arg(long, default_value = "text")]
    format: Format,
    /// The values of normal play (the default)
    #[arg(long, conflicts_with = "misere")]
    normal: bool,
    /// The misère nim value of each heap alone, which is 0 where it loses
    #[arg(long)]
    misere: bool,
    #[command(flatten)]
    resources: Resources,
    /// Report as JSON
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

impl Args {
    pub(super) fn run(self, console: &mut Console) -> Result {
        let compute = if self.misere { NimValues::misere } else { NimValues::new };
        let game = self.game.open()?.game();
        let values = compute(&game, self.to, &self.resources.control(console))?.starting_at(self.from)?;
        match self.format {
            Format::Text => console.report(&values, self.json)?,
            Format::Csv => console.print(|out| values.write_csv(out))?,
            Format::Bfile => console.print(|out| values.write_bfile(out))?,
        }
        console.flush()?;
        if self.format != Format::Text && !console.is_closed() {
            console.note(format_args!("{}, {} play. {}", game.full_label(), values.play(), values.period_text()));
        }
        Ok(Exit::Success)
    }
}
