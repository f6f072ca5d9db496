//! A folded build. The recursion finishes no smaller total on its way, so a second thread solves a
//! ladder of smaller totals as checkpoints.

use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};

use super::solver::Solver;
use super::store::{Store, Watcher};
use super::{Folded, file};
use crate::control::{Budget, Control, Stop, locked, with_stack};
use crate::error::{Error, ErrorKind, Result};
use crate::position::Index;
use crate::storage::{Header, Lock, Mapping, write_whole};
use crate::text::{grouped, size};

/// The program, the index and the stacks.
const FIXED_BYTES: u64 = 16 << 20;
const LEAST_BYTES: u64 = 24 << 20;
/// The ladder has about this many rungs.
const RUNGS: u32 = 12;
/// A build younger than this keeps its checkpoint in memory: most end before it matters.
const SAVE_AFTER: Duration = Duration::from_secs(10);

pub(crate) struct Job<'a> {
    pub header: &'a Header,
    pub path: PathBuf,
    pub total: u32,
    pub force: bool,
    pub memory: u64,
    pub control: &'a Control,
}

/// What a build did.
#[derive(Debug, Default)]
pub(crate) struct Solved {
    /// Whether it wrote the file.
    pub wrote: bool,
    /// Why the file stops short of the total, if it does.
    pub short: Option<Error>,
}

/// The best table so far.
#[derive(Default)]
struct Checkpoint {
    total: Option<u32>,
    unsaved: Option<Vec<u8>>,
    wrote: bool,
}

