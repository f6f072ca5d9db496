//! A folded table from a diagram that reaches further: a larger folded table, or exact rules.
//!
//! The source is copied node by node, as far as the total allows. One of its nodes may be met with
//! different numbers of tokens left, and then has a copy for each.

use super::cache::pack_bounds;
use super::maker::Maker;
use super::means::Watcher;
use crate::sets::diagram::{ApplyCache, CacheKey, Diagram};
use crate::sets::index::Index;
use crate::support::control::with_stack;
use crate::support::error::Result;
use crate::tables::Header;
use crate::tables::folded::{EMPTY, FULL, Id};

const FIRST_ENTRIES: usize = 1 << 14;

/// The folded file for the `losses` within the bounds of `index`.
pub(crate) fn cut(
    losses: &impl Diagram,
    header: &Header,
    index: &Index,
    memory: u64,
    watcher: Watcher<'_>,
) -> Result<Vec<u8>> {
    with_stack(index.total() + index.max_heap(), || {
        let mut cutter =
            Cutter { losses, maker: Maker::new(memory, watcher)?, copies: ApplyCache::new(FIRST_ENTRIES)? };
        let root = cutter.copy(losses.root(index.max_heap())?, index.total(), index.max_heap())?;
        drop(cutter.copies);
        cutter.maker.store.encode(header, index, root, None)
    })
}

struct Cutter<'a, D> {
    losses: &'a D,
    maker: Maker<'a>,
    copies: ApplyCache,
}

impl<D: Diagram> Cutter<'_, D> {
    /// The node at (r, k) for the members of `source` that have at most r tokens.
    fn copy(&mut self, mut source: u64, r: u32, mut k: u32) -> Result<Id> {
        // There is no room for a heap above r.
        while k > r && self.losses.constant(source, k).is_none() {
            let (without, _) = self.losses.split(source, k)?;
            source = without;
            k -= 1;
        }
        if let Some(is_full) = self.losses.constant(source, k) {
            return Ok(if is_full { FULL } else { EMPTY });
        }
        // Since k is not 0, nor is the operation.
        let key = CacheKey { node: source as u32, operation: source >> 32 << 32 | u64::from(pack_bounds(r, k)) };
        if let Some(known) = self.copies.get(key) {
            return Ok(known);
        }
        let (without, with) = self.losses.split(source, k)?;
        let without = self.copy(without, r, k - 1)?;
        let with = self.copy(with, r - k, k)?;
        let node = self.maker.node(without, with)?;
        self.remember(key, node)?;
        Ok(node)
    }

    fn remember(&mut self, key: CacheKey, copy: Id) -> Result<()> {
        self.copies.insert(key, copy);
        let entries = self.copies.capacity();
        let bytes = (ApplyCache::ENTRY_BYTES * entries) as u64;
        // The nodes need their share too.
        if self.copies.is_crowded() && 2 * bytes < self.maker.free_bytes() {
            self.copies.grow(2 * entries)?;
            self.maker.other_bytes = 2 * bytes;
        }
        Ok(())
    }
}
