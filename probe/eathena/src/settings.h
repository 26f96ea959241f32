// Reads conf/import/maplens.conf. The sample above this folder explains each setting.

#ifndef MAPLENS_SETTINGS_H
#define MAPLENS_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>

enum { SETTING_TEXT_SIZE = 1024 };

struct settings {
    char spool[SETTING_TEXT_SIZE];
    char server[SETTING_TEXT_SIZE];
    char world[SETTING_TEXT_SIZE];
    char player_key[SETTING_TEXT_SIZE];
    char policy[SETTING_TEXT_SIZE];
    char state[SETTING_TEXT_SIZE];
    int max_spool_mib;
    int flush_seconds;
    int stall_after_ms;
    int staff_level;
    int idle_after_seconds;
    int boss_respawn_minutes;
    bool follow_policy;
    bool durable_bosses;
};

extern struct settings settings;

// Why the settings of the last good start hold in place of the file's, or empty.
extern char settings_mistake[512];

// The state folder of the last good start, if that was another. Otherwise empty.
extern char settings_former_state[SETTING_TEXT_SIZE];

// A missing file leaves the defaults. A mistake in it must not bring the bosses back, so the
// settings of the last good start then hold. Without those it fails, and `error` names the line and
// the cause.
bool settings_read(char *error, size_t error_size);

// Keeps a copy of the file that was read, as the last good one.
void settings_remember(void);

#endif
