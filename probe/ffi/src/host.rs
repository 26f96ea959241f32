//! What a server can do with its maps.

use std::ffi::c_char;
use std::time::Duration;

use ::maplens_probe::{Host, Step, Steps};

use crate::boundary::{maplens_probe, text, with_probe};

/// A step: a map's mobs are removed, while it stays loaded.
pub const MAPLENS_STEP_EVICT: u32 = 1;
/// A step: a map is unloaded.
pub const MAPLENS_STEP_UNLOAD: u32 = 2;
/// A step: the server is restarted.
pub const MAPLENS_STEP_RESTART: u32 = 4;
/// A step: a map is moved to another server or loop.
pub const MAPLENS_STEP_MOVE: u32 = 8;
/// Declares that there are no such steps. Zero declares nothing.
pub const MAPLENS_STEP_NONE: u32 = 0x8000_0000;

fn steps(flags: u32) -> Option<Steps> {
    let all = [
        (MAPLENS_STEP_EVICT, Step::Evict),
        (MAPLENS_STEP_UNLOAD, Step::Unload),
        (MAPLENS_STEP_RESTART, Step::Restart),
        (MAPLENS_STEP_MOVE, Step::Move),
    ];
    let given = all.into_iter().filter(|(flag, _)| flags & flag != 0);
    let steps: Steps = given.map(|(_, step)| step).collect();
    (steps != Steps::default() || flags & MAPLENS_STEP_NONE != 0).then_some(steps)
}

/// Says what this server can do, so that it is advised nothing else. `preset` is "hercules",
/// "rathena", "athena-net" or null; with any other, no keeper starts. `can` and
/// `boss_timers_survive` are MAPLENS_STEP_ flags. Where they are zero, the preset's hold.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_declare_host(
    probe: Option<&maplens_probe>,
    preset: *const c_char,
    can: u32,
    boss_timers_survive: u32,
) {
    let mut host = Host::new();
    // SAFETY: the header's contract.
    host.preset = unsafe { text(preset) }.map(str::to_owned);
    host.can = steps(can);
    host.boss_timers_survive = steps(boss_timers_survive);
    with_probe(probe, |probe| {
        host.timeouts = probe.declared_host().timeouts;
        probe.declare_host(host);
    });
}

/// Says how long this server keeps an empty map's mobs, and the map, when it has no advice. A
/// negative time, such as MAPLENS_NEVER, is never. Advice is compared with this rule, and a keeper
/// follows it wherever it has no other. Call it again when the setting changes.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_declare_timeouts(
    probe: Option<&maplens_probe>,
    evict_mobs_after_ms: i64,
    unload_after_ms: i64,
) {
    let after = |millis: i64| u64::try_from(millis).ok().map(Duration::from_millis);
    with_probe(probe, |probe| {
        let host = probe.declared_host();
        probe.declare_host(host.timeouts(after(evict_mobs_after_ms), after(unload_after_ms)));
    });
}
