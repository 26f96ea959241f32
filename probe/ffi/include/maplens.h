// The C interface of the maplens probe. Made by cbindgen: run `make probe-header` to change it.
//
// Every function may be called from any thread. A null pointer, a zeroed maplens_map, text that is
// not UTF-8, a released map and a probe that was shut down all make a call do nothing. Any other
// pointer must be valid, and text must end with a NUL. Nothing passed in is kept after the call.
//
// Hooks never allocate, wait or make a system call. They are all the functions but maplens_start,
// _declare_host, _declare_timeouts, _register, _register_loop, _register_phase, _release, _flush,
// _set_content_version, _get_health, _shutdown and those that begin with maplens_each or
// maplens_keeper.

#ifndef MAPLENS_H
#define MAPLENS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// For maplens_declare_timeouts: the server never takes this step by itself.
#define MAPLENS_NEVER -1

// The version of this interface. It changes only if older callers would break.
#define MAPLENS_ABI_VERSION 1

// A step: a map's mobs are removed, while it stays loaded.
#define MAPLENS_STEP_EVICT 1

// A step: a map is unloaded.
#define MAPLENS_STEP_UNLOAD 2

// A step: the server is restarted.
#define MAPLENS_STEP_RESTART 4

// A step: a map is moved to another server or loop.
#define MAPLENS_STEP_MOVE 8

// Declares that there are no such steps. Zero declares nothing.
#define MAPLENS_STEP_NONE 2147483648

// For maplens_keeper_config.flags: hand out tasks. Without it, decisions are only recorded.
#define MAPLENS_KEEPER_ACTIVE 1

// For maplens_keeper_manage: the map is loaded, with its mobs.
#define MAPLENS_STATE_LOADED 0

// For maplens_keeper_manage: the map is loaded, without its mobs.
#define MAPLENS_STATE_EVICTED 1

// For maplens_keeper_manage: the map is not loaded.
#define MAPLENS_STATE_UNLOADED 2

// A task: load the map, with its mobs. A player is waiting.
#define MAPLENS_ACTION_LOAD 1

// A task: load the map, with its mobs, ahead of its players.
#define MAPLENS_ACTION_PRELOAD 2

// A task: remove the mobs, and leave the map loaded.
#define MAPLENS_ACTION_EVICT 3

// A task: bring back the mobs of a map that is loaded.
#define MAPLENS_ACTION_RESPAWN 4

// A task: unload the map, with any mobs.
#define MAPLENS_ACTION_UNLOAD 5

// For maplens_keeper_finish: it was carried out, which the probe then records.
#define MAPLENS_TASK_DONE 0

// For maplens_keeper_finish: the map is as it was. The keeper asks again in a minute.
#define MAPLENS_TASK_REFUSED 1

// For maplens_keeper_finish: it went wrong. An eviction or an unload then counts as done.
#define MAPLENS_TASK_FAILED 2

// From maplens_keeper_ensure_loaded: the keeper was not given this map, or it was released.
#define MAPLENS_ENTRY_NOT_MANAGED 0

// From maplens_keeper_ensure_loaded: let the player in.
#define MAPLENS_ENTRY_READY 1

// From maplens_keeper_ensure_loaded: the map has a task under way. Ask again later.
#define MAPLENS_ENTRY_WAIT 2

// From maplens_keeper_ensure_loaded: do the task that was filled in, and ask again.
#define MAPLENS_ENTRY_LOAD 3

// For maplens_load_finished: the map is ready for players.
#define MAPLENS_LOAD_READY 0

// For maplens_load_finished: the load failed.
#define MAPLENS_LOAD_FAILED 1

// For maplens_load_finished: the load was given up before it ended.
#define MAPLENS_LOAD_INTERRUPTED 2

// For maplens_config.flags: this process, a gateway say, sees traffic but not who is where.
#define MAPLENS_CONFIG_NO_PRESENCE 1

// For maplens_config.flags: each map has a process that ends when its players have gone. A map
// without one then counts as unloaded and empty.
#define MAPLENS_CONFIG_PROCESS_PER_MAP 2

