//! What the solver has found so far. `solver` explains solutions and their conditions.
//!
//! Solutions form a tree, to which threads add with no lock: a new one is written in full, and is then put
//! at the head of its parent's list by compare-and-swap.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicU64, AtomicUsize};

use crate::sets::kernels::prefetch;
use crate::support::control::{Apart, Stop};
use crate::support::storage::SharedWords;
use crate::tables::folded::{EMPTY, FULL, Id};

/// A solution's place among the [`Solutions`].
pub(super) type SolutionId = u32;

/// The end of a list. Solution 0 is a base, and so is nobody's child.
pub(super) const NO_CHILD: SolutionId = 0;

/// The losses at (r, k), for every set of outside wins that satisfies the conditions.
#[derive(Clone, Copy, Default)]
pub(super) struct Solution {
    pub losses: Id,
    pub conditions: Id,
    /// The solution for its positions with no heap k, at (r, k - 1).
    pub parent: SolutionId,
    /// The one for its positions with a heap k, that heap removed.
    pub with: SolutionId,
    pub r: u32,
    /// At most r. A solution with k = 0 is a **base**, and has no parts.
    pub k: u32,
}

/// Three words hold the fields above. The fourth has the first child below the next sibling.
const WORDS: usize = 4;
const LINKS: usize = 3;

#[inline(always)]
fn pack(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

#[inline(always)]
fn unpack(word: u64) -> (u32, u32) {
    (word as u32, (word >> 32) as u32)
}

/// A solution's place in the tree.
#[derive(Clone, Copy, Default)]
pub(super) struct Links {
    pub first_child: SolutionId,
    pub next_sibling: SolutionId,
}

#[derive(Default)]
pub(super) struct Solutions {
    words: SharedWords,
    made: Apart<AtomicUsize>,
    /// For each r, the first of the two solutions at (r, 0). Each r has its own, because their children differ.
    pub bases: Vec<SolutionId>,
}

impl Solutions {
    pub const BYTES_EACH: u64 = (WORDS * size_of::<u64>()) as u64;

    pub fn len(&self) -> usize {
        self.made.0.load(Relaxed).min(self.words.len() / WORDS)
    }

    /// Room that is never used takes no memory.
    pub fn resize(&mut self, capacity: usize) -> Result<(), Stop> {
        let len = self.len();
        self.words.resize(WORDS * capacity, WORDS * len).map_err(|_| Stop::Memory)?;
        self.made = Apart(len.into());
        Ok(())
    }

    #[inline(always)]
    fn words(&self, id: SolutionId) -> &[AtomicU64] {
        &self.words[WORDS * id as usize..][..WORDS]
    }

    #[inline(always)]
    pub fn prefetch(&self, id: SolutionId) {
        prefetch(self.words(id));
    }

    #[inline(always)]
    pub fn get(&self, id: SolutionId) -> Solution {
        let words = self.words(id);
        let [(losses, conditions), (parent, with), (r, k)] = [0, 1, 2].map(|word| unpack(words[word].load(Relaxed)));
        Solution { losses, conditions, parent, with, r, k }
    }

    #[inline]
    pub fn links(&self, id: SolutionId) -> Links {
        let (first_child, next_sibling) = unpack(self.words(id)[LINKS].load(Acquire));
        Links { first_child, next_sibling }
    }

    /// Only for a solution that no other thread can see.
    pub fn set(&self, id: SolutionId, solution: Solution, links: Links) {
        let Solution { losses, conditions, parent, with, r, k } = solution;
        let pairs = [(losses, conditions), (parent, with), (r, k), (links.first_child, links.next_sibling)];
        self.words(id).iter().zip(pairs).for_each(|(word, (low, high))| word.store(pack(low, high), Relaxed));
    }

    /// Adds a solution that is in no list. It fails if there is no room.
    pub fn push(&self, solution: Solution, links: Links) -> Result<SolutionId, Stop> {
        let id = self.made.0.fetch_add(1, Relaxed);
        if id >= self.words.len() / WORDS {
            return Err(Stop::Memory);
        }
        self.set(id as SolutionId, solution, links);
        Ok(id as SolutionId)
    }

    /// Newest first.
    #[inline]
    pub fn children(&self, parent: SolutionId) -> impl Iterator<Item = SolutionId> + '_ {
        let first = self.links(parent).first_child;
        let list = std::iter::successors(Some(first), |&child| Some(self.links(child).next_sibling));
        list.take_while(|&child| child != NO_CHILD)
    }

    /// Adds a child to its parent's list, unless another thread has just added the same.
    pub fn add_child(&self, child: Solution) -> Result<SolutionId, Stop> {
        let id = self.push(child, Links::default())?;
        let parents_links = &self.words(child.parent)[LINKS];
        loop {
            let seen = parents_links.load(Acquire);
            let is_twin = |&other: &SolutionId| {
                let other = self.get(other);
                (other.losses, other.conditions) == (child.losses, child.conditions)
            };
            if let Some(twin) = self.children(child.parent).find(is_twin) {
                return Ok(twin);
            }
            let (first_child, parents_sibling) = unpack(seen);
            self.set(id, child, Links { first_child: NO_CHILD, next_sibling: first_child });
            if parents_links.compare_exchange(seen, pack(id, parents_sibling), AcqRel, Relaxed).is_ok() {
                return Ok(id);
            }
        }
    }

    /// Adds the bases up to `total`. With no heaps to move in, a position is a loss unless it is won outside.
    pub fn reach(&mut self, total: u32) -> Result<(), Stop> {
        for r in self.bases.len() as u32..=total {
            let base = |losses, conditions| Solution { losses, conditions, r, ..Solution::default() };
            self.bases.push(self.push(base(FULL, EMPTY), Links::default())?);
            self.push(base(EMPTY, FULL), Links::default())?;
        }
        Ok(())
    }

    /// At (r, 0) there is one position, so `outside` is `EMPTY` or `FULL`.
    #[inline]
    pub fn base(&self, r: u32, outside: Id) -> SolutionId {
        const { assert!(EMPTY == 0 && FULL == 1) };
        self.bases[r as usize] + outside
    }

    pub fn ids(&self) -> std::ops::Range<SolutionId> {
        0..self.len() as SolutionId
    }

    /// The nodes that must survive a collection.
    pub fn roots(&self) -> impl Iterator<Item = Id> + '_ {
        self.ids().map(|id| self.get(id)).flat_map(|solution| [solution.losses, solution.conditions])
    }

    /// Gives the nodes their numbers after a collection.
    pub fn renumber(&mut self, renumber: impl Fn(Id) -> Id) {
        for id in self.ids() {
            let old = self.get(id);
            let new = Solution { losses: renumber(old.losses), conditions: renumber(old.conditions), ..old };
            self.set(id, new, self.links(id));
        }
    }
}
