//! Operations on two nodes at the same (r, k), which go position by position.

use std::ops::Range;

use super::cache::Operation;
use super::store::{FREE, Parts, is_constant};
use super::worker::{Call, Worker, batches};
use crate::support::control::Stop;
use crate::tables::folded::{EMPTY, FULL, Id};

pub(super) trait Pairwise {
    const OPERATION: Operation;

    /// The operands in the order that the cache knows.
    fn order(first: Id, second: Id) -> (Id, Id);

    /// The result, if it needs no look at the parts of operands in that order.
    fn plain(first: Id, second: Id) -> Option<Id>;
}

pub(super) struct Union;

impl Pairwise for Union {
    const OPERATION: Operation = Operation::Union;

    /// Both ways round have one key, and a constant comes first.
    #[inline(always)]
    fn order(a: Id, b: Id) -> (Id, Id) {
        (a.min(b), a.max(b))
    }

    #[inline(always)]
    fn plain(a: Id, b: Id) -> Option<Id> {
        (is_constant(a) || a == b).then_some(if a == FULL { FULL } else { b })
    }
}

/// Some conditions, made `FREE` at the positions that are won. None of those is a loss.
struct Relax;

impl Pairwise for Relax {
    const OPERATION: Operation = Operation::Relax;

    #[inline(always)]
    fn order(conditions: Id, won: Id) -> (Id, Id) {
        (conditions, won)
    }

    #[inline(always)]
    fn plain(conditions: Id, won: Id) -> Option<Id> {
        if won == EMPTY || conditions == EMPTY || conditions == FREE {
            return Some(conditions);
        }
        (won == FULL).then_some(FREE)
    }
}

impl Worker<'_> {
    pub fn union(&mut self, a: Id, b: Id) -> Result<Id, Stop> {
        self.apply_one::<Union>(a, b)
    }

    pub fn relax(&mut self, conditions: Id, won: Id) -> Result<Id, Stop> {
        self.apply_one::<Relax>(conditions, won)
    }

    fn apply_one<P: Pairwise>(&mut self, first: Id, second: Id) -> Result<Id, Stop> {
        let frame = self.frame();
        self.push(first, second);
        self.apply::<P>(frame.calls..frame.calls + 1)?;
        let result = self.calls[frame.calls].result;
        self.close(frame);
        Ok(result)
    }

    /// Gives these calls their results.
    #[inline]
    pub fn apply<P: Pairwise>(&mut self, calls: Range<usize>) -> Result<(), Stop> {
        batches(calls).try_for_each(|batch| self.apply_batch::<P>(batch))
    }

    fn apply_batch<P: Pairwise>(&mut self, batch: Range<usize>) -> Result<(), Stop> {
        let (store, cache) = (&self.shared.store, &self.shared.cache);
        let frame = self.frame();
        for place in batch {
            let call = &mut self.calls[place];
            let (first, second) = P::order(call.first, call.second);
            if let Some(result) = P::plain(first, second) {
                call.result = result;
                continue;
            }
            store.prefetch_parts(first);
            store.prefetch_parts(second);
            self.ask(place, cache.key(P::OPERATION, first, second));
        }
        let misses = self.sift(frame)?;
        if misses.is_empty() {
            return Ok(());
        }

        for miss in misses.clone() {
            let call = self.calls[self.misses[miss].call as usize];
            let (first, second) = (store.parts(call.first), store.parts(call.second));
            self.push(first.without, second.without);
            self.push(first.with, second.with);
        }
        self.apply::<P>(frame.calls..self.calls.len())?;

        let halves =
            |calls: &[Call], number: usize| (calls[frame.calls + 2 * number], calls[frame.calls + 2 * number + 1]);
        for number in 0..misses.len() {
            let (without, with) = halves(&self.calls, number);
            if kept_operand(without, with).is_none() {
                store.prefetch_node(Parts { without: without.result, with: with.result });
            }
        }
        for (number, miss) in misses.enumerate() {
            let miss = self.misses[miss];
            let (without, with) = halves(&self.calls, number);
            let result = match kept_operand(without, with) {
                Some(Operand::First) => self.calls[miss.call as usize].first,
                Some(Operand::Second) => self.calls[miss.call as usize].second,
                None => self.node(without.result, with.result)?,
            };
            self.answer(miss, result);
        }
        self.close(frame);
        Ok(())
    }

    /// Whether the wins `outside` agree with the `conditions` wherever those are not `FREE`. It ends at the
    /// first difference, so it takes one call at a time.
    pub fn satisfies(&mut self, outside: Id, conditions: Id) -> Result<bool, Stop> {
        if conditions == FREE || conditions == outside {
            return Ok(true);
        }
        if is_constant(conditions) {
            return Ok(false);
        }
        let (store, cache) = (&self.shared.store, &self.shared.cache);
        let key = cache.key(Operation::Satisfies, outside, conditions);
        let (outside, conditions) = (store.parts(outside), store.parts(conditions));
        for (outside, conditions) in [(outside.with, conditions.with), (outside.without, conditions.without)] {
            cache.prefetch(cache.key(Operation::Satisfies, outside, conditions));
            store.prefetch_parts(outside);
            store.prefetch_parts(conditions);
        }
        if let Some(known) = cache.get(key) {
            return Ok(known == 1);
        }
        self.count(1)?;
        let satisfied =
            self.satisfies(outside.with, conditions.with)? && self.satisfies(outside.without, conditions.without)?;
        cache.insert(key, satisfied.into());
        Ok(satisfied)
    }
}

enum Operand {
    First,
    Second,
}

/// The operand whose parts both halves of a call have kept. It is then the result, and the unique table need
/// not be asked.
#[inline(always)]
fn kept_operand(without: Call, with: Call) -> Option<Operand> {
    if without.result == without.first && with.result == with.first {
        return Some(Operand::First);
    }
    (without.result == without.second && with.result == with.second).then_some(Operand::Second)
}
