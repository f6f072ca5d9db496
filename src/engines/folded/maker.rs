//! Making nodes on one thread, with no solving: for diagrams that are copied from other tables.

use super::means::Watcher;
use super::store::{Claim, Parts, Store};
use crate::support::control::Stop;
use crate::tables::folded::Id;

const NODES_BETWEEN_CHECKS: u32 = 1 << 12;

/// A store that grows as it fills.
pub(super) struct Maker<'a> {
    pub store: Store,
    claim: Claim,
    /// The limit, in bytes.
    memory: u64,
    /// Memory that the maker's user holds under the same limit.
    pub other_bytes: u64,
    watcher: Watcher<'a>,
    nodes_asked: u32,
}

impl<'a> Maker<'a> {
    pub fn new(memory: u64, watcher: Watcher<'a>) -> Result<Self, Stop> {
        Ok(Self { store: Store::new()?, claim: Claim::default(), memory, other_bytes: 0, watcher, nodes_asked: 0 })
    }

    /// The one node with these parts.
    #[inline]
    pub fn node(&mut self, without: Id, with: Id) -> Result<Id, Stop> {
        self.nodes_asked = self.nodes_asked.wrapping_add(1);
        if self.nodes_asked.is_multiple_of(NODES_BETWEEN_CHECKS) {
            (self.watcher)(self.store.len() as u64, self.bytes())?;
        }
        let parts = Parts { without, with };
        self.store.node(parts, &mut self.claim).or_else(|_| {
            self.grow()?;
            self.store.node(parts, &mut self.claim)
        })
    }

    fn bytes(&self) -> u64 {
        Store::NODE_BYTES * self.store.capacity() as u64 + self.other_bytes
    }

    pub fn free_bytes(&self) -> u64 {
        self.memory.saturating_sub(self.bytes())
    }

    #[cold]
    fn grow(&mut self) -> Result<(), Stop> {
        let capacity = self.store.capacity();
        let gain = ((self.free_bytes() / Store::NODE_BYTES) as usize).min(capacity).min(Store::MAX_CAPACITY - capacity);
        if gain < capacity / 8 {
            return Err(Stop::Memory);
        }
        self.store.resize(capacity + gain)?;
        let (watcher, nodes, bytes) = (self.watcher, capacity as u64, self.bytes());
        self.store.index(1, || watcher(nodes, bytes))
    }
}
