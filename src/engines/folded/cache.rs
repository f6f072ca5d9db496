//! The remembered results of the solver's operations, which all threads share with no lock.
//!
//! An operation such as a union recurses into the parts of its operands, and meets the same nodes along
//! many paths. Remembering each result makes its cost follow the nodes, not the paths. The cache may forget,
//! and what is forgotten is worked out again.
//!
//! An entry is one word, so no thread can see half of one. It holds the result, and all of the call but the
//! first operand. That needs no bits, because it chooses the **bucket**:
//!
//! ```text
//! entry  = operation and second operand: 33 bits | result: 31 bits
//! bucket = (first operand + a hash of those 33 bits) modulo the buckets
//! ```
//!
//! There are more buckets than nodes or solutions. So two calls that agree in the 33 bits and in the bucket
//! are the same call, and a hit is never false. A bucket keeps its two newest entries.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

use crate::sets::index::Index;
use crate::sets::kernels::prefetch;
use crate::support::control::{Stop, in_stretches};
use crate::support::storage::SharedWords;

const OPERAND_BITS: u32 = 31;
const RESULT_BITS: u32 = 31;
const WAYS: usize = 2;

/// What is remembered. A union's second operand is never 0, so no call looks like a vacant entry.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u64)]
pub(super) enum Operation {
    Union = 0,
    Relax = 1 << OPERAND_BITS,
    Satisfies = 2 << OPERAND_BITS,
    /// These two share a range, so their second operands have [`SHORT_OPERAND_BITS`].
    Gather = 3 << OPERAND_BITS,
    Solve = 3 << OPERAND_BITS | 1 << SHORT_OPERAND_BITS,
}

pub(super) const SHORT_OPERAND_BITS: u32 = OPERAND_BITS - 1;

/// An (r, k) as one short operand.
#[inline(always)]
pub(super) fn pack_bounds(r: u32, k: u32) -> u32 {
    const HEAP_BITS: u32 = Index::MAX_HEAP.ilog2() + 1;
    const { assert!(Index::MAX_TOTAL.ilog2() + 1 + HEAP_BITS <= SHORT_OPERAND_BITS) };
    r << HEAP_BITS | k
}

/// Where the result of one call belongs. Two calls have equal keys only if they are the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Key {
    /// The entry without its result.
    tag: u64,
    pub bucket: u32,
}

#[derive(Default)]
pub(super) struct Cache {
    entries: SharedWords,
}

impl Cache {
    pub const BUCKET_BYTES: u64 = (WAYS * size_of::<u64>()) as u64;

    /// Every first operand must be below `buckets`.
    pub fn new(buckets: usize) -> Result<Self, Stop> {
        Ok(Self { entries: SharedWords::zeroed(WAYS * buckets).map_err(|_| Stop::Memory)? })
    }

    #[inline(always)]
    fn buckets(&self) -> u64 {
        (self.entries.len() / WAYS) as u64
    }

    /// The bucket for a first operand of 0.
    #[inline(always)]
    fn offset(&self, tag: u64) -> u64 {
        let hash = (tag >> RESULT_BITS).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32;
        // The high half of the product scales the hash to any size, without a division.
        (hash * self.buckets()) >> 32
    }

    /// A number below twice the buckets, modulo those.
    #[inline(always)]
    fn wrapped(&self, number: u64) -> u32 {
        number.min(number.wrapping_sub(self.buckets())) as u32
    }

    #[inline(always)]
    fn key_of_tag(&self, first: u32, tag: u64) -> Key {
        debug_assert!(u64::from(first) < self.buckets() && tag != 0);
        Key { tag, bucket: self.wrapped(self.offset(tag) + u64::from(first)) }
    }

    #[inline(always)]
    pub fn key(&self, operation: Operation, first: u32, second: u32) -> Key {
        self.key_of_tag(first, (operation as u64 | u64::from(second)) << RESULT_BITS)
    }

    #[inline(always)]
    fn bucket(&self, key: Key) -> &[AtomicU64] {
        &self.entries[WAYS * key.bucket as usize..][..WAYS]
    }

    #[inline(always)]
    pub fn prefetch(&self, key: Key) {
        prefetch(self.bucket(key));
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<u32> {
        let bucket = self.bucket(key);
        // The tag cancels only in the entry that has it.
        let nearest = (bucket[0].load(Acquire) ^ key.tag).min(bucket[1].load(Acquire) ^ key.tag);
        (nearest >> RESULT_BITS == 0).then_some(nearest as u32)
    }

    /// Threads that meet here may lose an entry, but each that stays is right for its bucket.
    #[inline(always)]
    pub fn insert(&self, key: Key, result: u32) {
        let bucket = self.bucket(key);
        bucket[1].store(bucket[0].load(Acquire), Release);
        bucket[0].store(key.tag | u64::from(result), Release);
    }

    /// Adds the entries of a smaller cache. `watch` is called now and then, and may stop that.
    pub fn take_over(
        &self,
        old: &Self,
        threads: usize,
        watch: impl Fn() -> Result<(), Stop> + Sync,
    ) -> Result<(), Stop> {
        const AT_ONCE: usize = 64;
        let moved = |place: usize| {
            let entry = old.entries[place].load(Acquire);
            let tag = entry >> RESULT_BITS << RESULT_BITS;
            let first = old.wrapped((place / WAYS) as u64 + old.buckets() - old.offset(tag));
            (tag != 0).then(|| (self.key_of_tag(first, tag), (entry ^ tag) as u32))
        };
        in_stretches(0..old.entries.len(), threads, |stretch| {
            let mut batch = Vec::with_capacity(AT_ONCE);
            for start in stretch.clone().step_by(AT_ONCE) {
                batch.extend((start..stretch.end.min(start + AT_ONCE)).filter_map(moved));
                batch.iter().for_each(|&(key, _)| self.prefetch(key));
                batch.drain(..).for_each(|(key, result)| self.insert(key, result));
            }
            watch()
        })
    }
}
