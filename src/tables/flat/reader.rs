//! Reading a flat table. It takes no lock, maps the finished layers only, and checks each chunk
//! when it is first read.

use std::fs::File;
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::layout::{CHUNK_BITS, CHUNK_BYTES, Layout, SLOT_BYTES, Slot, places};
use super::{Tally, Worths};
use crate::games::{Move, Position};
use crate::sets::index::{Index, Ranker};
use crate::sets::kernels::{Kernel, Lane, Lanes, Span, with_lanes};
use crate::support::control::Control;
use crate::support::error::{Cause, Error, ErrorKind, IoContext, Result};
use crate::support::storage::{Mapping, system, u32_at, u64_at};
use crate::tables::LongestGame;
use crate::tables::header::{Header, Stamp, beyond_mending};

use rayon::prelude::*;

#[derive(Debug)]
pub(crate) struct Flat {
    pub header: Header,
    pub slot: Slot,
    pub layout: Layout,
    pub map: Mapping,
    path: PathBuf,
    /// Whether the slots are equal and, in a finished table, the length is exact.
    tidy: bool,
    /// A bit for each chunk that has passed its check.
    checked: Vec<AtomicU64>,
}

/// The two commit slots of a file, each if it is sound.
pub(super) fn read_slots(file: &File, path: &Path, stamp: Stamp) -> Result<[Option<Slot>; 2]> {
    let mut bytes = vec![0; 2 * SLOT_BYTES];
    system::read_at(file, &mut bytes, places(stamp)[0]).doing("read", path)?;
    Ok([0, SLOT_BYTES].map(|at| Slot::decode(&bytes[at..][..SLOT_BYTES], stamp.seed)))
}

/// Maps the first `bytes` of a flat file, whose layers are finished up to the offset `finished`.
pub(crate) fn map(file: &File, path: &Path, header: &Header, bytes: u64, finished: u64) -> Result<Mapping> {
    // The slots change with each commit, so a mark must come before them or after.
    let stamp = header.stamp();
    let [slots_at, _, data_at] = places(stamp);
    let finished = if finished > data_at { finished } else { slots_at };
    let map = Mapping::new(file, path, bytes, stamp.seed_at(), finished)?;
    header.check_start(&map, path)?;
    Ok(map)
}

impl Flat {
    pub fn open(file: &File, path: &Path, header: Header) -> Result<Self> {
        let stamp = header.stamp();
        if file.metadata().doing("read", path)?.len() < places(stamp)[2] {
            return Err(beyond_mending(path, "the file is cut short before layer 0"));
        }
        let [first_slot, second_slot] = read_slots(file, path, stamp)?;
        let slot = first_slot.or(second_slot).ok_or_else(|| beyond_mending(path, "both commit slots are damaged"))?;
        let index = Index::new(slot.total, header.max_heap)
            .map_err(|_| beyond_mending(path, "the commit slot names an impossible total"))?;
        let layout = Layout::new(index, stamp);
        // The length is taken after the slots: a build may have extended the file in between.
        let length = file.metadata().doing("read", path)?.len();
        let end = layout.end(slot.total);
        let mapped = length.min(end) / 8 * 8;
        let map = map(file, path, &header, mapped, mapped)?;
        let flags = mapped / CHUNK_BYTES + u64::from(slot.total);
        let checked = (0..=flags / 64).map(|_| AtomicU64::new(0)).collect();
        let tidy = first_slot == second_slot && (slot.total < slot.target || length <= end);
        Ok(Self { header, slot, layout, map, path: path.to_owned(), tidy, checked })
    }

    pub fn forget_checks(&self) {
        self.checked.iter().for_each(|word| word.store(0, Relaxed));
    }

    /// The bit K of a position within the bounds.
    #[inline]
    pub fn k(&self, total: u32, position: &Position) -> Result<bool> {
        self.k_at(total, self.layout.index.rank(position))
    }

