//! The apply cache: the remembered results of operations on diagrams.
//!
//! An operation such as a union recurses into the parts of its operands, and meets the same nodes
//! along many paths. Remembering each result makes its cost follow the nodes, not the paths.
//!
//! The cache may forget. A key has one possible **bucket** of four entries, where a new entry pushes out
//! the oldest. So the memory is fixed, and a lookup touches one line of it. What is forgotten is
//! worked out again.

use crate::support::control::Stop;
use crate::support::storage::Words;

/// A hash in which every bit depends on every bit of `key`.
#[inline]
pub(crate) fn mix(key: u64) -> u64 {
    let product = u128::from(key ^ 0x243F_6A88_85A3_08D3) * 0x9E37_79B9_7F4A_7C15;
    (product as u64 ^ (product >> 64) as u64).wrapping_mul(0xD6E8_FEB8_6659_FD93)
}

/// One call of an operation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CacheKey {
    /// The first operand.
    pub node: u32,
    /// The operation and its other operands, packed by the cache's user. Never 0, which marks an
    /// unused entry.
    pub operation: u64,
}

/// An entry is the key's operation, then a word with the result above the key's node.
const ENTRY_WORDS: usize = 2;
/// A line of the processor's cache, newest entry first.
const BUCKET_WORDS: usize = 4 * ENTRY_WORDS;

pub(crate) struct ApplyCache {
    entries: Words,
    /// The entries written since the size last changed.
    written: usize,
}

impl ApplyCache {
    pub const ENTRY_BYTES: usize = ENTRY_WORDS * size_of::<u64>();

    pub fn new(entries: usize) -> Result<Self, Stop> {
        let entries =
            Words::zeroed((ENTRY_WORDS * entries.max(1)).next_multiple_of(BUCKET_WORDS)).map_err(|_| Stop::Memory)?;
        Ok(Self { entries, written: 0 })
    }

    /// The number of entries, used or not.
    pub fn capacity(&self) -> usize {
        self.entries.len() / ENTRY_WORDS
    }

    /// Whether so many entries have been written that useful ones are being lost.
    pub fn is_crowded(&self) -> bool {
        self.written > self.capacity()
    }

    /// Changes the number of entries and keeps them. They lie in order of hash, so the new memory is
    /// taken at the pace at which the old is given back.
    pub fn grow(&mut self, entries: usize) -> Result<(), Stop> {
        const STRETCH_WORDS: usize = 1 << 20;
        let mut old = std::mem::replace(self, Self::new(entries)?).entries;
        for start in (0..old.len()).step_by(STRETCH_WORDS) {
            let stretch = start..old.len().min(start + STRETCH_WORDS);
            for entry in old[stretch.clone()].chunks_exact(ENTRY_WORDS).rev() {
                let key = CacheKey { node: entry[1] as u32, operation: entry[0] };
                if key.operation != 0 {
                    self.insert(key, (entry[1] >> 32) as u32);
                }
            }
            old.discard(stretch);
        }
        Ok(())
    }

    /// The first word of the bucket for `key`.
    #[inline(always)]
    fn place(&self, key: CacheKey) -> usize {
        let hash = mix(key.operation.wrapping_add(u64::from(key.node).wrapping_mul(0xBF58_476D_1CE4_E5B9)));
        // The high half of the product scales the hash to any capacity, without a division.
        BUCKET_WORDS * ((u128::from(hash) * (self.entries.len() / BUCKET_WORDS) as u128) >> 64) as usize
    }

    #[inline(always)]
    pub fn get(&self, key: CacheKey) -> Option<u32> {
        let mut bucket = self.entries[self.place(key)..][..BUCKET_WORDS].chunks_exact(ENTRY_WORDS);
        let entry = bucket.find(|entry| entry[0] == key.operation && entry[1] as u32 == key.node)?;
        Some((entry[1] >> 32) as u32)
    }

    #[inline(always)]
    pub fn insert(&mut self, key: CacheKey, result: u32) {
        let place = self.place(key);
        self.written += 1;
        let entry = [key.operation, u64::from(result) << 32 | u64::from(key.node)];
        let bucket = &mut self.entries[place..][..BUCKET_WORDS];
        bucket.copy_within(..BUCKET_WORDS - ENTRY_WORDS, ENTRY_WORDS);
        bucket[..ENTRY_WORDS].copy_from_slice(&entry);
    }
}