// For maplens_register: the name is a template's, and this is one more copy of it.
#define MAPLENS_MAP_INSTANCE 1

// For maplens_register: a boss lives here.
#define MAPLENS_MAP_BOSS 2

// A running keeper. Its memory is never freed, so that a late call stays harmless.
typedef struct maplens_keeper maplens_keeper;

// A registered loop. Its memory is never freed, so that a late call stays harmless.
typedef struct maplens_loop maplens_loop;

// A running probe. Its memory is never freed, so that a late call stays harmless.
typedef struct maplens_probe maplens_probe;

// The name of something that a loop does, passed by value. All zeros is no name.
typedef struct maplens_activity {
  uint32_t id;
} maplens_activity;

// Records what maps cost in one loop, with no atomic read-modify-write. Its fields are private, and
// all zeros is a no-op. Any number may be open on one loop, and each may move between threads. One
// that is copied, or used by two threads at once, miscounts that loop's cost and does no other harm.
typedef struct maplens_recorder {
  uint64_t words[12];
} maplens_recorder;

// A registered map, passed by value. Its fields are private. All zeros is a no-op.
typedef struct maplens_map {
  const void *cell;
  uint64_t id;
} maplens_map;

// A registered phase, passed by value. All zeros is no phase.
typedef struct maplens_phase {
  uint32_t id;
} maplens_phase;

// A timer that reads the clock once per map: the end of one lap is the start of the next. Its
// fields are private.
typedef struct maplens_lap {
  const struct maplens_probe *probe;
  uint64_t start;
} maplens_lap;

// The probe's own figures. Counts run from its start, and are brought up to date at each flush.
typedef struct maplens_health {
  // Maps registered and not released.
  uint64_t live_maps;
  // Frames that reached the spool.
  uint64_t frames_written;
  // Their size.
  uint64_t bytes_written;
  // Events that did not fit the queue. When this rises, call maplens_reconcile.
  uint64_t dropped_events;
  // Frames that could not be written, or were deleted before they were collected.
  uint64_t dropped_frames;
  // Maps, loops and phases that were refused: one too many, or a blank or overlong name.
  uint64_t refused_maps;
  // Milliseconds given up because the wall clock stepped back over them.
  uint64_t dropped_clock_ms;
  // Why the latest write failed, or empty if it did not.
  char write_error[512];
  // Runs of activities whose cost was not recorded, since their recorder had no room.
  uint64_t dropped_activities;
} maplens_health;

// When a boss may be back.
typedef struct maplens_boss_deadline {
  // The spawn point.
  uint64_t spawn;
  // Unix milliseconds.
  int64_t respawn_at_ms;
} maplens_boss_deadline;

// Storage for boss deadlines that all of a world's machines share. The struct is copied; `context`
// must last until maplens_keeper_shutdown. Calls come one at a time, from any thread, and must not
// call the keeper. One that gives false is tried again each second.
typedef struct maplens_boss_storage {
  // Passed to both functions.
  void *context;
  // Calls `found(sink, deadline)` for each spawn's latest deadline, before it returns.
  bool (*load)(void *context,
               const char *world,
               void (*found)(void *sink, struct maplens_boss_deadline deadline),
               void *sink);
  // Returns once these are durable. Where a spawn already has a later deadline, that must stay.
  bool (*save)(void *context,
               const char *world,
               const struct maplens_boss_deadline *deadlines,
               size_t count);
} maplens_boss_storage;

