//! Large zeroed buffers, whose allocation can fail without ending the process.

#![allow(unsafe_code)]

use std::ops::{Deref, DerefMut, Range};

use std::ptr::NonNull;
use std::sync::atomic::{AtomicU64, Ordering};

use memmap2::MmapMut;

use crate::support::error::{Error, Result, Setting};
use crate::support::text::size;

/// Zeroed words. Large buffers ask for huge pages, which spare most page faults and TLB misses,
/// and go back to the system as soon as they are dropped.
#[derive(Debug)]
pub(crate) enum Words {
    Small(Vec<u64>),
    Large(MmapMut),
}

impl Words {
    pub fn zeroed(words: usize) -> Result<Self> {
        if words < 1 << 17 {
            return Ok(Self::Small(vec![0; words]));
        }
        let map = MmapMut::map_anon(words * 8).map_err(|cause| {
            let bytes = size(words as u64 * 8);
            Error::exhausted(format!("cannot allocate {bytes}: {cause}"))
                .set("set a lower limit", Setting::Memory(None))
        })?;
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Self::Large(map))
    }

    /// Gives back the memory of whole pages of words that will not be read again.
    #[cfg_attr(not(unix), allow(unused_variables, reason = "there it keeps the memory"))]
    pub fn discard(&mut self, words: Range<usize>) {
        #[cfg(unix)]
        if let Self::Large(map) = self {
            assert!(8 * words.end <= map.len());
            // SAFETY: the range is within the map. The pages may turn to zeros, but nothing borrows them.
            let _ = unsafe {
                map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, 8 * words.start, 8 * words.len())
            };
        }
    }
}

impl Deref for Words {
    type Target = [u64];

    #[inline]
    fn deref(&self) -> &[u64] {
        match self {
            Self::Small(words) => words,
            Self::Large(map) => bytemuck::cast_slice(map),
        }
    }
}

impl DerefMut for Words {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u64] {
        match self {
            Self::Small(words) => words,
            Self::Large(map) => bytemuck::cast_slice_mut(map),
        }
    }
}

/// Zeroed words that threads read and write at once.
pub(crate) struct SharedWords {
    /// Into the memory of the owner, which does not move with it. That spares each access a look at its kind.
    words: NonNull<[AtomicU64]>,
    _owner: Words,
}

// SAFETY: it owns its words, and gives them out only as atomics.
unsafe impl Send for SharedWords {}
// SAFETY: the same.
unsafe impl Sync for SharedWords {}

impl SharedWords {
    pub fn zeroed(words: usize) -> Result<Self> {
        Words::zeroed(words).map(Self::new)
    }

    fn new(mut owner: Words) -> Self {
        const { assert!(align_of::<AtomicU64>() == align_of::<u64>()) };
        let len = owner.len();
        let start = NonNull::from(&mut *owner).cast::<AtomicU64>();
        Self { words: NonNull::slice_from_raw_parts(start, len), _owner: owner }
    }

    /// Changes the length. The first `kept` words stay, and the others are zero.
    pub fn resize(&mut self, words: usize, kept: usize) -> Result<()> {
        let mut resized = Words::zeroed(words)?;
        resized[..kept].iter_mut().zip(self.iter()).for_each(|(new, old)| *new = old.load(Ordering::Relaxed));
        *self = Self::new(resized);
        Ok(())
    }
}

impl Default for SharedWords {
    fn default() -> Self {
        Self::new(Words::Small(Vec::new()))
    }
}

impl Deref for SharedWords {
    type Target = [AtomicU64];

    #[inline(always)]
    fn deref(&self) -> &[AtomicU64] {
        // SAFETY: an atomic has the layout of its word. The owner lives as long as this does, and is never touched.
        unsafe { self.words.as_ref() }
    }
}
