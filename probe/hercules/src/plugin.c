// The maplens plugin for Hercules' map server: its entry points, and what runs when.

#define MAPLENS_PLUGIN_ENTRY
#include "hercules_api.h"

#include "common/HPMDataCheck.h"

#include "hooks.h"
#include "lifecycle.h"
#include "recording.h"
#include "status_lines.h"

#include <stdio.h>

HPExport struct hplugin_info pinfo = {"maplens", SERVER_TYPE_MAP, MAPLENS_VERSION, HPM_VERSION};

ORIGINAL(atcommand, init);

// This runs after every plugin's plugin_init, where HPMHooking would overwrite the wrappers, and
// before the server hands any of the wrapped functions to a timer.
static void on_first_module_init(bool minimal) {
    if (lifecycle_start()) {
        callbacks_install();
        instances_install();
        mobs_install();
        player_counts_install();
        queries_install();
        requests_install();
        scripts_install();
        sessions_install();
    }
    original_atcommand_init(minimal);
}

// The script checker and tools such as db2sql load plugins too, and serve no players.
static bool is_serving(void) {
    return !map->minimal && !map->scriptcheck;
}

static bool atcommand_maplens(const int fd, struct map_session_data *sd, const char *command,
                              const char *arguments, struct AtCommandInfo *info) {
    tell_status(fd);
    return true;
}

HPExport void plugin_init(void) {
    if (is_serving()) {
        snprintf(recording_failure, sizeof recording_failure,
                 "another plugin replaced its hook. Put maplens last in plugins_list");
        HPMi->addCommand("maplens", atcommand_maplens);
        WRAP(atcommand, init, on_first_module_init);
    }
}

static int on_beat(int tid, int64 tick, int id, intptr_t data) {
    lifecycle_beat();
    return 0;
}

HPExport void server_online(void) {
    if (is_serving() && lifecycle_online()) {
        timer->add_func_list(on_beat, "maplens_beat");
        timer->add_interval(timer->gettick() + BEAT_MS, on_beat, 0, 0, BEAT_MS);
    }
}

HPExport void plugin_final(void) {
    lifecycle_stop();
}
