//! The native part of the Python package. `python/rownim/__init__.py` gives it its public form.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use numpy::{Element, PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use rownim::{Build, Control, ErrorKind, Game, Play, Position, Solve};

/// Rows probed between two looks for Ctrl-C.
const BATCH_ROWS: usize = 1 << 19;
/// The fewest rows that are worth a thread.
const SHARED_ROWS: usize = 1 << 12;

/// An error of the library, which becomes the package's exception for its kind.
struct Failure(PyErr);

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<rownim::Error> for Failure {
    fn from(error: rownim::Error) -> Self {
        Self(exception(error.kind(), error.to_string()))
    }
}

type Result<T> = std::result::Result<T, Failure>;

fn exception(kind: ErrorKind, message: String) -> PyErr {
    let class = match kind {
        ErrorKind::Input => "InputError",
        ErrorKind::Outside => "OutsideError",
        ErrorKind::Io => "FileError",
        ErrorKind::Format => "FormatError",
        ErrorKind::Damaged => "DamagedError",
        ErrorKind::Conflict => "ConflictError",
        ErrorKind::Exhausted => "LimitError",
        _ => "Error",
    };
    Python::attach(|py| {
        py.import("rownim")
            .and_then(|package| package.call_method1(class, (message,)))
            .map_or_else(|error| error, PyErr::from_value)
    })
}

