//! Turns what C passes into safe values, and keeps panics on this side.

use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use ::maplens_probe::{Map, Probe, raw};

/// A running probe. Its memory is never freed, so that a late call stays harmless.
pub struct maplens_probe(pub(crate) Probe);

/// A registered map, passed by value. Its fields are private. All zeros is a no-op.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct maplens_map {
    pub(crate) cell: *const c_void,
    pub(crate) id: u64,
}

/// Gives the default if `call` panics.
#[inline(always)]
pub(crate) fn guarded<T: Default>(call: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_default()
}

impl Default for maplens_map {
    fn default() -> Self {
        Self { cell: std::ptr::null(), id: 0 }
    }
}

impl maplens_map {
    #[inline(always)]
    pub(crate) fn with<T: Default>(self, call: impl FnOnce(&Map) -> T) -> T {
        // SAFETY: only `maplens_register` fills in a handle, and no probe is ever freed.
        let map = unsafe { raw::borrow_map(self.cell, self.id) };
        guarded(|| call(&map))
    }
}

/// Gives the default for a null probe.
#[inline(always)]
pub(crate) fn with_probe<T: Default>(
    probe: Option<&maplens_probe>,
    call: impl FnOnce(&Probe) -> T,
) -> T {
    probe.map(|probe| guarded(|| call(&probe.0))).unwrap_or_default()
}

/// `None` for a null pointer, or for bytes that are not UTF-8.
///
/// # Safety
/// A pointer that is not null leads to a NUL-terminated string that outlives the result.
pub(crate) unsafe fn text<'a>(pointer: *const c_char) -> Option<&'a str> {
    // SAFETY: as the caller promises.
    str::from_utf8(unsafe { bytes(pointer) }?).ok()
}

/// `None` for a null pointer.
///
/// # Safety
/// As for [`text`].
pub(crate) unsafe fn bytes<'a>(pointer: *const c_char) -> Option<&'a [u8]> {
    // SAFETY: as the caller promises.
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_bytes())
}

/// `None` for a null pointer to more than nothing.
///
/// # Safety
/// A pointer that is not null leads to `count` values that outlive the result.
pub(crate) unsafe fn array<'a, T>(pointer: *const T, count: usize) -> Option<&'a [T]> {
    if count == 0 {
        return Some(&[]);
    }
    // SAFETY: as the caller promises.
    (!pointer.is_null()).then(|| unsafe { std::slice::from_raw_parts(pointer, count) })
}

/// Writes as many whole characters as fit, and a NUL.
///
/// # Safety
/// A pointer that is not null leads to `size` writable bytes.
pub(crate) unsafe fn write_text(message: &str, buffer: *mut c_char, size: usize) {
    if !buffer.is_null() && size > 0 {
        let len = message.floor_char_boundary(size - 1);
        // SAFETY: `len` is less than `size`.
        unsafe {
            buffer.copy_from(message.as_ptr().cast(), len);
            buffer.add(len).write(0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_stops_at_the_boundary() {
        assert_eq!(maplens_map::default().with(|_| -> u64 { panic!("a fault") }), 0);
        let probe = maplens_probe(Probe::noop());
        assert_eq!(with_probe(Some(&probe), |_| -> u64 { panic!("a fault") }), 0);
    }

    #[test]
    fn a_message_is_cut_between_characters() {
        let mut buffer = [b'x'; 6];
        // SAFETY: the buffer has more than five bytes.
        unsafe { write_text("龍骨", buffer.as_mut_ptr().cast(), 5) };
        assert_eq!(buffer, "龍\0xx".as_bytes());
    }
}
