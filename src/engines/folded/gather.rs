//! Gathering: the positions that some option completes to a loss.
//!
//! A call has a solution at (r, k), and a portion: a family of options that stand for t tokens, with no piece
//! above k. Its result is a node at (r - t, k). If the losses are 2+1 and 1+1+1, and the options are 2 and 1+1:
//!
//! ```text
//! the option 2 completes 1 to 2+1    the option 1+1 completes 1 to 1+1+1    so the result is {1}
//! ```
//!
//! A position with a heap k keeps it, and the rest is gathered from the losses that have one. A position with
//! none gets all its heaps k from the option. So the options with 0, 1, ... such pieces are matched with the
//! losses that have just as many, and the results are united.

use std::ops::Range;

use super::cache::Operation;
use super::pairs::Union;
use super::solutions::Solution;
use super::store::{Parts, is_constant};
use super::worker::{Call, Split, Worker, batches};
use crate::sets::diagram::Family;
use crate::support::control::Stop;
use crate::tables::folded::EMPTY;

impl Worker<'_> {
    /// Gives these calls their results.
    #[inline]
    pub fn gather(&mut self, calls: Range<usize>) -> Result<(), Stop> {
        batches(calls).try_for_each(|batch| self.gather_batch(batch))
    }

    fn gather_batch(&mut self, batch: Range<usize>) -> Result<(), Stop> {
        let shared = self.shared;
        let frame = self.frame();
        for place in batch {
            let Call { first: solution, second: portion, .. } = self.calls[place];
            match shared.options.unpack(portion) {
                (Family::NONE, _) => self.calls[place].result = EMPTY,
                (Family::UNIT, 0) => self.calls[place].result = shared.solutions.get(solution).losses,
                _ => {
                    shared.solutions.prefetch(solution);
                    self.ask(place, shared.cache.key(Operation::Gather, solution, portion));
                }
            }
        }
        let misses = self.sift(frame)?;
        if misses.is_empty() {
            return Ok(());
        }

        let first_split = self.splits.len();
        for miss in misses.clone() {
            let split = self.split(self.calls[self.misses[miss].call as usize]);
            self.splits.push(split);
        }
        let splits = first_split..self.splits.len();
        self.gather(frame.calls..self.calls.len())?;
        self.unite_terms(splits.clone())?;

        for &split in self.splits[splits.clone()].iter().filter(|split| split.has_with) {
            shared.store.prefetch_node(self.parts_of(split));
        }
        for (miss, split) in misses.zip(splits) {
            let split = self.splits[split];
            let result = if split.has_with {
                let Parts { without, with } = self.parts_of(split);
                self.node(without, with)?
            } else {
                self.calls[split.first_call as usize].result
            };
            self.answer(self.misses[miss], result);
        }
        self.splits.truncate(first_split);
        self.close(frame);
        Ok(())
    }

    /// Makes the calls for the parts of a miss.
    #[inline(always)]
    fn split(&mut self, Call { first: mut id, second: portion, .. }: Call) -> Split {
        let (solutions, options) = (&self.shared.solutions, &self.shared.options);
        let first_call = self.calls.len() as u32;
        let one_call = Split { first_call, terms: 1, has_with: false };
        let (family, tokens) = options.unpack(portion);
        let Solution { losses, r, k, with, .. } = solutions.get(id);
        if is_constant(losses) {
            self.push(id, options.portion(Family::UNIT, 0));
            return one_call;
        }

        // A larger heap can be neither in the result nor in an option.
        let largest_heap = (r - tokens).max(options.families.largest_piece(family));
        if k > largest_heap {
            (largest_heap..k).for_each(|_| id = solutions.get(id).parent);
            self.push(id, portion);
            return one_call;
        }

        let branches = options.families.branches(family, k);
        for count in 0..branches.len {
            let members = solutions.get(id);
            let without = if members.k == k { members.parent } else { id };
            self.push(without, options.portion(options.families.branch(branches, count), tokens - count * k));
            id = members.with;
        }
        let has_with = k <= r - tokens;
        if has_with {
            self.push(with, portion);
        }
        Split { first_call, terms: branches.len, has_with }
    }

    /// Leaves the union of each split's terms as the result of its first call.
    fn unite_terms(&mut self, splits: Range<usize>) -> Result<(), Stop> {
        let most_terms = self.splits[splits.clone()].iter().map(|split| split.terms).max().unwrap_or(0);
        for term in 1..most_terms {
            let frame = self.frame();
            for split in splits.clone() {
                let Split { first_call, terms, .. } = self.splits[split];
                if term < terms {
                    let result = |term: u32| self.calls[(first_call + term) as usize].result;
                    self.push(result(0), result(term));
                }
            }
            self.apply::<Union>(frame.calls..self.calls.len())?;
            let united = self.splits[splits.clone()].iter().filter(|split| term < split.terms);
            for (split, union) in united.zip(frame.calls..) {
                self.calls[split.first_call as usize].result = self.calls[union].result;
            }
            self.close(frame);
        }
        Ok(())
    }

    #[inline(always)]
    fn parts_of(&self, Split { first_call, terms, .. }: Split) -> Parts {
        let result = |call: u32| self.calls[call as usize].result;
        Parts { without: result(first_call), with: result(first_call + terms) }
    }
}
