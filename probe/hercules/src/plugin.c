// The maplens plugin for Hercules' map server: its entry points, and what runs when.

#define MAPLENS_PLUGIN_ENTRY
#include "hercules_api.h"

#include "common/HPMDataCheck.h"

#include "bosses.h"
#include "callbacks.h"
#include "census.h"
#include "command.h"
#include "content.h"
#include "cost.h"
#include "eviction.h"
#include "keeper.h"
#include "lazy_ai.h"
#include "maps.h"
#include "player_counts.h"
#include "players.h"
#include "queries.h"
#include "recording.h"
#include "requests.h"
#include "scripts.h"
#include "settings.h"

#include <stdio.h>

HPExport struct hplugin_info pinfo = {"maplens", SERVER_TYPE_MAP, MAPLENS_VERSION, HPM_VERSION};

enum { RECONCILE_SECONDS = 60, CENSUS_SECONDS = 300 };

ORIGINAL(atcommand, init);
ORIGINAL(npc, reload);

static void scripts_loaded(void) {
    content_update();
    eviction_scripts_loaded();
    bosses_scripts_loaded();
    keeper_scripts_loaded();
    census_is_wanted = true;
    cost_is_suspended = false;
}

// Running every OnInit is the reload's cost, and no map's.
static int on_reload(void) {
    maplens_activity name = maplens_activity_named(probe, "reloading all scripts");
    struct job reload = job_begin((struct doing){.activity = name});
    cost_is_suspended = true;
    int result = original_npc_reload();
    scripts_loaded();
    job_end(reload);
    return result;
}

static int each_second(int tid, int64 tick, int id, intptr_t data) {
    static unsigned seconds;
    players_update_marks();
    content_update();
    recording_declare_delay();
    seconds++;
    if (seconds % RECONCILE_SECONDS == 0) {
        players_reconcile();
    }
    if (seconds % CENSUS_SECONDS == 0) {
        census_is_wanted = true;
    }
    return 0;
}

// This runs after every plugin's plugin_init, where HPMHooking would overwrite the wrappers, and
// before the server hands any of the wrapped functions to a timer.
static void on_first_module_init(bool minimal) {
    if (recording_start()) {
        keeper_start();
        maps_install();
        cost_install();
        callbacks_install();
        requests_install();
        scripts_install();
        queries_install();
        lazy_ai_install();
        players_install();
        player_counts_install();
        eviction_install();
        bosses_install();
        content_install();
        WRAP(npc, reload, on_reload);
    }
    original_atcommand_init(minimal);
}

// The script checker and tools such as db2sql load plugins too, and serve no players.
static bool is_serving(void) {
    return !map->minimal && !map->scriptcheck;
}

HPExport void plugin_init(void) {
    if (is_serving()) {
        snprintf(recording_failure, sizeof recording_failure,
                 "another plugin replaced its hook. Put maplens last in plugins_list");
        command_install();
        WRAP(atcommand, init, on_first_module_init);
    }
}

HPExport void server_online(void) {
    if (probe != NULL) {
        scripts_loaded();
        keeper_take_charge();
        timer->add_func_list(each_second, "maplens_each_second");
        timer->add_interval(timer->gettick() + 1000, each_second, 0, 0, 1000);
        if (settings_mistake[0] != '\0') {
            ShowError("maplens keeps the settings of its last good start: %s\n", settings_mistake);
        }
        ShowStatus("maplens is recording to '%s'.\n", settings.spool);
    } else if (is_serving()) {
        ShowError("maplens is not recording: %s\n", recording_failure);
    }
}

// Hercules can take minutes to free its mobs after this, and is often killed meanwhile.
HPExport void plugin_final(void) {
    if (probe != NULL) {
        main_loop_waits();
        maplens_keeper_shutdown(keeper);
        maplens_shutdown(probe);
        ShowStatus("maplens has stopped recording.\n");
    }
}

// By now no wrapper that needs these tables can run.
HPExport void server_post_final(void) {
    if (probe != NULL) {
        bosses_final();
        content_final();
    }
}