// A keeper's settings. Zero or null asks for the default; `size` and `state` have none. The world,
// what the host can do and the host's own time-outs are those given to the probe.
typedef struct maplens_keeper_config {
  // sizeof(maplens_keeper_config), so that later versions can add fields.
  size_t size;
  // The policy file to watch. With none, nothing is ever due.
  const char *policy;
  // A folder for the last good policy and the boss journal. It is made if need be.
  const char *state;
  // Default: the local journal.
  const struct maplens_boss_storage *boss_storage;
  // A cap on loaded maps. Default: none, or the policy's.
  uint32_t max_loaded;
  // The most players online at once. Default: 20,000.
  uint32_t max_players;
  // After this long a load is given up, and the next player starts another. Default: 60,000.
  uint32_t load_timeout_ms;
  // MAPLENS_KEEPER_ flags.
  uint32_t flags;
  // The state folder that this server had before. Its boss deadlines are taken over.
  const char *former_state;
} maplens_keeper_config;

// A step for the host to take. Until maplens_keeper_finish, its map admits nobody.
typedef struct maplens_task {
  // The map to do it to.
  struct maplens_map map;
  // As given to maplens_keeper_manage.
  uint64_t tag;
  // Private.
  uint64_t ticket;
  // A MAPLENS_ACTION_ value.
  uint32_t action;
} maplens_task;

// The keeper's own figures.
typedef struct maplens_keeper_status {
  // Maps given to maplens_keeper_manage and not released.
  uint64_t managed_maps;
  // Those that are loaded, with or without their mobs.
  uint64_t loaded_maps;
  // Boss kills that a crash now would forget.
  uint64_t unsaved_kills;
  // The version of the policy in force, or empty if none is.
  char policy_version[32];
  // What is wrong and what the keeper does meanwhile, or empty.
  char problem[512];
} maplens_keeper_status;

// A probe's settings. Zero or null asks for the default; the first three have none.
typedef struct maplens_config {
  // sizeof(maplens_config), so that later versions can add fields.
  size_t size;
  // The spool folder. It is made if need be, and several processes may share it.
  const char *spool;
  // This process's name, the same across restarts.
  const char *server;
  // The world. By default the collector decides.
  const char *world;
  // The secret under which player ids are hashed: the same for all of a world's servers.
  const char *player_key;
  // The size cap of the whole spool folder. Default: 2 GiB.
  uint64_t max_spool_bytes;
  // Default: 10,000.
  uint32_t flush_interval_ms;
  // The most maps registered at once. Default: 20,000.
  uint32_t max_maps;
  // How many events can wait for the drain. Default: 65,536.
  uint32_t queue_capacity;
  // MAPLENS_CONFIG_ flags.
  uint32_t flags;
  // How long a round must take to be a stall. Default: 250, or twice its loop's budget if that
  // is more.
  uint64_t stall_after_ms;
} maplens_config;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's MAPLENS_ABI_VERSION. Start no probe unless it equals the header's.
uint32_t maplens_abi_version(void);

// The activity with this name, which need not be UTF-8 and is cut to 128 bytes. A probe keeps the
// first 16,000 or so names, and any more share one. So put nothing in a name that varies without
// end, or that a player chose.
struct maplens_activity maplens_activity_named(const struct maplens_probe *probe, const char *name);

// The activity of running this SQL. Its name has no literals or comments.
struct maplens_activity maplens_activity_of_query(const struct maplens_probe *probe,
                                                  const char *sql);

// The activity of running this command. Its name has no arguments. Pass only commands that exist,
// since a player can type anything.
struct maplens_activity maplens_activity_of_command(const struct maplens_probe *probe,
                                                    const char *command);

// Says what the loop is doing from now on. It reads no clock, and activities may nest. Any of the
// activity, the map and the phase may be all zeros. Gives the depth to pass when leaving it.
uint32_t maplens_recorder_enter(struct maplens_recorder *recorder,
                                struct maplens_activity activity,
                                struct maplens_map map,
                                struct maplens_phase phase);

// Leaves the activity whose entry gave `depth`, and any that are still open inside it.
void maplens_recorder_leave(struct maplens_recorder *recorder, uint32_t depth);

// maplens_recorder_leave, which also records that this run took so long, with all that was nested
// in it. That only names time: a map's cost is recorded by a tick or by work.
void maplens_recorder_finish(struct maplens_recorder *recorder, uint32_t depth, uint64_t took_ns);

