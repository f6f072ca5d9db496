//! Running the solver to its end, through growth, collections and checkpoints.
//!
//! Each of those needs the workspace to itself. So the threads are stopped, which leaves only their solutions
//! and the cache, and are then started again from the top. They find their way back quickly, since all that
//! they had finished is there.

use std::path::Path;
use std::time::{Duration, Instant};

use super::checkpoint::{self, Found};
use super::genus::value_of_heap;
use super::means::{Means, report};
use super::worker::Worker;
use super::workspace::{Workspace, depth};
use crate::engines::nim_values::NimValues;
use crate::games::{Game, Play};
use crate::sets::index::Index;
use crate::support::control::{Budget, Control, Stop, with_stack};
use crate::support::error::{ErrorKind, Result};
use crate::support::storage::Mapping;
use crate::tables::folded::{Folded, Genera};
use crate::tables::{Header, Kind, Source, Table};

/// Work that is quicker than this is not worth a checkpoint, unless it is stopped.
const FIRST_SAVE: Duration = Duration::from_secs(2);
/// The time between two checkpoints, as a multiple of the time that one takes.
const WORK_PER_SAVE: u32 = 40;

/// The folded file of a game's losses, within the bounds of `index`.
pub(crate) fn solve(header: &Header, index: &Index, means: Means<'_>) -> Result<Vec<u8>> {
    solve_resuming(header, index, means, None)
}

/// The same as a table with no file.
pub(crate) fn in_memory(header: &Header, total: u32, means: Means<'_>) -> Result<Table> {
    let bytes = solve(header, &Index::new(total, header.max_heap)?, means)?;
    let folded = Folded::new(Mapping::of_bytes(&bytes)?, "the table in memory".as_ref(), header.clone())?;
    Ok(Table::in_memory(Source::Folded(folded)))
}

/// Such a table for any question. `None` if it would pass the budget, or the limits of any table.
pub(crate) fn within_budget(
    game: &Game,
    play: Play,
    total: u32,
    max_heap: u32,
    budget: &Budget,
) -> Result<Option<Table>> {
    if Index::new(total, Some(max_heap)).is_err() {
        return Ok(None);
    }
    let header = Header { kind: Kind::Folded, game: game.clone(), play, max_heap: Some(max_heap) };
    let means =
        Means { memory: budget.memory, threads: budget.control.thread_count()?, watcher: &|_, _| budget.look_around() };
    match in_memory(&header, total, means) {
        Err(error) if error.kind() == ErrorKind::Exhausted => Ok(None),
        solved => solved.map(Some),
    }
}

/// The same as [`solve`], from the work in a `checkpoint` file, and keeping its own work there.
pub(crate) fn solve_resuming(
    header: &Header,
    index: &Index,
    means: Means<'_>,
    checkpoint: Option<&Path>,
) -> Result<Vec<u8>> {
    header.game.check_reach(index.max_heap())?;
    let has_genera = header.kind == Kind::Genus;
    let nim_values =
        has_genera.then(|| NimValues::up_to(&header.game, index.max_heap(), &Control::default())).transpose()?;
    // The losses, and the planes of a genus table.
    let find = |worker: &mut Worker<'_>| {
        if !has_genera {
            let outside = worker.terminal_wins(header.play, index)?;
            return Ok((worker.losses(index, outside)?, Vec::new()));
        }
        let rows = worker.rows(index, usize::MAX)?;
        Ok((rows[0][0], worker.planes(&rows)?))
    };
    with_stack(depth(index), || {
        let mut workspace = Workspace::new(&header.game, index, means)?;
        let seed = header.stamp().seed;
        let found = checkpoint.map(|path| checkpoint::load(path, seed, index.total(), &mut workspace)).transpose()?;
        workspace.open(index.total())?;
        // A checkpoint that is too large is left for a build with more memory.
        let (root, rows) = match checkpoint.filter(|_| found != Some(Found::TooLarge)) {
            None => making_room(&mut workspace, find)?,
            Some(path) => saving(&mut workspace, find, seed, path)?,
        };
        let genera = nim_values.map(|values| Genera { rows, nim_values: values.values().collect() });
        workspace.into_store().encode(header, index, root, genera.as_ref())
    })
}

/// For each heap up to the total of `index`, its misère nim values beside 0, 1, 2, ... Nim heaps of two:
/// as far as they take to alternate, but at most `most_rows` of them.
pub(crate) fn misere_values_of_heaps(
    game: &Game,
    index: &Index,
    most_rows: usize,
    control: &Control,
) -> Result<Vec<Vec<u32>>> {
    game.check_reach(index.max_heap())?;
    let watcher = |nodes, bytes| report(control, index.total(), nodes, bytes);
    let means = Means { memory: control.allowance(), threads: control.thread_count()?, watcher: &watcher };
    with_stack(depth(index), || {
        let mut workspace = Workspace::new(game, index, means)?;
        workspace.open(index.total())?;
        let rows = making_room(&mut workspace, |worker| worker.rows(index, most_rows))?;
        let values = |heap| rows.iter().map(|row| value_of_heap(&workspace.store, row, index, heap)).collect();
        Ok((0..=index.total()).map(values).collect())
    })
}

/// Work that can be started again after it has been stopped.
trait Find<T>: Fn(&mut Worker<'_>) -> Result<T, Stop> + Copy {}
impl<T, F: Fn(&mut Worker<'_>) -> Result<T, Stop> + Copy> Find<T> for F {}

/// Grows the workspace each time that it is full. At the memory limit it collects garbage, for as long as that helps.
fn making_room<T>(workspace: &mut Workspace<'_>, find: impl Find<T>) -> Result<T, Stop> {
    loop {
        match find(&mut Worker::new(workspace)) {
            Err(Stop::Memory) => {}
            result => return result,
        }
        if !workspace.grow()? {
            workspace.collect_garbage()?;
        }
    }
}

/// Keeps a checkpoint for the table whose header has this `seed`.
fn saving<T>(workspace: &mut Workspace<'_>, find: impl Find<T>, seed: u32, path: &Path) -> Result<T> {
    let started = workspace.started;
    let mut saved_solutions = workspace.solutions.len();
    let mut pause_after = FIRST_SAVE.max(started.elapsed() * WORK_PER_SAVE / 4);
    loop {
        workspace.pause_at = Some(Instant::now() + pause_after);
        let result = making_room(workspace, find);
        let was_quick = result.is_ok() && started.elapsed() < FIRST_SAVE;
        if !was_quick && workspace.solutions.len() > saved_solutions {
            let saving_started = Instant::now();
            let saved = checkpoint::save(path, seed, &workspace.store, &workspace.solutions);
            // A table that is solved, or can still be, must not be lost for want of a checkpoint.
            if matches!(result, Err(Stop::Memory | Stop::Interrupt)) {
                saved?;
            }
            saved_solutions = workspace.solutions.len();
            pause_after = FIRST_SAVE.max(saving_started.elapsed() * WORK_PER_SAVE);
        }
        if !matches!(result, Err(Stop::Time)) {
            return Ok(result?);
        }
    }
}
