#include "recording.h"

#include "console.h"
#include "server.h"
#include "settings.h"

maplens_probe *probe;
char recording_failure[512];

static const char *null_if_empty(const char *text) {
    return text[0] == '\0' ? NULL : text;
}

bool recording_start(void) {
    if (!settings_read(recording_failure, sizeof recording_failure)) {
        return false;
    }
    maplens_config config = {};
    config.size = sizeof config;
    config.spool = settings.spool;
    config.server = settings.server;
    config.world = null_if_empty(settings.world);
    config.player_key = null_if_empty(settings.player_key);
    config.max_spool_bytes = (uint64_t)settings.max_spool_mib << 20;
    config.flush_interval_ms = (uint32_t)settings.flush_seconds * 1000;
    config.stall_after_ms = (uint64_t)settings.stall_after_ms;
    probe = maplens_start(&config, recording_failure, sizeof recording_failure);

    const uint32_t steps_of_the_preset = 0;
    // Eviction spares MVPs and mobs that wait to respawn, so no boss timer is lost to it.
    uint32_t survived = MAPLENS_STEP_EVICT | (settings.durable_bosses ? MAPLENS_STEP_RESTART : 0);
    maplens_declare_host(probe, server_preset(), steps_of_the_preset, survived);
    recording_declare_delay();
    return probe != NULL;
}

void recording_declare_delay(void) {
    int64_t delay_ms = server_evicts_mobs() ? server_eviction_delay_ms() : MAPLENS_NEVER;
    maplens_declare_timeouts(probe, delay_ms, MAPLENS_NEVER);
}

maplens_health recording_health(void) {
    maplens_health health = {};
    maplens_get_health(probe, &health, sizeof health);
    return health;
}

void recording_announce_changes(void) {
    static bool said_it_writes, said_it_cannot;
    maplens_health health = recording_health();
    bool cannot_write = health.write_error[0] != '\0';
    bool writes = !cannot_write && health.frames_written > 0;
    if (cannot_write && !said_it_cannot) {
        console_print(LEVEL_ERROR, "maplens cannot write, and will keep trying: %s",
                      health.write_error);
    }
    if (writes && !said_it_writes) {
        console_print(LEVEL_STATUS, "maplens is recording to '%s'.", settings.spool);
    }
    said_it_cannot = cannot_write;
    said_it_writes = writes;
}
