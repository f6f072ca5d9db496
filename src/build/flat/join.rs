//! Joining the parts of a round: checking their files, and committing their pieces to the table.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::ops::{Range, RangeInclusive};
use std::path::Path;

use super::Job;
use crate::support::control::Pool;
use crate::support::error::{Cause, Error, IoContext, Result, Setting};
use crate::support::storage::{Lock, system};
use crate::support::text::joined;
use crate::tables::Kind;
use crate::tables::flat::part::{self, LABEL_BYTES, Place, Round, Split};
use crate::tables::flat::{Slot, Writer};

/// A part that cannot be used, counted from 0, and why.
struct BadPart(u32, &'static str);

impl Job<'_> {
    pub fn join(&self) -> Result<Option<RangeInclusive<u32>>> {
        let mut lock = Lock::new(&self.path)?;
        let table = self.existing()?.ok_or_else(|| Error::from(Cause::Changed).in_file(&self.path))?;
        let slot = table.slot;
        table.check_length(slot.total)?;
        self.remove_parts(slot.total)?;
        let Some(round) = self.whole_round(slot)? else {
            // An earlier join may have ended between the two writes of its last commit.
            if slot.total == slot.target && table.check_tidy().is_err() {
                self.resume(table, &mut lock)?;
            }
            return Ok(None);
        };

        let writer =
            Writer::new(lock.file()?, &self.path, &round.layout, self.control, self.kernel, self.tuning.tile_bits);
        // A round is committed whole, so that its other parts still fit after a failure.
        writer.extend_whole(slot, round.target, |writer| {
            let fill = |(): &mut (), layer, ranks, words: &mut Vec<u64>| self.read_pieces(&round, layer, ranks, words);
            writer.stream(round.layers.clone(), &Pool::default(), fill)
        })?;
        self.remove_parts(*round.layers.end())?;
        Ok(Some(round.layers))
    }

    /// Removes the parts of the layers up to `finished`.
    fn remove_parts(&self, finished: u32) -> Result<()> {
        for found in part::list(&self.path)?.iter().filter(|found| found.first_layer <= finished) {
            fs::remove_file(&found.path).doing("remove", &found.path)?;
        }
        Ok(())
    }

    /// The next round, if all its parts are there. `None` if none of them is.
    fn whole_round(&self, slot: Slot) -> Result<Option<Round>> {
        let first = slot.total + 1;
        // An earlier try may have had another number of parts. Any one whole set will do.
        let mut files_by_parts = BTreeMap::<u32, u32>::new();
        for found in part::list(&self.path)?.iter().filter(|found| found.first_layer == first) {
            *files_by_parts.entry(found.parts).or_default() += 1;
        }
        // The set that lacks the fewest comes last, so that its faults are the ones reported.
        let mut sets: Vec<_> = files_by_parts.into_iter().collect();
        sets.sort_by_key(|&(parts, files)| Reverse(parts.saturating_sub(files)));
        let rounds = sets.into_iter().map(|(parts, _)| self.open_round(first, parts, slot.target));
        rounds.reduce(Result::or).transpose()
    }

    /// The round of so many parts, if each has the label that it should have.
    fn open_round(&self, first: u32, parts: u32, old_target: u32) -> Result<Round> {
        let labels = (0..parts).map(|part| self.label(first, part, parts)).collect::<Result<Vec<_>>>()?;
        let seed = self.header.stamp().seed;
        let ours =
            || labels.iter().flatten().filter_map(|label| part::read_label(label)).filter(|ours| ours.seed == seed);
        let target = ours().map(|label| label.target).max().unwrap_or(old_target).max(first);
        let split = ours().map(|label| label.split).min().unwrap_or(Split::ByShare);
        let round = Round::new(self.header, first, target, parts, split)?;
        let mut faults = Vec::new();
        for (part, label) in (0..).zip(labels) {
            let why = match label.as_deref().map(part::read_label) {
                _ if label == Some(round.label(part)) => continue,
                None => "is missing, or was killed",
                Some(None) => "is damaged",
                Some(Some(found)) if found.seed != seed => "is from another table",
                Some(Some(found)) if found.target != target => "was made for another total",
                Some(Some(found)) if found.split != split => "was made by diagram, and others by bit sets",
                Some(Some(_)) => "repeats another part",
            };
            faults.push(BadPart(part, why));
        }
        if faults.is_empty() { Ok(round) } else { Err(self.bad_parts(&round, &faults)) }
    }

    /// The start of a part's file, if there is one.
    fn label(&self, first: u32, part: u32, parts: u32) -> Result<Option<Vec<u8>>> {
        let path = part::path(&self.path, first, part, parts)?;
        if system::metadata(&path)?.is_none() {
            return Ok(None);
        }
        let mut label = vec![0; LABEL_BYTES];
        read_or_zeros(&path, &mut label, 0)?;
        Ok(Some(label))
    }

    fn bad_parts(&self, round: &Round, faults: &[BadPart]) -> Error {
        const MOST_NAMED: usize = 20;
        let name = |part: u32| format!("{}/{}", part + 1, round.parts);
        let mut list = joined(
            faults.iter().take(MOST_NAMED).map(|&BadPart(part, why)| format!("part {} {why}", name(part))),
            "; ",
        );
        if faults.len() > MOST_NAMED {
            list += &format!("; and {} more", faults.len() - MOST_NAMED);
        }
        let layer = *round.layers.start();
        let again = self.header.build_call(round.target, Some(&self.path)).with(Setting::Part(name(faults[0].0)));
        let cause = Cause::Damaged { layer: Some(layer), reason: format!("layer {layer}: {list}") };
        let error = Error::from(cause).in_file(&self.path);
        match round.split {
            Split::ByShare => error.run("run each again, starting", again),
            _ if self.header.kind == Kind::Depth => error.run("run each again, starting", again),
            Split::ByTile | Split::ByLayer => error.set("run each again", Setting::Bits),
        }
    }

    /// Sets `words` to the pieces that hold `ranks`, and returns the word at which those start.
    fn read_pieces(&self, round: &Round, layer: u32, ranks: Range<u64>, words: &mut Vec<u64>) -> Result<usize> {
        words.clear();
        let piece_bits = round.piece_bits;
        let first_piece = ranks.start / piece_bits;
        for piece in first_piece..ranks.end.div_ceil(piece_bits) {
            let Place { part, at } = round.place(layer, piece);
            let held = round.ranks(layer, piece);
            let start = words.len();
            words.resize(start + round.words(layer, held).len() + 1, 0);
            // Each read opens its file, as there can be more parts than a process may hold open.
            let path = part::path(&self.path, *round.layers.start(), part, round.parts)?;
            read_or_zeros(&path, bytemuck::cast_slice_mut(&mut words[start..]), at)?;
            let stored_checksum = words.pop();
            if stored_checksum != Some(round.checksum(layer, piece, &words[start..])) {
                return Err(self.bad_parts(round, &[BadPart(part, "is damaged or cut short")]));
            }
        }
        Ok(round.words(layer, first_piece * piece_bits..ranks.start).len())
    }
}

/// Where the file is too short it gives zeros, which fail their checksum like any other damage.
fn read_or_zeros(path: &Path, bytes: &mut [u8], at: u64) -> Result<()> {
    let file = File::open(path).doing("read", path)?;
    match system::read_at(&file, bytes, at) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => bytes.fill(0),
        read => read.doing("read", path)?,
    }
    Ok(())
}
