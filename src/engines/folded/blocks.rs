//! The positions by their two largest heaps, and what each such block needs of the others.
//!
//! The **block** (k, j) is the positions whose largest heap is k, and whose next is j, or 0 if there is none.
//! A **row** is the blocks of one k. The block extends the solution for (k, j - 1), once it is known which
//! of its positions win by a move in the heap k. In Kayles, for the block (6, 3):
//!
//! ```text
//! the heap 6 becomes   and 6+3+... becomes   which is in the block
//! 5                    5+3+...               (5, 3)
//! 4, or 4+1            4+3+...               (4, 3)
//! 3+2, 3+1 or 2+2      3+...                 any of row 3
//! ```
//!
//! So a row needs the rows before it only about as far as it has come itself, and many can be solved at once.

use std::sync::OnceLock;

use super::options::{Options, Portion};
use super::solutions::{Solution, SolutionId};
use super::worker::Worker;
use crate::sets::diagram::Family;
use crate::sets::index::Index;
use crate::support::control::Stop;
use crate::tables::folded::{EMPTY, Id};

/// One step of a row: a block, or after the last one the **join** of the row to those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Step {
    pub row: u32,
    pub column: u32,
}

/// The steps of one run, and the solution of each that is done.
///
/// That of the block (k, j) is at (total - k, j), and has all of the row up to it, with the heap k removed.
/// That of a join is at (total, k).
pub(super) struct Blocks {
    total: u32,
    /// For each row k, the outside wins at (total, k).
    outside: Vec<Id>,
    solved: Vec<Vec<OnceLock<SolutionId>>>,
}

impl Blocks {
    /// A run for the losses when the positions `outside` are already won. Rows from earlier runs are taken over.
    pub fn new(worker: &mut Worker<'_>, index: &Index, outside: Id) -> Result<Self, Stop> {
        let (total, rows) = (index.total(), index.max_heap().min(index.total()) + 1);
        let chain = std::iter::successors(Some(outside), |&node| Some(worker.parts(node).without));
        let mut outside: Vec<_> = chain.take(rows as usize).collect();
        outside.reverse();
        let solved = (0..rows).map(|row| vec![OnceLock::new(); row.min(total - row) as usize + 2]).collect();
        let this = Self { total, outside, solved };

        // Row 0 is the position with no heaps.
        let solutions = &worker.shared.solutions;
        let mut joined = solutions.base(total, this.outside[0]);
        this.set(Step { row: 0, column: 0 }, joined);
        this.set(this.join(0), joined);
        for row in 1..rows {
            let outside = worker.parts(this.outside[row as usize]).with;
            let Some(known) = worker.known_child(joined, outside)? else { break };
            joined = known;
            this.set(this.join(row), joined);
            let mut block = solutions.get(joined).with;
            for column in (0..=this.last_column(row)).rev() {
                this.set(Step { row, column }, block);
                block = solutions.get(block).parent;
            }
        }
        Ok(this)
    }

    pub fn rows(&self) -> u32 {
        self.solved.len() as u32
    }

    fn last_column(&self, row: u32) -> u32 {
        row.min(self.total - row)
    }

    pub fn join(&self, row: u32) -> Step {
        Step { row, column: self.last_column(row) + 1 }
    }

    /// The block that has the positions of a row whose next heap is at most `size`.
    fn up_to(&self, row: u32, size: u32) -> Step {
        Step { row, column: size.min(self.last_column(row)) }
    }

    pub fn solution(&self, step: Step) -> Option<SolutionId> {
        self.solved[step.row as usize][step.column as usize].get().copied()
    }

    fn needed(&self, step: Step) -> SolutionId {
        self.solution(step).expect("a step is taken after all that it needs")
    }

    fn set(&self, step: Step, solution: SolutionId) {
        self.solved[step.row as usize][step.column as usize].get_or_init(|| solution);
    }

