//! The keeper's start and end, its tasks, and admitting players.

use std::ffi::c_char;
use std::mem::{MaybeUninit, offset_of};
use std::sync::Mutex;
use std::time::Duration;

use ::maplens_keeper::raw::{self, Outcome};
use ::maplens_keeper::{Action, Config, Keeper, Readiness, Residency, Task};

use crate::bosses::{HostStorage, maplens_boss_storage};
use crate::boundary::{guarded, maplens_map, maplens_probe, text, write_text};

/// For maplens_keeper_config.flags: hand out tasks. Without it, decisions are only recorded.
pub const MAPLENS_KEEPER_ACTIVE: u32 = 1;

/// For maplens_keeper_manage: the map is loaded, with its mobs.
pub const MAPLENS_STATE_LOADED: u32 = 0;
/// For maplens_keeper_manage: the map is loaded, without its mobs.
pub const MAPLENS_STATE_EVICTED: u32 = 1;
/// For maplens_keeper_manage: the map is not loaded.
pub const MAPLENS_STATE_UNLOADED: u32 = 2;

/// A task: load the map, with its mobs. A player is waiting.
pub const MAPLENS_ACTION_LOAD: u32 = 1;
/// A task: load the map, with its mobs, ahead of its players.
pub const MAPLENS_ACTION_PRELOAD: u32 = 2;
/// A task: remove the mobs, and leave the map loaded.
pub const MAPLENS_ACTION_EVICT: u32 = 3;
/// A task: bring back the mobs of a map that is loaded.
pub const MAPLENS_ACTION_RESPAWN: u32 = 4;
/// A task: unload the map, with any mobs.
pub const MAPLENS_ACTION_UNLOAD: u32 = 5;

/// For maplens_keeper_finish: it was carried out, which the probe then records.
pub const MAPLENS_TASK_DONE: u32 = 0;
/// For maplens_keeper_finish: the map is as it was. The keeper asks again in a minute.
pub const MAPLENS_TASK_REFUSED: u32 = 1;
/// For maplens_keeper_finish: it went wrong. An eviction or an unload then counts as done.
pub const MAPLENS_TASK_FAILED: u32 = 2;

/// From maplens_keeper_ensure_loaded: the keeper was not given this map, or it was released.
pub const MAPLENS_ENTRY_NOT_MANAGED: u32 = 0;
/// From maplens_keeper_ensure_loaded: let the player in.
pub const MAPLENS_ENTRY_READY: u32 = 1;
/// From maplens_keeper_ensure_loaded: the map has a task under way. Ask again later.
pub const MAPLENS_ENTRY_WAIT: u32 = 2;
/// From maplens_keeper_ensure_loaded: do the task that was filled in, and ask again.
pub const MAPLENS_ENTRY_LOAD: u32 = 3;

/// A running keeper. Its memory is never freed, so that a late call stays harmless.
pub struct maplens_keeper(Keeper);

/// A keeper's settings. Zero or null asks for the default; `size` and `state` have none. The world,
/// what the host can do and the host's own time-outs are those given to the probe.
#[repr(C)]
pub struct maplens_keeper_config {
    /// sizeof(maplens_keeper_config), so that later versions can add fields.
    pub size: usize,
    /// The policy file to watch. With none, nothing is ever due.
    pub policy: *const c_char,
    /// A folder for the last good policy and the boss journal. It is made if need be.
    pub state: *const c_char,
    /// Default: the local journal.
    pub boss_storage: *const maplens_boss_storage,
    /// A cap on loaded maps. Default: none, or the policy's.
    pub max_loaded: u32,
    /// The most players online at once. Default: 20,000.
    pub max_players: u32,
    /// After this long a load is given up, and the next player starts another. Default: 60,000.
    pub load_timeout_ms: u32,
    /// MAPLENS_KEEPER_ flags.
    pub flags: u32,
    /// The state folder that this server had before. Its boss deadlines are taken over.
    pub former_state: *const c_char,
}

/// A step for the host to take. Until maplens_keeper_finish, its map admits nobody.
#[repr(C)]
pub struct maplens_task {
    /// The map to do it to.
    pub map: maplens_map,
    /// As given to maplens_keeper_manage.
    pub tag: u64,
    /// Private.
    pub ticket: u64,
    /// A MAPLENS_ACTION_ value.
    pub action: u32,
}

/// The keeper's own figures.
#[repr(C)]
pub struct maplens_keeper_status {
    /// Maps given to maplens_keeper_manage and not released.
    pub managed_maps: u64,
    /// Those that are loaded, with or without their mobs.
    pub loaded_maps: u64,
    /// Boss kills that a crash now would forget.
    pub unsaved_kills: u64,
    /// The version of the policy in force, or empty if none is.
    pub policy_version: [c_char; 32],
    /// What is wrong and what the keeper does meanwhile, or empty.
    pub problem: [c_char; 512],
}

