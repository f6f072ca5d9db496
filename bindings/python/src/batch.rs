//! One question about each of many positions, on all cores.

use std::collections::HashMap;

use numpy::{Element, PyReadonlyArray1};
use pyo3::types::{PyList, PyTuple};
use rownim::Position;
use rownim::games::Move;

use crate::errors::{Failure, Result};
use pyo3::prelude::*;

/// The fewest rows that are worth a thread.
const SHARED_ROWS: usize = 1 << 12;

/// The numbers of all the rows, one row after another.
#[derive(FromPyObject)]
enum Cells<'py> {
    Bytes(PyReadonlyArray1<'py, u8>),
    Shorts(PyReadonlyArray1<'py, u16>),
    Words(PyReadonlyArray1<'py, u32>),
    Longs(PyReadonlyArray1<'py, i64>),
}

#[derive(FromPyObject)]
pub struct Rows<'py> {
    cells: Cells<'py>,
    /// Where each row starts, and where the last one ends.
    starts: PyReadonlyArray1<'py, usize>,
    /// Whether a row holds the numbers of heaps of size 1, 2, ..., and not the sizes.
    counts: bool,
}

/// The first row that failed, with the failure.
type Failed = Option<(usize, rownim::Error)>;

impl Rows<'_> {
    /// The answer for each row. Ctrl-C is looked for after every `batch_rows`.
    pub fn ask<A: Clone + Default + Send>(
        &self,
        py: Python<'_>,
        batch_rows: usize,
        question: impl Fn(&Position) -> rownim::Result<A> + Sync,
    ) -> Result<Vec<A>> {
        match &self.cells {
            Cells::Bytes(cells) => self.ask_of(py, cells, batch_rows, question),
            Cells::Shorts(cells) => self.ask_of(py, cells, batch_rows, question),
            Cells::Words(cells) => self.ask_of(py, cells, batch_rows, question),
            Cells::Longs(cells) => self.ask_of(py, cells, batch_rows, question),
        }
    }

    /// The moves for each row. The same few come up in row after row, so `as_move` makes each one once.
    pub fn ask_for_moves<'py>(
        &self,
        as_move: &Bound<'py, PyAny>,
        question: impl Fn(&Position) -> rownim::Result<Vec<Move>> + Sync,
    ) -> Result<Vec<Bound<'py, PyList>>> {
        let py = as_move.py();
        let mut made = HashMap::<Move, Bound<'py, PyAny>>::new();
        let mut lists = Vec::new();
        for moves in self.ask(py, 1 << 15, question)? {
            let list = PyList::empty(py);
            for step in moves {
                if let Some(known) = made.get(&step) {
                    list.append(known)?;
                } else {
                    let new = as_move.call1((step.heap(), PyTuple::new(py, step.leaves())?, step.is_in_ring()))?;
                    list.append(&new)?;
                    made.insert(step, new);
                }
            }
            lists.push(list);
        }
        Ok(lists)
    }

    fn ask_of<T: Element + Copy + Sync + Into<i64>, A: Clone + Default + Send>(
        &self,
        py: Python<'_>,
        cells: &PyReadonlyArray1<'_, T>,
        batch_rows: usize,
        question: impl Fn(&Position) -> rownim::Result<A> + Sync,
    ) -> Result<Vec<A>> {
        let cells = cells.as_slice().map_err(PyErr::from)?;
        let starts = self.starts.as_slice().map_err(PyErr::from)?;
        let counts = self.counts;
        let answer_rows = |first: usize, answers: &mut [A]| -> Failed {
            let mut position = Position::default();
            for (row, answer) in (first..).zip(answers) {
                let numbers = cells[starts[row]..starts[row + 1]].iter().map(|&cell| cell.into());
                // A negative or huge count becomes one that the position refuses.
                let count = |number: i64| number.try_into().unwrap_or(u32::MAX);
                let assigned =
                    if counts { position.assign_counts(numbers.map(count)) } else { position.assign(numbers) };
                match assigned.and_then(|()| question(&position)) {
                    Ok(found) => *answer = found,
                    Err(error) => return Some((row, error)),
                }
            }
            None
        };
        let mut answers = vec![A::default(); starts.len() - 1];
        for (first, batch) in (0..).step_by(batch_rows).zip(answers.chunks_mut(batch_rows)) {
            if let Some((row, error)) = py.detach(|| on_all_cores(first, batch, &answer_rows)) {
                return Err(Failure::prefixed(&format!("row {row}: "), &error));
            }
            py.check_signals()?;
        }
        Ok(answers)
    }
}

/// It starts threads of its own, since a pool would not survive the fork of `multiprocessing`.
fn on_all_cores<A: Send>(
    first: usize,
    answers: &mut [A],
    work: &(impl Fn(usize, &mut [A]) -> Failed + Sync),
) -> Failed {
    if answers.len() <= SHARED_ROWS {
        return work(first, answers);
    }
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let share = answers.len().div_ceil(cores).max(SHARED_ROWS);
    std::thread::scope(|scope| {
        let shares = (first..).step_by(share).zip(answers.chunks_mut(share));
        let threads: Vec<_> = shares.map(|(first, answers)| scope.spawn(move || work(first, answers))).collect();
        threads.into_iter().find_map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
