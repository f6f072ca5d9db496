//! Finds a game's losses as a diagram, without visiting positions one by one.
//!
//! # The recurrence
//!
//! Hold the heaps above k fixed, and let the smaller heaps vary. Some of those positions are already
//! won, by a move in a fixed heap or, in misère play, by having no move. They are the **outside
//! wins**, and they are all that the smaller heaps need to know of the larger ones.
//!
//! The positions with no heap k are solved first. To **gather** their losses under the options of k
//! is to find each position x for which x plus some option is one of those losses. Then x + k wins
//! by a move in k, so these x join the outside wins of the positions with one heap k, and so on.
//! In misère nim, where a 2 becomes a 1 or nothing:
//!
//! ```text
//! twos   outside wins, by their ones    losses, by their ones
//! 0      0, which has no move           1, 3, 5, ...
//! 1      all: 2 -> 1 or 2 -> nothing    none
//! 2      none                           0, 2, 4, ...
//! ```
//!
//! # Reusing solutions
//!
//! Many sets of outside wins give the same losses, so a solution keeps the **conditions** under
//! which it holds. They give each position one of three values:
//!
//! - `EMPTY` at a loss: it must not be won outside.
//! - `FULL` at a win with no winning move among the smaller heaps: it must be won outside.
//! - `FREE` at any other win: either will do.
//!
//! In the first row above, 0 ones is `FULL`, the odd counts are `EMPTY`, and 2, 4, ... are `FREE`.
//! Testing conditions makes no nodes, so known solutions are tried before a new one is made.

use super::cache::{Operation, pack_bounds};
use super::solutions::{Solution, SolutionId};
use super::worker::Worker;
use crate::games::Play;
use crate::sets::index::Index;
use crate::support::control::Stop;
use crate::tables::folded::{EMPTY, FULL, Id};

/// Losses that are gathered for one heap are soon needed for the next ones. So many are gathered with it,
/// since that fills the batches.
const HEAPS_AHEAD: u32 = 16;

impl Worker<'_> {
    /// The positions that are won by having no move.
    pub fn terminal_wins(&mut self, play: Play, index: &Index) -> Result<Id, Stop> {
        let total = index.total() as usize;
        // The node at (r, k) for each r, with k rising from 0.
        let mut by_total = vec![if play.ending().is_win() { FULL } else { EMPTY }; total + 1];
        for k in 1..=index.max_heap() as usize {
            let can_move = self.shared.options.can_move(k as u32);
            for r in k..=total {
                let with = if can_move { EMPTY } else { by_total[r - k] };
                by_total[r] = self.node(by_total[r], with)?;
            }
        }
        Ok(by_total[total])
    }

    /// The solution at (r, k) when the positions `outside` are already won.
    fn solve(&mut self, r: u32, k: u32, outside: Id) -> Result<SolutionId, Stop> {
        let k = k.min(r);
        if k == 0 {
            return Ok(self.shared.solutions.base(r, outside));
        }
        let cache = &self.shared.cache;
        let key = cache.key(Operation::Solve, outside, pack_bounds(r, k));
        if let Some(known) = cache.get(key) {
            return Ok(known);
        }
        self.count(1)?;
        let outside = self.parts(outside);
        let parent = self.solve(r, k - 1, outside.without)?;
        let solution = self.child(parent, outside.with)?;
        cache.insert(key, solution);
        Ok(solution)
    }

    /// Extends a solution to the positions with its next size of heap, of which `outside` are won.
    pub fn child(&mut self, parent: SolutionId, outside: Id) -> Result<SolutionId, Stop> {
        match self.known_child(parent, outside)? {
            Some(known) => Ok(known),
            None => self.new_child(parent, outside),
        }
    }

    pub fn known_child(&mut self, parent: SolutionId, outside: Id) -> Result<Option<SolutionId>, Stop> {
        let solutions = &self.shared.solutions;
        for child in solutions.children(parent) {
            if self.satisfies(outside, self.parts(solutions.get(child).conditions).with)? {
                return Ok(Some(child));
            }
        }
        Ok(None)
    }

    fn new_child(&mut self, parent: SolutionId, outside: Id) -> Result<SolutionId, Stop> {
        let solutions = &self.shared.solutions;
        let without = solutions.get(parent);
        let (r, k) = (without.r, without.k + 1);
        let won_by_k = self.won_by_heap(parent, r, k)?;
        let won = self.union(outside, won_by_k)?;
        let with = self.solve(r - k, k, won)?;

        // For the child, a move in the heap k is not an outside move.
        let with_conditions = self.relax(solutions.get(with).conditions, won_by_k)?;
        let conditions = self.node(without.conditions, with_conditions)?;
        let losses = self.node(without.losses, solutions.get(with).losses)?;
        solutions.add_child(Solution { losses, conditions, parent, with, r, k })
    }

    /// The positions beside which a heap k has a move into the losses of a solution at (r, k - 1).
    /// The result is at (r - k, k).
    fn won_by_heap(&mut self, solution: SolutionId, r: u32, k: u32) -> Result<Id, Stop> {
        let options = &self.shared.options;
        let frame = self.frame();
        let last_heap = (k + HEAPS_AHEAD).min(r).min(self.largest_heap);
        for heap in k..=last_heap {
            let (within, _) = options.parted(heap, k - 1);
            self.push(solution, options.portion(within, heap));
        }
        self.gather(frame.calls..self.calls.len())?;
        let gathered = self.calls[frame.calls].result;
        self.close(frame);
        // None of them has a second heap k. If there is room for one, the node must say so.
        if k <= r - k { self.node(gathered, EMPTY) } else { Ok(gathered) }
    }
}
