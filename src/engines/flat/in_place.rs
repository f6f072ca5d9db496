//! Moves that split a heap without taking from it, as in Grundy's game.
//!
//! Such a move stays within its layer, so the layer cannot be worked out from finished ones. But it
//! always leads to a lower rank, so the layer can be solved in place, from the front. Layer 4 of
//! Grundy's game, in normal play:
//!
//! ```text
//! position   1+1+1+1   2+1+1   2+2    3+1     4
//! moves to                            2+1+1   3+1
//! outcome    loss      loss    loss   win     loss
//! ```
//!
//! That is done a **block** at a time: B(r, k) is the ways to share r tokens among heaps of at most
//! k, beside some fixed larger heaps. When a block's turn comes, the wins by moves in those larger
//! heaps are already marked, and its outcomes depend on nothing else. Few distinct patterns of
//! marks occur, so small blocks are remembered by them. Depths differ far more, where moves also take
//! tokens. Their small blocks are solved position by position instead.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::tile::{Engine, Workspace};
use super::tuning::MEMO_BYTES;
use super::walk::{Gather, Shifted, Walker, shift_after};
use crate::sets::kernels::Span;
use crate::support::control::Control;
use crate::support::error::Result;

/// What the map takes for an entry, beside the bits of its key and value.
const ENTRY_BYTES: u64 = 128;

/// The block B(r, k), and its first rank in the layer.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub r: u32,
    pub k: u32,
    pub at: u64,
}

/// A layer as it is solved in place, with a bit or a lane for each position.
pub(super) trait Cells {
    /// Whether the same cells come up so often that small blocks are worth remembering.
    fn recur(&self) -> bool {
        true
    }

    /// Completes a block without splitting it, if it has a way to.
    fn try_complete(&mut self, _: Block) -> bool {
        false
    }

    /// Sets `copy` to `count` cells from the rank `at`, and a spare word.
    fn copy_out(&mut self, at: u64, count: u64, copy: &mut Vec<u64>);

    /// Gives some cells their final values, from such a copy.
    fn complete(&mut self, at: u64, count: u64, solved: &[u64]);

    /// Gives its final value to a position whose moves have all been added.
    fn complete_one(&mut self, at: u64);

    /// Adds the splits of the heap k to some `ranks` among the positions of a block that have just one
    /// such heap. The positions with none, to which those splits lead, are complete.
    fn add_splits(&mut self, block: Block, ranks: Range<u64>);
}

/// One thread's memory of solved blocks.
#[derive(Default)]
pub(super) struct InPlace {
    /// From a block's cells so far, followed by a word for its (r, k), to their final values.
    known: FxHashMap<Box<[u64]>, Box<[u64]>>,
    known_bytes: u64,
    /// A copy of one block, so that a lookup allocates nothing.
    buffer: Vec<u64>,
}

impl InPlace {
    /// Completes `wins`, a layer's wins by other means followed by a spare word.
    pub fn solve_layer(&mut self, engine: &Engine<'_>, layer: u32, wins: &mut [u64], control: &Control) -> Result<()> {
        self.solve(&engine.walker, layer, &mut Wins { engine, wins, space: Workspace::default() }, control)
    }

    pub fn solve(&mut self, walker: &Walker<'_>, layer: u32, cells: &mut impl Cells, control: &Control) -> Result<()> {
        self.solve_block(walker, Block { r: layer, k: walker.index.max_heap(), at: 0 }, cells, control)
    }

    /// Completes a block, from memory if it can.
    fn solve_block(
        &mut self,
        walker: &Walker<'_>,
        mut block: Block,
        cells: &mut impl Cells,
        control: &Control,
    ) -> Result<()> {
        block.k = block.k.min(block.r);
        let count = walker.index.block(block.r, block.k);
        if count <= 1 {
            cells.complete_one(block.at);
            return Ok(());
        }
        if cells.try_complete(block) {
            return Ok(());
        }
        if count > walker.tuning.memo_bits || !cells.recur() {
            control.check()?;
            return self.solve_parts(walker, block, cells, control);
        }
        cells.copy_out(block.at, count, &mut self.buffer);
        let spare = self.buffer.len() - 1;
        self.buffer[spare] = u64::from(block.r) << 32 | u64::from(block.k);
        if let Some(solved) = self.known.get(&self.buffer[..]) {
            cells.complete(block.at, count, solved);
            return Ok(());
        }
        let key = self.buffer[..].into();
        self.solve_parts(walker, block, cells, control)?;
        cells.copy_out(block.at, count, &mut self.buffer);
        self.known_bytes += 2 * size_of_val(&self.buffer[..]) as u64 + ENTRY_BYTES;
        if self.known_bytes > MEMO_BYTES {
            self.known.clear();
            self.known_bytes = 0;
        }
        self.known.insert(key, self.buffer[..].into());
        Ok(())
    }

