//! The sparse-space method, for games whose moves are the same few at every heap, and leave at most two.
//!
//! A heap's nim value is the **mex** of its options' values: the least number not among them. A
//! split's value is the xor of its two heaps' values, and a heap of n has about n/2 splits. This
//! method looks at few of them.
//!
//! A **mask** sorts values into two classes, by the parity of their bits under it. In many games
//! some mask makes the even class **rare** and the odd class **common**. In Kayles:
//!
//! ```text
//! mask 1111    common: 1, 2, 4, 7, 8    rare: 0, 3, 5, 6
//!
//! common xor common = rare      1 xor 2 = 3
//! common xor rare   = common    1 xor 3 = 2
//! ```
//!
//! So a split with a common value has a rare heap, and the short list of rare heaps gives all such
//! splits. Nearly every other split has a rare value, so a search for one of those soon ends.
//!
//! Heaps are taken a **block** at a time. A split is **old** if both its heaps come before the block, and
//! nearly all are. So threads go through the old splits of all its heaps at once. The few **new** splits are
//! then searched heap by heap, only for the values that the old ones lack.

use std::ops::Range;

use rayon::prelude::*;

use crate::games::Game;
use crate::games::game::{Shapes, Take};
use crate::sets::kernels::Kernel;
use crate::support::control::Pool;
use crate::support::error::Result;

/// Larger values are left to the plain method.
const MAX_VALUE: usize = 1 << 14;
/// The splits that are marked before single values are looked for, over all takes: as a multiple of
/// the largest value, and at most. They hold most of the rare values.
const FIRST_SPLITS_PER_VALUE: usize = 3;
const MOST_FIRST_SPLITS: usize = 768;
/// A value that so many old splits lack may be among the new ones, which are far fewer than the rest.
const SEARCHED_AHEAD: usize = 1 << 15;
/// A power of two, so that each mask is chosen between blocks.
const BLOCK: usize = 256;
/// Before this heap, the work of a block is too little to share.
pub(super) const FIRST_SHARED_HEAP: usize = 1 << 13;

/// A flag for every 16-bit value, so that marking one needs no bounds check.
type Marks = [bool; 1 << 16];

/// The moves that take one number of tokens.
#[derive(Clone, Copy)]
struct Taking {
    taken: usize,
    /// Whether they may leave two unequal heaps.
    splits: bool,
    /// What else they may leave.
    others: Shapes,
}

impl From<Take> for Taking {
    fn from(Take { taken, shapes }: Take) -> Self {
        Self { taken: taken as usize, splits: shapes.has_unequal_pairs(), others: shapes.without_unequal_pairs() }
    }
}

#[derive(Clone, Copy)]
struct RareHeap {
    size: u32,
    value: u16,
}

/// How the unequal splits of a heap are looked at.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    /// All are marked, since they are few or the rare heaps are many.
    Dense,
    /// The first few are marked, and those with a rare heap. The others are searched on demand.
    Sparse,
}

/// The values of the two heaps of some unequal splits, smallest heap first.
#[derive(Clone, Copy)]
struct Splits<'a> {
    smaller: &'a [u16],
    larger: &'a [u16],
}

impl Splits<'_> {
    /// The first so many, and the others.
    #[inline]
    fn split_at(self, count: usize) -> (Self, Self) {
        let count = count.min(self.smaller.len());
        let ((first_smaller, smaller), (first_larger, larger)) =
            (self.smaller.split_at(count), self.larger.split_at(count));
        (Self { smaller: first_smaller, larger: first_larger }, Self { smaller, larger })
    }
}

/// What the old splits of one heap have shown.
#[derive(Clone, Default)]
struct Ahead {
    /// The values of those that were marked.
    marks: Vec<bool>,
    /// All smaller values are among its options.
    least_open: usize,
}

/// The heaps in hand.
struct Block {
    first: usize,
    method: Method,
    first_splits: usize,
}

