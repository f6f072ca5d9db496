//! The order of positions, on which every file depends.
//!
//! **Layer** n holds the positions of n tokens, each written largest heap first, in ascending
//! lexicographic order. A position's **rank** is its place in its layer, from 0.
//!
//! The **block** B(r, k) is the positions of r tokens with heaps of at most k, and p(r, k) is its
//! size. It is B(r, k - 1), followed by B(r - k, k) with a heap k put in front of each:
//!
//! ```text
//! rank       0           1         2       3       4     5     6
//! layer 5    1+1+1+1+1   2+1+1+1   2+2+1   3+1+1   3+2   4+1   5
//!            [-------- B(5, 2) --------]   [3, B(2, 3)]
//! ```
//!
//! So each heap passes over the block of smaller heaps, and a rank is a sum of sizes: that of 3+2
//! is p(5, 2) + p(2, 1) = 3 + 1.

use smallvec::SmallVec;

use crate::games::position::Group;
use crate::games::{Position, narrow};
use crate::support::bisect::last_that;
use crate::support::error::{Error, Result};
use crate::support::text::grouped;

/// The sizes p(r, k) of the blocks up to a total and a heap bound. The positions of all layers
/// together number less than 2^64.
#[derive(Clone, Debug)]
pub(crate) struct Index {
    total: u32,
    max_heap: u32,
    positions: u64,
    /// A row for each r, with a column for each k from 0.
    sizes: Vec<u64>,
}

impl Index {
    /// The largest total of any table.
    pub const MAX_TOTAL: u32 = 1_000_000;
    /// No table has a larger heap: the count of positions would overflow before its total.
    pub const MAX_HEAP: u32 = 420;

    pub fn new(total: u32, max_heap: Option<u32>) -> Result<Self> {
        if max_heap == Some(0) {
            return Err(Error::input("the heap bound must be at least 1"));
        }
        if total > Self::MAX_TOTAL {
            return Err(Error::input(format!("the total passes the limit of {}", grouped(Self::MAX_TOTAL.into()))));
        }
        let index = Self::up_to(total, max_heap);
        if index.total < total {
            return Err(Error::input(format!(
                "total {total} has more than 2^64 positions, the limit; with this heap bound the largest total is {}",
                index.total
            )));
        }
        Ok(index)
    }

    /// The index to `total`, or as far towards it as the limits allow.
    pub fn up_to(total: u32, max_heap: Option<u32>) -> Self {
        let max_heap = max_heap.unwrap_or(total).min(total).clamp(1, Self::MAX_HEAP);
        let width = max_heap as usize + 1;
        let mut index = Self { total: 0, max_heap, positions: 1, sizes: vec![1; width] };
        for r in 1..=total.min(Self::MAX_TOTAL) {
            let mut size = 0u128;
            index.sizes.push(0);
            for k in 1..=max_heap {
                size += u128::from(r.checked_sub(k).map_or(0, |rest| index.block(rest, k)));
                index.sizes.push(size as u64);
            }
            let Ok(positions) = u64::try_from(u128::from(index.positions) + size) else { break };
            index.total = r;
            index.positions = positions;
        }
        index
    }

    /// An index whose layer `total` reaches `rank`. A rank does not depend on the heap bound.
    pub(super) fn covering(total: u32, rank: u64) -> Result<Self> {
        // With a large total only a small heap bound fits the limits, so one is searched for.
        let mut too_small = 0;
        let mut too_large = total.clamp(1, Self::MAX_HEAP) + 1;
        while too_small + 1 < too_large {
            let max_heap = if too_small == 0 && total < Self::MAX_HEAP / 2 {
                // At such a total every bound fits, and the largest reaches every rank.
                too_large - 1
            } else {
                // At most about double, since an index costs in proportion to its bound.
                too_small.midpoint(too_large).min(2 * too_small + 2)
            };
            match Self::new(total, Some(max_heap)) {
                Ok(index) if rank < index.layer(total) => return Ok(index),
                Ok(_) => too_small = max_heap,
                Err(_) => too_large = max_heap,
            }
        }
        Err(Error::input(format!("total {total} has no position of rank {rank} within the limits")))
    }

