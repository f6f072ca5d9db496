//! Asking a game for the options of a heap, within the limits on their number.

use super::options::Takes;
use super::{Definition, Game, Options, Shapes, TakeSpans, partitions};
use crate::support::bisect::last_that;
use crate::support::error::{Cause, Error, Result};
use crate::support::text::grouped;

/// The most options of one heap that leave four pieces or more. Those grow as the partitions do.
const MAX_MANY: u64 = partitions::EXACT;

/// Unless its pieces are all equal, a shape of four pieces or more passes that limit by this heap.
const MANY_BY: u32 = 2200;

impl Game {
    /// # Errors
    /// A rule fails at this heap, or the heap is beyond a limit or the end of a list.
    pub(crate) fn options(&self, heap: u32) -> Result<Options<'_>> {
        let options = self.unlimited_options(heap)?;
        if self.may_leave_many() && options.has_too_many() { Err(self.too_many(heap)) } else { Ok(options) }
    }

    /// A way through the takes of one heap after another, if that is quicker than through their options.
    pub(crate) fn take_spans(&self) -> Option<TakeSpans> {
        if let Definition::Rule(rule) = &*self.definition { TakeSpans::new(&rule.clauses) } else { None }
    }

    /// About how many steps it takes to go through a heap's options.
    pub(crate) fn effort(&self, heap: u32) -> Result<u64> {
        /// Evaluating a condition costs about as much as visiting this many options.
        const TRY_COST: u64 = 8;
        let tries = if let Definition::Rule(rule) = &*self.definition { rule.tries_at(heap)? } else { 0 };
        Ok(self.options(heap)?.estimate(u64::MAX).saturating_add(TRY_COST * tries))
    }

    /// The options of a ring of tokens, which the first move opens into a row.
    pub(crate) fn ring_options(&self, size: u32) -> Result<Options<'_>> {
        self.check_rings()?;
        Ok(self.options(size)?.in_ring())
    }

    /// Whether one move can open a ring into a row of `left` tokens.
    pub(crate) fn opens_ring(&self, size: u32, left: u32) -> bool {
        let is_option = |options: Options<'_>| options.any_taking(size - left..=size - left);
        left < size && self.ring_options(size).is_ok_and(is_option)
    }

    fn unlimited_options(&self, heap: u32) -> Result<Options<'_>> {
        match &*self.definition {
            Definition::Code(code) => Ok(Options::new(heap, Takes::Digits(code), None)),
            Definition::Rule(rule) => rule.options(heap),
            Definition::Listed(listed) => Ok(Options::new(heap, Takes::None, Some(listed.options(heap)?))),
        }
    }

    /// Whether one move can turn `heap` into these pieces, largest first. It lists no options.
    pub(crate) fn allows(&self, heap: u64, pieces: &[u64]) -> bool {
        let Some(taken) = heap.checked_sub(pieces.iter().sum()) else { return false };
        let is_it = |option: &[u32]| option.iter().copied().map(u64::from).eq(pieces.iter().copied());
        match &*self.definition {
            Definition::Code(code) => code.digit(taken).allows(pieces),
            Definition::Rule(rule) => rule.clauses.iter().any(|clause| clause.allows(heap, taken, pieces)),
            Definition::Listed(listed) => {
                u32::try_from(heap).is_ok_and(|heap| listed.options(heap).is_ok_and(|all| all.iter().any(is_it)))
            }
        }
    }

    /// Fails if work on heaps up to `max_heap` would, so that it is refused before it starts. All the
    /// heaps that a table can hold are tried. Of the larger ones, a fault in a rule may show only later.
    pub(crate) fn check_reach(&self, max_heap: u32) -> Result<()> {
        if !self.is_hexadecimal() {
            let tried = if self.may_leave_many() { MANY_BY } else { super::rule::CACHED_HEAPS };
            if self.last_heap().is_none() {
                (1..max_heap.min(tried)).try_for_each(|heap| self.options(heap).map(drop))?;
            }
            self.options(max_heap)?;
        }
        Ok(())
    }

    /// Fails at a fault in a rule among the small heaps. It is for answers that list no options.
    pub(crate) fn check_for_faults(&self, max_heap: u32) -> Result<()> {
        match self.check_reach(max_heap.min(super::rule::CACHED_HEAPS)) {
            Err(error) if matches!(error.why(), Cause::BeyondGame { .. }) => Ok(()),
            checked => checked,
        }
    }

    fn may_leave_many(&self) -> bool {
        self.all_shapes().is_some_and(|shapes| shapes.most_pieces().is_none_or(|most| most > 3))
    }

    #[cold]
    fn too_many(&self, heap: u32) -> Error {
        let fits = |heap: u32| self.unlimited_options(heap).is_ok_and(|options| !options.has_too_many());
        let first_too_large = (1..heap.min(MANY_BY)).find(|&heap| !fits(heap));
        let largest_heap = first_too_large.map_or_else(|| last_that(fits, heap), |heap| heap - 1);
        let limit = grouped(MAX_MANY);
        let reason = format!("the limit is {limit} options that leave four heaps or more, and {limit} heaps in one");
        Cause::BeyondGame { heap, largest_heap, reason: format!("has too many options: {reason}") }.into()
    }
}

impl<'a> Options<'a> {
    fn has_too_many(&self) -> bool {
        self.sum_over_takes(MAX_MANY, Shapes::count_many) > MAX_MANY
    }
}