pub(super) struct Sparse {
    kernel: Kernel,
    takings: Vec<Taking>,
    /// The parity of the tokens that splits take, if they agree. A heap's own parity can then count
    /// as one more bit of its value, which gives more masks to choose from.
    taken_parity: Option<usize>,
    values: Vec<u16>,
    /// The values backwards, at the end, so that both heaps of a split are read forwards.
    backwards: Vec<u16>,
    mask: usize,
    /// In ascending order of size.
    rare: Vec<RareHeap>,
    largest_value: usize,
    /// A power of two above every value, and so above every xor of values.
    value_bound: usize,
    block: Block,
    /// For each heap of the block.
    ahead: Vec<Ahead>,
    spare_marks: Pool<Vec<bool>>,
    /// For each value, the last heap that had it among the options that are no unequal splits.
    stamps: Vec<u32>,
}

impl Sparse {
    /// `None` if the method does not cover the game.
    pub fn new(game: &Game) -> Result<Option<Self>> {
        let leaves_few = game.all_shapes().and_then(Shapes::most_pieces).is_some_and(|most| most <= 2);
        let Some(takes) = leaves_few.then(|| game.fixed_takes()).flatten() else { return Ok(None) };
        let takings: Vec<_> = takes.into_iter().map(Taking::from).collect();
        let splits_with = |parity: usize| takings.iter().any(|taking| taking.splits && taking.taken % 2 == parity);
        let taken_parity = match (splits_with(0), splits_with(1)) {
            (true, false) => Some(0),
            (false, true) => Some(1),
            _ => None,
        };
        Ok(Some(Self {
            kernel: Kernel::choose()?,
            takings,
            taken_parity,
            values: vec![0],
            backwards: vec![0],
            mask: 0,
            rare: Vec::new(),
            largest_value: 0,
            value_bound: 1,
            block: Block { first: 1, method: Method::Dense, first_splits: 0 },
            ahead: Vec::new(),
            spare_marks: Pool::default(),
            stamps: vec![0; MAX_VALUE],
        }))
    }

    /// What the mask is applied to: a value, with its heap's parity as one more bit below it.
    fn with_parity(&self, heap: usize, value: usize) -> usize {
        2 * value + self.taken_parity.map_or(0, |taken| (heap + taken) % 2)
    }

    fn is_rare(&self, heap: usize, value: usize) -> bool {
        (self.with_parity(heap, value) & self.mask).count_ones().is_multiple_of(2)
    }

    /// The value of the next heap, unless it is too large for this method.
    pub fn next(&mut self) -> Option<u32> {
        let heap = self.values.len();
        if heap.is_power_of_two() {
            self.choose_mask();
            // Room in front for the values up to the next power of two.
            self.backwards = std::iter::repeat_n(0, heap).chain(self.values.iter().rev().copied()).collect();
        }
        if heap == self.block.first + self.ahead.len() {
            self.start_block(heap);
        }
        let value = self.mex(heap);
        if value >= MAX_VALUE {
            return None;
        }
        self.largest_value = self.largest_value.max(value);
        self.value_bound = (self.largest_value + 1).next_power_of_two();
        self.values.push(value as u16);
        let place = self.backwards.len() - 1 - heap;
        self.backwards[place] = value as u16;
        if self.is_rare(heap, value) {
            self.rare.push(RareHeap { size: heap as u32, value: value as u16 });
        }
        Some(value as u32)
    }