    pub fn total(&self) -> u32 {
        self.total
    }

    /// The largest heap in any layer, and at least 1.
    pub fn max_heap(&self) -> u32 {
        self.max_heap
    }

    /// p(r, k), for k up to the heap bound.
    #[inline]
    pub fn block(&self, r: u32, k: u32) -> u64 {
        debug_assert!(k <= self.max_heap);
        self.sizes[r as usize * (self.max_heap as usize + 1) + k as usize]
    }

    /// p(r, k) for every k up to the heap bound.
    #[inline]
    pub fn row(&self, r: u32) -> &[u64] {
        let width = self.max_heap as usize + 1;
        &self.sizes[r as usize * width..][..width]
    }

    /// The number of positions in a layer.
    pub fn layer(&self, total: u32) -> u64 {
        self.block(total, self.max_heap)
    }

    /// The number of positions in the layers 0 to `total`.
    pub fn positions(&self, total: u32) -> u64 {
        if total == self.total { self.positions } else { (0..=total).map(|n| self.layer(n)).sum() }
    }

    /// The last total up to which there are at most so many positions, or 0.
    pub fn total_within(&self, positions: u64) -> u32 {
        let running_sums = (0..=self.total).scan(0, |sum, layer| {
            *sum += self.layer(layer);
            Some(*sum)
        });
        running_sums.take_while(|&sum| sum <= positions).count().saturating_sub(1) as u32
    }

    /// The place in B(r, k) where the positions with `count` heaps of k begin.
    #[inline]
    pub fn offset(&self, r: u32, k: u32, count: u32) -> u64 {
        self.block(r, k) - self.block(r - k * count, k)
    }

    /// The rank of a position within the bounds.
    #[inline]
    pub fn rank(&self, position: &Position) -> u64 {
        self.rank_beside(0, position.groups())
    }

    /// The rank of some groups, largest first, beside r ones.
    #[inline]
    pub fn rank_beside(&self, mut r: u32, groups: impl DoubleEndedIterator<Item = Group>) -> u64 {
        let mut rank = 0;
        for Group { size, count } in groups.rev() {
            r += size * count;
            rank += self.offset(r, size, count);
        }
        rank
    }

    /// The number of heaps of k in the position at `rank` in B(r, k).
    pub fn count_at(&self, r: u32, k: u32, rank: u64) -> u32 {
        last_that(|count| self.offset(r, k, count) <= rank, r / k + 1)
    }

    /// The position at `rank` in layer `total`.
    pub fn unrank(&self, total: u32, mut rank: u64) -> Position {
        let mut r = total;
        let mut position = Position::default();
        while r > 0 {
            let size = self.row(r).partition_point(|&block| block <= rank) as u32;
            let count = self.count_at(r, size, rank);
            rank -= self.offset(r, size, count);
            r -= size * count;
            position.add(size, count);
        }
        position
    }

    /// How many positions before `position` in its layer have a heap of size `heap`.
    pub fn holding_before(&self, position: &Position, heap: u32) -> u64 {
        // The positions of B(r, k) that count: all, if the larger heaps beside them include `heap`.
        let holding = |already_held: bool, r: u32, k: u32| match r.checked_sub(heap) {
            _ if already_held => self.block(r, k),
            Some(rest) if heap <= k => self.block(rest, k),
            _ => 0,
        };
        let mut r = position.total() as u32;
        let mut already_held = false;
        let mut before = 0;
        for Group { size, count } in position.groups() {
            // Those with no heap of this size come first, then those with some, but too few.
            before += holding(already_held, r, size - 1);
            already_held |= size == heap;
            before += holding(already_held, r - size, size) - holding(already_held, r - size * count, size);
            r -= size * count;
        }
        before
    }
}

