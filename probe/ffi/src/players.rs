//! Who is where. Each hook takes a numeric id, and has a twin for a text id.

use std::ffi::c_char;

use crate::boundary::{array, maplens_map, maplens_probe, text, with_probe};

/// A player arrived. That ends their stay on any other map of this server.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_enter(map: maplens_map, player: i64) {
    map.with(|map| map.enter(player));
}

/// maplens_enter, for a text id. 42 and "42" are the same player.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_enter_text(map: maplens_map, player: *const c_char) {
    // SAFETY: the header's contract.
    if let Some(player) = unsafe { text(player) } {
        map.with(|map| map.enter(player));
    }
}

/// A player left. Harmless if they are not here.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_leave(map: maplens_map, player: i64) {
    map.with(|map| map.leave(player));
}

/// maplens_leave, for a text id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_leave_text(map: maplens_map, player: *const c_char) {
    // SAFETY: the header's contract.
    if let Some(player) = unsafe { text(player) } {
        map.with(|map| map.leave(player));
    }
}

/// A player is away or vending, or is back. Leaving the map clears the mark.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_set_idle(probe: Option<&maplens_probe>, player: i64, idle: bool) {
    with_probe(probe, |probe| if idle { probe.idle(player) } else { probe.active(player) });
}

/// maplens_set_idle, for a text id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_set_idle_text(
    probe: Option<&maplens_probe>,
    player: *const c_char,
    idle: bool,
) {
    // SAFETY: the header's contract.
    if let Some(player) = unsafe { text(player) } {
        with_probe(probe, |probe| if idle { probe.idle(player) } else { probe.active(player) });
    }
}

/// An ignored player, a game master say, keeps a map occupied and counts for nothing else.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_set_ignored(probe: Option<&maplens_probe>, player: i64, ignored: bool) {
    with_probe(probe, |probe| if ignored { probe.ignore(player) } else { probe.unignore(player) });
}

/// maplens_set_ignored, for a text id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_set_ignored_text(
    probe: Option<&maplens_probe>,
    player: *const c_char,
    ignored: bool,
) {
    // SAFETY: the header's contract.
    if let Some(player) = unsafe { text(player) } {
        with_probe(
            probe,
            |probe| if ignored { probe.ignore(player) } else { probe.unignore(player) },
        );
    }
}

/// Exactly these players are here now: the missing enter, and the others leave.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_reconcile(map: maplens_map, players: *const i64, count: usize) {
    // SAFETY: the header's contract.
    if let Some(players) = unsafe { array(players, count) } {
        map.with(|map| map.reconcile(players));
    }
}

/// maplens_reconcile, for text ids. One bad id makes the whole call do nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_reconcile_text(
    map: maplens_map,
    players: *const *const c_char,
    count: usize,
) {
    // SAFETY: the header's contract.
    let Some(players) = (unsafe { array(players, count) }) else { return };
    // SAFETY: the header's contract.
    let players = players.iter().map(|&player| unsafe { text(player) });
    if players.clone().all(|player| player.is_some()) {
        map.with(|map| map.reconcile(players.map(Option::unwrap_or_default)));
    }
}
