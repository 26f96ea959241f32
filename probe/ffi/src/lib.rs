//! The C interface of the maplens probe. `include/maplens.h` is made from it.

#![deny(missing_docs)]
#![allow(unsafe_code, reason = "C passes raw pointers")]
#![allow(non_camel_case_types, reason = "the types are named as C spells them")]
#![allow(clippy::missing_safety_doc, reason = "the header's opening states one contract for all")]

mod activities;
mod bosses;
mod boundary;
mod costs;
mod health;
mod host;
mod keeper;
mod lifecycle;
mod loops;
mod players;
mod probe;
mod recorder;
mod stalls;

/// For maplens_declare_timeouts: the server never takes this step by itself.
pub const MAPLENS_NEVER: i64 = -1;

/// The version of this interface. It changes only if older callers would break.
pub const MAPLENS_ABI_VERSION: u32 = 1;

/// The library's MAPLENS_ABI_VERSION. Start no probe unless it equals the header's.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_abi_version() -> u32 {
    MAPLENS_ABI_VERSION
}
