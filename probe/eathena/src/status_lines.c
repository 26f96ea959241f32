#include "status_lines.h"

#include "console.h"
#include "content.h"
#include "cost.h"
#include "keeper.h"
#include "recording.h"
#include "settings.h"
#include "system.h"

#include <inttypes.h>

// As many as a chat window shows beside the other lines.
enum { MOST_STALL_LINES = 5 };

static void describe_recording(int connection) {
    maplens_health health = recording_health();
    if (health.write_error[0] != '\0') {
        chat_print(connection, "maplens cannot write, and will keep trying: %s",
                   health.write_error);
    } else {
        chat_print(connection, "maplens is recording %" PRIu64 " maps as %s, content version %s.",
                   health.live_maps, settings.server, content_version());
    }
    chat_print(connection, "Written to %s: %" PRIu64 " frames, %" PRIu64 " KiB.", settings.spool,
               health.frames_written, health.bytes_written / 1024);
    chat_print(connection, "Dropped: %" PRIu64 " events, %" PRIu64 " frames, %" PRIu64 " maps.",
               health.dropped_events, health.dropped_frames, health.refused_maps);
    chat_print(connection, "%.0f%% of the main loop's CPU time is charged to maps.",
               100 * cost_charged_share());
}

struct stall_listing {
    int connection;
    int count;
};

static void list_stall(void *context, int64_t start_ms, uint64_t took_ns, const char *cause) {
    struct stall_listing *listing = (struct stall_listing *)context;
    if (listing->count++ >= MOST_STALL_LINES) {
        return;
    }
    struct tm start = local_time((time_t)(start_ms / 1000));
    char when[32];
    strftime(when, sizeof when, "%b %d %H:%M:%S", &start);
    chat_print(listing->connection, "Stall of %.2f s at %s: %s", (double)took_ns / 1e9, when,
               cause);
}

static void describe_stalls(int connection) {
    struct stall_listing listing = {connection, 0};
    maplens_each_stall(probe, list_stall, &listing);
    if (listing.count == 0) {
        chat_print(connection, "No stall since the server started.");
    }
}

static void describe_keeper(int connection) {
    if (keeper_failure[0] != '\0') {
        chat_print(connection, "No policy is followed and no boss deadline saved: %s",
                   keeper_failure);
        return;
    }
    maplens_keeper_status now = keeper_status();
    if (now.policy_version[0] != '\0') {
        chat_print(connection, "Policy %s is %s.", now.policy_version,
                   keeper_is_active() ? "followed" : "not followed: what it would do is recorded");
    }
    if (settings.durable_bosses) {
        chat_print(connection, "Boss deadlines go to %s. Not yet saved: %" PRIu64 ".",
                   settings.state, now.unsaved_kills);
    }
    if (now.problem[0] != '\0') {
        chat_print(connection, "Problem: %s", now.problem);
    }
}

void tell_status(int connection) {
    if (probe == NULL) {
        chat_print(connection, "maplens is not recording: %s", recording_failure);
        return;
    }
    describe_recording(connection);
    describe_stalls(connection);
    describe_keeper(connection);
    if (settings_mistake[0] != '\0') {
        chat_print(connection, "The settings of the last good start hold: %s", settings_mistake);
    }
}
