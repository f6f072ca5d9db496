//! All that the solver's threads share, and the memory that it may take.
//!
//! One **capacity** bounds the numbers of the nodes and of the solutions, and sizes the tables. A thread that
//! finds no room fails with [`Stop::Memory`], and then so do the others. Their owner makes room, and starts
//! them again.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::cache::Cache;
use super::means::Means;
use super::options::Options;
use super::solutions::Solutions;
use super::store::{CLAIM, Store};
use super::survivors::Survivors;
use crate::games::Game;
use crate::sets::index::Index;
use crate::support::control::{Apart, Stop};

/// The memory for each unit of the capacity, apart from the solutions.
const UNIT_BYTES: u64 = Store::NODE_BYTES + Cache::BUCKET_BYTES;
/// Some games make few nodes and much work. Their cache grows once it has been written over so many times,
/// up to this capacity.
const CROWDED_AFTER: usize = 8;
const ROOMY_CAPACITY: usize = 1 << 20;
/// Collecting goes on while the solutions grow by at least one part in so many each time.
const LEAST_GROWTH: usize = 16;

pub(super) struct Workspace<'a> {
    pub store: Store,
    pub cache: Cache,
    pub solutions: Solutions,
    pub options: Options,
    pub started: Instant,
    /// When to stop with [`Stop::Time`].
    pub pause_at: Option<Instant>,
    /// The deepest recursion.
    pub depth: u32,
    means: Means<'a>,
    /// The calls that have been worked out at this capacity.
    steps: Apart<AtomicUsize>,
    solutions_at_collection: usize,
}

/// The deepest recursion within these bounds: a gather inside a solve, and a union inside that.
pub(super) fn depth(index: &Index) -> u32 {
    2 * (index.total() + index.max_heap())
}

impl<'a> Workspace<'a> {
    /// [`Workspace::open`] must follow.
    pub fn new(game: &Game, index: &Index, means: Means<'a>) -> Result<Self, Stop> {
        let watch = |bytes| if bytes > means.memory { Err(Stop::Memory) } else { (means.watcher)(0, bytes) };
        Ok(Self {
            options: Options::new(game, index.max_heap(), watch)?,
            store: Store::new()?,
            cache: Cache::default(),
            solutions: Solutions::default(),
            started: Instant::now(),
            pause_at: None,
            depth: depth(index),
            means,
            steps: Apart::default(),
            solutions_at_collection: 0,
        })
    }

    /// Makes it ready for a run to `total`, with any work that has been put back from a checkpoint.
    pub fn open(&mut self, total: u32) -> Result<(), Stop> {
        let needed = self.store.len().max(self.solutions.len() + 2 * (total as usize + 1));
        self.resize_to_fit((2 * needed).max(Store::LEAST_CAPACITY), needed)?;
        self.solutions.reach(total)
    }

    /// Frees all but the nodes.
    pub fn into_store(self) -> Store {
        self.store
    }

    /// The limit, in bytes.
    pub fn memory(&self) -> u64 {
        self.means.memory
    }

    /// A small store would be all claims, and its work is over before a thread could start.
    pub fn threads(&self) -> usize {
        self.means.threads.min(self.capacity() / (8 * CLAIM)).max(1)
    }

    fn capacity(&self) -> usize {
        self.store.capacity()
    }

    fn bytes(&self) -> u64 {
        let solutions = Solutions::BYTES_EACH * self.solutions.len() as u64;
        UNIT_BYTES * self.capacity() as u64 + solutions + self.options.bytes()
    }

    fn watch(&self) -> Result<(), Stop> {
        (self.means.watcher)(self.store.len() as u64, self.bytes())
    }

    /// Counts some steps of one thread, and says whether it may go on.
    #[cold]
    pub fn check(&self, steps: usize) -> Result<(), Stop> {
        let steps = self.steps.0.fetch_add(steps, Relaxed);
        let is_crowded = self.capacity() < ROOMY_CAPACITY && steps > CROWDED_AFTER * self.capacity();
        if self.bytes() > self.means.memory || (is_crowded && self.larger_capacity().is_some()) {
            return Err(Stop::Memory);
        }
        self.watch()?;
        if self.pause_at.is_some_and(|time| Instant::now() > time) { Err(Stop::Time) } else { Ok(()) }
    }

    /// Nodes and solutions need a capacity of at least this.
    fn used(&self) -> usize {
        self.store.len().max(self.solutions.len())
    }

    /// The most that fits the memory, if new solutions keep pace with new nodes.
    fn largest_capacity(&self) -> usize {
        let (used, solutions) = (self.used() as u64, self.solutions.len() as u64);
        let held = UNIT_BYTES * used + Solutions::BYTES_EACH * solutions + self.options.bytes();
        let unit_bytes = UNIT_BYTES + (Solutions::BYTES_EACH * solutions).div_ceil(used);
        let more = self.means.memory.saturating_sub(held) / unit_bytes;
        (used + more).min(Store::MAX_CAPACITY as u64) as usize
    }

    /// The old cache is held beside the new one for a moment. That fits only if each step gains a third.
    fn larger_capacity(&self) -> Option<usize> {
        let gains_a_third = |old: usize, new: usize| 3 * new >= 4 * old;
        let (doubled, largest) = (2 * self.capacity(), self.largest_capacity());
        let larger = if gains_a_third(doubled, largest) { doubled } else { largest };
        gains_a_third(self.capacity(), larger).then_some(larger)
    }

    /// Whether there was memory to grow.
    pub fn grow(&mut self) -> Result<bool, Stop> {
        self.larger_capacity().map_or(Ok(false), |capacity| self.resize(capacity).map(|()| true))
    }

    /// Frees every node that no solution needs. It fails if the last collection has led to too little.
    pub fn collect_garbage(&mut self) -> Result<(), Stop> {
        let before = std::mem::replace(&mut self.solutions_at_collection, self.solutions.len());
        if self.solutions.len() <= before + before / LEAST_GROWTH {
            return Err(Stop::Memory);
        }
        self.cache = Cache::default();
        let survivors = Survivors::new(&self.store, self.solutions.roots());
        self.solutions.renumber(|node| survivors.renumber(node));
        self.store.keep_only(survivors.iter(), |parts| survivors.renumber_parts(parts));
        drop(survivors);
        self.resize_to_fit(Store::MAX_CAPACITY, self.used())
    }

    /// Takes the capacity that is `wanted`, or all that fits, unless that leaves no room past what is `needed`.
    fn resize_to_fit(&mut self, wanted: usize, needed: usize) -> Result<(), Stop> {
        let capacity = wanted.min(self.largest_capacity());
        if capacity < needed + 2 * CLAIM { Err(Stop::Memory) } else { self.resize(capacity) }
    }

    /// The unique table goes first and comes back last, so that no more is held than at the end.
    fn resize(&mut self, capacity: usize) -> Result<(), Stop> {
        self.store.resize(capacity)?;
        self.solutions.resize(capacity)?;
        self.steps = Apart::default();
        let (nodes, bytes) = (self.store.len() as u64, self.bytes());
        let Means { threads, watcher, .. } = self.means;
        let old_cache = std::mem::replace(&mut self.cache, Cache::new(capacity)?);
        self.cache.take_over(&old_cache, threads, || watcher(nodes, bytes))?;
        drop(old_cache);
        self.store.index(threads, || watcher(nodes, bytes))
    }
}
