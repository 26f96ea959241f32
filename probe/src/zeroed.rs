//! Large arrays of atomic words that take memory only where they are written.

use std::ops::Deref;

use crate::sync::AtomicU64;

/// `LEN` words that start as zero.
///
/// They come straight from the system, which finds a page for them when one is first written. An
/// allocator would clear them all at once. So a hook can have all the room that it may ever need
/// without allocating, and a host pays only for the part that it uses.
pub(crate) struct ZeroedWords<const LEN: usize> {
    #[cfg(not(all(test, maplens_loom)))]
    pages: memmap2::MmapRaw,
    #[cfg(all(test, maplens_loom))]
    words: [AtomicU64; LEN],
}

#[cfg(not(all(test, maplens_loom)))]
impl<const LEN: usize> ZeroedWords<LEN> {
    pub fn new() -> Self {
        let layout = std::alloc::Layout::new::<[AtomicU64; LEN]>();
        let Ok(pages) = memmap2::MmapMut::map_anon(layout.size()) else {
            std::alloc::handle_alloc_error(layout)
        };
        // With huge pages, one write would bring in 2 MiB. A kernel without them refuses this.
        #[cfg(target_os = "linux")]
        let _ = pages.advise(memmap2::Advice::NoHugePage);
        Self { pages: pages.into() }
    }
}

#[cfg(all(test, maplens_loom))]
impl<const LEN: usize> ZeroedWords<LEN> {
    pub fn new() -> Self {
        Self { words: std::array::from_fn(|_| AtomicU64::new(0)) }
    }
}

impl<const LEN: usize> Deref for ZeroedWords<LEN> {
    type Target = [AtomicU64; LEN];

    #[cfg(not(all(test, maplens_loom)))]
    #[allow(unsafe_code, reason = "the system gives bytes, not words")]
    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        // SAFETY: the mapping has this size, starts on a page, and lives as long as `self`. Zeros
        // are valid atomics, and nothing reaches the bytes in any other way.
        unsafe { &*self.pages.as_mut_ptr().cast() }
    }

    #[cfg(all(test, maplens_loom))]
    fn deref(&self) -> &Self::Target {
        &self.words
    }
}