    /// The blocks into which the largest heap of a block can move, each with the options that lead there.
    /// Those have lost the piece that becomes the largest heap, if one does. Lower rows come first.
    fn targets(
        &self,
        options: &Options,
        Step { row, column }: Step,
    ) -> impl DoubleEndedIterator<Item = (Step, Portion)> {
        // Beside a second heap of the same size, the move stays in the block.
        let (small, large) = if column < row { options.parted(row, column) } else { (Family::NONE, &[][..]) };
        let by_small_pieces =
            (small != Family::NONE).then(|| (self.up_to(column, column), options.portion(small, row)));
        let by_large_piece = large.iter().map(move |group| {
            let next_heap = column.max(options.families.largest_piece(group.rests));
            (self.up_to(group.largest_piece, next_heap), options.portion(group.rests, row - group.largest_piece))
        });
        by_small_pieces.into_iter().chain(by_large_piece)
    }

    /// The steps of other rows that must come before this one. The likeliest to be open comes first.
    pub fn needs(&self, options: &Options, step: Step) -> impl Iterator<Item = Step> {
        let is_join = step == self.join(step.row);
        let targets = (!is_join).then(|| self.targets(options, step).rev().map(|(target, _)| target));
        targets.into_iter().flatten().chain(is_join.then(|| self.join(step.row - 1)))
    }

    /// Takes a step, after the one before it in its row and all that it [needs](Blocks::needs).
    pub fn take(&self, worker: &mut Worker<'_>, step: Step) -> Result<(), Stop> {
        worker.largest_heap = step.row;
        let solution =
            if step == self.join(step.row) { self.join_row(worker, step.row) } else { self.solve(worker, step) };
        solution.map(|solution| self.set(step, solution))
    }

    fn solve(&self, worker: &mut Worker<'_>, block: Step) -> Result<SolutionId, Stop> {
        let Step { row, column } = block;
        let won_in_row = worker.parts(self.outside[row as usize]).with;
        let won_outside = part_for(worker, won_in_row, self.last_column(row), column);
        let won_by_largest = self.won_by_largest(worker, block)?;
        let won = worker.union(won_outside, won_by_largest)?;
        match column.checked_sub(1) {
            None => Ok(worker.shared.solutions.base(self.total - row, won)),
            Some(column) => worker.child(self.needed(Step { row, column }), won),
        }
    }

    /// The positions of a block that win by a move in the largest heap, with the two largest removed.
    fn won_by_largest(&self, worker: &mut Worker<'_>, block: Step) -> Result<Id, Stop> {
        let targets: Vec<_> = self.targets(&worker.shared.options, block).collect();
        let frame = worker.frame();
        targets.iter().for_each(|&(target, portion)| worker.push(self.needed(target), portion));
        worker.gather(frame.calls..worker.calls.len())?;

        let mut won = EMPTY;
        for (&(target, _), call) in targets.iter().zip(frame.calls..) {
            let gathered = worker.calls[call].result;
            // In the row of the block's second heap, that heap is the one that has been removed.
            let term = if target.row == block.column {
                gathered
            } else {
                part_for(worker, gathered, target.column.min(self.total - block.row), block.column)
            };
            won = worker.union(won, term)?;
        }
        worker.close(frame);
        Ok(won)
    }

    /// Its conditions are the outside wins themselves. Weaker ones would cost much, and serve no other call.
    fn join_row(&self, worker: &mut Worker<'_>, row: u32) -> Result<SolutionId, Stop> {
        let solutions = &worker.shared.solutions;
        let (parent, with) = (self.needed(self.join(row - 1)), self.needed(self.up_to(row, row)));
        let losses = worker.node(solutions.get(parent).losses, solutions.get(with).losses)?;
        let conditions = self.outside[row as usize];
        solutions.add_child(Solution { losses, conditions, parent, with, r: self.total, k: row })
    }
}

/// Of a set whose heaps are at most k, the members whose largest heap is `size`, with that heap removed.
fn part_for(worker: &Worker<'_>, set: Id, k: u32, size: u32) -> Id {
    let within_size = (size..k).fold(set, |set, _| worker.parts(set).without);
    // With no heaps the set is a constant, which is its own part.
    worker.parts(within_size).with
}
