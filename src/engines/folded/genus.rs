//! Misère nim values of all positions, from the solver of outcomes.
//!
//! Let P(j, v) be the positions whose misère nim value is v beside j Nim heaps of two. None of them has
//! a move to another, and every other position that has no smaller value has a move to one. So they are
//! the losses of the game, if these positions count as already won:
//!
//! ```text
//! P(j, 0), ..., P(j, v - 1)       they have a smaller value
//! P(j - 1, v), P(j - 1, v xor 1)  a move in a heap of two reaches the value v
//! those with no move              for j = v = 0 only, since their value is 1
//! ```
//!
//! A **row** is the sets for one j. Each follows from the one before alone, so once a row equals the one
//! before last, the two alternate for ever. All the runs share their solutions, so later ones are quick.

use super::store::Store;
use super::worker::Worker;
use crate::games::Play;
use crate::sets::index::Index;
use crate::support::control::Stop;
use crate::tables::folded::{EMPTY, FULL, Id};

/// The positions with each value, from 0.
pub(super) type Row = Vec<Id>;

impl Worker<'_> {
    /// The rows up to the first from which they alternate, but at most so many.
    pub fn rows(&mut self, index: &Index, most_rows: usize) -> Result<Vec<Row>, Stop> {
        let mut rows = Vec::<Row>::new();
        while rows.len() < most_rows {
            let row = self.row(index, rows.last())?;
            if rows.len() >= 2 && rows[rows.len() - 2] == row {
                // Values that alternate are each other's xor 2 (Conway), so one of the two rows is enough.
                rows.pop();
                break;
            }
            rows.push(row);
        }
        Ok(rows)
    }

    fn row(&mut self, index: &Index, last_row: Option<&Row>) -> Result<Row, Stop> {
        let mut row = Row::new();
        let mut covered = EMPTY;
        while covered != FULL {
            let value = row.len();
            let excluded = match last_row {
                Some(last_row) => {
                    let with_value = |value: usize| last_row.get(value).copied().unwrap_or(EMPTY);
                    self.union(with_value(value), with_value(value ^ 1))?
                }
                None if value == 0 => self.terminal_wins(Play::Misere, index)?,
                None => EMPTY,
            };
            let outside = self.union(covered, excluded)?;
            row.push(self.losses(index, outside)?);
            covered = self.union(covered, row[value])?;
        }
        Ok(row)
    }

    /// For each row and each bit, the positions whose value has that bit.
    pub fn planes(&mut self, rows: &[Row]) -> Result<Vec<Vec<Id>>, Stop> {
        let bits = rows.iter().map(Vec::len).max().unwrap_or(0).next_power_of_two().ilog2().max(1);
        let mut plane = |row: &Row, bit: u32| {
            let mut with_bit = row.iter().enumerate().filter(|(value, _)| value >> bit & 1 == 1);
            with_bit.try_fold(EMPTY, |plane, (_, &set)| self.union(plane, set))
        };
        rows.iter().map(|row| (0..bits).map(|bit| plane(row, bit)).collect()).collect()
    }
}

/// The value in a row of the position that is one heap, or no heap for 0.
pub(super) fn value_of_heap(store: &Store, row: &Row, index: &Index, heap: u32) -> u32 {
    let holds = |&set: &Id| {
        let (mut node, mut r, mut k) = (set, index.total(), index.max_heap().min(index.total()));
        while k > 0 {
            let parts = store.parts(node);
            if k == heap && r == index.total() {
                (node, r) = (parts.with, r - k);
                k = k.min(r);
            } else {
                (node, k) = (parts.without, k - 1);
            }
        }
        node == FULL
    };
    row.iter().position(holds).expect("a row covers every position") as u32
}
