//! The options of every heap, as the solver needs them.

use super::cache::SHORT_OPERAND_BITS;
use crate::games::Game;
use crate::sets::diagram::{Families, Family};
use crate::support::control::Stop;

/// The options of one heap whose largest piece has one size.
#[derive(Clone, Copy)]
pub(super) struct Group {
    pub largest_piece: u32,
    /// Those options, each with one such piece removed.
    pub rests: Family,
    /// Those options whole, and all with smaller pieces.
    and_smaller: Family,
}

/// A family of options, with the number of tokens that they stand for: their pieces, and what the move takes.
/// It is packed to fit a key of the cache.
pub(super) type Portion = u32;

pub(super) struct Options {
    pub families: Families,
    /// For each heap, by ascending largest piece. The option with no pieces is a group of size 0.
    groups: Vec<Vec<Group>>,
    token_bits: u32,
}

impl Options {
    /// `watch` is told the bytes that are held after each heap, and may stop the work.
    pub fn new(game: &Game, max_heap: u32, watch: impl Fn(u64) -> Result<(), Stop>) -> Result<Self, Stop> {
        let token_bits = max_heap.max(1).ilog2() + 1;
        let mut this = Self { families: Families::default(), groups: vec![Vec::new()], token_bits };
        for heap in 1..=max_heap {
            let all = this.families.options(game, heap)?;
            let groups = this.grouped(all)?;
            this.groups.push(groups);
            if this.families.len() > 1 << (SHORT_OPERAND_BITS - token_bits) {
                return Err(Stop::Memory);
            }
            watch(this.bytes())?;
        }
        Ok(this)
    }

    fn grouped(&mut self, mut family: Family) -> Result<Vec<Group>, Stop> {
        let mut groups = Vec::new();
        while family != Family::NONE {
            let largest_piece = self.families.largest_piece(family);
            let (smaller, rests) = self.families.split(family)?;
            groups.push(Group { largest_piece, rests, and_smaller: family });
            family = smaller;
        }
        groups.reverse();
        Ok(groups)
    }

    pub fn bytes(&self) -> u64 {
        (self.families.bytes() + self.groups.len().pow(2) * size_of::<Group>()) as u64
    }

    pub fn can_move(&self, heap: u32) -> bool {
        !self.groups[heap as usize].is_empty()
    }

    /// The options of `heap` that have no piece above `size`, and the groups of those that have.
    #[inline]
    pub fn parted(&self, heap: u32, size: u32) -> (Family, &[Group]) {
        let groups = &self.groups[heap as usize];
        let (within, above) = groups.split_at(groups.partition_point(|group| group.largest_piece <= size));
        (within.last().map_or(Family::NONE, |group| group.and_smaller), above)
    }

    #[inline(always)]
    pub fn portion(&self, family: Family, tokens: u32) -> Portion {
        family.0 << self.token_bits | tokens
    }

    #[inline(always)]
    pub fn unpack(&self, portion: Portion) -> (Family, u32) {
        (Family(portion >> self.token_bits), portion & ((1 << self.token_bits) - 1))
    }
}