    /// Goes through the old splits of the heaps from `first`.
    fn start_block(&mut self, first: usize) {
        let takes = self.takings.iter().filter(|taking| taking.splits).count().max(1);
        let first_splits = (FIRST_SPLITS_PER_VALUE * (self.largest_value + 1)).min(MOST_FIRST_SPLITS) / takes;
        let is_sparse = 4 * self.rare.len() < first && first > 2 * first_splits;
        self.block = Block { first, method: if is_sparse { Method::Sparse } else { Method::Dense }, first_splits };

        let mut ahead = std::mem::take(&mut self.ahead);
        let is_shared = first >= FIRST_SHARED_HEAP && self.takings.iter().any(|taking| taking.splits);
        ahead.resize(if is_shared { BLOCK } else { 1 }, Ahead::default());
        let look = |first: usize, ahead: &mut [Ahead]| {
            self.spare_marks.with(|marks| {
                marks.resize(size_of::<Marks>(), false);
                let marks = marks.first_chunk_mut().expect("it has just got that length");
                (first..).zip(ahead).for_each(|(heap, ahead)| self.look_ahead(heap, marks, ahead));
            })
        };
        if is_shared {
            const TASK: usize = 8;
            ahead.par_chunks_mut(TASK).enumerate().for_each(|(task, ahead)| look(first + TASK * task, ahead));
        } else {
            look(first, &mut ahead);
        }
        self.ahead = ahead;
    }

    /// For each take that splits `heap`: the tokens left, the number of new splits, and the old splits.
    #[inline]
    fn old_splits(&self, heap: usize) -> impl Iterator<Item = (usize, usize, Splits<'_>)> {
        self.rests(heap).map(|rest| {
            let count = rest.saturating_sub(1) / 2;
            let new = rest.saturating_sub(self.block.first).min(count);
            (rest, new, self.splits(rest, new..count))
        })
    }

    /// The tokens that each take leaves to be split.
    #[inline]
    fn rests(&self, heap: usize) -> impl Iterator<Item = usize> {
        self.takings.iter().filter(|taking| taking.splits).filter_map(move |taking| heap.checked_sub(taking.taken))
    }