impl Job<'_> {
    /// The total of the sound table already at the path.
    pub fn existing(&self) -> Result<Option<u32>> {
        let Some(file) = self.header.open_same(&self.path, self.force)? else { return Ok(None) };
        match Folded::open(&file, &self.path, self.header.clone()).and_then(|old| old.verify(self.control).map(|()| old.index.total())) {
            Err(error) if error.kind() == ErrorKind::Damaged => Ok(None),
            other => other.map(Some),
        }
    }

    pub fn check_room(&self) -> Result<()> {
        Index::new(self.total, self.header.max_heap)?;
        if self.memory < LEAST_BYTES {
            return Err(Error::exhausted(format!("a folded build needs at least --memory {}M", LEAST_BYTES >> 20)));
        }
        Ok(())
    }

    pub fn run(&self) -> Result<Solved> {
        self.check_room()?;
        let _lock = Lock::new(&self.path)?;
        let old = self.existing()?;
        if old.is_some_and(|old| old == self.total || (old > self.total && !self.force)) {
            return Ok(Solved::default());
        }
        let (best, started) = (Mutex::new(Checkpoint { total: old, ..Checkpoint::default() }), Instant::now());
        let solved = if rayon::current_num_threads() > 1 {
            self.beside_ladder(&best, started)
        } else {
            self.climb(&best, started, &|total, nodes, bytes| self.report(total, nodes, bytes)).and_then(|()| self.solve(self.total, &|nodes, bytes| self.report(self.total, nodes, bytes)))
        };
        let mut best = locked(&best);
        let cause = match solved {
            Ok(bytes) => return write_whole(&self.path, &bytes).map(|()| Solved { wrote: true, short: None }),
            Err(cause) if cause.kind() == ErrorKind::Exhausted => Error::exhausted(format!("the memory limit of {} was reached", size(self.memory))),
            Err(cause) if cause.kind() == ErrorKind::Interrupted => cause,
            Err(cause) => return Err(cause),
        };
        self.save(&mut best)?;
        if best.total.is_some() { Ok(Solved { wrote: best.wrote, short: Some(cause) }) } else { Err(cause) }
    }

    /// Solves the total while another thread climbs the ladder, until their memory would not fit together.
    fn beside_ladder(&self, best: &Mutex<Checkpoint>, started: Instant) -> Result<Vec<u8>> {
        let (main_bytes, ladder_bytes, give_way) = (AtomicU64::new(0), AtomicU64::new(0), AtomicBool::new(false));
        let crowded = || main_bytes.load(SeqCst) + ladder_bytes.load(SeqCst) + FIXED_BYTES > self.memory;
        let solved = std::thread::scope(|scope| {
            let ladder = scope.spawn(|| {
                // A failed checkpoint must not end the build. If it matters, it fails again below.
                let _ = self.climb(best, started, &|_, _, bytes| {
                    ladder_bytes.store(bytes, SeqCst);
                    if give_way.load(SeqCst) || crowded() || self.control.is_cancelled() { Err(Stop::Interrupt) } else { Ok(()) }
                });
            });
            let solved = self.solve(self.total, &|nodes, bytes| {
                main_bytes.store(bytes, SeqCst);
                while crowded() && !ladder.is_finished() {
                    give_way.store(true, SeqCst);
                    std::thread::sleep(Duration::from_millis(1));
                }
                self.report(self.total, nodes, bytes + if ladder.is_finished() { 0 } else { ladder_bytes.load(SeqCst) })
            });
            give_way.store(true, SeqCst);
            solved
        });
        if solved.as_ref().is_err_and(|error| error.kind() == ErrorKind::Exhausted) {
            self.climb(best, started, &|total, nodes, bytes| self.report(total, nodes, bytes))?;
        }
        solved
    }

    /// Solves the rungs above the best total so far, in ascending order.
    fn climb(&self, best: &Mutex<Checkpoint>, started: Instant, watcher: &(dyn Fn(u32, u64, u64) -> Result<(), Stop> + Sync)) -> Result<()> {
        let (step, reached) = (self.total.div_ceil(RUNGS).max(1), locked(best).total);
        for total in (self.total % step..self.total).step_by(step as usize).filter(|&total| Some(total) > reached) {
            let bytes = self.solve(total, &|nodes, bytes| watcher(total, nodes, bytes))?;
            let mut best = locked(best);
            (best.total, best.unsaved) = (Some(total), Some(bytes));
            if started.elapsed() > SAVE_AFTER {
                self.save(&mut best)?;
            }
        }
        Ok(())
    }

    fn save(&self, best: &mut Checkpoint) -> Result<()> {
        if let Some(bytes) = &best.unsaved {
            write_whole(&self.path, bytes)?;
            (best.unsaved, best.wrote) = (None, true);
        }
        Ok(())
    }

    fn report(&self, total: u32, nodes: u64, bytes: u64) -> Result<(), Stop> {
        self.control.report(0, 0, format_args!("total {total}: {} nodes, {}", grouped(nodes), size(bytes)));
        if self.control.is_cancelled() { Err(Stop::Interrupt) } else { Ok(()) }
    }

    /// The file for `total`.
    fn solve(&self, total: u32, watcher: &(dyn Fn(u64, u64) -> Result<(), Stop> + Sync)) -> Result<Vec<u8>> {
        solve(self.header, &Index::new(total, self.header.max_heap)?, self.memory - FIXED_BYTES, watcher)
    }
}

fn solve(header: &Header, index: &Index, memory: u64, watcher: &(dyn Fn(u64, u64) -> Result<(), Stop> + Sync)) -> Result<Vec<u8>> {
    with_stack(2 * (index.total() + index.max_heap()), || {
        let mut solver = Solver::new(Store::new(memory, watcher as Watcher<'_>)?);
        let root = solver.run(&header.game, header.play, index)?;
        if std::env::var_os("T_STATS").is_some() { eprintln!("total {} nodes {}", index.total(), solver.store.len()); }
        file::encode(header, index, &solver.into_nodes(), root)
    })
}

/// A folded table with no file.
pub(crate) fn in_memory(header: &Header, index: &Index, budget: Budget) -> Result<Folded> {
    let bytes = solve(header, index, budget.memory, &|_, _| budget.look_around())?;
    Folded::new(Mapping::of_bytes(&bytes)?, "the table in memory".as_ref(), header.clone())
}