    #[inline]
    pub fn k_at(&self, total: u32, rank: u64) -> Result<bool> {
        if self.layout.stamp.worths.is_some() {
            return self.worth(total, rank).map(Worths::is_win);
        }
        self.check(total, rank / CHUNK_BITS)?;
        self.map.touch(0);
        Ok(self.map[(self.layout.start(total) + rank / 8) as usize] >> (rank % 8) & 1 == 1)
    }

    /// The moves of a position within the bounds whose layer and rank, after them, are wanted.
    pub fn moves_to(&self, position: &Position, is_wanted: impl Fn(u32, u64) -> Result<bool>) -> Result<Vec<Move>> {
        position.check_move_count(&self.header.game)?;
        let ranker = Ranker::new(&self.layout.index, position);
        let mut moves = Vec::new();
        for heap in position.groups().map(|group| group.size) {
            let failure = self.header.game.options(heap)?.try_each(|pieces| {
                let (layer, rank) = ranker.after(heap, pieces);
                match is_wanted(layer, rank) {
                    Ok(true) => moves.push(Move::in_heap(heap, pieces)),
                    Ok(false) => {}
                    Err(error) => return ControlFlow::Break(error),
                }
                ControlFlow::Continue(())
            });
            failure.break_value().map_or(Ok(()), Err)?;
        }
        Ok(moves)
    }

    /// The lane of a position in a depth table.
    #[inline]
    pub fn worth(&self, layer: u32, rank: u64) -> Result<i32> {
        Ok(self.lanes(layer, rank..rank + 1)?.signed(rank as usize))
    }

    /// A layer's words, of which those that hold `ranks` have been checked.
    #[inline]
    pub fn words(&self, layer: u32, ranks: Range<u64>) -> Result<&[u64]> {
        let cell_bits = self.layout.cell_bits(layer);
        let bits = ranks.start * cell_bits..ranks.end * cell_bits;
        (bits.start / CHUNK_BITS..=(bits.end - 1) / CHUNK_BITS).try_for_each(|chunk| self.check(layer, chunk))?;
        self.map.touch((bits.end - bits.start) / 8);
        Ok(bytemuck::cast_slice(&self.map[self.layout.start(layer) as usize..]))
    }

