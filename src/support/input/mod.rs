//! Text that people type or save from a spreadsheet: its lines, and the cells and numbers in them.

mod cells;
mod lines;
mod number;

pub(crate) use cells::{
    Splitter, content, is_error_value, is_grouped, is_padding, is_row_label, thousands_cell, without_zero_fraction,
};
pub use lines::Lines;
pub(crate) use lines::MAX_LINE;

pub use number::whole_number;
pub(crate) use number::{NotWhole, read_whole};
