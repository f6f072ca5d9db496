//! What the making of a diagram may use, and who watches it.

use crate::support::control::{Control, Stop};
use crate::support::text::{grouped, size};

/// Is told the nodes and the bytes that are held, from any thread, and may stop the work.
pub(crate) type Watcher<'a> = &'a (dyn Fn(u64, u64) -> Result<(), Stop> + Sync);

#[derive(Clone, Copy)]
pub(crate) struct Means<'a> {
    /// In bytes.
    pub memory: u64,
    pub threads: usize,
    pub watcher: Watcher<'a>,
}

impl<'a> Means<'a> {
    /// With as many threads as the current rayon pool has.
    pub fn new(memory: u64, watcher: Watcher<'a>) -> Self {
        Self { memory, threads: rayon::current_num_threads(), watcher }
    }
}

/// A watcher's usual work: to report the progress of the diagram for `total`, and to stop at a cancel.
pub(crate) fn report(control: &Control, total: u32, nodes: u64, bytes: u64) -> Result<(), Stop> {
    control.report(0, 0, format_args!("total {total}: {} nodes, {}", grouped(nodes), size(bytes)));
    control.check_stop()
}
