//! Solving the blocks on all threads. Each takes the next step of the lowest row that can go on.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::blocks::{Blocks, Step};
use super::options::Options;
use super::worker::Worker;
use crate::sets::index::Index;
use crate::support::control::{Stop, locked, spawn_with_stack};
use crate::tables::folded::Id;

/// How far a row has come.
#[derive(Clone, Copy)]
enum Row {
    /// Its next step has this column.
    At(u32),
    Busy,
    Joined,
}

struct Progress {
    rows: Vec<Row>,
    /// Why the threads must end early.
    stop: Option<Stop>,
    idle_threads: usize,
}

struct Wavefront<'a> {
    blocks: &'a Blocks,
    options: &'a Options,
    /// It is locked between steps, of which a run has some thousands.
    progress: Mutex<Progress>,
    moved: Condvar,
}

impl Worker<'_> {
    /// The losses within the bounds of `index`, when the positions `outside` are already won.
    pub fn losses(&mut self, index: &Index, outside: Id) -> Result<Id, Stop> {
        let shared = self.shared;
        let blocks = &Blocks::new(self, index, outside)?;
        let row = |row| if blocks.solution(blocks.join(row)).is_some() { Row::Joined } else { Row::At(0) };
        let progress = Progress { rows: (0..blocks.rows()).map(row).collect(), stop: None, idle_threads: 0 };
        let open_rows = progress.rows.iter().filter(|row| !matches!(row, Row::Joined)).count();
        let wavefront =
            Wavefront { blocks, options: &shared.options, progress: progress.into(), moved: Condvar::new() };

        std::thread::scope(|scope| {
            for _ in 1..shared.threads().min(open_rows) {
                // If the system has no more threads, the others do the work.
                let _ = spawn_with_stack(scope, shared.depth, || wavefront.work(&mut Worker::new(shared)));
            }
            wavefront.work(self);
        });
        if let Some(stop) = locked(&wavefront.progress).stop {
            return Err(stop);
        }
        let whole =
            blocks.solution(blocks.join(blocks.rows() - 1)).expect("the threads end at a stop, or at the last join");
        Ok(shared.solutions.get(whole).losses)
    }
}

impl Wavefront<'_> {
    fn work(&self, worker: &mut Worker<'_>) {
        let _guard = StopOnPanic(self);
        let mut progress = locked(&self.progress);
        while progress.stop.is_none() && !matches!(progress.rows.last(), Some(Row::Joined)) {
            let Some(step) = self.next_step(&progress) else {
                progress = self.wait(progress);
                continue;
            };
            progress.rows[step.row as usize] = Row::Busy;
            drop(progress);
            let taken = self.blocks.take(worker, step);

            progress = locked(&self.progress);
            match taken {
                Ok(()) if step == self.blocks.join(step.row) => progress.rows[step.row as usize] = Row::Joined,
                Ok(()) => progress.rows[step.row as usize] = Row::At(step.column + 1),
                // Any other reason outranks a want of room, after which the run would start again.
                Err(stop) => progress.stop = progress.stop.filter(|&first| first != Stop::Memory).or(Some(stop)),
            }
            if progress.idle_threads > 0 {
                self.moved.notify_all();
            }
        }
    }

    fn wait<'a>(&self, mut progress: MutexGuard<'a, Progress>) -> MutexGuard<'a, Progress> {
        progress.idle_threads += 1;
        progress = self.moved.wait(progress).unwrap_or_else(PoisonError::into_inner);
        progress.idle_threads -= 1;
        progress
    }

    /// Rows start in order, so that the work stays near the rows that are joined, which a checkpoint keeps whole.
    fn next_step(&self, progress: &Progress) -> Option<Step> {
        for (row, &state) in (0..).zip(&progress.rows) {
            let Row::At(column) = state else { continue };
            let step = Step { row, column };
            if self.blocks.needs(self.options, step).all(|needed| self.blocks.solution(needed).is_some()) {
                return Some(step);
            }
            if column == 0 {
                break;
            }
        }
        None
    }
}

/// Keeps the other threads from waiting for ever for the row of one that has panicked.
struct StopOnPanic<'a, 'b>(&'a Wavefront<'b>);

impl Drop for StopOnPanic<'_, '_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            locked(&self.0.progress).stop = Some(Stop::Interrupt);
            self.0.moved.notify_all();
        }
    }
}