// A boss died, and should be back at a Unix time in milliseconds. Gives the deadline that stands:
// the first one, if this kill was reported before. The probe records the kill, and the keeper's
// thread saves it at once. `spawn` must name the same spawn point after a restart.
int64_t maplens_keeper_boss_killed(const struct maplens_keeper *keeper,
                                   struct maplens_map map,
                                   uint64_t spawn,
                                   int64_t respawn_at_ms);

// A boss appeared, which the probe records. Its next kill sets a new deadline even if it was
// summoned before the last.
void maplens_keeper_boss_spawned(const struct maplens_keeper *keeper,
                                 struct maplens_map map,
                                 uint64_t spawn);

// The Unix time in milliseconds before which a boss must not appear, or 0 if it may now.
// `longest_respawn_ms` is used only where deadlines were lost, or cannot be read.
int64_t maplens_keeper_boss_deadline(const struct maplens_keeper *keeper,
                                     uint64_t spawn,
                                     uint64_t longest_respawn_ms);

// Waits until every kill so far is saved, and reads those that other servers have saved. Call it,
// off the tick thread, before handing a map over and after taking one. False if either failed.
bool maplens_keeper_sync_bosses(const struct maplens_keeper *keeper);

// Starts a lap timer.
struct maplens_lap maplens_lap_start(const struct maplens_probe *probe);

// Records the lap as one tick of `map`, and starts the next.
void maplens_lap_record(struct maplens_lap *lap, struct maplens_map map);

// Gives the lap's nanoseconds without recording them, and starts the next.
uint64_t maplens_lap_split(struct maplens_lap *lap);

// One tick of this map took this long.
void maplens_tick(struct maplens_map map, uint64_t took_ns);

// One sampled tick that stands for `weight` like it.
void maplens_tick_weighted(struct maplens_map map, uint64_t took_ns, uint32_t weight);

// A round of the server's unnamed loop ends now, and took this long, not counting its sleep.
void maplens_server_tick(const struct maplens_probe *probe, uint64_t took_ns);

// One sampled round that stands for `weight` like it.
void maplens_server_tick_weighted(const struct maplens_probe *probe,
                                  uint64_t took_ns,
                                  uint32_t weight);

// maplens_loop_pause, for the server's unnamed loop.
void maplens_server_pause(const struct maplens_probe *probe);

// Work done for this map outside its tick.
void maplens_work(struct maplens_map map, uint64_t took_ns);

// Processor time spent on this map since the last call.
void maplens_cpu(struct maplens_map map, uint64_t used_ns);

// Players used NPCs `count` times.
void maplens_npc_interactions(struct maplens_map map, uint64_t count);

// `count` mobs were killed.
void maplens_mob_kills(struct maplens_map map, uint64_t count);

// `packets` packets, of `bytes` bytes in all, came from players here.
void maplens_packets_in(struct maplens_map map, uint64_t packets, uint64_t bytes);

// `packets` packets, of `bytes` bytes in all, went to players here.
void maplens_packets_out(struct maplens_map map, uint64_t packets, uint64_t bytes);

// How many mobs are here now.
void maplens_set_mobs(struct maplens_map map, uint64_t count);

// How many NPCs are here now.
void maplens_set_npcs(struct maplens_map map, uint64_t count);

// How much memory the map holds now.
void maplens_set_memory_bytes(struct maplens_map map, uint64_t bytes);

// The part of maplens_set_memory_bytes that the map's mobs hold now.
void maplens_set_mob_memory_bytes(struct maplens_map map, uint64_t bytes);

// Fills in `health`. `size` is sizeof(maplens_health), so that later versions can add fields.
void maplens_get_health(const struct maplens_probe *probe,
                        struct maplens_health *health,
                        size_t size);

// Calls `visit`, before returning, for each map that had players at the last flush. Instances
// count under their template, and ignored players do not count. `visit` must not throw.
void maplens_each_occupied_map(const struct maplens_probe *probe,
                               void (*visit)(void *context, const char *name, uint64_t players),
                               void *context);