    /// Some splits of `rest` tokens, numbered from 0 by their smaller heap.
    #[inline]
    fn splits(&self, rest: usize, numbers: Range<usize>) -> Splits<'_> {
        let larger = &self.backwards[self.backwards.len() - rest..][numbers.clone()];
        Splits { smaller: &self.values[1..][numbers], larger }
    }

    #[inline]
    fn has_value(&self, splits: Splits<'_>, value: usize) -> bool {
        self.kernel.has_xor(splits.smaller, splits.larger, value as u16)
    }

    /// Whether some of the old splits that were not marked, up to `most` for each take, have this value.
    #[inline]
    fn has_unmarked_split(&self, heap: usize, value: usize, most: usize) -> bool {
        let has_it = |(_, _, old): (_, _, Splits<'_>)| {
            let (_, unmarked) = old.split_at(self.block.first_splits);
            self.has_value(unmarked.split_at(most).0, value)
        };
        self.block.method == Method::Sparse && self.is_rare(heap, value) && self.old_splits(heap).any(has_it)
    }

    fn look_ahead(&self, heap: usize, marks: &mut Marks, ahead: &mut Ahead) {
        marks[..self.value_bound].fill(false);
        self.mark_old_splits(heap, marks);
        let marks = &marks[..self.value_bound];
        let is_open = |&value: &usize| !self.has_unmarked_split(heap, value, SEARCHED_AHEAD);
        ahead.least_open = unmarked(marks, 0).find(is_open).unwrap_or(marks.len());
        marks.clone_into(&mut ahead.marks);
    }

    /// The sparse method may miss rare values.
    #[inline]
    fn mark_old_splits(&self, heap: usize, marks: &mut Marks) {
        let is_sparse = self.block.method == Method::Sparse;
        for (rest, new, old) in self.old_splits(heap) {
            let (marked, _) = old.split_at(if is_sparse { self.block.first_splits } else { usize::MAX });
            self.kernel.mark_xors(marks, marked.smaller, marked.larger);
            if is_sparse {
                // The first rare heap of at least this size that is in no new split, and was not marked just now.
                let least = new + marked.smaller.len() + 1;
                let first_from = |size: usize| self.rare.partition_point(|rare| (rare.size as usize) < size.max(least));
                // A heap of exactly half is in neither range, as its split is not an unequal one.
                let below_half = first_from(0)..first_from(rest.div_ceil(2));
                let above_half = first_from((rest / 2 + 1).min(rest))..first_from(rest);
                let partners = &self.backwards[self.backwards.len() - 1 - rest..];
                mark_rare(marks, &self.rare[below_half], partners);
                mark_rare(marks, &self.rare[above_half], partners);
            }
        }
    }

    /// The least value that no option of `heap` has.
    fn mex(&mut self, heap: usize) -> usize {
        for taking in self.takings.iter().filter(|taking| taking.taken <= heap) {
            taking.others.for_pieces((heap - taking.taken) as u32, |pieces| {
                let value = pieces.iter().fold(0, |sum, &piece| sum ^ self.values[piece as usize]);
                self.stamps[usize::from(value)] = heap as u32;
            });
        }
        let has_new_split =
            |value| self.old_splits(heap).any(|(rest, new, _)| self.has_value(self.splits(rest, 0..new), value));
        let is_option = |value: usize| {
            self.stamps[value] == heap as u32
                || has_new_split(value)
                || self.has_unmarked_split(heap, value, usize::MAX)
        };
        let Ahead { marks, least_open } = &self.ahead[heap - self.block.first];
        let mut open = unmarked(marks, *least_open).chain(marks.len()..self.value_bound);
        open.find(|&value| !is_option(value)).unwrap_or(self.value_bound)
    }

    /// Takes the mask under which the fewest heaps so far are rare.
    fn choose_mask(&mut self) {
        let heaps = self.values.iter().copied().enumerate().skip(1);
        let mut counts = vec![0; 2 * self.value_bound];
        for (heap, value) in heaps.clone() {
            counts[self.with_parity(heap, value.into())] += 1;
        }
        let rare_minus_common = walsh_hadamard(counts);
        self.mask = (0..rare_minus_common.len()).min_by_key(|&mask| rare_minus_common[mask]).unwrap_or(0);
        self.rare = heaps
            .filter(|&(heap, value)| self.is_rare(heap, value.into()))
            .map(|(heap, value)| RareHeap { size: heap as u32, value })
            .collect();
    }
}

/// The values from `first` that have no mark.
#[inline]
fn unmarked(marks: &[bool], first: usize) -> impl Iterator<Item = usize> {
    // Most have one, so they are passed over a word at a time.
    let groups = (first..).step_by(8).zip(marks[first..].chunks(8)).filter(|(_, group)| *group != [true; 8]);
    groups.flat_map(|(first, group)| (first..).zip(group).filter(|(_, mark)| !**mark).map(|(value, _)| value))
}

/// From a count for each value, gives for every mask at once the count of the values with even
/// parity under it, minus that of the others.
fn walsh_hadamard(mut counts: Vec<i64>) -> Vec<i64> {
    for bit in 0..counts.len().ilog2() {
        for block in counts.chunks_mut(2 << bit) {
            let (low, high) = block.split_at_mut(1 << bit);
            for (low, high) in low.iter_mut().zip(high) {
                (*low, *high) = (*low + *high, *low - *high);
            }
        }
    }
    counts
}

/// Marks the value of each split with one of the `rare` heaps. `partners[size]` is the value of the
/// heap beside one of that size. All of a group is read before any of it is marked, so that the
/// reads need not wait for the writes.
#[inline(never)]
fn mark_rare(marks: &mut Marks, rare: &[RareHeap], partners: &[u16]) {
    let split_value = |heap: RareHeap| usize::from(heap.value ^ partners[heap.size as usize]);
    let (groups, rest) = rare.as_chunks::<8>();
    for group in groups {
        for value in group.map(split_value) {
            marks[value] = true;
        }
    }
    for &heap in rest {
        marks[split_value(heap)] = true;
    }
}
