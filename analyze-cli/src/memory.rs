//! The allocator.

use mimalloc::sys::mi_option_purge_delay;

/// Days are decoded on one thread and freed on another, which the system's allocator does slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Long enough for one day's rows to reuse the last one's memory. The default is a second.
pub fn return_what_is_freed_soon() {
    mimalloc::option_set(mi_option_purge_delay, 3);
}

/// For a question that streams days and keeps little. Asking the system for the same memory again
/// would be a tenth of its work.
pub fn keep_what_is_freed_a_while() {
    mimalloc::option_set(mi_option_purge_delay, 200);
}

/// For a question of many large steps, whose memory would add up. It reads a third more slowly.
pub fn return_what_is_freed_at_once() {
    mimalloc::option_set(mi_option_purge_delay, 0);
}

/// With very many maps, every question is one of large steps.
pub fn suit_to_world(maps: u64) {
    if maps > 100_000 {
        return_what_is_freed_at_once();
    }
}