/// Every keeper started, so that a leak checker sees them as kept and not as lost.
/// cbindgen:ignore
static STARTED: Mutex<Vec<&'static maplens_keeper>> = Mutex::new(Vec::new());

/// Gives the default for a null keeper.
pub(crate) fn with_keeper<T: Default>(
    keeper: Option<&maplens_keeper>,
    call: impl FnOnce(&Keeper) -> T,
) -> T {
    keeper.map(|keeper| guarded(|| call(&keeper.0))).unwrap_or_default()
}

impl From<Task> for maplens_task {
    fn from(task: Task) -> Self {
        let (cell, id) = ::maplens_probe::raw::map_parts(task.map());
        let tag = task.tag();
        let action = match task.action() {
            Action::Load => MAPLENS_ACTION_LOAD,
            Action::Preload => MAPLENS_ACTION_PRELOAD,
            Action::Evict => MAPLENS_ACTION_EVICT,
            Action::Respawn => MAPLENS_ACTION_RESPAWN,
            Action::Unload => MAPLENS_ACTION_UNLOAD,
        };
        Self { map: maplens_map { cell, id }, tag, ticket: raw::into_ticket(task), action }
    }
}

/// # Safety
/// The config is null or valid for its stated size, and so is all that it points to.
unsafe fn read_config(given: *const maplens_keeper_config) -> Result<Config, &'static str> {
    // SAFETY: every version of the struct starts with its size.
    let size = unsafe { given.cast::<usize>().as_ref() }.copied().unwrap_or(0);
    if size < offset_of!(maplens_keeper_config, former_state) {
        return Err("give a config whose size is sizeof(maplens_keeper_config)");
    }
    let mut whole = MaybeUninit::<maplens_keeper_config>::zeroed();
    // SAFETY: the caller's struct has `size` bytes, and zero is valid for each field that it lacks.
    let given = unsafe {
        let known = size.min(size_of::<maplens_keeper_config>());
        given.cast::<u8>().copy_to_nonoverlapping(whole.as_mut_ptr().cast(), known);
        whole.assume_init()
    };
    // SAFETY: as the caller promises.
    let [policy, state, former_state] =
        [given.policy, given.state, given.former_state].map(|field| unsafe { text(field) });
    // SAFETY: as the caller promises.
    let storage = unsafe { given.boss_storage.as_ref() };
    let state = state.ok_or("the config's state is null or not UTF-8")?;
    let config = match policy {
        Some(policy) => Config::new(policy, state),
        None if given.policy.is_null() => Config::without_policy(state),
        None => return Err("the config's policy is not UTF-8"),
    };
    let mut config = config.active(given.flags & MAPLENS_KEEPER_ACTIVE != 0);
    if let Some(storage) = storage {
        config = config.boss_storage(HostStorage::new(storage)?);
    }
    if let Some(folder) = former_state {
        config = config.former_state(folder);
    }
    if given.max_loaded > 0 {
        config = config.max_loaded(given.max_loaded);
    }
    if given.max_players > 0 {
        config = config.max_players(given.max_players as usize);
    }
    if given.load_timeout_ms > 0 {
        config = config.load_timeout(Duration::from_millis(given.load_timeout_ms.into()));
    }
    Ok(config)
}

/// Reads the policy and the boss deadlines. Call it after maplens_declare_host, and before the
/// probe's first event. On failure it gives null, which serves as a keeper that manages nothing,
/// and puts the reason in `error`, which may be null. A bad policy file shows in the status.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_keeper_start(
    probe: Option<&maplens_probe>,
    config: *const maplens_keeper_config,
    error: *mut c_char,
    error_size: usize,
) -> *mut maplens_keeper {
    let start = || {
        let probe = probe.ok_or("the keeper needs a running probe")?;
        // SAFETY: the header's contract.
        let keeper = Keeper::start(&probe.0, unsafe { read_config(config) }?);
        keeper.map(maplens_keeper).map_err(|error| error.to_string())
    };
    let started = guarded(|| Some(start())).unwrap_or_else(|| Err("an internal fault".into()));
    let (keeper, reason) = match started {
        Ok(keeper) => (Some(&*Box::leak(Box::new(keeper))), String::new()),
        Err(reason) => (None, reason),
    };
    // SAFETY: the header's contract.
    unsafe { write_text(&reason, error, error_size) };
    STARTED.lock().iter_mut().for_each(|all| all.extend(keeper));
    keeper.map_or(std::ptr::null_mut(), |keeper| std::ptr::from_ref(keeper).cast_mut())
}

