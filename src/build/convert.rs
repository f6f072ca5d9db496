//! From one kind of table to the other. The bytes are those that a build would give.

use std::ops::Range;
use std::path::PathBuf;

use derive_setters::Setters;

use crate::engines::folded::{Means, cut, fold, solve};
use crate::sets::index::Index;
use crate::sets::kernels::pack_lanes;
use crate::sets::range::Bounds;
use crate::support::control::Control;
use crate::support::error::{Cause, Error, ErrorKind, Resource, Result};
use crate::support::storage::{Lock, folder_of, system, write_whole};
use crate::tables::flat::{Layout, write_table};
use crate::tables::folded::stated_total;
use crate::tables::{Destination, Header, Kind, Reader, Source, Table};

/// Writes a table again as a flat or a folded one, with the bytes that a build would give. Folding
/// is also the way to compress a table for sending. Only outcomes are kept, not depths or genera.
///
/// ```
/// # use rownim::Build;
/// # use rownim::build::Convert;
/// # let folder = tempfile::tempdir().unwrap();
/// let flat = Build::new("kayles".parse()?, 50).path(folder.path().join("k.rnt")).run()?;
/// let folded = Convert::folded(folder.path().join("k.rnf")).run(&flat)?;
/// assert_eq!(folded.layer(50)?, flat.layer(50)?);
/// # Ok::<(), rownim::Error>(())
/// ```
#[derive(Clone, Debug, Setters)]
#[setters(into)]
#[must_use]
pub struct Convert {
    #[setters(skip)]
    kind: Kind,
    #[setters(skip)]
    path: PathBuf,
    /// Keeps only the totals up to this one. Rules have no last total, so they need it.
    total: Option<u32>,
    /// Allows replacing a file that holds something else, or a table that goes further.
    force: bool,
    /// Sets the threads, the memory, the progress reports and the cancel flag.
    control: Control,
}

impl Convert {
    /// A conversion to a flat table in this file.
    pub fn flat(path: impl Into<PathBuf>) -> Self {
        Self { kind: Kind::Flat, path: path.into(), total: None, force: false, control: Control::default() }
    }

    /// A conversion to a folded table in this file.
    pub fn folded(path: impl Into<PathBuf>) -> Self {
        Self { kind: Kind::Folded, ..Self::flat(path) }
    }

    /// Writes the new table and opens it.
    ///
    /// # Errors
    /// The total is outside `table`, there is no room, or the file holds something that would be lost.
    pub fn run(&self, table: &Table) -> Result<Table> {
        Destination::new(&self.path, self.kind.format()).inputs(table.as_game().file()).check_name()?;
        let total = table.scope(&Bounds::default().total(self.total))?.total();
        let header =
            Header { kind: self.kind, game: table.game().clone(), play: table.play(), max_heap: table.max_heap() };
        let index = Index::new(total, header.max_heap)?;

        let lock = Lock::new(&self.path)?;
        if !self.force && self.old_total(&header)? > Some(total) {
            return Err(Error::replaceable(&self.path, "a table that goes further"));
        }
        self.write(table, &header, index)?;
        drop(lock);
        Table::open(&self.path)
    }

    /// Puts the whole table in place of its own file, under another header that has the same outcomes.
    pub(super) fn rewrite(&self, table: &Table, header: &Header) -> Result<()> {
        let _lock = Lock::new(&self.path)?;
        self.write(table, header, table.scope(&Bounds::default())?.index()?.clone())
    }

    fn write(&self, table: &Table, header: &Header, index: Index) -> Result<()> {
        self.control.run(|| match header.kind {
            Kind::Flat | Kind::Depth => self.unfold(table, header, index),
            Kind::Genus => write_whole(
                &self.path,
                &solve(header, &index, Means::new(self.control.allowance(), &|_, _| self.control.check_stop()))?,
            ),
            _ => write_whole(&self.path, &table.if_unchanged(self.fold(table, header, &index))?),
        })
    }

    /// The total of the same table already in the file. Any other file is an error.
    fn old_total(&self, header: &Header) -> Result<Option<u32>> {
        let Some(file) = header.open_same(&self.path, false)? else { return Ok(None) };
        if self.kind == Kind::Folded {
            return stated_total(&file, &self.path, header).map(Some);
        }
        match Table::open(&self.path) {
            Err(error) if error.kind() == ErrorKind::Damaged => {
                Err(Error::replaceable(&self.path, "a damaged table of unknown total"))
            }
            opened => Ok(opened?.total()),
        }
    }

    fn fold(&self, table: &Table, header: &Header, index: &Index) -> Result<Vec<u8>> {
        let memory = self.control.allowance();
        let watcher = |_, _| self.control.check_stop();
        match &table.source {
            Source::Flat(flat) => fold(flat, index.total(), memory, &self.control),
            Source::Folded(folded) => cut(folded, header, index, memory, &watcher),
            Source::Quotient(quotient) => cut(quotient, header, index, memory, &watcher),
        }
    }

    fn unfold(&self, table: &Table, header: &Header, index: Index) -> Result<()> {
        let total = index.total();
        let layout = Layout::new(index, header.stamp());
        let (needed, available) = (layout.end(total), system::free_disk(folder_of(&self.path)));
        if needed > available {
            let largest_total = (0..total).rfind(|&total| layout.end(total) <= available);
            let work = format!("total {total}");
            return Err(Cause::NoRoom { work, resource: Resource::Disk, needed, available, largest_total }.into());
        }
        let index = &layout.index;
        let fill = |reader: &mut Reader, layer, ranks: Range<u64>, words: &mut Vec<u64>| {
            let Some(worths) = layout.stamp.worths else {
                return reader.fill(table, index, layer, ranks, words).map(|()| 0);
            };
            let lanes = table.depth_source()?.0.lanes(layer, ranks.clone())?;
            pack_lanes(
                words,
                worths.lane_bytes(layer),
                (ranks.start as usize..ranks.end as usize).map(|rank| lanes.signed(rank)),
            );
            table.if_unchanged(Ok(0))
        };
        write_table(&self.path, header, total, &self.control, fill).map(drop)
    }
}
