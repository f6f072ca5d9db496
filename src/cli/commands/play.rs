use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use rownim::answers::Prober;
use rownim::explain::{Match, Player};
use rownim::input::Lines;
use rownim::tables::Subject;
use rownim::{ErrorKind, Position, Table};

use super::subject::{self, PlayFlags};
use super::{Console, Exit, Result};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Who {
    /// The person at the keyboard
    Human,
    /// Perfect play
    Computer,
}

/// Play a game in the terminal against perfect play
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  rownim play\n  rownim play grundy 7 --normal --first computer")]
pub(crate) struct Args {
    /// A game or a table [default: row-nim], then a position [default: 1 3 5 7]
    #[arg(value_name = "GAME|POSITION")]
    words: Vec<OsString>,
    #[command(flatten)]
    play: PlayFlags,
    /// Take the outcomes from this table, and with them the game and the play
    #[arg(long)]
    table: Option<PathBuf>,
    /// Who starts
    #[arg(long, value_name = "WHO", default_value = "human")]
    first: Who,
}

impl Args {
    fn prober(&self, named: Option<Subject>, start: &Position) -> Result<Prober> {
        if let Some(path) = &self.table {
            let table = Table::open(path)?;
            let game = named.map_or_else(|| table.game().clone(), |named| named.game());
            let play = self.play.given().unwrap_or(table.play());
            return Ok(table.require(&game, play)?.into());
        }
        let named = named.unwrap_or_else(subject::usual);
        let (game, play) = (named.game(), named.play(self.play.given()));
        Ok(match named {
            Subject::Table(table) if table.play() == play && table.outcome(start).is_ok() => table.into(),
            // A table that cannot answer still stands for its game.
            _ => Prober::new(game, play),
        })
    }

    pub(super) fn run(self, console: &mut Console) -> Result {
        let (named, words) = subject::leading(&self.words, |word| Subject::open(word))?;
        let start = subject::position(words)?.map_or_else(|| Position::new([1, 3, 5, 7]), Ok)?;
        let prober = self.prober(named, &start)?.control(&console.control);
        let first = if self.first == Who::Human { Player::Human } else { Player::Computer };
        let mut duel = Match::new(prober, &start, first)?;
        let mut lines = Lines::new(io::stdin(), "standard input");
        loop {
            for event in duel.take_events() {
                console.print(|out| writeln!(out, "{event}"))?;
            }
            if duel.is_over() || console.is_closed() {
                return Ok(Exit::Success);
            }
            console.print(|out| write!(out, "Your move: "))?;
            console.flush()?;
            match lines.next() {
                Some(Err(error)) if error.kind() == ErrorKind::Input => {
                    console.print(|out| writeln!(out, "Not allowed: {error}."))?
                }
                Some(line) => duel.hear(&line?)?,
                None => {
                    console.print(|out| writeln!(out, "\nThe input has ended. Goodbye."))?;
                    return Ok(Exit::Success);
                }
            }
        }
    }
}
