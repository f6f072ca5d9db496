//! Solving the layers of a flat file one after another, each from those already in the file.

use std::collections::BTreeSet;
use std::fs::File;
use std::ops::{Range, RangeInclusive};
use std::path::Path;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Mutex, OnceLock};

use super::halves::Halves;
use super::in_place::InPlace;
use super::moves::Carry;
use super::scratch::Scratch;
use super::tile::{Engine, Layers, Sources, Workspace};
use super::walk::Walker;
use super::{Needs, Tuning, depth};
use crate::sets::kernels::{Kernel, Lane, Lanes, bit, pack_lanes};
use crate::support::control::{Control, Pool, locked};
use crate::support::error::{Error, Result};
use crate::support::storage::{Mapping, Words, folder_of, u64_at};
use crate::tables::Header;
use crate::tables::flat::{self, Layout, Worths, Writer};

use rayon::prelude::*;

/// The layers of the file being written. They were checked, or written, by this run.
struct Written<'a> {
    map: Mapping,
    layout: &'a Layout,
    loss_ends: Vec<OnceLock<u64>>,
}

/// A rank from which a layer of so many `positions` has no loss. Its `losses` are counted off from
/// its start, which is quick if they are few and early, and otherwise no gain is to be had.
pub(super) fn loss_end(wins: &[u64], positions: u64, mut losses: u64) -> u64 {
    const MOST_LOOKED_AT: u64 = 256;
    let mut rank = 0;
    while losses > 0 && rank < positions.min(MOST_LOOKED_AT) {
        losses -= u64::from(!bit(wins, rank as usize));
        rank += 1;
    }
    if losses == 0 { rank } else { u64::MAX }
}

impl Layers for Written<'_> {
    fn check_unchanged(&self) -> Result<()> {
        self.map.check_unchanged()
    }

    fn loss_end(&self, layer: u32) -> u64 {
        *self.loss_ends[layer as usize].get_or_init(|| {
            let wins = bytemuck::cast_slice(&self.map[self.layout.start(layer) as usize..]);
            loss_end(wins, self.layout.index.layer(layer), u64_at(&self.map, self.layout.trailer_at(layer) as usize))
        })
    }

    fn words(&self, _: &Walker<'_>, layer: u32, _: &[u32], ranks: &Range<u64>) -> Result<&[u64]> {
        self.map.touch((ranks.end - ranks.start) / 4);
        Ok(bytemuck::cast_slice(&self.map[self.layout.start(layer) as usize..]))
    }
}

impl depth::Earlier for Written<'_> {
    #[inline]
    fn lanes(&self, _: &Walker<'_>, layer: u32, _: &[u32], ranks: &Range<u64>) -> Result<Lanes<'_>> {
        let lane_bytes = self.layout.cell_bits(layer) / 8;
        self.map.touch(2 * (ranks.end - ranks.start) * lane_bytes);
        Ok(Lanes::new(bytemuck::cast_slice(&self.map[self.layout.start(layer) as usize..]), lane_bytes))
    }
}

/// The layers that a build adds to a file, up to the last of its layout.
pub(crate) struct Extension<'a> {
    pub header: &'a Header,
    pub layout: &'a Layout,
    pub needs: Needs,
    pub kernel: Kernel,
    pub tuning: Tuning,
    pub path: &'a Path,
    pub control: &'a Control,
}

