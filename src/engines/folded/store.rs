//! The nodes of a folded table under construction.
//!
//! Each node is stored once, so two sets at the same (r, k) are equal exactly when their numbers are.
//! Threads make nodes side by side, each under numbers that it has claimed. The store has a fixed capacity
//! while they do, and whoever owns it alone may then resize it, or free nodes.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::unique::UniqueTable;
use crate::sets::index::Index;
use crate::sets::kernels::prefetch;
use crate::support::control::{Apart, Stop, in_stretches};
use crate::support::error::Result;
use crate::support::storage::SharedWords;
use crate::tables::Header;
use crate::tables::folded::{self, EMPTY, FULL, Genera, Id};

/// A third constant, for a solution's conditions: a larger heap may win this position or not.
pub(super) const FREE: Id = 2;
pub(super) const CONSTANTS: usize = 3;

/// The numbers that a thread claims at once.
pub(super) const CLAIM: usize = 256;
/// A number that was claimed and never used. No node has these parts.
const UNUSED: u64 = 0;

/// Whether a set of positions is `EMPTY` or `FULL`.
#[inline(always)]
pub(super) fn is_constant(set: Id) -> bool {
    set <= FULL
}

/// The two parts of a node at (r, k). A constant is both of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Parts {
    /// The members with no heap k.
    pub without: Id,
    /// The members with a heap k, that heap removed.
    pub with: Id,
}

impl Parts {
    #[inline(always)]
    fn pack(self) -> u64 {
        u64::from(self.with) << 32 | u64::from(self.without)
    }

    #[inline(always)]
    fn unpack(word: u64) -> Self {
        Self { without: word as Id, with: (word >> 32) as Id }
    }
}

/// The numbers that one thread has left for new nodes.
#[derive(Default)]
pub(super) struct Claim(Range<Id>);

pub(super) struct Store {
    /// Each node's packed parts.
    nodes: SharedWords,
    unique: UniqueTable,
    claimed: Apart<AtomicUsize>,
}

impl Store {
    /// The memory for each node of the capacity.
    pub const NODE_BYTES: u64 = size_of::<u64>() as u64 + UniqueTable::NODE_BYTES;
    pub const LEAST_CAPACITY: usize = 1 << 14;
    pub const MAX_CAPACITY: usize = 1 << 31;

    pub fn new() -> Result<Self, Stop> {
        let nodes = SharedWords::zeroed(Self::LEAST_CAPACITY).map_err(|_| Stop::Memory)?;
        for constant in [EMPTY, FULL, FREE] {
            nodes[constant as usize].store(Parts { without: constant, with: constant }.pack(), Relaxed);
        }
        Ok(Self { nodes, unique: UniqueTable::new(Self::LEAST_CAPACITY)?, claimed: Apart(CONSTANTS.into()) })
    }

    /// Every node's number is below this.
    pub fn len(&self) -> usize {
        self.claimed.0.load(Relaxed).min(self.capacity())
    }

    pub fn capacity(&self) -> usize {
        self.nodes.len()
    }

    /// A thread learns of a node from a table that it has acquired, so the parts are there by then.
    #[inline(always)]
    pub fn parts(&self, node: Id) -> Parts {
        Parts::unpack(self.nodes[node as usize].load(Relaxed))
    }

    #[inline(always)]
    pub fn prefetch_parts(&self, node: Id) {
        prefetch(&self.nodes[node as usize..][..1]);
    }

    /// Asks the processor for what [`Store::node`] reads first.
    #[inline(always)]
    pub fn prefetch_node(&self, parts: Parts) {
        self.unique.prefetch(parts.pack());
    }

    /// The one node with these parts. It fails if the store is full.
    #[inline(always)]
    pub fn node(&self, parts: Parts, Claim(spare): &mut Claim) -> Result<Id, Stop> {
        if parts.without == parts.with && (parts.with as usize) < CONSTANTS {
            return Ok(parts.with);
        }
        if spare.start == spare.end {
            *spare = self.claim()?;
        }
        let packed = parts.pack();
        let new_node = &self.nodes[spare.start as usize];
        let has_parts = |node: Id| self.nodes[node as usize].load(Relaxed) == packed;
        let node = self.unique.find_or_enter(packed, has_parts, || {
            new_node.store(packed, Relaxed);
            spare.start
        });
        if node == spare.start {
            spare.start += 1;
        } else {
            // Another thread may have been quicker with the same parts.
            new_node.store(UNUSED, Relaxed);
        }
        Ok(node)
    }

    #[cold]
    fn claim(&self) -> Result<Range<Id>, Stop> {
        let first = self.claimed.0.fetch_add(CLAIM, Relaxed);
        if first + CLAIM > self.capacity() { Err(Stop::Memory) } else { Ok(first as Id..(first + CLAIM) as Id) }
    }

    /// The folded file for the losses at `root`.
    pub fn encode(mut self, header: &Header, index: &Index, root: Id, genera: Option<&Genera>) -> Result<Vec<u8>> {
        self.drop_index();
        let parts = |node| {
            let Parts { without, with } = self.parts(node);
            (without, with)
        };
        folded::encode(header, index, parts, root, genera)
    }
}

/// Changes between runs. Each drops the unique table, so [`Store::index`] must follow, and old claims are void.
impl Store {
    pub fn drop_index(&mut self) {
        self.unique = UniqueTable::default();
    }

    pub fn resize(&mut self, capacity: usize) -> Result<(), Stop> {
        self.drop_index();
        let len = self.len();
        self.nodes.resize(capacity, len).map_err(|_| Stop::Memory)?;
        self.claimed = Apart(len.into());
        Ok(())
    }

    /// Adds a node that is known to be new, within the capacity.
    pub fn restore(&mut self, parts: Parts) {
        self.nodes[self.len()].store(parts.pack(), Relaxed);
        *self.claimed.0.get_mut() += 1;
    }

    /// Drops all nodes but the `kept`, which come in ascending order, and gives those their new parts.
    pub fn keep_only(&mut self, kept: impl Iterator<Item = Id>, renumber: impl Fn(Parts) -> Parts) {
        self.drop_index();
        self.claimed = Apart(0.into());
        kept.for_each(|node| self.restore(renumber(self.parts(node))));
        self.nodes[self.len()..].iter().for_each(|unused| unused.store(UNUSED, Relaxed));
    }

    /// Makes the unique table. `watch` is called now and then, and may stop that.
    pub fn index(&mut self, threads: usize, watch: impl Fn() -> Result<(), Stop> + Sync) -> Result<(), Stop> {
        /// How many nodes ahead the slot is asked for.
        const AHEAD: usize = 16;
        self.unique = UniqueTable::new(self.capacity())?;
        in_stretches(CONSTANTS..self.len(), threads, |stretch| {
            for node in stretch {
                if let Some(later) = self.nodes.get(node + AHEAD) {
                    self.unique.prefetch(later.load(Relaxed));
                }
                let parts = self.nodes[node].load(Relaxed);
                if parts != UNUSED {
                    self.unique.find_or_enter(parts, |_| false, || node as Id);
                }
            }
            watch()
        })
    }
}
