//! Depths, by the recurrence of outcomes with numbers in place of bits.
//!
//! Each position has a **worth** to a player who can move there, which `tables/flat/worth.rs` explains.
//! Its own worth follows from the greatest worth among its options alone. So where outcomes take the OR
//! of "this option is a loss" over all options, depths take the greatest worth, and everything else is
//! the same: the walk, the tiles, the scratch, and the order within a layer.

mod lists;
mod memory;
mod visitors;

use std::ops::Range;

use self::lists::SplitLists;
use self::visitors::{GatherLanes, MARGIN, ScatterLanes};
use super::in_place::{Block, Cells, InPlace};
use super::moves::Moves;
use super::scratch::Scratch;
use super::tile::{Engine, Holders, Purpose};
use super::walk::Walker;
use crate::sets::kernels::{Lane, Lanes, Staging, pack_lanes};
use crate::support::control::{Control, Pool};
use crate::support::error::{Error, Result};
use crate::support::storage::Words;
use crate::tables::flat::Worths;

use rayon::prelude::*;

pub(crate) use self::memory::DepthsInMemory;

/// The finished layers.
pub(super) trait Earlier: Sync {
    /// A layer's lanes, of which those will be read that match some `ranks` with the `pieces` added.
    fn lanes(&self, walker: &Walker<'_>, layer: u32, pieces: &[u32], ranks: &Range<u64>) -> Result<Lanes<'_>>;
}

/// One thread's buffers. The first two have a margin on each side.
#[derive(Default)]
pub(super) struct Workspace<T> {
    /// For each position of a tile, the greatest worth among its options so far.
    best: Vec<T>,
    /// The same for the moves of one heap, by the positions beside it.
    beside: Vec<T>,
    /// The worths of a small block, as its list is gone through.
    finished: Vec<T>,
    staging: Staging,
}

/// It works in lanes of the type `T`, which are as wide as those of the last layer.
pub(super) struct Solver<'a, T> {
    engine: &'a Engine<'a>,
    worths: Worths,
    scratch: Option<&'a Scratch>,
    spaces: Pool<Workspace<T>>,
    lists: SplitLists,
}

fn zero<T: Lane>(lanes: &mut Vec<T>, ranks: &Range<u64>) {
    lanes.clear();
    lanes.resize((ranks.end - ranks.start) as usize + 2 * MARGIN, T::default());
}

impl<'a, T: Lane> Solver<'a, T> {
    pub fn new(engine: &'a Engine<'a>, worths: Worths, scratch: Option<&'a Scratch>) -> Self {
        Self { engine, worths, scratch, spaces: Pool::default(), lists: SplitLists::new(engine) }
    }

    /// Sets `words` to the lanes of some ranks of a layer, in a game whose moves all take tokens.
    pub fn solve(&self, from: &impl Earlier, layer: u32, ranks: Range<u64>, words: &mut Vec<u64>) -> Result<()> {
        let worths = self.worths;
        self.spaces.with(|space| {
            let best = self.best_by_taking(from, layer, ranks, space)?;
            pack_lanes(words, worths.lane_bytes(layer), best.iter().map(|best| worths.before(best.signed())));
            Ok(())
        })
    }

    /// The lanes of a whole layer of any game, as wide as `T`, and a spare word.
    pub fn whole_layer(
        &self,
        from: &impl Earlier,
        layer: u32,
        in_place: &mut InPlace,
        control: &Control,
    ) -> Result<Words> {
        let walker = &self.engine.walker;
        let count = walker.index.layer(layer) as usize;
        let tile = walker.tuning.tile_bits as usize;
        let mut words = Words::zeroed((count * size_of::<T>()).div_ceil(8) + 1)?;
        let lanes = &mut bytemuck::cast_slice_mut::<u64, T>(&mut words)[..count];
        let is_final = !self.engine.game.splits_in_place();
        lanes.par_chunks_mut(tile).enumerate().try_for_each(|(number, lanes)| {
            control.check()?;
            let start = (number * tile) as u64;
            self.spaces.with(|space| {
                lanes.copy_from_slice(self.best_by_taking(from, layer, start..start + lanes.len() as u64, space)?);
                Ok::<_, Error>(())
            })?;
            if is_final {
                lanes.iter_mut().for_each(|lane| *lane = T::from_signed(self.worths.before(lane.signed())));
            }
            Ok::<_, Error>(())
        })?;
        if !is_final {
            self.spaces.with(|space| {
                let Self { engine, worths, ref lists, .. } = *self;
                let lists = engine.moves.iter().any(|moves| moves.all().next().is_some()).then_some(lists);
                let mut cells = LayerInPlace { engine, worths, lists, words: &mut words, space };
                in_place.solve(walker, layer, &mut cells, control)
            })?;
        }
        Ok(words)
    }

    /// Puts in scratch what solving `ranks` would have, for the layers from `first_needed`.
    pub fn replay(&self, from: &impl Earlier, layer: u32, ranks: Range<u64>, first_needed: u32) -> Result<()> {
        self.spaces.with(|space| {
            self.engine.for_each_heap(layer, &ranks, |holders| {
                if layer - holders.heap >= first_needed {
                    self.best_beside(from, holders, space, Purpose::Replay)?;
                }
                Ok(())
            })
        })
    }