/// Puts a registered map under the keeper, in its present MAPLENS_STATE_. Its tasks carry `tag`.
/// False for an instance, a no-op handle or an unknown state.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_keeper_manage(
    keeper: Option<&maplens_keeper>,
    map: maplens_map,
    tag: u64,
    state: u32,
) -> bool {
    let state = match state {
        MAPLENS_STATE_LOADED => Residency::Loaded,
        MAPLENS_STATE_EVICTED => Residency::Evicted,
        MAPLENS_STATE_UNLOADED => Residency::Unloaded,
        _ => return false,
    };
    with_keeper(keeper, |keeper| map.with(|map| keeper.manage(map, tag, state)))
}

/// Fills in the next thing to do, or gives false. Call it each round, after that round's entries,
/// until it gives false. It never blocks, allocates or touches the disk.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_keeper_next_due(
    keeper: Option<&maplens_keeper>,
    task: *mut maplens_task,
) -> bool {
    let due = with_keeper(keeper.filter(|_| !task.is_null()), Keeper::next_due);
    // SAFETY: it is not null, and the header's contract covers the rest.
    due.map(|due| unsafe { task.write(due.into()) }).is_some()
}

/// Ends a task, from any thread, with a MAPLENS_TASK_ outcome. False if it had ended already, as
/// a load that took too long has: discard what was loaded.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_keeper_finish(
    keeper: Option<&maplens_keeper>,
    task: Option<&maplens_task>,
    outcome: u32,
) -> bool {
    let (task, outcome) = match (task, outcome) {
        (Some(task), MAPLENS_TASK_DONE) => (task, Outcome::Done),
        (Some(task), MAPLENS_TASK_REFUSED) => (task, Outcome::Refused),
        (Some(task), MAPLENS_TASK_FAILED) => (task, Outcome::Failed),
        _ => return false,
    };
    with_keeper(keeper, |keeper| {
        task.map.with(|map| raw::finish(keeper, map, task.ticket, outcome))
    })
}

/// Keeps a map from being evicted or unloaded while a player is admitted. False if the map is not
/// managed. Otherwise call maplens_keeper_let_go after maplens_enter, or on giving up.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_keeper_hold(keeper: Option<&maplens_keeper>, map: maplens_map) -> bool {
    with_keeper(keeper, |keeper| map.with(|map| raw::hold(keeper, map)))
}

/// Says, as a MAPLENS_ENTRY_ value, what stands between a player and a held map. It never waits for
/// a load. Of all who ask, one at a time is told to load.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_keeper_ensure_loaded(
    keeper: Option<&maplens_keeper>,
    map: maplens_map,
    load: *mut maplens_task,
) -> u32 {
    let keeper = keeper.filter(|_| !load.is_null());
    match with_keeper(keeper, |keeper| map.with(|map| Some(raw::readiness(keeper, map)))) {
        None | Some(Readiness::Gone) => MAPLENS_ENTRY_NOT_MANAGED,
        Some(Readiness::Ready) => MAPLENS_ENTRY_READY,
        Some(Readiness::Wait) => MAPLENS_ENTRY_WAIT,
        Some(Readiness::Load(task)) => {
            // SAFETY: it is not null, and the header's contract covers the rest.
            unsafe { load.write(task.into()) };
            MAPLENS_ENTRY_LOAD
        }
    }
}

/// Ends one maplens_keeper_hold.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_keeper_let_go(keeper: Option<&maplens_keeper>, map: maplens_map) {
    with_keeper(keeper, |keeper| map.with(|map| raw::let_go(keeper, map)));
}

/// Reads the policy file now, rather than within a second.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_keeper_reload_policy(keeper: Option<&maplens_keeper>) {
    with_keeper(keeper, Keeper::reload_policy);
}

/// Fills in `status`. `size` is sizeof(maplens_keeper_status), so that later versions can add fields.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_keeper_get_status(
    keeper: Option<&maplens_keeper>,
    status: *mut maplens_keeper_status,
    size: usize,
) {
    fn field<const LEN: usize>(text: Option<String>) -> [c_char; LEN] {
        let mut field = [0; LEN];
        // SAFETY: the array is as long as it says.
        unsafe { write_text(&text.unwrap_or_default(), field.as_mut_ptr(), LEN) };
        field
    }
    if !status.is_null() && size >= size_of::<maplens_keeper_status>() {
        let found = with_keeper(keeper, Keeper::status);
        let found = maplens_keeper_status {
            managed_maps: found.managed_maps,
            loaded_maps: found.loaded_maps,
            unsaved_kills: found.unsaved_kills,
            policy_version: field(found.policy_version),
            problem: field(found.problem),
        };
        // SAFETY: it is not null, and the header's contract covers the rest.
        unsafe { status.write(found) };
    }
}

/// Saves the boss kills and stops deciding. Call it before maplens_shutdown.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_keeper_shutdown(keeper: Option<&maplens_keeper>) {
    with_keeper(keeper, Keeper::shutdown);
}
