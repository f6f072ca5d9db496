//! What some tables hold beside outcomes: depths, or genera.

use bytemuck::Zeroable;

use super::flat::{Flat, Worths};
use super::folded::Folded;
use super::scan::zeroed;
use super::{Genus, Header, Kind, LongestGame, Source, Table};
use crate::games::{Move, Play, Position};
use crate::sets::range::Run;
use crate::support::control::with_threads;
use crate::support::error::{Cause, Error, Measure, Result, Setting};
use rayon::prelude::*;

impl Table {
    /// Whether it was built with depths.
    pub fn has_depths(&self) -> bool {
        self.header().is_some_and(|header| header.kind == Kind::Depth)
    }

    /// Whether it was built with the genus of each position.
    pub fn has_genera(&self) -> bool {
        self.header().is_some_and(|header| header.kind == Kind::Genus)
    }

    pub(crate) fn depth_source(&self) -> Result<(&Flat, Worths)> {
        match &self.source {
            Source::Flat(flat) => flat.layout.stamp.worths.map(|worths| (flat, worths)),
            _ => None,
        }
        .ok_or_else(|| self.lacks(Measure::Depths, Kind::Depth, self.play()))
    }

    pub(crate) fn genus_source(&self) -> Result<&Folded> {
        match &self.source {
            Source::Folded(folded) if self.has_genera() => Ok(folded),
            _ => Err(self.lacks(Measure::Genera, Kind::Genus, Play::Misere)),
        }
    }

    #[cold]
    fn lacks(&self, what: Measure, kind: Kind, play: Play) -> Error {
        /// The most positions of a table that is recommended.
        const MODEST: u64 = 1 << 31;
        let header = Header { kind, game: self.game().clone(), play, max_heap: self.max_heap() };
        let error = Error::from(Cause::Lacks { what }).in_file(self.name());
        match self.index() {
            Some(index) => {
                error.run("make a table that does", header.call_from(index.total_within(MODEST), self.path()))
            }
            None => error.set("build a table", if kind == Kind::Depth { Setting::Depth } else { Setting::Genus }),
        }
    }

    /// The number of moves left when the winner hurries and the loser delays.
    ///
    /// ```
    /// # use rownim::tables::Kind;
    /// # use rownim::{Build, Play};
    /// # let folder = tempfile::tempdir().unwrap();
    /// let build = Build::new("kayles".parse()?, 20).play(Play::Normal).kind(Kind::Depth);
    /// let table = build.path(folder.path().join("t.rnd")).run()?;
    /// assert_eq!(table.depth(&"7".parse()?)?, 5);
    /// assert_eq!(table.best_moves(&"7".parse()?)?[0].to_string(), "7 -> 4+1");
    /// # Ok::<(), rownim::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`Table::outcome`]. A table with no depths says how to build one.
    #[inline]
    pub fn depth(&self, position: &Position) -> Result<u32> {
        let (flat, worths) = self.depth_source()?;
        let total = self.locate(position)?;
        self.if_unchanged(flat.worth(total, flat.layout.index.rank(position))).map(|worth| worths.depth(worth))
    }

    /// All the fastest wins, or else all the longest defences, in the order given at [`Move`].
    ///
    /// # Errors
    /// Those of [`Table::depth`].
    pub fn best_moves(&self, position: &Position) -> Result<Vec<Move>> {
        let (flat, worths) = self.depth_source()?;
        let depth = self.depth(position)?;
        // Parity tells the outcome, so the depth alone tells a best move.
        let is_best = |layer, rank| Ok(worths.depth(flat.worth(layer, rank)?) + 1 == depth);
        self.if_unchanged(flat.moves_to(position, is_best))
    }

    /// The longest game from any position of one total.
    ///
    /// # Errors
    /// Those of [`Table::depth`].
    pub fn longest_game(&self, total: u32) -> Result<LongestGame> {
        let (flat, _) = self.depth_source()?;
        self.layer_scope(total)?;
        Ok(self.if_unchanged(flat.tally(total))?.longest.expect("a depth table keeps it for each layer"))
    }

    /// The depths of all the positions of one total, in order of rank, as `u8`, `u16` or `u32`.
    ///
    /// # Errors
    /// Those of [`Table::depth`], or a depth does not fit the type.
    pub fn depths<T: TryFrom<u32> + Zeroable + Send>(&self, total: u32) -> Result<Vec<T>> {
        const TASK_POSITIONS: usize = 1 << 20;
        self.depth_source()?;
        let mut depths = zeroed(self.layer_scope(total)?.positions())?;
        let fill = |(task, depths): (usize, &mut [T])| self.read_depths(total, (task * TASK_POSITIONS) as u64, depths);
        with_threads(None, || depths.par_chunks_mut(TASK_POSITIONS).enumerate().try_for_each(fill))?;
        Ok(depths)
    }

    /// Fills `depths` for the positions of a run within the table.
    pub(crate) fn read_run_depths<T: TryFrom<u32>>(&self, run: &Run<'_>, depths: &mut [T]) -> Result<()> {
        self.read_depths(run.total(), run.rank(&self.depth_source()?.0.layout.index), depths)
    }

    /// Fills `depths` from the rank `first` of a layer within the table.
    pub(crate) fn read_depths<T: TryFrom<u32>>(&self, layer: u32, first: u64, depths: &mut [T]) -> Result<()> {
        let (flat, worths) = self.depth_source()?;
        let read = flat.lanes(layer, first..first + depths.len() as u64).and_then(|lanes| {
            for (rank, slot) in (first as usize..).zip(depths) {
                let depth = worths.depth(lanes.signed(rank));
                *slot = T::try_from(depth).map_err(|_| too_deep(layer, depth, size_of::<T>()))?;
            }
            Ok(())
        });
        self.if_unchanged(read)
    }

    /// The genus of a position.
    ///
    /// # Errors
    /// Those of [`Table::outcome`]. A table with no genera says how to build one.
    pub fn genus(&self, position: &Position) -> Result<Genus> {
        let folded = self.genus_source()?;
        self.locate(position)?;
        self.if_unchanged(folded.genus(position))
    }

    /// A position's misère nim value beside some Nim heaps of two. One is quicker to read than the genus.
    ///
    /// # Errors
    /// Those of [`Table::genus`].
    pub fn misere_value(&self, position: &Position, twos: u32) -> Result<u32> {
        self.locate(position)?;
        self.if_unchanged(self.genus_source()?.misere_value(position, twos))
    }
}

#[cold]
fn too_deep(layer: u32, depth: u32, bytes: usize) -> Error {
    Error::input(format!("layer {layer} has the depth {depth}, which does not fit {} bits", 8 * bytes))
}