    /// Completes the parts of a block, in order of their largest heap.
    fn solve_parts(
        &mut self,
        walker: &Walker<'_>,
        block: Block,
        cells: &mut impl Cells,
        control: &Control,
    ) -> Result<()> {
        let Block { mut r, k, mut at } = block;
        let index = walker.index;
        let memo_bits = walker.tuning.memo_bits;
        // Each turn has one more heap k. There can be 500,000, too many for a call each.
        loop {
            // As many of the first parts as can be remembered go together.
            let small = (2..k).take_while(|&heap| index.block(r, heap) <= memo_bits).last().unwrap_or(1);
            self.solve_block(walker, Block { r, k: small, at }, cells, control)?;
            for heap in small + 1..k.min(r + 1) {
                add_splits(walker, Block { r, k: heap, at }, cells);
                let with_heap = Block { r: r - heap, k: heap, at: at + index.block(r, heap - 1) };
                self.solve_block(walker, with_heap, cells, control)?;
            }
            if k > r {
                return Ok(());
            }
            add_splits(walker, Block { r, k, at }, cells);
            at += index.block(r, k - 1);
            r -= k;
            if k > 2 && index.block(r, k) <= memo_bits {
                return self.solve_block(walker, Block { r, k, at }, cells, control);
            }
        }
    }
}

fn add_splits(walker: &Walker<'_>, block: Block, cells: &mut impl Cells) {
    let count = walker.index.block(block.r - block.k, block.k - 1);
    for start in (0..count).step_by(walker.tuning.tile_bits as usize) {
        cells.add_splits(block, start..count.min(start + walker.tuning.tile_bits));
    }
}

struct Wins<'a> {
    engine: &'a Engine<'a>,
    wins: &'a mut [u64],
    space: Workspace,
}

impl Cells for Wins<'_> {
    fn copy_out(&mut self, at: u64, count: u64, copy: &mut Vec<u64>) {
        self.engine.walker.kernel.copy(copy, self.wins, at as usize, count as usize);
    }

    fn complete(&mut self, at: u64, count: u64, solved: &[u64]) {
        self.engine
            .walker
            .kernel
            .or(Span { target: self.wins, to: at as usize, source: solved, from: 0 }, count as usize);
    }

    /// A position that no move has marked as a win is a loss already.
    fn complete_one(&mut self, _: u64) {}

    fn add_splits(&mut self, Block { r, k, at }: Block, ranks: Range<u64>) {
        let walker = &self.engine.walker;
        let length = ranks.end - ranks.start;
        // Masks overhang only where the range cuts the block.
        let margin = if length == walker.index.block(r - k, k - 1) { 1 } else { walker.margin() };
        let Workspace { beside, staging } = &mut self.space;
        beside.clear();
        beside.resize(length.div_ceil(64) as usize + 2 * margin, 0);
        let narrow = Shifted { words: &mut beside[..], shift: shift_after(margin, ranks.start) };
        let wide = Shifted { words: &*self.wins, shift: at };
        let mut gather = Gather::new(walker.kernel, staging, narrow, wide);
        self.engine.options[k as usize]
            .for_taking(0..=0, |pieces| walker.walk(r - k, k - 1, pieces, &ranks, &mut gather));
        // These positions are neighbours, so putting the heap back is one copy.
        let to = (at + walker.index.block(r, k - 1) + ranks.start) as usize;
        walker.kernel.or(Span { target: self.wins, to, source: beside, from: 64 * margin }, length as usize);
    }
}