impl Extension<'_> {
    /// Solves the layers from `first`, and hands them to `writer`. The earlier ones are in `file`.
    pub fn run(&self, file: &File, writer: &Writer<'_>, first: u32) -> Result<()> {
        let Self { layout, needs, .. } = *self;
        let total = layout.index.total();
        let mut map = flat::map(file, self.path, self.header, layout.end(total), layout.start(first))?;
        if needs.releases_pages {
            map.limit_memory(needs.memory);
        }
        let scratch = needs
            .carry
            .map(|carry| {
                Scratch::new(
                    &layout.index,
                    layout.cell_bits(total),
                    carry,
                    needs.scratch_in_memory,
                    folder_of(self.path),
                )
            })
            .transpose()?;
        let walker = Walker::new(&layout.index, self.kernel, self.tuning);
        let engine = Engine::new(walker, &self.header.game, self.header.play, needs.carry)?;
        let written = &Written { map, layout, loss_ends: vec![OnceLock::new(); total as usize + 1] };
        let from = Sources { layers: written, scratch: scratch.as_ref(), halves: None };
        let layers = first..=total;
        match layout.stamp.worths.map(|worths| (worths, worths.lane_bytes(total))) {
            Some((worths, 1)) => self.depths::<u8>(&engine, &from, worths, writer, layers),
            Some((worths, 2)) => self.depths::<u16>(&engine, &from, worths, writer, layers),
            Some((worths, _)) => self.depths::<u32>(&engine, &from, worths, writer, layers),
            None if needs.side_by_side > 1 => {
                let spaces = Pool::default();
                self.side_by_side(writer, layers, |layer, in_place| {
                    put_whole(writer, layer, &whole_layer(&engine, &from, layer, &spaces, in_place, self.control)?)
                })
            }
            None => self.in_order(&engine, &from, writer, layers),
        }
    }

    fn depths<T: Lane>(
        &self,
        engine: &Engine<'_>,
        from: &Sources<'_, Written<'_>>,
        worths: Worths,
        writer: &Writer<'_>,
        layers: RangeInclusive<u32>,
    ) -> Result<()> {
        let Sources { layers: written, scratch, .. } = *from;
        let solver = depth::Solver::<T>::new(engine, worths, scratch);
        let in_place = |layer: u32, in_place: &mut InPlace| {
            let words = solver.whole_layer(written, layer, in_place, self.control)?;
            written.check_unchanged()?;
            writer.layer(layer, &Pool::default(), |(): &mut (), _, ranks: Range<u64>, buffer: &mut Vec<u64>| {
                let lanes = &bytemuck::cast_slice::<u64, T>(&words)[ranks.start as usize..ranks.end as usize];
                pack_lanes(buffer, worths.lane_bytes(layer), lanes.iter().map(|lane| lane.signed()));
                Ok(0)
            })
        };
        if self.needs.side_by_side > 1 {
            return self.side_by_side(writer, layers, in_place);
        }
        if scratch.is_some() && !layers.is_empty() {
            self.replay(*layers.start(), |layer, ranks, needed| solver.replay(written, layer, ranks, needed))?;
        }
        let mut known = InPlace::default();
        for layer in layers {
            scratch.map_or(Ok(()), |scratch| scratch.start_layer(&self.layout.index, layer))?;
            if self.header.game.splits_in_place() {
                in_place(layer, &mut known)?;
            } else {
                writer.layer(layer, &Pool::default(), |(): &mut (), layer, ranks, words: &mut Vec<u64>| {
                    solver.solve(written, layer, ranks, words)?;
                    written.check_unchanged().map(|()| 0)
                })?;
            }
            writer.finished(layer);
        }
        Ok(())
    }

    fn in_order(
        &self,
        engine: &Engine<'_>,
        from: &Sources<'_, Written<'_>>,
        writer: &Writer<'_>,
        layers: RangeInclusive<u32>,
    ) -> Result<()> {
        let index = engine.walker.index;
        let spaces = Pool::<Workspace>::default();
        let mut in_place = InPlace::default();
        if from.scratch.is_some() && !layers.is_empty() {
            self.replay(*layers.start(), |layer, ranks, needed| {
                spaces.with(|space| engine.replay(from, layer, ranks, needed, space))
            })?;
        }
        let mut halves = Halves::new(engine, self.needs.halves)?;
        for layer in layers {
            halves.prepare(engine, from.layers, layer, &spaces, self.control)?;
            let from = &Sources { halves: Some(&halves), ..*from };
            from.scratch.map_or(Ok(()), |scratch| scratch.start_layer(index, layer))?;
            if self.header.game.splits_in_place() {
                put_whole(writer, layer, &whole_layer(engine, from, layer, &spaces, &mut in_place, self.control)?)?;
            } else {
                writer.layer(layer, &spaces, |space: &mut Workspace, layer, ranks, wins: &mut Vec<u64>| {
                    engine.solve(from, layer, ranks, space, wins)
                })?;
            }
            writer.finished(layer);
        }
        Ok(())
    }

    /// Remakes the scratch that the layers before `first` would have left. `replay_tile` is given a
    /// layer, some ranks, and the first layer whose scratch is needed.
    fn replay(&self, first: u32, replay_tile: impl Fn(u32, Range<u64>, u32) -> Result<()> + Sync) -> Result<()> {
        let (index, tile_bits) = (&self.layout.index, self.tuning.tile_bits);
        let needed = first.saturating_sub(index.max_heap());
        let for_ever = self.needs.carry == Some(Carry::ForEver);
        for layer in (needed + 1..first).filter(|layer| for_ever || layer + 1 == first) {
            self.control.report(
                index.positions(layer - 1),
                index.positions(first - 1),
                format_args!("remaking scratch from layer {layer}"),
            );
            (0..index.layer(layer).div_ceil(tile_bits)).into_par_iter().try_for_each(|tile| {
                self.control.check()?;
                let ranks = tile * tile_bits..index.layer(layer).min((tile + 1) * tile_bits);
                replay_tile(layer, ranks, needed)
            })?;
        }
        Ok(())
    }

    /// For games in which no move takes a token, so that no layer depends on another.
    fn side_by_side(
        &self,
        writer: &Writer<'_>,
        layers: RangeInclusive<u32>,
        solve_and_write: impl Fn(u32, &mut InPlace) -> Result<()> + Sync,
    ) -> Result<()> {
        let next = AtomicU32::new(*layers.start());
        let failed = AtomicBool::new(false);
        let unfinished = Mutex::new(layers.clone().collect::<BTreeSet<_>>());
        let work = || {
            let mut in_place = InPlace::default();
            loop {
                let layer = next.fetch_add(1, SeqCst);
                if !layers.contains(&layer) || failed.load(SeqCst) {
                    return Ok(());
                }
                solve_and_write(layer, &mut in_place)?;
                let mut unfinished = locked(&unfinished);
                unfinished.remove(&layer);
                let first_unfinished = unfinished.first().copied().unwrap_or(layers.end() + 1);
                if let Some(last_finished) = first_unfinished.checked_sub(1) {
                    writer.finished(last_finished);
                }
            }
        };
        (0..self.needs.side_by_side)
            .into_par_iter()
            .try_for_each(|_| work().inspect_err(|_| failed.store(true, SeqCst)))
    }
}

