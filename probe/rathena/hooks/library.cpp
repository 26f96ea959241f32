// Loads the probe's library when the server starts, rather than linking it. So every build system
// and C runtime serves, and a server whose library is missing still runs.

// clang-format off
#define LIBRARY_FUNCTIONS(each) \
    each(abi_version) \
    each(activity_named) \
    each(activity_of_query) \
    each(boss_killed) \
    each(boss_spawned) \
    each(declare_host) \
    each(declare_timeouts) \
    each(each_stall) \
    each(enter) \
    each(flush) \
    each(get_health) \
    each(keeper_boss_deadline) \
    each(keeper_boss_killed) \
    each(keeper_boss_spawned) \
    each(keeper_finish) \
    each(keeper_get_status) \
    each(keeper_manage) \
    each(keeper_next_due) \
    each(keeper_shutdown) \
    each(keeper_start) \
    each(leave) \
    each(mob_kills) \
    each(mobs_evicted) \
    each(mobs_respawned) \
    each(npc_interactions) \
    each(packets_in) \
    each(packets_out) \
    each(reconcile) \
    each(recorder_enter) \
    each(recorder_finish) \
    each(recorder_leave) \
    each(recorder_work) \
    each(register) \
    each(register_loop) \
    each(register_phase) \
    each(release) \
    each(round_begin) \
    each(round_end_with_cost) \
    each(set_content_version) \
    each(set_idle) \
    each(set_ignored) \
    each(set_memory_bytes) \
    each(set_mob_memory_bytes) \
    each(set_mobs) \
    each(set_npcs) \
    each(shutdown) \
    each(start)
// clang-format on

#define DECLARE_POINTER(name) static decltype(&::maplens_##name) maplens_##name;
LIBRARY_FUNCTIONS(DECLARE_POINTER)

// The server has made its own folder the current one.
#ifdef _WIN32

#ifdef _WIN64
static const char *const LIBRARY_PATH = ".\\maplens_ffi.dll";
#else
static const char *const LIBRARY_PATH = ".\\maplens_ffi_x86.dll";
#endif

static void *open_library() {
    return LoadLibraryA(LIBRARY_PATH);
}

static void *find_function(void *library, const char *name) {
    return (void *)GetProcAddress((HMODULE)library, name);
}

static std::string library_error() {
    DWORD code = GetLastError();
    std::string cause = code == ERROR_BAD_EXE_FORMAT  ? "it is not for this processor"
                        : code == ERROR_MOD_NOT_FOUND ? "it is missing"
                                                      : "error " + std::to_string(code);
    return std::string(LIBRARY_PATH) + ": " + cause;
}

#else

#ifdef __APPLE__
static const char *const LIBRARY_PATH = "./libmaplens_ffi.dylib";
#else
static const char *const LIBRARY_PATH = "./libmaplens_ffi.so";
#endif

static void *open_library() {
    return dlopen(LIBRARY_PATH, RTLD_NOW);
}

static void *find_function(void *library, const char *name) {
    return dlsym(library, name);
}

static std::string library_error() {
    return dlerror();
}

#endif

// Gives what went wrong, or nothing.
static std::string load_library() {
    void *library = open_library();
    if (library == nullptr) {
        return library_error();
    }
    bool has_all = true;
#define FIND_POINTER(name)                                                                         \
    maplens_##name = (decltype(maplens_##name))find_function(library, "maplens_" #name);           \
    has_all = has_all && maplens_##name != nullptr;
    LIBRARY_FUNCTIONS(FIND_POINTER)
    if (!has_all || maplens_abi_version() != MAPLENS_ABI_VERSION) {
        return std::string(LIBRARY_PATH) + " is of another version of maplens";
    }
    return "";
}
