//! A flat build from start to end: check what is there, make room, solve the rest, commit.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::sync::{Mutex, OnceLock};

use rayon::prelude::*;

use super::layout::{Layout, Slot};
use super::needs::Needs;
use super::scratch::{Carry, Scratch};
use super::settle::Settler;
use super::tile::{Engine, Layers, Sources, Workspace};
use super::walk::Walker;
use super::writer::{Writer, write_table};
use super::{Flat, Tuning};
use crate::control::{Control, Spares, locked};
use crate::error::{Error, ErrorKind, IoContext, Result};
use crate::game::Leaves;
use crate::kernels::Kernel;
use crate::position::Index;
use crate::storage::{Header, Lock, Mapping, Words, folder_of, system, u64_at};
use crate::text::size;

pub(crate) struct Job<'a> {
    pub header: &'a Header,
    pub path: PathBuf,
    pub total: u32,
    pub force: bool,
    pub memory: u64,
    pub kernel: Kernel,
    pub tuning: Tuning,
    pub control: &'a Control,
}

/// What a build did.
#[derive(Debug, Default)]
pub(crate) struct Solved {
    /// The first layer that it solved, if any.
    pub from: Option<u32>,
    /// The damaged layer that it solved again from.
    pub mended: Option<u32>,
}

/// The layers of the file being written. They were checked, or written, by this run.
struct Own<'a> {
    map: Mapping,
    layout: &'a Layout,
    loss_ends: Vec<OnceLock<u64>>,
}

impl Layers for Own<'_> {
    fn loss_end(&self, layer: u32) -> u64 {
        *self.loss_ends[layer as usize].get_or_init(|| {
            // Losses are counted off from the start. That is quick if they are few and early, and
            // otherwise no gain is to be had.
            let (words, mut left) = (
                &self.map[self.layout.start(layer) as usize..],
                u64_at(&self.map, self.layout.trailer_at(layer) as usize),
            );
            let looked_at = self.layout.index.layer(layer).min(256);
            let found = (0..=looked_at).find(|&rank| {
                let none_left = left == 0;
                left -= u64::from(!none_left && words[rank as usize / 8] >> (rank % 8) & 1 == 0);
                none_left
            });
            found.unwrap_or(u64::MAX)
        })
    }

    fn words(&self, _: &Walker<'_>, layer: u32, _: Leaves, ranks: &Range<u64>) -> Result<&[u64]> {
        self.map.touch((ranks.end - ranks.start) / 4);
        Ok(bytemuck::cast_slice(&self.map[self.layout.start(layer) as usize..]))
    }
}

