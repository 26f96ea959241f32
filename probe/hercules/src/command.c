#include "command.h"

#include "content.h"
#include "cost.h"
#include "hercules_api.h"
#include "keeper.h"
#include "portable/stall_lines.h"
#include "recording.h"
#include "settings.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

__attribute__((format(printf, 2, 3))) static void say(int fd, const char *format, ...) {
    char line[CHAT_SIZE_MAX - 1];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    clif->message(fd, line);
}

static void describe_recording(int fd) {
    maplens_health health = recording_health();
    say(fd, "maplens is recording %" PRIu64 " maps as %s, content version %s.", health.live_maps,
        settings.server, content_version());
    say(fd, "Written to %s: %" PRIu64 " frames, %" PRIu64 " KiB.", settings.spool,
        health.frames_written, health.bytes_written / 1024);
    say(fd, "Dropped: %" PRIu64 " events, %" PRIu64 " frames, %" PRIu64 " maps.",
        health.dropped_events, health.dropped_frames, health.refused_maps);
    say(fd, "%.0f%% of the main loop's CPU time is charged to maps.", 100 * cost_charged_share());
    if (health.write_error[0] != '\0') {
        say(fd, "The last write failed: %s", health.write_error);
    }
}

static void describe_keeper(int fd) {
    if (keeper_failure[0] != '\0') {
        say(fd, "No policy is followed and no boss deadline saved: %s", keeper_failure);
        return;
    }
    maplens_keeper_status status = keeper_status();
    if (status.policy_version[0] != '\0') {
        say(fd, "Policy %s is %s.", status.policy_version,
            keeper_is_active() ? "followed" : "not followed: what it would do is recorded");
    }
    if (settings.durable_bosses) {
        say(fd, "Boss deadlines go to %s. Not yet saved: %" PRIu64 ".", settings.state,
            status.unsaved_kills);
    }
    if (status.problem[0] != '\0') {
        say(fd, "Problem: %s", status.problem);
    }
}

static bool atcommand_maplens(const int fd, struct map_session_data *sd, const char *command,
                              const char *arguments, struct AtCommandInfo *info) {
    if (probe == NULL) {
        say(fd, "maplens is not recording: %s", recording_failure);
    } else {
        describe_recording(fd);
        stall_lines(probe, clif->message, fd);
        describe_keeper(fd);
        if (settings_mistake[0] != '\0') {
            say(fd, "The settings of the last good start hold: %s", settings_mistake);
        }
    }
    return true;
}

void command_install(void) {
    HPMi->addCommand("maplens", atcommand_maplens);
}