fn put_whole(writer: &Writer<'_>, layer: u32, wins: &[u64]) -> Result<()> {
    writer.layer(layer, &Pool::default(), |(): &mut (), _, ranks: Range<u64>, buffer: &mut Vec<u64>| {
        wins[ranks.start as usize / 64..ranks.end.div_ceil(64) as usize].clone_into(buffer);
        Ok(0)
    })
}

/// Solves a layer whose moves can stay within it.
pub(super) fn whole_layer(
    engine: &Engine<'_>,
    from: &Sources<'_, impl Layers>,
    layer: u32,
    spaces: &Pool<Workspace>,
    in_place: &mut InPlace,
    control: &Control,
) -> Result<Words> {
    let (bits, tile_words) = (engine.walker.index.layer(layer), engine.walker.tuning.tile_bits.div_ceil(64) as usize);
    let mut wins = Words::zeroed(bits.div_ceil(64) as usize + 1)?;
    let tiles = wins[..bits.div_ceil(64) as usize].par_chunks_mut(tile_words).enumerate();
    tiles.try_for_each_init(Vec::new, |buffer, (tile, words)| {
        control.check()?;
        let start = (64 * tile * tile_words) as u64;
        let first = spaces
            .with(|space| engine.solve(from, layer, start..bits.min(start + 64 * words.len() as u64), space, buffer))?;
        words.copy_from_slice(&buffer[first..][..words.len()]);
        Ok::<_, Error>(())
    })?;
    in_place.solve_layer(engine, layer, &mut wins, control)?;
    Ok(wins)
}
