//! The nodes that are still needed, and the numbers that they get once the others are gone.
//!
//! A node's parts nearly always have lower numbers than it has. So one sweep downwards finds all that the roots
//! reach, with a few steps back. Survivors then move down in order, each to the count of those before it.

use super::store::{CONSTANTS, Parts, Store};
use crate::tables::folded::Id;

pub(super) struct Survivors {
    /// A bit for each node.
    marks: Vec<u64>,
    /// The survivors before each word of the marks.
    before: Vec<Id>,
}

impl Survivors {
    pub fn new(store: &Store, roots: impl Iterator<Item = Id>) -> Self {
        let mut this = Self { marks: vec![0; store.len().div_ceil(64)], before: vec![0] };
        (0..CONSTANTS as Id).chain(roots).for_each(|root| this.mark(root));
        let mut passed = Vec::new();
        for swept in (0..store.len() as Id).rev() {
            let mut next = this.contains(swept).then_some(swept);
            while let Some(node) = next {
                let Parts { without, with } = store.parts(node);
                for part in [without, with] {
                    if part > swept && !this.contains(part) {
                        passed.push(part);
                    }
                    this.mark(part);
                }
                next = passed.pop();
            }
        }
        let mut count = 0;
        for word in &this.marks {
            count += word.count_ones();
            this.before.push(count);
        }
        this
    }

    #[inline]
    fn mark(&mut self, node: Id) {
        self.marks[node as usize / 64] |= 1 << (node % 64);
    }

    #[inline]
    fn contains(&self, node: Id) -> bool {
        crate::sets::kernels::bit(&self.marks, node as usize)
    }

    /// Their number, constants included.
    pub fn len(&self) -> usize {
        self.before[self.marks.len()] as usize
    }

    /// Their old numbers, in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = Id> + '_ {
        (0..64 * self.marks.len() as Id).filter(|&node| self.contains(node))
    }

    #[inline]
    pub fn renumber(&self, node: Id) -> Id {
        let word = node as usize / 64;
        self.before[word] + (self.marks[word] & !(!0 << (node % 64))).count_ones()
    }

    #[inline]
    pub fn renumber_parts(&self, parts: Parts) -> Parts {
        Parts { without: self.renumber(parts.without), with: self.renumber(parts.with) }
    }
}
