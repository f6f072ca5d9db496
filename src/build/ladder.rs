//! The smaller table that a folded build leaves if it falls short.
//!
//! The solver finishes no useful total on its way. So smaller totals, the **rungs** of a ladder, are solved
//! apart, and each replaces the file. Most builds finish, so that gets little time until one has failed.

use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::engines::folded::{self, Means};
use crate::sets::index::Index;
use crate::support::control::{Control, Stop, locked};
use crate::support::error::{ErrorKind, Result};
use crate::support::storage::write_whole;
use crate::tables::Header;

/// The ladder has about this many rungs.
const RUNGS: u32 = 8;
/// In case of a kill, one thread climbs at this age of the build, and each time that the age has doubled.
const FIRST_CLIMB: Duration = Duration::from_secs(10);
/// It stops after this fraction of the age.
const AGE_PER_CLIMB: u32 = 50;
/// How long Ctrl-C may wait for a last climb.
const LAST_CLIMB: Duration = Duration::from_millis(400);

pub(super) struct Ladder<'a> {
    header: &'a Header,
    path: &'a Path,
    /// The total of the build.
    top: u32,
    /// For it and the build together.
    memory: u64,
    control: &'a Control,
    started: Instant,
    height: Mutex<Height>,
}

struct Height {
    /// No smaller total may replace the file.
    least_total: u32,
    wrote: bool,
    next_climb: Duration,
}

impl<'a> Ladder<'a> {
    /// Its rungs lie within `totals`, which end at that of the build.
    pub fn new(header: &'a Header, path: &'a Path, totals: Range<u32>, memory: u64, control: &'a Control) -> Self {
        let height = Height { least_total: totals.start, wrote: false, next_climb: FIRST_CLIMB }.into();
        Self { header, path, top: totals.end, memory, control, started: Instant::now(), height }
    }

    /// Called by any thread of a build that holds so many `bytes`.
    pub fn climb_if_due(&self, bytes: u64) {
        let age = self.started.elapsed();
        let Some(mut height) = self.height.try_lock().ok().filter(|height| age > height.next_climb) else { return };
        height.next_climb = 2 * age;
        let deadline = Instant::now() + age / AGE_PER_CLIMB;
        let watcher = |_, _| self.control.check_stop().and(check_time(deadline));
        // The build's solutions go on growing meanwhile.
        let memory = self.memory.saturating_sub(bytes) / 2;
        // A failed write must not end the build. If it matters, it fails again at the end.
        let _ = self.climb(&mut height, Means { memory, threads: 1, watcher: &watcher });
    }

    /// Climbs as far as it may, once the build has stopped. Says whether any rung is in the file.
    pub fn finish(&self, stop: Stop) -> Result<bool> {
        let mut height = locked(&self.height);
        if stop != Stop::Interrupt {
            let watcher = |_, _| {
                self.control.report(0, 0, format_args!("out of memory; solving a smaller total"));
                self.control.check_stop()
            };
            self.climb(&mut height, Means::new(self.memory, &watcher))?;
        } else {
            let deadline = Instant::now() + LAST_CLIMB;
            self.climb(&mut height, Means::new(self.memory, &|_, _| check_time(deadline)))?;
        }
        Ok(height.wrote)
    }

    /// Solves rungs in ascending order until one is stopped, and writes each.
    fn climb(&self, height: &mut Height, means: Means<'_>) -> Result<()> {
        let step = self.top.div_ceil(RUNGS).max(1);
        let rungs = (self.top % step..self.top).step_by(step as usize).filter(|&total| total >= height.least_total);
        for total in rungs.collect::<Vec<_>>() {
            match folded::solve(self.header, &Index::new(total, self.header.max_heap)?, means) {
                Err(error) if matches!(error.kind(), ErrorKind::Exhausted | ErrorKind::Interrupted) => break,
                solved => write_whole(self.path, &solved?)?,
            }
            (height.least_total, height.wrote) = (total + 1, true);
        }
        Ok(())
    }
}

fn check_time(deadline: Instant) -> Result<(), Stop> {
    if Instant::now() > deadline { Err(Stop::Time) } else { Ok(()) }
}