    /// The same in a depth table.
    #[inline]
    pub fn lanes(&self, layer: u32, ranks: Range<u64>) -> Result<Lanes<'_>> {
        Ok(Lanes::new(self.words(layer, ranks)?, self.layout.cell_bits(layer) / 8))
    }

    /// ORs the bits K of some ranks into `target`, from its bit `to`.
    #[inline]
    pub fn add_outcomes(
        &self,
        kernel: Kernel,
        layer: u32,
        ranks: Range<u64>,
        target: &mut [u64],
        to: usize,
    ) -> Result<()> {
        let (from, count) = (ranks.start as usize, (ranks.end - ranks.start) as usize);
        if self.layout.stamp.worths.is_none() {
            kernel.or(Span { target, to, source: self.words(layer, ranks)?, from }, count);
            return Ok(());
        }
        fn wins<T: Lane>(lanes: &[T]) -> u64 {
            lanes
                .iter()
                .enumerate()
                .fold(0, |word, (place, lane)| word | u64::from(Worths::is_win(lane.signed())) << place)
        }
        let source: Vec<_> = with_lanes!(self.lanes(layer, ranks)?, lanes => lanes[from..][..count].chunks(64).map(wins).chain([0]).collect());
        kernel.or(Span { target, to, source: &source, from: 0 }, count);
        Ok(())
    }

    #[inline]
    fn check(&self, layer: u32, chunk: u64) -> Result<()> {
        // Adding the layer keeps its chunks apart from the last chunk of the layer before.
        let flag = self.layout.start(layer) / CHUNK_BYTES + u64::from(layer) + chunk;
        let word = self.checked.get(flag as usize / 64);
        if word.is_none_or(|word| word.load(Relaxed) >> (flag % 64) & 1 == 0) {
            self.check_chunk(layer, chunk)?;
            if let Some(word) = word {
                word.fetch_or(1 << (flag % 64), Relaxed);
            }
        }
        Ok(())
    }

    #[cold]
    fn check_chunk(&self, layer: u32, chunk: u64) -> Result<()> {
        self.check_length(layer)?;
        self.map.touch(CHUNK_BYTES);
        let found = self.layout.checksum(layer, chunk, &self.map[self.layout.chunk(layer, chunk)]);
        if found == u32_at(&self.map, self.layout.checksum_at(layer, chunk)) {
            return Ok(());
        }
        Err(self.damaged(Some(layer), format!("layer {layer} is damaged: chunk {chunk} fails its checksum")))
    }

    pub fn check_length(&self, layer: u32) -> Result<()> {
        let cut = |layer: &u32| self.layout.end(*layer) > self.map.len() as u64;
        if !cut(&layer) {
            return Ok(());
        }
        let first_cut = (0..layer).find(cut).unwrap_or(layer);
        Err(self.damaged(Some(first_cut), format!("the file is cut short in layer {first_cut}")))
    }

    pub fn losses(&self, layer: u32) -> Result<u64> {
        self.tally(layer).map(|tally| tally.losses)
    }

    pub fn tally(&self, layer: u32) -> Result<Tally> {
        self.check_length(layer)?;
        self.map.touch(0);
        let trailer = &self.map[self.layout.trailer_at(layer) as usize..];
        let stored = &trailer[..self.layout.tally_bytes()];
        let longest = || LongestGame { depth: u64_at(stored, 8) as u32, rank: u64_at(stored, 16) };
        let tally = Tally { losses: u64_at(stored, 0), longest: self.layout.stamp.worths.map(|_| longest()) };
        let padding =
            &self.map[self.layout.checksum_at(layer, self.layout.chunks(layer))..self.layout.end(layer) as usize];
        let intact = self.layout.tally_checksum(layer, stored) == u32_at(trailer, stored.len());
        let positions = self.layout.index.layer(layer);
        let is_possible = tally.losses <= positions && tally.longest.is_none_or(|longest| longest.rank < positions);
        if intact && is_possible && padding.iter().all(|&byte| byte == 0) {
            return Ok(tally);
        }
        Err(self.damaged(Some(layer), format!("layer {layer} is damaged: its loss count fails its checksum")))
    }

    /// The first layer that fails a check, with the failure.
    pub fn first_damage(&self, control: &Control) -> Result<Option<(u32, Error)>> {
        for layer in 0..=self.slot.total {
            let chunks = (0..self.layout.chunks(layer) as usize).into_par_iter().with_min_len(16);
            let check = |chunk: usize| control.check().and_then(|()| self.check(layer, chunk as u64));
            match self.losses(layer).and_then(|_| chunks.try_for_each(check)) {
                Err(error) if error.kind() == ErrorKind::Damaged => return Ok(Some((layer, error))),
                other => other?,
            }
            control.report(
                self.layout.end(layer),
                self.layout.end(self.slot.total),
                format_args!("checking layer {layer}"),
            );
        }
        Ok(None)
    }

    pub fn check_tidy(&self) -> Result<()> {
        let what = "the layers are whole, but a commit slot is damaged or stale, or bytes follow the last layer";
        if self.tidy { Ok(()) } else { Err(self.damaged(None, what.into())) }
    }

    fn damaged(&self, layer: Option<u32>, reason: String) -> Error {
        // A change of the whole file looks like damage, and must not be mended as if it were.
        if let Err(changed) = self.map.check_unchanged() {
            return changed;
        }
        let build = self.header.build_call(self.slot.target, Some(&self.path));
        Error::from(Cause::Damaged { layer, reason }).in_file(&self.path).run("mend it", build)
    }
}
