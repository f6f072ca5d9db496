//! The outcomes of a subject: a table's own, or those of a game, solved in memory.

use std::time::Duration;

use crate::engines::folded::Means;
use crate::engines::{folded, quotient};
use crate::games::{Game, Play};
use crate::sets::range::{Bounds, positions_up_to};
use crate::support::control::{Budget, Control};
use crate::support::error::{Error, Result, Setting};
use crate::tables::quotient::MAX_HEAP;
use crate::tables::{Header, Kind, Source, Subject, Table};

/// Enough for the exact solver to finish a tame game, and soon spent on a wild one.
const QUICK_STEPS: u64 = 3_000_000;
/// Its time where nothing else can cover the range.
const LAST_RESORT: Duration = Duration::from_secs(20);

impl Subject {
    /// A table that has the positions within `bounds`, in the [play](Subject::play). A game is solved in memory:
    /// into a folded table for whole layers, and for any other range into rules, if those can be had.
    ///
    /// # Errors
    /// A table is of the other play. For a game, the range is out of reach, or the memory runs out.
    pub fn outcomes(self, play: Option<Play>, bounds: &Bounds, control: &Control) -> Result<Table> {
        let (game, play) = (self.game(), self.play(play));
        match self {
            Self::Table(table) => table.require(&game, play),
            Self::Game(_) => bounds.validate().and_then(|()| control.run(|| solve(game, play, bounds, control))),
        }
    }
}

fn solve(game: Game, play: Play, bounds: &Bounds, control: &Control) -> Result<Table> {
    let (total, max_heap) = (bounds.total_bound().or(bounds.total_of_rows()), bounds.heap_bound());
    let heap = max_heap.into_iter().chain(total).min().unwrap_or(u32::MAX).max(1);
    let budget = Budget::new(control, control.allowance());
    let rules = |budget: Budget| -> Result<Option<Table>> {
        let found = quotient::search(&game, play, heap.min(MAX_HEAP), budget)?;
        control.check()?;
        Ok(found.covers(heap).then(|| Table::in_memory(Source::Quotient(found))))
    };

    let is_whole_layers = total.is_some() && !bounds.is_filtered();
    if !is_whole_layers && let Some(rules) = rules(budget.clone().steps(QUICK_STEPS))? {
        return Ok(rules);
    }
    if let Some(total) = total.filter(|&total| positions_up_to(total.into(), heap.into()).is_some()) {
        game.check_reach(heap)?;
        let header = Header { kind: Kind::Folded, game, play, max_heap };
        let watcher = |nodes, bytes| folded::report(control, total, nodes, bytes);
        return folded::in_memory(&header, total, Means::new(budget.memory, &watcher));
    }
    if heap == u32::MAX {
        return Err(Error::input("a game has no last total").set("say how far to go", Setting::Total(None)));
    }
    rules(budget.time(Some(LAST_RESORT)))?.ok_or_else(|| {
        let reason =
            format!("no table can hold this range, and no rules for heaps up to {heap} were found in a short search");
        Error::exhausted(reason)
            .advise("narrow the range")
            .advise("give its positions to `probe`, which has more theorems")
    })
}
