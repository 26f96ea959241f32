//! Starting and stopping, and registering maps.

use std::ffi::c_char;
use std::mem::{MaybeUninit, offset_of};
use std::sync::Mutex;
use std::time::Duration;

use ::maplens_probe::{Config, MapOptions, Probe, raw};

use crate::boundary::{guarded, maplens_map, maplens_probe, text, with_probe, write_text};

/// For maplens_config.flags: this process, a gateway say, sees traffic but not who is where.
pub const MAPLENS_CONFIG_NO_PRESENCE: u32 = 1;
/// For maplens_config.flags: each map has a process that ends when its players have gone. A map
/// without one then counts as unloaded and empty.
pub const MAPLENS_CONFIG_PROCESS_PER_MAP: u32 = 2;
/// For maplens_register: the name is a template's, and this is one more copy of it.
pub const MAPLENS_MAP_INSTANCE: u32 = 1;
/// For maplens_register: a boss lives here.
pub const MAPLENS_MAP_BOSS: u32 = 2;

/// A probe's settings. Zero or null asks for the default; the first three have none.
#[repr(C)]
pub struct maplens_config {
    /// sizeof(maplens_config), so that later versions can add fields.
    pub size: usize,
    /// The spool folder. It is made if need be, and several processes may share it.
    pub spool: *const c_char,
    /// This process's name, the same across restarts.
    pub server: *const c_char,
    /// The world. By default the collector decides.
    pub world: *const c_char,
    /// The secret under which player ids are hashed: the same for all of a world's servers.
    pub player_key: *const c_char,
    /// The size cap of the whole spool folder. Default: 2 GiB.
    pub max_spool_bytes: u64,
    /// Default: 10,000.
    pub flush_interval_ms: u32,
    /// The most maps registered at once. Default: 20,000.
    pub max_maps: u32,
    /// How many events can wait for the drain. Default: 65,536.
    pub queue_capacity: u32,
    /// MAPLENS_CONFIG_ flags.
    pub flags: u32,
    /// How long a round must take to be a stall. Default: 250, or twice its loop's budget if that
    /// is more.
    pub stall_after_ms: u64,
}

/// Every probe started, so that a leak checker sees them as kept and not as lost.
/// cbindgen:ignore
static STARTED: Mutex<Vec<&'static maplens_probe>> = Mutex::new(Vec::new());

/// # Safety
/// The config is null or valid for its stated size, and so are its texts.
unsafe fn read_config(given: *const maplens_config) -> Result<Config, String> {
    // SAFETY: every version of the struct starts with its size.
    let size = unsafe { given.cast::<usize>().as_ref() }.ok_or("the config is null")?;
    if *size < offset_of!(maplens_config, stall_after_ms) {
        return Err("set the config's size to sizeof(maplens_config)".into());
    }
    // A host that was built with a shorter struct gets the defaults of the fields that it lacks.
    let mut whole = MaybeUninit::<maplens_config>::zeroed();
    let known_size = size_of::<maplens_config>().min(*size);
    // SAFETY: both have that many bytes, and zero is a valid value of every field.
    let given = unsafe {
        whole.as_mut_ptr().cast::<u8>().copy_from(given.cast(), known_size);
        whole.assume_init()
    };
    let field = |pointer: *const c_char, name: &str| {
        // SAFETY: as the caller promises.
        unsafe { text(pointer) }.ok_or_else(|| format!("the config's {name} is null or not UTF-8"))
    };
    let mut config = Config::new(field(given.spool, "spool")?, field(given.server, "server")?)
        .owns_presence(given.flags & MAPLENS_CONFIG_NO_PRESENCE == 0)
        .process_per_map(given.flags & MAPLENS_CONFIG_PROCESS_PER_MAP != 0);
    if !given.world.is_null() {
        config = config.world(field(given.world, "world")?);
    }
    if !given.player_key.is_null() {
        config = config.player_key(field(given.player_key, "player_key")?);
    }
    if given.max_spool_bytes > 0 {
        config = config.max_spool_bytes(given.max_spool_bytes);
    }
    if given.flush_interval_ms > 0 {
        config = config.flush_interval(Duration::from_millis(given.flush_interval_ms.into()));
    }
    if given.max_maps > 0 {
        config = config.max_maps(given.max_maps as usize);
    }
    if given.queue_capacity > 0 {
        config = config.queue_capacity(given.queue_capacity as usize);
    }
    if given.stall_after_ms > 0 {
        config = config.stall_after(Duration::from_millis(given.stall_after_ms));
    }
    Ok(config)
}

/// Starts recording. On failure it gives null, which serves as a probe that records nothing, and
/// puts the reason in `error`, which may be null. Trouble with the disk shows in maplens_health.
/// The first call in a process may spend up to 200 ms calibrating the processor's clock.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_start(
    config: *const maplens_config,
    error: *mut c_char,
    error_size: usize,
) -> *mut maplens_probe {
    let start = || {
        // SAFETY: the header's contract.
        let config = unsafe { read_config(config) }?;
        Probe::start(config).map_err(|error| error.to_string())
    };
    let result = guarded(|| Some(start())).unwrap_or_else(|| Err("an internal fault".into()));
    // SAFETY: the header's contract.
    unsafe { write_text(result.as_ref().err().map_or("", String::as_str), error, error_size) };
    let Ok(probe) = result else { return std::ptr::null_mut() };
    let probe = &*Box::leak(Box::new(maplens_probe(probe)));
    if let Ok(mut started) = STARTED.lock() {
        started.push(probe);
    }
    std::ptr::from_ref(probe).cast_mut()
}

/// Writes all that happened before this millisecond. Waits for the disk, for 5 s at most.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_flush(probe: Option<&maplens_probe>) {
    with_probe(probe, Probe::flush);
}

/// Writes all that is left and stops. Waits for the disk, for 5 s at most.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_shutdown(probe: Option<&maplens_probe>) {
    with_probe(probe, Probe::shutdown);
}

/// Names the build or the content in force from now on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_set_content_version(
    probe: Option<&maplens_probe>,
    version: *const c_char,
) {
    // SAFETY: the header's contract.
    if let Some(version) = unsafe { text(version) } {
        with_probe(probe, |probe| probe.set_content_version(version));
    }
}

/// Registers a map, with MAPLENS_MAP_ flags. While a normal map is live, its name gives the same
/// map. A bad name, or one map too many, gives a no-op handle and is counted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_register(
    probe: Option<&maplens_probe>,
    name: *const c_char,
    flags: u32,
) -> maplens_map {
    // SAFETY: the header's contract.
    let name = unsafe { text(name) }.unwrap_or_default();
    let has = |flag| flags & flag != 0;
    let options = MapOptions::new().instance(has(MAPLENS_MAP_INSTANCE)).boss(has(MAPLENS_MAP_BOSS));
    with_probe(probe, |probe| {
        let (cell, id) = raw::map_parts(&probe.register_with(name, options));
        maplens_map { cell, id }
    })
}

/// False for a no-op handle, and once the map is released.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_is_live(map: maplens_map) -> bool {
    map.with(|map| map.is_live())
}

/// Gives a map back, as when an instance closes. Anyone still on it leaves, and every copy of its
/// handle becomes a no-op.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_release(map: maplens_map) {
    map.with(|map| map.release());
}
