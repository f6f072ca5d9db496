//! What a build reports: beforehand, afterwards, and for one part.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use super::Engine;
use crate::games::{Game, Play};
use crate::sets::index::Index;
use crate::support::control::Share;
use crate::support::error::{Error, Stop};
use crate::tables::flat::part::Split;
use crate::tables::{Header, Kind, Table};

/// A finished or stopped build, from [`Build::attempt`](crate::Build::attempt).
#[derive(Debug)]
#[non_exhaustive]
pub struct Built {
    /// The table, as far as it goes.
    pub table: Table,
    /// The first layer that this run solved, unless the table already had them all.
    pub first_layer_solved: Option<u32>,
    /// The layer that was found damaged, and solved again with those after it.
    pub mended_layer: Option<u32>,
    /// Why the table stops short of its total, if it does.
    pub shortfall: Option<Error>,
    /// The engine that solved the last layer, if any was solved.
    pub engine: Option<Engine>,
    /// The file in which a folded build has kept its work. A later build goes on from it, and the
    /// table does not need it.
    pub checkpoint: Option<PathBuf>,
    /// How long it took.
    pub time: Duration,
    /// The number of threads.
    pub threads: usize,
    /// The instructions that a flat build used, such as `avx2`.
    pub kernel: Option<&'static str>,
}

impl Built {
    /// The number of positions that this run solved.
    pub fn solved(&self) -> u64 {
        let (Some(first), Some(index)) = (self.first_layer_solved, self.table.index()) else { return 0 };
        (first..=index.total()).map(|layer| index.layer(layer)).sum()
    }
}

/// What a build would take, from [`Build::plan`](crate::Build::plan).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan {
    /// The game.
    pub game: Game,
    /// The play.
    pub play: Play,
    /// The last total.
    pub total: u32,
    /// The heap bound.
    pub max_heap: Option<u32>,
    /// The file.
    pub path: PathBuf,
    /// The number of positions.
    pub positions: u64,
    /// The disk that the table and its scratch take. For a folded table that is not known beforehand.
    pub disk_bytes: Option<u64>,
    /// The most resident memory.
    pub memory_bytes: u64,
    /// The engine that was asked for.
    pub engine: Engine,
    /// How parts could share the work, if they can.
    pub split: Option<Split>,
    /// The total that the file has already.
    pub finished: Option<u32>,
    /// The error with which the build would be refused.
    pub refusal: Option<Error>,
}

impl Split {
    /// `None` for any but a flat table, and for one that goes layer by layer where some moves stay within a layer and others leave it.
    pub(super) fn of(header: &Header, index: &Index, engine: Engine) -> Option<Self> {
        match (header.kind, header.game.splits_in_place()) {
            (Kind::Flat, _) if engine != Engine::Bits => Some(Self::ByShare),
            (Kind::Flat | Kind::Depth, false) => Some(Self::ByTile),
            (Kind::Flat | Kind::Depth, true) => (!header.game.takes_tokens(index.max_heap())).then_some(Self::ByLayer),
            _ => None,
        }
    }
}

/// One solved share of a build, from [`Build::run_part`](crate::Build::run_part).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Part {
    /// The game.
    pub game: Game,
    /// The play.
    pub play: Play,
    /// The table that it extends.
    pub table: PathBuf,
    /// The engine that solved it, if there was anything to solve.
    pub engine: Option<Engine>,
    /// Which share it is.
    pub share: Share,
    /// The layers that it is a share of, and its file; `None` if the table already has its total.
    pub written: Option<(RangeInclusive<u32>, PathBuf)>,
}

/// What a flat or a folded job did.
#[derive(Debug, Default)]
pub(super) struct Work {
    pub first_layer_solved: Option<u32>,
    pub mended_layer: Option<u32>,
    pub engine: Option<Engine>,
    /// Why the table stops short of the total, if it does.
    pub stopped_by: Option<Stop>,
}