/// Ranks the options of one position, without making them.
pub(crate) struct Ranker<'a> {
    index: &'a Index,
    /// Smallest first, each with the tokens and the rank of the groups before it.
    groups: SmallVec<[(Group, u32, u64); 16]>,
}

impl<'a> Ranker<'a> {
    /// The position is within the bounds.
    #[inline]
    pub fn new(index: &'a Index, position: &Position) -> Self {
        let (mut r, mut rank) = (0, 0);
        let with_sums = position.groups().rev().map(|group| {
            let before = (group, r, rank);
            r += group.size * group.count;
            rank += index.offset(r, group.size, group.count);
            before
        });
        Self { index, groups: with_sums.collect() }
    }

    /// The layer and the rank of the position with these pieces, largest first, in place of one `heap`.
    #[inline]
    pub fn after(&self, heap: u32, mut pieces: &[u32]) -> (u32, u64) {
        // The groups up to the smallest piece add to the rank as they did.
        let least_changed = pieces.last().copied().unwrap_or(heap);
        let first = self.groups.iter().take_while(|(group, ..)| group.size < least_changed).count();
        let (_, mut r, mut rank) = self.groups[first];
        let mut add = |size: u32, count: u32| {
            r += size * count;
            rank += self.index.offset(r, size, count);
        };
        for &(Group { size, count }, ..) in &self.groups[first..] {
            while let [larger @ .., piece] = pieces
                && *piece <= size
            {
                add(*piece, 1);
                pieces = larger;
            }
            add(size, count - u32::from(size == heap));
        }
        (r, rank)
    }
}

impl Position {
    /// The position at `rank` among those of `total` tokens. The inverse of [`Position::rank`].
    pub fn unrank(total: u32, rank: u64) -> Result<Self> {
        Ok(Index::covering(total, rank)?.unrank(total, rank))
    }

    /// The position's place, from 0, among those of its total, each written largest heap first,
    /// in ascending lexicographic order. It is the position's bit in its layer of a table.
    pub fn rank(&self) -> Result<u64> {
        self.check_no_rings()?;
        Ok(Index::new(narrow(self.total()), Some(narrow(self.max_heap()).max(1)))?.rank(self))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn layer_four_is_in_the_documented_order() {
        let index = Index::new(4, None).unwrap();
        let layer: Vec<_> = (0..5).map(|rank| index.unrank(4, rank).to_string()).collect();
        assert_eq!(layer, ["1+1+1+1", "2+1+1", "2+2", "3+1", "4"]);
    }

    #[test]
    fn counts_are_exact_or_refused() {
        assert_eq!(Index::new(100, None).unwrap().positions(100), 1_642_992_568);
        assert_eq!(Index::new(200, None).unwrap().layer(200), 3_972_999_029_388);
        assert_eq!(Index::new(100_000, Some(2)).unwrap().layer(100_000), 50_001);
        assert!(Index::new(1000, None).unwrap_err().to_string().contains("largest total is 372"));
        assert!(Index::new(u32::MAX, Some(1)).is_err());
        assert!(Position::unrank(4, 5).is_err());
    }

    #[test]
    fn holding_before_counts_the_positions() {
        let index = Index::new(14, Some(9)).unwrap();
        for heap in 1..=9 {
            let mut seen = 0;
            for rank in 0..index.layer(14) {
                let position = index.unrank(14, rank);
                assert_eq!(index.holding_before(&position, heap), seen);
                seen += u64::from(position.count(heap) > 0);
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn unrank_inverts_rank_and_keeps_the_order(total in 0u32..300, max_heap in 1u32..300, a: u64, b: u64) {
            let index = Index::new(total, Some(max_heap)).unwrap();
            let (a, b) = (a % index.layer(total), b % index.layer(total));
            let (x, y) = (index.unrank(total, a), index.unrank(total, b));
            prop_assert_eq!((x.total(), index.rank(&x), x.rank().unwrap()), (u128::from(total), a, a));
            prop_assert!(x.max_heap() <= max_heap.into());
            prop_assert_eq!(x.heaps().cmp(y.heaps()), a.cmp(&b));
        }
    }
}
