//! The options of a heap as one trie, so that a solver can follow all of them through a diagram in
//! one pass.
//!
//! An option is the heaps, or **pieces**, that a move turns a heap into. A **family**
//! is a set of options. Like a diagram, it branches on the largest size first: by how many pieces
//! of that size an option has. In Kayles, a heap of 4 has the options 3, 2+1, 2 and 1+1:
//!
//! ```text
//! {3, 2+1, 2, 1+1}    no 3: {2+1, 2, 1+1}    one 3: {nothing}
//! {2+1, 2, 1+1}       no 2: {1+1}            one 2: {1, nothing}
//! {1+1}               no 1: no option        two 1s: {nothing}
//! ```
//!
//! Equal families are stored once. Heaps whose options are nested, as in a repeating code, thus
//! share most of their tries, and the cached results for them.

use rustc_hash::FxHashMap;

use crate::games::Game;
use crate::support::control::Stop;

/// A set of options, by its number in [`Families`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Family(pub u32);

impl Family {
    /// No option at all.
    pub const NONE: Self = Self(0);
    /// The one option that has no pieces.
    pub const UNIT: Self = Self(1);
    /// A family's number fits this many bits, so that it can be part of a cache key.
    pub const BITS: u32 = 24;
}

#[derive(Clone, Copy, Debug)]
struct Node {
    largest_piece: u32,
    /// Where its branches lie: the options with 0, 1, 2, ... pieces of that size, those pieces removed.
    first_branch: u32,
    branches: u32,
}

#[derive(Debug)]
pub(crate) struct Families {
    nodes: Vec<Node>,
    branches: Vec<Family>,
    unique: FxHashMap<(u32, Box<[Family]>), Family>,
}

impl Default for Families {
    fn default() -> Self {
        // The places of `NONE` and `UNIT`, which have no pieces to branch on.
        let constant = Node { largest_piece: 0, first_branch: 0, branches: 0 };
        Self { nodes: vec![constant; 2], branches: Vec::new(), unique: FxHashMap::default() }
    }
}

/// The options of a family by their number of pieces of one size, those pieces removed.
#[derive(Clone, Copy)]
pub(crate) struct Branches {
    without: Family,
    first: u32,
    /// One more than the most such pieces in an option.
    pub len: u32,
}

impl Families {
    /// All the options of `heap`.
    pub fn options(&mut self, game: &Game, heap: u32) -> Result<Family, Stop> {
        let listed = game.options(heap).map_err(|_| Stop::Options)?.list(0..=heap);
        let mut options: Vec<_> = listed.iter().collect();
        options.sort_unstable();
        self.build(&options, 0)
    }

    /// The family whose one option is `heap` itself.
    pub fn single(&mut self, heap: u32) -> Result<Family, Stop> {
        self.build(&[&[heap]], 0)
    }

    /// The family of ascending options that agree in their first `skip` pieces, without those.
    fn build(&mut self, options: &[&[u32]], skip: usize) -> Result<Family, Stop> {
        let next_piece = |option: &[u32]| option.get(skip).copied().unwrap_or(0);
        // The options so far. They are those with no piece as large as the next group's.
        let mut smaller = Family::NONE;
        let mut branches = Vec::new();
        for group in options.chunk_by(|a, b| next_piece(a) == next_piece(b)) {
            let largest_piece = next_piece(group[0]);
            if largest_piece == 0 {
                smaller = Family::UNIT;
                continue;
            }
            let copies = |option: &[u32]| option[skip..].iter().take_while(|&&piece| piece == largest_piece).count();
            branches.clear();
            branches.push(smaller);
            for same_count in group.chunk_by(|a, b| copies(a) == copies(b)) {
                let count = copies(same_count[0]);
                branches.resize(count, Family::NONE);
                branches.push(self.build(same_count, skip + count)?);
            }
            smaller = self.intern(largest_piece, &branches)?;
        }
        Ok(smaller)
    }

    fn intern(&mut self, largest_piece: u32, branches: &[Family]) -> Result<Family, Stop> {
        if self.nodes.len() >= 1 << Family::BITS {
            return Err(Stop::Memory);
        }
        let unused = Family(self.nodes.len() as u32);
        let family = *self.unique.entry((largest_piece, branches.into())).or_insert(unused);
        if family == unused {
            let first_branch = self.branches.len() as u32;
            self.nodes.push(Node { largest_piece, first_branch, branches: branches.len() as u32 });
            self.branches.extend(branches);
        }
        Ok(family)
    }

    /// The options that lack the family's largest piece, and the others with one such piece removed.
    pub fn split(&mut self, family: Family) -> Result<(Family, Family), Stop> {
        let Node { largest_piece, first_branch, branches } = self.nodes[family.0 as usize];
        match self.branches[first_branch as usize..][..branches as usize].to_vec()[..] {
            [] => Ok((Family::NONE, family)),
            [without, with_one] => Ok((without, with_one)),
            [without, ref with @ ..] => Ok((without, self.intern(largest_piece, with)?)),
        }
    }

    /// Every family's number is below this.
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// The largest piece of any option, or 0.
    #[inline]
    pub fn largest_piece(&self, family: Family) -> u32 {
        self.nodes[family.0 as usize].largest_piece
    }

    /// The branches on the size `k`, which no piece may exceed.
    #[inline]
    pub fn branches(&self, family: Family, k: u32) -> Branches {
        let node = self.nodes[family.0 as usize];
        if node.largest_piece == k && k > 0 {
            Branches {
                without: self.branches[node.first_branch as usize],
                first: node.first_branch,
                len: node.branches,
            }
        } else {
            Branches { without: family, first: 0, len: 1 }
        }
    }

    /// The options with `count` such pieces, which is below the number of branches.
    #[inline]
    pub fn branch(&self, branches: Branches, count: u32) -> Family {
        if count == 0 { branches.without } else { self.branches[(branches.first + count) as usize] }
    }

    /// An estimate that allows for the unique table and for unused capacity.
    pub fn bytes(&self) -> usize {
        const NODE_BYTES: usize = 80;
        self.nodes.len() * NODE_BYTES + self.branches.len() * 2 * size_of::<Family>()
    }
}
