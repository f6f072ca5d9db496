//! Exact outcomes for any number of heaps: the quotient of a game, found one heap at a time.

mod checker;
mod file;
mod lassos;
mod monoid;
mod pairs;
mod presentation;
mod rules;
mod search;
#[cfg(test)]
mod tests;

pub(crate) use file::{FORMAT, is_rules, read};
pub(crate) use presentation::Presentation;
pub(crate) use rules::{Period, Rules};
pub(crate) use search::{MAX_HEAP, search};

/// An element of a quotient. The identity is 0.
pub(crate) type Element = u16;
/// The largest order that is kept: the checker's multiplication table then takes 128 MiB.
const MAX_ORDER: usize = 8192;
