//! Answers from a table.

use super::{Oracle, WinningMoves};
use crate::games::{Game, Outcome, Position};
use crate::support::error::Result;
use crate::tables::{Source, Table};

impl Oracle for &Table {
    fn outcome(&mut self, position: &Position) -> Result<Outcome> {
        Table::outcome(self, position)
    }

    fn winning_moves(&mut self, game: &Game, position: &Position) -> Result<WinningMoves> {
        let moves = match &self.source {
            Source::Flat(flat) => {
                self.if_unchanged(flat.moves_to(position, |layer, rank| Ok(!flat.k_at(layer, rank)?)))
            }
            _ => position.moves_to(game, |next| Ok(!Table::outcome(self, next)?.is_win())),
        };
        moves.map(WinningMoves::All)
    }
}

/// The part of a table that answers for a position. It fails if none does.
pub(in crate::answers) fn oracle_in<'a>(table: &'a Table, position: &Position) -> Result<Box<dyn Oracle + 'a>> {
    table.locate(position)?;
    Ok(match table.quotient() {
        None => Box::new(table),
        Some(quotient) if quotient.covers(position.max_heap()) => Box::new(quotient),
        Some(quotient) => Box::new(&quotient.slices[..]),
    })
}
