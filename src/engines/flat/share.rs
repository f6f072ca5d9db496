//! Solving some ranges of a layer from a table that another run has finished, for builds in parts.

use std::ops::Range;

use super::Tuning;
use super::depth;
use super::in_place::InPlace;
use super::layers::whole_layer;
use super::tile::{Engine, Layers, Sources, Workspace};
use super::walk::Walker;
use crate::sets::index::Index;
use crate::sets::kernels::{Kernel, Lanes};
use crate::support::control::{Control, Pool};
use crate::support::error::Result;
use crate::support::storage::Words;
use crate::tables::flat::Flat;

/// Another run's finished layers, checked as far as they are read.
impl Layers for Flat {
    fn check_unchanged(&self) -> Result<()> {
        self.map.check_unchanged()
    }

    fn loss_end(&self, layer: u32) -> u64 {
        if self.losses(layer).is_ok_and(|losses| losses == 0) { 0 } else { u64::MAX }
    }

    fn words(&self, walker: &Walker<'_>, layer: u32, pieces: &[u32], ranks: &Range<u64>) -> Result<&[u64]> {
        let matched = |rank: u64| {
            let mut position = walker.index.unrank(layer - pieces.iter().sum::<u32>(), rank);
            pieces.iter().for_each(|&piece| position.add(piece, 1));
            walker.index.rank(&position)
        };
        // Masks overhang the range, but what they bring from there is not kept.
        Flat::words(self, layer, matched(ranks.start)..matched(ranks.end - 1) + 1)
    }
}

impl depth::Earlier for Flat {
    fn lanes(&self, walker: &Walker<'_>, layer: u32, pieces: &[u32], ranks: &Range<u64>) -> Result<Lanes<'_>> {
        Ok(Lanes::new(Layers::words(self, walker, layer, pieces, ranks)?, self.layout.cell_bits(layer) / 8))
    }
}

/// Evaluates `body` with `solver` bound to a solver of depths, in the lanes of one layer.
macro_rules! with_depth_solver {
    ($engine:expr, $worths:expr, $layer:expr, $solver:ident => $body:expr) => {
        match $worths.lane_bytes($layer) {
            1 => {
                let $solver = depth::Solver::<u8>::new($engine, $worths, None);
                $body
            }
            2 => {
                let $solver = depth::Solver::<u16>::new($engine, $worths, None);
                $body
            }
            _ => {
                let $solver = depth::Solver::<u32>::new($engine, $worths, None);
                $body
            }
        }
    };
}

/// Solves layers that follow those of a table. It keeps no scratch, so any range can be asked for.
pub(crate) struct ShareSolver<'a> {
    engine: Engine<'a>,
    from: Sources<'a, Flat>,
    spaces: Pool<Workspace>,
    in_place: InPlace,
    /// The last that `in_place` was used for.
    last_layer: u32,
}

impl<'a> ShareSolver<'a> {
    /// `index` reaches the last layer that will be asked for.
    pub fn new(table: &'a Flat, index: &'a Index, kernel: Kernel, tuning: Tuning) -> Result<Self> {
        let walker = Walker::new(index, kernel, tuning);
        Ok(Self {
            engine: Engine::new(walker, &table.header.game, table.header.play, None)?,
            from: Sources { layers: table, scratch: None, halves: None },
            spaces: Pool::default(),
            in_place: InPlace::default(),
            last_layer: 0,
        })
    }

    /// Starts `buffer` with the cells of some ranks of the next layer, in a game whose moves all
    /// take tokens.
    pub fn ranks(&self, layer: u32, ranks: Range<u64>, buffer: &mut Vec<u64>) -> Result<()> {
        let table = self.from.layers;
        if let Some(worths) = table.layout.stamp.worths {
            with_depth_solver!(&self.engine, worths, layer, solver => solver.solve(table, layer, ranks, buffer))?;
            return table.check_unchanged();
        }
        let first = self.spaces.with(|space| self.engine.solve(&self.from, layer, ranks, space, buffer))?;
        buffer.drain(..first);
        Ok(())
    }

    /// The cells of any later layer, in a game whose moves take no token.
    pub fn layer(&mut self, layer: u32, control: &Control) -> Result<Words> {
        let Self { engine, from, spaces, in_place, .. } = self;
        let Some(worths) = from.layers.layout.stamp.worths else {
            return whole_layer(engine, from, layer, spaces, in_place, control);
        };
        // What is remembered is in the lanes of the layer before, which may be narrower.
        if worths.lane_bytes(layer) != worths.lane_bytes(self.last_layer) {
            *in_place = InPlace::default();
        }
        self.last_layer = layer;
        with_depth_solver!(engine, worths, layer, solver => solver.whole_layer(from.layers, layer, in_place, control))
    }
}
