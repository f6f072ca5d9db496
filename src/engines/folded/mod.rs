//! Folded tables: the losses up to a total as one decision diagram.
//!
//! A node **at (r, k)** is a set of positions of total at most r with heaps of at most k, where k
//! is at most r. It is a constant, `EMPTY` or `FULL`, or it has two parts: the members **without**
//! a heap k, a node at (r, k - 1), and those **with** one, that heap removed, a node at (r - k, k).
//! The losses of misère nim to total 3 are 1 and 1+1+1:
//!
//! ```text
//! node   at       members            without   with
//! a      (3, 3)   1, 1+1+1           b         EMPTY
//! b      (3, 2)   1, 1+1+1           c         EMPTY
//! c      (3, 1)   1, 1+1+1           EMPTY     d
//! d      (2, 1)   no heaps, 1+1      FULL      e
//! e      (1, 1)   1                  EMPTY     FULL
//! ```
//!
//! A node records only its parts. A reader knows (r, k) from the path, so one node serves wherever
//! the same pair of parts occurs.
//!
//! There are three ways to a table, and they give the same bytes: [`solve`] works from the rules,
//! [`cut()`] from a diagram that reaches further, and [`fold()`] from a flat table.

// From the top: `run` makes room and keeps checkpoints. `wavefront` shares the `blocks` among threads, each a
// `worker`. `solver` is the recurrence, and `gather` and `pairs` are its operations. `workspace` holds what
// the threads share: the `store` of nodes, the `cache`, the `solutions` and the `options`.

mod blocks;
mod cache;
mod checkpoint;
mod cut;
mod fold;
mod gather;
mod genus;
mod maker;
mod means;
mod options;
mod pairs;
mod run;
mod solutions;
mod solver;
mod store;
mod survivors;
#[cfg(test)]
mod tests;
mod unique;
mod wavefront;
mod worker;
mod workspace;

pub(crate) use self::cut::cut;
pub(crate) use self::fold::fold;
pub(crate) use self::means::{Means, report};
pub(crate) use self::run::{in_memory, misere_values_of_heaps, solve, solve_resuming, within_budget};
