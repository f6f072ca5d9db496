//! The column of heaps, encoded straight from each position's groups of equal heaps.
//!
//! A general writer is given every heap with two levels, and has to find the runs among them. That is most of
//! the work of an export, and here the runs are known. Parquet's RLE encoding writes a run as twice its
//! length, then its value. So 3+1+1+1+1 is:
//!
//! ```text
//! repetition levels   2 0   8 1     one heap starts the row, and four go on with it
//! values              2 3   8 1     one 3 and four 1s, through a dictionary in which each size is itself
//! ```

use bytes::Bytes;
use parquet::basic::{Compression, Encoding};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::ParquetError;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

use crate::exports::rows::Row;
use crate::sets::range::Run;

/// A value is one byte.
pub(super) const MAX_HEAP: u32 = u8::MAX as u32;
const PAGE_BYTES: usize = 1 << 20;

#[derive(Default)]
struct HeapPage {
    repetitions: Vec<u8>,
    /// Those of the runs that have ended: 1 for a heap, and 0 for a row with none.
    definitions: Vec<u8>,
    values: Vec<u8>,
    /// The heaps, and the rows with none.
    levels: u32,
    heaps_in_last_run: u32,
}

#[derive(Default)]
pub(super) struct HeapColumn {
    pages: Vec<HeapPage>,
    /// The values for the heaps of 3 and more, which all the rows of a run share.
    large_heaps: Vec<u8>,
}

#[inline(always)]
fn push_run(bytes: &mut Vec<u8>, value: u8, length: u32) {
    if length == 0 {
        return;
    }
    // Seven bits a byte, least significant first.
    let mut header = length << 1;
    while header >= 0x80 {
        bytes.push(header as u8 | 0x80);
        header >>= 7;
    }
    bytes.extend_from_slice(&[header as u8, value]);
}

impl HeapColumn {
    pub fn push(&mut self, run: &Run<'_>, rows: &[Row]) {
        self.large_heaps.clear();
        run.groups.iter().for_each(|group| push_run(&mut self.large_heaps, group.size as u8, group.count));
        let large_count: u32 = run.groups.iter().map(|group| group.count).sum();
        for row in rows {
            if self.pages.last().is_none_or(|page| page.values.len() > PAGE_BYTES || page.levels > 1 << 24) {
                self.pages.push(HeapPage::default());
            }
            let page = self.pages.last_mut().expect("one has just been made");
            page.values.extend_from_slice(&self.large_heaps);
            push_run(&mut page.values, 2, row.twos);
            push_run(&mut page.values, 1, row.ones);
            page.end_row(large_count + row.twos + row.ones);
        }
    }

    /// The heaps, and the rows with none.
    pub fn len(&self) -> usize {
        self.pages.iter().map(|page| page.levels as usize).sum()
    }

    pub fn encode(self, column: ColumnDescPtr, rows: u64) -> Result<(Bytes, ColumnCloseResult), ParquetError> {
        let levels = self.len();
        let mut buffer = TrackedWrite::new(Vec::new());
        let mut writer = SerializedPageWriter::new(&mut buffer);
        let mut compressor = snap::raw::Encoder::new();
        let mut write = |plain: &[u8], page: &dyn Fn(Bytes) -> Page| {
            writer.write_page(CompressedPage::new(page(compressor.compress_vec(plain)?.into()), plain.len()))
        };

        let sizes: Vec<_> = (0..=MAX_HEAP).flat_map(u32::to_le_bytes).collect();
        let dictionary = write(&sizes, &|buf| Page::DictionaryPage {
            buf,
            num_values: MAX_HEAP + 1,
            encoding: Encoding::PLAIN,
            is_sorted: true,
        })?;
        let mut uncompressed_bytes = dictionary.uncompressed_size;
        for page in self.pages {
            let num_values = page.levels;
            let written = write(&page.into_bytes(), &|buf| Page::DataPage {
                buf,
                num_values,
                encoding: Encoding::RLE_DICTIONARY,
                def_level_encoding: Encoding::RLE,
                rep_level_encoding: Encoding::RLE,
                statistics: None,
            })?;
            uncompressed_bytes += written.uncompressed_size;
        }

        let bytes = Bytes::from(buffer.into_inner()?);
        let metadata = ColumnChunkMetaData::builder(column)
            .set_compression(Compression::SNAPPY)
            .set_encodings(vec![Encoding::PLAIN, Encoding::RLE, Encoding::RLE_DICTIONARY])
            .set_num_values(levels as i64)
            .set_dictionary_page_offset(Some(0))
            .set_data_page_offset(dictionary.bytes_written as i64)
            .set_total_compressed_size(bytes.len() as i64)
            .set_total_uncompressed_size(uncompressed_bytes as i64)
            .build()?;
        let closed = ColumnCloseResult {
            bytes_written: bytes.len() as u64,
            rows_written: rows,
            metadata,
            bloom_filter: None,
            column_index: None,
            offset_index: None,
        };
        Ok((bytes, closed))
    }
}

impl HeapPage {
    #[inline(always)]
    fn end_row(&mut self, heaps: u32) {
        push_run(&mut self.repetitions, 0, 1);
        push_run(&mut self.repetitions, 1, heaps.saturating_sub(1));
        self.levels += heaps.max(1);
        self.heaps_in_last_run += heaps;
        if heaps == 0 {
            self.end_run();
            push_run(&mut self.definitions, 0, 1);
        }
    }

    fn end_run(&mut self) {
        push_run(&mut self.definitions, 1, std::mem::take(&mut self.heaps_in_last_run));
    }

    /// Each kind of level after its length, then the bits of a value, then the values.
    fn into_bytes(mut self) -> Vec<u8> {
        self.end_run();
        let length = |levels: &[u8]| (levels.len() as u32).to_le_bytes();
        let Self { repetitions, definitions, values, .. } = &self;
        [&length(repetitions)[..], repetitions, &length(definitions), definitions, &[u8::BITS as u8], values].concat()
    }
}
