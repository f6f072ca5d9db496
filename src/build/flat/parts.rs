//! A flat build shared among machines. Each part solves its pieces of a **round** of layers into a
//! file of its own, and `join` commits them. Nothing relies on shared mappings.

use std::ops::{ControlFlow, Range};
use std::path::PathBuf;
use std::time::Duration;

use super::{Engine, Job};
use crate::build::{Part, Plan};
use crate::engines::flat::ShareSolver;
use crate::engines::folded;
use crate::engines::folded::Means;
use crate::sets::index::Index;
use crate::support::control::{Pool, Share, in_order};
use crate::support::error::{Cause, Error, ErrorKind, IoContext, Resource, Result, Setting};
use crate::support::storage::{Lock, Replacement, Stream, folder_of, system};
use crate::tables::flat::Flat;
use crate::tables::flat::part::{self, Round, Split};
use crate::tables::{Kind, Precious, Reader, Table};

/// The file of a part, as it is written.
struct PartFile<'a> {
    round: &'a Round,
    share: Share,
    stream: &'a mut Stream,
    pieces: u64,
    pieces_written: u64,
}

impl Job<'_> {
    pub fn run_part(&self, share: Share) -> Result<Part> {
        let index = Index::new(self.total, self.header.max_heap)?;
        self.check_split(&index, self.engine)?;
        let (game, play) = (self.header.game.clone(), self.header.play);
        let part = Part { game, play, table: self.path.clone(), engine: None, share, written: None };
        let mut table = self.started()?;
        if table.slot.total >= self.total {
            return Ok(part);
        }
        let round = |split| Round::new(self.header, table.slot.total + 1, self.total, share.of, split);
        let (round, engine, path) = if let Some(diagram) = self.diagram_for_part(&index)? {
            let round = round(Split::ByShare)?;
            let path = self.write_part(&round, share, |file| self.unfold_pieces(&diagram, file))?;
            (round, Engine::Diagram, path)
        } else {
            let round = round(self.check_split(&index, Engine::Bits)?)?;
            // A part takes only its share of the disk, so that is not asked about.
            self.check_fit(Engine::Bits, *round.layers.end(), u64::MAX)?;
            table.map.limit_memory(self.memory);
            let path = self.write_part(&round, share, |file| self.solve_pieces(&table, file))?;
            (round, Engine::Bits, path)
        };
        Ok(Part {
            engine: Some(engine).filter(|_| self.header.kind != Kind::Depth),
            written: Some((round.layers, path)),
            ..part
        })
    }

    /// Turns the plan of a whole build into that of its parts.
    pub fn plan_parts(&self, plan: Plan) -> Result<Plan> {
        let layout = self.layout(self.total)?;
        let file = layout.end(self.total);
        let first = if plan.split == Some(Split::ByTile) { self.total } else { plan.finished.unwrap_or(0) };
        let needed = file + (file - layout.start(first.min(self.total)));
        let available = system::free_disk(folder_of(&self.path)).saturating_add(system::length(&self.path)?);
        let work = format!("total {} in parts", self.total);
        let no_disk = Cause::NoRoom { work, resource: Resource::Disk, needed, available, largest_total: None };
        let engine = if self.engine == Engine::Bits { Engine::Bits } else { Engine::Diagram };
        let refusals = [
            self.check_split(&layout.index, engine).err(),
            (needed > available).then(|| no_disk.into()),
            self.check_fit(engine, self.total, u64::MAX).err(),
            plan.refusal.clone(),
        ];
        let memory_bytes = self.demand(engine, self.total)?.memory;
        Ok(Plan { disk_bytes: Some(needed), memory_bytes, refusal: refusals.into_iter().flatten().next(), ..plan })
    }

    fn check_split(&self, index: &Index, engine: Engine) -> Result<Split> {
        Split::of(self.header, index, engine).ok_or_else(|| {
            let reason = "it is folded, or it goes layer by layer and only some of its moves stay within a layer";
            Error::input(format!("this build of {} cannot be split: {reason}", self.header.game))
                .advise("build it on one machine")
        })
    }

    /// `None` if the part is for bit sets. There is no trial, since all parts must choose alike.
    fn diagram_for_part(&self, index: &Index) -> Result<Option<Table>> {
        if self.engine == Engine::Bits {
            return Ok(None);
        }
        let memory = self.diagram_memory();
        let watcher = |nodes, bytes| folded::report(self.control, self.total, nodes, bytes);
        let solve = || match self.quick_quotient(index, memory)? {
            Some(quotient) => Ok(quotient),
            None => self.diagram(self.total, Means::new(memory, &watcher)),
        };
        match self.check_fit(Engine::Diagram, self.total, u64::MAX).and_then(|()| solve()) {
            Err(error) if error.kind() == ErrorKind::Exhausted => match self.engine {
                Engine::Auto => Ok(None),
                _ => Err(error.set("use bit sets", Setting::Bits)),
            },
            solved => solved.map(Some),
        }
    }

    /// The table, begun if there is none. Parts that start together wait for the one that begins it.
    fn started(&self) -> Result<Flat> {
        let mut tries_left = 200;
        loop {
            if let Some(table) = self.existing()? {
                return Ok(table);
            }
            match Lock::new(&self.path) {
                Ok(mut lock) if self.existing()?.is_none() => self.create(&mut lock)?,
                Ok(_) => {}
                Err(error) if matches!(error.why(), Cause::Locked) => std::thread::sleep(Duration::from_millis(50)),
                Err(error) => return Err(error),
            }
            tries_left -= 1;
            if tries_left == 0 {
                return Err(Error::from(Cause::Locked).in_file(&self.path).advise("run this part again"));
            }
        }
    }

    /// Writes the file of a part, to which `work` adds the pieces.
    fn write_part(
        &self,
        round: &Round,
        share: Share,
        work: impl FnOnce(&mut PartFile<'_>) -> Result<()>,
    ) -> Result<PathBuf> {
        let part = share.number - 1;
        let path = part::path(&self.path, *round.layers.start(), part, share.of)?;
        let output = Replacement::new(&path)?;
        Precious::Part.check_place(&path)?;
        let pieces = round.pieces_of(part).count() as u64;
        // Reserved blocks are quicker to write, and a full disk is then found out at the start.
        system::reserve(output.file(), round.file_bytes(part)).doing("write", &path)?;
        output.streaming(round.file_bytes(part), |stream| {
            stream.append(&round.label(part))?;
            work(&mut PartFile { round, share, stream, pieces, pieces_written: 0 })
        })?;
        output.finish()?;
        Ok(path)
    }

    fn unfold_pieces(&self, diagram: &Table, file: &mut PartFile<'_>) -> Result<()> {
        let round = file.round;
        let readers = Pool::<Reader>::default();
        self.add_pieces(file, round.pieces_of(file.share.number - 1), |layer, ranks, words| {
            readers.with(|reader| reader.fill(diagram, &round.layout.index, layer, ranks, words))
        })
    }

    fn solve_pieces(&self, table: &Flat, file: &mut PartFile<'_>) -> Result<()> {
        let round = file.round;
        let mut solver = ShareSolver::new(table, &round.layout.index, self.kernel, self.tuning)?;
        let pieces: Vec<_> = round.pieces_of(file.share.number - 1).collect();
        for in_layer in pieces.chunk_by(|a, b| a.0 == b.0) {
            let whole =
                (round.split == Split::ByLayer).then(|| solver.layer(in_layer[0].0, self.control)).transpose()?;
            self.add_pieces(file, in_layer.iter().copied(), |layer, ranks, words| {
                match &whole {
                    Some(cells) => cells[round.words(layer, ranks)].clone_into(words),
                    None => solver.ranks(layer, ranks, words)?,
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Adds pieces, each with its checksum. `fill` starts a buffer with the cells of some ranks.
    fn add_pieces(
        &self,
        file: &mut PartFile<'_>,
        pieces: impl Iterator<Item = (u32, u64)>,
        fill: impl Fn(u32, Range<u64>, &mut Vec<u64>) -> Result<()> + Sync,
    ) -> Result<()> {
        let round = file.round;
        let buffers = Pool::<Vec<u64>>::default();
        let work = |(layer, piece): (u32, u64)| {
            let ranks = round.ranks(layer, piece);
            let mut words = buffers.take();
            fill(layer, ranks.clone(), &mut words)?;
            words.truncate(round.words(layer, ranks).len());
            words.push(round.checksum(layer, piece, &words));
            Ok((layer, words))
        };
        let added = in_order(pieces, self.control, work, |(layer, words)| {
            file.stream.append(bytemuck::cast_slice(&words))?;
            buffers.give_back(words);
            file.pieces_written += 1;
            self.control.report(file.pieces_written, file.pieces, format_args!("part {}, layer {layer}", file.share));
            Ok(ControlFlow::<()>::Continue(()))
        });
        added.map(drop)
    }
}