impl Job<'_> {
    fn layout(&self, total: u32) -> Result<Layout> {
        Ok(Layout::new(Index::new(total, self.header.max_heap)?, self.header.seed()))
    }

    pub fn needs(&self, total: u32) -> Result<Needs> {
        Ok(Needs::new(&self.header.game, &self.layout(total)?, rayon::current_num_threads() as u64, self.memory))
    }

    /// Refuses a total that cannot fit, given that `kept` bytes of the file exist.
    pub fn check_room(&self, total: u32, kept: u64) -> Result<Needs> {
        let free = system::free_disk(folder_of(&self.path)).saturating_add(kept);
        let fits = |needs: &Needs| needs.disk() <= free && needs.least_memory <= self.memory;
        let needs = self.needs(total)?;
        if fits(&needs) {
            return Ok(needs);
        }
        let totals: Vec<_> = (0..total).collect();
        let largest = totals.partition_point(|&total| self.needs(total).is_ok_and(|needs| fits(&needs))).checked_sub(1);
        let largest = largest.map_or("no total fits".into(), |total| format!("the largest total that fits is {total}"));
        let folded = "a folded table (--folded) is far smaller";
        Err(Error::exhausted(if needs.disk() > free {
            format!(
                "total {total} needs {} of disk, and {} is free; {largest}; {folded}",
                size(needs.disk()),
                size(free)
            )
        } else {
            let (least, limit) = (needs.least_memory.div_ceil(1 << 20), size(self.memory));
            format!("total {total} needs at least --memory {least}M, and the limit is {limit}; {largest}; {folded}")
        }))
    }

    /// The table already at the path, unless there is none or it is to be replaced.
    pub fn existing(&self) -> Result<Option<Flat>> {
        let Some(file) = self.header.open_same(&self.path, self.force)? else { return Ok(None) };
        match Flat::open(&file, &self.path, self.header.clone()) {
            Err(error) if self.force && error.kind() == ErrorKind::Damaged => Ok(None),
            other => other.map(Some),
        }
    }

    /// Puts a table of layer 0 alone at the path.
    pub(super) fn create(&self) -> Result<()> {
        let k = u64::from(self.header.play.ending().is_win());
        write_table(&self.path, self.header, 0, &Control::default(), |_| {
            move |(): &mut (), _, words: &mut Vec<u64>| {
                *words = vec![k];
                Ok(0)
            }
        })
    }

    pub fn run(&self) -> Result<Solved> {
        self.layout(self.total)?;
        let _lock = Lock::new(&self.path)?;
        let Some(mut old) = self.existing()? else {
            let needs = self.check_room(self.total, 0)?;
            self.create()?;
            self.extend(Slot { target: 0, total: 0 }, 1, self.total, needs)?;
            return Ok(Solved { from: Some(0), mended: None });
        };
        let kept = fs::metadata(&self.path).doing("read", &self.path)?.len();
        if self.total > old.slot.total {
            self.check_room(self.total, kept)?;
        }
        old.map.set_ceiling(self.memory.min(512 << 20).saturating_sub(Mapping::HEADROOM));
        let mended = old.first_damage(self.control)?.map(|(layer, _)| layer);
        let (slot, tidy) = (old.slot, old.check_tidy().is_ok());
        drop(old);
        if mended.is_none()
            && tidy
            && (self.total < slot.total || slot == Slot { target: self.total, total: self.total })
        {
            return Ok(Solved::default());
        }
        // Readers may have the finished layers mapped, so a repair goes at least as far.
        let (first, total) = (mended.unwrap_or(slot.total + 1), self.total.max(slot.total));
        self.extend(slot, first, total, self.check_room(total, kept)?)?;
        Ok(Solved { from: (first <= total).then_some(first), mended })
    }

    fn extend(&self, slot: Slot, first: u32, total: u32, needs: Needs) -> Result<()> {
        let layout = self.layout(total)?;
        self.writing(&layout, slot, first, total, |file, writer| {
            let mut map = Mapping::new(file, layout.end(total)).doing("map", &self.path)?;
            needs.ceiling.inspect(|&bytes| map.set_ceiling(bytes));
            let scratch = needs
                .carry
                .map(|carry| Scratch::new(&layout.index, carry, needs.scratch_in_memory, folder_of(&self.path)))
                .transpose()?;
            let walker = Walker::new(&layout.index, self.kernel, self.tuning);
            let engine = Engine::new(walker, &self.header.game, self.header.play, scratch.is_some());
            let from = Sources {
                layers: &Own { map, layout: &layout, loss_ends: vec![OnceLock::new(); total as usize + 1] },
                scratch: scratch.as_ref(),
            };
            if needs.side_by_side > 1 {
                self.side_by_side(&engine, &from, writer, first..=total, needs.side_by_side)
            } else {
                self.in_order(&engine, &from, writer, first..=total)
            }
        })
    }

    /// Grows the file to its layout, and runs `work`, which writes the layers from `first`.
    pub(super) fn writing(
        &self,
        layout: &Layout,
        old: Slot,
        first: u32,
        target: u32,
        work: impl FnOnce(&File, &Writer<'_>) -> Result<()>,
    ) -> Result<()> {
        let file = File::options().read(true).write(true).open(&self.path).doing("write", &self.path)?;
        let writer = Writer::new(&file, &self.path, layout, self.control, self.kernel, self.tuning.tile_bits);
        let (old_length, length) = (file.metadata().doing("read", &self.path)?.len(), layout.end(layout.index.total()));
        let mut slot = Slot { target, ..old };
        writer.commit(slot)?;
        if let Err(cause) = system::reserve(&file, length) {
            // A failed reservation can leave the file longer, and the disk full.
            let _ = file.set_len(old_length);
            let _ = writer.commit(old);
            return Err(cause).doing(&format!("reserve {} for", size(length)), &self.path);
        }
        writer.committing(&mut slot, first, || work(&file, &writer))?;
        file.sync_all().doing("write", &self.path)
    }

    fn in_order(
        &self,
        engine: &Engine<'_>,
        from: &Sources<'_, Own<'_>>,
        writer: &Writer<'_>,
        layers: RangeInclusive<u32>,
    ) -> Result<()> {
        let (index, spaces, mut settler) = (engine.walker.index, Spares::<Workspace>::default(), Settler::default());
        if from.scratch.is_some() && !layers.is_empty() {
            self.replay(engine, from, *layers.start(), &spaces)?;
        }
        for layer in layers {
            if let (Some(scratch), Some(last)) = (from.scratch, layer.checked_sub(1)) {
                scratch.reset(index, last)?;
            }
            if self.header.game.splits_in_place() {
                put_whole(writer, layer, &self.whole_layer(engine, from, layer, &spaces, &mut settler)?)?;
            } else {
                writer.layer(layer, &spaces, |space: &mut Workspace, ranks, wins: &mut Vec<u64>| {
                    engine.solve(from, layer, ranks, space, wins)
                })?;
            }
            writer.finished(layer);
        }
        Ok(())
    }

    /// Remakes the scratch that the layers before `first` would have left.
    fn replay(
        &self,
        engine: &Engine<'_>,
        from: &Sources<'_, Own<'_>>,
        first: u32,
        spaces: &Spares<Workspace>,
    ) -> Result<()> {
        let (index, tile_bits) = (engine.walker.index, self.tuning.tile_bits);
        let needed = first.saturating_sub(index.max_heap());
        let for_ever = Carry::of(engine.game, index.max_heap()) == Some(Carry::ForEver);
        for layer in (needed + 1..first).filter(|layer| for_ever || layer + 1 == first) {
            self.control.report(
                index.positions(layer - 1),
                index.positions(first - 1),
                format_args!("remaking scratch from layer {layer}"),
            );
            (0..index.layer(layer).div_ceil(tile_bits)).into_par_iter().try_for_each(|tile| {
                self.control.check()?;
                let ranks = tile * tile_bits..index.layer(layer).min((tile + 1) * tile_bits);
                spaces.with(|space| engine.replay(from, layer, ranks, needed, space))
            })?;
        }
        Ok(())
    }

    /// For games in which no move takes a token, so that no layer depends on another.
    fn side_by_side(
        &self,
        engine: &Engine<'_>,
        from: &Sources<'_, Own<'_>>,
        writer: &Writer<'_>,
        layers: RangeInclusive<u32>,
        workers: u64,
    ) -> Result<()> {
        let (next, failed) = (AtomicU32::new(*layers.start()), AtomicBool::new(false));
        let (unfinished, spaces) = (Mutex::new(layers.clone().collect::<BTreeSet<_>>()), Spares::default());
        let work = || {
            let mut settler = Settler::default();
            while let Some(layer) =
                Some(next.fetch_add(1, SeqCst)).filter(|layer| layers.contains(layer) && !failed.load(SeqCst))
            {
                put_whole(writer, layer, &self.whole_layer(engine, from, layer, &spaces, &mut settler)?)?;
                let mut unfinished = locked(&unfinished);
                unfinished.remove(&layer);
                unfinished
                    .first()
                    .map_or(Some(*layers.end()), |first| first.checked_sub(1))
                    .inspect(|&last| writer.finished(last));
            }
            Ok(())
        };
        (0..workers).into_par_iter().try_for_each(|_| work().inspect_err(|_| failed.store(true, SeqCst)))
    }

    /// Solves a layer whose moves can stay within it.
    pub(super) fn whole_layer(
        &self,
        engine: &Engine<'_>,
        from: &Sources<'_, impl Layers>,
        layer: u32,
        spaces: &Spares<Workspace>,
        settler: &mut Settler,
    ) -> Result<Words> {
        let (bits, tile_words) = (engine.walker.index.layer(layer), self.tuning.tile_bits.div_ceil(64) as usize);
        let mut wins = Words::zeroed(bits.div_ceil(64) as usize + 1)?;
        let tiles = wins[..bits.div_ceil(64) as usize].par_chunks_mut(tile_words).enumerate();
        tiles.try_for_each_init(Vec::new, |buffer, (tile, words)| {
            self.control.check()?;
            let start = (64 * tile * tile_words) as u64;
            let first = spaces.with(|space| {
                engine.solve(from, layer, start..bits.min(start + 64 * words.len() as u64), space, buffer)
            })?;
            words.copy_from_slice(&buffer[first..][..words.len()]);
            Ok::<_, Error>(())
        })?;
        settler.settle(engine, layer, &mut wins, self.control)?;
        Ok(wins)
    }
}

fn put_whole(writer: &Writer<'_>, layer: u32, wins: &[u64]) -> Result<()> {
    writer.layer(layer, &Spares::default(), |(): &mut (), ranks: Range<u64>, buffer: &mut Vec<u64>| {
        wins[ranks.start as usize / 64..ranks.end.div_ceil(64) as usize].clone_into(buffer);
        Ok(0)
    })
}
