//! One thread of the solver, and the batches in which it makes its calls.
//!
//! A call spends nearly all its time waiting for memory: for its entry in the cache, its operands' parts, and
//! its result's slot in the unique table. So an operation recurses on a **batch** of calls. It asks for what
//! all of them need before it reads any, and then the waits overlap:
//!
//! 1. Each call that has no plain answer is [asked](Worker::ask) of the cache.
//! 2. The batch is [sifted](Worker::sift). The calls that are left are its **misses**.
//! 3. The calls for the parts of all the misses are the next batch, or the next few.
//! 4. Each miss is [answered](Worker::answer) from those, and the batch is [closed](Worker::close).
//!
//! A recursion may be a million deep. So the batches lie in vectors, which keeps the frames of its calls small.

use std::ops::Range;

use super::cache::Key;
use super::store::{Claim, Parts};
use super::workspace::Workspace;
use crate::support::control::Stop;
use crate::tables::folded::Id;

/// The most calls in a batch. More gain nothing, and are likelier to repeat a call that is still open.
const BATCH: usize = 64;
const STEPS_BETWEEN_CHECKS: usize = 1 << 12;
const RECENT: usize = 16 * BATCH;

#[derive(Clone, Copy)]
pub(super) struct Call {
    pub first: u32,
    pub second: u32,
    pub result: Id,
}

/// A call that is looked for in the cache, or was not found there.
#[derive(Clone, Copy)]
pub(super) struct Miss {
    key: Key,
    /// Its place among the calls.
    pub call: u32,
}

/// The calls that one miss of a gather has made, in this order.
#[derive(Clone, Copy)]
pub(super) struct Split {
    pub first_call: u32,
    /// Those whose union is the part with no heap k.
    pub terms: u32,
    /// Whether one more gives the part with a heap k. If not, the result has no room for such a heap.
    pub has_with: bool,
}

/// The heights of the stacks at the start of a batch.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub calls: usize,
    misses: usize,
    twins: usize,
}

pub(super) struct Worker<'a> {
    pub shared: &'a Workspace<'a>,
    pub calls: Vec<Call>,
    pub misses: Vec<Miss>,
    pub splits: Vec<Split>,
    /// Calls that repeat a miss of their batch: the place of each, and that of the miss's call.
    twins: Vec<(u32, u32)>,
    /// By a few bits of its key, the place of the latest miss. That finds nearly all twins.
    recent: Box<[u32; RECENT]>,
    claim: Claim,
    steps: usize,
    /// The largest heap of the positions in hand.
    pub largest_heap: u32,
}

/// Some calls, cut into batches of about one size.
#[inline]
pub(super) fn batches(calls: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let size = if calls.len() <= BATCH { BATCH } else { calls.len().div_ceil(calls.len().div_ceil(BATCH)) };
    let from = move |start: usize| (start < calls.end).then(|| start..calls.end.min(start + size));
    std::iter::successors(from(calls.start), move |last| from(last.end))
}

impl<'a> Worker<'a> {
    /// After an error it must not be used again.
    pub fn new(shared: &'a Workspace<'a>) -> Self {
        Self {
            shared,
            calls: Vec::new(),
            misses: Vec::new(),
            splits: Vec::new(),
            twins: Vec::new(),
            recent: Box::new([0; RECENT]),
            claim: Claim::default(),
            steps: 0,
            largest_heap: 0,
        }
    }

    #[inline(always)]
    pub fn parts(&self, node: Id) -> Parts {
        self.shared.store.parts(node)
    }

    #[inline(always)]
    pub fn node(&mut self, without: Id, with: Id) -> Result<Id, Stop> {
        self.shared.store.node(Parts { without, with }, &mut self.claim)
    }

    /// Counts calls that are worked out, and now and then lets the workspace stop the work.
    #[inline(always)]
    pub fn count(&mut self, steps: usize) -> Result<(), Stop> {
        self.steps += steps;
        if self.steps < STEPS_BETWEEN_CHECKS { Ok(()) } else { self.shared.check(std::mem::take(&mut self.steps)) }
    }

    #[inline(always)]
    pub fn push(&mut self, first: u32, second: u32) {
        self.calls.push(Call { first, second, result: 0 });
    }

    #[inline(always)]
    pub fn frame(&self) -> Frame {
        Frame { calls: self.calls.len(), misses: self.misses.len(), twins: self.twins.len() }
    }

    #[inline(always)]
    pub fn ask(&mut self, call: usize, key: Key) {
        self.shared.cache.prefetch(key);
        self.misses.push(Miss { key, call: call as u32 });
    }

    /// Answers what the cache knows of the calls that were asked. Gives the places of the misses.
    #[inline(always)]
    pub fn sift(&mut self, frame: Frame) -> Result<Range<usize>, Stop> {
        let mut end = frame.misses;
        for place in frame.misses..self.misses.len() {
            let asked = self.misses[place];
            if let Some(result) = self.shared.cache.get(asked.key) {
                self.calls[asked.call as usize].result = result;
                continue;
            }
            let recent = &mut self.recent[asked.key.bucket as usize % RECENT];
            let latest = *recent as usize;
            if (frame.misses..end).contains(&latest) && self.misses[latest].key == asked.key {
                self.twins.push((asked.call, self.misses[latest].call));
                continue;
            }
            *recent = end as u32;
            self.misses[end] = asked;
            end += 1;
        }
        self.misses.truncate(end);
        self.count(end - frame.misses)?;
        Ok(frame.misses..end)
    }

    #[inline(always)]
    pub fn answer(&mut self, miss: Miss, result: Id) {
        self.calls[miss.call as usize].result = result;
        self.shared.cache.insert(miss.key, result);
    }

    #[inline(always)]
    pub fn close(&mut self, frame: Frame) {
        for &(twin, original) in &self.twins[frame.twins..] {
            self.calls[twin as usize].result = self.calls[original as usize].result;
        }
        self.calls.truncate(frame.calls);
        self.misses.truncate(frame.misses);
        self.twins.truncate(frame.twins);
    }
}
