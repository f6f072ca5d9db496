//! The file of one part of a build: a label, then the part's pieces of the layers, each followed by
//! its checksum. It lasts only until the parts are joined, and is not a stable format.

use std::fs;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Layout;
use crate::sets::index::Index;
use crate::support::control::Share;
use crate::support::error::{IoContext, Result};
use crate::support::storage::{checksum, folder_of, resolve, system, u32_at};
use crate::tables::Header;

pub(crate) const MAGIC: &[u8; 8] = b"\x89RNPART\n";
pub(crate) const LABEL_BYTES: usize = 40;
/// The largest piece of a layer that goes to one part, in positions. With depths it is a quarter of that.
const PIECE_BITS: u64 = 1 << 22;

/// How the parts of a flat build share its work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub enum Split {
    /// By bit sets, each takes pieces of the next layer in turn, so there is a round of parts for each layer.
    #[serde(rename = "by tile")]
    ByTile,
    /// By bit sets where no move takes a token, each takes whole layers in turn, and one round does them all.
    #[serde(rename = "by layer")]
    ByLayer,
    /// By diagram, each takes one stretch of all the remaining layers, in one round.
    #[serde(rename = "by share")]
    ByShare,
}

/// What the label of a part says of its round.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Label {
    pub seed: u32,
    pub target: u32,
    pub split: Split,
}

/// Where a piece lies.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    /// From 0.
    pub part: u32,
    /// In that part's file.
    pub at: u64,
}

/// The layers solved in one round of parts, and how they are shared out.
pub(crate) struct Round {
    pub layout: Layout,
    pub layers: RangeInclusive<u32>,
    pub target: u32,
    pub parts: u32,
    pub split: Split,
    /// A power of two. The last piece of a layer is shorter.
    pub piece_bits: u64,
    /// For each layer of the round, and each of its pieces.
    places: Vec<Vec<Place>>,
    /// The length of each part's file.
    lengths: Vec<u64>,
}

impl Round {
    pub fn new(header: &Header, first: u32, target: u32, parts: u32, split: Split) -> Result<Self> {
        const LEAST_PIECES_EACH: u64 = 16;
        let last = if split == Split::ByTile { first } else { target };
        let layout = Layout::new(Index::new(last, header.max_heap)?, header.stamp());
        let positions: u64 = (first..=last).map(|layer| layout.index.layer(layer)).sum();
        let piece_bits = (positions / (LEAST_PIECES_EACH * u64::from(parts)))
            .clamp(64, PIECE_BITS / layout.cell_bits(last).min(4))
            .next_power_of_two();
        let mut round = Self {
            layout,
            layers: first..=last,
            target,
            parts,
            split,
            piece_bits,
            places: Vec::new(),
            lengths: Vec::new(),
        };
        let mut lengths = vec![LABEL_BYTES as u64; parts as usize];
        let mut dealt = 0;
        for layer in first..=last {
            let place = |piece: u64| {
                let part = match split {
                    Split::ByTile => (piece % u64::from(parts)) as u32,
                    Split::ByLayer => (layer - first) % parts,
                    Split::ByShare => (dealt / positions.div_ceil(parts.into())) as u32,
                };
                let ranks = round.ranks(layer, piece);
                let at = lengths[part as usize];
                dealt += ranks.end - ranks.start;
                lengths[part as usize] += 8 * round.words(layer, ranks).len() as u64 + 8;
                Place { part, at }
            };
            let places = (0..round.layout.index.layer(layer).div_ceil(piece_bits)).map(place).collect();
            round.places.push(places);
        }
        Ok(Self { lengths, ..round })
    }

    pub fn file_bytes(&self, part: u32) -> u64 {
        self.lengths[part as usize]
    }

    pub fn ranks(&self, layer: u32, piece: u64) -> Range<u64> {
        piece * self.piece_bits..self.layout.index.layer(layer).min((piece + 1) * self.piece_bits)
    }

    /// The words of a layer that hold some ranks.
    pub fn words(&self, layer: u32, ranks: Range<u64>) -> Range<usize> {
        let cell_bits = self.layout.cell_bits(layer);
        (ranks.start * cell_bits / 64) as usize..(ranks.end * cell_bits).div_ceil(64) as usize
    }

    pub fn place(&self, layer: u32, piece: u64) -> Place {
        self.places[(layer - self.layers.start()) as usize][piece as usize]
    }

    /// The layer and the number of each piece of a part, in the order of its file.
    pub fn pieces_of(&self, part: u32) -> impl Iterator<Item = (u32, u64)> + '_ {
        self.layers.clone().zip(&self.places).flat_map(move |(layer, places)| {
            (0..).zip(places).filter(move |(_, place)| place.part == part).map(move |(piece, _)| (layer, piece))
        })
    }

    pub fn label(&self, part: u32) -> Vec<u8> {
        let fields =
            [self.layout.stamp.seed, self.target, self.split as u32, *self.layers.start(), part + 1, self.parts, 0];
        let mut label = [&MAGIC[..], bytemuck::cast_slice(&fields)].concat();
        label.extend(checksum(&[&label]).to_le_bytes());
        label
    }

    pub fn checksum(&self, layer: u32, piece: u64, words: &[u64]) -> u64 {
        self.layout.checksum(layer, self.ranks(layer, piece).start, bytemuck::cast_slice(words)).into()
    }
}

/// `None` unless it is whole.
pub(crate) fn read_label(label: &[u8]) -> Option<Label> {
    let (fields, stored) = label.split_at(LABEL_BYTES - 4);
    let [seed, target, split] = [0, 1, 2].map(|field| u32_at(fields, MAGIC.len() + 4 * field));
    let split = [Split::ByTile, Split::ByLayer, Split::ByShare].into_iter().find(|&known| known as u32 == split)?;
    (checksum(&[fields]) == u32_at(stored, 0)).then_some(Label { seed, target, split })
}

/// The file of a part, counted from 0, of the round that starts at layer `first`.
pub(crate) fn path(table: &Path, first: u32, part: u32, parts: u32) -> Result<PathBuf> {
    system::beside(table, &format!(".layer-{first}.part-{}-of-{parts}", part + 1))
}

/// The file of some part, finished or not.
pub(crate) struct Found {
    pub first_layer: u32,
    pub parts: u32,
    pub path: PathBuf,
}

/// The files of parts beside `table`.
pub(crate) fn list(table: &Path) -> Result<Vec<Found>> {
    let table = resolve(table)?;
    let prefix = format!("{}.layer-", table.file_name().unwrap_or_default().to_string_lossy());
    let parse = |path: PathBuf| {
        let name = path.file_name()?.to_string_lossy().into_owned();
        let (first, rest) = name.strip_prefix(&prefix)?.split_once(".part-")?;
        let (part, parts) = rest.trim_end_matches(".rownim-tmp").split_once("-of-")?;
        let share: Share = format!("{part}/{parts}").parse().ok()?;
        Some(Found { first_layer: first.parse().ok()?, parts: share.of, path })
    };
    let folder = folder_of(&table);
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).doing("list", folder)? {
        found.extend(parse(entry.doing("list", folder)?.path()));
    }
    Ok(found)
}
