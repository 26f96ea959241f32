#include "lifecycle.h"

#include "bosses.h"
#include "census.h"
#include "console.h"
#include "content.h"
#include "cost.h"
#include "eviction.h"
#include "keeper.h"
#include "maps.h"
#include "players.h"
#include "recording.h"
#include "settings.h"

enum { BEATS_PER_SECOND = 1000 / BEAT_MS, RECONCILE_SECONDS = 60, CENSUS_SECONDS = 300 };

bool lifecycle_start(void) {
    if (!recording_start()) {
        return false;
    }
    keeper_start();
    maps_register_all();
    cost_start();
    return true;
}

static void scripts_loaded(void) {
    content_update();
    eviction_scripts_loaded();
    bosses_scripts_loaded();
    keeper_scripts_loaded();
    census_is_wanted = true;
    cost_is_suspended = false;
}

bool lifecycle_online(void) {
    if (probe == NULL) {
        console_print(LEVEL_ERROR, "maplens is not recording: %s", recording_failure);
        return false;
    }
    scripts_loaded();
    keeper_announce_problems();
    if (settings_mistake[0] != '\0') {
        console_print(LEVEL_ERROR, "maplens keeps the settings of its last good start: %s",
                      settings_mistake);
    }
    // Only a write shows whether the spool can be written.
    maplens_flush(probe);
    recording_announce_changes();
    return true;
}

// Looking at every player is dear, and a few seconds mean little beside minutes of idling.
static uint64_t seconds_between_marks(void) {
    return settings.idle_after_seconds >= 60 ? 5 : 1;
}

static void each_second(uint64_t seconds) {
    if (seconds % seconds_between_marks() == 0) {
        players_update_marks();
    }
    content_update();
    recording_declare_delay();
    recording_announce_changes();
    if (seconds % RECONCILE_SECONDS == 0) {
        players_reconcile();
    }
    if (seconds % CENSUS_SECONDS == 0) {
        census_is_wanted = true;
    }
}

void lifecycle_beat(void) {
    static uint64_t beats;
    if (keeper != NULL) {
        keeper_take_turn();
    }
    if (++beats % BEATS_PER_SECOND == 0) {
        each_second(beats / BEATS_PER_SECOND);
    }
}

// Running every OnInit is the reload's cost, and no map's.
struct job lifecycle_reload_begin(void) {
    struct doing doing = {};
    doing.activity = maplens_activity_named(probe, "reloading all scripts");
    cost_is_suspended = true;
    content_drop_all_files();
    return job_begin(doing);
}

void lifecycle_reload_end(struct job reload) {
    scripts_loaded();
    job_end(reload);
}

void lifecycle_stop(void) {
    if (probe != NULL) {
        main_loop_waits();
        maplens_keeper_shutdown(keeper);
        maplens_shutdown(probe);
        console_print(LEVEL_STATUS, "maplens has stopped.");
    }
}