// Calls `visit`, before returning, with each map's ticks and work up to the last flush. A map that
// costs nothing for ten minutes is left out, and starts again from zero. `visit` must not throw.
void maplens_each_map_cost(const struct maplens_probe *probe,
                           void (*visit)(void *context, const char *name, uint64_t cost_ns),
                           void *context);

// Calls `visit`, before returning, with each named loop's load over the last flush interval. At 1
// a loop uses all of its budget. `visit` must not throw.
void maplens_each_loop_load(const struct maplens_probe *probe,
                            void (*visit)(void *context, const char *name, double load),
                            void *context);

// Says what this server can do, so that it is advised nothing else. `preset` is "hercules",
// "rathena", "athena-net" or null; with any other, no keeper starts. `can` and
// `boss_timers_survive` are MAPLENS_STEP_ flags. Where they are zero, the preset's hold.
void maplens_declare_host(const struct maplens_probe *probe,
                          const char *preset,
                          uint32_t can,
                          uint32_t boss_timers_survive);

// Says how long this server keeps an empty map's mobs, and the map, when it has no advice. A
// negative time, such as MAPLENS_NEVER, is never. Advice is compared with this rule, and a keeper
// follows it wherever it has no other. Call it again when the setting changes.
void maplens_declare_timeouts(const struct maplens_probe *probe,
                              int64_t evict_mobs_after_ms,
                              int64_t unload_after_ms);

// Reads the policy and the boss deadlines. Call it after maplens_declare_host, and before the
// probe's first event. On failure it gives null, which serves as a keeper that manages nothing,
// and puts the reason in `error`, which may be null. A bad policy file shows in the status.
struct maplens_keeper *maplens_keeper_start(const struct maplens_probe *probe,
                                            const struct maplens_keeper_config *config,
                                            char *error,
                                            size_t error_size);

// Puts a registered map under the keeper, in its present MAPLENS_STATE_. Its tasks carry `tag`.
// False for an instance, a no-op handle or an unknown state.
bool maplens_keeper_manage(const struct maplens_keeper *keeper,
                           struct maplens_map map,
                           uint64_t tag,
                           uint32_t state);

// Fills in the next thing to do, or gives false. Call it each round, after that round's entries,
// until it gives false. It never blocks, allocates or touches the disk.
bool maplens_keeper_next_due(const struct maplens_keeper *keeper, struct maplens_task *task);

// Ends a task, from any thread, with a MAPLENS_TASK_ outcome. False if it had ended already, as
// a load that took too long has: discard what was loaded.
bool maplens_keeper_finish(const struct maplens_keeper *keeper,
                           const struct maplens_task *task,
                           uint32_t outcome);

// Keeps a map from being evicted or unloaded while a player is admitted. False if the map is not
// managed. Otherwise call maplens_keeper_let_go after maplens_enter, or on giving up.
bool maplens_keeper_hold(const struct maplens_keeper *keeper, struct maplens_map map);

// Says, as a MAPLENS_ENTRY_ value, what stands between a player and a held map. It never waits for
// a load. Of all who ask, one at a time is told to load.
uint32_t maplens_keeper_ensure_loaded(const struct maplens_keeper *keeper,
                                      struct maplens_map map,
                                      struct maplens_task *load);

// Ends one maplens_keeper_hold.
void maplens_keeper_let_go(const struct maplens_keeper *keeper, struct maplens_map map);

// Reads the policy file now, rather than within a second.
void maplens_keeper_reload_policy(const struct maplens_keeper *keeper);

// Fills in `status`. `size` is sizeof(maplens_keeper_status), so that later versions can add fields.
void maplens_keeper_get_status(const struct maplens_keeper *keeper,
                               struct maplens_keeper_status *status,
                               size_t size);

// Saves the boss kills and stops deciding. Call it before maplens_shutdown.
void maplens_keeper_shutdown(const struct maplens_keeper *keeper);

// The map began to load.
void maplens_load_started(struct maplens_map map);

