//! Folded tables: the losses up to a total as one diagram.
//!
//! A node at (r, k) is a set of positions of total at most r with heaps of at most k, where k is
//! at most r. It is a constant, or the pair of a node at (r, k - 1) and one at (r - k, k). Nodes
//! do not record their (r, k): a reader knows it from the path, and equal shapes are stored once.

mod build;
mod cut;
mod file;
mod fold;
mod solver;
mod store;

pub(crate) use build::{Job, Solved, in_memory};
pub(crate) use cut::cut;
pub(crate) use file::Folded;
pub(crate) use fold::fold;

/// A node's number.
type Id = u32;
const EMPTY: Id = 0;
const FULL: Id = 1;
