//! Flat tables: one bit for each position, solved a layer at a time on whole bit sets.

mod build;
mod layout;
mod needs;
mod parts;
mod reader;
mod scratch;
mod settle;
#[cfg(test)]
mod tests;
mod tile;
mod tuning;
mod walk;
mod writer;

pub(crate) use build::{Job, Solved};
pub(crate) use layout::Layout;
pub(crate) use reader::Flat;
pub(crate) use tuning::Tuning;
pub(crate) use writer::write_table;