// A load ended, with a MAPLENS_LOAD_ outcome. Any other value makes the call do nothing.
void maplens_load_finished(struct maplens_map map, uint64_t took_ns, uint32_t outcome);

// The map's mobs were removed, while the map stays loaded.
void maplens_mobs_evicted(struct maplens_map map);

// Evicted mobs were brought back.
void maplens_mobs_respawned(struct maplens_map map, uint64_t took_ns);

// The map was unloaded. The handle stays good for the next load.
void maplens_unloaded(struct maplens_map map);

// The boss of spawn point `spawn` died, and must not be back before a Unix time in milliseconds.
void maplens_boss_killed(struct maplens_map map, uint64_t spawn, int64_t earliest_respawn_ms);

// The boss of spawn point `spawn` appeared.
void maplens_boss_spawned(struct maplens_map map, uint64_t spawn);

// Registers a loop that starts a round every `budget_ns`, or with 0 an event-driven one, whose load
// is the share of time that it is busy. `threads` is how many work for it at once; 0 means 1. The
// same name gives the same loop. A bad name, or a 257th loop, gives null and is counted.
const struct maplens_loop *maplens_register_loop(const struct maplens_probe *probe,
                                                 const char *name,
                                                 uint64_t budget_ns,
                                                 uint32_t threads);

// Registers a name for a part of a map's cost, such as "ai". The same name gives the same phase. A
// bad name, or a 32nd phase, gives no phase and is counted.
struct maplens_phase maplens_register_phase(const struct maplens_probe *probe, const char *name);

// A round ends now, and took this long, not counting its sleep. `weight` is 1, or how many it stands for.
void maplens_loop_round(const struct maplens_loop *owner,
                        uint64_t took_ns,
                        uint32_t weight);

// The loop stops on purpose, until its next round. Otherwise a loop with a budget that begins no
// round for ten seconds is hung.
void maplens_loop_pause(const struct maplens_loop *owner);

// maplens_tick_weighted, in this loop.
void maplens_loop_tick(const struct maplens_loop *owner,
                       struct maplens_map map,
                       uint64_t took_ns,
                       uint32_t weight);

// maplens_phase_work, in this loop.
void maplens_loop_work(const struct maplens_loop *owner,
                       struct maplens_map map,
                       struct maplens_phase phase,
                       uint64_t took_ns);

// maplens_work that belongs to a phase.
void maplens_phase_work(struct maplens_map map, struct maplens_phase phase, uint64_t took_ns);

// A player arrived. That ends their stay on any other map of this server.
void maplens_enter(struct maplens_map map, int64_t player);

// maplens_enter, for a text id. 42 and "42" are the same player.
void maplens_enter_text(struct maplens_map map, const char *player);

// A player left. Harmless if they are not here.
void maplens_leave(struct maplens_map map, int64_t player);

// maplens_leave, for a text id.
void maplens_leave_text(struct maplens_map map, const char *player);

// A player is away or vending, or is back. Leaving the map clears the mark.
void maplens_set_idle(const struct maplens_probe *probe, int64_t player, bool idle);

// maplens_set_idle, for a text id.
void maplens_set_idle_text(const struct maplens_probe *probe, const char *player, bool idle);

// An ignored player, a game master say, keeps a map occupied and counts for nothing else.
void maplens_set_ignored(const struct maplens_probe *probe, int64_t player, bool ignored);

// maplens_set_ignored, for a text id.
void maplens_set_ignored_text(const struct maplens_probe *probe, const char *player, bool ignored);

// Exactly these players are here now: the missing enter, and the others leave.
void maplens_reconcile(struct maplens_map map, const int64_t *players, size_t count);

// maplens_reconcile, for text ids. One bad id makes the whole call do nothing.
void maplens_reconcile_text(struct maplens_map map, const char *const *players, size_t count);

// Starts recording. On failure it gives null, which serves as a probe that records nothing, and
// puts the reason in `error`, which may be null. Trouble with the disk shows in maplens_health.
// The first call in a process may spend up to 200 ms calibrating the processor's clock.
struct maplens_probe *maplens_start(const struct maplens_config *config,
                                    char *error,
                                    size_t error_size);

