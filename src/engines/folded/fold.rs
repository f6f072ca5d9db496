//! A folded table from a flat one.
//!
//! A flat table has a layer for each total, but a node at (r, k) holds positions of every total up
//! to r. So a node covers one **block** in each of the last r + 1 layers: B(i, k), the ways to
//! share i tokens among heaps of at most k, beside the larger heaps on the path to the node. In a
//! table to total 5, the path "one heap of 3" leads to a node at (2, 2):
//!
//! ```text
//! i   layer   block B(i, 2)   first rank
//! 0   3       3               2
//! 1   4       3+1             3
//! 2   5       3+1+1, 3+2      3
//! ```
//!
//! The walk carries those first ranks down. Small nodes recur, and are recognised by their bits.

use rustc_hash::FxHashMap;

use super::maker::Maker;
use crate::sets::index::Index;
use crate::sets::kernels::Kernel;
use crate::support::control::{Control, Stop};
use crate::support::error::Result;
use crate::support::text::{grouped, size};
use crate::tables::flat::Flat;
use crate::tables::folded::{EMPTY, FULL, Id};

/// Nodes of up to this many positions are remembered by their bits.
const KNOWN_BITS: u64 = 1 << 16;
/// What is remembered is dropped at this size.
const KNOWN_BYTES: usize = 64 << 20;
/// What the map takes for an entry, beside the key's words.
const ENTRY_BYTES: usize = 96;

struct Folder<'a> {
    flat: &'a Flat,
    index: &'a Index,
    control: &'a Control,
    kernel: Kernel,
    maker: Maker<'a>,
    /// Small nodes, by [`Folder::content`].
    known: FxHashMap<Box<[u64]>, Id>,
    known_bytes: usize,
}

/// The folded file for the layers of `flat` up to `total`.
pub(crate) fn fold(flat: &Flat, total: u32, memory: u64, control: &Control) -> Result<Vec<u8>> {
    let index = &Index::new(total, flat.header.max_heap)?;
    let watcher = |nodes: u64, bytes: u64| {
        control.report(0, 0, format_args!("folding: {} nodes, {}", grouped(nodes), size(bytes)));
        if control.is_cancelled() { Err(Stop::Interrupt) } else { Ok(()) }
    };
    let maker = Maker::new(memory.saturating_sub(KNOWN_BYTES as u64), &watcher)?;
    let mut folder =
        Folder { flat, index, control, kernel: Kernel::choose()?, maker, known: FxHashMap::default(), known_bytes: 0 };
    let whole_layers = vec![0; total as usize + 1];
    let root = folder.node(index.max_heap(), &whole_layers)?;
    folder.maker.store.encode(&flat.header.folded(), index, root, None)
}

impl Folder<'_> {
    /// The node at (r, k) whose block B(i, k) starts at rank `starts[i]`, for each i up to r.
    fn node(&mut self, k: u32, starts: &[u64]) -> Result<Id> {
        let r = starts.len() as u32 - 1;
        let k = k.min(r);
        if k == 0 {
            let rank = starts[0];
            let mut k = [0];
            self.flat.add_outcomes(self.kernel, self.index.total() - r, rank..rank + 1, &mut k, 0)?;
            return Ok(if k == [1] { EMPTY } else { FULL });
        }
        let bits: u64 = (0..=r).map(|rest| self.index.block(rest, k)).sum();
        if bits > KNOWN_BITS {
            self.control.check()?;
            return self.node_from_parts(k, starts);
        }
        let content = self.content(k, starts, bits)?;
        if let Some(&known) = self.known.get(&content[..]) {
            return Ok(known);
        }
        let node = self.node_from_parts(k, starts)?;
        self.remember(content, node);
        Ok(node)
    }

    /// What identifies a node: the `bits` bits of its blocks end to end, then a word for (r, k).
    #[inline]
    fn content(&self, k: u32, starts: &[u64], bits: u64) -> Result<Vec<u64>> {
        let r = starts.len() as u32 - 1;
        let first_layer = self.index.total() - r;
        let words = bits.div_ceil(64) as usize;
        let mut content = vec![0; words + 1];
        let mut to = 0;
        for (rest, &start) in (0..).zip(starts) {
            let size = self.index.block(rest, k);
            self.flat.add_outcomes(self.kernel, first_layer + rest, start..start + size, &mut content, to)?;
            to += size as usize;
        }
        content[words] = u64::from(r) << 32 | u64::from(k);
        Ok(content)
    }

    fn remember(&mut self, content: Vec<u64>, node: Id) {
        self.known_bytes += 8 * content.len() + ENTRY_BYTES;
        if self.known_bytes > KNOWN_BYTES {
            self.known.clear();
            self.known_bytes = 0;
        }
        self.known.insert(content.into(), node);
    }

    /// Folds the positions with 0, 1, 2, ... heaps k, and chains the results. That is a loop, since
    /// there can be too many such heaps for a call each.
    fn node_from_parts(&mut self, k: u32, starts: &[u64]) -> Result<Id> {
        let mut starts = &mut starts.to_vec()[..];
        let mut by_count = Vec::new();
        while starts.len() > k as usize {
            by_count.push(self.node(k - 1, starts)?);
            // The positions with another heap k follow those without. A block of ones is a single
            // position, so adding a one moves nothing.
            if k > 1 {
                for (rest, start) in (0..).zip(&mut *starts) {
                    *start += self.index.block(rest, k - 1);
                }
            }
            // The first k blocks have no room for that heap.
            starts = &mut starts[k as usize..];
        }
        let mut node = self.node(k, starts)?;
        for without in by_count.into_iter().rev() {
            node = self.maker.node(without, node)?;
        }
        Ok(node)
    }
}
