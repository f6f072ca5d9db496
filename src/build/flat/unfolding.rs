//! Filling a flat table from a diagram.
//!
//! The diagram for the whole table, the **goal**, is solved on threads of its own. Meanwhile smaller
//! totals are solved and those layers are written, so that the disk is not idle and a build that is
//! stopped has something to keep.

use std::ops::RangeInclusive;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::Job;
use super::trial::Forecast;
use crate::engines::folded::{self, Means};
use crate::engines::quotient;
use crate::sets::index::Index;
use crate::support::control::{Control, Pool, Stop, join, spawn};
use crate::support::error::{ErrorKind, Result};
use crate::tables::flat::Writer;
use crate::tables::{Reader, Source, Table};

/// The smaller diagrams have these fractions of the goal's positions.
const RUNGS: [u64; 2] = [64, 4];
/// The exact solver's steps, as a fraction of the positions: about a fiftieth of the time to write them.
const POSITIONS_PER_STEP: u64 = 30_000;
/// How far unfolding may fall behind bit sets before they take over, as a share of their whole time.
const MOST_BEHIND: f64 = 0.08;

pub(super) struct Unfolding<'a> {
    pub job: &'a Job<'a>,
    pub index: &'a Index,
    pub writer: &'a Writer<'a>,
    /// For the diagrams.
    pub memory: u64,
    /// What bit sets would take, if they can take over.
    pub rival: Option<Forecast>,
}

impl Job<'_> {
    /// Rules for all of `index`, if the exact solver finds them at once. They need no diagram.
    pub fn quick_quotient(&self, index: &Index, memory: u64) -> Result<Option<Table>> {
        let steps = index.positions(index.total()) / POSITIONS_PER_STEP;
        let quotient = quotient::if_tame(self.header, index.max_heap(), steps, memory, self.control)?;
        Ok(quotient.map(|quotient| Table::in_memory(Source::Quotient(quotient))))
    }

    pub fn diagram(&self, total: u32, means: Means<'_>) -> Result<Table> {
        folded::in_memory(&self.header.folded(), total, means)
    }
}

impl Unfolding<'_> {
    /// Writes the layers from `first`. An error of kind `Exhausted` means that a diagram passed the
    /// memory, or stopped paying. The writer then knows which layers are finished.
    pub fn run(&self, first: u32, quotient: Option<Table>) -> Result<()> {
        let total = self.index.total();
        if let Some(quotient) = quotient {
            return self.write(&quotient, first..=total);
        }
        let rival_time = self.rival.map(|rival| Duration::from_secs_f64(rival.bits_seconds));
        let deadline = rival_time.map(|time| Instant::now() + time);
        let abandoned = Control::default();
        let watcher = |nodes, bytes| {
            folded::report(self.job.control, total, nodes, bytes)?;
            abandoned.check_stop()?;
            if deadline.is_some_and(|deadline| Instant::now() > deadline) { Err(Stop::Time) } else { Ok(()) }
        };
        if rayon::current_num_threads() == 1 {
            return self.write(&self.job.diagram(total, Means::new(self.memory, &watcher))?, first..=total);
        }
        let means = Means::new(self.memory / 4 * 3, &watcher);
        std::thread::scope(|scope| {
            let goal = spawn(scope, || self.job.diagram(total, means))?;
            let next = self.write_rungs(first, &|| goal.is_finished()).inspect_err(|_| abandoned.cancel());
            let goal = join(goal);
            let layers = next?..=total;
            self.write(&goal?, layers)
        })
    }

    /// Writes layers from smaller diagrams until the goal is ready, and returns the next layer.
    fn write_rungs(&self, mut next: u32, goal_is_ready: &(dyn Fn() -> bool + Sync)) -> Result<u32> {
        let control = self.job.control;
        let all = self.index.positions(self.index.total());
        let watcher = |_, _| if goal_is_ready() { Err(Stop::Time) } else { control.check_stop() };
        for total in RUNGS.map(|fraction| self.index.total_within(all / fraction)) {
            if total >= next {
                match self.job.diagram(total, Means { memory: self.memory / 4, threads: 1, watcher: &watcher }) {
                    Err(error) if error.kind() == ErrorKind::Exhausted => break,
                    rung => self.write(&rung?, next..=total)?,
                }
                next = total + 1;
            }
        }
        Ok(next)
    }

    fn write(&self, table: &Table, layers: RangeInclusive<u32>) -> Result<()> {
        // With very small heaps no block recurs, and unfolding is slower than bit sets.
        let threads = rayon::current_num_threads() as f64;
        let nanoseconds = AtomicU64::new(0);
        let positions = AtomicU64::new(0);
        self.writer.stream(layers, &Pool::default(), |reader: &mut Reader, layer, ranks, words| {
            let started = Instant::now();
            let done = positions.fetch_add(ranks.end - ranks.start, Relaxed) + (ranks.end - ranks.start);
            reader.fill(table, table.index().unwrap_or(self.index), layer, ranks, words)?;
            // Both this and the pace of bit sets count the time of every thread.
            let seconds = nanoseconds.fetch_add(started.elapsed().as_nanos() as u64, Relaxed) as f64 / 1e9;
            let is_behind =
                |rival: Forecast| seconds - rival.bits_pace * done as f64 > MOST_BEHIND * rival.bits_seconds * threads;
            if self.rival.is_some_and(is_behind) { Err(Stop::Time.into()) } else { Ok(0) }
        })
    }
}
