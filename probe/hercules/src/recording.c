#include "recording.h"

#include "hercules_api.h"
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
    maplens_config config = {
        .size = sizeof config,
        .spool = settings.spool,
        .server = settings.server,
        .world = null_if_empty(settings.world),
        .player_key = null_if_empty(settings.player_key),
        .max_spool_bytes = (uint64_t)settings.max_spool_mib << 20,
        .flush_interval_ms = (uint32_t)settings.flush_seconds * 1000,
        .stall_after_ms = (uint64_t)settings.stall_after_ms,
    };
    probe = maplens_start(&config, recording_failure, sizeof recording_failure);
    // Eviction spares MVPs and mobs that wait to respawn, so no boss timer is lost to it.
    uint32_t survived = MAPLENS_STEP_EVICT | (settings.durable_bosses ? MAPLENS_STEP_RESTART : 0);
    maplens_declare_host(probe, "hercules", MAPLENS_STEP_EVICT, survived);
    recording_declare_delay();
    return probe != NULL;
}

void recording_declare_delay(void) {
    int64_t delay_ms = battle->bc->dynamic_mobs ? battle->bc->mob_remove_delay : MAPLENS_NEVER;
    maplens_declare_timeouts(probe, delay_ms, MAPLENS_NEVER);
}

maplens_health recording_health(void) {
    maplens_health health = {0};
    maplens_get_health(probe, &health, sizeof health);
    return health;
}