    /// For each of the `ranks`, the greatest worth that a move into an earlier layer reaches.
    fn best_by_taking<'s>(
        &self,
        from: &impl Earlier,
        layer: u32,
        ranks: Range<u64>,
        space: &'s mut Workspace<T>,
    ) -> Result<&'s [T]> {
        let walker = &self.engine.walker;
        zero(&mut space.best, &ranks);
        self.engine.for_each_heap(layer, &ranks, |holders| {
            if self.best_beside(from, holders, space, Purpose::Solve)? {
                let mut scatter = ScatterLanes {
                    kernel: walker.kernel,
                    narrow: &space.beside,
                    ranks: &holders.ranks,
                    wide: &mut space.best,
                    wide_start: ranks.start,
                };
                walker.walk(
                    layer - holders.heap,
                    walker.index.max_heap(),
                    &[holders.heap],
                    &holders.ranks,
                    &mut scatter,
                );
            }
            Ok(())
        })?;
        Ok(&space.best[MARGIN..space.best.len() - MARGIN])
    }

    /// Fills `space.beside` for the holders of a heap, unless it has no move that takes a token.
    fn best_beside(
        &self,
        from: &impl Earlier,
        holders: &Holders,
        space: &mut Workspace<T>,
        purpose: Purpose,
    ) -> Result<bool> {
        let moves = &self.engine.moves[holders.heap as usize];
        if self.scratch.is_none() && moves.all().next().is_none() {
            return Ok(false);
        }
        zero(&mut space.beside, &holders.ranks);
        self.gather(from, holders, &moves.carried, space)?;
        if let Some(scratch) = self.scratch {
            let own = MARGIN..space.beside.len() - MARGIN;
            let is_needed = holders.has_next_heap(self.engine.walker.index);
            scratch.merge_lanes(
                holders.layer - holders.heap,
                holders.ranks.start,
                &mut space.beside[own],
                is_needed,
            )?;
        }
        if purpose == Purpose::Solve {
            self.gather(from, holders, &moves.uncarried, space)?;
        }
        Ok(true)
    }

    fn gather(
        &self,
        from: &impl Earlier,
        holders: &Holders,
        all_moves: &[Moves],
        space: &mut Workspace<T>,
    ) -> Result<()> {
        let Holders { layer, heap, ref ranks } = *holders;
        let walker = &self.engine.walker;
        for moves in all_moves {
            for pieces in moves.options.iter() {
                let mut gather = GatherLanes {
                    kernel: walker.kernel,
                    staging: &mut space.staging,
                    narrow: &mut space.beside,
                    ranks,
                    wide: from.lanes(walker, layer - moves.taken, pieces, ranks)?,
                    wide_start: 0,
                };
                walker.walk(layer - heap, walker.index.max_heap(), pieces, ranks, &mut gather);
            }
        }
        Ok(())
    }
}

/// A layer whose first positions have their own worths, and whose others have the best of their options so far.
struct LayerInPlace<'a, T> {
    engine: &'a Engine<'a>,
    worths: Worths,
    /// Where moves take tokens too.
    lists: Option<&'a SplitLists>,
    words: &'a mut [u64],
    space: &'a mut Workspace<T>,
}

impl<T: Lane> LayerInPlace<'_, T> {
    fn lanes(&mut self, at: u64, count: u64) -> &mut [T] {
        &mut bytemuck::cast_slice_mut(self.words)[at as usize..][..count as usize]
    }
}

impl<T: Lane> Cells for LayerInPlace<'_, T> {
    fn recur(&self) -> bool {
        self.lists.is_none()
    }

    fn try_complete(&mut self, block: Block) -> bool {
        let Some(lists) = self.lists else { return false };
        let count = self.engine.walker.index.block(block.r, block.k);
        let lanes = &mut bytemuck::cast_slice_mut(self.words)[block.at as usize..][..count as usize];
        lists.try_complete(self.engine, self.worths, block, lanes, &mut self.space.finished)
    }

    fn copy_out(&mut self, at: u64, count: u64, copy: &mut Vec<u64>) {
        copy.clear();
        copy.resize((count as usize * size_of::<T>()).div_ceil(8) + 1, 0);
        bytemuck::cast_slice_mut(copy)[..count as usize].copy_from_slice(self.lanes(at, count));
    }

    fn complete(&mut self, at: u64, count: u64, solved: &[u64]) {
        self.lanes(at, count).copy_from_slice(&bytemuck::cast_slice(solved)[..count as usize]);
    }

    fn complete_one(&mut self, at: u64) {
        let worths = self.worths;
        let lane = &mut self.lanes(at, 1)[0];
        *lane = T::from_signed(worths.before(lane.signed()));
    }

    fn add_splits(&mut self, Block { r, k, at }: Block, ranks: Range<u64>) {
        let walker = &self.engine.walker;
        let Workspace { beside, staging, .. } = &mut *self.space;
        zero(beside, &ranks);
        let wide = Lanes::new(self.words, size_of::<T>() as u64);
        let mut gather =
            GatherLanes { kernel: walker.kernel, staging, narrow: beside, ranks: &ranks, wide, wide_start: at };
        self.engine.options[k as usize]
            .for_taking(0..=0, |pieces| walker.walk(r - k, k - 1, pieces, &ranks, &mut gather));
        // These positions are neighbours, so putting the heap back is one run.
        let to = (at + walker.index.block(r, k - 1) + ranks.start) as usize;
        let holders = &mut bytemuck::cast_slice_mut::<u64, T>(self.words)[to..][..(ranks.end - ranks.start) as usize];
        holders.iter_mut().zip(&beside[MARGIN..]).for_each(|(best, &by_split)| *best = by_split.max(*best));
    }
}
