//! From a diagram to the bits of a layer, so that code written for flat tables can read it.
//!
//! The block B(r, k) is the positions of total r with heaps of at most k. In the index it is
//! B(r, k - 1), then B(r - k, k) with a heap k added. A node splits in just that way, so its bits
//! are those of its part without a heap k, then those of its part with one:
//!
//! ```text
//! B(4, 2)       1+1+1+1 | 2+1+1  2+2
//! {2+2}            0    |   0     1
//!               without | with = {2}, on B(2, 2)
//! ```
//!
//! A constant is one run of bits. Blocks recur, so the bits of all but the largest are kept and copied.
//! A block that is first met within another is kept there, and takes no room of its own.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Diagram;
use crate::sets::index::Index;
use crate::sets::kernels::{Kernel, Span, set_run};
use crate::support::error::Result;

/// Blocks are kept up to this fraction of the ranks that are wanted, since a kept one is unfolded whole.
const WINDOW_PER_BLOCK: u64 = 16;
const LEAST_BLOCK_BITS: u64 = 1 << 14;
const MOST_BLOCK_BITS: u64 = 1 << 18;
/// What is remembered is dropped at about this size.
const KEPT_BYTES: usize = 16 << 20;
/// What a map takes for an entry, beside the bits.
const ENTRY_BYTES: usize = 64;
/// On the way through many heaps of 1, the answer is remembered at this spacing.
const STRIDE: u32 = 16;

/// One thread's memory of the small blocks of one diagram.
pub(crate) struct Unfolder {
    pub kernel: Kernel,
    /// The bit of `kept` at which each block starts.
    blocks: FxHashMap<Members, usize>,
    /// Blocks end to end, each from a new word and with a spare one.
    kept: Vec<u64>,
    /// For a copy to the words that it comes from.
    buffer: Vec<u64>,
    /// The answers of [`Unfolder::holds_ones`], by node and count.
    ones: FxHashMap<(u64, u32), bool>,
}
impl Default for Unfolder {
    fn default() -> Self {
        let kernel = Kernel::choose().unwrap_or_else(|_| Kernel::fastest());
        Self { kernel, blocks: FxHashMap::default(), kept: Vec::new(), buffer: Vec::new(), ones: FxHashMap::default() }
    }
}

/// The members of a node within B(r, k).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Members {
    node: u64,
    r: u32,
    k: u32,
}

impl Members {
    /// Those without a heap k, and those with one if there is room for it.
    #[inline]
    fn split(self, diagram: &impl Diagram) -> Result<(Self, Option<Self>)> {
        let Self { node, r, k } = self;
        let (without, with) = diagram.split(node, k)?;
        Ok((Self { node: without, r, k: k - 1 }, r.checked_sub(k).map(|r| Self { node: with, r, k })))
    }
}

/// The ranks that are wanted, and their bits. The first of them is bit 0.
struct Window<'a> {
    ranks: Range<u64>,
    bits: &'a mut [u64],
    /// The largest block that is kept for it.
    most_kept: u64,
}

impl Window<'_> {
    /// The wanted ranks among `size` from `at`.
    #[inline]
    fn overlap(&self, at: u64, size: u64) -> Range<u64> {
        at.max(self.ranks.start)..self.ranks.end.min(at + size)
    }

    #[inline]
    fn set(&mut self, ranks: Range<u64>) {
        if !ranks.is_empty() {
            set_run(self.bits, (ranks.start - self.ranks.start) as usize, (ranks.end - ranks.start) as usize);
        }
    }

    /// Copies `ranks` from the bit `from` of `source`.
    #[inline]
    fn copy(&mut self, kernel: Kernel, ranks: Range<u64>, source: &[u64], from: usize) {
        let to = (ranks.start - self.ranks.start) as usize;
        kernel.or(Span { target: self.bits, to, source, from }, (ranks.end - ranks.start) as usize);
    }
}

impl Unfolder {
    /// Sets `bits` to the members among the `ranks` of a layer, followed by a spare word.
    pub fn unfold(
        &mut self,
        diagram: &impl Diagram,
        index: &Index,
        layer: u32,
        ranks: Range<u64>,
        bits: &mut Vec<u64>,
    ) -> Result<()> {
        bits.clear();
        bits.resize((ranks.end - ranks.start).div_ceil(64) as usize + 1, 0);
        let k = index.max_heap();
        let whole_layer = Members { node: diagram.root(k)?, r: layer, k };
        let most_kept = ((ranks.end - ranks.start) / WINDOW_PER_BLOCK).clamp(LEAST_BLOCK_BITS, MOST_BLOCK_BITS);
        self.show(diagram, index, whole_layer, 0, &mut Window { ranks, bits, most_kept })
    }

