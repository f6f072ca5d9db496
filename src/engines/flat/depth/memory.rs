//! A small depth table with no file, for best play on the spot.

use std::ops::Range;

use super::{Earlier, Solver};
use crate::engines::flat::Tuning;
use crate::engines::flat::in_place::InPlace;
use crate::engines::flat::moves::Carry;
use crate::engines::flat::scratch::Scratch;
use crate::engines::flat::tile::Engine;
use crate::engines::flat::walk::Walker;
use crate::games::{Game, Play, Position};
use crate::sets::index::Index;
use crate::sets::kernels::{Kernel, Lane, Lanes};
use crate::support::control::Control;
use crate::support::error::Result;
use crate::support::storage::Words;
use crate::tables::flat::Worths;

pub(crate) struct DepthsInMemory {
    index: Index,
    worths: Worths,
    /// All in lanes as wide as the last one needs.
    layers: Vec<Words>,
}

impl Earlier for DepthsInMemory {
    fn lanes(&self, _: &Walker<'_>, layer: u32, _: &[u32], _: &Range<u64>) -> Result<Lanes<'_>> {
        Ok(self.layer(layer))
    }
}

impl DepthsInMemory {
    /// With its scratch, it takes two lanes for each position.
    pub fn new(game: &Game, play: Play, total: u32, max_heap: u32, control: &Control) -> Result<Self> {
        let index = &Index::new(total, Some(max_heap))?;
        let mut this = Self { index: index.clone(), worths: Worths::new(game, play), layers: Vec::new() };
        let lane_bytes = this.worths.lane_bytes(index.total());
        let carry = Carry::of(game, index.max_heap());
        let scratch =
            carry.map(|carry| Scratch::new(index, 8 * lane_bytes, carry, u64::MAX, "".as_ref())).transpose()?;
        let engine = Engine::new(Walker::new(index, Kernel::choose()?, Tuning::for_depths()), game, play, carry)?;
        control.run(|| match lane_bytes {
            1 => this.solve::<u8>(&engine, scratch.as_ref(), control),
            2 => this.solve::<u16>(&engine, scratch.as_ref(), control),
            _ => this.solve::<u32>(&engine, scratch.as_ref(), control),
        })?;
        Ok(this)
    }

    fn solve<T: Lane>(&mut self, engine: &Engine<'_>, scratch: Option<&Scratch>, control: &Control) -> Result<()> {
        let solver = Solver::<T>::new(engine, self.worths, scratch);
        let mut in_place = InPlace::default();
        for layer in 0..=self.index.total() {
            scratch.map_or(Ok(()), |scratch| scratch.start_layer(&self.index, layer))?;
            let words = solver.whole_layer(self, layer, &mut in_place, control)?;
            self.layers.push(words);
        }
        Ok(())
    }

    fn layer(&self, layer: u32) -> Lanes<'_> {
        Lanes::new(&self.layers[layer as usize], self.worths.lane_bytes(self.index.total()))
    }

    pub fn covers(&self, total: u128, max_heap: u64) -> bool {
        total <= self.index.total().into() && max_heap <= self.index.max_heap().into()
    }

    /// `None` if the position is not in the table.
    pub fn depth(&self, position: &Position) -> Option<u32> {
        let Self { index, worths, .. } = self;
        let is_covered = self.covers(position.total(), position.max_heap());
        let worth = || self.layer(position.total() as u32).signed(index.rank(position) as usize);
        (is_covered && !position.has_rings()).then(|| worths.depth(worth()))
    }
}
