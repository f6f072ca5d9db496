//! The sizes that trade one cost against another. None of them changes a table's bytes.

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tuning {
    /// Positions solved together, a power of two. A tile and the sets gathered for it should fit a
    /// core's cache, but each tile walks down from the top of the layer once for every option.
    pub tile_bits: u64,
    /// The largest block that is moved under one mask, a multiple of 64. Larger masks mean fewer
    /// calls, and more masks to keep in the cache.
    pub leaf_bits: u64,
    /// The largest piece that has masks. Larger ones give runs long enough to copy, and the number
    /// of masks grows with the cube of this.
    pub masked_piece: u32,
    /// The largest block that is remembered or listed, when a layer is solved in place. Larger
    /// blocks save more when they recur, and recur less.
    pub memo_bits: u64,
    /// Whether the masks are for lanes, and not only for bits.
    pub for_lanes: bool,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { tile_bits: 1 << 22, leaf_bits: 1 << 15, masked_piece: 10, memo_bits: 1 << 13, for_lanes: false }
    }
}

impl Tuning {
    /// A position takes a byte, so fewer fit the cache.
    pub fn for_depths() -> Self {
        Self { tile_bits: 1 << 20, for_lanes: true, ..Self::default() }
    }
}

/// What each thread may spend on remembering the blocks that it has solved in place.
pub(super) const MEMO_BYTES: u64 = 32 << 20;
/// With heaps this small, gathering every option costs less than keeping scratch.
pub(super) const NO_SCRATCH_HEAP: u32 = 2;

/// The heaps on which the ways of carrying options are compared.
pub(super) const CARRY_SAMPLE_HEAP: u32 = 24;

/// The largest piece that is gathered once for all its splits. Larger ones lie in long runs anyway,
/// and each takes most of a layer's memory.
pub(super) const SHARED_PIECE: u32 = 4;
