//! The unique table: from a node's parts to its number, so that no node is made twice.
//!
//! It uses open addressing with linear probing. A slot holds half of the hash above the node's
//! number, so a probe rejects nearly every other node without reading it, which would miss the
//! cache. Node 0 is a constant and is never entered, so a slot of 0 is vacant.
//!
//! Threads share it with no lock. A slot is written once, by compare-and-swap, so of two threads that make
//! the same node one finds the other's.

use std::sync::atomic::Ordering::{AcqRel, Acquire};

use crate::sets::diagram::mix;
use crate::sets::kernels::prefetch;
use crate::support::control::Stop;
use crate::support::storage::SharedWords;
use crate::tables::folded::Id;

#[derive(Default)]
pub(super) struct UniqueTable {
    slots: SharedWords,
}

impl UniqueTable {
    /// It is at most three quarters full, past which probes get long.
    pub const NODE_BYTES: u64 = 11;

    pub fn new(nodes: usize) -> Result<Self, Stop> {
        Ok(Self { slots: SharedWords::zeroed(nodes / 3 * 4).map_err(|_| Stop::Memory)? })
    }

    /// The high bits of a hash choose the place, and the low ones are the fingerprint.
    #[inline(always)]
    fn first_place(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.slots.len() as u128) >> 64) as usize
    }

    #[inline(always)]
    pub fn prefetch(&self, parts: u64) {
        prefetch(&self.slots[self.first_place(mix(parts))..][..1]);
    }

    /// The node with these packed `parts`. `has_parts` is asked about each node whose fingerprint matches.
    /// If there is none, `new` gives the node to enter. It is called again if another thread takes the slot.
    #[inline(always)]
    pub fn find_or_enter(&self, parts: u64, has_parts: impl Fn(Id) -> bool, mut new: impl FnMut() -> Id) -> Id {
        let hash = mix(parts);
        let fingerprint = hash << 32;
        let mut place = self.first_place(hash);
        loop {
            let mut slot = self.slots[place].load(Acquire);
            if slot == 0 {
                let node = new();
                match self.slots[place].compare_exchange(0, fingerprint | u64::from(node), AcqRel, Acquire) {
                    Ok(_) => return node,
                    Err(taken) => slot = taken,
                }
            }
            if (slot ^ fingerprint) >> 32 == 0 && has_parts(slot as Id) {
                return slot as Id;
            }
            place = if place + 1 < self.slots.len() { place + 1 } else { 0 };
        }
    }
}