    /// Writes what the window wants of a block whose first rank is `at`. The part with a heap k is the next
    /// turn of the loop, since there can be too many such heaps for a call each.
    fn show(
        &mut self,
        diagram: &impl Diagram,
        index: &Index,
        mut block: Members,
        mut at: u64,
        window: &mut Window<'_>,
    ) -> Result<()> {
        loop {
            let size = index.block(block.r, block.k);
            let wanted = window.overlap(at, size);
            if wanted.is_empty() {
                return Ok(());
            }
            if let Some(is_full) = self.constant(diagram, block)? {
                if is_full {
                    window.set(wanted);
                }
                return Ok(());
            }
            if size <= window.most_kept {
                let from = self.find_or_keep(diagram, index, block)? + (wanted.start - at) as usize;
                window.copy(self.kernel, wanted, &self.kept, from);
                return Ok(());
            }
            let (without, with) = block.split(diagram)?;
            self.show(diagram, index, without, at, window)?;
            let Some(with) = with else { return Ok(()) };
            at += index.block(without.r, without.k);
            block = with;
        }
    }

    /// The bit of `kept` at which a block starts.
    #[inline]
    fn find_or_keep(&mut self, diagram: &impl Diagram, index: &Index, block: Members) -> Result<usize> {
        if let Some(&start) = self.blocks.get(&block) {
            return Ok(start);
        }
        if 8 * self.kept.len() + ENTRY_BYTES * (self.blocks.len() + self.ones.len()) > KEPT_BYTES {
            self.forget();
        }
        let start = 64 * self.kept.len();
        self.kept.resize(self.kept.len() + index.block(block.r, block.k).div_ceil(64) as usize + 1, 0);
        // A block that has failed is in the map, and is not whole.
        self.keep(diagram, index, block, start).inspect_err(|_| self.forget())?;
        Ok(start)
    }

    /// Writes a block into `kept`, from the bit `to`. Each block that it finds in the map is whole, since
    /// those that are not yet are larger.
    fn keep(&mut self, diagram: &impl Diagram, index: &Index, mut block: Members, mut to: usize) -> Result<()> {
        loop {
            let size = index.block(block.r, block.k) as usize;
            if let Some(is_full) = self.constant(diagram, block)? {
                if is_full {
                    set_run(&mut self.kept, to, size);
                }
                return Ok(());
            }
            let from = *self.blocks.entry(block).or_insert(to);
            if from != to {
                self.copy_within(from, to, size);
                return Ok(());
            }
            let (without, with) = block.split(diagram)?;
            self.keep(diagram, index, without, to)?;
            let Some(with) = with else { return Ok(()) };
            to += index.block(without.r, without.k) as usize;
            block = with;
        }
    }

    #[inline]
    fn copy_within(&mut self, from: usize, to: usize, bits: usize) {
        let has_spare_word = (from + bits).div_ceil(64) < to / 64;
        if has_spare_word {
            let (source, target) = self.kept.split_at_mut(to / 64);
            self.kernel.or(Span { target, to: to % 64, source, from }, bits);
        } else {
            self.kernel.copy(&mut self.buffer, &self.kept, from, bits);
            self.kernel.or(Span { target: &mut self.kept, to, source: &self.buffer, from: 0 }, bits);
        }
    }

    /// Whether a block is known to be full or empty. B(r, 1) is a single position, so it is one or the other.
    #[inline]
    fn constant(&mut self, diagram: &impl Diagram, Members { node, r, k }: Members) -> Result<Option<bool>> {
        if k == 1 { self.holds_ones(diagram, node, r).map(Some) } else { Ok(diagram.constant(node, k)) }
    }

    /// Whether a set over heaps of 1 holds the position with `count` of them.
    fn holds_ones(&mut self, diagram: &impl Diagram, mut node: u64, mut count: u32) -> Result<bool> {
        let mut passed = Vec::new();
        let is_member = loop {
            if let Some(is_full) = diagram.constant(node, 1) {
                break is_full;
            }
            if count == 0 {
                let (without, _) = diagram.split(node, 1)?;
                break diagram.constant(without, 0) == Some(true);
            }
            if count.is_multiple_of(STRIDE) {
                if let Some(&known) = self.ones.get(&(node, count)) {
                    break known;
                }
                passed.push((node, count));
            }
            let (_, with) = diagram.split(node, 1)?;
            node = with;
            count -= 1;
        };
        if ENTRY_BYTES * self.ones.len() > KEPT_BYTES {
            self.ones.clear();
        }
        self.ones.extend(passed.into_iter().map(|key| (key, is_member)));
        Ok(is_member)
    }

    fn forget(&mut self) {
        self.blocks.clear();
        self.kept.clear();
        self.ones.clear();
    }
}