// Writes all that happened before this millisecond. Waits for the disk, for 5 s at most.
void maplens_flush(const struct maplens_probe *probe);

// Writes all that is left and stops. Waits for the disk, for 5 s at most.
void maplens_shutdown(const struct maplens_probe *probe);

// Names the build or the content in force from now on.
void maplens_set_content_version(const struct maplens_probe *probe, const char *version);

// Registers a map, with MAPLENS_MAP_ flags. While a normal map is live, its name gives the same
// map. A bad name, or one map too many, gives a no-op handle and is counted.
struct maplens_map maplens_register(const struct maplens_probe *probe,
                                    const char *name,
                                    uint32_t flags);

// False for a no-op handle, and once the map is released.
bool maplens_is_live(struct maplens_map map);

// Gives a map back, as when an instance closes. Anyone still on it leaves, and every copy of its
// handle becomes a no-op.
void maplens_release(struct maplens_map map);

// Opens `recorder` for one round, which maplens_recorder_end records.
void maplens_round_begin(const struct maplens_loop *owner, struct maplens_recorder *recorder);

// Opens `recorder` without counting a round: for each worker of a loop with several threads, and
// for a host that times its own rounds. It may stay open for as long as the loop runs.
void maplens_recorder_begin(const struct maplens_loop *owner, struct maplens_recorder *recorder);

// Closes a recorder. One that is never closed makes its loop's later recorders slower, and its
// round is hung until a later one ends.
void maplens_recorder_end(struct maplens_recorder *recorder);

// Ends a round, and counts `cost_ns` as its length in the loop's load: for a host that measures load
// in processor time. Whether it was a stall still goes by the wall clock.
void maplens_round_end_with_cost(struct maplens_recorder *recorder,
                                 uint64_t cost_ns);

// Records the time since the last lap, or since the beginning, as one tick of `map`.
void maplens_recorder_lap(struct maplens_recorder *recorder, struct maplens_map map);

// Records the time since the last lap as work that was done for `map` outside its tick.
void maplens_recorder_lap_work(struct maplens_recorder *recorder,
                               struct maplens_map map,
                               struct maplens_phase phase);

// Names the part of the running lap since the last such call. The lap goes on, and
// maplens_recorder_lap records all of it as one tick.
void maplens_recorder_lap_phase(struct maplens_recorder *recorder,
                                struct maplens_map map,
                                struct maplens_phase phase);

// Starts a new lap, and gives the nanoseconds of the last without recording them.
uint64_t maplens_recorder_skip(struct maplens_recorder *recorder);

// One tick of `map` took this long.
void maplens_recorder_tick(struct maplens_recorder *recorder,
                           struct maplens_map map,
                           uint64_t took_ns);

// Work was done for `map` outside its tick.
void maplens_recorder_work(struct maplens_recorder *recorder,
                           struct maplens_map map,
                           struct maplens_phase phase,
                           uint64_t took_ns);

// Names a part of a tick of `map`. It adds nothing to the cost: the tick does.
void maplens_recorder_phase(struct maplens_recorder *recorder,
                            struct maplens_map map,
                            struct maplens_phase phase,
                            uint64_t took_ns);

// For a host with a garbage collector: how long that has paused the process since it started. Call
// it just before each round begins and ends, and stalls will tell the pauses apart.
void maplens_set_gc_pause_total(const struct maplens_probe *probe, uint64_t total_ns);

// Calls `visit`, before returning, for each of the last ten stalls that have ended, the latest
// first. `start_ms` is a Unix time. `cause` says in a few words where most of the time went, such
// as "Arena::OnTimer on prontera". `visit` must not throw.
void maplens_each_stall(const struct maplens_probe *probe,
                        void (*visit)(void *context,
                                      int64_t start_ms,
                                      uint64_t took_ns,
                                      const char *cause),
                        void *context);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* MAPLENS_H */