/// Runs long work on another thread, without the GIL, and cancels it when a signal handler raises.
fn interruptible<T: Send>(py: Python<'_>, work: impl FnOnce(&Control) -> rownim::Result<T> + Send) -> Result<T> {
    let control = &Control::default();
    let result = py.detach(|| {
        std::thread::scope(|scope| {
            let (running, ended) = mpsc::channel::<()>();
            let worker = scope.spawn(move || (work(control), drop(running)).0);
            while ended.recv_timeout(Duration::from_millis(50)) == Err(RecvTimeoutError::Timeout) {
                Python::attach(|py| py.check_signals()).inspect_err(|_| control.cancel())?;
            }
            Ok::<_, PyErr>(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    });
    Ok(result??)
}

fn play(normal: bool) -> Play {
    if normal { Play::Normal } else { Play::Misere }
}

#[derive(FromPyObject)]
enum Heaps {
    Text(PyBackedStr),
    Sizes(Vec<u32>),
}

impl Heaps {
    fn position(self) -> rownim::Result<Position> {
        match self {
            Self::Text(text) => text.parse(),
            Self::Sizes(sizes) => Position::new(sizes),
        }
    }
}

#[derive(FromPyObject)]
enum Matrix<'py> {
    Bytes(PyReadonlyArray2<'py, u8>),
    Words(PyReadonlyArray2<'py, u32>),
    Longs(PyReadonlyArray2<'py, i64>),
}

type Pattern = (&'static str, String, Option<String>, Option<u32>, String, u64);

#[pyclass(frozen, module = "rownim._native")]
struct Table(rownim::Table);

impl Table {
    fn probe_rows<T: Element + Copy + Sync + TryInto<u32>>(
        &self,
        py: Python<'_>,
        rows: &PyReadonlyArray2<'_, T>,
        counts: bool,
    ) -> Result<Vec<bool>> {
        let ((height, width), cells) = (rows.as_array().dim(), rows.as_slice().map_err(PyErr::from)?);
        // Gives the first row that fails, with the failure.
        let probe = |first: usize, wins: &mut [bool]| {
            let mut position = Position::default();
            (first..).zip(wins).find_map(|(row, wins)| {
                // A negative or huge number becomes one that the position refuses.
                let numbers = cells[row * width..][..width].iter().map(|&cell| cell.try_into().unwrap_or(u32::MAX));
                let assigned = if counts { position.assign_counts(numbers) } else { position.assign(numbers) };
                assigned
                    .and_then(|()| self.0.outcome(&position))
                    .map(|outcome| *wins = outcome.is_win())
                    .err()
                    .map(|error| (row, error))
            })
        };
        let (mut wins, threads) = (
            vec![false; height],
            if height > SHARED_ROWS { std::thread::available_parallelism().map_or(1, usize::from) } else { 1 },
        );
        for (start, batch) in (0..).step_by(BATCH_ROWS).zip(wins.chunks_mut(BATCH_ROWS)) {
            // Threads of its own, as a pool does not survive the fork of `multiprocessing`.
            let share = batch.len().div_ceil(threads).max(SHARED_ROWS);
            let failure = py.detach(|| {
                std::thread::scope(|scope| {
                    let (own, others) = batch.split_at_mut(share.min(batch.len()));
                    let others = (start + share..).step_by(share).zip(others.chunks_mut(share));
                    let others: Vec<_> = others.map(|(first, wins)| scope.spawn(move || probe(first, wins))).collect();
                    probe(start, own).or_else(|| {
                        others
                            .into_iter()
                            .find_map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                    })
                })
            });
            failure.map_or(Ok(()), |(row, error)| Err(exception(error.kind(), format!("row {row}: {error}"))))?;
            py.check_signals()?;
        }
        Ok(wins)
    }
}

#[pymethods]
impl Table {
    /// The game, its code, the play, the kind, the file, the total and the heap bound.
    #[allow(clippy::type_complexity)]
    fn describe(&self) -> (String, String, &'static str, &'static str, Option<PathBuf>, Option<u32>, Option<u32>) {
        let table = &self.0;
        (
            table.game().to_string(),
            table.game().code(),
            table.play().key(),
            table.kind(),
            table.path().map(Into::into),
            table.total(),
            table.max_heap(),
        )
    }

    fn info(&self) -> Result<String> {
        Ok(self.0.info()?)
    }

    fn wins(&self, position: Heaps) -> Result<bool> {
        Ok(self.0.outcome(&position.position()?)?.is_win())
    }

    fn winning_moves(&self, py: Python<'_>, position: Heaps) -> Result<Vec<(u32, Vec<u32>)>> {
        let position = position.position()?;
        Ok(py
            .detach(|| self.0.winning_moves(&position))?
            .iter()
            .map(|step| (step.heap(), step.leaves().to_vec()))
            .collect())
    }

    fn probe_many<'py>(&self, py: Python<'py>, rows: Matrix<'py>, counts: bool) -> Result<Bound<'py, PyArray1<bool>>> {
        let wins = match rows {
            Matrix::Bytes(rows) => self.probe_rows(py, &rows, counts),
            Matrix::Words(rows) => self.probe_rows(py, &rows, counts),
            Matrix::Longs(rows) => self.probe_rows(py, &rows, counts),
        };
        Ok(PyArray1::from_vec(py, wins?))
    }

    fn layer<'py>(&self, py: Python<'py>, total: u32) -> Result<(u64, Bound<'py, PyArray1<u8>>)> {
        let (positions, bytes) = py.detach(|| self.0.layer(total))?;
        Ok((positions, PyArray1::from_vec(py, bytes)))
    }

    fn patterns(&self, py: Python<'_>) -> Result<Vec<Pattern>> {
        let found = interruptible(py, |control| rownim::patterns(&self.0, control))?;
        Ok(found
            .into_iter()
            .map(|rule| (rule.kind, rule.statement, rule.claim, rule.max_heap, rule.status.to_string(), rule.support))
            .collect())
    }
}

#[pyfunction]
fn open(path: PathBuf, game: Option<&str>, normal: Option<bool>) -> Result<Table> {
    let table = rownim::Table::open(path)?;
    let (game, play) = (game.map_or_else(|| Ok(table.game().clone()), str::parse)?, normal.map_or(table.play(), play));
    Ok(Table(table.require(&game, play)?))
}

/// The options that building and solving share.
#[derive(FromPyObject)]
struct Job(PyBackedStr, bool, Option<u32>, Option<PathBuf>, Option<u64>, bool);

#[pyfunction]
fn build(py: Python<'_>, job: Job, total: u32, folded: bool, threads: Option<usize>) -> Result<Table> {
    let Job(game, normal, max_heap, path, memory, force) = job;
    let build = Build::new(game.parse::<Game>()?, total)
        .play(play(normal))
        .max_heap(max_heap)
        .memory(memory)
        .force(force)
        .folded(folded)
        .threads(threads);
    let build = path.into_iter().fold(build, Build::path);
    interruptible(py, |control| build.control(control).run()).map(Table)
}

#[pyfunction]
fn solve(py: Python<'_>, job: Job, time: Option<Duration>) -> Result<Table> {
    let Job(game, normal, max_heap, path, memory, force) = job;
    let solve = path.into_iter().fold(
        Solve::new(game.parse()?).play(play(normal)).max_heap(max_heap).memory(memory).force(force).time(time),
        Solve::path,
    );
    interruptible(py, |control| solve.control(control).run()).map(Table)
}

#[pyfunction]
fn rank(position: Heaps) -> Result<u64> {
    Ok(position.position()?.rank()?)
}

#[pyfunction]
fn unrank(total: u32, rank: u64) -> Result<Vec<u32>> {
    Ok(Position::unrank(total, rank)?.heaps().collect())
}

#[pyfunction]
fn run(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| rownim::cli::run(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Table, build, open, rank, run, solve, unrank};
}
